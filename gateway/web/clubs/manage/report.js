/** A club's results by day or range: everyone's for a manager, and their own for a member. */

import { get } from "../../core/api.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { icon } from "../../core/icons.js";
import { facts, points } from "../../core/widgets.js";
import { openLive } from "../../hosting/live.js";
import { PagedList } from "../../hosting/paged-list.js";
import { emptyNote, playedRow, smallButton, tabs } from "../../hosting/parts.js";
import { daysInWords, givenDays, isUsual, queryOf, siteZone, usualDays, zoneInWords } from "./days.js";
import { showExport } from "./export.js";
import { form, readPeople, Sender, typed } from "./page.js";
import { Finder } from "./people.js";

/** @import {LiveDialog} from "../../hosting/live.js" */
/** @import {PlayedMatch} from "../../hosting/parts.js" */
/** @import {Days} from "./days.js" */
/** @import {Named} from "./types.js" */
/** @typedef {Named & {matches: number, top: number, total: number, remark?: string}} Standing */
/** @typedef {Days & {matches: number, cards_used: number | null, members: Standing[]}} Report */
/** @typedef {{range: string, view: string, player: string}} Choice `player` is empty for everyone */
/** @typedef {{choice: Choice, report: Report, matches: PagedList<PlayedMatch>}} Read */

/** @param {string} clubId @param {string} [value] its range, view and player, with commas between */
export async function showReport(clubId, value = "") {
  const [range, view, player = ""] = value.split(",");
  const screen = new ReportScreen(clubId, {
    range: isUsual(range) || givenDays(range) ? range : "today",
    view: view === "matches" ? view : "members",
    player: /^[\w-]+$/.test(player) ? player : "",
  });
  await openLive("report", {
    wide: true,
    polls: false,
    changesWith: ({ t }) => t === "site",
    address: () => screen.address(),
    read: () => screen.read(),
    draw: (read, dialog) => screen.draw(read, dialog),
  });
}

class ReportScreen {
  #finder = new Finder();
  #dates = new Sender();
  /** The dates in the form, while it is on show. @type {Days | null} */
  #draft;
  /** @type {Map<string, string> | null} */
  #remarks = null;
  /** @type {PagedList<PlayedMatch> | null} */
  #matches = null;

  /** @param {string} clubId @param {Choice} choice */
  constructor(clubId, choice) {
    this.clubId = clubId;
    this.choice = choice;
    this.#draft = givenDays(choice.range);
  }

  address() {
    const { range, view, player } = this.choice;
    if (view === "matches") return `report=${[range, view, player].filter(Boolean).join(",")}`;
    return range === "today" ? "report" : `report=${range}`;
  }

  /** @returns {Promise<Read>} */
  async read() {
    const { choice } = this;
    const club = `/clubs/${this.clubId}`;
    /** @type {Report} */
    let report = await get(`${club}/report?${new URLSearchParams({ ...givenDays(choice.range) })}`);
    // Without dates the report is today's, and so says what day it is at the site.
    if (isUsual(choice.range) && choice.range !== "today")
      report = await get(`${club}/report?${new URLSearchParams({ ...usualDays(choice.range, report.to) })}`);
    const path = `${club}/matches?${queryOf(report, choice.player)}`;
    /** @type {PagedList<PlayedMatch>} */
    const matches = this.#matches?.path === path ? this.#matches : new PagedList(path, "matches");
    await Promise.all([matches.read(), report.cards_used !== null && this.#readRemarks()]);
    this.#matches = matches;
    for (const standing of report.members) standing.remark = this.#remarks?.get(standing.player);
    return { choice, report, matches };
  }

  async #readRemarks() {
    this.#remarks ??= new Map((await readPeople(this.clubId)).map(({ player, remark }) => [player, remark]));
  }

  /** @param {Read} read @param {LiveDialog} dialog */
  draw(read, dialog) {
    const { report } = read;
    const { range, player } = this.choice;
    const manages = report.cards_used !== null;
    const current = read.choice.range === range && read.choice.player === player;
    /** @param {Partial<Choice>} changes */
    const choose = (changes) => {
      this.choice = { ...this.choice, ...changes };
      dialog.redraw();
      return dialog.refresh();
    };
    /** @param {"report" | "matches"} file @param {string} label */
    const exporter = (file, label) => {
      const onclick = () => showExport(this.clubId, file, report, file === "matches" ? player : "");
      return smallButton(`export-${file}`, [icon("download"), label], onclick, {
        disabled: !current || !report.matches,
      });
    };
    return {
      title: manages ? tr("报表", "Report") : tr("我的战绩", "Your results"),
      body: h(
        "div.stack",
        { "aria-busy": !current },
        this.#ranges(report, choose, dialog),
        read.choice.range === range && summary(report),
        current ? this.#lists(read, choose) : emptyNote("…"),
      ),
      footer: [
        exporter("report", tr("导出汇总", "Export totals")),
        exporter("matches", tr("导出对局", "Export matches")),
      ],
    };
  }

  /** @param {Report} report @param {(changes: Partial<Choice>) => unknown} choose @param {LiveDialog} dialog */
  #ranges(report, choose, dialog) {
    const draft = this.#draft;
    const ranges = tabs(
      [
        ["today", tr("今天", "Today")],
        ["yesterday", tr("昨天", "Yesterday")],
        ["week", tr("7天", "7 days")],
        ["month", tr("30天", "30 days")],
        ["dates", tr("选日期", "Dates")],
      ],
      draft ? "dates" : this.choice.range,
      (range) => {
        this.#draft = range === "dates" ? (draft ?? { from: report.from, to: report.to }) : null;
        return this.#draft ? dialog.redraw() : choose({ range });
      },
    );
    if (!draft) return ranges;
    /** @param {"from" | "to"} end @param {string} label */
    const date = (end, label) => {
      const field = typed(end, label, (text) => {
        draft[end] = text;
      });
      return h("input.input", { ...field, key: end, type: "date", value: draft[end] });
    };
    const look = () => {
      const range = `${draft.from}_${draft.to}`;
      if (!givenDays(range)) return this.#dates.refuse(tr("请选好开始和结束日期", "Choose both dates"));
      if (draft.from > draft.to)
        return this.#dates.refuse(tr("开始日期不能晚于结束日期", "The first day is after the last"));
      this.#dates.refuse("");
      return choose({ range });
    };
    const fields = [date("from", tr("开始日期", "First day")), date("to", tr("结束日期", "Last day"))];
    return [
      ranges,
      form(".inline.dates", look, fields, smallButton("look", tr("查询", "Show"), null, { class: "primary" })),
      this.#dates.view(),
    ];
  }

