/** The account of a hand of 捉老麻子. */

import { tr } from "../../core/i18n.js";
import { mark } from "../../core/widgets.js";
import { term } from "../../rulebook/term.js";
import { cardRow } from "../../table/hand.js";
import { pokerCard } from "../../table/poker.js";
import { summarySheet, winningCard } from "../../table/summary.js";
import { facesOf } from "./plays.js";

/** @import {Payment} from "../../table/summary.js" */
/** @import {Table} from "../../table/table.js" */

/** @param {string[]} cards */
const tinyRow = (cards) => cardRow(cards, pokerCard, { size: "tiny" });

/** @param {Table} table */
export function summary(table) {
  const { view } = table;
  /** @type {{winner: number, hands: string[][], caught: {seat: number, title: string}[]}} */
  const { winner, hands, caught } = view.summary;
  return summarySheet(table, {
    seat: (seat) => ({
      marks: [
        seat === winner
          ? mark(term(table, "win", tr("先出完", "Out first")), "gold")
          : mark(term(table, "cards_left", tr(`剩${hands[seat].length}张`, `${hands[seat].length} left`))),
        caught.filter((one) => one.seat === seat).map((one) => mark(term(table, one.title), "red")),
      ],
      body:
        seat === winner
          ? winningCard(tinyRow(facesOf(view, view.plays.length - 1)), tr("出完", "Out"))
          : tinyRow(hands[seat]),
    }),
    why: (payment) => [term(table, payment.why), working(table, payment)],
  });
}

/** How a payment comes to its points. @param {Table} table @param {Payment} payment */
function working({ view }, payment) {
  const { from, to, points, why } = payment;
  if (why === "cards_left" || why === "caught") {
    const left = view.summary.hands[from].length;
    return tr(` ${left}张 × ${points / left}`, ` ${left} × ${points / left}`);
  }
  if (why === "lone_three" && from === view.summary.winner) return tr(" 两家平分", ", shared by both");
  if (why !== "bomb") return null;
  /** @type {Payment[]} */
  const alike = view.summary.payments.filter(
    (/** @type {Payment} */ one) => one.why === why && one.from === from && one.to === to,
  );
  /** @type {import("./plays.js").View["bombs"]} */
  const bombs = view.bombs;
  const { rank } = bombs.filter((bomb) => bomb.seat === to && !bomb.void && !bomb.beaten)[alike.indexOf(payment)];
  return ` (${rank})`;
}
