/** A table as a spectator sees it. */

/** @param {string} _code */
export function watchRoom(_code) {}
