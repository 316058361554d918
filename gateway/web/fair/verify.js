/** The shuffle of docs/fair-deal.md, worked again from a hand's record. */

import { sha256 } from "./sha256.js";

/** @import {HandRecord, Revealed} from "../core/types.js" */

/**
 * @typedef {object} Witnessed what this browser saw for itself
 * @property {number} seat
 * @property {string} commitment as shown before it sent its entropy
 * @property {string[]} entropy all that it sent, of which the server takes the first to arrive
 * @property {string[]} [cards] those that it was dealt
 */

/** @typedef {"commitment" | "deck" | "dealer" | "promise" | "entropy" | "cards" | "bots"} Check */

const RANGE = 2 ** 32;

/** @param {string} text */
const hashOf = (text) => sha256(new TextEncoder().encode(text));

/** @param {unknown} one @param {unknown} other */
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

/**
 * Each check that applies, and whether it passed. A voided hand has no deal to compare.
 * @param {Revealed & Partial<HandRecord>} record
 * @param {Witnessed | null} [witnessed]
 * @param {number[]} [bots] their seats. The server plays them, so with entropy of theirs it could choose the deal
 * @returns {Partial<Record<Check, boolean>>}
 */
export function verify(record, witnessed, bots = []) {
  const { deal, seed, entropy, commitment } = record;
  /** @type {Partial<Record<Check, boolean>>} */
  const checks = {};
  checks.commitment = Array.from(hashOf(seed), (byte) => byte.toString(16).padStart(2, "0")).join("") === commitment;
  if (deal) {
    const deck = [...deal.hands.flat(), ...deal.wall];
    const sizes = deal.hands.map((hand) => hand.length);
    checks.deck = same(dealOut(shuffled(deck, draws(record, "deck")), sizes, deal.dealer), [deal.hands, deal.wall]);
    if (record.number === 1) {
      const below = draws(record, "dealer");
      checks.dealer = deal.cut
        ? same(shuffled(deck, below).slice(0, sizes.length), deal.cut)
        : below(sizes.length) === deal.dealer;
    }
  }
  if (bots.length) checks.bots = bots.every((seat) => !entropy[seat]);
  if (witnessed) {
    checks.promise = witnessed.commitment === commitment;
    if (deal) checks.entropy = witnessed.entropy.includes(entropy[witnessed.seat] ?? "");
    if (deal && witnessed.cards) checks.cards = holds(deal.hands[witnessed.seat], witnessed.cards);
  }
  return checks;
}

/**
 * @param {Revealed} revealed
 * @param {string} purpose
 * @returns {(bound: number) => number} the next number below a bound
 */
function draws({ seed, entropy }, purpose) {
  const key = sha256([purpose, seed, ...entropy].flatMap((part) => [...hashOf(part ?? "")]));
  let drawn = 0;
  const word = () => {
    const block = drawn >> 3;
    const digest = sha256([...key, block >>> 24, block >>> 16, block >>> 8, block]);
    return new DataView(digest.buffer).getUint32(4 * (drawn++ % 8));
  };
  return (bound) => {
    let next = word();
    while (next >= RANGE - (RANGE % bound)) next = word();
    return next % bound;
  };
}

/** @param {string[]} cards @param {(bound: number) => number} below */
function shuffled(cards, below) {
  const deck = [...cards].sort();
  for (let last = deck.length - 1; last > 0; last--) {
    const other = below(last + 1);
    [deck[last], deck[other]] = [deck[other], deck[last]];
  }
  return deck;
}

/** One card at a time from the dealer round. @param {string[]} deck @param {number[]} sizes @param {number} dealer */
function dealOut(deck, sizes, dealer) {
  const hands = sizes.map(() => /** @type {string[]} */ ([]));
  const wall = [...deck];
  for (let turn = 0; turn < Math.max(...sizes) * sizes.length; turn++) {
    const seat = (dealer + turn) % sizes.length;
    if (hands[seat].length < sizes[seat]) hands[seat].push(...wall.splice(0, 1));
  }
  return [hands, wall];
}

/** @param {string[]} all @param {string[]} some */
function holds(all, some) {
  const copies = (/** @type {string[]} */ cards, /** @type {string} */ card) =>
    cards.filter((one) => one === card).length;
  return some.every((card) => copies(some, card) <= copies(all, card));
}
