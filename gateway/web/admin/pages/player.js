/** One player: cards, statement, rooms, and what an operator may do about them. */

import { h } from "../../core/dom.js";
import { signed, tr } from "../../core/i18n.js";
import { avatar } from "../../core/widgets.js";
import { roomCards } from "../../lobby/terms.js";
import { ask, reasonField } from "../ask.js";
import { load } from "../loading.js";
import { actButton, exportButton, once, pager, panel, particulars, roomLink, sheet } from "../parts.js";
import { href, route, withQuery } from "../route.js";
import { counted, entryName, moment, number } from "../words.js";
import { logPanel } from "./log.js";
import { playerTags, seatOf } from "./players.js";
import { roomSheet } from "./rooms.js";

/** @import {Column} from "../parts.js" */
/** @import {Entry, Player} from "../types.js" */

/** What each kind of entry does to the cards owned. Holding and releasing do nothing. @type {Record<string, number>} */
const SIGNS = { grant: 1, correct: -1, charge: -1 };

/** @param {string} id */
export function playerPage(id) {
  const loaded = load(`player ${id}`, `/admin/players/${id}`);
  return once(loaded, (player) => [summary(player, loaded.stale), statement(id), rooms(id), logPanel(id)]);
}

/** @param {Player} player @param {boolean} stale */
function summary(player, stale) {
  const tools = [
    actButton("grant", tr("发放房卡…", "Grant cards…"), () => changeCards(player, 1), { class: "primary" }),
    actButton("correct", tr("扣回…", "Take back…"), () => changeCards(player, -1)),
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

/** @param {string} id */
function statement(id) {
  const loaded = load(
    `statement ${id}`,
    withQuery(`/admin/players/${id}/statement`, { before: route().query.before, limit: 10 }),
    2000,
  );
  /** @param {Entry} entry */
  const why = ({ room, match, reason }) =>
    room && match ? [tr("房间 ", "Room "), roomLink(match, room)] : h("bdi", null, reason);
  /** @param {Entry} entry */
  const change = ({ kind, amount }) =>
    SIGNS[kind] ? h("b", null, signed(SIGNS[kind] * amount)) : h("span.note", null, `(${amount})`);
  /** @type {Column<Entry>[]} */
  const columns = [
    [tr("时间", "Time"), (entry) => moment(entry.at)],
    [tr("类型", "Entry"), (entry) => entryName(entry.kind)],
    [tr("原因", "For"), why, "grow"],
    [tr("张数", "Cards"), change, "num"],
  ];
  const tools = exportButton("ledger", tr("导出 CSV", "Export CSV"), `?player=${id}`);
  return panel(
    "statement",
    { title: tr("房卡明细", "Statement"), tools, stale: loaded.stale },
    once(loaded, ({ entries, next }) => [sheet(columns, entries, tr("还没有记录", "No entries yet")), pager(next)]),
  );
}

/** @param {string} id */
function rooms(id) {
  const loaded = load(`rooms of ${id}`, withQuery("/admin/rooms", { q: id, show: "all", limit: 5 }), 5000);
  const tools = h("a", { href: href("rooms", { q: id, show: "all" }) }, tr("全部", "All"));
  const list = once(loaded, (found) => roomSheet(found.rooms));
  return panel("their-rooms", { title: tr("最近的房间", "Latest rooms"), tools, stale: loaded.stale }, list);
}

/** @param {Player} player @param {1 | -1} sign */
function changeCards({ id, name, cards, held }, sign) {
  const grants = sign > 0;
  const amount = {
    type: "number",
    required: true,
    min: 1,
    max: grants ? 1e9 : cards - held,
    step: 1,
    inputmode: "numeric",
  };
  const free = tr(`可扣回的有 ${cards - held} 张。`, ` Up to ${cards - held} can be taken back.`);
  ask("cards", {
    title: grants ? tr("发放房卡", "Grant cards") : tr("扣回房卡", "Take cards back"),
    says: [h("bdi", null, name), tr(` 现有 ${roomCards(cards)}。`, ` has ${roomCards(cards)}.`), !grants && free],
    fields: [{ name: "amount", label: tr("张数", "Cards"), input: amount }, reasonField(true)],
    body: ({ amount, reason }) => ({ amount: sign * Number(amount), reason }),
    yes: grants ? tr("发放", "Grant") : tr("扣回", "Take back"),
    danger: !grants,
    path: `/admin/players/${id}/cards`,
    done: (answer) => tr(`现有 ${roomCards(answer.cards)}`, `Now ${roomCards(answer.cards)}`),
  });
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
    fields: [reasonField(false)],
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
    fields: [reasonField(false)],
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
    fields: [reasonField(false)],
    yes: tr("吊销", "Revoke"),
    danger: true,
    path: `/admin/players/${id}/tokens/revoke`,
    done: ({ revoked }) => tr("已吊销 ", "Revoked ") + counted(revoked, "个令牌", "token"),
  });
}
