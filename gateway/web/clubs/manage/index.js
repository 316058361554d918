/** The ways into managing a club and into its report. */

/** @param {string} _clubId @param {string} [_page] */
export async function showManage(_clubId, _page = "") {}

/** @param {string} _clubId @param {string} [_value] */
export async function showReport(_clubId, _value = "") {}
