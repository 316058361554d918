/** The long cards of 跑胡子, and the groups that they are laid in. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";

/** @import {Child, Props} from "../../core/dom.js" */
/** @import {Table} from "../../table/table.js" */

/** @typedef {{kind?: string, cards: string[], huxi?: number, down?: number, locked?: boolean}} Group */

/**
 * @typedef {object} View
 * @property {number} dealer
 * @property {string} shown
 * @property {number | null} turn
 * @property {{card: string, seat: number, drawn: boolean} | null} offer
 * @property {number[]} counts
 * @property {Group[][]} tables
 * @property {number[]} huxi
 * @property {string[][]} piles
 * @property {number} wall
 * @property {number} buried
 * @property {boolean} huangfan
 * @property {string[]} hand
 * @property {Group[]} columns
 * @property {number} own_huxi
 * @property {string[]} passed
 * @property {string[]} [prompts]
 * @property {import("../../core/types.js").Move} [claimed]
 * @property {{win: import("./summary.js").Win | null}} [summary]
 * @property {{seat: number, index: number, from: string}} [laid] in a step: the latest group, and where it came from
 */

/** @type {Record<string, string>} */
const CHARACTERS = { s: "一二三四五六七八九十", b: "壹贰叁肆伍陆柒捌玖拾" };
const RED_NUMBERS = [2, 7, 10];

/**
 * The head of a card, or with `long` all of it: the character, a flower, and the character upside down.
 * @param {string} card such as `b7`
 * @param {{label?: string, long?: boolean}} [how] without a label it is mere ornament
 */
export function cardFace(card, { label, long = false } = {}) {
  const number = Number(card.slice(1));
  const character = CHARACTERS[card[0]][number - 1];
  const props = {
    class: [RED_NUMBERS.includes(number) && "red", card[0] === "b" && "big", long && "long"],
    role: "img",
    "aria-label": label,
    "aria-hidden": !label,
    "data-number": number,
  };
  return h("span.zipai", props, h("b", null, character), long && [h("i"), h("b", null, character)]);
}

/** The head of a card, as wide as the CSS variable `--card-w`. @param {string} card @param {string} [label] */
export function cardPicture(card, label) {
  return h("span.zipai-picture", null, cardFace(card, { label }));
}

/** @param {Table} table @param {string} card */
export function face(table, card, long = false) {
  return cardFace(card, { label: table.word(card), long });
}

/** Cards side by side. @param {Table} table @param {string[]} cards */
export function strip(table, cards) {
  return h(
    "div.strip",
    null,
    cards.map((card) => face(table, card)),
  );
}

/**
 * A group as a column. Everybody saw the card of a wei, so one that lies wholly face down shows it faintly.
 * @param {Table} table @param {Group} group @param {Props} [more] further props
 * @param {(face: HTMLElement, index: number) => Child} [marked] wraps a face
 */
export function column(table, { kind, cards, huxi, down = 0 }, more = {}, marked = (face) => face) {
  const names = cards.map((card) => table.word(card)).join(" ");
  const label = [kind && table.word(kind), names, huxi && tr(`${huxi}胡息`, `${huxi} huxi`)].filter(Boolean).join(", ");
  const faces = cards.map((card, index) => {
    const one = cardFace(card);
    one.classList.toggle("down", index < down);
    return marked(one, index);
  });
  const props = {
    key: [kind, cards].join(),
    class: (kind === "pao" || kind === "ti") && "four",
    "data-cards": cards.join(" "),
    role: "img",
    "aria-label": label,
    title: label,
  };
  return h("div.column", { ...props, ...more }, faces);
}
