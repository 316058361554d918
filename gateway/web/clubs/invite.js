/** Calling a member to the table at which the player waits. */

/** @param {string} _clubId */
export async function showInviteMembers(_clubId) {}
