/** What follows a hand (小结算) and a match (总结算). */

import { get } from "../core/api.js";
import { closeDialog, closeDialogs, isOpen, onDemand, openDialog, orToast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { matchSheet, mayReview, openReplay, pictureButton, shareButton } from "../history/match.js";
import { mayPractise, practise } from "../lobby/practice.js";
import { loadGame } from "../table/load.js";
import { actionButton } from "../table/pickers.js";
import { isAskedFor, noteTable, rematchButton, rematchNote } from "./rematch.js";
import { homeName, hostSeat } from "./roles.js";

/** @import {Match} from "../core/types.js" */
/** @import {Room} from "./room.js" */

/** The last play is left in view for this long. */
export const SUMMARY_DELAY_MS = 1300;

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
    const { phase, hand, reason, events, seats, you, practice } = this.room.state;
    if (this.#seen === `${phase} ${hand}`) return;
    this.#seen = `${phase} ${hand}`;
    clearTimeout(this.#timer);
    if (isAskedFor(this.room.state) || (practice && phase === "waiting")) this.room.ready();
    closeDialog("summary");
    closeDialog("invite");
    if (phase === "closed" && reason !== "finished") {
      closeDialogs();
      this.showSettlement();
    } else if (phase === "closed" || (phase === "between" && !seats[you]?.ready && !seats[you]?.auto)) {
      const justNow = events.some((event) => event.e === "hand_ended");
      this.#timer = setTimeout(() => isOpen("vote") || this.showSummary(), justNow ? SUMMARY_DELAY_MS : 0);
    }
  }

  putSummaryAway() {
    clearTimeout(this.#timer);
    closeDialog("summary");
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
    if (this.room.closed) return actionButton("settlement", tr("总结算", "Final scores"), () => this.showSettlement());
    if (seats[you]?.auto) return null;
    if (seats[you]?.ready) return h("span.prompt", null, tr("等待其他玩家准备", "Waiting for the others"));
    return actionButton("ready", tr("下一局", "Next hand"), () => {
      this.putSummaryAway();
      this.room.ready();
    });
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
      const [match, fair] = await Promise.all([this.#readMatch(), onDemand(import("../fair/dialog.js"))]);
      if (match) fair?.showDealCheck(match, hand);
    };
    const draw = () => ({
      title: tr(`第${hand}局 · 小结算`, `Hand ${hand} · Summary`),
      body: table.module.summary(table),
      footer: [
        actionButton("check", [icon("shield"), tr("验证发牌", "Check the deal")], check, { tone: "plain" }),
        this.#onward(),
        this.room.auto?.takeOverButton() || this.room.auto?.countdown(),
      ],
    });
    openDialog("summary", draw, { wide: true, address: "summary" });
  }

  async showSettlement() {
    this.putSummaryAway();
    const match = await this.#readMatch();
    const game = match && (await orToast(loadGame(match.game)));
    if (!match || !game || this.#disposed) return;
    const { state } = this.room;
    const how = { path: `/matches/${match.id}`, paid: state.paid };
    const draw = () => ({
      title: `${text(game.names)} · ${tr("总结算", "Final scores")}`,
      body: [matchSheet(game, match, how), match.hands.length > 0 && absentPayer(state)],
      footer: [
        rematchNote(match),
        actionButton("lobby", homeName(state), this.room.exit, {
          tone: match.rematch || match.practice ? "plain" : "primary",
        }),
        match.practice
          ? practiceButtons(game, match)
          : match.hands.length > 0 && [shareButton(game, match), pictureButton(game, match)],
        rematchButton(match),
      ],
    });
    openDialog("settlement", draw, { wide: true, address: "settlement" });
  }
}

/** @param {import("../core/types.js").GameInFull} game @param {Match} match */
function practiceButtons(game, match) {
  const review = () => openReplay(game, match, `/matches/${match.id}`, 1, true);
  return [
    match.hands.length > 0 &&
      mayReview(game, match) &&
      actionButton("review", [icon("chart"), tr("复盘", "Review")], review, { tone: "green" }),
    mayPractise(game) && actionButton("practise", tr("再练一局", "Practise again"), () => practise(game)),
  ];
}

/** The sheet shows what each seat paid, which says nothing of a payer who has none. @param {import("../core/types.js").State} state */
function absentPayer(state) {
  if (state.pay === "split" || state.price === 0 || hostSeat(state) !== null) return null;
  const words = state.club
    ? tr("本场房卡由亲友圈承担", "This match is on the club's fund")
    : tr("本场房卡由房主承担", "This match is on the host");
  return h("p.note.centred.payer-note", null, words);
}
