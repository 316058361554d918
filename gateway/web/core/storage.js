/** What the browser remembers. Where storage is refused or full, it lasts as long as the page. */

/** @type {Map<string, unknown>} */
const unsaved = new Map();

/**
 * @template T
 * @param {string} key
 * @param {T} fallback
 * @returns {T}
 */
export function recall(key, fallback) {
  if (unsaved.has(key)) return /** @type {T} */ (unsaved.get(key)) ?? fallback;
  try {
    return JSON.parse(localStorage.getItem(`paizhuo.${key}`) ?? "null") ?? fallback;
  } catch {
    return fallback;
  }
}

/** @param {string} key @param {unknown} value null forgets it */
export function remember(key, value) {
  try {
    localStorage.setItem(`paizhuo.${key}`, JSON.stringify(value));
    unsaved.delete(key);
  } catch {
    unsaved.set(key, value);
  }
}
