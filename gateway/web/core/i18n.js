/** Simplified Chinese and English. Both wordings stand where they are used. */

import { recall, remember } from "./storage.js";

/** @typedef {{zh: string, en: string}} Text */

/** @type {"zh" | "en"} */
let current = "zh";
apply(recall("language", navigator.language));

/** @param {string} tag */
function apply(tag) {
  current = String(tag).startsWith("zh") ? "zh" : "en";
  document.documentElement.lang = current === "zh" ? "zh-CN" : "en";
}

export function language() {
  return current;
}

/** The caller redraws. @param {"zh" | "en"} chosen */
export function setLanguage(chosen) {
  remember("language", chosen);
  apply(chosen);
}

/** @param {string} zh @param {string} en */
export function tr(zh, en) {
  return current === "zh" ? zh : en;
}

/** A text from the server. @param {Text} both */
export function text(both) {
  return both[current];
}

/** @param {number} points */
export function signed(points) {
  return points > 0 ? `+${points}` : String(points).replace("-", "−");
}

/** @param {number} unixSeconds @param {string} [timeZone] by default the device's */
export function dateTime(unixSeconds, timeZone) {
  const format = /** @type {const} */ ({ month: "short", day: "numeric", hour: "2-digit", minute: "2-digit" });
  return new Date(unixSeconds * 1000).toLocaleString(tr("zh-CN", "en-GB"), { ...format, timeZone });
}

/** Minutes and seconds. @param {number} seconds */
export function clock(seconds) {
  const whole = Math.max(0, Math.ceil(seconds));
  return `${Math.floor(whole / 60)}:${String(whole % 60).padStart(2, "0")}`;
}
