/** The matches of some days, as CSV. */

import { redraw } from "../../app/screen.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { feed } from "../feed.js";
import { exportButton, panel } from "../parts.js";
import { session } from "../session.js";
import { dayAndTime } from "../words.js";

const MOST_DAYS = 366;

/** Each is today until it is chosen. @type {{from?: string, to?: string}} */
const chosen = {};

export function matchesExport() {
  const [today] = dayAndTime(feed.now);
  const days = { from: chosen.from ?? today, to: chosen.to ?? today };
  /** @param {"from" | "to"} end @param {string} label */
  const day = (end, label) => {
    const oninput = (/** @type {Event} */ event) => {
      chosen[end] = /** @type {HTMLInputElement} */ (event.target).value;
      redraw();
    };
    const props = { type: "date", name: end, max: "9999-12-31", value: days[end], oninput };
    return h("label.filter-label", null, label, h("input.input.filter", props));
  };
  const span = (Date.parse(days.to) - Date.parse(days.from)) / 86_400_000;
  const rule = tr(
    `请选择 1 到 ${MOST_DAYS} 天，开始不能晚于结束。`,
    `Choose 1 to ${MOST_DAYS} days, the earlier one first.`,
  );
  const holds = tr(
    `在这些天（${session.timeZone}）结束的对局，每个座位一行。与上面的搜索无关。`,
    `The matches that ended on these days in ${session.timeZone}, with a row for each seat. The search above does not apply.`,
  );
  return panel(
    "matches-export",
    { title: tr("导出对局", "Matches as CSV") },
    h(
      "div.row",
      null,
      day("from", tr("从", "From")),
      day("to", tr("到", "To")),
      span >= 0 && span < MOST_DAYS
        ? exportButton("matches", tr("导出", "Export"), `${days.from}-to-${days.to}`, days)
        : h("span.problem", { role: "alert" }, rule),
    ),
    h("p.note", null, holds),
  );
}
