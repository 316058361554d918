/** The account of a hand of 划水麻将. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { mark } from "../../core/widgets.js";
import { section, summarySheet } from "../../table/summary.js";
import { melds, tile, tileRow } from "./pieces.js";

/** @import {Table} from "../../table/table.js" */

/**
 * @typedef {object} Summary
 * @property {string[][]} hands
 * @property {string[]} wall
 * @property {string | null} tile
 * @property {number | null} discarder
 * @property {{seat: number, value: number, lines: {title: string, points: number}[]}[]} wins
 * @property {number[]} stacks
 * @property {boolean} next_big
 * @property {number[] | null} final
 */

/** @param {Table} table */
export function summary(table) {
  /** @type {Summary} */
  const { wall, next_big, final } = table.view.summary;
  const next = final
    ? tr("有人输光，本锅结束", "A stack is gone: the pot ends")
    : next_big && tr("下一局是大胡", "The next hand is a big hand");
  const sheet = summarySheet(table, {
    above: next && h("p.note.centred", null, next),
    seat: (seat) => seatRow(table, seat),
    why: ({ why, owed, points }) => [
      table.word(why),
      owed !== points && tr(`（应付${owed}，分不够）`, ` (owed ${owed}; the stack ran out)`),
    ],
  });
  const undrawn =
    wall.length > 0 && section(tr(`牌墙剩${wall.length}张`, `${wall.length} left in the wall`), tileRow(table, wall));
  return h("div.stack.huashui-summary", null, sheet, undrawn);
}

/** @param {Table} table @param {number} seat */
function seatRow(table, seat) {
  /** @type {Summary} */
  const { hands, wins, tile: winning, discarder, stacks } = table.view.summary;
  const win = wins.find((one) => one.seat === seat);
  const concealed = [...hands[seat]];
  // A self-drawn tile is in the hand; it is shown apart, as a claimed one is.
  if (win && winning && discarder === null) concealed.splice(concealed.indexOf(winning), 1);
  return {
    marks: [
      seat === table.view.dealer && mark(tr("庄", "Dealer"), "red"),
      win && mark(tr(`胡 ${win.value}分`, `Wins ${win.value}`), "gold"),
      seat === discarder && mark(tr("放炮", "Gave the tile"), "blue"),
      mark(tr(`剩${stacks[seat]}分`, `Stack ${stacks[seat]}`)),
    ],
    body: [
      melds(table, seat),
      tileRow(table, concealed),
      win && winning && h("span.winning", { title: tr("胡的牌", "The winning tile") }, tile(table, winning)),
      win && h("p.lines", null, win.lines.map((line) => `${table.word(line.title)} ${line.points}`).join(" + ")),
    ],
  };
}
