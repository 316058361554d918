/** Maintenance mode. It is switched by itself, so that nothing half typed is saved with it. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { ask } from "../ask.js";
import { siteInfo } from "../loading.js";
import { actButton, panel, tag } from "../parts.js";
import { settingName } from "./catalogue.js";

const effect = () =>
  tr(
    "维护期间不能开新房间，包括再来一局和亲友圈的牌桌。已开的房间可以加入，并照常进行。",
    "During maintenance no room opens, be it a rematch or a club's table. Open rooms can be joined, and play on.",
  );

/** On every page. */
export function maintenanceBanner() {
  const words = tr("维护模式已开启：玩家不能开新房间。", "Maintenance mode is on: players cannot open rooms.");
  const props = { key: "maintenance", role: "status", "data-note": "maintenance" };
  return siteInfo()?.maintenance && h("section.caution.unsettled.is-warning", props, h("p", null, words), button(true));
}

/** @param {boolean} on @param {boolean} stale */
export function maintenancePanel(on, stale) {
  const state = on ? tag(tr("开", "On"), "warning") : tag(tr("关", "Off"));
  const head = { title: [settingName("maintenance"), " ", state], tools: button(on), stale };
  return panel("maintenance", head, h("p.note", null, tr("默认关闭。", "Off by default. "), effect()));
}

/** @param {boolean} on */
function button(on) {
  const title = on ? tr("结束维护", "End maintenance") : tr("开始维护", "Begin maintenance");
  const change = () =>
    ask("maintenance", {
      title,
      says: on ? tr("玩家马上可以开新房间。", "Players can open rooms again at once.") : effect(),
      body: () => ({ maintenance: on ? null : true }),
      yes: title,
      danger: !on,
      path: "/admin/settings",
      done: ({ maintenance }) =>
        maintenance ? tr("维护模式已开启", "Maintenance mode is on") : tr("维护模式已关闭", "Maintenance mode is off"),
    });
  return actButton(on ? "end-maintenance" : "begin-maintenance", `${title}…`, change);
}
