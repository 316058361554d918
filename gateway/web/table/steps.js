/** Cuts a frame into the scenes that show its events one after another. */

/** @import {GameEvent} from "../core/types.js" */
/** @import {Scene, Step, Table} from "./table.js" */

/**
 * @typedef {object} TimedScene
 * @property {Scene} scene
 * @property {number} seconds
 * @property {GameEvent[]} heard what sounds as it is shown: its events, and the room's own at the frame's start and end
 */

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
  if (!after.view || (dealt < 0 && secondsOf(table, after.events) === 0))
    return [{ scene: after, seconds: 0, heard: after.events }];
  const opening = after.events.slice(0, dealt + 1);
  const ending = after.events.filter((event) => ROOM_EVENTS.includes(event.e));
  const events = after.events.slice(dealt + 1).filter((event) => !ending.includes(event));
  /** @type {Step[]} */
  const steps = stepsOf(table, dealt < 0 && before.view ? before : null, { ...after, events }) ?? [after];
  // The match's scores would give away how the hand ends.
  const seats = after.seats.map((who, seat) => who && { ...who, score: before.seats[seat]?.score ?? who.score });
  const timed = steps.map(({ view, events, openHands = after.openHands, beat = secondsOf(table, events) }, index) => {
    const seq = after.seq - (steps.length - 1 - index) / steps.length;
    const deals = dealt >= 0 && index === 0;
    const heard = new Set([...(deals ? opening : []), ...events.filter((event) => !ending.includes(event))]);
    const scene = { ...after, view, events, openHands, seats, seq };
    return { scene, seconds: beat + (deals ? DEAL_S : 0), heard: [...heard] };
  });
  return [...timed, { scene: { ...after, events: [] }, seconds: 0, heard: ending }];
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
