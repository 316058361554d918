/** One player: cards, statement, rooms, and what an operator may do about them. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { banButton, isMuted, muteButtons, nameButtons, portrait } from "../care/conduct.js";
import { dataButtons } from "../care/personal-data.js";
import { signInButtons } from "../care/signing-in.js";
import { load } from "../loading.js";
import { clubLink, once, panel, particulars, sheet } from "../parts.js";
import { href, route, withQuery } from "../route.js";
import { session } from "../session.js";
import { moment, number } from "../words.js";
import { cardButtons, statementPanel } from "./account.js";
import { placeColumns } from "./clubs.js";
import { logPanel } from "./log.js";
import { companionsPanel, pairPage } from "./pair.js";
import { playerTags, seatOf } from "./players.js";
import { reportsPanel } from "./reports.js";
import { roomSheet } from "./rooms.js";

/** @import {Child} from "../../core/dom.js" */
/** @import {Column} from "../parts.js" */
/** @import {Player} from "../types.js" */

/** @param {string} id */
export function playerPage(id) {
  const [, , beneath, other] = route().path.split("/");
  if (beneath === "with" && other) return pairPage(id, encodeURIComponent(other));
  const loaded = load(`player ${id}`, `/admin/players/${id}`);
  return once(loaded, (player) => [
    summary(player, loaded.stale),
    session.mayAct && player.erased_at === null && care(player),
    reportsPanel(id),
    clubsPanel(player, loaded.stale),
    statementPanel(accountOf(player)),
    rooms(id),
    companionsPanel(id),
    logPanel(id),
  ]);
}

/** @param {Player} player */
function accountOf(player) {
  return { ...player, path: `/admin/players/${player.id}`, whoReads: tr("玩家能看到", "The player will see it") };
}

/** @param {Player} player @param {boolean} stale */
function summary(player, stale) {
  const tools = player.erased_at === null && [cardButtons(accountOf(player)), banButton(player)];
  /** @param {[string, string]} identity @returns {[Child, Child]} */
  const wechatId = ([issuer, subject]) => [
    tr("微信 ", "WeChat ") + (issuer === "unionid" ? issuer : `openid (${issuer})`),
    h("bdi.code", null, subject),
  ];
  return panel(
    "player",
    {
      title: h("div.person.wrapping", null, portrait(player), h("bdi.name", null, player.name), playerTags(player)),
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
      isMuted(player) && [tr("禁言到", "Muted until"), moment(player.muted_until)],
      player.erased_at !== null && [tr("注销于", "Erased"), moment(player.erased_at)],
      ["ID", h("span.code", null, player.id)],
      player.external_id !== null && [tr("外部 ID", "External id"), h("bdi.code", null, player.external_id)],
      ...Object.entries(player.wechat ?? {}).map(wechatId),
    ]),
  );
}

/** @param {Player} player */
function care(player) {
  /** @param {string} label @param {Child} buttons */
  const group = (label, buttons) => h("div", null, h("span.note", null, label), h("div.row", null, buttons));
  return panel(
    "care",
    { title: tr("管理", "Player care") },
    h(
      "div.care-rows",
      null,
      group(tr("昵称和头像", "Name and picture"), nameButtons(player)),
      group(tr("发言", "Talk"), muteButtons(player)),
      group(tr("登录", "Signing in"), signInButtons(player)),
      group(tr("个人数据", "Personal data"), dataButtons(player)),
    ),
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
