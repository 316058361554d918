/** The parts of a hand's summary (小结算). */

import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { avatar, mark, points } from "../core/widgets.js";

/** @import {Child} from "../core/dom.js" */
/** @import {Table} from "./table.js" */

/** @typedef {{from: number, to: number, points: number, why: string}} Payment */

/**
 * The usual summary: titles, the game's own account, a row for each seat with its score, and the payments.
 * @param {Table} table
 * @param {object} parts
 * @param {Child} [parts.above]
 * @param {(seat: number) => {marks?: Child, body?: Child}} parts.seat
 * @param {Child} [parts.below]
 * @param {(payment: any) => Child} [parts.why] a payment's reason; by default the word for its `why`
 */
export function summarySheet(table, { above, seat, below, why = (payment) => table.word(payment.why) }) {
  /** @type {{titles?: string[], scores: number[], payments?: Payment[]}} */
  const { titles = [], scores, payments = [] } = table.view.summary;
  const rows = table.seats.map((who, index) => {
    const { marks, body } = seat(index);
    return h(
      "li.result",
      { class: index === table.you && "mine" },
      who && avatar(who),
      h("div.result-name", null, h("bdi.name", null, table.name(index)), marks),
      h("div.result-body", null, body),
      points(scores[index]),
    );
  });
  return h(
    "div.summary",
    null,
    h(
      "div.titles",
      null,
      [...new Set(titles)].map((title) => mark(table.word(title), "gold")),
    ),
    above,
    h("ul.results", null, rows),
    below,
    payments.length > 0 && section(tr("计分明细", "Payments"), paymentList(table, payments, why)),
  );
}

/** A headed part of a summary. @param {Child} heading @param {Child[]} body */
export function section(heading, ...body) {
  return h("section.part", null, h("h3", null, heading), body);
}

/** @param {Table} table @param {Payment[]} payments @param {(payment: Payment) => Child} why */
function paymentList(table, payments, why) {
  /** @param {Payment} payment */
  const line = (payment) =>
    h(
      "li",
      null,
      h(
        "span.payer",
        null,
        h("bdi.name", null, table.name(payment.from)),
        "→",
        h("bdi.name", null, table.name(payment.to)),
      ),
      h("span.why", null, why(payment)),
      h("b", null, payment.points),
    );
  return h("ul.payments", null, payments.map(line));
}
