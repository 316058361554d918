/** A frame's events, one step each. A step's view is the frame's, without what the later events bring. */

/** @import {GameEvent} from "../../core/types.js" */
/** @import {Scene, Step} from "../../table/table.js" */
/** @import {View} from "./cards.js" */

/** @param {Scene | null} before @param {Scene} after @returns {Step[]} */
export function steps(before, after) {
  return after.events.map((event, index) => {
    const later = after.events.slice(index + 1);
    const cutting = [event, ...later].some(({ e }) => e === "cut_won");
    const view = cutting ? duringCut(after.view, later) : during(before?.view ?? after.view, after.view, event, later);
    const hidden = cutting && after.openHands?.map(() => []);
    return { view, events: [event], openHands: hidden || after.openHands };
  });
}

/** The cards are cut one by one, before any is dealt. @param {View} view @param {GameEvent[]} later @returns {View} */
function duringCut(view, later) {
  const toCome = later.filter(({ e }) => e === "cut").length;
  const undecided = later.some(({ e }) => e === "cut_won");
  return {
    ...view,
    phase: "cut",
    turn: null,
    dealer: undecided ? null : view.dealer,
    cut: view.cut?.slice(0, view.cut.length - toCome),
    counts: view.counts.map(() => 0),
    hand: [],
    groups: [],
  };
}

/** @param {View} before @param {View} after @param {GameEvent} event @param {GameEvent[]} later @returns {View} */
function during(before, after, { e }, later) {
  if (e === "play" || e === "skip") {
    const { claimed_plays, claimed, marks, total, beaten } = before;
    const trick = after.trick.slice(0, after.trick.length - later.filter((event) => event.e === "skip").length);
    return {
      ...after,
      claimed_plays,
      claimed,
      marks,
      total,
      beaten,
      trick,
      phase: "follow",
      turn: null,
      summary: undefined,
    };
  }
  // A grab shows its cards, and so does the end.
  return e === "grab" || !later.length ? after : { ...after, summary: undefined };
}
