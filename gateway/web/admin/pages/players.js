/** Finding players. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { avatar } from "../../core/widgets.js";
import { isMuted } from "../care/conduct.js";
import { load } from "../loading.js";
import { exportButton, once, pager, panel, playerLink, roomLink, searchBox, sheet, switcher, tag } from "../parts.js";
import { route, withQuery } from "../route.js";
import { moment, NONE, number } from "../words.js";

/** @import {Column} from "../parts.js" */
/** @import {Player} from "../types.js" */

export function playersPage() {
  const { q, show, before } = route().query;
  const loaded = load("players", withQuery("/admin/players", { q, show, before, limit: 25 }), 2000);
  /** @type {Column<Player>[]} */
  const columns = [
    [
      tr("玩家", "Player"),
      (player) => h("div.person", null, avatar(player), playerLink(player.id, player.name)),
      "grow",
    ],
    ["ID", (player) => h("span.code.note", null, player.id), "wide"],
    [tr("状态", "State"), (player) => h("div.tags", null, playerTags(player))],
    [tr("所在房间", "Room"), seatOf, "wide"],
    [tr("房卡", "Cards"), (player) => number(player.cards), "num"],
    [tr("其中冻结", "Held"), (player) => number(player.held), "num wide"],
    [tr("注册于", "Joined"), (player) => moment(player.created_at), "num wide"],
  ];
  const holds = [show === "banned" && "banned", q?.trim() && "found"].filter(Boolean).join("-");
  const label = holds ? tr("导出筛选结果", "Export these players") : tr("导出全部玩家", "Export every player");
  const tools = [
    switcher("show", [
      ["all", tr("全部", "All")],
      ["banned", tr("已封禁", "Banned")],
    ]),
    exportButton("players", label, holds || "all", { q, show }),
  ];
  const empty = tr("没有符合条件的玩家", "No player matches");
  return panel(
    "players",
    { title: searchBox(tr("昵称、ID 或外部 ID", "A name, an id or an external id")), tools, stale: loaded.stale },
    once(loaded, ({ players, next }) => [sheet(columns, players, empty), pager(next)]),
  );
}

/** @param {Player} player */
export function playerTags(player) {
  if (player.erased_at !== null) return tag(tr("已注销", "Erased"));
  const presence = player.online ? tag(tr("在线", "Online"), "ok") : tag(tr("离线", "Offline"));
  return [
    player.banned ? tag(tr("已封禁", "Banned"), "critical") : presence,
    isMuted(player) && tag(tr("禁言中", "Muted"), "warning"),
    player.name_locked && tag(tr("昵称已锁定", "Name locked"), "notice"),
  ];
}

/** @param {Player} player */
export const seatOf = ({ room, match }) => (room && match ? roomLink(match, room) : NONE);
