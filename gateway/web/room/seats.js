/** What the host may do to the seats before the start: add bots, remove a guest or a bot, and free a kept seat. */

import { post } from "../core/api.js";
import { confirmed, orToast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { mark } from "../core/widgets.js";
import { botLevel } from "../lobby/practice.js";
import { roomCards } from "../lobby/terms.js";
import { isHost } from "./roles.js";

/** @import {Room} from "./room.js" */
/** @import {RoomScreen} from "./screen.js" */

/** For each seat, the name that it is kept for. @param {RoomScreen} room */
export function keptNames({ state: { seats, kept }, socket }) {
  return seats.map((_, seat) => (kept && kept.until > socket.now() ? kept.names[seat] : null));
}

/** What stands beside a seat's plate. @param {RoomScreen} room @param {number} seat */
export function besideSeat(room, seat) {
  const keptFor = keptNames(room)[seat];
  const who = room.state.seats[seat];
  const mayClear =
    isHost(room.state) && seat !== room.state.you && !room.closed && !room.state.practice && (who || keptFor);
  const label = who ? tr("移出", "Remove") : tr("不等了", "Free it");
  const props = {
    "data-act": "kick",
    "aria-label": `${label} ${who?.name ?? keptFor}`,
    onclick: () => clear(room, seat),
  };
  return h(
    "div.beside-seat",
    null,
    keptFor && mark([tr("留给 ", "Kept for "), h("bdi", null, keptFor)], "gold"),
    mayClear && h("button.button.small", props, label),
  );
}

/** Of the level that the host has chosen. @param {Room} room */
export function addBot(room) {
  return room.command({ t: "add_bot", level: room.table ? botLevel(room.table.game) : "normal" });
}

/** @param {Room} room */
export async function startWithBots(room) {
  const emptySeats = () => room.state.seats.flatMap((who, seat) => (who ? [] : [seat]));
  const count = emptySeats().length;
  const { price, seats, you } = room.state;
  const question = [
    tr(`让${count}个机器人坐满空位？`, count === 1 ? "Give the empty seat to a bot? " : `Seat ${count} bots? `),
    keptNames(room).some(Boolean) && tr("留座会取消。", "The kept seats are given up. "),
    seats.every((who, seat) => !who || who.ready || seat === you)
      ? tr("马上开局，好友不能再加入。", "Play starts at once, and no friend can join after that. ")
      : tr("大家准备后开局，好友不能再加入。", "Play starts once everyone is ready, and no friend can join. "),
    price > 0 && tr(`打完第一局即需${roomCards(price)}。`, `After the first hand the room costs ${roomCards(price)}.`),
  ];
  if (!(await confirmed(question, tr("补位开局", "Start with bots")))) return;
  // A friend may have sat down while the question was open.
  for (const seat of emptySeats()) if (keptNames(room)[seat]) await kick(room, seat);
  const added = await Promise.all(emptySeats().map(() => addBot(room)));
  if (added.every(Boolean) && room.state.phase === "waiting") await room.ready();
}

/** @param {RoomScreen} room @param {number} seat */
async function clear(room, seat) {
  const who = room.state.seats[seat];
  const name = h("bdi", null, who?.name ?? keptNames(room)[seat]);
  const question = who
    ? [tr("把 ", "Remove "), name, tr(" 移出房间？对方不能再加入这个房间。", "? They cannot join this room again.")]
    : [tr("不再给 ", "Stop keeping this seat for "), name, tr(" 留座？任何人都可以坐。", "? Anyone may then take it.")];
  if (!who?.bot && !(await confirmed(question))) return;
  await kick(room, seat, who?.player);
}

/** @param {RoomScreen} room @param {number} seat @param {string} [player] who must still have the seat; else it must be empty */
function kick(room, seat, player) {
  return orToast(post(`/rooms/${room.code}/kick`, { seat, player, kept: !player }));
}
