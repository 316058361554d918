/** Poker faces: `10S`, `AH`, the jokers `BJ` and `LJ`, or a rank alone where the suit is not shown. */

import { h, svg } from "../core/dom.js";
import { tr } from "../core/i18n.js";

/** Each in a square of 20. @type {Record<string, {path: string, zh: string, en: string}>} */
const SUITS = {
  S: {
    path: "M10 0C7 5 1 7.5 1 12a4.3 4.3 0 0 0 8 2.3C9 17 8 19 6 20h8c-2-1-3-3-3-5.7A4.3 4.3 0 0 0 19 12c0-4.5-6-7-9-12z",
    zh: "黑桃",
    en: "spades",
  },
  H: {
    path: "M10 19.5C7 14.5.5 11.5.5 6A4.9 4.9 0 0 1 10 4.5 4.9 4.9 0 0 1 19.5 6c0 5.5-6.5 8.5-9.5 13.5z",
    zh: "红桃",
    en: "hearts",
  },
  C: {
    path: "M10 .5a4.4 4.4 0 0 0-3.3 7.3A4.4 4.4 0 1 0 9 14c0 3-1 5-3 6h8c-2-1-3-3-3-6a4.4 4.4 0 1 0 2.3-6.2A4.4 4.4 0 0 0 10 .5z",
    zh: "梅花",
    en: "clubs",
  },
  D: { path: "M10 0q3.5 5.5 8 10-4.5 4.5-8 10-3.5-5.5-8-10 4.5-4.5 8-10z", zh: "方块", en: "diamonds" },
};

const GOLD = "#e2ac3a";
/** What each court figure wears on its head. @type {Record<string, string>} */
const HEADWEAR = {
  K: "M31 42l-2-14 6.5 6L40 25l4.5 9 6.5-6-2 14z",
  Q: "M31 42l1-9 4 3 4-7 4 7 4-3 1 9q-9-4-18 0z",
  J: "M29 43q0-11 12-10 5-7 12-6-2 5-6 8 4 3 4 8z",
};

/** @param {string} suit */
export function suitName(suit) {
  return tr(SUITS[suit].zh, SUITS[suit].en);
}

/** @param {string} card @returns {{rank: string, suit: string | null}} */
export function readCard(card) {
  const suit = card.slice(-1);
  return suit in SUITS ? { rank: card.slice(0, -1), suit } : { rank: card, suit: null };
}

/** @param {string} card */
export function cardName(card) {
  if (card === "BJ") return tr("大王", "big joker");
  if (card === "LJ") return tr("小王", "little joker");
  const { rank, suit } = readCard(card);
  return suit ? tr(suitName(suit) + rank, `${rank} of ${suitName(suit)}`) : rank;
}

/** A suit's sign, the size of the text around it. @param {string} suit */
export function suitSign(suit) {
  const props = { class: isRed(suit) && "red", viewBox: "0 0 20 20", role: "img", "aria-label": suitName(suit) };
  return svg("svg.suit", props, svg("path", { d: SUITS[suit].path }));
}

/** A card's name as its sign and rank, for a line of text. @param {string} card */
export function cardInText(card) {
  const { rank, suit } = readCard(card);
  const props = { class: isRed(suit ?? card) && "red", role: "img", "aria-label": cardName(card) };
  return h("span.card-in-text", props, suit ? [suitSign(suit), rank] : tr(cardName(card), "Joker"));
}

/** A card as wide as the CSS variable `--card-w`. @param {string} card */
export function pokerCard(card) {
  const { rank, suit } = readCard(card);
  const props = {
    class: isRed(suit ?? card) && "red",
    viewBox: "0 0 60 84",
    role: "img",
    "aria-label": cardName(card),
  };
  return svg("svg.poker", props, card === "BJ" || card === "LJ" ? joker() : [index(rank), picture(rank, suit)]);
}

/** @param {string} suitOrJoker */
function isRed(suitOrJoker) {
  return ["H", "D", "BJ"].includes(suitOrJoker);
}

/** @param {string} rank */
function index(rank) {
  const narrowed = rank === "10" ? { textLength: 22, lengthAdjust: "spacingAndGlyphs" } : {};
  return svg("text.rank", { x: 13.5, y: 23, ...narrowed }, rank);
}

/** @param {string} suit @param {number} x @param {number} y @param {number} size @param {string} [fill] */
function pip(suit, x, y, size, fill) {
  return svg("path", { d: SUITS[suit].path, fill, transform: `translate(${x} ${y}) scale(${size / 20})` });
}

/** @param {string} rank @param {string | null} suit */
function picture(rank, suit) {
  const corner = suit && pip(suit, 6, 27, 15);
  if (rank in HEADWEAR) return [corner, courtFigure(rank)];
  return suit ? [corner, pip(suit, 24, 47, 31)] : rosette();
}

/** @param {string} rank */
function courtFigure(rank) {
  return [
    rank === "Q" && svg("path", { d: "M31 41q-6 14-3 21h24q3-7-3-21z", fill: "#5b3a21" }),
    svg("path", { d: "M23 80q0-19 17-21 17 2 17 21z" }),
    svg("path", { d: "M31 61l9 12 9-12M40 73v7", fill: "none", stroke: GOLD, "stroke-width": 2.5 }),
    face(),
    rank === "K" && svg("path", { d: "M32 52q4 3 8 1 4 2 8-1-1 11-8 14-7-3-8-14z", fill: "#d9d4c7" }),
    svg("path", { d: HEADWEAR[rank], fill: rank === "J" ? "#2f6ea5" : GOLD }),
  ];
}

function face() {
  return [
    svg("ellipse", { cx: 40, cy: 49, rx: 8.5, ry: 10.5, fill: "#f7d9b5" }),
    svg("path", { d: "M36.5 47v1M43.5 47v1M38 54q2 1.5 4 0", class: "features" }),
  ];
}

function rosette() {
  const petal = (/** @type {number} */ turn) =>
    svg("ellipse", { cx: 39, cy: 54, rx: 4.5, ry: 7.5, transform: `rotate(${turn} 39 63)`, fill: "#b9cfc4" });
  return [[0, 60, 120, 180, 240, 300].map(petal), svg("circle", { cx: 39, cy: 63, r: 4, fill: GOLD })];
}

function joker() {
  return [
    [..."JOKER"].map((letter, row) => svg("text.joker", { x: 10, y: 11 + row * 8.3 }, letter)),
    svg("path", { d: "M40 58l15 5-6 4 3 8-8-3-4 8-4-8-8 3 3-8-6-4z" }),
    face(),
    svg("path", { d: "M31 44q0-9-7-8 7-8 12 1 0-8 4-13 4 5 4 13 5-9 12-1-7-1-7 8-9-4-18 0z" }),
    [24, 40, 56].map((cx) => svg("circle", { cx, cy: cx === 40 ? 23 : 37, r: 2.4, fill: GOLD })),
  ];
}
