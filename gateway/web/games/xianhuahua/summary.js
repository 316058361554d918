/** The account of a hand of 掀花花. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { mark } from "../../core/widgets.js";
import { term } from "../../rulebook/term.js";
import { sum, summarySheet, winningCard } from "../../table/summary.js";
import { ENOUGH, shortRow } from "./cards.js";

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

const CI = 11;
const ENOUGH_CHIPS = 2;

/** @type {Record<string, [string, string]>} */
const ENDINGS = {
  grab: ["抢赐，不用打就赢", "Grabbed before any play"],
  fold: ["扣牌结算", "Settled by a fold"],
  full: ["十六张已占满", "All sixteen cards were claimed"],
  empty: ["领出的人没有牌了", "The player on lead had no cards left"],
};

/** @param {Table} table */
export function summary(table) {
  const { end } = table.view.summary;
  const sheet = summarySheet(table, {
    above: h("p.note.centred", null, term(table, end === "grab" ? end : "settle", tr(...ENDINGS[end]))),
    seat: (seat) => seatRow(table, seat),
  });
  return h("div.xianhuahua-summary", null, sheet);
}

/** @param {Table} table @param {number} seat */
function seatRow(table, seat) {
  /** @type {{hands: string[][], discards: string[][], claimed: number[], claimed_plays: string[][][], winners: Winner[]}} */
  const { hands, discards, claimed, claimed_plays, winners } = table.view.summary;
  const winner = winners.find((one) => one.seat === seat);
  const held = shortRow(table, hands[seat]);
  /** @param {Child} label @param {Child[]} rows */
  const line = (label, rows) =>
    rows.some(Boolean) && h("div.shown-cards", null, h("small", null, label), h("div.plays", null, rows));
  return {
    marks: [
      seat === table.view.dealer && mark(term(table, "dealer", tr("头家", "Dealer")), "red"),
      mark(term(table, "claimed", tr(`占${claimed[seat]}张`, `${claimed[seat]} claimed`))),
      !winner && winners.length > 0 && mark(term(table, "short", tr("不够牌", "Short")), "blue"),
      winner && mark(term(table, "chips", tr(`${winner.value}芯子`, `${winner.value} chips`)), "gold"),
    ],
    body: [
      line(term(table, "claim", tr("占牌", "Won")), claimedPlays(table, claimed_plays[seat])),
      line(tr("手牌", "Held"), [winner?.why === "grab" ? winningCard(held, tr("抢", "Grab")) : held]),
      line(term(table, "discard", tr("紧牌", "Shed")), [shortRow(table, discards[seat])]),
      winner && reckoning(table, winner),
    ],
  };
}

/** The play that made enough, and any that made a ci, is marked. @param {Table} table @param {string[][]} plays */
function claimedPlays(table, plays) {
  return plays.map((play, index) => {
    const before = plays.slice(0, index).flat().length;
    const reaches = (/** @type {number} */ count) => before < count && before + play.length >= count;
    const row = shortRow(table, play);
    if (reaches(CI)) return winningCard(row, tr("赐", "Ci"));
    return reaches(ENOUGH) ? winningCard(row, tr("够", "Enough")) : row;
  });
}

/** How the winner's value comes about. @param {Table} table @param {Winner} winner */
function reckoning(table, winner) {
  const { value, why, ci_count } = winner;
  if (why === "wiped") return h("p.reckoning", null, term(table, "wiped"));
  const total = { label: term(table, "chips", tr("芯子", "Chips")), value, op: /** @type {const} */ ("=") };
  if (why === "grab") {
    const doubled = term(table, "grab", tr("抢赐翻倍", "A grab pays double"));
    return sum([...chips(table, winner, "grab"), { label: doubled, value: 2, op: "×" }, total]);
  }
  if (ci_count === null) return sum([...chips(table, winner, "base", "pattern", "lift", "special"), total]);
  return [sum([...ciSteps(table, winner, ci_count), total]), coverSums(table, winner)];
}

/** @param {Table} table @param {Winner} winner @param {string[]} kinds */
function chips(table, { lines }, ...kinds) {
  return lines
    .filter(({ kind }) => kinds.includes(kind))
    .map(({ title, chips }) => ({ label: term(table, title), value: chips }));
}

/** @param {Table} table @param {Winner} winner @param {number} count @returns {Parameters<typeof sum>[0]} */
function ciSteps(table, winner, count) {
  const cards = {
    label: term(table, "claimed", tr("占牌张数", "Cards claimed")),
    value: table.view.summary.claimed[winner.seat],
  };
  const counted = [cards, ...chips(table, winner, "pattern", "lift")];
  const whole = counted.reduce((total, step) => total + step.value, 0);
  const [{ value: single }] = chips(table, winner, "base");
  const specials = chips(table, winner, "special");
  return [
    ...counted,
    counted.length > 1 && { label: term(table, "ci_count", tr("赐牌张数", "Count of the ci")), value: whole, op: "=" },
    whole > count && { label: tr(`最多按${count}张算`, `It counts as ${count} at most`), value: count, op: "→" },
    { label: term(table, "ci", tr("赐牌起算，减去", "A ci's count starts above")), value: count - single, op: "−" },
    { label: term(table, "ci", tr("赐牌芯子", "Chips of the ci")), value: single, op: "=" },
    { label: term(table, "ci", tr("赐牌翻倍", "A ci pays double")), value: 2, op: "×" },
    specials.length > 0 && { label: tr("小计", "Subtotal"), value: 2 * single, op: "=" },
    ...specials,
  ];
}

/** What each opponent pays when only one of them lifted a ci. @param {Table} table @param {Winner} winner */
function coverSums(table, winner) {
  const { seat, value, covered_by, basic } = winner;
  if (covered_by === null || basic === null) return null;
  const other = table.seats.findIndex((_, one) => one !== seat && one !== covered_by);
  /** @param {number} payer @param {string} id */
  const pays = (payer, id) => [h("bdi.name", null, table.name(payer)), tr("付：", " pays: "), term(table, id)];
  return [
    sum([
      { label: term(table, "goupai"), value: ENOUGH_CHIPS },
      ...chips(table, winner, "pattern", "special"),
      { label: pays(other, "basic"), value: basic, op: "=" },
    ]),
    sum([
      { label: term(table, "chips", tr("芯子", "Chips")), value },
      { label: tr("两家的份", "Both opponents' shares"), value: 2, op: "×" },
      { label: term(table, "basic"), value: basic, op: "−" },
      { label: pays(covered_by, "bao_ci"), value: 2 * value - basic, op: "=" },
    ]),
  ];
}
