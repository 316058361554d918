/** The ways into managing a club and into its report. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { icon } from "../../core/icons.js";
import { mark } from "../../core/widgets.js";
import { roomCards } from "../../lobby/terms.js";
import { showApart } from "./apart.js";
import { showApplications } from "./applications.js";
import { showFund } from "./fund.js";
import { showLog } from "./log.js";
import { showMembers } from "./members.js";
import { openClubPage, readClub } from "./page.js";
import { showPresets } from "./presets.js";
import { showReport } from "./report.js";
import { showClubSettings } from "./settings.js";

export { showReport };

/** @import {Child} from "../../core/dom.js" */
/** @import {Club} from "./types.js" */

/** @type {Map<string, (clubId: string) => Promise<unknown>>} */
const PAGES = new Map([
  ["applications", showApplications],
  ["members", showMembers],
  ["fund", showFund],
  ["presets", showPresets],
  ["apart", showApart],
  ["settings", showClubSettings],
  ["log", showLog],
  ["report", showReport],
]);

/** @param {string} clubId @param {string} [page] without one, the menu */
export async function showManage(clubId, page = "") {
  await (PAGES.get(page) ?? showMenu)(clubId);
}

/** @param {string} clubId */
function showMenu(clubId) {
  return openClubPage(clubId, "", {
    figures: true,
    read: () => readClub(clubId),
    draw: (club) => ({ title: tr("管理亲友圈", "Manage the club"), body: menu(club) }),
  });
}

/** @param {Club} club */
function menu(club) {
  /** @param {string} page @param {Parameters<typeof icon>[0]} picture @param {string} label @param {string} note @param {Child} [badge] */
  const entry = (page, picture, label, note, badge) =>
    h(
      "li",
      { key: page },
      h(
        "button.line",
        { "data-act": page, onclick: () => showManage(club.id, page) },
        h("span.menu-icon", null, icon(picture)),
        h("div", null, h("b", null, label), h("p.note", null, note)),
        badge,
        icon("next"),
      ),
    );
  const { applications, members, presets } = club;
  const free = roomCards(club.cards - club.held);
  const owns = club.role === "owner";
  return h(
    "ul.list.manage-menu",
    null,
    entry(
      "applications",
      "check",
      tr("申请", "Applications"),
      applications ? tr("有人等着加入", "People are waiting to join") : tr("没有新申请", "None waiting"),
      applications > 0 && mark(applications, "red"),
    ),
    entry(
      "members",
      "user",
      tr("成员", "Members"),
      tr(`${members}人`, members === 1 ? "1 member" : `${members} members`),
    ),
    entry(
      "fund",
      "ticket",
      tr("基金", "Fund"),
      tr(`可用${free}`, `${free} free`),
      club.low && mark(tr("不足", "Low"), "red"),
    ),
    entry(
      "presets",
      "book",
      tr("玩法", "Presets"),
      presets.length
        ? tr(`${presets.length}个玩法`, `${presets.length} on offer`)
        : tr("先添加玩法才能开桌", "Add one to open tables"),
    ),
    entry("report", "crown", tr("报表", "Report"), tr("战绩、大赢家、房卡消耗", "Scores, top winners, cards used")),
    entry("apart", "shield", tr("禁止同桌", "Keep apart"), tr("谁和谁不能坐一桌", "Who may not share a table")),
    entry(
      "settings",
      "settings",
      tr("设置", "Settings"),
      owns ? tr("公告、名称、转让、解散", "Notice, name, hand over, close") : tr("公告", "The notice"),
    ),
    owns && entry("log", "history", tr("日志", "Log"), tr("管理员做过什么", "What the managers have done")),
  );
}
