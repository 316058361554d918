/** The coach of a practice room. It stands in the bar, and says what the lifted cards or its own choice would do. */

import { Refused } from "../core/api.js";
import { closeDialog, openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { mark } from "../core/widgets.js";
import { sameMove } from "../table/table.js";

/** @import {Explained} from "../core/types.js" */
/** @import {Table} from "../table/table.js" */
/** @import {Room} from "./room.js" */

export const stylesheet = new URL("../styles/advice.css", import.meta.url);

export class Coach {
  /** The decision that was last asked about. @type {number | null | undefined} */
  #ask;
  /** Its own choice first. @type {Explained[]} */
  #choices = [];

  /** @param {Room} room */
  constructor(room) {
    this.room = room;
  }

  /** Call it whenever the table is given another scene. @param {Table} table */
  async update(table) {
    const ask = table.legal.length ? table.scene?.ask : undefined;
    if (ask === this.#ask) return;
    [this.#ask, this.#choices] = [ask, []];
    closeDialog("coach");
    if (ask === undefined) return;
    try {
      const answer = await table.host.request?.({ t: "coach" });
      if (answer.ask === this.#ask) this.#choices = answer.choices;
      table.redraw();
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
    }
  }

  /** @param {Table} table */
  line(table) {
    if (!this.#choices.length) return null;
    const lifted = this.#lifted(table);
    const choice = lifted ?? this.#choices[0];
    const lead = choice === this.#choices[0] ? tr("建议", "Try") : tr("如果", "If");
    return h(
      "button.advice-line",
      { "data-act": "coach", "aria-live": "polite", onclick: () => this.#showAll(table) },
      h("span", null, mark(lead, choice === this.#choices[0] ? "gold" : "blue"), h("b", null, text(choice.label))),
      h("span.does", null, text(choice.does)),
      icon("next"),
    );
  }

  /** @param {Table} table */
  #lifted(table) {
    const cards = table.picked().map((card) => table.module.nameInMove?.(card) ?? card);
    const fitting = this.#choices.filter(({ move }) => cards.length && sameMove(move, { ...move, cards }));
    return this.#choices.find(({ move }) => table.isHinted(move) && (!cards.length || !fitting.length)) ?? fitting[0];
  }

  /** @param {Table} table */
  #showAll(table) {
    /** @param {Explained} choice @param {number} place */
    const row = ({ move, label, does }, place) => {
      const onclick = () => {
        closeDialog("coach");
        table.suggest(move);
      };
      const name = h("b", null, text(label), " ", place === 0 && mark(tr("建议", "Advised"), "gold"));
      const words = h("div", null, name, h("p.note", null, text(does)));
      return h("li", null, h("button.line", { "data-act": "choice", onclick }, words, icon("next")));
    };
    openDialog("coach", () => ({
      title: tr("教练：每种打法", "Coach: your choices"),
      body: h("ul.list", null, this.#choices.map(row)),
    }));
  }
}
