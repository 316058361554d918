/** The bar above the table, and the menu behind it. */

import { isOutdated } from "../app/release.js";
import { session } from "../app/session.js";
import { closeDialog, confirmed, openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { iconButton, mark } from "../core/widgets.js";
import { reportable, showMatch, showSeatReport } from "../history/match.js";
import { showAccount } from "../lobby/lobby.js";
import { codeIsUnsaved } from "../lobby/recovery.js";
import { showRules } from "../lobby/rules.js";
import { showSettings } from "../lobby/settings.js";
import { showNotices, unreadNotices } from "../lobby/site.js";
import { termList } from "../lobby/terms.js";
import { homeName, isHost } from "./roles.js";

/** @import {Child} from "../core/dom.js" */
/** @import {Table} from "../table/table.js" */
/** @import {Room} from "./room.js" */

const SLOW_MS = 300;

/** @param {Room} room @param {Table} table */
export function bar(room, table) {
  return h(
    "header.bar",
    null,
    iconButton("menu", tr("菜单", "Menu"), {
      class: (codeIsUnsaved() || isOutdated() || unreadNotices().length > 0) && "dotted",
      "data-act": "menu",
      onclick: () => showMenu(room, table),
    }),
    room.voting.reminder() ??
      (room.coach
        ? (room.coach.line(table) ?? practiceTitle(table))
        : [
            room.chat.clipsWaiting() ?? title(room, table),
            room.audience?.button(),
            latency(room),
            room.places.button(),
          ]),
  );
}

/** @param {Table} table */
function practiceTitle({ game }) {
  return h("h1.bar-title", null, h("b", null, text(game.names)), h("span", null, tr("免费练习", "Free practice")));
}

/** @param {import("./screen.js").RoomScreen} room @param {Table} table */
export function title(room, table) {
  const { hands } = room.state;
  const count = hands ? `${room.shownHand}/${hands}` : room.shownHand;
  return [
    h(
      "h1.bar-title",
      null,
      h("b", null, text(table.game.names)),
      h("span", null, `${tr("房间", "Room")} ${room.code}`),
    ),
    h("span.hand-number", null, tr(`第${count}局`, `Hand ${count}`)),
  ];
}

/** @param {Room} room */
function latency({ socket: { latencyMs, connected } }) {
  const signal = { class: (!connected || (latencyMs ?? 0) > SLOW_MS) && "slow", title: tr("网络延迟", "Latency") };
  return h("span.latency", signal, connected && latencyMs !== null ? `${latencyMs}ms` : "–");
}

/** @param {Parameters<typeof icon>[0]} name @param {Child} label @param {() => void} act */
export function menuItem(name, label, act) {
  const onclick = () => {
    closeDialog("menu");
    act();
  };
  return h("button.menu-item", { key: name, "data-act": name, onclick }, icon(name), label);
}

/** @param {Room} room @param {Table} table */
export function showMenu(room, table) {
  const draw = () => ({
    title: `${text(table.game.names)} · ${room.code}`,
    body: h(
      "div.stack",
      null,
      termList(table.game, room.state),
      h(
        "div.menu",
        null,
        menuItem("book", tr("玩法", "Rules"), () => showRules(table.game.id, room.state.options)),
        room.state.view && !room.closed && menuItem("history", tr("本场战绩", "Scores"), () => showMatch(room.match)),
        menuItem("settings", tr("设置", "Settings"), showSettings),
        menuItem(
          "user",
          [tr("我的账号", "Account"), codeIsUnsaved() && mark(tr("恢复码未保存", "Code not saved"), "red")],
          showAccount,
        ),
        session.info.notices.length > 0 &&
          menuItem(
            "sound",
            [tr("公告", "Notices"), unreadNotices().length > 0 && mark(tr("新", "New"), "red")],
            showNotices,
          ),
        reportable(room.state).length > 0 &&
          menuItem("warning", tr("举报", "Report"), () => showSeatReport(room.match, room.state)),
        isOutdated() &&
          menuItem("refresh", tr("更新到新版本", "Load the new version"), () =>
            queueMicrotask(() => location.reload()),
          ),
        room.auto?.menuItem(),
        waysOut(room),
      ),
      h(
        "details.figures",
        null,
        h("summary", null, tr("本局发牌承诺值", "This deal's commitment")),
        h("p.code", null, room.state.deal.commitment),
      ),
    ),
  });
  openDialog("menu", draw, { address: "menu" });
}

/** @param {Room} room */
function waysOut(room) {
  const { state } = room;
  if (room.closed) return menuItem("exit", homeName(state), room.exit);
  if (state.practice)
    return menuItem(
      "exit",
      tr("结束练习", "End practice"),
      async () => (await room.command({ t: "leave" })) && room.exit(),
    );
  if (state.phase !== "waiting") return menuItem("exit", tr("申请解散", "Vote to end"), () => room.voting.propose());
  const leave = menuItem("exit", tr("离开房间", "Leave"), () => room.command({ t: "leave" }));
  if (!isHost(state)) return leave;
  const question = tr("解散房间？还没开始，不扣房卡。", "Disband the room? It has not started, so it costs nothing.");
  const disband = async () => {
    // The last guest may have got ready while the question was open, and then this would open a vote.
    if ((await confirmed(question)) && room.state.phase === "waiting") await room.command({ t: "dissolve" });
  };
  const label = tr("解散房间", "Disband");
  // A room for others outlasts its host's stay in it.
  return state.for_others ? [leave, menuItem("close", label, disband)] : menuItem("exit", label, disband);
}
