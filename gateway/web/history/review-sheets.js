/** A review's dialogs: the whole hand, one decision, and the answer to another try. */

import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { signed, text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { mark } from "../core/widgets.js";
import { sameMove } from "../table/table.js";
import { chart } from "./review-chart.js";

/** @import {Explained, Move} from "../core/types.js" */
/** @import {Review} from "./review.js" */
/** @typedef {Explained & {value: number, error: number}} Valued */
/** @typedef {{step: number, legal: Move[], move: Move, best: Move, mistake: boolean, values: Valued[], auto?: boolean}} Decision */
/** @typedef {{seat: number, decisions: Decision[], score: number, complete: boolean}} Reviewed */

/** The uncertainty that is shown, in standard errors. A mistake lies beyond it. */
const SHOWN_ERRORS = 2;

/** @param {number} points */
const tenths = (points) => Math.round(10 * points) / 10;

/** @param {Decision} decision @param {Move} move */
export const choiceFor = ({ values }, move) => values.find((each) => sameMove(each.move, move));

/** @param {Decision} decision @param {Valued} choice */
const gapOf = ({ values }, choice) => tenths(values[0].value - choice.value);

/** @param {Decision} decision */
export function verdict(decision) {
  const played = choiceFor(decision, decision.move) ?? decision.values[0];
  const marks = [decision.auto && mark(tr("托管", "Auto"), "blue")];
  if (decision.mistake) return [mark(`${tr("失误", "Mistake")} ${signed(-gapOf(decision, played))}`, "red"), marks];
  return [played === decision.values[0] ? mark(tr("最佳", "Best"), "green") : mark(tr("可以", "Fair")), marks];
}

/** @param {Review} review */
export function showOverview(review) {
  const { found, replay, mistakes } = review;
  if (!found) return;
  /** @param {Decision} decision */
  const row = (decision) => {
    const name = h(
      "b",
      null,
      `${decision.step + 1}. `,
      text((choiceFor(decision, decision.move) ?? decision.values[0]).label),
    );
    const onclick = () => review.go(decision);
    return h(
      "li",
      null,
      h("button.line", { "data-act": "go", onclick }, h("div", null, name), verdict(decision), icon("next")),
    );
  };
  const count = found.decisions.length;
  const outcome = mistakes.length
    ? tr(`${count}次选择，${mistakes.length}次失误`, `Choices: ${count}. Mistakes: ${mistakes.length}`)
    : tr(`${count}次选择，没有发现失误`, `Choices: ${count}. No mistake was found`);
  const about = tr(
    "曲线是每次选择时的预期得分，只按你当时看得到的牌计算；最后一点是实际得分。",
    "The line is your expected score at each choice, from what you could see then. It ends at your real score.",
  );
  openDialog("review", () => ({
    title: tr(`第${replay.hand}局 · 复盘`, `Hand ${replay.hand} · Review`),
    body: h(
      "div.stack",
      null,
      h("p.lead", null, count ? outcome : tr("这一局你没有需要选择的地方", "You had no choice to make in this hand")),
      count > 0 && [h("div.review-plot", null, chart(found, replay.last, replay.step, true)), h("p.note", null, about)],
      h("ul.list", null, found.decisions.map(row)),
    ),
  }));
}

/** @param {Review} review @param {Decision} decision */
export function showDecision(review, decision) {
  const about = tr(
    "数字是比最佳选择少得的分数，± 是估计的误差。差距超出误差才算失误。",
    "Each figure is the points lost against the best choice, with its uncertainty. Only a gap beyond that is a mistake.",
  );
  /** @param {Valued} choice */
  const row = (choice) => {
    const played =
      sameMove(choice.move, decision.move) && mark(tr("实战", "Played"), decision.mistake ? "red" : "blue");
    const words = h("div", null, h("b", null, text(choice.label), " ", played), h("p.note", null, text(choice.does)));
    return h("li.line", null, words, figures(decision, choice));
  };
  openDialog("review", () => ({
    title: tr(`第${decision.step + 1}步的选择`, `Your choices at step ${decision.step + 1}`),
    body: h("div.stack", null, h("ul.list", null, decision.values.map(row)), h("p.note", null, about)),
    footer: tryButton(review, decision),
  }));
}

/** @param {Review} review @param {Decision} decision @param {Move} move */
export function showAttempt(review, decision, move) {
  const choice = choiceFor(decision, move);
  const answer = { "data-act": "answer", onclick: () => review.go(decision) };
  openDialog("review", () => ({
    title: choice ? text(choice.label) : tr("再试一次", "Try again"),
    body: h(
      "div.stack.centred",
      null,
      h(
        "p.lead",
        null,
        choice
          ? attemptInWords(decision, choice)
          : tr("复盘没有算过这种打法", "The review has no value for those cards"),
      ),
      choice && h("p.note", null, text(choice.does)),
    ),
    footer: [
      h("button.button", answer, choice === decision.values[0] ? tr("继续复盘", "Go on") : tr("看答案", "Answer")),
      choice !== decision.values[0] && tryButton(review, decision),
    ],
  }));
}

/** @param {Decision} decision @param {Valued} choice */
function attemptInWords(decision, choice) {
  const [gap, doubt] = [gapOf(decision, choice), tenths(SHOWN_ERRORS * choice.error)];
  if (choice === decision.values[0]) return tr("就是这手，最佳选择！", "That is the best choice!");
  if (gap <= doubt && !(decision.mistake && sameMove(choice.move, decision.move)))
    return tr("可以，和最佳选择的差距在误差之内", "Fair: its gap to the best is within the uncertainty");
  return tr(`比最佳选择少${gap}分（±${doubt}）`, `That is ${gap} points (±${doubt}) behind the best`);
}

/** @param {Decision} decision @param {Valued} choice */
function figures(decision, choice) {
  const isBest = choice === decision.values[0];
  const figure = isBest ? mark(tr("最佳", "Best"), "green") : h("b", null, signed(-gapOf(decision, choice) || 0));
  const expected = isBest && `${tr("预期", "Expect")} ${signed(tenths(choice.value))} `;
  return h(
    "div.review-figures",
    null,
    figure,
    h("span.note", null, expected, `±${tenths(SHOWN_ERRORS * choice.error)}`),
  );
}

/** @param {Review} review @param {Decision} decision */
function tryButton(review, decision) {
  const props = { "data-act": "try", onclick: () => review.tryAgain(decision) };
  return h("button.button.primary", props, tr("再试一次", "Try again"));
}
