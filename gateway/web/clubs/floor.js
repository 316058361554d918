/**
 * The hall's list of tables, which must not move from under a finger.
 *
 * While it is touched, and while it is scrolled far down, every card keeps its place: a closed table leaves a gap, and
 * a new one goes to the end. A finger that is still on its way cannot be seen, so a tap that comes just after its
 * place has changed hands is refused. Each card is drawn again only when it changes, since there may be hundreds.
 */

import { toast } from "../core/dialog.js";
import { h, patch } from "../core/dom.js";
import { tr } from "../core/i18n.js";

/** @import {Child} from "../core/dom.js" */

/**
 * @typedef {object} Card
 * @property {string} key
 * @property {string} looks differs whenever `draw` would give something else
 * @property {() => Child} draw
 * @property {string} [succeeds] the key of a card whose tap would lead to much the same
 */
/** @typedef {{element: HTMLElement, looks: string, movedMs: number}} Slot */

const HOLD_MS = 2000;
/** About the time from seeing a table to touching it. */
const SETTLE_MS = 500;
const SLIDE_MS = 220;

export class Floor {
  /** Whatever is put here scrolls with the tables. */
  heading = h("div.floor-heading");
  #list = h("ul.desks", { onpointerdown: () => this.#press(true) });
  element = h("div.floor", { "data-solid": true }, this.heading, this.#list);
  /** In the order on show. @type {Map<string, Slot>} */
  #slots = new Map();
  /** @type {Card[]} */
  #cards = [];
  #pressed = false;
  #pressedMs = 0;
  #touchedMs = -HOLD_MS;
  #holdTimer = 0;
  #settleTimer = 0;

  constructor() {
    const { element } = this;
    for (const type of ["pointerup", "pointercancel", "pointerleave"]) {
      element.addEventListener(type, () => this.#pressed && this.#press(false));
    }
    for (const type of ["pointermove", "scroll"]) element.addEventListener(type, () => this.#touch());
    this.#list.addEventListener("click", (click) => this.#guard(click), true);
  }

  /** @param {Card[]} cards in the order wanted */
  show(cards) {
    this.#cards = cards;
    const wanted = new Map(cards.map((card) => [card.key, card]));
    const before = [...this.#slots.keys()];
    const keys = this.#held() ? [...new Set([...before, ...wanted.keys()])] : [...wanted.keys()];
    const slots = new Map(keys.map((key) => [key, this.#draw(key, wanted.get(key))]));
    if (keys.length === before.length && keys.every((key, at) => key === before[at])) return;
    [...slots].forEach(([key, slot], at) => {
      if (before[at] && before[at] !== key && before[at] !== wanted.get(key)?.succeeds) this.#unsettle(slot);
    });
    this.#arrange(slots);
  }

  /** The next cards are another list, and take their places at once. */
  clear() {
    this.#slots.clear();
    this.#list.replaceChildren();
    this.element.scrollTop = 0;
  }

  dispose() {
    clearTimeout(this.#holdTimer);
    clearTimeout(this.#settleTimer);
  }

  #held() {
    const { scrollTop, clientHeight } = this.element;
    return this.#pressed || performance.now() - this.#touchedMs < HOLD_MS || scrollTop > clientHeight;
  }

  /** @param {boolean} down */
  #press(down) {
    this.#pressed = down;
    if (down) this.#pressedMs = performance.now();
    this.#touch();
  }

  #touch() {
    this.#touchedMs = performance.now();
    clearTimeout(this.#holdTimer);
    this.#holdTimer = setTimeout(() => {
      this.#touchedMs = -HOLD_MS;
      this.show(this.#cards);
    }, HOLD_MS);
  }

  /** @param {Slot} slot */
  #unsettle(slot) {
    slot.movedMs = performance.now();
    this.#list.setAttribute("aria-busy", "true");
    clearTimeout(this.#settleTimer);
    this.#settleTimer = setTimeout(() => this.#list.removeAttribute("aria-busy"), SETTLE_MS);
  }

  /** @param {MouseEvent} click */
  #guard(click) {
    const slot = [...this.#slots.values()].find(({ element }) => element.contains(/** @type {Node} */ (click.target)));
    // A key presses the card that has the focus, wherever that has gone.
    if (!slot || click.detail === 0 || this.#pressedMs - slot.movedMs >= SETTLE_MS) return;
    click.stopPropagation();
    toast(tr("桌子刚换了位置，请看准再点一次", "The tables have just moved. Look, and tap again"));
  }

  /** @param {string} key @param {Card | undefined} card */
  #draw(key, card) {
    const slot = this.#slots.get(key) ?? { element: h("li"), looks: "", movedMs: -SETTLE_MS };
    const looks = card?.looks ?? "gone";
    if (looks !== slot.looks) patch(slot.element, card ? card.draw() : h("p.desk-gone", null, tr("已散桌", "Closed")));
    slot.looks = looks;
    return slot;
  }

  /** @param {Map<string, Slot>} slots */
  #arrange(slots) {
    const still = matchMedia("(prefers-reduced-motion: reduce)").matches;
    const old = still ? [] : [...this.#slots.values()];
    const places = new Map(old.map(({ element }) => [element, { x: element.offsetLeft, y: element.offsetTop }]));
    for (const [key, { element }] of this.#slots) if (!slots.has(key)) element.remove();
    this.#slots = slots;
    let next = this.#list.firstChild;
    for (const { element } of slots.values()) {
      // When one card goes down the list, move that one and not all that it passes.
      if (next === element || next?.nextSibling === element) next = element.nextSibling;
      else this.#list.insertBefore(element, next);
    }
    if (places.size) this.#slide(places);
  }

  /** @param {Map<HTMLElement, {x: number, y: number}>} places where each card was */
  #slide(places) {
    const bottom = this.element.scrollTop + this.element.clientHeight;
    const now = [...this.#slots.values()].map(({ element }) => ({
      element,
      x: element.offsetLeft,
      y: element.offsetTop,
    }));
    for (const { element, x, y } of now.filter(({ y }) => y < bottom)) {
      const was = places.get(element);
      if (was?.x === x && was.y === y) continue;
      const frames = was ? { transform: [`translate(${was.x - x}px, ${was.y - y}px)`, "none"] } : { opacity: [0, 1] };
      element.animate(frames, { duration: SLIDE_MS, easing: "ease-out" });
    }
  }
}
