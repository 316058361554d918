/** Signing in by a link: an operator's `#token=` or `#link=`, a saved picture's `#recover=`, or WeChat's return. */

import { post, Refused, randomId, request } from "../core/api.js";
import { confirmed, onDemand, orToast, tell, toast } from "../core/dialog.js";
import { tr } from "../core/i18n.js";
import { recall, remember } from "../core/storage.js";
import { recover } from "../lobby/sign-in.js";
import { takeSecrets } from "./address.js";
import { session } from "./session.js";

/** @import {Arrival} from "../entry/arrival.js" */

/** A sign-in that is yet to be finished. A reload may have cut one short. */
let arrival = recall("arrival", /** @type {Arrival | null} */ (null));

/** As `takeSecrets`. What works only once is stored, and `/wechat` gives way to the place that the player left. */
export function takeHanded() {
  if (location.pathname === "/wechat") {
    const query = new URLSearchParams(location.search);
    keepArrival({ code: query.get("code"), state: query.get("state") });
    history.replaceState(null, "", recall("wechat", { place: "/" }).place);
  }
  const secrets = takeSecrets();
  if (secrets.link && secrets.link !== arrival?.link) keepArrival({ link: secrets.link, key: randomId() });
  return secrets;
}

/** @param {Arrival} fresh */
function keepArrival(fresh) {
  arrival = fresh;
  remember("arrival", fresh);
}

/** @param {import("./address.js").Secrets} secrets */
export async function acceptSecrets({ token, recover: code }) {
  const due = arrival;
  arrival = null;
  if (token) await acceptToken(token);
  else if (code) await acceptRecoveryCode(code);
  else if (due) await (await onDemand(import("../entry/arrival.js")))?.finishArrival(due);
}

/**
 * Anyone can send such a link, and it must not silently cost a player the account that they have.
 * @param {string} other whose account the link opens
 */
export async function maySwitch(other) {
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
