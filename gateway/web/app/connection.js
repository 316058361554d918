/** Keeps a socket for the signed-in player, and shows their room whenever they have one. */

import { closeDialogs, tell, toast } from "../core/dialog.js";
import { tr } from "../core/i18n.js";
import { layers, watchLayers } from "../core/layers.js";
import { recall, remember } from "../core/storage.js";
import { wechatWorksHere } from "../entry/ways.js";
import { codeIsUnsaved } from "../lobby/recovery.js";
import { followRematches } from "../room/rematch.js";
import { closingInWords } from "../room/roles.js";
import { Room } from "../room/room.js";
import { placeOf, setRoom, travelling } from "./address.js";
import { announce } from "./announcements.js";
import { showDisconnected } from "./disconnected.js";
import { passOn } from "./frames.js";
import { showHome } from "./home.js";
import { checkRelease } from "./release.js";
import { redraw } from "./screen.js";
import { session } from "./session.js";
import { Socket } from "./socket.js";

/** @import {Refused} from "../core/api.js" */
/** @import {State} from "../core/types.js" */

/** How long `settled` waits for a room that does not answer. */
const SETTLE_MS = 10_000;

/** @type {Socket | null} */
let socket = null;
/** @type {Room | null} */
let room = null;
/** The match whose closing frame the player has walked away from. @type {string | null} */
let dismissed = null;
/** The room on show when the server last said that the player has no seat. @type {Room | null} */
let unseated = null;
/** The last frame of an old room, which waits while the player is busy with something newer. @type {State | null} */
let unread = null;
/** The code of a room that has just been reported closed. @type {string | null} */
let justClosed = null;
/** What the latest welcome said of the player's seat. @type {{room: string | null} | null} */
let welcome = null;
let settling = Promise.resolve();
let settle = () => {};

/** The code of the room that the player is in, unless it has ended. @returns {string | null} */
const lastRoom = () => recall(`room.${session.me?.id}`, null);

/** @param {string | null} code */
const keepRoom = (code) => remember(`room.${session.me?.id}`, code);

export const currentRoom = () => room;

export const currentSocket = () => socket;

/** The id of a match whose final settlement the player has yet to see. */
export const unreadMatch = () => (unread?.view ? unread.match : null);

/** Whether the player has just been told that this room has closed. @param {string} code */
export const reportedClosed = (code) => code === justClosed;

/** The code of the player's room, if this tab has left the seat to another. */
export const roomElsewhere = () => (socket ? null : (session.me?.room ?? null));

/** Resolves once the player's room is on show, or it is known that there is none, or the network has failed. */
export async function settled() {
  await settling;
  await room?.loaded;
}

/** Start afresh for whoever is signed in now. This takes the seat from any other tab. */
export function connect() {
  socket?.stop();
  [unread, welcome] = [null, null];
  if (room) leaveRoom();
  watchLayers(showUnread);
  const listener = { room: lastRoom, onFrame, onChange, onStop };
  socket = session.credentials && new Socket(session.credentials.token, listener);
  settle();
  settling = new Promise((resolve) => {
    settle = resolve;
    setTimeout(resolve, socket ? SETTLE_MS : 0);
  });
  redraw();
}

/** @param {Room | null} next */
function changeRoom(next) {
  room = next;
  setRoom(next);
}

function closeRoom() {
  const left = room?.state ?? null;
  if (session.me) session.me.room = null;
  room?.dispose();
  changeRoom(null);
  closeDialogs();
  showHome(left);
}

function leaveRoom() {
  closeRoom();
  session.refresh();
}

function onChange() {
  if (socket?.lost) settle();
  redraw();
}

