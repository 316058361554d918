/** Who hosts a room and who pays for it. Neither need have a seat. */

import { tr } from "../core/i18n.js";
import { endingInWords } from "../history/standings.js";

/** @import {State} from "../core/types.js" */

/** A release that does not name the host's seat always gives the host the first. @param {State} state */
export const hostSeat = ({ host = 0 }) => host;

/** @param {State} state */
export const isHost = (state) => hostSeat(state) === state.you;

/** The label of the way out of a room that has closed. @param {State} state */
export const homeName = ({ club }) => (club ? tr("返回亲友圈", "Back to the club") : tr("返回大厅", "Lobby"));

/** A club's table has no host to disband it. @param {State} state */
export function closingInWords({ club, reason }) {
  return club && reason === "disbanded"
    ? tr("亲友圈的这一桌已解散", "This club table has been closed")
    : endingInWords(reason);
}
