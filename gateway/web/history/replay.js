/** A finished hand, step by step, drawn by the game's own table module. */

import { redraw, show, shown } from "../app/screen.js";
import { get } from "../core/api.js";
import { onDemand, openDialog, openPage, orToast, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { layersChanged } from "../core/layers.js";
import { iconButton, mark } from "../core/widgets.js";
import { loadModule, styled } from "../table/load.js";
import { Playback } from "../table/playback.js";
import { beatFactor } from "../table/speed.js";
import { Table } from "../table/table.js";
import { mayReview } from "./match.js";

/** @import {GameEvent, GameInFull, Match} from "../core/types.js" */
/** @import {Review} from "./review.js" */
/** @typedef {{move: {seat: number} | null, auto?: boolean, events: GameEvent[], view: object, seats: {hand: string[]}[]}} Step */
/** @typedef {{steps: Step[], complete: boolean, summary: object}} Steps */

/** The pause between two moves, in place of the time that the players took. */
const PAUSE_MS = 350;

/** @type {Replay | null} */
let onShow = null;

/**
 * @param {GameInFull} game
 * @param {Match} match
 * @param {string} path the match's own, in the API
 * @param {number} hand
 * @param {boolean} [reviewed] it opens with its review
 */
export async function showReplay(game, match, path, hand, reviewed = false) {
  /** @type {Steps | undefined} */
  const steps = await orToast(get(`${path}/hands/${hand}/replay`));
  if (!steps) return;
  const table = new Table(game, await loadModule(game.id), { redraw });
  if (!steps.complete)
    toast(
      tr(
        "规则后来有过更正，只能回放一部分；得分不变",
        "A rule was corrected since, so only part can be shown. The scores stand",
      ),
    );
  if (!steps.steps.length) return;
  const replay = new Replay(table, match, path, hand, steps);
  replay.open();
  if (reviewed && mayReview(game, match)) await replay.startReview();
}

export function showReplaySummary() {
  if (onShow?.record.complete) onShow.showSummary();
}

export class Replay {
  /** @type {Review | null} */
  review = null;
  step = 0;
  /** It goes on by itself. */
  #running = false;
  #timer = 0;
  #leave = () => {};
  #screen = () => this.#draw();

  /** @param {Table} table @param {Match} match @param {string} path @param {number} hand @param {Steps} record */
  constructor(table, match, path, hand, record) {
    this.path = path;
    this.table = table;
    this.match = match;
    this.hand = hand;
    this.record = record;
    this.seat = match.you ?? 0;
    this.last = record.steps.length - 1;
    this.playback = new Playback(table, this.#sceneAt(0), () => this.#onShown());
  }

  open() {
    const before = shown();
    const onClose = () => {
      this.#close();
      if (shown() === this.#screen) show(before);
      onShow = null;
    };
    this.#leave = openPage("replay", { address: () => `${this.review ? "review" : "replay"}=${this.hand}`, onClose });
    onShow = this;
    show(this.#screen);
  }

  /** Resolves once the review has been asked for. */
  async startReview() {
    const module = await onDemand(import("./review.js").then(styled));
    if (!module || this.review || onShow !== this) return;
    const review = new module.Review(this);
    this.#setReview(review);
    review.load(`${this.path}/hands/${this.hand}/review`).then((loaded) => loaded || this.#setReview(null));
  }

  /** @param {Review | null} review */
  #setReview(review) {
    [this.review, this.seat] = [review, this.match.you ?? 0];
    layersChanged();
    if (onShow === this) this.seek(this.step);
  }

  /** @param {number} step */
  #sceneAt(step) {
    const trying = this.review?.trying;
    const { steps, complete, summary } = this.record;
    const { events, view, seats, move, auto } = steps[step];
    return {
      view: { ...view, ...seats[this.seat], ...(complete && step === this.last && { summary }) },
      ...(trying ? { legal: trying.legal, ask: step } : { openHands: seats.map(({ hand }) => hand) }),
      events: events.filter((event) => (event.to ?? this.seat) === this.seat),
      seats: this.match.seats.map((who, seat) => (who && auto && seat === move?.seat ? { ...who, auto } : who)),
      you: this.seat,
      options: this.match.options,
      hand: this.hand,
      seq: step,
    };
  }

  /** Stop at this step. @param {number} step @param {Review["trying"]} [trying] the player chooses again there */
  seek(step, trying = null) {
    this.#pause();
    if (this.review) {
      this.review.trying = trying;
      Object.assign(this.table.host, this.review.host());
      this.table.pick([]);
      this.table.hinted = null;
    }
    this.step = step;
    this.playback.jump(this.#sceneAt(step));
  }

  #stepOn() {
    this.step += 1;
    this.playback.play(this.#sceneAt(this.step));
  }

  #pause() {
    clearTimeout(this.#timer);
    this.#running = false;
  }

  #close() {
    this.#pause();
    this.playback.dispose();
    this.review?.close();
  }

  #play() {
    this.seek(this.step === this.last ? 0 : this.step);
    this.#running = this.step < this.last;
    if (this.#running) this.#stepOn();
  }

  #onShown() {
    if (shown() !== this.#screen) return this.#close();
    if (this.table.playing || !this.#running) return;
    if (this.step === this.last || document.hidden || this.review?.at(this.step)?.mistake) return this.#pause();
    this.#timer = setTimeout(() => this.#stepOn(), PAUSE_MS * beatFactor());
  }

  showSummary() {
    this.seek(this.last);
    const title = tr(`第${this.hand}局 · 小结算`, `Hand ${this.hand} · Summary`);
    const draw = () => ({ title, body: this.table.module.summary(this.table) });
    openDialog("summary", draw, { wide: true, address: "replay-summary" });
  }

  #draw() {
    const { table, review } = this;
    review?.showOnCards();
    return h(
      "main.screen.at-table.replay",
      { key: "replay", class: review && !review.trying && "reviewing", "data-playing": table.playing },
      h(
        "header.bar",
        null,
        iconButton("back", tr("返回", "Back"), { "data-act": "back", onclick: () => this.#leave() }),
        review?.bar() ?? this.#bar(),
      ),
      table.module.draw(table),
      this.#transport(),
      h("p.unseen", { "aria-live": "polite" }, this.playback.lastCall),
    );
  }

  #bar() {
    const { table, hand } = this;
    const nextSeat = () => {
      this.seat = (this.seat + 1) % table.seats.length;
      this.seek(this.step);
    };
    const summary = { "data-act": "summary", onclick: () => this.showSummary() };
    return [
      h(
        "h1.bar-title",
        null,
        h("b", null, text(table.game.names)),
        this.record.steps[this.step].auto
          ? h("span", { "data-auto-move": true }, mark(tr("这一步由托管代打", "Move by auto-play"), "blue"))
          : h("span", null, tr(`回放 · 第${hand}局`, `Replay · Hand ${hand}`)),
      ),
      mayReview(table.game, this.match) &&
        h(
          "button.button.small.green",
          { "data-act": "review", onclick: () => this.startReview() },
          tr("复盘", "Review"),
        ),
      iconButton("user", tr("换个座位看", "Watch from the next seat"), { "data-act": "next-seat", onclick: nextSeat }),
      this.record.complete && h("button.button.small", summary, tr("结算", "Summary")),
    ];
  }

  #transport() {
    const step = this.step;
    const oninput = (/** @type {Event} */ event) =>
      this.seek(Number(/** @type {HTMLInputElement} */ (event.target).value));
    const toggle = { "data-act": "play", onclick: () => (this.#running ? this.seek(step) : this.#play()) };
    return h(
      "div.transport",
      { "data-repeat": true },
      iconButton("back", tr("上一步", "Step back"), {
        "data-act": "previous",
        disabled: step === 0,
        onclick: () => this.seek(step - 1),
      }),
      this.#running ? iconButton("pause", tr("暂停", "Pause"), toggle) : iconButton("play", tr("播放", "Play"), toggle),
      iconButton("next", tr("下一步", "Step on"), {
        "data-act": "next",
        disabled: step === this.last,
        onclick: () => {
          this.seek(step);
          this.#stepOn();
        },
      }),
      h(
        "div.timeline",
        { class: Boolean(this.review?.found) && "charted" },
        this.review?.timeline(),
        h("input", { type: "range", min: 0, max: this.last, value: step, "aria-label": tr("进度", "Step"), oninput }),
      ),
      h("output", null, `${step}/${this.last}`),
    );
  }
}