/** @param {any} frame */
function onFrame(frame) {
  if (frame.t === "welcome") onWelcome(frame);
  if (frame.t === "pong" && !welcome?.room) onNoSeat();
  if (frame.t === "announcement") announce(frame.text);
  else if (frame.t === "site") session.setSite(frame);
  else if (frame.t === "balance") session.setBalance(frame);
  else if (frame.t === "state") onState(frame);
  else if (frame.t === "left" && frame.room === (room?.code ?? lastRoom())) onLeft(frame.reason);
  else room?.receive(frame);
  followRematches(frame);
  if (socket) passOn(frame, socket);
}

/** @param {{room: string | null}} frame */
function onWelcome(frame) {
  // While the socket was down, a grant may have been missed, or the server upgraded.
  if (welcome) {
    session.refresh();
    checkRelease();
  } else if (codeIsUnsaved() && (session.info.sign_in_url || wechatWorksHere())) session.readAccount();
  // A page hears of no change of settings without a socket, as before its player signs in.
  session.refreshSite();
  welcome = frame;
  if (session.me) session.me.room = frame.room;
  unseated = frame.room ? null : room;
}

/** A last frame comes before the first pong. There is none if the player has since sat in another room. */
function onNoSeat() {
  settle();
  if (!room || room !== unseated || room.closed) return;
  keepRoom(null);
  leaveRoom();
  toast(tr("你已不在那个房间里", "You are no longer in that room"));
}

/** @param {string} reason */
function onLeft(reason) {
  const words = removalInWords(reason, room?.state);
  if (words) justClosed = room?.code ?? lastRoom();
  keepRoom(null);
  if (room) leaveRoom();
  else session.refresh();
  if (reason === "offline") toast(tr("离线太久，座位已让出", "You were offline too long and lost your seat"));
  if (words) tell("kicked", tr("已被移出房间", "Removed from the room"), words);
}

/** @param {string} reason @param {State} [state] unknown to a player who was away */
function removalInWords(reason, state) {
  if (reason === "club")
    return tr(
      "亲友圈收回了这个座位：玩法有改动、亲友圈已停用，或你已被移出或暂停游戏。",
      "The club took the seat back: it changed the preset, was closed or suspended, or removed or suspended you.",
    );
  if (reason !== "kicked") return null;
  const known = state?.club ? tr("亲友圈管理员", "A manager of the club") : tr("房主", "The host");
  const who = state ? known : tr("房主或管理员", "The host or a manager");
  return tr(`${who}把你移出了房间，不能再加入这个房间。`, `${who} removed you, and you cannot join that room again.`);
}

/** @param {State} state */
function onState(state) {
  if (!socket || state.match === dismissed) return;
  const closed = state.phase === "closed";
  // An old room's last frame must not pull the player out of a newer one.
  if (closed && room && !room.closed && room.match !== state.match) return;
  if (closed && !room && busyBeyond(state.room)) {
    unread = state;
    keepRoom(state.room);
    return;
  }
  unread = null;
  if (closed && !state.view) {
    dismiss(state);
    justClosed = state.room;
    tell("closed", tr("房间已关闭", "The room has closed"), closingInWords(state));
    return;
  }
  if (room?.match !== state.match) {
    room?.dispose();
    closeDialogs();
    keepRoom(state.room);
    changeRoom(new Room(socket, state, () => dismiss(state)));
  }
  room?.receive(state);
  settle();
}

/** @param {State} state */
function dismiss({ match }) {
  dismissed = match;
  keepRoom(null);
  leaveRoom();
}

/** Whether the player has a dialog open, or is on the way to some place but this room. @param {string} code */
function busyBeyond(code) {
  const place = placeOf();
  return (
    layers().some(({ lasting, lowest }) => !lasting && !lowest) ||
    (travelling() && place.kind !== "" && place.code !== code)
  );
}

function showUnread() {
  if (unread) onState(unread);
}

/** @param {Refused} refusal */
function onStop(refusal) {
  settle();
  unread = null;
  if (refusal.code === "replaced") {
    room?.dispose();
    closeDialogs();
  } else closeRoom();
  showDisconnected(refusal);
}
