/** Joining a room by its code. */

import { Refused } from "../core/api.js";
import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { invite } from "./invitation.js";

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
  const draw = () => ({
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
  });
  const dialog = openDialog("keypad", draw, { address: "join" });
}
