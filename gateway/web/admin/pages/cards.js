/** Cards used and active players, by day. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { barChart } from "../charts.js";
import { load } from "../loading.js";
import { daySwitcher, exportButton, once, panel, sheet, stat } from "../parts.js";
import { route, withQuery } from "../route.js";
import { session } from "../session.js";
import { number } from "../words.js";

/** @import {Column} from "../parts.js" */
/** @typedef {{day: string} & Record<string, any>} Day */

export function cardsPage() {
  const query = { days: route().query.days ?? 14 };
  const loaded = load("usage", withQuery("/admin/usage", query), 5000);
  const { stale } = loaded;
  const names = {
    cards_used: tr("消耗房卡", "Cards used"),
    active_players: tr("活跃玩家", "Active players"),
    rooms: tr("开房数", "Rooms created"),
    cards_granted: tr("发放房卡", "Cards granted"),
    new_players: tr("新玩家", "New players"),
    cards_corrected: tr("扣回房卡", "Taken back"),
  };
  const figures = Object.entries(names);
  /** @param {[string, string]} figure @param {number} place @returns {Column<Day>} */
  const column = ([key, name], place) => [name, (day) => number(day[key]), place < 2 ? "num" : "num wide"];
  return once(loaded, (/** @type {{days: Day[]}} */ { days }) => {
    /** @param {[string, string]} figure */
    const today = ([key, name]) =>
      stat(
        key,
        tr(`今日${name}`, `${name} today`),
        number(days[0][key]),
        tr("昨日 ", "yesterday ") + number(days[1]?.[key]),
      );
    /** @param {[string, string]} figure @param {number} place */
    const chart = ([key, title], place) =>
      panel(key, { title, stale }, barChart(days.map((day) => ({ label: day.day, value: day[key] })).reverse(), place));
    const span = `${days[days.length - 1].day}-to-${days[0].day}`;
    const shown = { days: days.length };
    const tools = [
      daySwitcher(),
      exportButton("usage", tr("导出本表", "This table"), span, shown),
      exportButton("ledger", tr(`这 ${days.length} 天的明细`, `Entries of these ${days.length} days`), span, shown),
      exportButton("ledger", tr("全部明细", "Every entry"), "all"),
    ];
    const title = tr(`每日（${session.timeZone}）`, `By day, in ${session.timeZone}`);
    const table = sheet([[tr("日期", "Day"), (day) => day.day], ...figures.map(column)], days, "");
    return [
      h("div.stats", { class: stale && "is-stale" }, figures.slice(0, 5).map(today)),
      h("div.halves", null, figures.slice(0, 2).map(chart)),
      panel("days", { title, tools, stale }, table),
    ];
  });
}
