/** What is heard as a step of play is shown: its calls, its sound effects, and a chime when the player is to move. */

import { playEffect } from "./effects.js";
import { announce } from "./voices.js";

/** @import {GameEvent} from "../core/types.js" */
/** @import {Table} from "../table/table.js" */
/** @import {Effect} from "./synthesis.js" */

/** The events that sound each effect, in any game that uses these names. */
const EVENTS = {
  deal: ["deal", "hand_started"],
  draw: ["draw", "replacement", "bupai", "show", "take_kitty", "bury", "fold"],
  card: ["play", "discard"],
  pass: ["pass", "decline"],
  bid: ["bid", "trump", "call"],
  claim: ["chi", "bi", "peng", "wei", "chouwei", "pao", "ti", "pung", "kong", "hu", "win", "grab", "lift", "claim"],
  trick: ["trick"],
  seat: ["join"],
  vote: ["vote_opened"],
};

/** The decision that each table last chimed for. @type {WeakMap<Table, unknown>} */
const chimedFor = new WeakMap();

/**
 * Call it once for each step that is played, and not for one that is jumped to.
 * @param {Table} table
 * @param {GameEvent[]} [events]
 */
export function soundStep(table, events = table.events) {
  const { game, legal, scene } = table;
  for (const { say } of events) if (say) announce(game.id, say, game.calls[say]);
  const effects = new Set(events.map((event) => effectOf(table, event)));
  if (legal.length > 0 && chimedFor.get(table) !== scene?.ask) {
    chimedFor.set(table, scene?.ask);
    effects.add("turn");
  }
  for (const effect of effects) if (effect) playEffect(effect);
}

/** @param {Table} table @param {GameEvent} event @returns {Effect | undefined} */
function effectOf({ view, you }, { e, shape, say }) {
  if (e === "hand_ended") {
    const score = view?.summary?.scores?.[you] ?? 0;
    if (score === 0) return "even";
    return score > 0 ? "win" : "lose";
  }
  if (e === "play" && shape === "bomb") return "bomb";
  const named = /** @type {Effect | undefined} */ (Object.entries(EVENTS).find(([, names]) => names.includes(e))?.[0]);
  // Where calls cannot be spoken, each still makes a sound.
  return named ?? (say ? "bid" : undefined);
}
