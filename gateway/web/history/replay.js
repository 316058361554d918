/** A finished hand, step by step, drawn by the game's own table module. */

import { redraw, show, shown } from "../app/screen.js";
import { get } from "../core/api.js";
import { closeDialogs, openDialog, orToast, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { iconButton } from "../core/widgets.js";
import { loadModule } from "../table/load.js";
import { Table } from "../table/table.js";

/** @import {GameEvent, GameInFull, Match} from "../core/types.js" */
/** @typedef {{steps: {events: GameEvent[], view: object, seats: {hand: string[]}[]}[], complete: boolean, summary: object}} Steps */

const STEP_MS = 1100;

/**
 * @param {GameInFull} game
 * @param {Match} match
 * @param {string} path the match's own, in the API
 * @param {number} hand
 * @param {() => void} back called once the screen before is shown again
 */
export async function showReplay(game, match, path, hand, back) {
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
  const before = shown();
  closeDialogs();
  new Replay(table, match, hand, steps, () => {
    show(before);
    back();
  }).open();
}

class Replay {
  #step = 0;
  #timer = 0;
  #screen = () => this.#draw();

  /** @param {Table} table @param {Match} match @param {number} hand @param {Steps} record @param {() => void} leave */
  constructor(table, match, hand, record, leave) {
    this.table = table;
    this.match = match;
    this.hand = hand;
    this.record = record;
    this.leave = leave;
    this.seat = match.you ?? 0;
    this.last = record.steps.length - 1;
  }

  open() {
    this.#stage(0);
    show(this.#screen);
  }

  /** @param {number} step */
  #stage(step) {
    const { steps, complete, summary } = this.record;
    const { events, view, seats } = steps[step];
    this.#step = step;
    this.table.show({
      view: { ...view, ...seats[this.seat], ...(complete && step === this.last && { summary }) },
      openHands: seats.map(({ hand }) => hand),
      events: events.filter((event) => (event.to ?? this.seat) === this.seat),
      seats: this.match.seats,
      you: this.seat,
      options: this.match.options,
      hand: this.hand,
      seq: step,
    });
  }

  /** @param {number} step */
  #seek(step) {
    this.#pause();
    this.#stage(step);
    redraw();
  }

  #pause() {
    clearInterval(this.#timer);
    this.#timer = 0;
  }

  #play() {
    if (this.#step === this.last) this.#stage(0);
    this.#timer = setInterval(() => {
      this.#stage(Math.min(this.#step + 1, this.last));
      if (this.#step === this.last || shown() !== this.#screen) this.#pause();
      redraw();
    }, STEP_MS);
    redraw();
  }

  #showSummary() {
    this.#seek(this.last);
    const title = tr(`第${this.hand}局 · 小结算`, `Hand ${this.hand} · Summary`);
    openDialog("summary", () => ({ title, body: this.table.module.summary(this.table) }), { wide: true });
  }

  #draw() {
    const { table, hand } = this;
    const nextSeat = () => {
      this.seat = (this.seat + 1) % table.seats.length;
      this.#seek(this.#step);
    };
    const summary = { "data-act": "summary", onclick: () => this.#showSummary() };
    return h(
      "main.screen.at-table.replay",
      { key: "replay" },
      h(
        "header.bar",
        null,
        iconButton("back", tr("返回", "Back"), { "data-act": "back", onclick: this.leave }),
        h(
          "h1.bar-title",
          null,
          h("b", null, text(table.game.names)),
          h("span", null, tr(`回放 · 第${hand}局`, `Replay · Hand ${hand}`)),
        ),
        iconButton("user", tr("换个座位看", "Watch from the next seat"), {
          "data-act": "next-seat",
          onclick: nextSeat,
        }),
        this.record.complete && h("button.button.small", summary, tr("结算", "Summary")),
      ),
      table.module.draw(table),
      this.#transport(),
    );
  }

  #transport() {
    const step = this.#step;
    const oninput = (/** @type {Event} */ event) =>
      this.#seek(Number(/** @type {HTMLInputElement} */ (event.target).value));
    const toggle = { "data-act": "play", onclick: () => (this.#timer ? this.#seek(step) : this.#play()) };
    return h(
      "div.transport",
      null,
      iconButton("back", tr("上一步", "Step back"), {
        "data-act": "previous",
        disabled: step === 0,
        onclick: () => this.#seek(step - 1),
      }),
      this.#timer ? iconButton("pause", tr("暂停", "Pause"), toggle) : iconButton("play", tr("播放", "Play"), toggle),
      iconButton("next", tr("下一步", "Step on"), {
        "data-act": "next",
        disabled: step === this.last,
        onclick: () => this.#seek(step + 1),
      }),
      h("input", { type: "range", min: 0, max: this.last, value: step, "aria-label": tr("进度", "Step"), oninput }),
      h("output", null, `${step}/${this.last}`),
    );
  }
}
