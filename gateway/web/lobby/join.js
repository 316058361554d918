/** Joining a room: by its code, or from an invitation. */

import { forgetLink } from "../app/links.js";
import { session } from "../app/session.js";
import { get, Refused } from "../core/api.js";
import { closeDialog, openDialog, tell, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { avatar } from "../core/widgets.js";
import { loadGame } from "../table/load.js";
import { takeSeat } from "./create.js";
import { showRules } from "./rules.js";
import { signedIn } from "./sign-in.js";
import { roomCards, termList } from "./terms.js";

/** @import {Seat} from "../core/types.js" */

const CODE_LENGTH = 6;

/**
 * The room's code in whatever was typed or pasted, or as much of one as there is.
 * An invitation holds other numbers too, so a link's code comes first, and then six digits that stand alone.
 * @param {string} pasted
 */
export function codeIn(pasted) {
  const plain = pasted.normalize("NFKC").replace(/\p{Cf}/gu, "");
  const found =
    plain.match(/\/r\/(\d{6})/) ??
    plain.match(/(?:^|\D)(\d{6})(?!\d)/) ??
    plain.match(/(?:^|\D)(\d(?:[\s-]*\d){5})(?!\d)/);
  const digits = (found?.[1] ?? plain).replace(/\D/g, "");
  return digits.length > CODE_LENGTH ? "" : digits;
}

export function showKeypad() {
  let code = "";
  let problem = "";
  /** @param {string} entered */
  const enter = async (entered) => {
    code = codeIn(entered);
    problem = entered.trim() && !code ? tr("没有找到六位房间号", "That has no six-digit room code") : "";
    dialog.redraw();
    if (code.length < CODE_LENGTH) return;
    try {
      await invite(code);
      dialog.close();
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      [code, problem] = ["", error.message];
      dialog.redraw();
    }
  };
  /** @param {number} digit */
  const key = (digit) =>
    h("button.key", { disabled: code.length === CODE_LENGTH, onclick: () => enter(code + digit) }, digit);
  const field = () => ({
    value: code,
    inputmode: "none",
    autocomplete: "off",
    autofocus: true,
    placeholder: tr("输入或粘贴房间号", "Type or paste the code"),
    "aria-label": tr("房间号", "Room code"),
    oninput: (/** @type {InputEvent} */ event) => enter(/** @type {HTMLInputElement} */ (event.target).value),
    onpaste: (/** @type {ClipboardEvent} */ event) => {
      event.preventDefault();
      enter(event.clipboardData?.getData("text") ?? "");
    },
  });
  const dialog = openDialog("keypad", () => ({
    title: tr("加入房间", "Join a room"),
    body: [
      h("input.input.room-code", field()),
      h("p.problem.keypad-problem", { role: "alert" }, problem),
      h(
        "div.keypad",
        { "data-repeat": true },
        [1, 2, 3, 4, 5, 6, 7, 8, 9].map(key),
        h("button.key.word", { onclick: () => enter("") }, tr("重输", "Clear")),
        key(0),
        h(
          "button.key.word",
          { "aria-label": tr("删除", "Delete"), onclick: () => enter(code.slice(0, -1)) },
          icon("erase"),
        ),
      ),
    ],
  }));
}

/** For a link. @param {string} code */
export async function showInvitation(code) {
  if (session.me?.room) {
    if (session.me.room !== code) toast(tr("你已在另一个房间里", "You already sit in another room"));
    forgetLink();
    return;
  }
  try {
    await invite(code);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    forgetLink();
    tell("no-room", tr("无法加入", "Cannot join"), error.message);
  }
}

/** Show a room's terms before the player takes a seat and, perhaps, a share of its price. @param {string} code */
async function invite(code) {
  const room = await get(`/rooms/${encodeURIComponent(code)}`);
  const game = await loadGame(room.game);
  const full = room.seats.every(Boolean);
  const join = async () => {
    if ((await signedIn()) && (await takeSeat(`/rooms/${code}/join`))) closeDialog("invitation");
  };
  /** @param {Seat | null} seat */
  const sitter = (seat) =>
    h(
      "li",
      null,
      seat ? avatar(seat) : h("span.vacancy", null, icon("plus")),
      h("bdi.name", null, seat?.name ?? tr("空位", "Empty")),
    );
  const cost = () =>
    room.pay === "split"
      ? tr(`你需支付${roomCards(room.share)}，结算时扣除`, `Your share is ${roomCards(room.share)}, taken at the end`)
      : tr("房主请客，你无需房卡", "The owner pays: it costs you nothing");
  const draw = () => ({
    title: `${text(game.names)} · ${code}`,
    body: h(
      "div.stack.centred",
      null,
      h("ul.sitters", null, room.seats.map(sitter)),
      termList(game, room),
      h("p.cost", null, cost()),
    ),
    footer: [
      h("button.button", { onclick: () => showRules(game.id) }, tr("玩法", "Rules")),
      h(
        "button.button.primary",
        { "data-act": "sit", disabled: full, onclick: join },
        full ? tr("房间已满", "The room is full") : tr("入座", "Take a seat"),
      ),
    ],
  });
  openDialog("invitation", draw, { onClose: forgetLink });
}
