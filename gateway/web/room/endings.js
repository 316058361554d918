/** What follows a hand (小结算) and a match (总结算). */

import { get } from "../core/api.js";
import { closeDialog, closeDialogs, isOpen, openDialog, orToast, tell } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { showDealCheck } from "../fair/dialog.js";
import { endingInWords, matchSheet, shareButton } from "../history/match.js";
import { actionButton } from "../table/pickers.js";

/** @import {Match} from "../core/types.js" */
/** @import {Table} from "../table/table.js" */
/** @import {Room} from "./room.js" */

/** The last play is left in view for this long. */
const SUMMARY_DELAY_MS = 1300;

export class Endings {
  /** The phase and hand that were last dealt with. */
  #seen = "";
  #timer = 0;

  /** @param {Room} room */
  constructor(room) {
    this.room = room;
  }

  dispose() {
    clearTimeout(this.#timer);
  }

  /** @param {Table} table */
  update(table) {
    const { phase, hand, reason, events, seats, you, view } = this.room.state;
    if (this.#seen === `${phase} ${hand}`) return;
    this.#seen = `${phase} ${hand}`;
    this.dispose();
    closeDialog("summary");
    closeDialog("invite");
    if (phase === "closed" && !view) {
      this.room.exit();
      tell("closed", tr("房间已关闭", "The room has closed"), endingInWords(reason));
    } else if (phase === "closed" && reason !== "finished") {
      closeDialogs();
      this.#showSettlement(table);
    } else if (phase === "closed" || (phase === "between" && !seats[you]?.ready)) {
      const justNow = events.some((event) => event.e === "hand_ended");
      this.#timer = setTimeout(() => isOpen("vote") || this.#showSummary(table), justNow ? SUMMARY_DELAY_MS : 0);
    }
  }

  /** The buttons on the table once a hand is over. */
  controls() {
    const { table, state } = this.room;
    if (!table || !state.view || state.phase === "playing") return null;
    const summary = () => this.#showSummary(table);
    return [
      state.view.summary && actionButton("summary", tr("本局结算", "Summary"), summary, { tone: "plain" }),
      this.#onward(table),
    ];
  }

  /** @param {Table} table */
  #onward(table) {
    const { seats, you } = this.room.state;
    /** @param {() => void} act */
    const leaving = (act) => () => {
      this.dispose();
      closeDialog("summary");
      act();
    };
    if (this.room.closed)
      return actionButton(
        "settlement",
        tr("总结算", "Final scores"),
        leaving(() => this.#showSettlement(table)),
      );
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

  /** @param {Table} table */
  #showSummary(table) {
    this.dispose();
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
        this.#onward(table),
      ],
    });
    openDialog("summary", draw, { wide: true });
  }

  /** @param {Table} table */
  async #showSettlement(table) {
    const match = await this.#readMatch();
    if (!match) return;
    const how = { path: `/matches/${match.id}`, back: () => this.#showSettlement(table), paid: this.room.state.paid };
    const draw = () => ({
      title: `${text(table.game.names)} · ${tr("总结算", "Final scores")}`,
      body: matchSheet(table.game, match, how),
      footer: [
        match.hands.length > 0 && shareButton(table.game, match),
        actionButton("lobby", tr("返回大厅", "Back to the lobby"), this.room.exit),
      ],
    });
    openDialog("settlement", draw, { wide: true });
  }
}
