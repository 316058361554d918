/** Signing in by a link: an operator's `#token=`, or the `#recover=` of a saved picture's QR code. */

import { post, Refused, request } from "../core/api.js";
import { confirmed, orToast, tell, toast } from "../core/dialog.js";
import { tr } from "../core/i18n.js";
import { recover } from "../lobby/sign-in.js";
import { session } from "./session.js";

/** @param {import("./address.js").Secrets} secrets */
export async function acceptSecrets({ token, recover: code }) {
  if (token) await acceptToken(token);
  else if (code) await acceptRecoveryCode(code);
}

/**
 * Anyone can send such a link, and it must not silently cost a player the account that they have.
 * @param {string} other whose account the link opens
 */
async function maySwitch(other) {
  if (!session.me) return true;
  return confirmed(
    tr(
      `要从“${session.me.name}”切换到${other}吗？回到原账号需要它的恢复码。`,
      `Switch from ${session.me.name} to ${other}? You will need your recovery code to switch back.`,
    ),
  );
}

/** @param {string} token */
async function acceptToken(token) {
  const player = await orToast(request("GET", "/me", undefined, token));
  if (!player || player.id === session.me?.id) return;
  if (await maySwitch(tr(`“${player.name}”`, player.name))) await orToast(session.signIn({ token }));
}

/** @param {string} code */
async function acceptRecoveryCode(code) {
  try {
    if (session.me && (await post("/me/recovery-code/check", { recovery_code: code })).current) {
      session.keep({ recoveryCode: code, saved: true });
    } else if (await maySwitch(tr("这个恢复码的账号", "the account of this recovery code"))) await recover(code);
    else return;
    toast(tr(`已登录：${session.me?.name}`, `Signed in as ${session.me?.name}`));
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    const replaced = tr(
      "这个恢复码不正确，或已被新的取代。",
      "This recovery code is wrong, or a newer one has replaced it.",
    );
    tell(
      "not-recovered",
      tr("无法登录", "Cannot sign in"),
      error.code === "bad_recovery_code" ? replaced : error.message,
    );
  }
}
