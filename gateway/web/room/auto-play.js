/** Auto-play (托管) for the player's own seat: the countdown to it, handing over and taking over. */

import { closeDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { clock, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { menuItem } from "./bar.js";

/** @import {Scene} from "../table/table.js" */
/** @import {Room} from "./room.js" */

export const stylesheet = new URL("../styles/auto-play.css", import.meta.url);

/** The countdown turns red for this long. */
const URGENT_S = 10;

export class AutoPlay {
  #wasOn;
  /** The player has asked the bot to play, and so needs no word of why it does. */
  #handingOver = false;

  /** @param {Room} room */
  constructor(room) {
    this.room = room;
    this.#wasOn = this.on;
  }

  /** The newest state decides, so that taking over does not wait for the playback. */
  get on() {
    const { seats, you } = this.room.state;
    return Boolean(seats[you]?.auto) && !this.room.closed;
  }

  /** While the bot plays, the seat is offered no move. Of two clocks, it is shown the first to run out. @param {Scene} scene @returns {Scene} */
  adapt(scene) {
    const { view, deadline, auto_at } = scene;
    if (this.on) return { ...scene, legal: [], deadline: undefined, view: view && { ...view, prompts: undefined } };
    if (!deadline || !auto_at) return scene;
    return auto_at < deadline ? { ...scene, deadline: undefined } : { ...scene, auto_at: undefined };
  }

  /** Call it after each state. */
  update() {
    const began = this.on && !this.#wasOn;
    this.#wasOn = this.on;
    if (!began) return;
    this.room.endings.putSummaryAway();
    closeDialog("vote");
    if (!this.#handingOver) toast(tr("时间到，已为你托管", "Time ran out, so the bot plays for you"));
  }

  /** How long until the bot steps in. */
  countdown() {
    const { table, socket, state } = this.room;
    const at = table?.scene?.auto_at;
    if (!at || !state.auto_at || (table.playing && !table.legal.length)) return null;
    const left = Math.max(0, Math.ceil(at - socket.now()));
    const time = left < 100 ? tr(`${left}秒`, `${left}s`) : clock(left);
    const props = { key: "auto-clock", class: left <= URGENT_S && "urgent", role: "timer" };
    return h("span.auto-clock", props, tr("", "Auto in "), h("b", null, time), tr("后托管", ""));
  }

  takeOverButton() {
    const onclick = () => this.#takeOver();
    return (
      this.on &&
      h(
        "button.button.primary.take-over",
        { key: "take-over", "data-act": "take-over", onclick },
        icon("bot"),
        h("b", null, tr("取消托管", "Take over")),
        h("small", null, tr("机器人正在替你打", "The bot is playing")),
      )
    );
  }

  /** Once the match has started. */
  menuItem() {
    const { phase } = this.room.state;
    if (phase !== "playing" && phase !== "between") return null;
    if (this.on) return menuItem("bot", tr("取消托管", "Take over"), () => this.#takeOver());
    return menuItem("bot", tr("托管", "Auto-play"), () => this.#handOver());
  }

  #takeOver() {
    return this.room.command({ t: "auto", on: false });
  }

  async #handOver() {
    this.#handingOver = true;
    await this.room.command({ t: "auto", on: true });
    this.#handingOver = false;
  }
}
