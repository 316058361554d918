/** What the player sees when the server wants this page's socket no more. */

import { Refused } from "../core/api.js";
import { closeDialog, closeDialogs, openDialog, tell, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { session } from "./session.js";

const ASK_ABOUT_BAN_MS = 5000;

/** @param {Refused} refusal */
export function showDisconnected(refusal) {
  // Whoever has the account now may replace its code.
  closeDialog("recovery");
  if (refusal.code === "replaced") showReplaced();
  else if (refusal.code === "banned") waitOutBan(refusal);
  else showSignedOut();
}

export function tellErased() {
  tell(
    "erased",
    tr("账号已注销", "Account erased"),
    tr("你的账号和个人数据已删除。", "Your account and its data are gone."),
  );
}

export function showSignedOut() {
  const { erasing } = session;
  closeDialogs();
  session.signOut();
  if (erasing) return tellErased();
  tell("signed-out", tr("已退出登录", "Signed out"), tr("这台设备的登录已失效", "This device's sign-in was revoked"));
}

function showReplaced() {
  const takeBack = { onclick: () => location.reload(), "data-act": "take-back" };
  const draw = () => ({
    title: tr("连接已断开", "Disconnected"),
    body: h(
      "p.lead",
      null,
      tr("你的账号已在另一个页面或设备上打开。", "Your account is now open in another tab or on another device."),
    ),
    footer: h("button.button.primary", takeBack, tr("在这里继续", "Continue here")),
  });
  openDialog("replaced", draw, { locked: true });
}

/** Say that the player is banned, and sign them in again once they are not. @param {Refused} refusal */
export async function waitOutBan(refusal) {
  const draw = () => ({
    title: tr("连接已断开", "Disconnected"),
    body: h(
      "div.stack.centred",
      null,
      h("p.lead", null, refusal.message),
      session.info.operator_contact && h("p.code.secret", null, session.info.operator_contact),
      h("p.note", null, tr("解封后，本页会自动恢复。", "This page carries on by itself once the ban is lifted.")),
    ),
  });
  const dialog = openDialog("banned", draw, { locked: true });
  const banned = session.credentials;
  while (banned && session.credentials === banned) {
    await new Promise((resolve) => setTimeout(resolve, ASK_ABOUT_BAN_MS));
    // A tab that nobody is looking at must not take the seat from the one in use.
    if (document.hidden || session.credentials !== banned) continue;
    try {
      await session.signIn(banned);
      toast(tr("账号已恢复", "Your account is open again"));
      break;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      if (error.code === "unauthorized") showSignedOut();
    }
  }
  dialog.close();
}
