/** Keeps a socket for the signed-in player, and shows their room whenever they have one. */

import { closeDialogs, openDialog, tell, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { recall, remember } from "../core/storage.js";
import { lobby } from "../lobby/lobby.js";
import { Room } from "../room/room.js";
import { redraw, show } from "./screen.js";
import { session } from "./session.js";
import { Socket } from "./socket.js";

/** @import {Refused} from "../core/api.js" */

/** @type {Socket | null} */
let socket = null;
/** @type {Room | null} */
let room = null;
/** The match whose closing frame the player has walked away from. @type {string | null} */
let dismissed = null;
/** The room on show when the server last said that the player has no seat. @type {Room | null} */
let unseated = null;

/** The code of the room that the player is in, unless it has ended. @returns {string | null} */
const lastRoom = () => recall(`room.${session.me?.id}`, null);

/** @param {string | null} code */
const keepRoom = (code) => remember(`room.${session.me?.id}`, code);

/** Start afresh for whoever is signed in now. */
export function connect() {
  socket?.stop();
  if (room) leaveRoom();
  const listener = { room: lastRoom, onFrame, onChange: redraw, onStop };
  socket = session.credentials && new Socket(session.credentials.token, listener);
  redraw();
}

function leaveRoom() {
  room?.dispose();
  room = null;
  closeDialogs();
  show(lobby);
  session.refresh();
}

/** @param {any} frame */
function onFrame(frame) {
  if (frame.t === "welcome") unseated = frame.room ? null : room;
  // A last frame comes before the first pong. There is none if the player has since sat in another room.
  if (frame.t === "pong" && room && room === unseated && !room.closed) leaveRoom();
  if (frame.t === "announcement") tell("announcement", tr("公告", "Announcement"), frame.text);
  else if (frame.t === "state") onState(frame);
  else if (frame.t === "left" && frame.room === (room?.code ?? lastRoom())) {
    keepRoom(null);
    leaveRoom();
    if (frame.reason === "offline") toast(tr("离线太久，座位已让出", "You were offline too long and lost your seat"));
  } else room?.receive(frame);
}

/** @param {import("../core/types.js").State} state */
function onState(state) {
  if (!socket || state.match === dismissed) return;
  if (room?.match !== state.match) {
    // An old room's last frame must not pull the player out of a newer one.
    if (room && !room.closed && state.phase === "closed") return;
    room?.dispose();
    closeDialogs();
    keepRoom(state.room);
    room = new Room(socket, state, () => {
      dismissed = state.match;
      keepRoom(null);
      leaveRoom();
    });
  }
  room.receive(state);
}

/** @param {Refused} refusal */
function onStop(refusal) {
  if (refusal.code === "unauthorized") {
    session.signOut();
    tell("signed-out", tr("已退出登录", "Signed out"), tr("这台设备的登录已失效", "This device's sign-in was revoked"));
    return;
  }
  room?.dispose();
  closeDialogs();
  const replaced = refusal.code === "replaced";
  const elsewhere = tr(
    "你的账号已在另一个页面或设备上打开。",
    "Your account is now open in another tab or on another device.",
  );
  const takeBack = { onclick: () => location.reload(), "data-act": "take-back" };
  const parts = () => ({
    title: tr("连接已断开", "Disconnected"),
    body: [
      h("p.lead", null, replaced ? elsewhere : refusal.message),
      !replaced && h("p.lead", null, session.info.operator_contact),
    ],
    footer: replaced && h("button.button.primary", takeBack, tr("在这里继续", "Continue here")),
  });
  openDialog(refusal.code, parts, { locked: true });
}
