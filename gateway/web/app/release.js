/** Notices that the server has a newer client than this page, and reloads when nothing would be lost. */

import { readSite } from "../core/api.js";
import { watchLayers } from "../core/layers.js";
import { recall, remember } from "../core/storage.js";
import { redraw } from "./screen.js";

const CHECK_EVERY_MS = 300_000;
/** The player may be about to tap again, or still be reading a toast. */
const QUIET_MS = 3500;
/** During an upgrade some gateways are old and some new, and a page must not keep reloading between them. */
const RELOAD_AT_MOST_EVERY_MS = 300_000;

const own = document.querySelector("meta[name=release]")?.getAttribute("content");

let outdated = false;
let idle = () => false;
let timer = 0;

export const isOutdated = () => outdated;

/** @param {() => boolean} isIdle whether a reload would cost the player nothing */
export function watchRelease(isIdle) {
  idle = isIdle;
  setInterval(checkRelease, CHECK_EVERY_MS);
  document.addEventListener("visibilitychange", () => document.hidden || checkRelease());
  watchLayers(awaitQuiet);
  addEventListener("pointerdown", awaitQuiet, true);
}

export async function checkRelease() {
  outdated = (await serverHasAnother()) ?? outdated;
  redraw();
  awaitQuiet();
}

/** @returns {Promise<boolean | null>} null if it cannot be reached */
function serverHasAnother() {
  return readSite()
    .then(({ release }) => Boolean(release) && release !== own)
    .catch(() => null);
}

function awaitQuiet() {
  clearTimeout(timer);
  if (outdated && idle()) timer = setTimeout(reload, QUIET_MS);
}

async function reload() {
  const mine = timer;
  if (Math.abs(Date.now() - recall("reloaded", 0)) < RELOAD_AT_MOST_EVERY_MS) return;
  // Asking again shows that the network is up. Without it, a reload would end on the browser's error page.
  if (!(await serverHasAnother()) || timer !== mine || !idle()) return;
  remember("reloaded", Date.now());
  location.reload();
}
