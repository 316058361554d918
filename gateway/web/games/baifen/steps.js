/** One step for each public event. A step's view is the frame's, with the later events undone. */

import { byPublicEvent } from "../../table/events.js";

/** @import {GameEvent} from "../../core/types.js" */
/** @import {Scene, Step} from "../../table/table.js" */

/** @param {Scene | null} before @param {Scene} after @returns {Step[]} */
export function steps(before, after) {
  if (!before) return [{ view: after.view, events: after.events }];
  const play = after.events.find(({ e }) => e === "play");
  /** @type {Step[]} */
  const found = [];
  let view = after.view;
  for (const events of byPublicEvent(after.events).reverse()) {
    const [event] = events;
    // The finished trick is still on the table in its own step, and is taken at the end of it.
    if (event.e === "trick" && play) view = { ...withTrick(view, before.view, play), taking: event };
    found.unshift({ view, events });
    view = { ...view, ...undone(event, view, before.view) };
  }
  return found;
}

/** What differs in the view before this event. @param {GameEvent} event @param {any} view @param {any} earlier */
function undone(event, view, earlier) {
  switch (event.e) {
    case "end":
      return { summary: undefined };
    case "trick":
      return { taking: undefined, turn: null };
    case "sides":
      return { helper: undefined, defenders: undefined, points: undefined, helping: earlier.helping };
    case "take_kitty": {
      const hand = view.hand.filter((/** @type {string} */ card) => earlier.hand.includes(card));
      return { kitty_taken: false, kitty: undefined, counts: earlier.counts, hand };
    }
    case "void_call":
      return { void_call: undefined };
    case "declarer":
      return { step: "bid", declarer: null, turn: null };
    default:
      return {};
  }
}

/** The view with all four cards down and nothing counted yet. @param {any} view @param {any} earlier @param {GameEvent} play */
function withTrick(view, earlier, { seat, cards, say }) {
  const { played, winners, point_cards, seat_points } = earlier;
  const mark = say === "sha" || say === "dian" ? say : undefined;
  /** @type {number[] | undefined} */
  const defenders = view.defenders;
  const points = defenders?.reduce((total, defender) => total + seat_points[defender], 0);
  const trick = [...earlier.trick, { seat, card: cards[0], mark }];
  const gained = view.seat_points.map((/** @type {number} */ now, /** @type {number} */ at) => now - seat_points[at]);
  return { ...view, step: "play", trick, played, winners, point_cards, seat_points, points, gained };
}
