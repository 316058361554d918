/** Playing a match again (再来一场), and the invitation to another player's rematch. */

import { redraw } from "../app/screen.js";
import { get, Refused } from "../core/api.js";
import { closeDialog, openDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { recall, remember } from "../core/storage.js";
import { takeSeat } from "../lobby/create.js";
import { roomCards, termList } from "../lobby/terms.js";
import { loadGame } from "../table/load.js";

/** @import {Match, RematchFrame, State} from "../core/types.js" */

/** The invitation that stands. @type {RematchFrame | null} */
let invitation = null;
/** The match whose table is on show. Its settlement offers the rematch, so no dialog need. @type {string | null} */
let onShow = null;
/** The match whose rematch the player has asked for, until its table is shown. @type {string | null} */
let asked = null;
let busy = false;
/** A new socket is sent a standing invitation again, before its first pong. */
let awaitingRepeat = false;
/** The matches that are known to have a rematch. @type {Set<string>} */
const opened = new Set();

/** Give it every frame of the socket. @param {any} frame */
export function followRematches(frame) {
  if (frame.t === "welcome") awaitingRepeat = true;
  else if (frame.t === "rematch" && frame.room) receive(frame);
  else if (frame.t === "rematch" || (frame.t === "pong" && awaitingRepeat)) withdraw();
  else if (frame.t === "state" && frame.phase !== "closed") withdraw();
}

/** @param {RematchFrame} frame */
function receive(frame) {
  const isNews = frame.room !== invitation?.room;
  [invitation, awaitingRepeat] = [frame, false];
  opened.add(frame.match);
  redraw();
  if (!isNews || recall("declined", "") === frame.match) return;
  if (onShow === frame.match) toast(invitingWords(frame));
  else showInvitation(frame);
}

function withdraw() {
  awaitingRepeat = false;
  if (!invitation) return;
  invitation = null;
  closeDialog("rematch");
  redraw();
}

/** @param {string | null} match whose table is on show now */
export function noteTable(match) {
  onShow = match;
}

/** Asking for a rematch is saying ready, so this is true once, for the first state of that room. @param {State} state */
export function isAskedFor({ match, phase }) {
  if (asked === null || asked === match || phase === "closed") return false;
  asked = null;
  return phase === "waiting";
}

/** @param {Match} match */
export function rematchButton(match) {
  if (!match.rematch) return null;
  const label = isOpened(match) ? tr("加入下一场", "Join the rematch") : tr("再来一场", "Play again");
  return h(
    "button.button.primary",
    asking(match.id, { ...match.rematch, club: match.club }, match.seats.length),
    label,
  );
}

/** Who invites the player, and what the button costs. @param {Match} match */
export function rematchNote(match) {
  if (!match.rematch) return null;
  const cost = costInWords({ ...match.rematch, club: match.club }, match.seats.length, !isOpened(match));
  const lead =
    invitation?.match === match.id ? invitingWords(invitation) : tr("原班再来一场", "Same table, same rules");
  return h("p.rematch-note", { role: "status" }, h("b", null, lead), ` · ${cost}`);
}

/** @param {Match} match */
function isOpened(match) {
  return Boolean(match.rematch?.room) || opened.has(match.id);
}

/** @param {RematchFrame} frame */
function invitingWords({ by }) {
  return tr(`${by} 邀你再来一场`, `${by} invites you to a rematch`);
}

/** @param {{pay: string, price: number, club?: unknown}} room @param {number} seats @param {boolean} hosting */
function costInWords({ pay, price, club }, seats, hosting) {
  if (price === 0) return tr("免费", "free");
  if (club) return tr("亲友圈支付", "the club pays");
  if (pay === "split") return tr(`每人${roomCards(price / seats)}`, `each pays ${roomCards(price / seats)}`);
  if (hosting) return tr(`你做房主，需${roomCards(price)}`, `you host, for ${roomCards(price)}`);
  return tr("房主请客", "the host pays");
}

/**
 * The props of a button that opens or joins the rematch.
 * @param {string} match @param {{pay: string, price: number, club?: unknown}} room @param {number} seats
 */
function asking(match, { pay, price, club }, seats) {
  // What a club's fund pays is not shown here.
  const body = { bots: true, price: club && price > 0 ? undefined : price };
  const onclick = async () => {
    [busy, asked] = [true, match];
    redraw();
    // The socket brings the new room's state, which closes every dialog.
    if (!(await takeSeat(`/matches/${encodeURIComponent(match)}/rematch`, body, pay === "split" ? seats : 1)))
      asked = null;
    busy = false;
    redraw();
  };
  return { key: "rematch", "data-act": "rematch", disabled: busy, onclick };
}

/** @param {RematchFrame} frame */
async function showInvitation(frame) {
  try {
    const room = await get(`/rooms/${frame.room}`);
    const game = await loadGame(room.game);
    if (invitation?.room !== frame.room || onShow === frame.match) return;
    /** @param {import("../core/dialog.js").Dialog} dialog */
    const draw = ({ close }) => {
      const decline = () => {
        remember("declined", frame.match);
        close();
      };
      return {
        title: `${text(game.names)} · ${tr("再来一场", "Rematch")}`,
        body: h(
          "div.stack.centred",
          null,
          h("p.lead", null, invitingWords(frame)),
          termList(game, room),
          h("p.cost", null, costInWords(room, room.seats.length, false)),
          h("p.note", null, tr("座位暂时为你留着。", "Your seat is kept for a short while.")),
        ),
        footer: [
          h("button.button", { "data-act": "decline", onclick: decline }, tr("不了", "No thanks")),
          h("button.button.primary", asking(frame.match, room, room.seats.length), tr("加入", "Join")),
        ],
      };
    };
    openDialog("rematch", draw);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    // The room has gone, or the network has. A new socket is sent the invitation again.
    invitation = null;
  }
}
