/** One open room in the host's list. */

import { session } from "../app/session.js";
import { confirmed, onDemand } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { avatar, mark, points } from "../core/widgets.js";
import { showMatch } from "../history/match.js";
import { roomCards, termsInWords } from "../lobby/terms.js";
import { showInvite } from "../room/waiting.js";
import { change } from "./live.js";
import { gameName, gameOf, named, smallButton } from "./parts.js";

/** @import {Options} from "../core/types.js" */
/** @typedef {{player: string, name: string, bot: boolean}} Guest */

/**
 * @typedef {object} HostedRoom
 * @property {string} code
 * @property {string} match
 * @property {string} game
 * @property {Options} options
 * @property {number | null} hands
 * @property {number} price
 * @property {boolean} hints
 * @property {boolean} spectators
 * @property {number | null} auto_play_s
 * @property {boolean} for_others
 * @property {boolean} started
 * @property {(Guest | null)[]} seats
 * @property {number[]} totals
 * @property {number} hands_played
 */

/** @param {HostedRoom} room */
export function roomCard(room) {
  const { code, started, seats, options, hands, hints, spectators, auto_play_s } = room;
  const game = gameOf(room.game);
  const invite = () => game && showInvite(/** @type {any} */ ({ code, state: room }), /** @type {any} */ ({ game }));
  const watch = async () => (await onDemand(import("../room/watch.js")))?.watchRoom(code);
  return h(
    "li.host-card",
    { key: room.match, "data-hosted": code },
    h("div.card-head", null, h("b.card-code", null, code), h("span.name", null, gameName(room.game)), progress(room)),
    h(
      "ul.sitters",
      null,
      seats.map((who, seat) => sitter(room, who, seat)),
    ),
    game && h("p.note", null, termsInWords(game, { options, hands, hints, spectators, auto_play_s }).join(" · ")),
    h(
      "div.row.card-tools",
      null,
      !started && smallButton("disband", tr("解散", "Disband"), () => disband(room)),
      room.hands_played > 0 && smallButton("scores", tr("各局得分", "Scores"), () => showMatch(room.match)),
      spectators && smallButton("watch", tr("观战", "Watch"), watch, { class: "blue" }),
      seats.includes(null) && smallButton("invite", [icon("share"), tr("邀请", "Invite")], invite, { class: "green" }),
    ),
  );
}

/** @param {HostedRoom} room */
function progress({ started, seats, hands, hands_played }) {
  const empty = seats.filter((who) => !who).length;
  const hand = hands ? `${Math.min(hands_played + 1, hands)}/${hands}` : hands_played + 1;
  if (started) return mark(tr(`第${hand}局`, `Hand ${hand}`), "green");
  return empty
    ? mark(tr(`还差${empty}人`, `Needs ${empty} more`), "gold")
    : mark(tr("等待准备", "Getting ready"), "blue");
}

/** @param {HostedRoom} room @param {Guest | null} who @param {number} seat */
function sitter(room, who, seat) {
  if (!who) return h("li", { key: `empty ${seat}` }, h("span.vacancy"), h("span.note", null, tr("空位", "Empty")));
  const label = tr("移出", "Remove");
  const props = { "data-act": "kick", "aria-label": `${label} ${who.name}`, onclick: () => remove(room, who, seat) };
  return h(
    "li",
    { key: who.player },
    avatar(who),
    h("bdi.name", null, who.name),
    room.started && points(room.totals[seat]),
    !room.started && who.player !== session.me?.id && h("button.unseat", props, h("span", null, icon("close"))),
  );
}

/** @param {HostedRoom} room @param {Guest} who @param {number} seat */
async function remove({ code }, who, seat) {
  const question = [
    tr("把 ", "Remove "),
    named(who),
    tr(` 移出房间 ${code}？对方不能再加入这个房间。`, ` from room ${code}? They cannot join it again.`),
  ];
  if (await confirmed(question, tr("移出", "Remove")))
    await change(`/rooms/${code}/kick`, { seat, player: who.player });
}

/** @param {HostedRoom} room */
async function disband({ code, price }) {
  const question = [
    tr(`解散房间 ${code}？`, `Disband room ${code}? `),
    price > 0 && tr(`冻结的${roomCards(price)}会退回。`, `You get back the ${roomCards(price)} that it holds.`),
  ];
  if (await confirmed(question, tr("解散", "Disband"))) await change(`/rooms/${code}/disband`);
}
