/** One frame may hold a play, its announcement and the passes of seats that were skipped. Each gets its own step. */

import { byPublicEvent } from "../../table/events.js";

/** @import {Scene, Step} from "../../table/table.js" */

/** @param {Scene | null} before @param {Scene} after @returns {Step[]} */
export function steps(before, after) {
  const groups = byPublicEvent(after.events);
  const play = after.events.find(({ e }) => e === "play");
  const toBeat = play ? { seat: play.seat, cards: play.cards, shape: play.shape } : before?.view.table;
  return groups.map((events, index) => {
    const later = groups.slice(index + 1).flat();
    const passers = later.filter(({ e }) => e === "pass").map(({ seat }) => seat);
    const coming = (/** @type {string} */ name) => later.some(({ e }) => e === name);
    const view = { ...after.view };
    if (passers.length) {
      view.table = toBeat ?? view.table;
      view.turn = passers[0];
      view.passed = view.passed.filter((/** @type {number} */ seat) => !passers.includes(seat));
    }
    if (before && coming("call")) view.called = before.view.called;
    if (coming("win")) view.summary = undefined;
    return { view, events };
  });
}
