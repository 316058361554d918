/** The ways in that lead through another site: WeChat, and the operator's own. */

import { inWeChat } from "../app/picture.js";
import { session } from "../app/session.js";
import { post } from "../core/api.js";
import { orToast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { remember } from "../core/storage.js";

/** @typedef {{state: string, place: string, proof?: string, link?: boolean}} Attempt `proof` goes once it is spent */

/** A second start would replace the proof of the one that the browser is following. */
const LEAVING_MS = 4000;

export const wechatWorksHere = () => session.info.wechat[inWeChat() ? "inside" : "outside"];

/** A button for each way that the operator has set up. */
export function wayButtons() {
  const { sign_in_url, site_name } = session.info;
  const wechat = inWeChat() ? tr("微信登录", "Sign in with WeChat") : tr("微信扫码登录", "Scan with WeChat");
  const site = site_name
    ? tr(`用${site_name}账号登录`, `Sign in at ${site_name}`)
    : tr("账号登录", "Sign in with your account");
  /** @param {string} act @param {string} tone @param {string} label @param {() => unknown} onclick */
  const button = (act, tone, label, onclick) =>
    h(
      "button.button.way",
      { key: act, class: tone, type: "button", "data-act": act, onclick },
      h("span.name", null, label),
    );
  return [
    ...(wechatWorksHere() ? [button("wechat", "green", wechat, () => goToWeChat(false))] : []),
    ...(sign_in_url ? [button("site", "blue", site, goToSite)] : []),
  ];
}

function goToSite() {
  const url = new URL(session.info.sign_in_url);
  url.searchParams.set("next", location.pathname);
  location.assign(url);
}

/** @param {boolean} link WeChat is to be linked to the player who is signed in */
export async function goToWeChat(link) {
  const steps = location.hash.slice(1).split("/");
  const kept = steps.filter((step) => step !== "sign-in").join("/");
  const place = location.pathname + (kept && `#${kept}`);
  const begun = await orToast(post("/wechat/start", { inside: inWeChat(), link, origin: location.origin }));
  if (!begun) return;
  remember("wechat", { state: begun.state, proof: begun.proof, place, link });
  location.assign(begun.url);
  await new Promise((resolve) => setTimeout(resolve, LEAVING_MS));
}
