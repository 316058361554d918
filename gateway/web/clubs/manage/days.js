/** A report's days. They are the site's, so they are counted from the date that it gives, never from the phone's. */

import { session } from "../../app/session.js";
import { tr } from "../../core/i18n.js";

/** @typedef {{from: string, to: string}} Days */

const DAY_MS = 86_400_000;

/** How many days before today each starts and ends. @type {Map<string, [number, number]>} */
const USUAL = new Map([
  ["today", [0, 0]],
  ["yesterday", [1, 1]],
  ["week", [6, 0]],
  ["month", [29, 0]],
]);

/** @param {string} date @param {number} days */
const before = (date, days) => new Date(Date.parse(date) - days * DAY_MS).toISOString().slice(0, 10);

/** @param {string} range */
export const isUsual = (range) => USUAL.has(range);

/** @param {string} range one of the usual @param {string} today @returns {Days} */
export function usualDays(range, today) {
  const [first, last] = USUAL.get(range) ?? [0, 0];
  return { from: before(today, first), to: before(today, last) };
}

/** @param {string} range as `2026-12-01_2026-12-31` @returns {Days | null} */
export function givenDays(range) {
  const [, from, to] = /^(\d{4}-\d\d-\d\d)_(\d{4}-\d\d-\d\d)$/.exec(range) ?? [];
  return from ? { from, to } : null;
}

/** @param {Days} days */
export const daysInWords = ({ from, to }) => (from === to ? from : `${from} ${tr("至", "to")} ${to}`);

/** @param {Days} days @param {string} player empty for everyone */
export const queryOf = ({ from, to }, player) => new URLSearchParams({ from, to, ...(player && { player }) });

/** The site's time zone, unless this browser is too old to know it. */
export function siteZone() {
  try {
    return new Intl.DateTimeFormat("en", { timeZone: session.info.time_zone }).resolvedOptions().timeZone;
  } catch {
    return undefined;
  }
}

export function zoneInWords() {
  const [zone, timeZone] = [session.info.time_zone, siteZone()];
  if (zone === "Asia/Shanghai") return tr("北京时间", "China time");
  if (!timeZone) return zone;
  const format = new Intl.DateTimeFormat(tr("zh-CN", "en-GB"), { timeZone, timeZoneName: "long" });
  return format.formatToParts().find(({ type }) => type === "timeZoneName")?.value ?? zone;
}
