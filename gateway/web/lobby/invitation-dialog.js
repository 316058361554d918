/** A room's terms, shown before the player watches it, or takes a seat and, perhaps, a share of its price. */

import { unreadMatch } from "../app/connection.js";
import { loadClubs } from "../app/home.js";
import { session } from "../app/session.js";
import { get } from "../core/api.js";
import { onDemand, openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { avatar } from "../core/widgets.js";
import { wayButtons } from "../entry/ways.js";
import { showMatch } from "../history/match.js";
import { loadGame } from "../table/load.js";
import { takeSeat } from "./create.js";
import { showRules } from "./rules.js";
import { showSignIn, signedIn } from "./sign-in.js";
import { nameRoom, roomCards, termList } from "./terms.js";

/** @import {Invitation, Seat} from "../core/types.js" */

const MEMBERS = ["owner", "manager", "member"];

/** Throws `Refused`. @param {Invitation} room @param {() => void} onClose */
export async function openInvitation(room, onClose) {
  const path = `/rooms/${room.code}`;
  let [game, outsider] = await Promise.all([loadGame(room.game), isOutsider(room)]);
  let busy = false;
  /** @param {string} act @param {string} label @param {boolean} primary @param {() => unknown} onclick */
  const button = (act, label, primary, onclick) =>
    h(
      "button.button",
      { key: act, class: primary && "primary", "data-act": act, disabled: busy && act !== "rules", onclick },
      label,
    );
  /** Sitting and watching need an account, and at a club's table a member's. @param {() => Promise<unknown>} enter */
  const entering = (enter) => async () => {
    if (!(await signedIn())) return;
    busy = true;
    dialog.redraw();
    outsider = await isOutsider(room);
    // The table closes this dialog when it comes.
    if (!outsider && (await enter())) return;
    // Somebody may have been quicker.
    [room] = await Promise.all([get(path).catch(() => room), session.refresh()]);
    busy = false;
    dialog.redraw();
  };
  const sit = entering(() => takeSeat(`${path}/join`));
  const watch = entering(async () => (await onDemand(import("../room/watch.js")))?.watchRoom(room.code));
  /** @param {string} club */
  const visitClub = async (club) => {
    const clubs = await loadClubs();
    if (!clubs) return;
    dialog.close();
    await clubs.openClub(club);
  };
  /** @param {boolean} full */
  const ways = (full) => {
    const { club, spectators } = room;
    const signIn = full && button("sign-in", signInLabel(), !spectators && !outsider, () => showSignIn(true));
    if (club && outsider)
      return [signIn, button("club", tr("加入亲友圈", "Join the club"), true, () => visitClub(club.id))];
    return [
      signIn,
      spectators && button("watch", tr("观战", "Watch"), full, watch),
      !full && button("sit", tr("入座", "Take a seat"), true, sit),
    ];
  };
  const draw = () => {
    const full = room.seats.every(Boolean);
    return {
      title: `${text(game.names)} · ${room.code}`,
      body: h(
        "div.stack.centred",
        null,
        whose(room),
        h(
          "ul.sitters",
          null,
          room.seats.map((seat, index) => sitter(seat, room.kept?.names[index])),
        ),
        termList(game, room),
        outsider &&
          h("p.problem", null, tr("只有这个亲友圈的成员才能入座或观战", "This table is for the club's members only")),
        full ? noSeat(room) : !outsider && cost(room),
        unreadLink(),
        !session.me && wayButtons().length > 0 && h("div.row.centred", null, wayButtons()),
      ),
      footer: [button("rules", tr("玩法", "Rules"), false, () => showRules(game.id, room.options)), ways(full)],
    };
  };
  nameRoom(room.code, room);
  const dialog = openDialog("invitation", draw, { address: `/r/${room.code}`, onClose });
}

/** Where that cannot be told yet, the server's refusal will say it. @param {Invitation} room */
async function isOutsider({ club }) {
  /** @type {{clubs: {id: string, role: string}[]} | null} */
  const mine = club && session.me && (await get("/me/clubs").catch(() => null));
  return mine ? !mine.clubs.some(({ id, role }) => id === club?.id && MEMBERS.includes(role)) : false;
}

/** @param {Invitation} room */
function whose({ club, host, for_others }) {
  const hosting = for_others ? tr("代开房主：", "Opened for others by ") : tr("房主：", "Host: ");
  const name = club?.name ?? host;
  return (
    name && h("p.lead.inviter", null, club ? tr("亲友圈：", "Club: ") : hosting, h("b", null, h("bdi", null, name)))
  );
}

/** @param {Seat | null} seat @param {string | null} [keptFor] */
function sitter(seat, keptFor) {
  return h(
    "li",
    null,
    seat ? avatar(seat) : h("span.vacancy", null, icon("plus")),
    h("bdi.name", null, seat?.name ?? (keptFor || tr("空位", "Empty"))),
    !seat && keptFor && h("span.note", null, tr("留座", "Reserved")),
  );
}

/** @param {Invitation} room */
function noSeat({ started }) {
  return [
    h("p.cost", null, tr("房间已满", "The room is full"), started && tr("，牌局已开始", ", and play has started")),
    h(
      "p.note",
      null,
      tr("你本来就在这一桌？登录后就能回到座位。", "Is one of these seats yours? Sign in to return to it."),
    ),
  ];
}

const signInLabel = () => (session.me ? tr("换个账号登录", "Switch account") : tr("登录", "Sign in"));

/** What a seat costs, beside what the player has. @param {Invitation} room */
function cost({ pay, share, club }) {
  if (club) return h("p.cost", null, tr("亲友圈支付，你无需房卡", "The club pays: it costs you nothing"));
  if (pay === "split" && share === 0) return h("p.cost", null, tr("这个房间免费", "This room is free"));
  if (pay !== "split") return h("p.cost", null, tr("房主请客，你无需房卡", "The owner pays: it costs you nothing"));
  const { me, info } = session;
  const free = me ? me.cards - me.held : share;
  const lacking = tr(
    `房卡不足：你有${roomCards(free)}，还差${share - free}张`,
    `Not enough: you have ${roomCards(free)}, and need ${share - free} more`,
  );
  return [
    h(
      "p.cost",
      null,
      tr(`你需支付${roomCards(share)}，结算时扣除`, `Your share is ${roomCards(share)}, taken at the end`),
    ),
    me && free >= share && h("p.note", null, tr(`你有${roomCards(free)}`, `You have ${roomCards(free)}`)),
    free < share && h("p.problem", null, lacking),
    free < share &&
      info.operator_contact &&
      h("p.note", null, tr("获取房卡请联系：", "For more cards: "), info.operator_contact),
  ];
}

/** Taking a seat puts an older match's settlement away unseen, so the invitation points to it. */
function unreadLink() {
  const match = unreadMatch();
  const label = tr("上一场已结束，查看总结算", "Your last match has ended: see its final scores");
  return match && h("button.link", { "data-act": "unread", onclick: () => showMatch(match) }, label);
}
