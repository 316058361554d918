/** The ways into a club. */

/** @param {string} _clubId */
export async function openClub(_clubId) {}

/** @param {string} _clubId */
export async function returnToHall(_clubId) {}
