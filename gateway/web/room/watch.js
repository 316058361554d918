/** Watching a room (观战): asking for its frames, again after each reconnect, until the player or the room stops it. */

import { currentRoom, currentSocket } from "../app/connection.js";
import { hearFrames } from "../app/frames.js";
import { showHome } from "../app/home.js";
import { redraw } from "../app/screen.js";
import { Refused } from "../core/api.js";
import { closeDialog, isOpen, openPage, tell, toast } from "../core/dialog.js";
import { tr } from "../core/i18n.js";
import { layerNamed, layers } from "../core/layers.js";
import { signedIn } from "../lobby/sign-in.js";
import { closingInWords } from "./roles.js";
import { Spectator } from "./spectator.js";

/** @import {Socket} from "../app/socket.js" */

const ASK_AGAIN_MS = 2000;

/** A socket watches one room at a time. @type {Watch | null} */
let current = null;

/**
 * Show a room's table to somebody who has no seat. It explains a refusal itself.
 * @param {string} code
 * @returns {Promise<boolean>} whether the table is on show
 */
export async function watchRoom(code) {
  if (!(await signedIn())) return false;
  const socket = currentSocket();
  if (!socket || currentRoom()) {
    explain(tr("你在别的房间里，离开后才能观战。", "You are in a room. Leave it before you watch another."));
    return false;
  }
  if (current?.code !== code) {
    current?.stop();
    current = new Watch(socket, code);
  }
  return current.shown;
}

/** @param {string} why */
function explain(why) {
  tell("no-watching", tr("无法观战", "Cannot watch"), why);
}

class Watch {
  /** Null until the room has answered. @type {Spectator | null} */
  #screen = null;
  #stopHearing = hearFrames((frame, socket) => this.#hear(frame, socket));
  /** The socket repeats an unanswered command by itself. */
  #asking = false;
  #timer = 0;
  /** A spectator's frames have no number of their own. */
  #frames = 0;
  /** @type {(shown: boolean) => void} */
  #settle = () => {};

  /** @param {Socket} socket @param {string} code */
  constructor(socket, code) {
    this.socket = socket;
    this.code = code;
    /** @type {Promise<boolean>} */
    this.shown = new Promise((resolve) => {
      this.#settle = resolve;
    });
    if (socket.lost) toast(tr("网络恢复后开始观战", "The table will open once you are back online"));
    this.#ask();
  }

  stop() {
    if (current !== this) return;
    current = null;
    clearTimeout(this.#timer);
    this.#stopHearing();
    this.#settle(false);
    this.#screen?.dispose();
    // Nobody waits for the answer, and a refusal would mean that nothing is being watched.
    this.socket.send({ t: "watch" }).catch(() => {});
    const page = layerNamed("watch");
    if (page) for (const layer of layers().slice(layers().indexOf(page)).reverse()) if (!layer.lasting) layer.close();
  }

  async #ask() {
    if (this.#asking) return;
    this.#asking = true;
    clearTimeout(this.#timer);
    const { socket } = this;
    try {
      // The answer reaches #hear too, in its place among the other frames.
      await socket.send({ t: "watch", room: this.code });
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      if (current === this) this.#refused(error);
    }
    this.#asking = false;
  }

  /** @param {any} frame @param {Socket} socket */
  #hear(frame, socket) {
    // Another player has signed in, or this one has been given a seat.
    if (socket !== this.socket || currentRoom()) this.stop();
    else if (frame.t === "welcome" && !this.#screen?.closed) this.#ask();
    else if (frame.t === "watching" && frame.room === this.code) this.#take(frame);
    else if (frame.t === "watch_ended" && frame.room === this.code) this.#refused(new Refused(frame));
  }

  /** @param {any} frame */
  #take(frame) {
    const state = { ...frame, you: -1, seq: ++this.#frames, ask: null, legal: [] };
    if (state.phase === "closed" && !state.view) this.#end(closingInWords(state));
    else if (!this.#screen) this.#open(new Spectator(this.socket, state, () => this.stop()));
    else if (state.match !== this.#screen.match) this.#end(hasEnded());
    else {
      this.#screen.take(state, !frame.ack);
      redraw();
    }
  }

  /** @param {Spectator} screen */
  async #open(screen) {
    this.#screen = screen;
    const show = await screen.load().catch(() => null);
    if (current !== this) return;
    if (!show) return this.#end(tr("请检查网络后刷新页面。", "Check your network and reload."));
    const onClose = () => {
      this.stop();
      // The page also closes to make way for the player's own room, which is current by then.
      queueMicrotask(() => currentRoom() || isOpen("watch") || showHome(screen.state));
    };
    closeDialog("invitation");
    openPage("watch", { address: `/r/${this.code}#watch`, onClose });
    show();
    this.#settle(true);
  }

  /** @param {Refused} refusal */
  #refused({ code, message }) {
    const screen = this.#screen;
    if (screen && code === "unavailable") {
      screen.paused = true;
      this.#timer = setTimeout(() => this.#ask(), ASK_AGAIN_MS);
      redraw();
    } else if (screen && code === "already_seated") this.stop();
    else this.#end(screen && code === "room_not_found" ? hasEnded() : message);
  }

  /** @param {string} why */
  #end(why) {
    const watched = isOpen("watch");
    this.stop();
    if (watched) tell("watch-ended", tr("观战结束", "Watching has ended"), why);
    else explain(why);
  }
}

const hasEnded = () => tr("这个房间已经结束了。", "That room has closed.");
