/** The table of 捉老麻子. Its view is described in docs/games/laomazi.md. */

import { confirmed, openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { mark } from "../core/widgets.js";
import { backs, chip, frame, spoken, stamp } from "../table/frame.js";
import { cardRow, handRow } from "../table/hand.js";
import { actionButton } from "../table/pickers.js";
import { pokerCard, readCard } from "../table/poker.js";
import { summarySheet } from "../table/summary.js";
import { sameMove } from "../table/table.js";

/** @import {Move} from "../core/types.js" */
/** @import {Table} from "../table/table.js" */

/**
 * @typedef {object} View
 * @property {number} opener
 * @property {number | null} turn
 * @property {number[]} counts
 * @property {(number | null)[]} called
 * @property {{seat: number, cards: string[], shape: string} | null} table
 * @property {[number, string[]][]} plays
 * @property {number[]} passed
 * @property {{seat: number, rank: string, void: boolean, beaten: boolean}[]} bombs
 * @property {string[]} hand
 * @property {string[]} [void]
 * @property {{move: Move, prompt: string}[]} [warnings]
 */

export const stylesheet = new URL("./laomazi.css", import.meta.url);

/** @param {string} card */
const rankOf = (card) => readCard(card).rank;

export function emblem() {
  return ["3H", "AD", "2S"].map(pokerCard);
}

/** @param {Table} table */
export function draw(table) {
  /** @type {View} */
  const view = table.view;
  const pass = { do: "pass" };
  const play = { do: "play", cards: table.picked().map(rankOf) };
  const bomb = table.events.some((event) => event.shape === "bomb");
  return frame(table, {
    // The deal has no bearing on play, so the opener is marked instead.
    dealer: null,
    info: [
      view.plays.length > 0 && chip(tr("出牌记录", "Plays"), view.plays.length, () => showPlays(table)),
      view.bombs.length > 0 && chip(table.word("bomb"), view.bombs.length),
    ],
    seat: (seat) => ({ marks: marks(table, seat), held: held(table, seat), front: front(table, seat) }),
    actions: [
      view.table && warnedButton(table, table.word("pass"), pass, "green"),
      warnedButton(table, tr("出牌", "Play"), play, "primary"),
    ],
    hand: handRow(table, view.hand, {
      face: pokerCard,
      tag: (card) => view.void?.includes(rankOf(card)) && tr("废", "void"),
    }),
    effect: bomb && stamp(table, table.word(view.bombs.at(-1)?.void ? "void_bomb" : "bomb")),
  });
}

/** Moves name ranks. The hint lifts the last cards of each. @param {Table} table @param {Move} move */
export function cardsOf(table, move) {
  /** @type {string[]} */
  const left = [...table.view.hand].reverse();
  const take = (/** @type {string} */ rank) => left.splice(left.map(rankOf).indexOf(rank), 1);
  return (move.cards ?? []).flatMap(take);
}

/** @param {Table} table */
export function summary(table) {
  /** @type {{winner: number, hands: string[][], caught: {seat: number, title: string}[]}} */
  const { winner, hands, caught } = table.view.summary;
  return summarySheet(table, {
    seat: (seat) => ({
      marks: [
        seat === winner && mark(tr("先出完", "Out first"), "gold"),
        seat !== winner && mark(tr(`剩${hands[seat].length}张`, `${hands[seat].length} left`)),
        caught.filter((one) => one.seat === seat).map((one) => mark(table.word(one.title), "red")),
      ],
      body: cardRow(hands[seat], pokerCard, { size: "tiny" }),
    }),
  });
}

/**
 * Any lifted cards may be sent, so that the server says what is wrong with them.
 * @param {Table} table @param {string} label @param {Move} move @param {"primary" | "green"} tone
 */
function warnedButton(table, label, move, tone) {
  const warning = /** @type {View} */ (table.view).warnings?.find((one) => sameMove(one.move, move));
  const send = async () => {
    if (!warning || (await confirmed(table.word(warning.prompt), label))) await table.send(move);
  };
  const disabled = move.cards ? move.cards.length === 0 : !table.isLegal(move);
  return actionButton(move.do, label, send, { tone, disabled, hinted: table.isHinted(move) });
}

/** @param {Table} table @param {number} seat */
function marks(table, seat) {
  /** @type {View} */
  const { opener, called, bombs } = table.view;
  return [
    seat === opener && mark(tr("红桃3先出", "♥3 opens"), "gold"),
    called[seat] !== null && mark(tr(table.word(`left_${called[seat]}`), `${called[seat]} left`), "red"),
    bombs.some((bomb) => bomb.seat === seat && bomb.void) && mark(table.word("void_bomb")),
  ];
}

/** @param {Table} table @param {number} seat */
function held(table, seat) {
  if (seat === table.you) return null;
  const open = table.openHand(seat);
  return open ? cardRow(open, pokerCard, { size: "tiny" }) : backs(table.view.counts[seat]);
}

/** The play to beat, or a pass. A play that nobody answered stays until the next lead. @param {Table} table @param {number} seat */
function front(table, seat) {
  /** @type {View} */
  const view = table.view;
  const [player, ranks] = view.plays.at(-1) ?? [];
  if (seat !== player || !ranks) return seat !== view.turn && view.passed.includes(seat) && spoken(table.word("pass"));
  return h(
    "div.play",
    { key: view.plays.length, class: !view.table && view.turn !== null && "spent" },
    cardRow(ranks, pokerCard, { size: ranks.length > 6 ? "small" : "medium", key: "cards" }),
    view.table && ranks.length > 2 && mark(table.word(view.table.shape)),
  );
}

/** @param {Table} table */
function showPlays(table) {
  /** @param {[number, string[]]} play */
  const line = ([seat, ranks]) =>
    h("li", null, h("bdi.name", null, table.name(seat)), cardRow(ranks, pokerCard, { size: "tiny" }));
  openDialog("plays", () => ({
    title: tr("出牌记录", "Plays so far"),
    body: h("ol.log", null, table.view.plays.map(line).reverse()),
  }));
}
