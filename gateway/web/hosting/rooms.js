/** Rooms for others (代开). */

/** @param {string} [_value] */
export async function showHosting(_value = "") {}
