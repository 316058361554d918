/**
 * The browser's history: Back closes a dialog or a replay first, and returns to each page as it was left.
 *
 * What lies over a page gets an entry with the page's own address. If it is closed by a tap the entry stays, and Back
 * later passes over it: `history.back()` takes effect at some later time, and would race with the operator's next tap.
 */

import { closeDialogs } from "../core/dialog.js";
import { layers, topLayer, watchLayers } from "../core/layers.js";

/**
 * @typedef {object} Entry
 * @property {number} index
 * @property {boolean} [over] it is for what lies over the entry before it
 * @property {{index: number, address: string}} [origin] the other page from which this one was reached
 */

/** How long a page may take to grow back to the length that it had. */
const RESTORING_MS = 3000;

/** @type {Entry} */
let entry = history.state ?? { index: 0 };
let address = location.hash;
/** @type {Map<number, number>} */
const scrolledTo = new Map();
let restoreUntil = 0;

/** @param {string} hash */
const pathOf = (hash) => hash.split("?")[0];
const isCovered = () => layers().some((layer) => !layer.element);

export const cameFrom = () => entry.origin?.address;

/** @param {MouseEvent} click on a link to `cameFrom()` */
export function returnToOrigin(click) {
  const steps = entry.origin ? entry.index - entry.origin.index : 0;
  if (!steps || steps >= history.length || click.ctrlKey || click.metaKey) return;
  click.preventDefault();
  history.go(-steps);
}

/** @param {string} hash */
export function replaceAddress(hash) {
  address = hash;
  history.replaceState(entry, "", hash || location.pathname);
}

/** After each drawing, since a list arrives later than its page. */
export function restoreScroll() {
  if (performance.now() > restoreUntil || isCovered()) return;
  const top = scrolledTo.get(entry.index) ?? 0;
  scrollTo(0, top);
  if (Math.abs(scrollY - top) < 2) restoreUntil = 0;
}

/** @param {() => void} showPage */
export function followHistory(showPage) {
  history.scrollRestoration = "manual";
  replaceAddress(address);
  addEventListener("scroll", () => {
    if (performance.now() > restoreUntil && !isCovered()) scrolledTo.set(entry.index, scrollY);
  });
  for (const type of ["wheel", "touchmove"]) addEventListener(type, () => (restoreUntil = 0), { passive: true });
  let wasCovered = false;
  watchLayers(() => {
    if (layers().length && !entry.over) {
      enter({ ...entry, index: entry.index + 1, over: true }, true);
      history.pushState(entry, "");
    }
    if (wasCovered && !isCovered()) beginRestoring();
    wasCovered = isCovered();
  });
  addEventListener("popstate", (/** @type {{state: Entry | null}} */ { state }) => {
    if (entry.over && state?.index === entry.index - 1) return leaveLayer(state);
    const samePage = pathOf(location.hash) === pathOf(address);
    const origin = samePage ? entry.origin : { index: entry.index, address: address || "#/" };
    if (state) entry = state;
    else enter({ index: entry.index + 1, origin }, samePage);
    replaceAddress(location.hash);
    closeDialogs();
    showPage();
    beginRestoring();
  });
}

/** @param {Entry} next @param {boolean} keepsPlace */
function enter(next, keepsPlace) {
  scrolledTo.set(next.index, keepsPlace ? (scrolledTo.get(entry.index) ?? 0) : 0);
  entry = next;
}

/** The filters may have changed since the entry beneath was written. @param {Entry} beneath */
function leaveLayer(beneath) {
  enter(beneath, true);
  replaceAddress(address);
  const top = topLayer();
  if (top) top.close();
  else history.back();
}

function beginRestoring() {
  restoreUntil = performance.now() + RESTORING_MS;
  restoreScroll();
}
