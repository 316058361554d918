/** The table before its first deal. */

import { passOnButtons } from "../app/links.js";
import { onDemand, openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { clock, text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { mark } from "../core/widgets.js";
import { levelRow } from "../lobby/practice.js";
import { termList, termsInWords } from "../lobby/terms.js";
import { frame } from "../table/frame.js";
import { actionButton } from "../table/pickers.js";
import { hostSeat, isHost } from "./roles.js";
import { addBot, besideSeat, keptNames, startWithBots } from "./seats.js";

/** @import {Table} from "../table/table.js" */
/** @import {Room} from "./room.js" */

/**
 * What seats and spectators both see.
 * @param {import("./screen.js").RoomScreen} room @param {Table} table
 * @param {import("../core/dom.js").Child} [more] on the notice board
 * @returns {import("../table/frame.js").FrameParts}
 */
export function waitingParts(room, table, more) {
  const { seats, kept } = room.state;
  const empty = seats.filter((seat) => !seat).length;
  const keptFor = kept && keptNames(room).some(Boolean) && clock(kept.until - room.socket.now());
  const waitingFor = empty
    ? tr(`还差${empty}人`, `Waiting for ${empty} more`)
    : tr("等待所有人准备", "Waiting for everyone to be ready");
  return {
    seat: (seat) => ({
      marks: seat === hostSeat(room.state) && mark(tr("房主", "Owner"), "gold"),
      held: besideSeat(room, seat),
    }),
    middle: h(
      "div.notice-board",
      null,
      h("span", null, tr("房间号", "Room code")),
      h("b.big-code", null, room.code),
      termList(table.game, room.state),
      more,
    ),
    prompts: [keptFor ? `${waitingFor} · ${tr("留座", "kept for")} ${keptFor}` : waitingFor],
  };
}

/** @param {Room} room @param {Table} table */
export function waitingTable(room, table) {
  const { seats, you, pay, club } = room.state;
  const empty = seats.filter((seat) => !seat).length;
  const mayAddBots = empty > 0 && isHost(room.state) && pay === "owner";
  const keptSeats = keptNames(room).filter(Boolean).length;
  const inviting = club ? tr("分享", "Share") : tr("邀请好友", "Invite");
  return frame(table, {
    ...waitingParts(room, table, mayAddBots && levelRow(table.game.search, "next-bot")),
    hand:
      !room.closed &&
      h(
        "div.actions.before-start",
        null,
        empty > 0 &&
          club &&
          actionButton("invite-members", [icon("user"), tr("邀请成员", "Invite members")], () => inviteMembers(club), {
            tone: "green",
          }),
        empty > 0 &&
          actionButton("invite", [icon("share"), inviting], () => showInvite(room, table), {
            tone: club ? "plain" : "green",
          }),
        mayAddBots &&
          empty > 1 &&
          empty > keptSeats &&
          actionButton("add-bot", [icon("bot"), tr("加机器人", "Add a bot")], () => addBot(room), { tone: "plain" }),
        !seats[you]?.ready &&
          actionButton("ready", tr("准备", "Ready"), () => room.ready(), { tone: mayAddBots ? "plain" : "primary" }),
        mayAddBots && actionButton("fill", tr("机器人补位开局", "Start with bots"), () => startWithBots(room)),
      ),
  });
}

/** @param {string} club */
async function inviteMembers(club) {
  await (await onDemand(import("../clubs/invite.js")))?.showInviteMembers(club);
}

/** @param {Room} room @param {Table} table */
export function showInvite(room, { game }) {
  const url = `${location.origin}/r/${room.code}`;
  const message = `${text(game.names)} ${tr("房间号", "room")} ${room.code}\n${termsInWords(game, room.state).join(tr("，", ", "))}`;
  const local = ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname);
  const onlyHere = tr(
    "这个地址只有本机能打开。要邀请别的设备，请用服务器的局域网或公网地址打开本页。",
    "This address works on this computer only. To invite other devices, open the page at the server's LAN or public address.",
  );
  const qr = {
    src: `/r/${room.code}/qr.svg?${new URLSearchParams({ origin: location.origin })}`,
    alt: tr("邀请二维码", "The invitation as a QR code"),
  };
  const draw = () => ({
    title: tr("邀请好友", "Invite friends"),
    body: h(
      "div.invite",
      null,
      h("img.qr", qr),
      h(
        "div.stack.centred",
        null,
        h("b.big-code", null, room.code),
        h("p.code.note", null, url),
        termList(game, room.state),
      ),
      local && h("p.note", null, onlyHere),
    ),
    footer: passOnButtons(message, url),
  });
  openDialog("invite", draw, { address: "invite" });
}
