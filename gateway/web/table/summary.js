/** The parts of a hand's summary (小结算). */

import { h } from "../core/dom.js";
import { signed, text, tr } from "../core/i18n.js";
import { avatar, mark, points } from "../core/widgets.js";
import { isSwitch, shownOptions } from "../lobby/terms.js";
import { term } from "../rulebook/term.js";

/** @import {Child} from "../core/dom.js" */
/** @import {Table} from "./table.js" */

/** @typedef {{from: number, to: number, points: number, why: string}} Payment */

/**
 * The usual summary: titles, the game's own account, a row for each seat with its score, the payments, and the
 * room's options.
 * @param {Table} table
 * @param {object} parts
 * @param {Child} [parts.above]
 * @param {(seat: number) => {marks?: Child, body?: Child}} parts.seat
 * @param {Child} [parts.below]
 * @param {(payment: any) => Child} [parts.why] a payment's reason; by default the word for its `why`
 */
export function summarySheet(table, { above, seat, below, why = (payment) => term(table, payment.why) }) {
  /** @type {{titles?: string[], scores: number[], payments?: Payment[]}} */
  const { titles = [], scores, payments = [] } = table.view.summary;
  const rows = table.seats.map((who, index) => {
    const { marks, body } = seat(index);
    return h(
      "li.result",
      { class: index === table.you && "mine" },
      who && avatar(who),
      h("div.result-name", null, h("bdi.name", null, table.name(index)), marks),
      h("div.result-body", null, body, ledger(payments, index, scores[index])),
      points(scores[index]),
    );
  });
  return h(
    "div.summary",
    null,
    h(
      "div.titles",
      null,
      [...new Set(titles)].map((title) => mark(term(table, title), "gold")),
    ),
    above,
    h("ul.results", null, rows),
    below,
    payments.length > 0 &&
      section(term(table, "payments", tr("计分明细", "Payments")), paymentList(table, payments, why)),
    roomOptions(table),
  );
}

/**
 * @typedef {object} Step
 * @property {Child} label
 * @property {number} value
 * @property {"+" | "−" | "×" | "÷" | "=" | "→"} [op] by default `+`. `=` is a subtotal, and `→` replaces the running
 *   value, as a cap or a conversion does. `÷` rounds down.
 */

/**
 * A sum, one step to a line, as on a receipt. The first step starts it, and the last is usually an `=`.
 * @param {(Step | false | null | undefined)[]} steps
 */
export function sum(steps) {
  const lines = steps
    .flatMap((step) => (step ? [step] : []))
    .map(({ label, value, op = "+" }, index) =>
      h(
        "li",
        { class: op === "=" && "total" },
        h("span.step-label", null, label),
        h("span.step-op", null, index > 0 && op),
        h("b.step-value", null, String(value).replace("-", "−")),
      ),
    );
  return h("ol.sum", null, lines);
}

/** The card that won the hand, ringed and labelled. @param {Child} face @param {Child} [label] one short word */
export function winningCard(face, label = tr("胡", "Win")) {
  return h("span.winning-card", null, face, h("span.winning-label", null, label));
}

/** A seat's payments in and out, where there are several and they make its score. @param {Payment[]} payments @param {number} seat @param {number} score */
function ledger(payments, seat, score) {
  const own = payments.flatMap(({ from, to, points }) => (to === seat ? [points] : from === seat ? [-points] : []));
  const amounts = own.filter((amount) => amount !== 0);
  if (amounts.length < 2 || amounts.reduce((total, amount) => total + amount) !== score) return null;
  return h("p.ledger", null, `${amounts.map(signed).join(" ")} = ${signed(score)}`);
}

/** @param {Table} table */
function roomOptions(table) {
  const chosen = shownOptions(table.game, table.options).flatMap((option) => {
    const choice = option.choices.find(({ value }) => value === table.options[option.key]);
    if (!choice) return [];
    const setting = isSwitch(option) && choice.value ? [] : [text(choice.label)];
    const words = [text(option.label), ...setting].join(tr("：", ": "));
    return [h("li", null, term(table, `option:${option.key}`, words))];
  });
  return (
    chosen.length > 0 && section(tr("本房间玩法", "This room's options"), h("ul.terms.room-options", null, chosen))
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
