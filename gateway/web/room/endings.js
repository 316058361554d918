/** What follows a hand (小结算) and a match (总结算). */

import { get } from "../core/api.js";
import { closeDialog, closeDialogs, isOpen, openDialog, orToast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { showDealCheck } from "../fair/dialog.js";
import { matchSheet, pictureButton, shareButton } from "../history/match.js";
import { loadGame } from "../table/load.js";
import { actionButton } from "../table/pickers.js";
import { isAskedFor, noteTable, rematchButton, rematchNote } from "./rematch.js";

/** @import {Match} from "../core/types.js" */
/** @import {Room} from "./room.js" */

/** The last play is left in view for this long. */
const SUMMARY_DELAY_MS = 1300;

export class Endings {
  /** The phase and hand that were last dealt with. */
  #seen = "";
  #timer = 0;
  #disposed = false;

  /** @param {Room} room */
  constructor(room) {
    this.room = room;
    noteTable(room.match);
  }

  dispose() {
    clearTimeout(this.#timer);
    this.#disposed = true;
    noteTable(null);
  }

  update() {
    const { phase, hand, reason, events, seats, you } = this.room.state;
    if (this.#seen === `${phase} ${hand}`) return;
    this.#seen = `${phase} ${hand}`;
    clearTimeout(this.#timer);
    if (isAskedFor(this.room.state)) this.room.ready();
    closeDialog("summary");
    closeDialog("invite");
    if (phase === "closed" && reason !== "finished") {
      closeDialogs();
      this.showSettlement();
    } else if (phase === "closed" || (phase === "between" && !seats[you]?.ready)) {
      const justNow = events.some((event) => event.e === "hand_ended");
      this.#timer = setTimeout(() => isOpen("vote") || this.showSummary(), justNow ? SUMMARY_DELAY_MS : 0);
    }
  }

  /** The buttons on the table once a hand is over. */
  controls() {
    const { table, state } = this.room;
    if (!table || !state.view || state.phase === "playing") return null;
    const summary = () => this.showSummary();
    return [
      state.view.summary && actionButton("summary", tr("本局结算", "Summary"), summary, { tone: "plain" }),
      this.#onward(),
    ];
  }

  #onward() {
    const { seats, you } = this.room.state;
    /** @param {() => void} act */
    const leaving = (act) => () => {
      clearTimeout(this.#timer);
      closeDialog("summary");
      act();
    };
    if (this.room.closed) return actionButton("settlement", tr("总结算", "Final scores"), () => this.showSettlement());
    if (seats[you]?.ready) return h("span.prompt", null, tr("等待其他玩家准备", "Waiting for the others"));
    return actionButton(
      "ready",
      tr("下一局", "Next hand"),
      leaving(() => this.room.ready()),
    );
  }

  /** @returns {Promise<Match | undefined>} */
  #readMatch() {
    return orToast(get(`/matches/${this.room.match}`));
  }

  showSummary() {
    clearTimeout(this.#timer);
    const { table } = this.room;
    if (!table?.view?.summary) return;
    const hand = this.room.shownHand;
    const check = async () => {
      const match = await this.#readMatch();
      if (match) showDealCheck(match, hand);
    };
    const draw = () => ({
      title: tr(`第${hand}局 · 小结算`, `Hand ${hand} · Summary`),
      body: table.module.summary(table),
      footer: [
        actionButton("check", [icon("shield"), tr("验证发牌", "Check the deal")], check, { tone: "plain" }),
        this.#onward(),
      ],
    });
    openDialog("summary", draw, { wide: true, address: "summary" });
  }

  async showSettlement() {
    clearTimeout(this.#timer);
    closeDialog("summary");
    const match = await this.#readMatch();
    const game = match && (await orToast(loadGame(match.game)));
    if (!match || !game || this.#disposed) return;
    const how = { path: `/matches/${match.id}`, paid: this.room.state.paid };
    const draw = () => ({
      title: `${text(game.names)} · ${tr("总结算", "Final scores")}`,
      body: matchSheet(game, match, how),
      footer: [
        rematchNote(match),
        actionButton("lobby", tr("返回大厅", "Lobby"), this.room.exit, { tone: match.rematch ? "plain" : "primary" }),
        match.hands.length > 0 && [shareButton(game, match), pictureButton(game, match)],
        rematchButton(match),
      ],
    });
    openDialog("settlement", draw, { wide: true, address: "settlement" });
  }
}
