/** How fast the player wants to be shown what happened. */

import { tr } from "../core/i18n.js";
import { recall, remember } from "../core/storage.js";

/** What each speed multiplies a beat by. Settings do not offer `instant`, which shows no steps and is for scripts. */
const FACTORS = new Map([
  ["normal", 1],
  ["fast", 0.6],
  ["fastest", 0.35],
  ["instant", 0],
]);

/** The quickest pace that a room accepts. */
const QUICKEST_PACE = 0.25;

export function speedChoices() {
  return [
    { value: "normal", label: tr("正常", "Normal") },
    { value: "fast", label: tr("快", "Fast") },
    { value: "fastest", label: tr("很快", "Very fast") },
  ];
}

export function chosenSpeed() {
  const speed = recall("speed", /** @type {string} */ ("normal"));
  return FACTORS.has(speed) ? speed : "normal";
}

/** @param {string} speed */
export function setSpeed(speed) {
  remember("speed", speed);
}

export function beatFactor() {
  return FACTORS.get(chosenSpeed()) ?? 1;
}

/** The `pace` of a move, by which the room knows how long its bots must wait for this player. */
export function pace() {
  return Math.max(QUICKEST_PACE, beatFactor());
}
