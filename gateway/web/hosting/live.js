/** Dialogs that keep what they show up to date: at a hint from the socket, after a reconnect, and by a slow poll. */

import { currentSocket } from "../app/connection.js";
import { hearFrames } from "../app/frames.js";
import { post, Refused } from "../core/api.js";
import { openDialog, orToast, redrawDialogs, toast } from "../core/dialog.js";
import { h, loadStylesheet } from "../core/dom.js";
import { tr } from "../core/i18n.js";

/** @import {Dialog, DialogParts} from "../core/dialog.js" */
/** @typedef {Dialog & {refresh: () => Promise<void>}} LiveDialog */

const POLL_MS = 20_000;
/** After these, the reader may no longer see what the dialog shows. */
const SHUT_OUT = ["club_not_found", "not_member", "not_manager", "not_club_owner", "unauthorized", "banned"];

/** @type {Set<() => Promise<void>>} */
const refreshers = new Set();
/** @type {Promise<unknown> | null} */
let styles = null;

/** Throws `Refused`. */
async function loadStyles() {
  styles ??= loadStylesheet(new URL("hosting.css", import.meta.url));
  try {
    await styles;
  } catch {
    styles = null;
    throw new Refused({
      code: "network",
      message: "没有加载出来，请检查网络后重试",
      message_en: "This did not load. Check your network and try again",
    });
  }
}

/** A call is repeated in silence, and the dialog hides the screen's own word of the lost network. */
function sayIfOffline() {
  if (currentSocket()?.lost) toast(tr("网络断了，正在重试…", "The network is down. Trying again…"));
}

/**
 * @template T
 * @param {string} name
 * @param {object} how
 * @param {() => Promise<T>} how.read throws `Refused`
 * @param {(data: T, dialog: LiveDialog) => DialogParts} how.draw
 * @param {string | (() => string)} [how.address]
 * @param {(frame: any) => boolean} [how.changesWith] whether a frame hints at a change
 * @param {boolean} [how.polls] false where reading is dear
 * @param {boolean} [how.wide]
 */
export async function openLive(name, { read, draw, address, changesWith, polls = true, wide }) {
  // A change may come while the first answer is on its way.
  let missed = false;
  let onHint = () => {
    missed = true;
  };
  const stopHearing = hearFrames((frame) => (frame.t === "welcome" || changesWith?.(frame)) && onHint());
  sayIfOffline();
  const first = await orToast(Promise.all([read(), loadStyles()]));
  if (!first) return stopHearing();
  let [data] = first;
  let problem = "";
  let open = true;

  const readAgain = async () => {
    if (!open) return;
    try {
      [data, problem] = [await read(), ""];
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      problem = error.message;
      if (open && SHUT_OUT.includes(error.code)) {
        dialog.close();
        toast(problem);
      }
    }
    // Dialogs above this one may show its data too.
    redrawDialogs();
  };
  const refresh = inTurn(readAgain);
  const poll = () => polls && !document.hidden && refresh();
  const timer = setInterval(poll, POLL_MS);
  const onClose = () => {
    open = false;
    stopHearing();
    clearInterval(timer);
    document.removeEventListener("visibilitychange", poll);
    refreshers.delete(refresh);
  };
  /** @param {Dialog} plain */
  const drawWithProblem = (plain) => {
    const parts = draw(data, { ...plain, refresh });
    const retry = h("button.link", { "data-act": "retry", onclick: refresh }, tr("重试", "Try again"));
    const notice = problem && h("p.not-read.problem", { role: "alert" }, h("span", null, problem), retry);
    return { ...parts, body: [notice || null, parts.body] };
  };
  const dialog = openDialog(name, drawWithProblem, { address, wide, onClose });
  document.addEventListener("visibilitychange", poll);
  refreshers.add(refresh);
  onHint = refresh;
  if (missed) refresh();
}

/** Runs one at a time, so that no older answer replaces a newer. Calls made meanwhile share the next run. @param {() => Promise<void>} work */
function inTurn(work) {
  /** @type {Promise<unknown>} */
  let running = Promise.resolve();
  /** @type {Promise<void> | null} */
  let waiting = null;
  return () => {
    waiting ??= running.then(() => {
      waiting = null;
      const run = work();
      running = run.catch(() => {});
      return run;
    });
    return waiting;
  };
}

export async function refreshAll() {
  await Promise.all([...refreshers].map((refresh) => refresh()));
}

/**
 * Make a change, and show what follows from it. A refusal is a toast.
 * @param {string} path @param {object} [body] @param {string} [done] a toast for success
 * @returns {Promise<boolean>}
 */
export async function change(path, body, done) {
  sayIfOffline();
  const answer = await orToast(post(path, body));
  if (answer && done) toast(done);
  // A refusal often means that what is on show is out of date.
  await refreshAll();
  return answer !== undefined;
}
