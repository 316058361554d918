/** The account of a hand of 陕西打百分. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { facts, mark } from "../../core/widgets.js";
import { term } from "../../rulebook/term.js";
import { cardRow } from "../../table/hand.js";
import { cardInText, pokerCard, suitSign } from "../../table/poker.js";
import { section, sum, summarySheet, winningCard } from "../../table/summary.js";
import { finishedTrick } from "./middle.js";

/** @import {Table} from "../../table/table.js" */

const ALL_POINTS = 100;

/** @param {string[]} cards */
const tinyRow = (cards) => cardRow(cards, pokerCard, { size: "tiny" });

/** @param {Table} table */
export function summary(table) {
  const { declarer, contract, trump, called, points, multiple, last_trick, point_cards, buried } = table.view.summary;
  const cards = finishedTrick(table, table.view.winners.length - 1).map(({ card, won }) =>
    won ? winningCard(tinyRow([card]), tr("赢", "Won")) : tinyRow([card]),
  );
  return summarySheet(table, {
    above: [
      h("p.outcome", null, outcome(table)),
      facts([
        [term(table, "contract", tr("叫分", "Contract")), contract],
        [term(table, "trump", tr("主牌", "Trumps")), suitSign(trump)],
        called && [term(table, "called", tr("叫牌", "Called")), cardInText(called)],
        [term(table, "points", tr("闲家得分", "Defenders' points")), points],
        [term(table, "multiple", tr("倍数", "Multiple")), `×${multiple}`],
      ]),
    ],
    seat: (seat) => ({
      marks: [
        seat === declarer ? mark(term(table, "declarer", tr("庄家", "Declarer")), "red") : side(table, seat),
        seat === last_trick && mark(term(table, "last_trick", tr("赢最后一轮", "Last trick"))),
        pointsMark(table, seat),
      ],
      body: tinyRow(point_cards[seat]),
    }),
    below: h(
      "div.baifen-account",
      null,
      section(term(table, "points", tr("闲家捡的分", "What the defenders caught")), caught(table)),
      section(term(table, "contract", tr("庄家方最多能丢的分", "What the declarer could afford")), allowance(table)),
      section(term(table, "last_trick", tr("最后一轮", "The last trick")), h("div.row", null, cards)),
      section(term(table, "buried", tr("扣下的底牌（不计分）", "Buried cards (no points)")), tinyRow(buried)),
    ),
  });
}

/** Nothing until the sides are public, but for what the helper knows of itself. @param {Table} table @param {number} seat */
export function side(table, seat) {
  const { view, you } = table;
  if (seat === view.helper || (seat === you && view.helping))
    return mark(term(table, "helper", tr("帮手", "Helper")), "red");
  return view.defenders?.includes(seat) && mark(term(table, "defender", tr("闲家", "Defender")), "blue");
}

/** @param {Table} table @param {number} seat */
export function pointsMark(table, seat) {
  const won = table.view.seat_points?.[seat];
  return won > 0 && mark(term(table, "seat_points", tr(`${won}分`, `${won} pts`)), "gold");
}

/** @param {Table} table */
function caught(table) {
  /** @type {{defenders: number[], points: number}} */
  const { defenders, points } = table.view.summary;
  return sum([
    ...defenders.map((seat) => ({ label: h("bdi", null, table.name(seat)), value: table.view.seat_points[seat] })),
    { label: tr("合计", "Total"), value: points, op: "=" },
  ]);
}

/** @param {Table} table */
function allowance(table) {
  const { contract } = table.view.summary;
  return sum([
    { label: tr("全副牌的分", "Points in the deck"), value: ALL_POINTS },
    { label: term(table, "contract", tr("叫分", "Contract")), value: contract, op: "−" },
    { label: tr("最多能丢", "At most"), value: ALL_POINTS - contract, op: "=" },
  ]);
}

/** Why the hand has its title, and the title its multiple. @param {Table} table */
function outcome(table) {
  const { titles, contract, points, multiple, last_trick_kept, scores, declarer } = table.view.summary;
  const [title] = titles;
  const allowed = ALL_POINTS - contract;
  const underHalf = tr(`闲家得${points}分，不满50分`, `the defenders caught ${points}, fewer than 50`);
  const half = tr(`闲家得${points}分，满了50分`, `the defenders caught ${points}, which is 50 or more`);
  /** @type {Record<string, string>} */
  const reasons = {
    baofan: tr("闲家一分没得", "the defenders caught nothing"),
    baodi: tr(`闲家得${points}分，没超过${allowed}分`, `the defenders caught ${points}, no more than ${allowed}`),
    podi: tr(`闲家得${points}分，超过了${allowed}分`, `the defenders caught ${points}, more than ${allowed}`),
    fandi: half,
    koudi: underHalf,
    dakou: half,
  };
  const lastTrick = last_trick_kept
    ? tr("庄家方赢了最后一轮，", "The declarer's side won the last trick, and ")
    : tr("闲家赢了最后一轮，", "The defenders won the last trick, and ");
  const paid =
    scores[declarer] > 0
      ? tr(`庄家方赢${multiple}倍。`, `The declarer's side wins ${multiple}.`)
      : tr(`庄家方输${multiple}倍。`, `The declarer's side loses ${multiple}.`);
  const full = titles.includes("baifenzhuang") && [tr("按", "As a "), term(table, "baifenzhuang"), tr("算，", ": ")];
  return [lastTrick, reasons[title], tr("，是", ": "), term(table, title), tr("。", ". "), full, paid];
}
