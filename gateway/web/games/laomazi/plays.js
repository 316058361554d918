/** What each seat has played or said in the running round, and the list of all plays. */

import { openDialog } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { mark } from "../../core/widgets.js";
import { explains, term } from "../../rulebook/term.js";
import { spoken } from "../../table/frame.js";
import { cardRow } from "../../table/hand.js";
import { shown } from "../../table/motion.js";
import { pokerCard } from "../../table/poker.js";

/** @import {Move} from "../../core/types.js" */
/** @import {Table} from "../../table/table.js" */

/**
 * @typedef {object} View
 * @property {number} opener
 * @property {number | null} turn
 * @property {number[]} counts
 * @property {(number | null)[]} called
 * @property {{seat: number, cards: string[], shape: string} | null} table
 * @property {[number, string[]][]} plays
 * @property {string[][]} [faces]
 * @property {number[]} passed
 * @property {{seat: number, rank: string, void: boolean, beaten: boolean}[]} bombs
 * @property {string[]} hand
 * @property {string[]} [void]
 * @property {string[]} [prompts]
 * @property {{move: Move, prompt: string}[]} [warnings]
 */

const MOST_LARGE_CARDS = 5;

/** A play's cards, or its ranks where the suits are not shown. @param {View} view @param {number} index */
export function facesOf(view, index) {
  return view.faces?.[index] ?? view.plays[index][1];
}

/** A seat's latest play or pass stays in front of it until its turn comes again. @param {Table} table @param {number} seat */
export function front(table, seat) {
  /** @type {View} */
  const view = table.view;
  const last = view.plays.length - 1;
  if (last < 0) return null;
  const [player] = view.plays[last];
  if (seat === player) return laid(table, last, view.table || view.turn === null ? "best" : "beaten");
  if (seat === view.turn) return null;
  const pass = spoken(table.word("pass"), "plain", explains(table, "pass"));
  if (view.passed.includes(seat)) return pass;
  // What is left is the seat that moved just before the latest play, unless that play opened the round.
  const previous = view.plays[last - 1]?.[0] ?? player;
  if (previous === player || view.turn === null) return null;
  return previous === seat ? laid(table, last - 1, "beaten") : pass;
}

/** @param {Table} table @param {number} index @param {"best" | "beaten"} standing */
function laid(table, index, standing) {
  /** @type {View} */
  const view = table.view;
  const [seat, ranks] = view.plays[index];
  const best = standing === "best";
  const props = {
    key: index,
    class: standing,
    "data-from": `seat-${seat}`,
    "data-shown": shown(seat, ranks),
    "data-in-question": best,
  };
  const size = best && ranks.length <= MOST_LARGE_CARDS ? "medium" : "small";
  return h(
    "div.played",
    props,
    cardRow(facesOf(view, index), pokerCard, { size, oneRow: true }),
    best && view.table && ranks.length > 2 && mark(term(table, view.table.shape)),
  );
}

/** @param {Table} table */
export function showPlays(table) {
  /** @param {[number, string[]]} play @param {number} index */
  const line = ([seat], index) =>
    h(
      "li",
      null,
      h("bdi.name", null, table.name(seat)),
      cardRow(facesOf(table.view, index), pokerCard, { size: "tiny", oneRow: true }),
    );
  openDialog("plays", () => ({
    title: tr("出牌记录", "Plays so far"),
    body: h("ol.log", null, table.view.plays.map(line).reverse()),
  }));
}
