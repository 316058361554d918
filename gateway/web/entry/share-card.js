/** The card that WeChat shows for a forwarded page. If anything here fails, WeChat falls back on the page's title. */

import { landing } from "../app/address.js";
import { session } from "../app/session.js";
import { get } from "../core/api.js";
import { tr } from "../core/i18n.js";

const READY_MS = 5000;

/** WeChat's `wx` and Chrome's `trustedTypes`. @type {any} */
const globals = window;

/** @type {Promise<unknown> | undefined} */
let script;
let wanted = "";
let done = "";
let queue = Promise.resolve();

/** @param {string} path @param {import("../app/title.js").Card} card */
export function setShareCard(path, { title, about }) {
  // The lobby needs no card, unless an invitation's is still set.
  if (!about && !script && !wanted) return;
  const card = {
    title,
    desc: about || tr("约上老友，打家乡的牌", "Hometown games with old friends"),
    link: location.origin + path,
    imgUrl: location.origin + (session.info.logo ?? "/static/styles/share.png"),
  };
  const mine = JSON.stringify(card);
  wanted = mine;
  queue = queue
    .then(async () => {
      if (wanted !== mine || done === mine) return;
      done = mine;
      if (!(await configure())) return;
      globals.wx.updateAppMessageShareData(card);
      globals.wx.updateTimelineShareData(card);
    })
    .catch(() => {});
}

/** On an iPhone WeChat checks the signature against the address that loaded the page, and elsewhere the present one. */
async function configure() {
  const url = /iPhone|iPad/.test(navigator.userAgent) ? landing : location.href.split("#")[0];
  const { app_id, timestamp, nonce, signature, sdk_url } = await get(
    `/wechat/signature?${new URLSearchParams({ url })}`,
  );
  script ??= loadScript(sdk_url);
  await script;
  const jsApiList = ["updateAppMessageShareData", "updateTimelineShareData"];
  return new Promise((resolve) => {
    globals.wx.config({ appId: app_id, timestamp, nonceStr: nonce, signature, jsApiList });
    globals.wx.error(() => resolve(false));
    globals.wx.ready(() => resolve(true));
    setTimeout(resolve, READY_MS, false);
  });
}

/** @param {string} url */
function loadScript(url) {
  // The policy vouches for this one address, and is not kept.
  const trusted = globals.trustedTypes?.createPolicy("wechat-sdk", { createScriptURL: () => url }).createScriptURL("");
  return new Promise((onload, onerror) => {
    document.head.append(Object.assign(document.createElement("script"), { src: trusted ?? url, onload, onerror }));
  });
}
