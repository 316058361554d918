/** The room that the player sits in: its state, its commands and its screen. */

import { redraw, show } from "../app/screen.js";
import { Refused } from "../core/api.js";
import { closeDialog, orToast, tell } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { makeEntropy, noteDeal } from "../fair/witness.js";
import { loadGame, loadModule } from "../table/load.js";
import { Playback } from "../table/playback.js";
import { pace } from "../table/speed.js";
import { Table } from "../table/table.js";
import { Chat } from "../talk/chat.js";
import { Places } from "../talk/places.js";
import { bar } from "./bar.js";
import { Endings } from "./endings.js";
import { Voting } from "./vote.js";
import { waitingTable } from "./waiting.js";

/** @import {Socket} from "../app/socket.js" */
/** @import {State} from "../core/types.js" */

/** Countdowns and bubbles change with no frame to say so. */
const TICK_MS = 500;

export class Room {
  /** Null until the game's module has loaded. @type {Table | null} */
  table = null;
  /** The room cannot commit for now. */
  paused = false;
  /** @type {Playback | null} */
  #playback = null;
  /** The next state is the first of a new connection. */
  #reconnected = false;
  #disposed = false;
  #ticker = setInterval(() => this.#tick(), TICK_MS);

  /** @param {Socket} socket @param {State} state @param {() => void} exit back to the lobby, once it has closed */
  constructor(socket, state, exit) {
    this.socket = socket;
    this.state = state;
    this.exit = exit;
    this.code = state.room;
    this.match = state.match;
    this.chat = new Chat(this);
    this.places = new Places(this);
    this.voting = new Voting(this);
    this.endings = new Endings(this);
    this.loaded = this.#load();
  }

  get closed() {
    return this.state.phase === "closed";
  }

  /** The hand that lies on the table. Between hands, the state already names the next. */
  get shownHand() {
    const { view, hand, revealed } = this.state;
    return view?.summary && revealed ? revealed.hand : hand;
  }

  redraw() {
    redraw();
  }

  dispose() {
    this.#disposed = true;
    clearInterval(this.#ticker);
    this.#playback?.dispose();
    this.endings.dispose();
    this.chat.dispose();
    this.places.dispose();
  }

  /** @param {any} frame */
  receive(frame) {
    if (frame.t === "state") this.#take(frame);
    else if (frame.t === "talk") this.chat.receive(frame);
    else if (frame.t === "nearby") this.places.receive(frame);
    else if (frame.t === "notice") this.paused = frame.code === "paused";
    else if (frame.t === "welcome" && frame.room === this.code) this.#welcomed();
    else return;
    redraw();
  }

  /**
   * Send a command for this room, and show a refusal.
   * @param {object} command
   * @returns {Promise<any>} the answer, or undefined if it was refused
   */
  command(command) {
    const sent = this.socket.send({ ...command, room: this.code });
    // A stale command lost a race with the table, and the newer state already shows how.
    return orToast(
      sent.catch((error) => (error instanceof Refused && error.code === "stale" ? undefined : Promise.reject(error))),
    );
  }

  ready() {
    return this.command({ t: "ready", hand: this.state.hand, entropy: makeEntropy(this.state) });
  }

  async #load() {
    const { game: id } = this.state;
    const loaded = await Promise.all([loadGame(id), loadModule(id)]).catch(() => null);
    if (this.#disposed) return;
    if (!loaded) {
      tell(
        "no-table",
        tr("无法显示牌桌", "Cannot show the table"),
        tr("请检查网络后刷新页面，座位会为你保留。", "Check your network and reload. Your seat is kept."),
      );
      return;
    }
    this.table = new Table(...loaded, {
      redraw,
      // The move answers the decision on the screen, which may be older than the newest frame's.
      send: (move) => this.command({ t: "move", ask: this.table?.scene?.ask, move, pace: pace() }),
      hint: async () => (await this.command({ t: "hint" }))?.move,
      request: (command) => this.socket.send({ ...command, room: this.code }),
      now: () => this.socket.now(),
      tools: () => !this.closed && this.chat.buttons(),
      controls: () => !this.table?.playing && this.endings.controls(),
      bubble: (seat) => this.chat.bubble(seat),
    });
    const { table } = this;
    this.#playback = new Playback(table, this.#scene(), () => this.#onShown(table));
    this.#onShown(table);
    this.voting.update();
    if (!this.#disposed) show(() => this.#draw(table));
  }

  #welcomed() {
    this.#reconnected = true;
    this.places.shareAgain();
  }

  /** @param {State} state */
  #take(state) {
    const moved = state.seq - this.state.seq;
    if (moved < 0) return;
    // Frames that were missed cannot be played, and a room that is cut short has nothing more to show.
    const jumps = this.#reconnected || moved > 1 || (state.phase === "closed" && state.reason !== "finished");
    this.#reconnected = false;
    this.state = state;
    this.paused = false;
    noteDeal(state);
    if (!this.#playback) return;
    if (jumps) this.#playback.jump(this.#scene());
    else if (moved === 1) this.#playback.play(this.#scene());
    this.voting.update();
  }

  #scene() {
    return { ...this.state, hand: this.shownHand };
  }

  /** What follows a hand waits until the hand has been shown. @param {Table} table */
  #onShown(table) {
    if (!table.playing || this.state.phase === "playing") this.endings.update();
    else if (!table.view.summary) closeDialog("summary");
  }

  #tick() {
    const { vote, deadline, kept } = this.state;
    if (vote || deadline || kept || document.querySelector(".bubble, .recording")) redraw();
  }

  /** @param {Table} table */
  #draw(table) {
    const { state, socket } = this;
    const trouble = socket.lost
      ? tr("正在重新连接…", "Reconnecting…")
      : this.paused && tr("服务器正在恢复，牌局不会丢失…", "The server is recovering. Nothing is lost…");
    return h(
      "main.screen.at-table",
      {
        key: this.match,
        "data-phase": table.playing ? "playing" : state.phase,
        "data-playing": table.playing,
        "data-room": this.code,
      },
      bar(this, table),
      table.view ? table.module.draw(table) : waitingTable(this, table),
      trouble && !this.closed && h("p.trouble", { role: "status" }, trouble),
      this.chat.microphone.overlay(),
      h("p.unseen", { "aria-live": "polite" }, this.#playback?.lastCall),
    );
  }
}
