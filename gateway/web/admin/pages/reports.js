/** Players' reports: the queue, and those about one player. */

import { h } from "../../core/dom.js";
import { text, tr } from "../../core/i18n.js";
import { icon } from "../../core/icons.js";
import { ask, reasonField } from "../ask.js";
import { banButton, muteButtons, nameButtons, portrait } from "../care/conduct.js";
import { load, siteInfo } from "../loading.js";
import { actButton, blank, once, pager, panel, playerLink, roomLink, sheet, switcher, tag } from "../parts.js";
import { href, refined, route, withQuery } from "../route.js";
import { gameName, moment, reportKind, short, timeOfDay } from "../words.js";
import { pairAddress } from "./pair.js";
import { playerTags } from "./players.js";

/** @import {Column} from "../parts.js" */
/** @import {ChatLine, Report} from "../types.js" */

/** @returns {number} */
export const openReports = () => load("open reports", "/admin/reports?limit=1", 5000).data?.open ?? 0;

export function reportsPage() {
  const { show, player, before } = route().query;
  const loaded = load("reports", withQuery("/admin/reports", { show, player, before, limit: 10 }), 3000);
  const { stale } = loaded;
  const tools = [
    player &&
      h("a.button.small", { href: refined({ player: null }) }, tr("仅 ", "Only "), short(player), icon("close")),
    switcher("show", [
      ["open", tr("待处理", "Open")],
      ["resolved", tr("已处理", "Resolved")],
      ["all", tr("全部", "All")],
    ]),
  ];
  const open = loaded.data?.open;
  const title = open === undefined ? tr("举报", "Reports") : tr(`${open} 条待处理`, `${open} open`);
  const none =
    (show ?? "open") === "open" && !before
      ? tr("没有待处理的举报", "No report is waiting")
      : tr("没有举报", "No reports");
  return [
    panel(
      "reports",
      { title, tools, stale },
      once(loaded, ({ reports }) => !reports.length && blank(none)),
    ),
    loaded.data?.reports.map((/** @type {Report} */ report) => reportPanel(report, stale)),
    loaded.data && pager(loaded.data.next),
  ];
}

/** @param {Report} report @param {boolean} stale */
function reportPanel(report, stale) {
  const { id, player, name, resolved_at } = report;
  const reported = load(`player ${player}`, `/admin/players/${player}`, 5000).data;
  const title = h(
    "div.person.wrapping",
    null,
    reported && portrait(reported),
    playerLink(player, name),
    tag(reportKind(report.kind), "warning"),
    reported && playerTags(reported),
  );
  const tools =
    resolved_at === null
      ? actButton("resolve", tr("处理完毕…", "Resolve…"), () => resolve(report), { class: "primary" })
      : stateTag(report);
  return panel(
    `report-${id}`,
    { title, tools, stale },
    h(
      "div.phrase",
      null,
      h("span.note", null, `#${id} · ${moment(report.at)}`),
      h("span", null, tr("举报人 ", "Reported by "), playerLink(report.by, report.by_name)),
      h("span", null, gameName(report.game), " ", roomLink(report.match, report.room)),
    ),
    report.note && h("blockquote.club-notice.reported-note", null, h("bdi", null, report.note)),
    chat(report),
    report.kind === "collusion" && comparisons(report),
    resolved_at !== null && resolution(report),
    reported?.erased_at === null &&
      h("div.row", null, muteButtons(reported), nameButtons(reported), banButton(reported)),
  );
}

/** @param {Report} report */
const stateTag = ({ resolved_at }) =>
  resolved_at === null ? tag(tr("待处理", "Open"), "warning") : tag(tr("已处理", "Resolved"), "ok");

/** @param {Report} report */
const resolution = ({ resolved_at, resolved_by, resolution: words }) =>
  h(
    "p.caution.is-ok",
    null,
    tr("处理人 ", "Resolved by "),
    h("bdi", null, resolved_by),
    ` · ${moment(resolved_at)}`,
    words && [" · ", h("bdi", null, words)],
  );

/** @param {Report} report */
function chat(report) {
  if (!report.chat.length) return h("p.note", null, tr("没有附带聊天记录。", "No chat is quoted."));
  const names = new Map(report.seats.map((seat) => [seat?.player, seat?.name]));
  names.set(report.by, report.by_name).set(report.player, report.name);
  const left = tr("已离座的玩家", "A player who left");
  /** @param {ChatLine} line */
  const item = (line) =>
    h(
      "li",
      { class: line.player === report.player && "is-reported" },
      h("time.note", null, timeOfDay(line.at)),
      h("span", null, playerLink(line.player, names.get(line.player) ?? left), tr("：", ": "), said(line)),
    );
  const props = { tabindex: 0, role: "group", "aria-label": tr("聊天记录", "The quoted chat") };
  return h("div.quoted-chat", props, h("ol", null, report.chat.map(item)));
}

/** @param {ChatLine} line */
function said({ text: typed, phrase, emoji, voice }) {
  if (voice) return h("span.note", null, icon("mic"), tr("语音（未保存）", "a voice clip, which is not kept"));
  const known = phrase && siteInfo()?.phrases[phrase];
  return h("bdi", null, known ? text(known) : (typed ?? emoji ?? phrase));
}

/** @param {Report} report */
function comparisons({ player, seats }) {
  const links = seats.map(
    (seat) =>
      seat?.player &&
      !seat.bot &&
      seat.player !== player &&
      h("a.button.small", { href: pairAddress(player, seat.player), "data-act": "compare" }, h("bdi", null, seat.name)),
  );
  return h("div.row", null, tr("查看与谁同桌的记录：", "Compare their matches with:"), links);
}

/** @param {Report} report */
function resolve({ id, name }) {
  ask("resolve", {
    title: tr(`处理举报 #${id}`, `Resolve report #${id}`),
    says: [
      tr("对 ", "The report about "),
      h("bdi", null, name),
      tr(" 的这条举报会移出队列。不会通知任何玩家。", " leaves the queue. No player is told."),
    ],
    fields: [{ ...reasonField(), label: tr("结论", "Outcome") }],
    yes: tr("处理完毕", "Resolve"),
    path: `/admin/reports/${id}/resolve`,
    done: () => tr("已处理", "Resolved"),
  });
}

/** The latest about one player, if any. @param {string} player */
export function reportsPanel(player) {
  const query = { player, show: "all" };
  const { data, stale } = load(`reports about ${player}`, withQuery("/admin/reports", { ...query, limit: 5 }), 5000);
  if (!data?.reports.length) return null;
  /** @param {Report} report */
  const about = ({ kind, by, by_name, note }) =>
    h(
      "div.phrase",
      null,
      h("b", null, reportKind(kind)),
      h("span", null, tr("举报人 ", "by "), playerLink(by, by_name)),
      h("bdi.note", null, note),
    );
  /** @type {Column<Report>[]} */
  const columns = [
    [tr("时间", "Time"), (report) => moment(report.at)],
    [tr("举报", "Report"), about, "grow"],
    [tr("房间", "Room"), (report) => roomLink(report.match, report.room), "wide"],
    [tr("状态", "State"), stateTag],
  ];
  const tools = h("a", { href: href("reports", query) }, tr("全部及聊天记录", "All, with their chat"));
  return panel(
    "their-reports",
    { title: tr("被举报", "Reports about them"), tools, stale },
    sheet(columns, data.reports, ""),
  );
}
