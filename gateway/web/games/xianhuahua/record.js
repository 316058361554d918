/** The dialog that lists what has been played in the hand so far. */

import { openDialog } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { term } from "../../rulebook/term.js";
import { section } from "../../table/summary.js";
import { shortRow } from "./cards.js";

/** @import {Child} from "../../core/dom.js" */
/** @import {Table} from "../../table/table.js" */
/** @import {View} from "./cards.js" */

/** @param {Table} table */
export function showRecord(table) {
  openDialog("record", () => {
    /** @type {View} */
    const { trick, beaten, discards, cut = [], lifts = [], squeezes = [] } = table.view;
    /** @param {number} seat @param {Child} deed */
    const line = (seat, deed) => h("li", null, h("bdi.name", null, table.name(seat)), deed);
    /** @param {Child} heading @param {Child[]} lines */
    const log = (heading, lines) => lines.length > 0 && section(heading, h("ol.log", null, lines));
    const parts = [
      discards.length > 0 && section(tr("我紧的牌", "My discards"), shortRow(table, discards)),
      log(
        tr("这一轮", "The latest trick"),
        trick.map(({ seat, cards = [] }) => line(seat, shortRow(table, cards) || term(table, "skip"))),
      ),
      beaten.length > 0 && section(tr("被吃掉的牌", "Beaten cards"), shortRow(table, beaten)),
      log(
        term(table, "lift"),
        lifts.map(({ seat, against }) => line(seat, tr(`掀了${table.name(against)}`, `lifted ${table.name(against)}`))),
      ),
      log(
        term(table, "squeeze"),
        squeezes.map((seat) => line(seat, null)),
      ),
      log(
        term(table, "cut", tr("定庄", "The cut")),
        cut.map((card, seat) => line(seat, shortRow(table, [card]))),
      ),
    ];
    const body = parts.some(Boolean) ? parts : h("p.lead", null, tr("还没有记录", "Nothing has been played yet"));
    return { title: tr("本局记录", "This hand so far"), body: h("div.stack.xianhuahua-record", null, body) };
  });
}
