/** What lies over the screen, from the bottom up: dialogs, and pages such as a replay. Back closes the top one. */

/**
 * @typedef {object} Layer
 * @property {string} name no two layers have the same
 * @property {() => void} close
 * @property {() => void} [redraw]
 * @property {HTMLElement} [element] a dialog's. A page has none, and hides the dialogs beneath it
 * @property {boolean} [locked] the reader cannot close it
 * @property {boolean} [lasting] it outlasts a change of screen, and later layers open beneath it
 * @property {boolean} [lowest] it stands in for the lobby, and opens beneath the others
 * @property {string | (() => string)} [address] what app/address.js writes for it
 */

/** @type {Layer[]} */
let stack = [];
/** @type {Set<() => void>} */
const watchers = new Set();
let changed = false;

/** @returns {readonly Layer[]} */
export const layers = () => stack;

/** @param {string} name */
export const layerNamed = (name) => stack.find((layer) => layer.name === name);

/** @returns {Layer | undefined} */
export const topLayer = () => stack[stack.length - 1];

/** @param {Layer} layer @returns {Layer[]} the layers above it */
export function addLayer(layer) {
  const above = layer.lasting ? [] : stack.filter(({ lasting }) => lasting || layer.lowest);
  stack = [...stack.filter((each) => !above.includes(each)), layer, ...above];
  layersChanged();
  return above;
}

/** @param {Layer} layer @returns {boolean} whether it was there */
export function removeLayer(layer) {
  if (!stack.includes(layer)) return false;
  stack = stack.filter((each) => each !== layer);
  layersChanged();
  return true;
}

/** @param {() => void} watcher called once for all the changes of one task, so it never sees a swap half done */
export function watchLayers(watcher) {
  watchers.add(watcher);
}

export function layersChanged() {
  if (changed) return;
  changed = true;
  queueMicrotask(() => {
    changed = false;
    for (const watcher of watchers) watcher();
  });
}
