/** A room's invitation: its terms, shown before the player takes a seat and, perhaps, a share of its price. */

import { currentRoom, reportedClosed, unreadMatch } from "../app/connection.js";
import { session } from "../app/session.js";
import { get, Refused } from "../core/api.js";
import { openDialog, tell, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { layers, watchLayers } from "../core/layers.js";
import { avatar } from "../core/widgets.js";
import { showMatch } from "../history/match.js";
import { loadGame } from "../table/load.js";
import { takeSeat } from "./create.js";
import { showRules } from "./rules.js";
import { showSignIn, signedIn } from "./sign-in.js";
import { roomCards, termList } from "./terms.js";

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
  if (!postponed || currentRoom() || session.me?.room || layers().length > 0) return;
  const code = postponed;
  postponed = null;
  await showInvitation(code);
}

/** Throws `Refused`. @param {string} code */
export async function invite(code) {
  const path = `/rooms/${encodeURIComponent(code)}`;
  let room = await get(path);
  const game = await loadGame(room.game);
  let busy = false;
  const join = async () => {
    if (!(await signedIn())) return;
    busy = true;
    dialog.redraw();
    // The socket brings the room's state, which closes this dialog.
    if (await takeSeat(`${path}/join`)) return;
    // Somebody may have been quicker.
    [room] = await Promise.all([get(path).catch(() => room), session.refresh()]);
    busy = false;
    dialog.redraw();
  };
  /** @param {Seat | null} seat @param {number} index */
  const sitter = (seat, index) => {
    const keptFor = !seat && room.kept?.names[index];
    return h(
      "li",
      null,
      seat ? avatar(seat) : h("span.vacancy", null, icon("plus")),
      h("bdi.name", null, seat?.name ?? (keptFor || tr("空位", "Empty"))),
      keptFor && h("span.note", null, tr("留座", "Reserved")),
    );
  };
  const draw = () => {
    const full = room.seats.every(Boolean);
    return {
      title: `${text(game.names)} · ${room.code}`,
      body: h(
        "div.stack.centred",
        null,
        h("ul.sitters", null, room.seats.map(sitter)),
        termList(game, room),
        full ? h("p.cost", null, tr("房间已满", "The room is full")) : cost(room),
        full &&
          h(
            "p.note",
            null,
            tr("你本来就在这一桌？登录后就能回到座位。", "Is one of these seats yours? Sign in to return to it."),
          ),
        unreadLink(),
      ),
      footer: [
        h(
          "button.button",
          { "data-act": "rules", onclick: () => showRules(game.id, room.options) },
          tr("玩法", "Rules"),
        ),
        full
          ? h("button.button.primary", { "data-act": "sign-in", onclick: () => showSignIn(true) }, signInLabel())
          : h("button.button.primary", { "data-act": "sit", disabled: busy, onclick: join }, tr("入座", "Take a seat")),
      ],
    };
  };
  const onClose = () => {
    invited = null;
    // Signing in may have shown that the player has a seat elsewhere. That room is current once this has closed.
    queueMicrotask(() => {
      const other = currentRoom();
      if (other && !other.closed && other.code !== room.code) postpone(room.code, other.code);
    });
  };
  const dialog = openDialog("invitation", draw, { address: `/r/${room.code}`, onClose });
  invited = room;
}

const signInLabel = () => (session.me ? tr("换个账号登录", "Switch account") : tr("登录", "Sign in"));

/** What a seat costs, beside what the player has. @param {{pay: string, share: number}} room */
function cost({ pay, share }) {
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
