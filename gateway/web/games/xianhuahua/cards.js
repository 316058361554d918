/** The long cards of 掀花花: the poker rank that the rules go by, the folk name, and the pips of two dice. */

import { h, svg } from "../../core/dom.js";

/** @import {Table} from "../../table/table.js" */

/**
 * @typedef {object} View
 * @property {"cut" | "grab" | "lead" | "follow" | "offer" | "squeeze" | "over"} phase `cut` only in a step
 * @property {number | null} dealer null in the steps of the cut
 * @property {number | null} turn
 * @property {number[]} counts
 * @property {{seat: number, cards?: string[]}[]} trick
 * @property {string[][][]} claimed_plays
 * @property {number[]} claimed
 * @property {(string | null)[]} marks
 * @property {number} total
 * @property {string[]} beaten
 * @property {string[]} [cut]
 * @property {number[]} [cut_points]
 * @property {boolean} [bound]
 * @property {{end: string, winners: {seat: number}[]}} [summary]
 * @property {number[]} [folded]
 * @property {{seat: number, against: number}[]} [lifts]
 * @property {number[]} [squeezes]
 * @property {number[]} [to_discard]
 * @property {string[]} hand
 * @property {string[][]} groups
 * @property {string[]} discards
 * @property {string[]} [prompts]
 */

export const CLAIMABLE = 16;
export const ENOUGH = 6;

/** What is printed on each card: its name, and its two dice. @type {Record<string, [string, number, number]>} */
const PRINTS = {
  K: ["天", 6, 6],
  Q: ["虎", 5, 6],
  J: ["花十", 4, 6],
  10: ["梅十", 5, 5],
  "9r": ["牛九", 4, 5],
  "9b": ["牛八", 3, 5],
  8: ["红八", 4, 4],
  7: ["锤七", 1, 6],
  6: ["锤六", 1, 5],
  "5r": ["喜六", 2, 4],
  3: ["串六", 3, 3],
  "5b": ["喜三", 1, 2],
  4: ["板凳", 2, 2],
  2: ["地眼", 1, 1],
};

/** Each pip's steps across and down from the middle of its die. @type {Record<number, string>} */
const PIPS = {
  1: "0,0",
  2: "-1,0 1,0",
  3: "-1,-1 0,0 1,1",
  4: "-1,-0.7 1,-0.7 -1,0.7 1,0.7",
  5: "-1,-1 1,-1 0,0 -1,1 1,1",
  6: "-1,-1 -1,0 -1,1 1,-1 1,0 1,1",
};

/** The blossom between the dice tells the families apart. @type {Record<string, string>} */
const FAMILIES = { 2: "fish", 3: "fish", 4: "fish", 8: "bai", 10: "bai", K: "bai", 5: "xi", 9: "niu" };

/** @param {string} card such as `9r` @param {string} [label] its name; without one it is mere ornament */
export function longFace(card, label) {
  const [name, upper, lower] = PRINTS[card];
  return printed(card, label, 116, [
    svg("rect.band", { x: 3, y: 20, width: 34, height: 20, rx: 3 }),
    svg("text.folk-name", { x: 20, y: 36, "font-size": name.length > 1 ? 15.5 : 17 }, name),
    pips(card, upper, 58),
    svg("path.blossom", {
      d: "M5 76.5h9v1H5zM26 76.5h9v1h-9zM20 77q-4-6 0-5t0 5q6-4 5 0t-5 0q4 6 0 5t0-5q-6 4-5 0t5 0z",
    }),
    pips(card, lower, 96),
  ]);
}

/** @param {Table} table @param {string} card */
export function face(table, card) {
  return longFace(card, nameOf(table, card));
}

/** One play, or any cards side by side. @param {Table} table @param {string[]} cards */
export function longRow(table, cards) {
  return h(
    "div.huahua-row",
    null,
    cards.map((card) => face(table, card)),
  );
}

/** The same without pips, for where room is short. @param {Table} table @param {string[]} cards */
export function shortRow(table, cards) {
  /** @param {string} card */
  const head = (card) => {
    const name = [...PRINTS[card][0]];
    const letters = name.map((letter, line) => {
      return svg(
        "text.folk-name",
        { x: 20, y: name.length > 1 ? 45 + 22 * line : 57, "font-size": name.length > 1 ? 22 : 27 },
        letter,
      );
    });
    return printed(card, nameOf(table, card), 74, [
      svg("rect.band", { x: 3, y: 24, width: 34, height: 47, rx: 3 }),
      ...letters,
    ]);
  };
  return cards.length > 0 && h("div.huahua-row.short", null, cards.map(head));
}

/** @param {string} card */
const rankOf = (card) => card.replace(/[rb]$/, "");

/** @param {Table} table @param {string} card */
const nameOf = (table, card) => `${table.word(`card_${card}`)} (${rankOf(card)})`;

/** @param {string} card @param {string | undefined} label @param {number} height @param {import("../../core/dom.js").Child[]} body */
function printed(card, label, height, body) {
  const props = {
    class: [FAMILIES[rankOf(card)], card.endsWith("r") && "red"],
    viewBox: `0 0 40 ${height}`,
    role: "img",
    "aria-label": label,
    "aria-hidden": !label,
  };
  return svg("svg.huahua", props, svg("text.index", { x: 20, y: height > 100 ? 16.5 : 20.5 }, rankOf(card)), body);
}

/** As on Chinese dominoes, ones and fours are red, and so is half of 天. @param {string} card @param {number} die @param {number} middle */
function pips(card, die, middle) {
  return PIPS[die].split(" ").map((place) => {
    const [across, down] = place.split(",").map(Number);
    const red = die === 1 || die === 4 || (card === "K" && across < 0 === middle < 77);
    const size = die === 1 ? { rx: 8.5, ry: 8.5 } : { rx: 5, ry: 4.2 };
    return svg("ellipse", { class: red && "red", cx: 20 + across * 8.6, cy: middle + down * 9.8, ...size });
  });
}
