/** A room's invitation: when it opens, and when it must wait. */

import { currentRoom, reportedClosed } from "../app/connection.js";
import { session } from "../app/session.js";
import { get, Refused } from "../core/api.js";
import { onDemand, tell, toast } from "../core/dialog.js";
import { tr } from "../core/i18n.js";
import { layers, watchLayers } from "../core/layers.js";

/** @import {Options, Seat} from "../core/types.js" */

/** The code of an invitation that came while the player sat in another room. @type {string | null} */
let postponed = null;
/** The room whose invitation is open. @type {{game: string, options: Options, seats: (Seat | null)[]} | null} */
let invited = null;

export const invitedTo = () => invited;

/** For a link. @param {string} code */
export async function showInvitation(code) {
  const room = currentRoom();
  const seatedIn = room ? !room.closed && room.code : session.me?.room;
  if (seatedIn === code || reportedClosed(code)) return;
  if (seatedIn) return postpone(code, seatedIn);
  try {
    await invite(code);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    tell("no-room", tr("无法加入", "Cannot join"), error.message);
  }
}

/** @param {string} code @param {string} seatedIn */
function postpone(code, seatedIn) {
  postponed = code;
  watchLayers(offerPostponed);
  toast(
    tr(
      `你还在房间 ${seatedIn}，离开后会再显示这个邀请`,
      `You are in room ${seatedIn}. The invitation will open when you leave`,
    ),
  );
}

async function offerPostponed() {
  if (!postponed || currentRoom() || session.me?.room || layers().some(({ lowest }) => !lowest)) return;
  const code = postponed;
  postponed = null;
  await showInvitation(code);
}

/** Throws `Refused`. @param {string} code */
export async function invite(code) {
  const [room, dialog] = await Promise.all([
    get(`/rooms/${encodeURIComponent(code)}`),
    onDemand(import("./invitation-dialog.js")),
  ]);
  if (!dialog) return;
  await dialog.openInvitation(room, () => {
    invited = null;
    // Signing in may have shown that the player has a seat elsewhere. That room is current once this has closed.
    queueMicrotask(() => {
      const other = currentRoom();
      if (other && !other.closed && other.code !== room.code) postpone(room.code, other.code);
    });
  });
  invited = room;
}
