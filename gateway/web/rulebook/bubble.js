/** A note beside something on the table or on a sheet. It is not modal, and it keeps off the controls, so that play goes on. */

import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";

/** @import {Child} from "../core/dom.js" */

const GAP_PX = 6;
/** What a player taps to make a move. */
const CONTROLS = ".actions button, .own button, .own [data-card], .sheet button, footer button";
/** Covering a pixel of those is this much worse than lying a pixel further from the term. */
const COVER_COST = 1000;
/** The sizes that are tried, as shares of the screen. */
const WIDTHS = [1, 0.4];
const LEAST_HEIGHT = 0.4;
const LEAST_WIDTH_PX = 240;

let closeOpenOne = () => {};

/**
 * Any tap outside closes it, and still does what it would have done.
 * @param {DOMRect} beside
 * @param {(close: () => void) => Child} draw
 */
export function openBubble(beside, draw) {
  closeOpenOne();
  const close = () => {
    changes.disconnect();
    for (const [type, listener] of listeners) removeEventListener(type, listener, true);
    bubble.remove();
  };
  const closer = h("button.term-close", { onclick: close, "aria-label": tr("关闭", "Close") }, icon("close"));
  const bubble = h("aside.term-bubble", { role: "status" }, closer, draw(close));
  /** @param {KeyboardEvent} event */
  const closeOnEscape = (event) => {
    if (event.key !== "Escape") return;
    // The dialog beneath stays open.
    event.preventDefault();
    close();
  };
  /** @type {[string, (event: any) => unknown][]} */
  const listeners = [
    ["pointerdown", (event) => bubble.contains(event.target) || isTapOn(beside, event) || close()],
    ["wheel", (event) => bubble.contains(event.target) || close()],
    ["keydown", closeOnEscape],
    ["resize", close],
    ["popstate", close],
  ];
  // The table plays on: buttons may appear under the bubble, a dialog over it, or the lobby in the table's place.
  const opened = topScreen();
  const changes = new MutationObserver(() => {
    if (topScreen() !== opened) close();
    else if (covered(bubble.getBoundingClientRect(), controls()) > 0) place(bubble, beside);
  });
  document.body.append(bubble);
  place(bubble, beside);
  changes.observe(document.body, { childList: true, subtree: true });
  for (const [type, listener] of listeners) addEventListener(type, listener, true);
  closeOpenOne = close;
}

/** The second tap of a double tap makes no click, so it must not undo the first. @param {DOMRect} term @param {PointerEvent} tap */
export function isTapOn(term, { target }) {
  const tapped = target instanceof Element && target.closest("[data-term]");
  return Boolean(tapped && covered(tapped.getBoundingClientRect(), [term]) > 0);
}

function topScreen() {
  return [...document.querySelectorAll(".dialog[open]")].pop() ?? document.querySelector(".felt") ?? document.body;
}

function controls() {
  return [...topScreen().querySelectorAll(CONTROLS)].map((element) => element.getBoundingClientRect());
}

/** The area of `boxes` under `box`. @param {DOMRect} box @param {DOMRect[]} boxes */
function covered(box, boxes) {
  const areas = boxes.map(
    (other) =>
      Math.max(0, Math.min(box.right, other.right) - Math.max(box.left, other.left)) *
      Math.max(0, Math.min(box.bottom, other.bottom) - Math.max(box.top, other.top)),
  );
  return areas.reduce((sum, area) => sum + area, 0);
}

/** Put it where it covers least. Where room is short, it is made smaller and scrolls. @param {HTMLElement} bubble @param {DOMRect} term */
function place(bubble, term) {
  const keptClear = controls();
  const tops = keptClear.filter((box) => box.height > 0).map((box) => Math.max(box.top, innerHeight * LEAST_HEIGHT));
  const floors = [...new Set([innerHeight, ...tops.map(Math.floor)])].sort((one, other) => other - one);
  const sizes = WIDTHS.flatMap((share) => floors.map((floor) => ({ share, floor })));
  let best = { cost: Number.POSITIVE_INFINITY, style: {} };
  for (const { share, floor } of sizes) {
    const size = {
      maxWidth: `${Math.max(share * innerWidth, LEAST_WIDTH_PX)}px`,
      maxHeight: `${floor - 2 * GAP_PX}px`,
    };
    Object.assign(bubble.style, size);
    const { box, cost } = nearestClear(bubble.getBoundingClientRect(), term, keptClear, floor);
    if (cost < best.cost) best = { cost, style: { ...size, left: `${box.left}px`, top: `${box.top}px` } };
    if (covered(box, keptClear) === 0) break;
  }
  Object.assign(bubble.style, best.style);
}

/** @param {DOMRect} size @param {DOMRect} term @param {DOMRect[]} keptClear @param {number} floor the top of some control */
function nearestClear({ width, height }, term, keptClear, floor) {
  const centred = { left: (term.left + term.right - width) / 2, top: (term.top + term.bottom - height) / 2 };
  /** @param {number} at @param {number} most */
  const onScreen = (at, most) => Math.max(GAP_PX, Math.min(at, most - GAP_PX));
  const lefts = [centred.left, term.right + GAP_PX, term.left - GAP_PX - width, 0, innerWidth];
  const tops = [term.bottom + GAP_PX, term.top - GAP_PX - height, centred.top, floor - GAP_PX - height];
  const spots = lefts.flatMap((left) =>
    tops.map((top) => {
      const box = new DOMRect(onScreen(left, innerWidth - width), onScreen(top, innerHeight - height), width, height);
      const distance = Math.hypot(box.left - centred.left, box.top - centred.top);
      return { box, cost: COVER_COST * covered(box, keptClear) + covered(box, [term]) + distance };
    }),
  );
  return spots.reduce((one, other) => (other.cost < one.cost ? other : one));
}
