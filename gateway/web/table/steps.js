/** Cuts a frame into the scenes that show its events one after another. */

/** @import {GameEvent} from "../core/types.js" */
/** @import {Scene, Step, Table} from "./table.js" */

/** @typedef {{scene: Scene, seconds: number}} TimedScene */

/** These two are `CARD_S` and `DEAL_S` of engine/game.py. */
const CALL_S = 0.7;
const DEAL_S = 0.6;
/** What a room adds to the events of a move. */
const ROOM_EVENTS = ["hand_ended", "closed", "timed_out"];

/**
 * @param {Table} table
 * @param {Scene} before the previous frame
 * @param {Scene} after
 * @returns {TimedScene[]} at least one
 */
export function timedScenes(table, before, after) {
  const dealt = after.events.findIndex((event) => event.e === "hand_started");
  if (!after.view || (dealt < 0 && secondsOf(table, after.events) === 0)) return [{ scene: after, seconds: 0 }];
  const events = after.events.slice(dealt + 1).filter((event) => !ROOM_EVENTS.includes(event.e));
  const steps = stepsOf(table, dealt < 0 && before.view ? before : null, { ...after, events }) ?? [after];
  // The match's scores would give away how the hand ends.
  const seats = after.seats.map((who, seat) => who && { ...who, score: before.seats[seat]?.score ?? who.score });
  return steps.map((step, index) => {
    const { view, events, openHands = after.openHands, beat = secondsOf(table, events) } = /** @type {Step} */ (step);
    const seq = after.seq - (steps.length - 1 - index) / steps.length;
    const seconds = beat + (dealt >= 0 && index === 0 ? DEAL_S : 0);
    return { scene: { ...after, view, events, openHands, seats, seq }, seconds };
  });
}

/** The same sum as `Game.playing_time`, by which the room delays its bots. @param {Table} table @param {GameEvent[]} events */
function secondsOf({ game }, events) {
  const seen = events.filter((event) => event.to === undefined);
  return seen.reduce((sum, { e, say }) => sum + (game.beats?.[e] ?? (say ? CALL_S : 0)), 0);
}

/** @param {Table} table @param {Scene | null} before @param {Scene} after */
function stepsOf({ module }, before, after) {
  try {
    const steps = after.events.length > 0 ? module.steps?.(before, after) : null;
    return steps?.length ? steps : null;
  } catch (error) {
    // A fault in the show must not keep the player from the real table.
    console.error(error);
    return null;
  }
}
