/** What lies on a mahjong table: tiles, melds, rivers and the compass. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { explains } from "../../rulebook/term.js";
import { shown } from "../../table/motion.js";
import { tileBack, tileFace } from "./tiles.js";

/** @import {Table} from "../../table/table.js" */

/** @typedef {{kind: string, cards: string[], from?: number, down?: number}} Meld */

/**
 * @typedef {object} View
 * @property {number} dealer
 * @property {number | null} turn
 * @property {number[]} counts
 * @property {number} wall
 * @property {string[][]} discards
 * @property {number | null} last
 * @property {Meld[][]} melds
 * @property {{seat: number, tile: string, kong: boolean} | null} offer
 * @property {number[]} stacks
 * @property {number[]} burst
 * @property {boolean} big
 * @property {string} [melded]
 * @property {boolean} [followed]
 * @property {import("./summary.js").Summary} [summary]
 * @property {string[]} hand
 * @property {string} [drawn]
 * @property {string[]} [prompts]
 * @property {boolean} [dismiss]
 * @property {string} [answer]
 * @property {string} [kept_from]
 * @property {boolean} [missed_win]
 */

/** A river with more tiles than this is drawn smaller. */
const TILES_IN_A_RIVER = 24;
const COMPASS_POINTS = { bottom: [0, 1], right: [1, 0], top: [0, -1], left: [-1, 0] };

/** @param {Table} table @param {string} kind */
export function tile(table, kind) {
  return tileFace(kind, table.word(kind));
}

/** @param {Table} table @param {string[]} kinds */
export function tileRow(table, kinds) {
  return h(
    "div.tile-row",
    null,
    kinds.map((kind) => tile(table, kind)),
  );
}

/** Concealed tiles, standing. @param {Table} table @param {number} seat */
export function standing(table, seat) {
  const count = table.view.counts[seat];
  const drew = table.events.some((event) => event.seat === seat && ["draw", "replacement"].includes(event.e));
  const props = { role: "img", "aria-label": tr(`${count}张牌`, `Holds ${count}`) };
  return h(
    "div.concealed",
    props,
    Array.from({ length: count - Number(drew) }, () => h("i")),
    drew && h("i", { key: "drawn", "data-from": "wall" }),
    h("b", null, count),
  );
}

/** Three tiles, with a kong's fourth on top, and an arrow towards the discarder. @param {Table} table @param {number} seat */
export function melds(table, seat) {
  return /** @type {View} */ (table.view).melds[seat].map(({ kind, cards, from, down = 0 }) => {
    const source = from === undefined ? "" : tr(`，${table.name(from)}打出`, `, from ${table.name(from)}`);
    const label = `${table.word(kind)} ${table.word(cards[0])}${source}`;
    const props = {
      ...explains(table, kind),
      key: `${cards[0]} ${kind}`,
      "aria-label": label,
      title: label,
      "data-from": from === undefined ? `seat-${seat}` : "spot",
      "data-shown": shown(seat, cards),
    };
    return h(
      "div.meld",
      props,
      cards.map((card, index) => (index < down ? tileBack() : tileFace(card))),
      from !== undefined && h("i.direction", { style: { "--bearing": `${bearing(table, seat, from)}deg` } }),
    );
  });
}

/** Degrees clockwise from straight up, as the screen shows the two seats. @param {Table} table @param {number} seat @param {number} towards */
function bearing(table, seat, towards) {
  const [[x, y], [toX, toY]] = [seat, towards].map((one) => COMPASS_POINTS[table.place(one)]);
  return Math.round((Math.atan2(toX - x, y - toY) * 180) / Math.PI);
}

/** A seat's discards. Those like the lifted tile are tinted. @param {Table} table @param {number} seat */
export function river(table, seat) {
  /** @type {View} */
  const { discards, last, offer } = table.view;
  const [lifted] = table.picked();
  const laid = discards[seat].map((kind, index) => {
    const newest = seat === last && index === discards[seat].length - 1;
    // A tile on offer lies in the middle. Its place in the river is kept for it.
    if (newest && offer && !offer.kong) return h("span.discard.awaited", { key: "awaited" }, tile(table, kind));
    const props = { key: index, class: [newest && "newest", kind === lifted && "alike"], "data-from": "spot" };
    return h("span.discard", props, tile(table, kind));
  });
  const props = {
    class: laid.length > TILES_IN_A_RIVER && "flooded",
    role: "group",
    "aria-label": tr(`${table.name(seat)}打出的牌`, `Discards of ${table.name(seat)}`),
  };
  return h("div.river", props, laid);
}

/** The wall's count amid the four winds. The dealer is east, and the seat in turn is lit. @param {Table} table */
export function compass(table) {
  /** @type {View} */
  const { dealer, turn, wall } = table.view;
  const winds = table.seats.map((_, seat) => {
    const props = { class: [`to-${table.place(seat)}`, seat === turn && "lit"], "aria-hidden": true };
    return h("span.wind", props, tr("东南西北", "ESWN")[(seat - dealer + 4) % 4]);
  });
  const label = tr(`牌墙剩${wall}张`, `${wall} tiles in the wall`);
  const props = { role: "img", "aria-label": label, "data-anchor": "wall" };
  return h("div.compass", props, winds, h("b.wall-count", null, wall));
}
