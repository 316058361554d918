/** Rows of cards: the player's own, which lift at a tap, and those that only lie there. */

import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { keyed } from "./table.js";

/** @import {Child} from "../core/dom.js" */
/** @import {Table} from "./table.js" */

/**
 * @typedef {object} HandRules
 * @property {(card: string) => Child} face it must carry the card's name as its label
 * @property {number} [most] how many may be lifted; at 1, a tap moves the choice
 * @property {(card: string) => boolean} [dimmed] cards that cannot be played now
 * @property {(card: string) => Child} [tag] a small label on the card
 */

/** More cards than this lie in two rows on an upright phone. */
const MOST_IN_A_NARROW_ROW = 9;

/** The cards that the finger now down has passed over. @type {Set<string> | null} */
let swept = null;

/**
 * The player's cards, overlapping in a row. Where several may be lifted, a finger can sweep over them.
 * @param {Table} table
 * @param {string[]} cards
 * @param {HandRules} rules
 */
export function handRow(table, cards, rules) {
  const narrow = cards.length > MOST_IN_A_NARROW_ROW ? Math.ceil(cards.length / 2) : cards.length;
  return h(
    "div.hand",
    {
      role: "group",
      "aria-label": tr("你的手牌", "Your cards"),
      style: { "--wide-steps": Math.max(1, cards.length - 1), "--narrow-steps": Math.max(1, narrow - 1) },
      ...(rules.most === 1 ? {} : sweeping(table, rules)),
    },
    keyed(cards).map((one, index) => cardButton(table, one, rules, index)),
  );
}

/**
 * One card that lifts, for a hand with a layout of its own. Arrow keys move among the cards inside `.own`.
 * @param {Table} table
 * @param {{card: string, key: string}} one from `keyed`
 * @param {HandRules} rules
 * @param {number} [index] its turn in the dealing motion
 */
export function cardButton(table, { card, key }, rules, index = 0) {
  const tag = rules.tag?.(card);
  const props = {
    key,
    class: rules.dimmed?.(card) && "dimmed",
    style: { "--index": index },
    "data-card": card,
    "aria-pressed": table.selected.has(key),
    disabled: table.replaying,
    onclick: () => swept?.has(key) || toggle(table, key, rules),
    onkeydown: moveFocus,
  };
  return h("button.pick", props, rules.face(card), tag ? h("span.tag", null, tag) : null);
}

/**
 * Cards that lie on the table, overlapping. Where room is short they wrap, or with `oneRow` overlap further.
 * @param {string[]} cards
 * @param {(card: string) => Child} face
 * @param {{size?: "tiny" | "small" | "medium", key?: string | number, oneRow?: boolean}} [how] with a new `key` they slide in
 */
export function cardRow(cards, face, { size = "small", key, oneRow = false } = {}) {
  const laid = cards.map((card) => h("span.laid", null, face(card)));
  return (
    cards.length > 0 &&
    h("div.cards", { key, class: [size, oneRow && "one-row", key !== undefined && "arriving"] }, laid)
  );
}

/** @param {Table} table @param {string} key @param {HandRules} rules */
function toggle(table, key, { most = Number.POSITIVE_INFINITY }) {
  if (!table.selected.delete(key)) {
    if (most === 1) table.selected.clear();
    if (table.selected.size < most) table.selected.add(key);
  }
  table.redraw();
}

/** The props that let a finger sweep over a hand. @param {Table} table @param {HandRules} rules */
export function sweeping(table, rules) {
  /** @param {PointerEvent} event */
  const keyAt = (event) =>
    document.elementFromPoint(event.clientX, event.clientY)?.closest(".pick:enabled")?.getAttribute("data-key");
  return {
    /** @param {PointerEvent} down */
    onpointerdown(down) {
      const first = keyAt(down);
      if (!first) return;
      const passed = new Set();
      swept = passed;
      /** @param {PointerEvent} event */
      const sweep = (event) => {
        const key = keyAt(event);
        if (!key || (key === first && !passed.size)) return;
        for (const one of [first, key]) {
          if (!passed.has(one)) toggle(table, one, rules);
          passed.add(one);
        }
      };
      const end = () => {
        removeEventListener("pointermove", sweep);
        removeEventListener("pointerup", end);
        removeEventListener("pointercancel", end);
        // The click that ends a sweep comes after this event, and must not undo it.
        setTimeout(() => passed.clear());
      };
      addEventListener("pointermove", sweep);
      addEventListener("pointerup", end);
      addEventListener("pointercancel", end);
    },
  };
}

/** @param {KeyboardEvent} event */
function moveFocus(event) {
  const step = { ArrowLeft: -1, ArrowRight: 1 }[event.key];
  if (!step) return;
  const cards = /** @type {HTMLElement[]} */ ([...document.querySelectorAll(".own .pick:enabled")]);
  const at = cards.indexOf(/** @type {HTMLElement} */ (event.currentTarget));
  cards[(at + step + cards.length) % cards.length]?.focus();
}
