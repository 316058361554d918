/** One club: its tables, fund, members and use, and what an operator may do about it. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { ask, reasonField } from "../ask.js";
import { load } from "../loading.js";
import { actButton, daySwitcher, once, panel, particulars, playerLink, sheet } from "../parts.js";
import { href, refine, route, withQuery } from "../route.js";
import { moment, number } from "../words.js";
import { cardButtons, statementPanel } from "./account.js";
import { clubTag, placeColumns } from "./clubs.js";
import { logPanel } from "./log.js";
import { roomSheet } from "./rooms.js";

/** @import {Column} from "../parts.js" */
/** @import {Club, Named, Place} from "../types.js" */

const FIRST_MEMBERS = 10;

/** @param {string} id */
export function clubPage(id) {
  const loaded = load(`club ${id}`, `/admin/clubs/${id}`);
  return once(loaded, (/** @type {Club} */ club) => [
    summary(club, loaded.stale),
    tables(club),
    h("div.halves", null, statementPanel(fundOf(club)), members(club)),
    usage(club),
    logPanel(club.id),
  ]);
}

/** @param {Club} club */
function fundOf(club) {
  const whoReads = tr("圈主和管理员能看到", "The club's managers will see it");
  return { ...club, id: `club-${club.id}`, path: `/admin/clubs/${club.id}`, whoReads };
}

/** @param {Club} club @param {boolean} stale */
function summary(club, stale) {
  const switchOver = club.suspended
    ? actButton("reinstate", tr("恢复…", "Reinstate…"), () => reinstate(club))
    : actButton("suspend", tr("暂停…", "Suspend…"), () => suspend(club), { class: "red" });
  const tools = [cardButtons(fundOf(club)), club.closed_at === null && switchOver];
  return panel(
    "club",
    { title: [h("bdi.name", null, club.name), clubTag(club)], tools, stale },
    particulars([
      [tr("房卡", "Fund"), h("b", { "data-cards": true }, number(club.cards))],
      [tr("其中冻结", "Of them held"), number(club.held)],
      [tr("圈主", "Owner"), playerLink(club.owner.player, club.owner.name)],
      [tr("成员", "Members"), number(club.members)],
      [tr("进行中的牌桌", "Open tables"), number(club.tables)],
      [tr("创建于", "Founded"), moment(club.created_at)],
      club.closed_at !== null && [tr("解散于", "Closed"), moment(club.closed_at)],
      ["ID", h("span.code", null, club.id)],
    ]),
    club.notice && h("p.note.club-notice", null, tr("公告：", "Notice: "), h("bdi", null, club.notice)),
  );
}

/** @param {Club} club */
function tables({ id }) {
  const loaded = load(`tables of ${id}`, withQuery("/admin/rooms", { club: id, limit: 5 }), 2000);
  const tools = h("a", { href: href("rooms", { club: id, show: "all" }) }, tr("全部房间", "All its rooms"));
  const list = once(loaded, ({ rooms }) => roomSheet(rooms, tr("现在没有牌桌", "No table is open")));
  return panel("tables", { title: tr("最新的牌桌", "Newest open tables"), tools, stale: loaded.stale }, list);
}

/** @param {Club} club */
function members({ id, members: count }) {
  const loaded = load(`members of ${id}`, `/admin/clubs/${id}/members`, 5000);
  const all = Boolean(route().query.members);
  /** @type {Column<Named & Place>[]} */
  const columns = [[tr("玩家", "Player"), ({ player, name }) => playerLink(player, name), "grow"], ...placeColumns()];
  const toggle = { "data-act": "all-members", onclick: () => refine({ members: all ? null : "all" }) };
  const label = all ? tr("收起", "Fewer") : tr(`全部 ${number(count)} 人`, `All ${number(count)}`);
  const tools = count > FIRST_MEMBERS && h("button.button.small", toggle, label);
  const list = once(loaded, ({ members }) =>
    sheet(columns, all ? members : members.slice(0, FIRST_MEMBERS), tr("没有成员", "It has no members")),
  );
  return panel("members", { title: tr("成员", "Members"), tools, stale: loaded.stale }, list);
}

/** @param {Club} club */
function usage({ id }) {
  const query = { days: route().query.days ?? 14 };
  const loaded = load(`usage of ${id}`, withQuery(`/admin/clubs/${id}/usage`, query), 5000);
  const names = {
    cards_used: tr("消耗房卡", "Cards used"),
    matches: tr("场数", "Matches"),
    players: tr("玩家", "Players"),
    cards_deposited: tr("存入", "Deposited"),
    cards_granted: tr("发放", "Granted"),
    cards_corrected: tr("扣回", "Taken back"),
  };
  /** @type {Column<Record<string, any>>[]} */
  const figures = Object.entries(names).map(([key, name], place) => [
    name,
    (day) => number(day[key]),
    place < 3 ? "num" : "num wide",
  ]);
  return panel(
    "days",
    { title: tr("每日用量", "Use by day"), tools: daySwitcher(), stale: loaded.stale },
    once(loaded, ({ days }) => sheet([[tr("日期", "Day"), (day) => day.day], ...figures], days, "")),
  );
}

const forTheLog = () => reasonField(tr("只写入操作记录", "Only the audit log keeps it"));

/** @param {Club} club */
function suspend({ id, name }) {
  const effect = tr(
    " 将不能入座或存入房卡，未开局的牌桌会解散。进行中的牌局照常打完，成员和房卡保留。",
    " will seat nobody and take no deposits, and its waiting tables close. Matches in play go on. Its members and its fund stay.",
  );
  ask("suspend", {
    title: tr("暂停亲友圈", "Suspend the club"),
    says: [h("bdi", null, name), effect],
    fields: [forTheLog()],
    yes: tr("暂停", "Suspend"),
    danger: true,
    path: `/admin/clubs/${id}/suspend`,
    done: () => tr("已暂停", "Suspended"),
  });
}

/** @param {Club} club */
function reinstate({ id, name }) {
  ask("reinstate", {
    title: tr("恢复亲友圈", "Reinstate the club"),
    says: [h("bdi", null, name), tr(" 的成员可以重新入座。", " can seat its members again.")],
    fields: [forTheLog()],
    yes: tr("恢复", "Reinstate"),
    path: `/admin/clubs/${id}/reinstate`,
    done: () => tr("已恢复", "Reinstated"),
  });
}
