/** The figures of the moment, and the last hour of them. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { lineChart } from "../charts.js";
import { feed } from "../feed.js";
import { panel, sheet, stat } from "../parts.js";
import { href } from "../route.js";
import { session } from "../session.js";
import { duration, gameName, number, phaseName } from "../words.js";
import { eventList } from "./timeline.js";

/** @import {Column} from "../parts.js" */
/** @import {Status} from "../types.js" */

const PHASES = ["playing", "between", "waiting"];

export function overviewPage() {
  const { status } = feed;
  if (!status) return null;
  const { figures } = status;
  const stale = feed.lost || !status.nats.up;
  const [players, moves] = [tr("在线玩家", "Players online"), tr("每秒出牌", "Moves a second")];
  const capacity = number(status.room_capacity);
  /** @param {string} name @param {string} title @param {Parameters<typeof lineChart>} chart */
  const plot = (name, title, ...chart) => panel(name, { title, stale }, lineChart(...chart));
  /** @param {string} of */
  const percentiles = (of) => ["p50", "p99"].map((label) => ({ column: `${of}_${label}_s`, label }));
  /** @param {string} of @param {string} label */
  const latency = (of, label) =>
    stat(of, label, duration(figures[`${of}_p99_s`]), `p50 ${duration(figures[`${of}_p50_s`])}`);
  /** @param {string[]} kinds @param {(kind: string) => string} name */
  const roomsBy = (kinds, name) => kinds.map((kind) => ({ column: `rooms_${kind}`, label: name(kind) }));
  const games = session.games.map(({ id }) => id);
  const all = h("a", { href: href("cluster") }, tr("全部", "All"));
  return [
    h(
      "div.stats",
      { class: stale && "is-stale" },
      stat("players", players, number(figures.players), tr("已连接", "connected now")),
      stat("rooms", tr("房间", "Open rooms"), number(figures.rooms), tr(`最多 ${capacity}`, `of ${capacity} at most`)),
      stat("moves", moves, number(figures.moves_per_s), tr("最近 5 秒", "over the last 5 s")),
      latency("move", tr("出牌延迟 p99", "Move p99")),
      latency("commit", tr("提交延迟 p99", "Commit p99")),
    ),
    h(
      "div.thirds",
      null,
      plot("players", players, [{ column: "players", label: tr("玩家", "Players") }], number, 10),
      plot("moves", moves, [{ column: "moves_per_s", label: tr("出牌", "Moves") }], number, 10),
      plot("phases", tr("各阶段房间", "Rooms by phase"), roomsBy(PHASES, phaseName), number, 2),
      plot("move", tr("出牌延迟", "Move latency"), percentiles("move"), duration, 0.01),
      plot("commit", tr("提交延迟", "Commit latency"), percentiles("commit"), duration, 0.01),
      plot("games", tr("各游戏房间", "Rooms by game"), roomsBy(games, gameName), number, 2),
    ),
    h(
      "div.halves",
      null,
      panel("now", { title: tr("现在的房间", "Rooms now"), stale }, roomsNow(status, games)),
      panel(
        "events",
        { title: tr("最近事件", "Latest events"), tools: all, stale: feed.lost || status.store.up === false },
        eventList(status.latest_events.slice(0, 4)),
      ),
    ),
  ];
}

/** @param {Status} status @param {string[]} games */
function roomsNow({ phases }, games) {
  /** @param {string} game */
  const total = (game) => Object.values(phases[game] ?? {}).reduce((sum, count) => sum + count, 0);
  const most = Math.max(1, ...games.map(total));
  /** @param {string} game */
  const bar = (game) =>
    h(
      "div.shares",
      null,
      PHASES.map((phase, place) =>
        h("i", { class: `series-${place}`, style: { "--share": (phases[game]?.[phase] ?? 0) / most } }),
      ),
    );
  /** @param {string} phase @returns {Column<string>} */
  const count = (phase) => [phaseName(phase), (game) => number(phases[game]?.[phase] ?? 0), "num"];
  /** @type {Column<string>[]} */
  const columns = [
    [tr("游戏", "Game"), (game) => h("a", { href: href("rooms", { game }) }, gameName(game))],
    ["", bar, "grow wide"],
    ...PHASES.map(count),
  ];
  return sheet(columns, games, "");
}
