/** Health in words: is everything well, and if not, what is wrong and whom does it touch? */

import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { feed } from "./feed.js";
import { lamp } from "./parts.js";
import { href } from "./route.js";
import { counted, duration, playerCount, roomCount } from "./words.js";

/** @import {Level, Problem, Status} from "./types.js" */

/** @returns {Level} */
export function level() {
  return feed.lost ? "critical" : (feed.status?.health.level ?? "notice");
}

export function verdict() {
  if (feed.lost) return tr("与网关失去联系", "No contact with the gateway");
  return {
    ok: tr("一切正常", "All is well"),
    notice: tr("正在连接…", "Connecting…"),
    warning: tr("有情况需要留意", "Something needs attention"),
    critical: tr("有玩家正受到影响", "Players are affected"),
  }[level()];
}

/** @param {boolean} inFull otherwise it shows only what is wrong, and nothing if all is well */
export function healthBanner(inFull) {
  const { status, lost } = feed;
  const problems = (lost ? [] : (status?.health.problems ?? [])).filter((each) => inFull || each.level !== "notice");
  if (!inFull && !lost && !problems.length) return null;
  const age = duration(Math.floor(feed.silentS));
  const silence = !status
    ? tr("正在重连。", "Reconnecting.")
    : tr(`下面是 ${age} 前的情况，正在重连。`, `What you see is ${age} old. Reconnecting.`);
  return h(
    "section.health",
    { class: [`is-${level()}`, !inFull && "brief"], "data-level": level() },
    h("span.health-sign", null, icon(level() === "ok" ? "check" : "warning")),
    h(
      "div",
      null,
      h("h2", { "aria-live": "polite" }, verdict()),
      lost ? h("p", null, silence) : status && level() === "ok" && h("p", null, summary(status)),
      problems.length > 0 && h("ul", null, problems.map(problemLine)),
    ),
  );
}

/** @param {Status} status */
function summary({ figures, nodes, gateways }) {
  const [players, rooms] = [playerCount(figures.players ?? 0), roomCount(figures.rooms ?? 0)];
  const hosts = counted(nodes.length, "个节点", "node");
  const gatewayCount = counted(gateways.filter(({ up }) => up).length, "个网关", "gateway");
  return tr(
    `${players}在线，${rooms}运行在 ${hosts}上，共 ${gatewayCount}。`,
    `${players} online, ${rooms} on ${hosts}, ${gatewayCount}.`,
  );
}

/** @param {Problem} problem */
function problemLine({ level, code, text: words, rooms, players, shards }) {
  const touched = [rooms && roomCount(rooms), players && playerCount(players)].filter(Boolean).join(" · ");
  const whom = shards.length === 1 ? href("rooms", { shard: shards[0] }) : href("cluster");
  const link = {
    href: ["flagged_rooms", "rooms_set_aside"].includes(code) ? href("rooms", { show: "flagged" }) : whom,
  };
  return h(
    "li",
    { "data-problem": code },
    lamp(level),
    h("span", null, text(words), " ", h("a", link, touched || tr("查看", "See"))),
  );
}
