/** The queue that shows what happened one step at a time, in a room and in a replay alike. */

import { soundStep } from "../talk/step-sounds.js";
import { LostChoices } from "./lost-choice.js";
import { drawInMotion } from "./motion.js";
import { beatFactor } from "./speed.js";
import { timedScenes } from "./steps.js";

/** @import {GameEvent} from "../core/types.js" */
/** @import {TimedScene} from "./steps.js" */
/** @import {Scene, Table} from "./table.js" */

/** A table that is this far behind when the next move arrives plays faster, until it has caught up. */
const HURRY_FROM_S = 3;
const HURRY_FACTOR = 0.6;
/** A table that is this far behind jumps to the present. */
const JUMP_FROM_S = 12;
const NOTICE_MS = 4000;

export class Playback {
  /** The calls of the last step that had any, for screen readers. */
  lastCall = "";
  /** @type {(TimedScene & {notice?: string | null})[]} */
  #queue = [];
  /** The newest frame. @type {Scene} */
  #present;
  /** @type {Animation[]} */
  #flights = [];
  #hurrying = false;
  #stepTimer = 0;
  #noticeTimer = 0;
  #onVisibility = () => document.hidden && this.table.playing && this.jump(this.#present);

  /**
   * @param {Table} table
   * @param {Scene} present shown at once
   * @param {() => void} onShown called whenever the table is given another scene, before that is drawn
   */
  constructor(table, present, onShown) {
    this.table = table;
    this.onShown = onShown;
    this.lostChoices = new LostChoices(table);
    this.#present = present;
    table.show(present);
    document.addEventListener("visibilitychange", this.#onVisibility);
  }

  dispose() {
    this.#endStep();
    clearTimeout(this.#noticeTimer);
    document.removeEventListener("visibilitychange", this.#onVisibility);
  }

  /** Play the frame that follows the last one, after whatever is still to be shown. @param {Scene} scene */
  play(scene) {
    const before = this.#present;
    const steps = timedScenes(this.table, before, scene);
    const moved = steps.some(({ seconds }) => seconds > 0);
    const behindS = moved ? beatFactor() * this.#queue.reduce((sum, { seconds }) => sum + seconds, 0) : 0;
    if (document.hidden || behindS > JUMP_FROM_S) {
      this.jump(scene);
      // No call is heard, but a player who is looking elsewhere still needs the chime for their turn.
      return soundStep(this.table, []);
    }
    this.#present = scene;
    this.#hurrying ||= behindS > HURRY_FROM_S;
    this.#queue.push({ ...steps[0], notice: this.lostChoices.explain(before, scene, moved) }, ...steps.slice(1));
    if (!this.table.playing) this.#advance();
    else this.#withdrawLapsedChoice();
  }

  /** Show this scene now, and drop what was still to be shown. @param {Scene} scene */
  jump(scene) {
    this.#endStep();
    this.#queue = [];
    this.#present = scene;
    this.lostChoices.forget();
    this.table.notice = null;
    this.#settle(scene.events);
  }

  #advance() {
    this.#endStep();
    const factor = beatFactor() * (this.#hurrying ? HURRY_FACTOR : 1);
    // A step that takes no time is not drawn, so the next one tells its events.
    /** @type {GameEvent[]} */
    const events = [];
    /** @type {GameEvent[]} */
    const heard = [];
    for (let step = this.#queue.shift(); step; step = this.#queue.shift()) {
      events.push(...step.scene.events);
      heard.push(...step.heard);
      if (step.notice) this.#notify(step.notice);
      const stepMs = step.seconds * factor * 1000;
      if (stepMs === 0) continue;
      this.#noteCalls(heard);
      this.#showStep({ ...step.scene, events }, stepMs, factor);
      return soundStep(this.table, heard);
    }
    this.#noteCalls(heard);
    // A call that is still flashing stays, if nothing has happened since.
    this.#settle(this.table.seq === this.#present.seq && !events.length ? this.table.events : events);
    soundStep(this.table, heard);
  }

  /** @param {Scene} scene @param {number} stepMs @param {number} factor */
  #showStep(scene, stepMs, factor) {
    const { table } = this;
    const { ask, legal, deadline, auto_at } = this.#present;
    // Several seats may be choosing at once, and one's move must not take the buttons from under another's finger.
    const stillAsked = table.legal.length > 0 && table.scene?.ask === ask;
    this.#stepTimer = setTimeout(() => this.#advance(), stepMs);
    document.documentElement.style.setProperty("--pace", String(factor));
    table.playing = true;
    table.show(stillAsked ? { ...scene, ask, legal, deadline, auto_at } : withoutChoice(scene));
    this.onShown();
    this.#flights = drawInMotion(() => table.redraw(), stepMs, factor);
  }

  /** Buttons that were kept through a step go as soon as their decision does. */
  #withdrawLapsedChoice() {
    const { table } = this;
    if (table.scene && table.legal.length > 0 && table.scene.ask !== this.#present.ask)
      table.show(withoutChoice(table.scene));
  }

  /** @param {GameEvent[]} events */
  #settle(events) {
    this.#hurrying = false;
    this.table.playing = false;
    this.table.show({ ...this.#present, events });
    this.onShown();
    this.table.redraw();
  }

  #endStep() {
    clearTimeout(this.#stepTimer);
    for (const flight of this.#flights.splice(0)) flight.cancel();
  }

  /** @param {GameEvent[]} events */
  #noteCalls(events) {
    const { table } = this;
    const calls = events.flatMap(({ say, seat }) =>
      say ? [`${seat === undefined ? "" : table.name(seat)} ${table.word(say)}`] : [],
    );
    if (calls.length) this.lastCall = calls.join("; ");
  }

  /** @param {string} notice */
  #notify(notice) {
    this.table.notice = notice;
    clearTimeout(this.#noticeTimer);
    this.#noticeTimer = setTimeout(() => {
      this.table.notice = null;
      this.table.redraw();
    }, NOTICE_MS);
  }
}

/** @param {Scene} scene @returns {Scene} */
function withoutChoice(scene) {
  return { ...scene, legal: [], deadline: undefined, view: { ...scene.view, prompts: undefined } };
}
