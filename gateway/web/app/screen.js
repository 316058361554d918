/** The one screen that is shown: the lobby, a room or a replay. */

import { redrawDialogs } from "../core/dialog.js";
import { patch } from "../core/dom.js";
import { guardAgainstDoubleTaps } from "../core/taps.js";

/** @typedef {() => import("../core/dom.js").Child} Screen */

const root = /** @type {HTMLElement} */ (document.getElementById("app"));

guardAgainstDoubleTaps();

/** @type {Screen} */
let current = () => null;

/** @param {Screen} screen */
export function show(screen) {
  current = screen;
  redraw();
}

export function shown() {
  return current;
}

export function redraw() {
  patch(root, current());
  redrawDialogs();
}
