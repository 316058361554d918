/** The account of a hand of 划水麻将. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { mark } from "../../core/widgets.js";
import { term } from "../../rulebook/term.js";
import { section, sum, summarySheet, winningCard } from "../../table/summary.js";
import { melds, tile, tileRow } from "./pieces.js";

/** @import {Table} from "../../table/table.js" */

/**
 * @typedef {object} Summary
 * @property {string[][]} hands
 * @property {string[]} wall
 * @property {string[]} titles
 * @property {number[]} scores
 * @property {string | null} tile
 * @property {number | null} discarder
 * @property {{seat: number, value: number, lines: {title: string, points: number}[]}[]} wins
 * @property {number[]} stacks
 * @property {boolean} next_big
 * @property {number[] | null} final
 */

const STARTING_STACK = 100;

/** @param {Table} table */
export function summary(table) {
  /** @type {Summary} */
  const { wall, next_big, final } = table.view.summary;
  const next = final
    ? tr("有人输光，本锅结束", "A stack is gone: the pot ends")
    : next_big && term(table, "dahu", tr("下一局是大胡", "The next hand is a big hand"));
  const notes = [table.view.prompts?.includes("outranked") && term(table, "outranked"), next];
  const sheet = summarySheet(table, {
    above: notes.map((note) => note && h("p.note.centred", null, note)),
    seat: (seat) => seatRow(table, seat),
    why: ({ why, owed, points }) => [
      term(table, why),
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
      seat === table.view.dealer && mark(term(table, "dealer", tr("庄", "Dealer")), "red"),
      win && mark(tr(`胡 ${win.value}分`, `Wins ${win.value}`), "gold"),
      seat === discarder && mark(term(table, "discarder", tr("放炮", "Gave the tile")), "blue"),
      mark(term(table, "stack", tr(`剩${stacks[seat]}分`, `Stack ${stacks[seat]}`))),
    ],
    body: [
      melds(table, seat),
      tileRow(table, concealed),
      win && winning && winningCard(tile(table, winning)),
      win && valueSum(table, win),
      matchSum(table, seat),
    ],
  };
}

/** What the win is owed. @param {Table} table @param {Summary["wins"][number]} win */
function valueSum(table, { lines, value }) {
  const payers = table.view.summary.discarder === null ? table.seats.length - 1 : 1;
  return sum([
    ...lines.map(({ title, points }) => ({ label: term(table, title), value: points })),
    (lines.length > 1 || payers === 1) && { label: tr("胡牌分", "Value of the win"), value, op: "=" },
    payers > 1 && { label: term(table, "zimo", tr("自摸，三家都付", "Self-draw: all pay")), value: payers, op: "×" },
    payers > 1 && { label: tr("胡牌应得", "Owed for the win"), value: value * payers, op: "=" },
  ]);
}

/** How the stack becomes the match's score: for the whole pot once it ends, and until then for this hand. @param {Table} table @param {number} seat */
function matchSum(table, seat) {
  /** @type {Summary} */
  const { scores, stacks, final } = table.view.summary;
  const base = Number(table.options.base ?? 1);
  const times = { label: term(table, "base", tr("基础", "Base")), value: base, op: /** @type {const} */ ("×") };
  if (final) {
    return sum([
      { label: term(table, "stack", tr("剩余分", "Stack")), value: stacks[seat] },
      { label: term(table, "pot", tr("入锅时的分", "Brought to the pot")), value: STARTING_STACK, op: "−" },
      base > 1 && { label: tr("本锅输赢", "Won or lost"), value: stacks[seat] - STARTING_STACK, op: "=" },
      base > 1 && times,
      { label: tr("总成绩", "Final score"), value: final[seat], op: "=" },
    ]);
  }
  if (base === 1 || scores[seat] === 0) return null;
  return sum([
    { label: tr("本局输赢", "This hand"), value: scores[seat] },
    times,
    { label: tr("计入总成绩", "Towards the final score"), value: scores[seat] * base, op: "=" },
  ]);
}
