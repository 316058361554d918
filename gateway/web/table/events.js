/** Helpers for a table module's `steps`. */

/** @import {GameEvent} from "../core/types.js" */

/** A private event takes no time, so it goes with the public one before it. @param {GameEvent[]} events */
export function byPublicEvent(events) {
  /** @type {GameEvent[][]} */
  const groups = [];
  for (const event of events) {
    if (event.to === undefined || !groups.length) groups.push([]);
    groups[groups.length - 1].push(event);
  }
  return groups;
}
