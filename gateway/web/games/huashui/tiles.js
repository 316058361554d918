/** The 34 faces. Each is drawn on 60 by 75 units, as one path for each ink. */

import { svg } from "../../core/dom.js";

/** @typedef {"red" | "green" | "blue"} Ink */
/** @typedef {[Ink, string]} Shape */

/** @type {Record<string, Ink>} */
const INKS = { r: "red", g: "green", b: "blue" };

/** By number: the radius, then each dot's ink, x and y. @type {Record<string, [number, string]>} */
const DOTS = {
  2: [13, "g30,22 b30,53"],
  3: [10.5, "b16,16 r30,37.5 g44,59"],
  4: [10.5, "b17,22 g43,22 g17,53 b43,53"],
  5: [9.5, "b16,17 g44,17 r30,37.5 g16,58 b44,58"],
  6: [9, "g19,15 g41,15 r19,42 r41,42 r19,61 r41,61"],
  7: [8, "g13,12 g30,19 g47,26 r20,45 r40,45 r20,62 r40,62"],
  8: [8, "b20,12 b40,12 b20,29 b40,29 b20,46 b40,46 b20,63 b40,63"],
  9: [8, "b13,16 b30,16 b47,16 r13,37.5 r30,37.5 r47,37.5 g13,59 g30,59 g47,59"],
};

/** By number: a stick's length, then each one's ink, x, y and any tilt. @type {Record<string, [number, string]>} */
const BAMBOO = {
  2: [29, "g30,21 g30,54"],
  3: [29, "g30,21 g17,54 g43,54"],
  4: [29, "g18,21 g42,21 g18,54 g42,54"],
  5: [29, "g14,21 g46,21 r30,37.5 g14,54 g46,54"],
  6: [29, "g14,21 g30,21 g46,21 g14,54 g30,54 g46,54"],
  7: [20, "r30,15 g14,37.5 g30,37.5 g46,37.5 g14,60 g30,60 g46,60"],
  8: [28, "g10,20 g22,22,30 g38,22,-30 g50,20 g10,55 g22,53,-30 g38,53,30 g50,55"],
  9: [20, "g14,15 r30,15 g46,15 g14,37.5 r30,37.5 g46,37.5 g14,60 r30,60 g46,60"],
};

/** @type {Shape[]} */
const BIRD = [
  ["green", "M5 59l27-3 .4 3.6-27 3zM9 60q-2 6 3 11 2-6-3-11z"],
  ["red", "M33 44q17 7 22 25-13-7-22-25zM29 46q9 11 8 26-8-11-8-26z"],
  ["green", "M31 44q14 11 16 28-12-10-16-28zM35 42q16 1 22 15-13-4-22-15z"],
  ["green", `M13 17c0-9 14-10 15-1 1 7 11 11 12 29-11 9-28 2-28-11 0-7 4-10 1-17z${circle(19, 16, 2, true)}`],
  ["blue", "M22 28q7-8 16-9l17-9q-2 7-8 10l8-1q-3 6-10 7l7 2q-6 5-13 4-3 10-10 8-7-3-7-12z"],
  ["red", "M14 14l-10 4 10 2zM19 10q-2-6 2-8l2 5q2-5 7-4-1 5-6 8zM19 46h2l-1 12h-2zM25 48h2l-1 9h-2z"],
];

/** @type {Shape[]} */
const WHITE_DRAGON = [
  ["blue", "M10 9h40v57h-40zM13 12v51h34v-51zM15 14h30v47h-30zM22 17l-4 4v33l4 4h16l4-4v-33l-4-4z"],
];

const NUMERALS = "一二三四伍六七八九";
const HONOURS = "東南西北 發中";
/** @type {Record<string, Ink>} */
const HONOUR_INKS = { 6: "green", 7: "red" };

/** @type {Map<string, Shape[]>} */
const drawn = new Map();

/** @param {string} kind such as `5p` @param {string} [label] its name; without one it is mere ornament */
export function tileFace(kind, label) {
  const shapes = drawn.get(kind) ?? shapesOf(kind);
  drawn.set(kind, shapes);
  return svg(
    "svg.tile",
    { viewBox: "0 0 60 82", role: "img", "aria-label": label, "aria-hidden": !label, "data-tile": kind },
    shapes.map(([ink, d]) => svg("path", { class: ink, d })),
    lettering(kind),
  );
}

