/** Finding clubs. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { load } from "../loading.js";
import { clubLink, once, pager, panel, playerLink, searchBox, sheet, switcher, tag } from "../parts.js";
import { route, withQuery } from "../route.js";
import { moment, number, roleName } from "../words.js";

/** @import {Column} from "../parts.js" */
/** @import {Club, Place} from "../types.js" */

export function clubsPage() {
  const { q, show, before } = route().query;
  const loaded = load("clubs", withQuery("/admin/clubs", { q, show, before, limit: 25 }), 2000);
  /** @type {Column<Club>[]} */
  const columns = [
    [tr("亲友圈", "Club"), (club) => h("div.phrase", null, clubLink(club.id, club.name), clubTag(club)), "grow"],
    ["ID", (club) => h("span.mono", null, club.id), "wide"],
    [tr("圈主", "Owner"), ({ owner }) => h("div", null, playerLink(owner.player, owner.name)), "wide named"],
    [tr("成员", "Members"), (club) => number(club.members), "num"],
    [tr("牌桌", "Tables"), (club) => number(club.tables), "num"],
    [tr("房卡", "Fund"), (club) => number(club.cards), "num"],
    [tr("其中冻结", "Held"), (club) => number(club.held), "num wide"],
    [tr("创建于", "Founded"), (club) => moment(club.created_at), "num wide"],
  ];
  const tools = switcher("show", [
    ["all", tr("全部", "All")],
    ["open", tr("未解散", "Open")],
    ["suspended", tr("已暂停", "Suspended")],
    ["closed", tr("已解散", "Closed")],
  ]);
  const empty = tr("没有符合条件的亲友圈", "No club matches");
  return panel(
    "clubs",
    { title: searchBox(tr("亲友圈号、名称或圈主", "A club's id, name or owner")), tools, stale: loaded.stale },
    once(loaded, ({ clubs, next }) => [sheet(columns, clubs, empty), pager(next)]),
  );
}

/** @param {Club} club */
export function clubTag({ closed_at, suspended }) {
  if (closed_at !== null) return tag(tr("已解散", "Closed"));
  return suspended && tag(tr("已暂停", "Suspended"), "critical");
}

/** What somebody is in a club. @returns {Column<Place>[]} */
export function placeColumns() {
  /** @param {Place} place */
  const tags = ({ role, suspended }) => [
    tag(roleName(role), ["owner", "manager"].includes(role) ? "notice" : "plain"),
    suspended && tag(tr("暂停游戏", "Suspended"), "warning"),
  ];
  return [
    [tr("身份", "Role"), (place) => h("div.tags", null, tags(place))],
    [tr("加入于", "Since"), (place) => moment(place.since), "num wide"],
  ];
}
