/** The audit log: who did what, and when. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { icon } from "../../core/icons.js";
import { load } from "../loading.js";
import { clubLink, once, pager, panel, playerLink, roomLink, searchBox, sheet, switcher } from "../parts.js";
import { href, refine, refined, route, withQuery } from "../route.js";
import { ACTIONS, actionName, moment, short } from "../words.js";
import { details } from "./log-details.js";

/** @import {Column} from "../parts.js" */
/** @import {LogEntry} from "../types.js" */

export function logPage() {
  const { q, action, to, target, show, before } = route().query;
  // An operator's own sign-in adds a row for each visit of each player, which would bury the rest.
  const skip = show === "all" || action ? null : "add_player";
  const loaded = load("log", withQuery("/admin/log", { q, action, to, target, skip, before, limit: 25 }), 2000);
  /** @param {string} key @returns {(event: Event) => void} */
  const choose = (key) => (event) => refine({ [key]: /** @type {HTMLInputElement} */ (event.target).value });
  const option = (/** @type {string} */ value) =>
    h(
      "option",
      { key: `${value} ${action}`, value, selected: value === (action ?? "") },
      actionName(value) || tr("所有操作", "Any action"),
    );
  const tools = [
    target &&
      h("a.button.small", { href: refined({ target: null }) }, tr("仅 ", "Only "), short(target), icon("close")),
    h(
      "select.input.filter",
      { name: "action", "aria-label": tr("操作", "Action"), onchange: choose("action") },
      ["", ...Object.keys(ACTIONS)].map(option),
    ),
    h(
      "label.filter-label",
      null,
      tr("截至", "Up to"),
      h("input.input.filter", { type: "date", name: "to", max: "9999-12-31", value: to ?? "", onchange: choose("to") }),
    ),
    switcher("show", [
      ["actions", tr("不含玩家登录", "Without players' sign-ins")],
      ["all", tr("全部", "All")],
    ]),
  ];
  const title = searchBox(tr("玩家、亲友圈、房号、操作人或原因", "A player, club, room, operator or reason"));
  const empty = q || action || to || target ? tr("没有符合条件的记录", "No entry matches") : undefined;
  return panel(
    "log",
    { title, tools, stale: loaded.stale },
    once(loaded, ({ entries, next }) => [logSheet(entries, empty), pager(next)]),
  );
}

/** What operators did to one player, club or room, if anything. @param {string} target */
export function logPanel(target) {
  const query = { target, skip: "add_player", before: route().query.log };
  const { data, stale } = load(`log of ${target}`, withQuery("/admin/log", query), 5000);
  if (!data || !(data.entries.length || query.before)) return null;
  const tools = h("a", { href: href("log", { target }) }, tr("搜索", "Search"));
  const head = { title: tr("操作记录", "Audit log"), tools, stale };
  return panel("entries", head, logSheet(data.entries), pager(data.next, "log"));
}

/** @param {LogEntry[]} entries */
function logSheet(entries, empty = tr("还没有任何操作", "No operator has done anything yet")) {
  /** @type {Column<LogEntry>[]} */
  const columns = [
    [tr("时间", "Time"), (entry) => moment(entry.at)],
    [tr("操作人", "Operator"), doer],
    [
      tr("操作", "Action"),
      (entry) => h("div.phrase", null, h("b", null, actionName(entry.action)), subject(entry), details(entry)),
      "grow",
    ],
  ];
  return sheet(columns, entries, empty);
}

/** @param {LogEntry} entry */
function doer({ action, operator }) {
  if (action === "erase_self") return h("span.note", null, tr("玩家本人", "The player"));
  if (action === "import_players") return h("span.note", null, tr("命令行", "Command line"));
  return h("bdi", null, operator);
}

/** @param {LogEntry} entry */
function subject({ action, target, player_name, club_name, detail }) {
  if (target === null) return null;
  if (player_name !== null) return playerLink(target, player_name);
  if (club_name !== null) return clubLink(target, club_name);
  if (detail.room) return roomLink(target, detail.room);
  if (action === "move_shard") return h("span.mono", null, `#${target}`, detail.node && ` → ${short(detail.node)}`);
  return action.endsWith("drain") ? h("span.mono", null, short(target)) : h("bdi", null, target);
}