export function tileBack() {
  return svg("svg.tile.down", { viewBox: "0 0 60 82", "aria-hidden": true });
}

/** @param {string} kind */
function lettering([number, suit]) {
  /** @param {Ink} ink @param {number} y @param {number} size @param {string} character */
  const letter = (ink, y, size, character) => svg("text", { class: ink, x: 30, y, "font-size": size }, character);
  if (suit === "m") return [letter("blue", 31, 31, NUMERALS[Number(number) - 1]), letter("red", 67, 37, "萬")];
  return suit === "z" && number !== "5" && letter(HONOUR_INKS[number] ?? "blue", 56, 49, HONOURS[Number(number) - 1]);
}

/** @param {string} kind @returns {Shape[]} */
function shapesOf(kind) {
  if (kind === "1p") return greatDot();
  if (kind === "1s") return BIRD;
  if (kind === "5z") return WHITE_DRAGON;
  if (kind[1] === "p") return laidOut(DOTS[kind[0]], dot);
  return kind[1] === "s" ? laidOut(BAMBOO[kind[0]], stick) : [];
}

/** @param {[number, string]} layout @param {(size: number, ...place: number[]) => string} shape @returns {Shape[]} */
function laidOut([size, places], shape) {
  return Object.entries(INKS).flatMap(([letter, ink]) => {
    const inked = places.split(" ").filter((place) => place[0] === letter);
    const path = inked.map((place) => shape(size, ...place.slice(1).split(",").map(Number))).join("");
    return path ? [[ink, path]] : [];
  });
}

/** A circle that runs the other way is a hole in the shape around it. @param {number} x @param {number} y @param {number} radius */
function circle(x, y, radius, hole = false) {
  const half = `a${radius} ${radius} 0 1 ${hole ? 0 : 1}`;
  return `M${x - radius} ${y}${half} ${2 * radius} 0${half} ${-2 * radius} 0z`;
}

/** @param {number} radius @param {number} x @param {number} y */
function dot(radius, x, y) {
  return [1, 0.7, 0.52, 0.16].map((part, ring) => circle(x, y, radius * part, ring % 2 === 1)).join("");
}

/** @returns {Shape[]} */
function greatDot() {
  const beads = Array.from({ length: 14 }, (_, bead) => {
    const angle = (bead * Math.PI) / 7;
    return circle(30 + 20.5 * Math.cos(angle), 37.5 + 20.5 * Math.sin(angle), 2.5, true);
  });
  return [
    ["green", circle(30, 37.5, 25) + circle(30, 37.5, 16, true) + beads.join("")],
    ["blue", circle(30, 37.5, 14.5) + circle(30, 37.5, 12, true)],
    ["red", dot(10, 30, 37.5)],
  ];
}

/** Two lengths of cane between three joints, each with a groove. @param {number} length @param {number} x @param {number} y */
function stick(length, x, y, degrees = 0) {
  const [sin, cos] = [Math.sin((degrees * Math.PI) / 180), Math.cos((degrees * Math.PI) / 180)];
  /** @param {number[][]} corners */
  const outline = (corners) =>
    `M${corners.map(([dx, dy]) => [x + dx * cos - dy * sin, y + dx * sin + dy * cos]).join("L")}z`;
  const end = length / 2;
  const quarter = [
    [5, 0],
    [3.2, 2.2],
    [3.2, end - 3.6],
    [5.2, end - 1.6],
    [3.6, end],
  ];
  const side = [...quarter.map(([dx, dy]) => [dx, -dy]).reverse(), ...quarter];
  /** @param {number} top @param {number} bottom */
  const groove = (top, bottom) =>
    outline([
      [-0.8, top],
      [-0.8, bottom],
      [0.8, bottom],
      [0.8, top],
    ]);
  return outline([...side, ...side.map(([dx, dy]) => [-dx, -dy])]) + groove(3 - end, -2) + groove(2, end - 3);
}
