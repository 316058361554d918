/** The audit log: who did what, and when. */

import { h } from "../../core/dom.js";
import { signed, tr } from "../../core/i18n.js";
import { load } from "../loading.js";
import { clubLink, once, pager, panel, playerLink, roomLink, sheet, switcher, tag } from "../parts.js";
import { route, withQuery } from "../route.js";
import { actionName, moment, short } from "../words.js";

/** @import {Column} from "../parts.js" */
/** @import {LogEntry} from "../types.js" */

export function logPage() {
  const { show, before } = route().query;
  // An operator's own sign-in adds a row for each visit of each player, which would bury the rest.
  const loaded = load(
    "log",
    withQuery("/admin/log", { skip: show === "all" ? null : "add_player", before, limit: 25 }),
  );
  const tools = switcher("show", [
    ["actions", tr("不含玩家登录", "Without players' sign-ins")],
    ["all", tr("全部", "All")],
  ]);
  return panel(
    "log",
    { title: tr("每一次操作", "Every action"), tools, stale: loaded.stale },
    once(loaded, ({ entries, next }) => [logSheet(entries), pager(next)]),
  );
}

/** What operators did to one player, club or room, if anything. @param {string} target */
export function logPanel(target) {
  const { data, stale } = load(`log of ${target}`, withQuery("/admin/log", { target, skip: "add_player" }), 5000);
  return (
    data?.entries.length > 0 && panel("entries", { title: tr("操作记录", "Audit log"), stale }, logSheet(data.entries))
  );
}

/** @param {LogEntry[]} entries */
function logSheet(entries) {
  /** @type {Column<LogEntry>[]} */
  const columns = [
    [tr("时间", "Time"), (entry) => moment(entry.at)],
    [tr("操作人", "Operator"), (entry) => h("bdi", null, entry.operator)],
    [
      tr("操作", "Action"),
      (entry) => h("div.phrase", null, h("b", null, actionName(entry.action)), subject(entry), details(entry)),
      "grow",
    ],
  ];
  return sheet(columns, entries, tr("还没有任何操作", "No operator has done anything yet"));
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

/** @param {LogEntry} entry */
function details({ detail }) {
  return [
    detail.amount ? tag(signed(detail.amount), "notice") : null,
    "charge" in detail && tag(detail.charge ? tr("扣卡", "with charge") : tr("不扣卡", "no charge")),
    "read_only" in detail && tag(detail.read_only ? tr("只读", "read-only") : tr("完全权限", "full access")),
    detail.unconfirmed && tag(tr("未确认是否生效", "unconfirmed"), "warning"),
    [detail.text, detail.reason, detail.flag].map((words) => words && h("bdi.note", null, words)),
  ];
}
