/** The table of 捉老麻子. Its view is described in docs/games/protocol/laomazi.md. */

import { confirmed } from "../core/dialog.js";
import { tr } from "../core/i18n.js";
import { mark } from "../core/widgets.js";
import { term } from "../rulebook/term.js";
import { backs, chip, frame, stamp } from "../table/frame.js";
import { cardRow, handRow } from "../table/hand.js";
import { actionButton } from "../table/pickers.js";
import { pokerCard, readCard } from "../table/poker.js";
import { sameMove } from "../table/table.js";
import { front, showPlays } from "./laomazi/plays.js";

/** @import {Move} from "../core/types.js" */
/** @import {Table} from "../table/table.js" */
/** @import {View} from "./laomazi/plays.js" */

export { pokerCard as cardPicture } from "../table/poker.js";
export { steps } from "./laomazi/steps.js";
export { summary } from "./laomazi/summary.js";
export const stylesheet = new URL("./laomazi.css", import.meta.url);

/** @param {string} card */
const rankOf = (card) => readCard(card).rank;

export const nameInMove = rankOf;

export function emblem() {
  return ["3H", "AD", "2S"].map(pokerCard);
}

/** @param {Table} table */
export function draw(table) {
  /** @type {View} */
  const view = table.view;
  const picked = table.picked();
  return frame(table, {
    // The deal has no bearing on play, so the opener is marked instead.
    dealer: null,
    info: [
      view.plays.length > 0 && chip(tr("出牌记录", "Plays"), view.plays.length, () => showPlays(table)),
      view.bombs.length > 0 && chip(term(table, "bomb"), view.bombs.length),
    ],
    seat: (seat) => ({ marks: marks(table, seat), held: held(table, seat), front: front(table, seat) }),
    prompts: prompts(table),
    doing: !view.table && tr("领出", "to lead"),
    actions: [
      view.table && warnedButton(table, table.word("pass"), { do: "pass" }, "green"),
      warnedButton(table, tr("出牌", "Play"), { do: "play", cards: picked.map(rankOf) }, "primary", picked),
    ],
    hand: handRow(table, view.hand, {
      face: pokerCard,
      tag: (card) => view.void?.includes(rankOf(card)) && tr("废", "void"),
    }),
    effect: effect(table),
  });
}

/** Moves name ranks. The hint lifts the last cards of each, but the 3 of hearts first. @param {Table} table @param {Move} move */
export function cardsOf(table, move) {
  /** @type {string[]} */
  const hand = [...table.view.hand].reverse();
  const left = [...hand.filter((card) => card === "3H"), ...hand.filter((card) => card !== "3H")];
  const take = (/** @type {string} */ rank) => left.splice(left.map(rankOf).indexOf(rank), 1);
  return (move.cards ?? []).flatMap(take);
}

/** @param {Table} table */
function prompts(table) {
  /** @type {View} */
  const view = table.view;
  const skipped = table.events.some(({ e }) => e === "cannot_beat");
  const ids = view.prompts ?? (skipped ? ["cannot_beat"] : []);
  if (ids.length || !table.legal.length) return ids.map((id) => term(table, id));
  if (!view.table) return [term(table, "lead", tr("两家都不出，请你领出", "Both passed: your lead"))];
  const shape = table.word(view.table.shape);
  return [term(table, view.table.shape, tr(`请出更大的${shape}`, `Beat the ${shape.toLowerCase()}`))];
}

/** @param {Table} table */
function effect(table) {
  const loud = table.events.filter(({ e, shape }) => shape === "bomb" || e === "void_bomb" || e === "caught").pop();
  return loud && stamp(table, table.word(loud.shape ?? loud.e));
}

/**
 * Any lifted cards may be sent, so that the server says what is wrong with them.
 * @param {Table} table @param {string} label @param {Move} move as `legal` lists it @param {"primary" | "green"} tone
 * @param {string[]} [cards] the very cards that were tapped
 */
function warnedButton(table, label, move, tone, cards) {
  const warning = warningFor(table, move);
  const ask = table.scene?.ask;
  const send = async () => {
    if (warning && !(await confirmed(warning, label))) return;
    if (ask === table.scene?.ask) await table.send(cards ? { ...move, groups: [cards] } : move);
  };
  const disabled = cards ? cards.length === 0 : !table.isLegal(move);
  return actionButton(move.do, label, send, { tone, disabled, hinted: table.isHinted(move) });
}

/** What to ask before a legal move that the player may regret. @param {Table} table @param {Move} move */
function warningFor(table, move) {
  /** @type {View} */
  const { hand, warnings } = table.view;
  const goesOut = (/** @type {Move} */ one) => one.cards?.length === hand.length;
  if (table.isLegal(move) && !goesOut(move) && table.legal.some(goesOut))
    return tr("你可以一手出完赢下这局，确定不出完吗？", "You can play all your cards and win now. Pass that up?");
  const warning = warnings?.find((one) => sameMove(one.move, move));
  return warning && table.word(warning.prompt);
}

/** @param {Table} table @param {number} seat */
function marks(table, seat) {
  /** @type {View} */
  const { opener, called, bombs } = table.view;
  const left = called[seat];
  return [
    seat === opener && mark(term(table, "opener", tr("红桃3先出", "♥3 opens")), "gold"),
    left !== null && mark(term(table, `left_${left}`, tr(`剩${left}张`, `${left} left`)), "red"),
    bombs.some((bomb) => bomb.seat === seat && bomb.void) && mark(term(table, "void_bomb")),
  ];
}

/** @param {Table} table @param {number} seat */
function held(table, seat) {
  if (seat === table.you) return null;
  const open = table.openHand(seat);
  return open ? cardRow(open, pokerCard, { size: "tiny" }) : backs(table.view.counts[seat]);
}
