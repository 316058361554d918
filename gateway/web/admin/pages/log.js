/** The audit log: who did what, and when. */

import { h } from "../../core/dom.js";
import { signed, tr } from "../../core/i18n.js";
import { load } from "../loading.js";
import { once, pager, panel, playerLink, roomLink, sheet, switcher, tag } from "../parts.js";
import { route, withQuery } from "../route.js";
import { actionName, moment, short } from "../words.js";

/** @import {Column} from "../parts.js" */
/** @import {Deed} from "../types.js" */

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
    once(loaded, ({ entries, next }) => [deedSheet(entries), pager(next)]),
  );
}

/** What operators did to one player or room, if anything. @param {string} target */
export function deedsPanel(target) {
  const { data, stale } = load(`log of ${target}`, withQuery("/admin/log", { target, skip: "add_player" }), 5000);
  return (
    data?.entries.length > 0 && panel("deeds", { title: tr("操作记录", "Audit log"), stale }, deedSheet(data.entries))
  );
}

/** @param {Deed[]} deeds */
function deedSheet(deeds) {
  /** @type {Column<Deed>[]} */
  const columns = [
    [tr("时间", "Time"), (deed) => moment(deed.at)],
    [tr("操作人", "Operator"), (deed) => h("bdi", null, deed.operator)],
    [
      tr("操作", "Action"),
      (deed) => h("div.phrase", null, h("b", null, actionName(deed.action)), subject(deed), details(deed)),
      "grow",
    ],
  ];
  return sheet(columns, deeds, tr("还没有任何操作", "No operator has done anything yet"));
}

/** @param {Deed} deed */
function subject({ action, target, player_name, detail }) {
  if (target === null) return null;
  if (player_name !== null) return playerLink(target, player_name);
  if (detail.room) return roomLink(target, detail.room);
  if (action === "move_shard") return h("span.mono", null, `#${target}`, detail.node && ` → ${short(detail.node)}`);
  return action.endsWith("drain") ? h("span.mono", null, short(target)) : h("bdi", null, target);
}

/** @param {Deed} deed */
function details({ detail }) {
  return [
    detail.amount ? tag(signed(detail.amount), "notice") : null,
    "charge" in detail && tag(detail.charge ? tr("扣卡", "with charge") : tr("不扣卡", "no charge")),
    "read_only" in detail && tag(detail.read_only ? tr("只读", "read-only") : tr("完全权限", "full access")),
    detail.unconfirmed && tag(tr("未确认是否生效", "unconfirmed"), "warning"),
    [detail.text, detail.reason, detail.flag].map((words) => words && h("bdi.note", null, words)),
  ];
}
