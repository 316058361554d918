/** The room that the player sits in: its state, its commands and its screen. */

import { redraw } from "../app/screen.js";
import { session } from "../app/session.js";
import { closeDialog, tell, toast } from "../core/dialog.js";
import { tr } from "../core/i18n.js";
import { makeEntropy, noteDeal } from "../fair/witness.js";
import { loadGame, loadModule, styled } from "../table/load.js";
import { pace } from "../table/speed.js";
import { Table } from "../table/table.js";
import { Chat } from "../talk/chat.js";
import { Places } from "../talk/places.js";
import { bar } from "./bar.js";
import { Endings } from "./endings.js";
import { RoomScreen } from "./screen.js";
import { waitingTable } from "./waiting.js";

/** @import {Socket} from "../app/socket.js" */
/** @import {State} from "../core/types.js" */

export class Room extends RoomScreen {
  /** Only in a room with auto-play. @type {import("./auto-play.js").AutoPlay | undefined} */
  auto;
  /** Only in a room that allows spectators. @type {import("./audience.js").Audience | undefined} */
  audience;
  /** Only in a practice room. @type {import("./coach.js").Coach | undefined} */
  coach;
  /** Who is watching. @type {{player: string, name: string}[]} */
  spectators = [];
  /** The next state is the first of a new connection. */
  #reconnected = false;

  /** @param {Socket} socket @param {State} state @param {() => void} exit back to the lobby, once it has closed */
  constructor(socket, state, exit) {
    super(socket, state, exit);
    this.chat = new Chat(this);
    this.places = new Places(this);
    this.endings = new Endings(this);
    this.loaded = this.#load();
  }

  dispose() {
    super.dispose();
    this.endings.dispose();
    this.chat.dispose();
    this.places.dispose();
  }

  /** @param {any} frame */
  receive(frame) {
    if (frame.t === "state") this.#take(frame);
    else if (frame.t === "talk") this.chat.receive(frame);
    else if (frame.t === "nearby") this.places.receive(frame);
    else if (frame.t === "spectators" && frame.room === this.code) this.spectators = frame.spectators;
    else if (frame.t === "notice") this.paused = frame.code === "paused";
    else if (frame.t === "welcome" && frame.room === this.code) this.#welcomed();
    else return;
    redraw();
  }

  ready() {
    return this.command({ t: "ready", hand: this.state.hand, entropy: makeEntropy(this.state) });
  }

  scene() {
    return this.auto?.adapt(super.scene()) ?? super.scene();
  }

  async #load() {
    const { game: id, auto_play_s, spectators, practice } = this.state;
    const loaded = await Promise.all([
      loadGame(id),
      loadModule(id),
      auto_play_s ? import("./auto-play.js").then(styled) : null,
      spectators ? import("./audience.js").then(styled) : null,
      practice ? import("./coach.js").then(styled) : null,
    ]).catch(() => null);
    if (this.disposed) return;
    if (!loaded) {
      tell(
        "no-table",
        tr("无法显示牌桌", "Cannot show the table"),
        tr("请检查网络后刷新页面，座位会为你保留。", "Check your network and reload. Your seat is kept."),
      );
      return;
    }
    const [game, module, auto, audience, coach] = loaded;
    if (auto) this.auto = new auto.AutoPlay(this);
    if (audience) this.audience = new audience.Audience(this);
    if (coach) this.coach = new coach.Coach(this);
    const table = new Table(game, module, {
      redraw,
      // The move answers the decision on the screen, which may be older than the newest frame's.
      send: (move) => this.command({ t: "move", ask: this.table?.scene?.ask, move, pace: pace() }),
      hint: async () => (await this.command({ t: "hint" }))?.move,
      request: (command) => this.socket.send({ ...command, room: this.code }),
      now: () => this.socket.now(),
      tools: () => !this.closed && !practice && this.chat.buttons(),
      clock: () => this.auto?.countdown(),
      controls: () => [!this.table?.playing && this.endings.controls(), this.auto?.takeOverButton()],
      bubble: (seat) => this.chat.bubble(seat),
    });
    const draw = () => [
      bar(this, table),
      table.view ? module.draw(table) : waitingTable(this, table),
      this.chat.microphone.overlay(),
    ];
    this.open(table, draw, () => this.#onShown(table));
  }

  #welcomed() {
    this.#reconnected = true;
    this.places.shareAgain();
  }

  /** @param {State} state */
  #take(state) {
    const moved = state.seq - this.state.seq;
    if (moved < 0) return;
    const follows = !this.#reconnected && moved <= 1;
    this.#reconnected = false;
    if (moved && state.events.some(({ e, seat }) => e === "rename" && seat === state.you)) noteRename(state);
    noteDeal(state);
    this.take(state, follows);
    this.auto?.update();
  }

  /** What follows a hand waits until the hand has been shown. @param {Table} table */
  #onShown(table) {
    this.coach?.update(table);
    if (!table.playing || this.state.phase === "playing") this.endings.update();
    else if (!table.view.summary) closeDialog("summary");
  }
}

/** Only an operator changes a name at the table. @param {State} state */
function noteRename({ seats, you }) {
  const name = seats[you]?.name;
  toast(tr(`运营方把你的昵称改成了“${name}”`, `The operator has changed your name to ${name}`));
  session.refresh();
}
