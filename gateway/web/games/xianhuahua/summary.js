/** The account of a hand of 掀花花. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { mark } from "../../core/widgets.js";
import { summarySheet } from "../../table/summary.js";
import { shortRow } from "./cards.js";

/** @import {Child} from "../../core/dom.js" */
/** @import {Table} from "../../table/table.js" */

/**
 * @typedef {object} Winner
 * @property {number} seat
 * @property {number} value
 * @property {string} why
 * @property {{title: string, kind: string, chips: number}[]} lines
 * @property {number | null} ci_count
 * @property {number | null} covered_by
 * @property {number | null} basic
 */

/** @type {Record<string, [string, string]>} */
const ENDINGS = {
  grab: ["抢赐，不用打就赢", "Grabbed before any play"],
  fold: ["扣牌结算", "Settled by a fold"],
  full: ["十六张已占满", "All sixteen cards were claimed"],
  empty: ["领出的人没有牌了", "The player on lead had no cards left"],
};

/** @param {Table} table */
export function summary(table) {
  const sheet = summarySheet(table, {
    above: h("p.note.centred", null, tr(...ENDINGS[table.view.summary.end])),
    seat: (seat) => seatRow(table, seat),
  });
  return h("div.xianhuahua-summary", null, sheet);
}

/** @param {Table} table @param {number} seat */
function seatRow(table, seat) {
  /** @type {{hands: string[][], discards: string[][], claimed: number[], claimed_plays: string[][][], winners: Winner[]}} */
  const { hands, discards, claimed, claimed_plays, winners } = table.view.summary;
  const winner = winners.find((one) => one.seat === seat);
  /** @param {string} label @param {Child[]} rows */
  const line = (label, rows) =>
    rows.some(Boolean) && h("div.shown-cards", null, h("small", null, label), h("div.plays", null, rows));
  return {
    marks: [
      seat === table.view.dealer && mark(tr("头家", "Dealer"), "red"),
      mark(tr(`占${claimed[seat]}张`, `${claimed[seat]} claimed`)),
      winner && mark(tr(`${winner.value}芯子`, `${winner.value} chips`), "gold"),
    ],
    body: [
      winner && reckoning(table, winner).map((words) => h("p.reckoning", null, words)),
      line(
        tr("占牌", "Won"),
        claimed_plays[seat].map((play) => shortRow(table, play)),
      ),
      line(tr("手牌", "Held"), [shortRow(table, hands[seat])]),
      line(tr("紧牌", "Shed"), [shortRow(table, discards[seat])]),
    ],
  };
}

/** How the winner's value comes about, a sum a line. @param {Table} table @param {Winner} winner */
function reckoning(table, { seat, value, why, lines, ci_count, covered_by, basic }) {
  /** @param {string[]} kinds */
  const terms = (...kinds) =>
    lines.filter(({ kind }) => kinds.includes(kind)).map(({ title, chips }) => `${table.word(title)} ${chips}`);
  if (why === "wiped") return [table.word("wiped")];
  if (why === "grab") return [`${terms("grab")} × 2 = ${value}`];
  if (ci_count === null) return [`${terms("base", "pattern", "lift", "special").join(" + ")} = ${value}`];
  const cards = `${tr("占牌", "Cards")} ${table.view.summary.claimed[seat]}`;
  const sums = [
    `${[cards, ...terms("pattern", "lift")].join(" + ")} → ${tr(`按${ci_count}张算`, `counts as ${ci_count}`)}`,
    `${[`${terms("base")} × 2`, ...terms("special")].join(" + ")} = ${value}`,
  ];
  if (covered_by === null) return sums;
  const lifter = table.name(covered_by);
  return [
    ...sums,
    tr(
      `${lifter}掀赐包赐，另一家只付基本芯子${basic}`,
      `${lifter} lifted and covers the ci; the other pays the basic ${basic}`,
    ),
  ];
}
