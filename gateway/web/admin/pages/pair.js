/** Who plays with whom: a player's companions, and the matches that two have shared. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { points } from "../../core/widgets.js";
import { load } from "../loading.js";
import { once, pager, panel, particulars, playerLink, roomLink, sheet, tag } from "../parts.js";
import { href, route, withQuery } from "../route.js";
import { gameName, moment, number, percent } from "../words.js";

/** @import {Column} from "../parts.js" */
/** @import {Named} from "../types.js" */
/** @typedef {{match: string, room: string, game: string, scores: number[], hands_played: number, created_at: number, closed_at: number | null, same_network: boolean, close: boolean}} Shared */
/** @typedef {{players: Named[], count: number, scores: number[], same_network: number, close: number, matches: Shared[], next: number | null}} Pair */

/** @param {string} one @param {string} other */
export const pairAddress = (one, other) => href(`players/${one}/with/${other}`);

/** If they have any. @param {string} id */
export function companionsPanel(id) {
  const { data, stale } = load(`companions of ${id}`, `/admin/players/${id}/companions`, 15_000);
  if (!data?.companions.length) return null;
  /** @type {Column<Named & {matches: number}>[]} */
  const columns = [
    [tr("玩家", "Player"), ({ player, name }) => playerLink(player, name), "grow"],
    [tr("同桌场数", "Matches"), ({ matches }) => number(matches), "num"],
    [tr("占比", "Share"), ({ matches }) => percent(matches / data.matches), "num"],
    [
      "",
      ({ player }) => h("a", { href: pairAddress(id, player), "data-act": "compare" }, tr("对比", "Compare")),
      "num",
    ],
  ];
  return panel("companions", { title: tr("常同桌的玩家", "Companions"), stale }, sheet(columns, data.companions, ""));
}

/** @param {string} id @param {string} other */
export function pairPage(id, other) {
  const path = `/admin/players/${id}/with/${other}`;
  const loaded = load(path, withQuery(path, { before: route().query.before, limit: 25 }), 10_000);
  const { stale } = loaded;
  const caveat = tr(
    "这两种提醒都不能证明作弊：一家人会共用网络，位置也由客户端自己上报。地址和位置都没有保存。",
    "Neither warning proves anything: families share a network, and a client reports its own position. No address or position is stored.",
  );
  return once(loaded, (/** @type {Pair} */ pair) => {
    const [one, two] = pair.players.map(({ player, name }) => playerLink(player, name));
    /** @param {number} warned */
    const ofAll = (warned) => `${number(warned)} / ${number(pair.count)}`;
    /** @param {number} index @returns {[import("../../core/dom.js").Child, Node]} */
    const total = (index) => [
      [h("bdi", null, pair.players[index].name), tr(" 的总分", "'s total")],
      points(pair.scores[index]),
    ];
    return [
      panel(
        "pair",
        { title: [one, tr(" 与 ", " and "), two], stale },
        particulars([
          [tr("同桌场数", "Shared matches"), number(pair.count)],
          total(0),
          total(1),
          [tr("提醒过同一网络", "Warned of one network"), ofAll(pair.same_network)],
          [tr("提醒过距离很近", "Warned of being close"), ofAll(pair.close)],
        ]),
        h("p.note", null, caveat),
      ),
      panel("shared", { title: tr("同桌记录", "Their matches"), stale }, matchSheet(pair), pager(pair.next)),
    ];
  });
}

/** @param {Pair} pair */
function matchSheet({ players, matches }) {
  /** @param {Named} player @param {number} index @returns {Column<Shared>} */
  const score = ({ name }, index) => [h("bdi.name", null, name), (match) => points(match.scores[index]), "num"];
  /** @param {Shared} match */
  const notes = ({ same_network, close, closed_at }) =>
    h(
      "div.tags",
      null,
      same_network && tag(tr("同一网络", "One network"), "warning"),
      close && tag(tr("距离很近", "Close"), "warning"),
      closed_at === null && tag(tr("进行中", "In play"), "ok"),
    );
  /** @type {Column<Shared>[]} */
  const columns = [
    [
      tr("房号", "Room"),
      (match) => [roomLink(match.match, match.room), h("div.narrow.note", null, moment(match.created_at))],
    ],
    [tr("游戏", "Game"), (match) => gameName(match.game), "wide"],
    [tr("创建于", "Created"), (match) => moment(match.created_at), "wide"],
    [tr("已打局数", "Hands"), (match) => number(match.hands_played), "num wide"],
    ...players.map(score),
    [tr("提醒", "Notes"), notes, "grow"],
  ];
  return sheet(columns, matches, tr("他们没有同桌过", "They have shared no match"));
}
