/** Finishing a sign-in that began elsewhere: with a one-time link, or at WeChat. */

import { settled } from "../app/connection.js";
import { maySwitch } from "../app/handed.js";
import { redraw } from "../app/screen.js";
import { session } from "../app/session.js";
import { post, Refused, request } from "../core/api.js";
import { openDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { recall, remember } from "../core/storage.js";
import { showSignIn } from "../lobby/sign-in.js";
import { goToWeChat, wechatWorksHere } from "./ways.js";

/** @import {Attempt} from "./ways.js" */
/** @typedef {{link?: string, key?: string, code?: string | null, state?: string | null}} Arrival a link, or WeChat's answer */

/** After these the server may or may not have signed the player in, and the same request tells which. */
const UNSETTLED = ["network", "unavailable", "rate_limited"];
/** A quick answer needs no word. */
const WAIT_SHOWN_AFTER_MS = 600;

const forget = () => remember("arrival", null);

/** @param {Arrival} arrival it stays in storage until it is settled, so that a reload carries on with it */
export async function finishArrival(arrival) {
  const begun = recall("wechat", /** @type {Attempt | null} */ (null));
  const attempt = !arrival.link && begun?.proof && begun.state === arrival.state ? begun : null;
  try {
    if (!arrival.link && !(attempt && arrival.code)) return notAuthorised(attempt);
    const found = await patiently(trade(arrival, attempt));
    if (found) await take(found, attempt);
    forget();
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    if (UNSETTLED.includes(error.code))
      return showFailure(attempt, error.message, tr("重试", "Try again"), () => again(arrival));
    forget();
    if (!(session.me && error.code === "bad_link")) showRefusal(attempt, error);
  }
}

/** @param {Arrival} arrival @returns {Promise<void>} */
function again(arrival) {
  remember("arrival", arrival);
  return finishArrival(arrival);
}

/** @param {Arrival} arrival @param {Attempt | null} attempt */
async function trade({ link, key, code }, attempt) {
  const { token } = await (attempt
    ? post("/wechat/finish", { code, state: attempt.state, proof: attempt.proof, link: attempt.link })
    : post("/players/sign-in", { link }, key));
  return { token, player: await request("GET", "/me", undefined, token) };
}

/**
 * @template T
 * @param {Promise<T>} work
 * @returns {Promise<T | null>} null if the player would rather not wait
 */
function patiently(work) {
  return new Promise((resolve, reject) => {
    /** @type {import("../core/dialog.js").Dialog | undefined} */
    let dialog;
    const draw = () => ({
      title: tr("请稍候", "One moment"),
      body: h("p.lead", { role: "status" }, tr("正在登录…", "Signing you in…")),
    });
    const timer = setTimeout(() => {
      dialog = openDialog("signing-in", draw, { lasting: true, onClose: () => resolve(null) });
    }, WAIT_SHOWN_AFTER_MS);
    const end = () => {
      clearTimeout(timer);
      dialog?.close();
    };
    work.then(
      (value) => [resolve(value), end()],
      (error) => [reject(error), end()],
    );
  });
}

/** @param {{token: string, player: {id: string, name: string}}} found @param {Attempt | null} attempt */
async function take({ token, player }, attempt) {
  const same = player.id === session.me?.id;
  // The browser may have cached that the player has no picture.
  if (attempt) remember("picture", Date.now());
  // The player's room closes every dialog when it comes, and would take the question with it.
  if (session.me && !same) await settled();
  if (!same && (await maySwitch(tr(`“${player.name}”`, player.name)))) await session.signIn({ token });
  else discard(token);
  if (attempt) remember("wechat", { state: attempt.state, place: attempt.place });
  if (attempt?.link) toast(tr("已绑定微信", "WeChat is linked"));
  if (player.id === session.me?.id) await session.readAccount();
  redraw();
}

/** A token that is not kept would stand in its player's list of devices. @param {string} token */
async function discard(token) {
  try {
    /** @type {{tokens: {id: string, current: boolean}[]}} */
    const { tokens } = await request("GET", "/me/tokens", undefined, token);
    const id = tokens.find(({ current }) => current)?.id;
    if (id && token !== session.credentials?.token) await request("POST", "/me/tokens/revoke", { id }, token);
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
  }
}

/** The person said no, or this browser did not begin the sign-in. @param {Attempt | null} attempt */
function notAuthorised(attempt) {
  forget();
  if (attempt) return toast(tr("你没有同意微信授权，可以再试一次", "You did not authorise WeChat. You can try again"));
  // Back through WeChat's page brings a finished sign-in here again.
  if (session.me) return;
  const words = tr(
    "登录已超时，或不是在这个浏览器里发起的，请重新登录。",
    "This sign-in has expired, or began in another browser. Please sign in again.",
  );
  showFailure(null, words, tr("重新登录", "Sign in"), () => showSignIn(false));
}

/** @param {Attempt | null} attempt @param {Refused} refusal */
function showRefusal(attempt, { code, message }) {
  const contact = session.info.operator_contact;
  if (code === "banned") return showFailure(attempt, [message, contact].filter(Boolean).join("\n"));
  if (code === "wechat_taken") {
    const words = tr(
      "这个微信已有另一个账号，两个账号不能合并。要用那个账号，请先退出，再用微信登录。",
      "This WeChat user has another account, and accounts cannot be merged. To use that one, sign out and sign in with WeChat.",
    );
    return showFailure(attempt, words);
  }
  if (attempt && wechatWorksHere() && (session.me || !attempt.link))
    return showFailure(attempt, message, tr("再试一次", "Try again"), () => goToWeChat(Boolean(attempt.link)));
  if (session.me) return showFailure(attempt, message);
  showFailure(attempt, message, tr("重新登录", "Sign in"), () => showSignIn(!session.info.sign_in_url));
}

/**
 * It stays on top while the invitation opens beneath it.
 * @param {Attempt | null} attempt @param {string} words @param {string} [label] of the way on @param {() => unknown} [go]
 */
function showFailure(attempt, words, label, go) {
  const onclick = () => {
    dialog.close();
    go?.();
  };
  const draw = () => ({
    title: attempt?.link ? tr("没有绑定微信", "WeChat is not linked") : tr("没有登录成功", "Not signed in"),
    body: h("p.lead.announced", { role: "alert" }, words),
    footer: h("button.button.primary", { "data-act": go ? "again" : "ok", onclick }, label ?? tr("知道了", "OK")),
  });
  const dialog = openDialog("not-signed-in", draw, { lasting: true, onClose: forget });
}
