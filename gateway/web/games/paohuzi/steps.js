/** A frame's events as steps for the queue. Each card is turned up in the middle, and then goes to a group or a pile. */

/** @import {GameEvent} from "../../core/types.js" */
/** @import {Scene, Step} from "../../table/table.js" */
/** @import {Group, View} from "./cards.js" */

/** @typedef {GameEvent & {seat: number, card: string, cards: string[]}} Event */
/** The cards that left a seat's hand in one event, and that joined it. @typedef {{left?: string[], joined?: string[]}} Change */

const DEALT = 20;
/** @type {Record<string, number>} */
const FACE_DOWN = { wei: 3, chouwei: 2 };
/** Of concealed cards, small and big, by the number of copies. @type {Record<string, number[]>} */
const HUXI_OF_A_SET = { s: [0, 0, 0, 3, 9], b: [0, 0, 0, 6, 12] };

/** @param {Scene | null} before @param {Scene} after @returns {Step[]} */
export function steps(before, after) {
  const events = /** @type {Event[]} */ (after.events);
  if (events.every(({ to }) => to !== undefined)) return [{ view: after.view, events }];
  /** @type {View} */
  let view = { ...(before?.view ?? asDealt(after.view, events)), claimed: undefined, prompts: undefined };
  const played = events.map((event) => {
    const [changes, change] = follow(view, event, after);
    view = { ...view, ...changes };
    return { event, view, change };
  });
  // The hands are worked out backwards from the last, since at a deal there is no frame before.
  let hands = after.openHands ?? after.seats.map((_, seat) => (seat === after.you ? after.view.hand : []));
  /** @type {Step[]} */
  const found = [];
  for (const { event, view, change } of played.reverse()) {
    const over = event.e === "hu" || event.e === "huangzhuang";
    const hand = hands[after.you] ?? [];
    const shown = over ? after.view : { ...view, hand, own_huxi: view.huxi[after.you] + huxiInHand(hand) };
    found.unshift({ view: shown, events: [event], openHands: after.openHands && hands });
    hands = hands.map((one, seat) => (seat === event.seat ? undone(one, change) : one));
  }
  return withReplacementsReceived(found);
}

/** That of the kans, and of any ti that has yet to be laid. @param {string[]} hand */
function huxiInHand(hand) {
  const worth = [...new Set(hand)].map((card) => HUXI_OF_A_SET[card[0]][hand.filter((one) => one === card).length]);
  return worth.reduce((total, huxi) => total + huxi, 0);
}

/** The table before anything was shown or laid. @param {View} view @param {Event[]} events @returns {View} */
function asDealt(view, events) {
  const fromWall = events.filter(({ e }) => e === "draw" || e === "bupai").length;
  const { counts, dealer } = view;
  return {
    ...view,
    summary: undefined,
    turn: dealer,
    offer: null,
    counts: counts.map((_, seat) => DEALT + Number(seat === dealer)),
    tables: counts.map(() => []),
    huxi: counts.map(() => 0),
    piles: counts.map(() => []),
    wall: view.wall + fromWall,
  };
}

/** What an event changes on the table, and in its seat's hand. @param {View} view @param {Event} event @param {Scene} after @returns {[Partial<View>, Change]} */
function follow(view, event, after) {
  const { e, seat, card } = event;
  switch (e) {
    case "draw":
      return [{ turn: seat, offer: { card, seat, drawn: true }, wall: view.wall - 1 }, {}];
    case "discard":
      return [
        { turn: seat, offer: { card, seat, drawn: false }, counts: added(view.counts, seat, -1) },
        { left: [card] },
      ];
    case "pile":
      return [{ offer: null, piles: replaced(view.piles, seat, [...view.piles[seat], card]) }, {}];
    case "bupai":
      return [{ wall: view.wall - 1, counts: added(view.counts, seat, 1) }, {}];
    case "receive":
      return [{}, { joined: [card] }];
    case "chi":
    case "bi":
    case "peng":
    case "wei":
    case "chouwei":
    case "pao":
    case "ti":
      return lay(view, event, after);
    default:
      return [{}, {}];
  }
}

/** @param {View} view @param {Event} event @param {Scene} after @returns {[Partial<View>, Change]} */
function lay(view, { e, seat, card }, after) {
  const table = view.tables[seat];
  const grown = e === "pao" || e === "ti" ? table.findIndex(({ cards }) => cards.every((one) => one === card)) : -1;
  const index = grown < 0 ? table.length : grown;
  /** @type {Group} */
  const last = after.view.tables[seat][index];
  // Only a wei by a seat with nothing to discard can grow into a four within the same frame.
  const passing = e in FACE_DOWN && last.kind !== e;
  const group = passing
    ? { kind: e, cards: [card, card, card], huxi: HUXI_OF_A_SET[card[0]][3], down: FACE_DOWN[e] }
    : last;
  const takesOffer = view.offer?.card === card;
  const left = grown < 0 ? group.cards.slice(Number(takesOffer)) : [];
  const gain = (group.huxi ?? 0) - (table[index]?.huxi ?? 0);
  const changes = {
    turn: takesOffer ? seat : view.turn,
    offer: takesOffer ? null : view.offer,
    tables: replaced(view.tables, seat, replaced(table, index, group)),
    counts: added(view.counts, seat, -left.length),
    huxi: added(view.huxi, seat, gain),
    laid: { seat, index, from: takesOffer ? "offer" : `seat-${seat}` },
  };
  return [changes, { left }];
}

/** A replacement reaches its hand while the table hears 补牌, and not in a step of its own. @param {Step[]} steps */
function withReplacementsReceived(steps) {
  return steps.flatMap((step, index) => {
    if (steps[index + 1]?.events[0].e === "receive") return [];
    return step.events[0].e === "receive"
      ? [{ ...step, events: [...steps[index - 1].events, ...step.events] }]
      : [step];
  });
}

/** @param {string[]} hand @param {Change} change */
function undone(hand, { left = [], joined = [] }) {
  const before = [...hand, ...left];
  for (const card of joined) before.splice(before.indexOf(card), 1);
  return before.sort((one, other) => other[0].localeCompare(one[0]) || Number(one.slice(1)) - Number(other.slice(1)));
}

/** @template T @param {T[]} list @param {number} index @param {T} value */
function replaced(list, index, value) {
  return Object.assign([...list], { [index]: value });
}

/** @param {number[]} list @param {number} index @param {number} more */
function added(list, index, more) {
  return replaced(list, index, list[index] + more);
}