  /** @param {Read} read @param {(changes: Partial<Choice>) => unknown} choose */
  #lists({ report, matches }, choose) {
    const { view, player } = this.choice;
    const none = tr("这段时间没有对局", "No matches in these days");
    const played = (/** @type {PlayedMatch} */ match) => playedRow(match, siteZone());
    if (report.cards_used === null) return matches.view(played, none);
    const views = tabs(
      [
        ["members", tr("按成员", "Members")],
        ["matches", tr("按对局", "Matches")],
      ],
      view,
      (view) => choose({ view, player: "" }),
    );
    if (view === "matches")
      return [views, memberFilter(report, player, (player) => choose({ player })), matches.view(played, none)];
    const { members } = report;
    const row = (/** @type {Standing} */ who) =>
      standingRow(who, () => choose({ view: "matches", player: who.player }));
    return [
      views,
      this.#finder.fieldFor(members),
      members.length > 0 && standingsHead(),
      this.#finder.rows(members, row, none),
    ];
  }
}

/** @param {Report} report */
function summary(report) {
  const { matches, cards_used, members } = report;
  const { top = 0, total = 0 } = members[0] ?? {};
  const figures = facts([
    [tr("场次", "Matches"), matches],
    cards_used === null ? [tr("大赢家", "Top winner"), top] : [tr("参与人数", "Players"), members.length],
    cards_used === null ? [tr("总分", "Total"), points(total)] : [tr("消耗房卡", "Cards used"), cards_used],
  ]);
  const counted = tr(`按${zoneInWords()}，以结束时间为准`, `by when a match ended, ${zoneInWords()}`);
  return h(
    "div.big-facts",
    null,
    figures,
    h("p.note.centred", null, h("b.days", null, daysInWords(report)), " · ", counted),
  );
}

function standingsHead() {
  const labels = [tr("成员", "Member"), tr("场次", "Matches"), tr("大赢家", "Top winner"), tr("总分", "Total")];
  return h(
    "div.ranking.note",
    { "aria-hidden": true },
    labels.map((label) => h("span", null, label)),
  );
}

/** @param {Standing} who @param {() => unknown} onclick */
function standingRow({ player, name, remark, matches, top, total }, onclick) {
  /** @param {string} label */
  const unseen = (label) => h("span.unseen", null, label);
  return h(
    "li",
    { key: player },
    h(
      "button.line.ranking",
      { "data-player": player, onclick },
      h("span", null, h("bdi.name", null, name), remark && h("bdi.name.note", null, remark)),
      h("span", null, unseen(tr("场次", "Matches")), matches),
      h("span", null, unseen(tr("大赢家", "Top winner")), top),
      points(total),
    ),
  );
}

/** @param {Report} report @param {string} player @param {(player: string) => unknown} choose */
function memberFilter({ members }, player, choose) {
  const byName = [...members].sort((one, other) => one.name.localeCompare(other.name, "zh"));
  const options = byName.map(({ player, name, remark }) => [player, remark ? `${name} (${remark})` : name]);
  // The member who was chosen for other days may not have played in these.
  if (player && !members.some((who) => who.player === player))
    options.unshift([player, tr("所选成员", "The chosen member")]);
  const onchange = (/** @type {Event} */ event) => choose(/** @type {HTMLSelectElement} */ (event.target).value);
  return h(
    "select.input",
    { name: "player", "aria-label": tr("只看一位成员", "Only one member's matches"), onchange },
    [["", tr("全部成员", "All members")], ...options].map(([value, label]) =>
      h("option", { key: value, value, selected: value === player }, label),
    ),
  );
}
