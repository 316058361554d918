/** A room's table on the screen, as its seats and its spectators both have it: loading, playback and the clock. */

import { redraw, show } from "../app/screen.js";
import { Refused } from "../core/api.js";
import { orToast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { nameRoom } from "../lobby/terms.js";
import { Playback } from "../table/playback.js";
import { Voting } from "./vote.js";

/** @import {Socket} from "../app/socket.js" */
/** @import {Child} from "../core/dom.js" */
/** @import {State} from "../core/types.js" */
/** @import {Scene, Table} from "../table/table.js" */

/** Countdowns and bubbles change with no frame to say so. */
const TICK_MS = 500;

export class RoomScreen {
  /** Null until the game's module has loaded. @type {Table | null} */
  table = null;
  /** The room cannot commit for now. */
  paused = false;
  disposed = false;
  /** @type {Playback | null} */
  #playback = null;
  #ticker = setInterval(() => this.#tick(), TICK_MS);

  /** @param {Socket} socket @param {State} state @param {() => void} exit back to the lobby or the club's hall */
  constructor(socket, state, exit) {
    this.socket = socket;
    this.state = state;
    this.exit = exit;
    this.code = state.room;
    this.match = state.match;
    this.voting = new Voting(this);
    nameRoom(state.room, state);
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
    this.disposed = true;
    clearInterval(this.#ticker);
    this.#playback?.dispose();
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

  /**
   * Put the table on the screen.
   * @param {Table} table
   * @param {() => Child} draw the bar, the felt and whatever lies over them
   * @param {() => void} onShown called whenever the table is given another scene
   */
  open(table, draw, onShown) {
    this.table = table;
    this.#playback = new Playback(table, this.scene(), onShown);
    onShown();
    this.voting.update();
    if (!this.disposed) show(() => this.#draw(table, draw()));
  }

  /** @param {State} state @param {boolean} follows it is the very next one, on the same connection */
  take(state, follows) {
    const moved = state.seq > this.state.seq;
    this.state = state;
    this.paused = false;
    if (!this.#playback) return;
    // Frames that were missed cannot be played, and a room that is cut short has nothing more to show.
    if (!follows || (state.phase === "closed" && state.reason !== "finished")) this.#playback.jump(this.scene());
    else if (moved) this.#playback.play(this.scene());
    this.voting.update();
  }

  /** @returns {Scene} */
  scene() {
    return { ...this.state, hand: this.shownHand };
  }

  #tick() {
    const { vote, deadline, auto_at, kept } = this.state;
    if (vote || deadline || auto_at || kept || document.querySelector(".bubble, .recording")) redraw();
  }

  /** @param {Table} table @param {Child} parts */
  #draw(table, parts) {
    const trouble = this.socket.lost
      ? tr("正在重新连接…", "Reconnecting…")
      : this.paused && tr("服务器正在恢复，牌局不会丢失…", "The server is recovering. Nothing is lost…");
    return h(
      "main.screen.at-table",
      {
        key: this.match,
        "data-phase": table.playing ? "playing" : this.state.phase,
        "data-playing": table.playing,
        "data-room": this.code,
      },
      parts,
      trouble && !this.closed && h("p.trouble", { role: "status" }, trouble),
      h("p.unseen", { "aria-live": "polite" }, this.#playback?.lastCall),
    );
  }
}
