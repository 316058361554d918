/** The expected score through a hand, with each mistake as a drop. */

import { svg } from "../core/dom.js";
import { signed, tr } from "../core/i18n.js";
import { sameMove } from "../table/table.js";

/** @import {Reviewed} from "./review-sheets.js" */

/** Of the height, kept free above and below for the dots. */
const MARGIN = 0.14;

/**
 * Positions are percentages, so that it fits any box and its dots stay round.
 * @param {Reviewed} review
 * @param {number} lastStep
 * @param {number} step the one on show
 * @param {boolean} [labelled] with the figures of its axis
 */
export function chart({ decisions, score, complete }, lastStep, step, labelled = false) {
  const turns = decisions.map(({ step, values, move, mistake }) => {
    const made = values.find((each) => sameMove(each.move, move)) ?? values[0];
    return { step, best: values[0].value, made: made.value, mistake };
  });
  const points = turns.flatMap(({ step, best, made }) => [best, made].map((value) => ({ step, value })));
  if (complete) points.push({ step: lastStep, value: score });
  const [low, high] = [Math.min, Math.max].map((bound) => bound(0, ...points.map(({ value }) => value)));
  const x = (/** @type {number} */ at) => `${(100 * at) / Math.max(lastStep, 1)}%`;
  const y = (/** @type {number} */ value) =>
    `${100 * (MARGIN + ((1 - 2 * MARGIN) * (high - value)) / (high - low || 1))}%`;
  /** @param {string} kind @param {{step: number, value: number}} from @param {{step: number, value: number}} to */
  const line = (kind, from, to) =>
    svg(`line.${kind}`, { x1: x(from.step), y1: y(from.value), x2: x(to.step), y2: y(to.value) });
  const ticks = [...new Set([Math.round(high), Math.round(low)])].filter((value) => Math.abs(value) > (high - low) / 5);
  return svg(
    "svg.review-chart",
    { role: "img", "aria-label": tr("预期得分的变化", "The expected score through the hand") },
    line("zero", { step: 0, value: 0 }, { step: lastStep, value: 0 }),
    labelled && [0, ...ticks].map((value) => svg("text", { x: -6, y: y(value), dy: "0.35em" }, signed(value))),
    svg("line.now", { x1: x(step), x2: x(step), y1: "10%", y2: "90%" }),
    points.slice(1).map((to, place) => line("course", points[place], to)),
    turns.map(({ step, made, mistake }) =>
      svg("circle", { class: mistake && "mistake", cx: x(step), cy: y(made), r: mistake ? 5 : 2.5 }),
    ),
  );
}
