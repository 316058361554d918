/** Erasing the player's own account. */

import { showSignedOut } from "../app/disconnected.js";
import { session } from "../app/session.js";
import { get, post, Refused } from "../core/api.js";
import { isOpen, openDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { roomCards } from "../lobby/terms.js";

/** After these, the account may be gone and only the answer lost. */
const UNSETTLED = ["network", "unavailable", "internal"];

export function showErase() {
  const { id, name = "", cards = 0 } = session.me ?? {};
  const word = tr("注销", "erase");
  let [typed, problem, busy] = ["", "", false];
  const agreed = () => typed.trim().toLowerCase() === word;
  const erase = async () => {
    if (!agreed() || session.me?.id !== id) return;
    [busy, problem] = [true, ""];
    dialog.redraw();
    try {
      // Once the token is known to work, its failing means that the account has gone.
      await get("/me");
      session.keep({ erasingMs: Date.now() });
      await post("/me/erase", { confirm: true });
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      if (error.code !== "unauthorized") return refused(error);
    }
    // The socket may have been the first to hear.
    if (session.me?.id === id) showSignedOut();
  };
  /** @param {Refused} error */
  const refused = (error) => {
    if (session.me?.id !== id) return;
    if (!UNSETTLED.includes(error.code)) session.keep({ erasingMs: undefined });
    [busy, problem] = [false, inWords(error)];
    dialog.redraw();
    if (!isOpen("erase")) toast(problem);
  };
  const oninput = (/** @type {InputEvent} */ event) => {
    typed = /** @type {HTMLInputElement} */ (event.target).value;
    dialog.redraw();
  };
  const label = tr(`请输入“${word}”以确认`, `Type “${word}” to confirm`);
  const field = { name: "word", autocomplete: "off", autocapitalize: "off", placeholder: label, "aria-label": label };
  const loss = tr(
    `你的${roomCards(cards)}、昵称、头像、聊天记录和亲友圈身份都会删除，恢复码也找不回来。别人的战绩里会显示“已注销玩家”。`,
    `You lose your ${roomCards(cards)}, name, picture, chat and places in clubs, and no recovery code brings them back. Others' matches keep your scores, without your name.`,
  );
  const draw = () => ({
    title: tr("注销账号", "Erase your account"),
    body: h(
      "div.stack",
      null,
      h(
        "p.cost",
        null,
        tr("永久注销 ", "Erase "),
        h("bdi", null, name),
        tr("？此操作不能撤销。", " for good? This cannot be undone."),
      ),
      h("p", null, loss),
      h("input.input", { ...field, oninput }),
    ),
    footer: [
      problem && h("p.problem.whole-line", { role: "alert" }, problem),
      h(
        "button.button.red",
        { key: "erase", "data-act": "erase", disabled: busy || !agreed(), onclick: erase },
        busy ? tr("正在注销…", "Erasing…") : tr("永久注销", "Erase for good"),
      ),
      h(
        "button.button.primary",
        { key: "keep", "data-act": "keep", disabled: busy, onclick: () => dialog.close() },
        session.credentials?.erasingMs && !busy ? tr("关闭", "Close") : tr("保留账号", "Keep it"),
      ),
    ],
  });
  const dialog = openDialog("erase", draw);
}

/** @param {Refused} refusal */
function inWords({ code, message }) {
  if (code === "player_in_room")
    return tr(
      "你还有座位、留座或代开的房间。请先离开或等它结束。",
      "You have a seat, a kept seat or a room for others. Leave it, or wait for its end.",
    );
  if (code === "owner_must_stay")
    return tr("你是亲友圈的圈主。请先转让或解散亲友圈。", "You own a club. Hand it over or close it first.");
  if (!session.credentials?.erasingMs) return message;
  return tr(
    "没有收到答复，账号可能已经注销。请检查网络后再试一次。",
    "No answer came, so the account may be erased already. Check your network and try again.",
  );
}
