/** The dialogs that look back: the kitty, and the hand so far. */

import { openDialog } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { term } from "../../rulebook/term.js";
import { cardRow } from "../../table/hand.js";
import { cardInText, pokerCard } from "../../table/poker.js";
import { section } from "../../table/summary.js";
import { bidWord } from "./middle.js";

/** @import {Child} from "../../core/dom.js" */
/** @import {Table} from "../../table/table.js" */

/** @param {Table} table */
export function showKitty(table) {
  const { kitty, buried } = table.view;
  openDialog("kitty", () => ({
    title: tr("底牌", "The kitty"),
    body: h(
      "div.stack",
      null,
      section(tr("拿到的", "Picked up"), cardRow(kitty, pokerCard, { size: "medium" })),
      buried.length > 0 && section(tr("扣下的", "Buried"), cardRow(buried, pokerCard, { size: "medium" })),
    ),
  }));
}

/** Every bid, every finished trick, and the point cards that each seat has won. @param {Table} table */
export function showRecord(table) {
  openDialog("record", () => {
    /** @type {{bids: {seat: number, do: string}[], winners?: number[], played: string[][], point_cards?: string[][]}} */
    const { bids, winners = [], played, point_cards } = table.view;
    /** @param {Child} label @param {(seat: number) => Child} cell */
    const row = (label, cell) =>
      h(
        "tr",
        null,
        h("th", { scope: "row" }, label),
        table.seats.map((_, seat) => h("td", null, cell(seat))),
      );
    const bidsOf = (/** @type {number} */ seat) =>
      bids.filter((bid) => bid.seat === seat).map((bid) => h("div", null, term(table, bidWord(bid))));
    const tricks = winners.map((winner, trick) =>
      row(trick + 1, (seat) => h("span", { class: seat === winner && "took" }, cardInText(played[seat][trick]))),
    );
    return {
      title: tr("本局记录", "This hand so far"),
      body: h(
        "table.hands.tricks",
        null,
        h(
          "tr",
          null,
          h("td"),
          table.seats.map((_, seat) => h("th.name", null, h("bdi", null, table.name(seat)))),
        ),
        row(term(table, "bid", tr("叫分", "Bids")), bidsOf),
        point_cards &&
          row(term(table, "point_cards", tr("分牌", "Points")), (seat) => point_cards[seat].map(cardInText)),
        tricks.reverse(),
      ),
    };
  });
}
