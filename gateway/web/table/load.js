/** A game's words and its table module, found by its id. */

import { get } from "../core/api.js";
import { loadStylesheet } from "../core/dom.js";

/** @import {GameInFull} from "../core/types.js" */
/** @import {TableModule} from "./table.js" */

/** @type {(id: string) => Promise<GameInFull>} */
export const loadGame = once((id) => get(`/games/${encodeURIComponent(id)}`));

/** @type {(id: string) => Promise<TableModule>} */
export const loadModule = once((id) => import(`../games/${encodeURIComponent(id)}.js`).then(styled));

const loadStyles = once((address) => loadStylesheet(new URL(address)));

/** A module, once the stylesheet that it names applies. @template {{stylesheet?: URL}} T @param {T} module */
export async function styled(module) {
  if (module.stylesheet) await loadStyles(module.stylesheet.href);
  return module;
}

/**
 * Keep what was loaded, but not a failure.
 * @template T
 * @param {(id: string) => Promise<T>} load
 */
function once(load) {
  /** @type {Map<string, Promise<T>>} */
  const loads = new Map();
  return (/** @type {string} */ id) => {
    const loading = loads.get(id) ?? load(id);
    loads.set(id, loading);
    loading.catch(() => loads.delete(id));
    return loading;
  };
}
