/** 复盘: the review of the player's own decisions, laid over a replay. */

import { redraw } from "../app/screen.js";
import { get, Refused } from "../core/api.js";
import { closeDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { iconButton } from "../core/widgets.js";
import { sameMove } from "../table/table.js";
import { chart } from "./review-chart.js";
import { choiceFor, showAttempt, showDecision, showOverview, verdict } from "./review-sheets.js";

/** @import {Move} from "../core/types.js" */
/** @import {Replay} from "./replay.js" */
/** @import {Decision, Reviewed} from "./review-sheets.js" */

export const stylesheet = new URL("../styles/advice.css", import.meta.url);

const ASK_EVERY_MS = 700;

export class Review {
  /** @type {Reviewed | null} */
  found = null;
  /** The decision that the player is trying again. @type {Decision | null} */
  trying = null;
  #progress = 0;
  #closed = false;

  /** @param {Replay} replay */
  constructor(replay) {
    this.replay = replay;
  }

  /** False if it was refused, which the player has then been told. @param {string} path */
  async load(path) {
    try {
      while (!this.#closed && !this.found) {
        const answer = await get(path);
        if (answer.decisions) this.found = answer;
        else this.#progress = answer.progress;
        redraw();
        if (!this.found) await new Promise((resolve) => setTimeout(resolve, ASK_EVERY_MS));
      }
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      if (!this.#closed) toast(error.message);
      return false;
    }
    if (!this.#closed) showOverview(this);
    return true;
  }

  close() {
    this.#closed = true;
  }

  get mistakes() {
    return this.found?.decisions.filter(({ mistake }) => mistake) ?? [];
  }

  /** @param {number} step */
  at(step) {
    return this.found?.decisions.find((decision) => decision.step === step);
  }

  /** Lifts the better move, unless the player is looking for it. */
  showOnCards() {
    const { table, step } = this.replay;
    const decision = table.playing ? undefined : this.at(step);
    if (this.trying) return;
    const better = decision && !sameMove(decision.best, decision.move) && decision.best;
    table.pick(better ? table.cardsOf(better) : []);
  }

  /** What stands in the bar after its Back button. */
  bar() {
    const { found, trying, replay } = this;
    if (!found) {
      const label = tr("正在复盘", "Reviewing");
      return h("label.review-progress", null, label, h("progress", { max: 1, value: this.#progress }));
    }
    if (trying)
      return [
        h(
          "h1.bar-title",
          null,
          h("b", null, tr("再试一次", "Try again")),
          h("span", null, tr("你会怎么打？", "Your move")),
        ),
        h("button.button.small", { "data-act": "give-up", onclick: () => this.go(trying) }, tr("看答案", "Answer")),
      ];
    const decision = this.at(replay.step);
    const next = this.mistakes.find(({ step }) => step > replay.step) ?? this.mistakes[0];
    return [
      decision ? this.#decisionLine(decision) : this.#overviewLine(),
      decision &&
        h("button.button.small", { "data-act": "try", onclick: () => this.tryAgain(decision) }, tr("再试", "Try")),
      next &&
        next !== decision &&
        iconButton("warning", tr("下一个失误", "Next mistake"), {
          "data-act": "mistake",
          onclick: () => this.go(next),
        }),
    ];
  }

  /** The chart behind the replay's slider. */
  timeline() {
    return this.found && chart(this.found, this.replay.last, this.replay.step);
  }

  /** @param {Decision} decision */
  go({ step }) {
    closeDialog("review");
    this.replay.seek(step);
  }

  /** @param {Decision} decision */
  tryAgain(decision) {
    closeDialog("review");
    this.replay.seek(decision.step, decision);
  }

  /** In place of a room. @returns {Partial<import("../table/table.js").Host>} */
  host() {
    const decision = this.trying;
    if (!decision) return { send: undefined, hint: undefined };
    return { send: async (move) => this.#attempt(decision, move), hint: async () => decision.best };
  }

  /** Never answers, since the table would take that for a move made. @param {Decision} decision @param {Move} sent */
  #attempt(decision, sent) {
    // A move may also name the suits that it plays.
    const move = this.replay.table.isLegal(sent) ? sent : { ...sent, groups: undefined };
    if (this.replay.table.isLegal(move)) showAttempt(this, decision, move);
    else toast(tr("现在不能这样出", "The rules do not allow that here"));
  }

  /** @param {Decision} decision */
  #decisionLine(decision) {
    const [best] = decision.values;
    const played = choiceFor(decision, decision.move);
    const lead = decision.mistake ? tr("更好：", "Better: ") : tr("或者：", "Or: ");
    const better = played === best ? text(best.does) : lead + text(best.label);
    return h(
      "button.advice-line",
      { "data-act": "decision", onclick: () => showDecision(this, decision) },
      h("span", null, verdict(decision), h("b", null, played && text(played.label))),
      h("span.does", null, better),
      icon("next"),
    );
  }

  #overviewLine() {
    const [count, all] = [this.mistakes.length, this.found?.decisions.length];
    return h(
      "button.advice-line",
      { "data-act": "overview", onclick: () => showOverview(this) },
      h("span", null, h("b", null, tr(`复盘 · 第${this.replay.hand}局`, `Review · Hand ${this.replay.hand}`))),
      h("span.does", null, tr(`${all}次选择，${count}次失误`, `Choices: ${all}. Mistakes: ${count}`)),
      icon("next"),
    );
  }
}
