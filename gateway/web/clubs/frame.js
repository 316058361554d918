/** What the hall shows around its tables. */

import { currentSocket } from "../app/connection.js";
import { session } from "../app/session.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { iconButton, mark } from "../core/widgets.js";
import { showRules } from "../lobby/rules.js";
import { showNotices, unreadNotices, whyShut } from "../lobby/site.js";
import { roomCards, termList } from "../lobby/terms.js";
import { gameName, gameWith, hasSeat, manages, memberCount } from "./common.js";

/** @import {Hall} from "./hall.js" */
/** @import {Club, Preset} from "./types.js" */

/** Each row is there whatever it says, so that no news pushes the tables down. @param {Hall} hall */
export function aboveTables(hall) {
  const { club, live } = hall.feed;
  const { name, members } = club ?? hall.known;
  const lost = club ? !live : currentSocket()?.lost;
  return [
    h(
      "header.hall-top",
      null,
      iconButton("back", tr("返回大厅", "Back to the lobby"), {
        "data-act": "back",
        "data-solid": true,
        onclick: hall.close,
      }),
      h(
        "button.hall-title",
        { "data-act": "about", "data-solid": true, disabled: !club, onclick: () => hall.showAbout() },
        h("bdi.name", { role: "heading", "aria-level": 1 }, name),
        lost
          ? h("span.hall-lost", { role: "status" }, tr("正在重新连接…", "Reconnecting…"))
          : h("span.name", null, `${tr("圈号", "Id")} ${hall.id} · ${memberCount(members)}`),
      ),
      iconButton("share", tr("邀请加入", "Share the club"), {
        "data-act": "share",
        "data-solid": true,
        onclick: () => hall.showShare(),
      }),
    ),
    club && notice(hall, club),
    club && manages(club) && managersRow(hall, club),
    club && club.presets.length > 0 && tabs(hall, club),
  ];
}

/** @param {Hall} hall @param {Club} club */
function notice(hall, club) {
  const [news] = unreadNotices();
  if (news)
    return h(
      "button.hall-notice",
      { "data-act": "notices", "data-solid": true, onclick: showNotices },
      mark(tr("公告", "Site"), "red"),
      h("bdi.name", null, news.text),
      icon("next"),
    );
  return h(
    "button.hall-notice",
    { class: !club.notice && "none", "data-act": "notice", "data-solid": true, onclick: () => hall.showAbout() },
    icon("sound"),
    h("bdi.name", null, club.notice || tr("暂无公告", "No notice")),
    icon("next"),
  );
}

/** @param {Hall} hall @param {Club} club */
function managersRow(hall, { cards = 0, held = 0, low, applications }) {
  /** @param {string} page @param {unknown} urgent */
  const leadsTo = (page, urgent) => ({
    class: Boolean(urgent) && "urgent",
    "data-act": page,
    "data-solid": true,
    onclick: () => hall.showManage(page),
  });
  return h(
    "div.hall-duties",
    null,
    h(
      "button.duty",
      leadsTo("fund", low),
      icon(low ? "warning" : "ticket"),
      low ? tr("基金不足", "Fund is low") : tr("基金", "Fund"),
      h("b", null, cards - held),
    ),
    h(
      "button.duty",
      leadsTo("applications", false),
      icon("user"),
      tr("入圈申请", "Applications"),
      !!applications && mark(applications, "red"),
    ),
  );
}

/** @param {Hall} hall @param {Club} club */
function tabs(hall, club) {
  const waiting = new Set([...hall.feed.tables.values()].filter(hasSeat).map(({ preset }) => preset));
  const tab = (/** @type {{id: string, name: string}} */ { id, name }) =>
    h(
      "button.hall-tab",
      {
        key: id,
        class: waiting.has(id) && "wanted",
        "data-tab": id,
        "data-repeat": true,
        title: waiting.has(id) ? tr("有人在等", "A table is waiting") : null,
        "aria-pressed": id === (hall.preset?.id ?? ""),
        onclick: () => hall.choose(id),
      },
      h("bdi.name", null, name),
    );
  return h("nav.hall-tabs", { "data-solid": true }, [{ id: "", name: tr("全部", "All") }, ...club.presets].map(tab));
}

