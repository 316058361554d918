/** A frame's events, one step each. A step's view is the frame's, with the later events undone. */

import { byPublicEvent } from "../../table/events.js";

/** @import {GameEvent} from "../../core/types.js" */
/** @import {Scene, Step} from "../../table/table.js" */
/** @import {View} from "./pieces.js" */

/** @param {Scene | null} before @param {Scene} after @returns {Step[]} */
export function steps(before, after) {
  /** @type {Step[]} */
  const played = [];
  let { view, openHands } = after;
  for (const events of byPublicEvent(after.events).reverse()) {
    const event = events.find(isPublic);
    played.unshift({ view: event ? during(view, event) : view, events, openHands });
    if (!event) continue;
    view = undone(view, event, after.you);
    if (isDraw(event) && openHands) openHands = beforeDrawing(before, after, event);
  }
  return played;
}

/** @param {GameEvent} event */
const isPublic = (event) => event.to === undefined;

/** @param {GameEvent} event */
const isDraw = (event) => event.e === "draw" || event.e === "replacement";

/** A tile on offer looks the same whether or not a seat can claim it. @param {View} view @param {GameEvent} event @returns {View} */
function during(view, { e, seat = 0, tile }) {
  if (e === "discard" || e === "adding") return { ...view, turn: null, offer: { seat, tile, kong: e === "adding" } };
  return e === "genzhuang" ? { ...view, turn: null, offer: null } : view;
}

/** The table just before an event that can follow another in one frame. @param {View} view @param {GameEvent} event @param {number} you @returns {View} */
function undone(view, event, you) {
  const { e, seat, tile } = event;
  if (e === "liuju") return { ...view, summary: undefined };
  if (e === "genzhuang") return { ...view, followed: false };
  if (isDraw(event)) {
    const counts = view.counts.map((count, one) => count - Number(one === seat));
    const drawnAt = seat === you && view.drawn ? view.hand.indexOf(view.drawn) : -1;
    const hand = view.hand.filter((_, index) => index !== drawnAt);
    return { ...view, counts, hand, wall: view.wall + 1, drawn: undefined };
  }
  if (event.kind !== "added_kong") return view;
  const melds = view.melds.map((row) =>
    row.map((meld) => (meld.cards[0] === tile ? { ...meld, kind: "pung", cards: meld.cards.slice(1) } : meld)),
  );
  return { ...view, melds };
}

/** A replay's open hands. The drawer has lost nothing in this frame but the tiles of a kong. @param {Scene | null} before @param {Scene} after @param {GameEvent} draw */
function beforeDrawing(before, after, { seat }) {
  const kong = after.events.find(({ e }) => e === "kong")?.tile;
  return after.openHands?.map((hand, one) =>
    one === seat ? (before?.openHands?.[one] ?? hand).filter((tile) => tile !== kong) : hand,
  );
}
