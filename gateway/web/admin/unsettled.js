/**
 * Actions whose outcome the operator has not seen. Each keeps one Idempotency-Key until then, whatever is sent under it,
 * so at most one of its tries takes effect. They are stored, so that a reload or another tab uses the same key.
 */

import { post, Refused, randomId } from "../core/api.js";
import { reloadAll } from "./loading.js";
import { inStorage, session } from "./session.js";

/**
 * @typedef {object} Action
 * @property {string} key
 * @property {string} operator whose key it is
 * @property {string} path
 * @property {string} page the address at which it was asked for
 * @property {number} at Unix seconds
 * @property {Try[]} tries those that may have taken effect
 * @property {string} [refusal] why it failed, if nobody was looking
 */
/** @typedef {{title: string, body: Record<string, any>}} Try */
/** @typedef {{answer: any, done: Try} | {problem: string, known: boolean, refusal?: Refused}} Outcome */
/** @typedef {(answer: any) => string | undefined} Done */

const PREFIX = "paizhuo.action.";
/** The server forgets a key after a day, and would then act again. */
const KEY_LASTS_S = 23 * 3600;
/** These come before the key is looked at, or after a commit that may have worked. */
const SAYS_NOTHING = ["network", "unavailable", "internal", "rate_limited", "unauthorized"];

/** For a browser that refuses storage. @type {Map<string, Action>} */
const unstored = new Map();
/** @type {Map<string, Promise<Outcome>>} */
const underWay = new Map();
/** @type {Map<string, Done>} */
const tellers = new Map();

/** Oldest first. @returns {Action[]} */
export function unsettled() {
  const names = (inStorage(() => Object.keys(localStorage)) ?? []).filter((name) => name.startsWith(PREFIX));
  const stored = names.map((name) => inStorage(() => JSON.parse(localStorage.getItem(name) ?? "")));
  const own = [...stored, ...unstored.values()].filter((each) => each && each.operator === session.operator?.name);
  return own.sort((one, other) => one.at - other.at);
}

/** @param {Action} action */
export const canRepeat = (action) => !action.refusal && Date.now() / 1000 - action.at < KEY_LASTS_S;

/** @param {Action} action */
export const outcomeToCome = (action) => underWay.get(action.key);

/** @param {string} path @returns {Action} */
export function newAction(path) {
  const operator = session.operator?.name ?? "";
  return { key: randomId(), operator, path, page: location.hash, at: Date.now() / 1000, tries: [] };
}

/** @param {Action} action */
export function keep(action) {
  if (inStorage(() => localStorage.setItem(PREFIX + action.key, JSON.stringify(action))) === null)
    unstored.set(action.key, action);
}

/** @param {Action} action */
export function forget({ key }) {
  inStorage(() => localStorage.removeItem(PREFIX + key));
  unstored.delete(key);
}

/** For an answer that must be shown even if its dialog is long gone. @param {string} path with * for a player's id @param {Done} done */
export const whenSettledLater = (path, done) => tellers.set(path, done);

/** @param {Action} action */
export const tellerOf = (action) => tellers.get(action.path.replace(/^(\/admin\/players\/)[^/]+/, "$1*"));

/** @param {Try} one @param {Try} other */
export const isSame = (one, other) => JSON.stringify(one.body) === JSON.stringify(other.body);

/** `done` in the outcome is an earlier try if that one had taken effect. @param {Action} action @param {Try} wanted */
export function send(action, wanted) {
  const sending = settle(action, wanted).finally(() => {
    underWay.delete(action.key);
    reloadAll();
  });
  underWay.set(action.key, sending);
  return sending;
}

/** @param {Action} action @param {Try} wanted @returns {Promise<Outcome>} */
async function settle(action, wanted) {
  const others = action.tries.filter((each) => !isSame(each, wanted));
  action.tries = [...others, wanted];
  keep(action);
  let problem = "";
  let refusal;
  for (const tried of [wanted, ...others]) {
    try {
      const answer = await post(action.path, tried.body, action.key);
      forget(action);
      return { answer, done: tried };
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      [problem, refusal] = [error.message, error];
      if (SAYS_NOTHING.includes(error.code)) return { problem, known: false };
      action.tries = action.tries.filter((each) => each !== tried);
      // A conflict means that another try has used the key. Repeating that one fetches its answer.
      if (error.code !== "idempotency_conflict") break;
    }
  }
  if (action.tries.length) keep(action);
  else forget(action);
  return { problem, known: true, refusal };
}