/** What scrolls with the tables. @param {Hall} hall */
export function overTables(hall) {
  const { club } = hall.feed;
  if (!club) return h("p.hall-blank", { role: "status" }, tr("正在进入亲友圈…", "Opening the hall…"));
  return [
    suspension(club),
    hall.preset && terms(hall, hall.preset),
    club.presets.length === 0 && noPresets(hall, club),
  ];
}

/** @param {Club} club */
function suspension(club) {
  const words = club.suspended
    ? [
        tr("运营方已暂停这个亲友圈，暂时不能入座。", "The operator has suspended this club, so nobody can sit. "),
        session.info.operator_contact,
      ]
    : club.you_suspended &&
      tr("你已被暂停游戏，不能入座，请联系管理员。", "You are suspended from play, and cannot sit. Ask a manager.");
  return words && h("p.hall-warning", { role: "status" }, icon("warning"), h("span", null, words));
}

/** @param {Hall} hall @param {Preset} preset */
function terms(hall, preset) {
  const price = hall.shownPrice(preset);
  const cost = price
    ? tr(`基金每桌付${roomCards(price)}`, `The fund pays ${roomCards(price)} a table`)
    : tr("免费", "Free");
  const game = gameWith(preset.game);
  const rules = { "data-act": "rules", onclick: () => showRules(preset.game, preset.options) };
  return (
    game &&
    h(
      "div.hall-terms",
      null,
      h("button.hall-game", rules, icon("book"), gameName(game.id)),
      termList(game, preset),
      h("span.hall-price", null, cost),
    )
  );
}

/** @param {Hall} hall @param {Club} club */
function noPresets(hall, club) {
  const add = { "data-act": "add-preset", onclick: () => hall.showManage("presets") };
  return h(
    "div.hall-blank.stack.centred",
    null,
    h("b", null, tr("还没有玩法", "No presets yet")),
    manages(club)
      ? [
          h(
            "p",
            null,
            tr(
              "添加一个玩法，再往基金里放些房卡，成员就能自己开桌。",
              "Add a preset and put some room cards in the fund. Members then open tables themselves.",
            ),
          ),
          h("button.button.primary", add, icon("plus"), tr("添加玩法", "Add a preset")),
        ]
      : h("p", null, tr("管理员添加玩法后，这里就会出现桌子。", "Tables appear here once a manager adds a preset.")),
  );
}

/** @param {Hall} hall */
export function belowTables(hall) {
  const { club, online } = hall.feed;
  const { usual } = hall;
  /** @param {string} act @param {Parameters<typeof icon>[0]} picture @param {string} label @param {() => unknown} onclick */
  const entry = (act, picture, label, onclick) =>
    h(
      "button.entry",
      { key: act, "data-act": act, "data-solid": true, disabled: !club, onclick },
      icon(picture),
      label,
    );
  // A table that is open already can still be joined.
  const waits = [...hall.feed.tables.values()].some((table) => table.preset === usual?.id && hasSeat(table));
  const shut = usual && !waits && whyShut(usual.game);
  const quick = {
    "data-act": "quick-seat",
    "data-solid": true,
    disabled: !usual || Boolean(shut) || hall.sitting || club?.suspended || club?.you_suspended,
    onclick: () => hall.quickSeat(usual),
  };
  return [
    h(
      "button.button.primary.quick-seat",
      quick,
      hall.sitting ? tr("正在入座…", "Sitting down…") : shut || tr("快速入座", "Quick seat"),
      usual && h("bdi.name", null, usual.name),
    ),
    entry("online", "group", tr(`在线${club ? online.size : ""}`, `${club ? online.size : ""} online`), () =>
      hall.showOnline(),
    ),
    entry("report", "history", tr("战绩", "Results"), () => hall.showReport()),
    manages(club ?? hall.known)
      ? entry("manage", "settings", tr("管理", "Manage"), () => hall.showManage())
      : entry("more", "menu", tr("更多", "More"), () => hall.showAbout()),
  ];
}
