/** Small controls that several screens share. */

import { h } from "./dom.js";
import { signed } from "./i18n.js";
import { icon } from "./icons.js";

/** @import {Child} from "./dom.js" */

/**
 * One choice among a few, as a row of radio buttons.
 * @template T
 * @param {string} name unique on the page
 * @param {string} label
 * @param {{value: T, label: Child}[]} choices
 * @param {T} chosen
 * @param {(value: T) => void} choose
 */
export function choiceRow(name, label, choices, chosen, choose) {
  const buttons = choices.map(({ value, label }) => {
    const input = { type: "radio", name, value: String(value), checked: value === chosen };
    return h("label.choice", null, h("input", { ...input, onchange: () => choose(value) }), h("span", null, label));
  });
  const group = h("div.choices", { role: "radiogroup", "aria-label": label }, buttons);
  return h("div.field", { key: name, "data-field": name }, h("span.field-label", null, label), group);
}

/** @param {Parameters<typeof icon>[0]} name @param {string} label @param {import("./dom.js").Props} props */
export function iconButton(name, label, props) {
  return h("button.round", { "aria-label": label, title: label, ...props }, icon(name));
}

/** @type {((player: string) => string) | undefined} */
let pictureOf;

/** From now on avatars have pictures. @param {(player: string) => string} address */
export function usePictures(address) {
  pictureOf = address;
}

/**
 * A name's first character, on a colour that follows from the name. The player's picture covers it, if one comes.
 * @param {{name: string, bot?: boolean, player?: string, level?: string}} who
 */
export function avatar({ name, bot, player, level }) {
  const characters = [...name];
  const hue = characters.reduce((sum, character) => (sum * 31 + (character.codePointAt(0) ?? 0) * 47) % 360, 0);
  const picture = !bot && player && pictureOf?.(player);
  const face = picture && h("span.avatar-picture", { style: { "background-image": `url("${picture}")` } });
  const props = { class: level, style: { "--hue": hue }, "aria-hidden": true };
  return h("span.avatar", props, bot ? icon("bot") : characters[0], face);
}

/** Points with their sign: red for a gain and green for a loss, as in China. @param {number} value */
export function points(value) {
  return h("span.points", { class: [value > 0 && "gain", value < 0 && "loss"] }, signed(value));
}

/** @typedef {"gold" | "red" | "blue" | "green" | "grey"} Tone */

/** A small label. @param {Child} label @param {Tone} [tone] */
export function mark(label, tone = "grey") {
  return h("span.mark", { class: tone }, label);
}

/** Labelled values. @param {([Child, Child] | false | null | undefined)[]} rows */
export function facts(rows) {
  return h(
    "dl.facts",
    null,
    rows.map((row) => row && h("div", null, h("dt", null, row[0]), h("dd", null, row[1]))),
  );
}
