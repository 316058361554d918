/** What the operator's live settings mean for players: prices, closed games and notices. */

import { redraw } from "../app/screen.js";
import { session } from "../app/session.js";
import { onDemand } from "../core/dialog.js";
import { dateTime, tr } from "../core/i18n.js";
import { recall, remember } from "../core/storage.js";

/** @import {Notice} from "../app/session.js" */
/** @import {Game, Options} from "../core/types.js" */

const HANDS_IN_A_POT = 8;
const DISMISSALS_KEPT = 30;

/** The cards for a seat and a block of hands. @param {string} id a game's */
export const rateOf = (id) => (session.info.games[id] ?? session.info.price).cards_per_seat;

/** @param {Game} game @param {{options: Options}} terms */
export const seatCount = (game, { options }) => Number(options.seats ?? game.seats[0]);

/** What a room would cost now. @param {Game} game @param {{options: Options, hands: number | null}} terms */
export function wholePrice(game, terms) {
  const hands = (!game.plays_pot && terms.hands) || HANDS_IN_A_POT;
  return rateOf(game.id) * Math.ceil(hands / session.info.price.hands_per_card) * seatCount(game, terms);
}

/** @param {string} id a game's */
export const isClosed = (id) => session.info.games[id]?.open === false;

/** Why no room of this game can be opened, if none can. @param {string} id */
export function whyShut(id) {
  if (isClosed(id)) return tr("暂未开放", "Closed for now");
  return session.info.maintenance ? tr("维护中", "Maintenance") : null;
}

export function freeInWords() {
  const period = session.info.free_period;
  if (!period?.until) return period && tr("限时免费：现在开房不用房卡", "Rooms are free for now");
  return tr(`开房免费，到${dateTime(period.until)}为止`, `Rooms are free until ${dateTime(period.until)}`);
}

const dismissed = () => recall("notices", /** @type {string[]} */ ([]));

/** The same words, scheduled again, are news again. @param {Notice} notice */
const keyOf = ({ from, text }) => `${from} ${text}`;

export const unreadNotices = () => session.info.notices.filter((notice) => !dismissed().includes(keyOf(notice)));

/** @param {Notice[]} notices */
export function dismissNotices(notices) {
  remember("notices", [...new Set([...dismissed(), ...notices.map(keyOf)])].slice(-DISMISSALS_KEPT));
  redraw();
}

export async function showNotices() {
  (await onDemand(import("./notices.js")))?.showNotices();
}
