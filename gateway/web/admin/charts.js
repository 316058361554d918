/** Line and bar charts. The plot is stretched to its panel; its labels are text beside it, and so are not. */

import { redraw } from "../app/screen.js";
import { h, svg } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { feed } from "./feed.js";
import { number, timeOfDay } from "./words.js";

/** @typedef {{column: string, label: string}} Series */
/** @typedef {(number | null)[]} Point */

const SIZE = 1000;
/** A young cluster's few minutes fill the width. */
const SPANS_S = [300, 900, 1800, 3600];

/** The time under the pointer, which all charts show together. @type {number | null} */
let pointedAt = null;

/** The least of 1, 2, 4, 6, 8 and 10 times a power of ten that holds it, so that its half is round too. @param {number} most */
function roundAbove(most) {
  const power = 10 ** Math.floor(Math.log10(most));
  return power * ([1, 2, 4, 6, 8].find((step) => step * power >= most) ?? 10);
}

/** @param {number} top @param {(value: number) => string} format */
function scale(top, format) {
  return h(
    "div.plot-scale",
    null,
    [format(top), format(top / 2), "0"].map((label) => h("span", null, label)),
  );
}

/** @param {Series[]} series @param {(value: number | null) => string} format @param {number} leastTop */
export function lineChart(series, format, leastTop) {
  const { columns, points, step_s } = feed.history;
  const end = Math.ceil(feed.now / step_s) * step_s;
  const span = SPANS_S.find((each) => end - each <= (points[0]?.[0] ?? end)) ?? SPANS_S[SPANS_S.length - 1];
  const indexes = series.map(({ column }) => columns.indexOf(column));
  const top = roundAbove(Math.max(leastTop, ...points.map((point) => Math.max(...indexes.map((i) => point[i] ?? 0)))));
  const x = (/** @type {Point} */ point) => (((Number(point[0]) - end + span) / span) * SIZE).toFixed(1);

  const lines = indexes.map((index, place) => {
    const y = (/** @type {Point} */ point) => Math.round(SIZE - (Number(point[index]) / top) * SIZE);
    const through = (/** @type {Point[]} */ run) => `M${run.map((point) => `${x(point)} ${y(point)}`).join("L")}h0`;
    const runs = unbroken(points, index, 2.5 * step_s);
    const under = runs.map((run) => `${through(run)}V${SIZE}H${x(run[0])}Z`).join("");
    return svg(
      "g",
      { class: `series-${place}` },
      series.length === 1 && svg("path.plot-area", { d: under }),
      svg("path.plot-line", { d: runs.map(through).join("") }),
    );
  });

  const wanted = pointedAt;
  const pointed = wanted === null ? undefined : points.find(([at]) => Math.abs(Number(at) - wanted) <= step_s * 0.7);
  const read = pointed ?? points.slice(-1).find(([at]) => Number(at) > feed.now - 3 * step_s);
  /** @param {PointerEvent} event */
  const onpointermove = (event) => {
    const box = /** @type {Element} */ (event.currentTarget).getBoundingClientRect();
    pointedAt = event.type === "pointerleave" ? null : end - span * (1 - (event.clientX - box.left) / box.width);
    redraw();
  };
  const picture = { viewBox: `0 0 ${SIZE} ${SIZE}`, preserveAspectRatio: "none", "aria-hidden": true };
  return h(
    "figure.plot",
    null,
    h(
      "figcaption",
      null,
      series.map(({ label }, place) =>
        h("span.plot-key", { class: `series-${place}` }, label, h("b", null, format(read?.[indexes[place]] ?? null))),
      ),
    ),
    scale(top, format),
    svg(
      "svg.plot-field",
      { ...picture, onpointermove, onpointerleave: onpointermove },
      lines,
      pointed && svg("path.plot-cursor", { d: `M${x(pointed)} 0V${SIZE}` }),
    ),
    h(
      "div.plot-times",
      null,
      h("span", null, tr(`${span / 60} 分钟前`, `${span / 60} min ago`)),
      h("b", null, pointed && timeOfDay(Number(pointed[0]))),
      h("span", null, tr("现在", "now")),
    ),
  );
}

/** A line breaks where nothing was measured. @param {Point[]} points @param {number} index @param {number} gapS */
function unbroken(points, index, gapS) {
  /** @type {Point[][]} */
  const runs = [];
  let lastAt = -Infinity;
  for (const point of points) {
    if (typeof point[index] !== "number") continue;
    if (Number(point[0]) - lastAt > gapS) runs.push([]);
    runs[runs.length - 1].push(point);
    lastAt = Number(point[0]);
  }
  return runs;
}

/** @param {{label: string, value: number}[]} bars the oldest first @param {number} colour */
export function barChart(bars, colour) {
  const top = roundAbove(Math.max(2, ...bars.map(({ value }) => value)));
  /** @param {{label: string, value: number}} bar */
  const column = ({ label, value }) =>
    h("i", { title: `${label}: ${number(value)}`, style: { "--share": value / top } });
  return h(
    "figure.plot",
    { class: `series-${colour}` },
    scale(top, number),
    h("div.plot-field.plot-bars", null, bars.map(column)),
    h("div.plot-times", null, h("span", null, bars[0].label), h("span", null, bars[bars.length - 1].label)),
  );
}
