/** One player: cards, statement, rooms, and what an operator may do about them. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { avatar } from "../../core/widgets.js";
import { ask, reasonField } from "../ask.js";
import { load } from "../loading.js";
import { actButton, clubLink, once, panel, particulars, sheet } from "../parts.js";
import { href, withQuery } from "../route.js";
import { counted, moment, number } from "../words.js";
import { cardButtons, statementPanel } from "./account.js";
import { placeColumns } from "./clubs.js";
import { logPanel } from "./log.js";
import { playerTags, seatOf } from "./players.js";
import { roomSheet } from "./rooms.js";

/** @import {Column} from "../parts.js" */
/** @import {Player} from "../types.js" */

/** @param {string} id */
export function playerPage(id) {
  const loaded = load(`player ${id}`, `/admin/players/${id}`);
  return once(loaded, (player) => [
    summary(player, loaded.stale),
    clubsPanel(player, loaded.stale),
    statementPanel(accountOf(player)),
    rooms(id),
    logPanel(id),
  ]);
}

/** @param {Player} player */
function accountOf(player) {
  return { ...player, path: `/admin/players/${player.id}`, whoReads: tr("玩家能看到", "The player will see it") };
}

/** @param {Player} player @param {boolean} stale */
function summary(player, stale) {
  const tools = [
    cardButtons(accountOf(player)),
    actButton("revoke", tr("吊销令牌…", "Revoke tokens…"), () => revoke(player)),
    player.banned
      ? actButton("unban", tr("解除封禁…", "Unban…"), () => unban(player))
      : actButton("ban", tr("封禁…", "Ban…"), () => ban(player), { class: "red" }),
  ];
  return panel(
    "player",
    {
      title: h("div.person", null, avatar(player), h("bdi.name", null, player.name), playerTags(player)),
      tools,
      stale,
    },
    particulars([
      [tr("房卡", "Cards"), h("b", { "data-cards": true }, number(player.cards))],
      [tr("其中冻结", "Of them held"), number(player.held)],
      [tr("所在房间", "Room"), seatOf(player)],
      [tr("有效令牌", "Tokens"), number(player.tokens)],
      [tr("上次连接", "Last connected"), moment(player.connected_at)],
      [tr("注册于", "Joined"), moment(player.created_at)],
      ["ID", h("span.code", null, player.id)],
      player.external_id !== null && [tr("外部 ID", "External id"), h("bdi.code", null, player.external_id)],
    ]),
  );
}

/** @param {Player} player @param {boolean} stale */
function clubsPanel({ clubs = [] }, stale) {
  /** @type {Column<(typeof clubs)[number]>[]} */
  const columns = [[tr("亲友圈", "Club"), (club) => clubLink(club.id, club.name), "grow"], ...placeColumns()];
  return clubs.length > 0 && panel("their-clubs", { title: tr("亲友圈", "Clubs"), stale }, sheet(columns, clubs, ""));
}

/** @param {string} id */
function rooms(id) {
  const loaded = load(`rooms of ${id}`, withQuery("/admin/rooms", { q: id, show: "all", limit: 5 }), 5000);
  const tools = h("a", { href: href("rooms", { q: id, show: "all" }) }, tr("全部", "All"));
  const list = once(loaded, (found) => roomSheet(found.rooms));
  return panel("their-rooms", { title: tr("最近的房间", "Latest rooms"), tools, stale: loaded.stale }, list);
}

/** @param {Player} player */
function ban({ id, name }) {
  const effect = tr(
    " 会马上断开，且不能再登录。座位和房卡保留。",
    " is disconnected at once and cannot sign in. The seat and the cards stay.",
  );
  ask("ban", {
    title: tr("封禁玩家", "Ban the player"),
    says: [h("bdi", null, name), effect],
    fields: [reasonField()],
    yes: tr("封禁", "Ban"),
    danger: true,
    path: `/admin/players/${id}/ban`,
    done: () => tr("已封禁", "Banned"),
  });
}

/** @param {Player} player */
function unban({ id, name }) {
  ask("unban", {
    title: tr("解除封禁", "Lift the ban"),
    says: [h("bdi", null, name), tr(" 可以重新登录。", " can sign in again.")],
    fields: [reasonField()],
    yes: tr("解除", "Unban"),
    path: `/admin/players/${id}/unban`,
    done: () => tr("已解除封禁", "The ban is lifted"),
  });
}

/** @param {Player} player */
function revoke({ id, name }) {
  const effect = tr(
    " 会在所有设备上退出，之后只能用恢复码或你自己的登录系统回来。",
    " is signed out on every device, and can return only with the recovery code or through your own sign-in.",
  );
  ask("revoke", {
    title: tr("吊销全部令牌", "Revoke every token"),
    says: [h("bdi", null, name), effect],
    fields: [reasonField()],
    yes: tr("吊销", "Revoke"),
    danger: true,
    path: `/admin/players/${id}/tokens/revoke`,
    done: ({ revoked }) => tr("已吊销 ", "Revoked ") + counted(revoked, "个令牌", "token"),
  });
}
