/** One sentence in the middle of the table that says what has just happened, and what follows from it. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { term } from "../../rulebook/term.js";
import { CLAIMABLE, ENOUGH } from "./cards.js";

/** @import {Child} from "../../core/dom.js" */
/** @import {Table} from "../../table/table.js" */
/** @import {View} from "./cards.js" */

/** @typedef {[id: string, heading: string, ...sentence: Child[]]} Line */

/** It is read from the view, so it is still there after a reload. @param {Table} table */
export function commentary(table) {
  const line = lineOf(table);
  if (!line) return null;
  const [id, heading, ...sentence] = line;
  return h(
    "p.commentary",
    { "data-about": id, "aria-live": "polite" },
    h("b", null, term(table, id, heading)),
    sentence,
  );
}

/** @param {Table} table @returns {Line | null} */
function lineOf(table) {
  /** @type {View} */
  const { phase, trick, folded, bound, cut, summary } = table.view;
  if (summary?.end === "grab")
    return [
      "grab",
      table.word("grab"),
      ...named(table, summary.winners[0].seat, "起手成牌，不用打就赢", " wins on the deal"),
    ];
  if (phase === "squeeze" || (bound && !folded)) return squeezeLine(table);
  if (folded) return bound ? liftLine(table) : foldLine(table, folded);
  if (phase === "follow") return beatLine(table);
  if (trick.length) return claimLine(table);
  return cut ? cutLine(table) : dealerLine(table);
}

/** A seat's name, and the words after it. @param {Table} table @param {number} seat @param {string} zh @param {string} en */
function named(table, seat, zh, en) {
  return [h("bdi.name", null, table.name(seat)), tr(zh, en)];
}

/** @param {Table} table @returns {Line} */
function cutLine(table) {
  /** @type {View} */
  const { dealer, cut_points = [] } = table.view;
  const heading = tr("定庄", "The cut");
  if (dealer === null)
    return ["cut", heading, tr("每人抽一张，点数最大的先出", "Each draws a card; most points leads")];
  const tied = cut_points.filter((points) => points === cut_points[dealer]).length > 1;
  const words = tied
    ? named(table, dealer, "同点数里最后抽，是头家，先出牌", " drew last of the tied, and leads")
    : named(table, dealer, "点数最大，是头家，先出牌", " has most points, and leads");
  return ["cut", heading, ...words];
}

/** @param {Table} table @returns {Line} */
function dealerLine(table) {
  return [
    "lead",
    tr("先出", "Lead"),
    ...named(table, table.view.dealer, "轮到做头家，先出牌", " deals this hand, and leads"),
  ];
}

/** @param {Table} table @returns {Line} */
function beatLine(table) {
  /** @type {View} */
  const { trick } = table.view;
  const plays = trick.filter(({ cards }) => cards?.length);
  const { seat } = plays[plays.length - 1];
  return plays.length > 1
    ? [
        "must_beat",
        tr("吃牌", "Beaten"),
        ...named(table, seat, "现在最大，能吃的必须吃", " is on top; whoever can must beat it"),
      ]
    : ["lead", tr("先出", "Lead"), ...named(table, seat, "出牌，能吃的必须吃", " leads; whoever can must beat it")];
}

/** @param {Table} table @returns {Line} */
function claimLine(table) {
  /** @type {View} */
  const { trick, phase, total } = table.view;
  const { seat, cards = [] } = trick.filter((turn) => turn.cards?.length).reverse()[0];
  const count = cards.length;
  const ending =
    total === CLAIMABLE ? ["十六张占满，结算", "all 16 are claimed"] : ["没有牌了，结算", "no cards left, so it ends"];
  const [zh, en] = phase === "over" ? ending : ["接着先出", "and leads next"];
  return ["claimed", table.word("claim"), ...named(table, seat, `最大，占${count}张，${zh}`, ` wins ${count}, ${en}`)];
}

/** @param {Table} table @param {number[]} folded @returns {Line} */
function foldLine(table, folded) {
  /** @type {View} */
  const { phase, claimed } = table.view;
  const heading = table.word("fold");
  const drawn = claimed.every((count) => count < ENOUGH);
  if (phase !== "over") {
    const words = drawn
      ? named(table, folded[0], "提议和局：都扣就和，有人掀就接着打", " offers a draw; one lift and play goes on")
      : named(
          table,
          folded[0],
          "提议结算：都扣就算芯子，有人掀就接着打",
          " offers to settle; one lift and play goes on",
        );
    return ["fold", heading, ...words];
  }
  if (folded.length === 1)
    return ["fold", heading, ...named(table, folded[0], "已是赐牌，扣牌不能掀", " has a ci, so nobody may lift")];
  return [
    "fold",
    heading,
    drawn
      ? tr("三家都扣，没人够牌，和局", "All fold and nobody has enough: a draw")
      : tr("三家都扣，算芯子", "All fold: chips are counted"),
  ];
}

/** @param {Table} table @returns {Line} */
function liftLine(table) {
  /** @type {View} */
  const { lifts = [] } = table.view;
  const { seat, against } = lifts[lifts.length - 1];
  const words = [
    ...named(table, seat, "不同意结算，", " refuses, so "),
    ...named(table, against, "必须接着出", " must lead"),
  ];
  return ["lift", table.word("lift"), ...words];
}

/** @param {Table} table @returns {Line} */
function squeezeLine(table) {
  /** @type {View} */
  const { squeezes = [], total } = table.view;
  const room = CLAIMABLE - total;
  const seat = squeezes[squeezes.length - 1];
  return [
    "squeeze",
    tr("紧牌", "Squeeze"),
    ...named(table, seat, `让另两家只留${room}张，再先出`, ` cuts the others to ${room}, then leads`),
  ];
}
