/** What a seat has just called, such as 碰, flashed over its plate. The room reads it out by itself. */

import { h } from "../core/dom.js";

/** @import {Table} from "./table.js" */

/**
 * For the seat's `marks`.
 * @param {Table} table
 * @param {number} seat
 * @param {string[]} announced the `say`s that are shown as well as spoken
 */
export function calls(table, seat, announced) {
  const said = table.events.flatMap(({ seat: by, say }) =>
    by === seat && say && announced.includes(say) ? [say] : [],
  );
  const latest = said.pop();
  return h("span.calls", { "aria-hidden": true }, latest && h("span.call", { key: table.seq }, table.word(latest)));
}
