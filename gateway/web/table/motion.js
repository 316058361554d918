/** Cards that fly across the table. A module says from where (`data-from`) or to where (`data-to`) by an anchor's name. */

import { measure } from "./measure.js";

/** @typedef {{x: number, y: number}} Point */

const FLIGHT_MS = 300;

/** The value of `data-shown`, for an element that shows these cards as this seat's. @param {number} seat @param {string[]} cards */
export function shown(seat, cards) {
  return `${seat} ${cards.join(" ")}`;
}

/**
 * Draw a step, and set its cards in motion.
 * @param {() => void} draw
 * @param {number} stepMs how long the step lasts
 * @param {number} factor the player's speed
 * @returns {Animation[]} to be cancelled when the step ends
 */
export function drawInMotion(draw, stepMs, factor) {
  if (matchMedia("(prefers-reduced-motion: reduce)").matches) {
    draw();
    return [];
  }
  // A card may come from a place that the step removes, so the anchors are measured on both sides of it.
  const [origins, settled] = [anchors(), new Map(all("[data-from]").map((card) => [card, card.dataset.from]))];
  draw();
  measure();
  const places = anchors();
  const duration = Math.min(FLIGHT_MS * factor, stepMs);
  const arrivals = all("[data-from]").flatMap((card) => {
    const from = String(card.dataset.from);
    const origin = settled.get(card) !== from && (origins.get(from) ?? places.get(from));
    if (!origin) return [];
    const { home, away } = flight(card, origin);
    return [{ card, frames: [{ ...away, opacity: 0.5 }, home], timing: { easing: "cubic-bezier(0.2, 0.7, 0.3, 1)" } }];
  });
  const departures = all("[data-to]").flatMap((card) => {
    const goal = places.get(String(card.dataset.to));
    if (!goal) return [];
    const { home, away } = flight(card, goal);
    const timing = { easing: "ease-in", delay: stepMs - duration, fill: /** @type {const} */ ("forwards") };
    return [{ card, frames: [home, { ...away, opacity: 0 }], timing }];
  });
  return [...arrivals, ...departures].map(({ card, frames, timing }) => card.animate(frames, { duration, ...timing }));
}

/** @param {string} selector */
function all(selector) {
  return /** @type {HTMLElement[]} */ ([...document.querySelectorAll(`.felt ${selector}`)]);
}

/** The middle of each anchor that is on the table. */
function anchors() {
  /** @type {Map<string, Point>} */
  const found = new Map();
  /** @param {string} name @param {Element[]} candidates the first that is laid out counts */
  const add = (name, candidates) => {
    const there = candidates.find((element) => element.getClientRects().length > 0);
    if (there) found.set(name, middleOf(there));
  };
  add("middle", [...all(".middle"), ...all(".centre")]);
  add("wall", all(".info"));
  for (const seat of all(".seat[data-seat]")) {
    const place = [...seat.classList].find((name) => name.startsWith("at-"));
    const own = place === "at-bottom" ? [...all('.own [aria-pressed="true"]'), ...all(".own:not(:empty)")] : [];
    add(`seat-${seat.dataset.seat}`, [...own, ...seat.querySelectorAll(".plate"), seat]);
    add(`front-${seat.dataset.seat}`, all(`.front.${place}`));
  }
  for (const element of all("[data-anchor]")) add(String(element.dataset.anchor), [element]);
  return found;
}

/** @param {Element} element @returns {Point} */
function middleOf(element) {
  const { left, top, width, height } = element.getBoundingClientRect();
  return { x: left + width / 2, y: top + height / 2 };
}

/** The keyframes of a card in its place, and at a point of the screen. @param {HTMLElement} card @param {Point} point */
function flight(card, point) {
  // A transform is read in the parent's axes, which are turned where a seat's tiles face that seat.
  const axes = new DOMMatrix();
  for (let parent = card.parentElement; parent; parent = parent.parentElement)
    axes.preMultiplySelf(transformOf(parent));
  const here = middleOf(card);
  const { x, y } = axes.inverse().transformPoint({ x: point.x - here.x, y: point.y - here.y, z: 0, w: 0 });
  const own = transformOf(card);
  return {
    home: { transform: `translate(0px, 0px) scale(1) ${own}` },
    away: { transform: `translate(${x}px, ${y}px) scale(0.7) ${own}` },
  };
}

/** @param {Element} element */
function transformOf(element) {
  return new DOMMatrix(getComputedStyle(element).transform);
}
