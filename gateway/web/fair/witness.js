/** This browser's own notes on each deal, so that a later check need not take the server's word for them. */

import { randomId } from "../core/api.js";
import { recall, remember } from "../core/storage.js";

/** @import {State} from "../core/types.js" */
/** @import {Witnessed} from "./verify.js" */

const HANDS_KEPT = 100;

const notes = () => recall("deals", /** @type {Record<string, Witnessed>} */ ({}));

/** @param {string} match @param {number} hand @param {number} seat @returns {Witnessed | null} */
export function witnessed(match, hand, seat) {
  return notes()[`${match} ${hand} ${seat}`] ?? null;
}

/** @param {State} state @param {Witnessed} note */
function keep({ match, hand, you }, note) {
  const all = Object.entries({ ...notes(), [`${match} ${hand} ${you}`]: note });
  remember("deals", Object.fromEntries(all.slice(-HANDS_KEPT)));
}

/** Fresh entropy for `ready`, noted with the commitment that is on show. @param {State} state */
export function makeEntropy(state) {
  const entropy = randomId();
  const before = witnessed(state.match, state.hand, state.you);
  const commitment = before?.commitment ?? state.deal.commitment;
  keep(state, { seat: state.you, commitment, entropy: [...(before?.entropy ?? []), entropy] });
  return entropy;
}

/** Note the cards in the frame that starts a hand. @param {State} state */
export function noteDeal(state) {
  const note = witnessed(state.match, state.hand, state.you);
  if (!note || state.phase !== "playing" || !state.events.some((event) => event.e === "hand_started")) return;
  // A card that an event hands to this seat alone came from the wall, after the deal.
  const drawn = state.events.filter((event) => event.to === state.you).map((event) => event.card);
  keep(state, { ...note, cards: state.view.hand.filter((/** @type {string} */ card) => !drawn.includes(card)) });
}
