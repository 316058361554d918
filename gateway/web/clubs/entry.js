/** The ways into a club: its hall for a member, and its invitation for anyone else. */

import { currentRoom, roomElsewhere } from "../app/connection.js";
import { show } from "../app/screen.js";
import { session } from "../app/session.js";
import { Refused } from "../core/api.js";
import { closeDialog, tell, toast } from "../core/dialog.js";
import { tr } from "../core/i18n.js";
import { layers } from "../core/layers.js";
import { showApplication } from "./application.js";
import { styled } from "./common.js";
import { currentHall, Hall } from "./hall.js";
import { myClubs, refreshClubs } from "./strip.js";

/** The dialogs from which a player reaches a hall. */
const WAYS_IN = ["application", "find-club", "new-club", "clubs", "invitation", "keypad"];

/** @param {string} id */
const membership = (id) => myClubs()?.find((club) => club.id === id && club.role !== "applicant");

/** @param {string} clubId */
export async function openClub(clubId) {
  try {
    await visitClub(clubId);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    tell("no-club", tr("无法打开亲友圈", "Cannot open the club"), error.message);
  }
}

/** As `openClub`, but throws `Refused`. @param {string} id */
export async function visitClub(id) {
  const [ready] = await Promise.all([styled(), membership(id) || refreshClubs()]);
  if (!ready) return;
  if (membership(id)) enter(id, false);
  else await showApplication(id, (admitted) => enter(admitted, false));
}

/** After a table of the club, unless the player is no longer in the club or has gone elsewhere. @param {string} id */
export async function returnToHall(id) {
  if (!membership(id)) await refreshClubs();
  if (!session.me || !(await styled()) || currentRoom() || (currentHall()?.id ?? id) !== id) return;
  if (!layers().some(({ element, lowest }) => !element && !lowest)) enter(id, true);
}

/** @param {string} id @param {boolean} returning */
function enter(id, returning) {
  const club = membership(id);
  if (!club) return;
  if (!returning) for (const name of WAYS_IN) closeDialog(name);
  const room = currentRoom();
  const seatedIn = room && !room.closed ? room.code : roomElsewhere();
  if (seatedIn) return toast(tr(`你还在房间 ${seatedIn} 里`, `You are still in room ${seatedIn}`));
  room?.exit();
  const hall = currentHall();
  if (hall?.id === id) show(hall.screen);
  else new Hall(club, returning);
}
