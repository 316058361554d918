/** What surrounds every page: the navigation, the health of the cluster, and who is signed in. */

import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { ask } from "./ask.js";
import { feed } from "./feed.js";
import { healthBanner, level, verdict } from "./health.js";
import { siteInfo } from "./loading.js";
import { accessPage } from "./pages/access.js";
import { cardsPage } from "./pages/cards.js";
import { clubPage } from "./pages/club.js";
import { clubsPage } from "./pages/clubs.js";
import { clusterPage } from "./pages/cluster.js";
import { logPage } from "./pages/log.js";
import { overviewPage } from "./pages/overview.js";
import { playerPage } from "./pages/player.js";
import { playersPage } from "./pages/players.js";
import { openReports, reportsPage } from "./pages/reports.js";
import { roomPage } from "./pages/room.js";
import { roomsPage } from "./pages/rooms.js";
import { settingsPage } from "./pages/settings.js";
import { actButton, glyph, lamp } from "./parts.js";
import { cameFrom, returnToOrigin } from "./places.js";
import { href, route } from "./route.js";
import { session } from "./session.js";
import { maintenanceBanner } from "./settings/maintenance.js";
import { languageButton, logo } from "./sign-in.js";
import { unsettledNotes } from "./unsettled-notes.js";
import { playerCount, timeOfDay } from "./words.js";

/** @import {Child} from "../core/dom.js" */

/** @returns {{path: string, label: string, sign: Child, waiting?: number, draw: () => Child, drawOne?: (id: string) => Child}[]} */
const pages = () => [
  { path: "", label: tr("概览", "Overview"), sign: glyph("gauge"), draw: overviewPage },
  { path: "cluster", label: tr("集群", "Cluster"), sign: glyph("servers"), draw: clusterPage },
  { path: "rooms", label: tr("房间", "Rooms"), sign: glyph("tables"), draw: roomsPage, drawOne: roomPage },
  { path: "players", label: tr("玩家", "Players"), sign: icon("user"), draw: playersPage, drawOne: playerPage },
  { path: "reports", label: tr("举报", "Reports"), sign: glyph("flag"), waiting: openReports(), draw: reportsPage },
  { path: "clubs", label: tr("亲友圈", "Clubs"), sign: icon("group"), draw: clubsPage, drawOne: clubPage },
  { path: "cards", label: tr("房卡", "Cards"), sign: icon("ticket"), draw: cardsPage },
  { path: "log", label: tr("操作记录", "Audit log"), sign: icon("history"), draw: logPage },
  { path: "settings", label: tr("设置", "Settings"), sign: icon("settings"), draw: settingsPage },
  { path: "access", label: tr("权限", "Access"), sign: icon("shield"), draw: accessPage },
];

export function shell() {
  const [all, { page, id, path }] = [pages(), route()];
  session.timeZone = siteInfo()?.time_zone ?? session.timeZone;
  const current = all.find((each) => each.path === page) ?? all[0];
  const title = `${["ok", "notice"].includes(level()) ? "" : `⚠ ${verdict()} · `}${current.label} · ${tr("牌桌", "Paizhuo")}`;
  if (document.title !== title) document.title = title;
  const links = all.map((each) =>
    h(
      "a",
      { href: href(each.path), "aria-current": each === current ? "page" : null },
      each.sign,
      each.label,
      each.waiting ? h("span.nav-count", null, each.waiting > 99 ? "99+" : each.waiting) : null,
    ),
  );
  const body = id && current.drawOne ? current.drawOne(encodeURIComponent(id)) : current.draw();
  return h(
    "div.console",
    { key: "console" },
    h("aside.rail", null, logo(), h("nav", null, links), whoAmI()),
    h(
      "main.work",
      null,
      h(
        "header.masthead",
        null,
        h("h1", null, id ? wayBack(current) : current.label),
        pulse(),
        actButton("announce", [glyph("horn"), h("span.wide", null, tr("发公告", "Announce"))], announce, {
          "aria-label": tr("发公告", "Announce"),
        }),
        languageButton(),
      ),
      healthBanner(current === all[0]),
      maintenanceBanner(),
      unsettledNotes(),
      h("div.leaf", { key: path }, body),
    ),
  );
}

/** To where the operator came from, as it was left. @param {{path: string, label: string}} section */
function wayBack(section) {
  const address = cameFrom() ?? href(section.path);
  const label = route(address).path === section.path ? section.label : tr("返回", "Back");
  return h("a", { href: address, "data-act": "way-back", onclick: returnToOrigin }, icon("back"), label);
}

function pulse() {
  const live = !feed.lost && feed.status;
  const words = live
    ? [tr("实时", "Live"), h("time", { title: session.timeZone }, timeOfDay(live.now))]
    : tr("未连接", "Offline");
  return h(
    "a.pulse",
    { href: href(""), title: verdict(), "data-live": Boolean(live) },
    lamp(level(), verdict()),
    words,
  );
}

function whoAmI() {
  const role = session.mayAct ? tr("完全权限", "Full access") : tr("只读", "Read-only");
  const leave = {
    onclick: () => session.signOut(),
    "aria-label": tr("退出", "Sign out"),
    title: tr("退出", "Sign out"),
  };
  return h(
    "div.operator",
    null,
    h("span", null, h("bdi.name", null, session.operator?.name), h("small", null, role)),
    h("button.close", leave, icon("exit")),
  );
}

function announce() {
  ask("announce", {
    title: tr("发公告", "Announce"),
    says: tr(
      "现在在线的每位玩家都会马上看到，无法撤回。",
      "Every player who is online sees it at once. It cannot be taken back.",
    ),
    fields: [{ name: "text", label: tr("内容", "Text"), input: { required: true, maxlength: 200 } }],
    yes: tr("发布", "Send"),
    path: "/admin/announcements",
    done: ({ sockets }) => tr(`已发给 ${playerCount(sockets)}`, `Sent to ${playerCount(sockets)}`),
  });
}
