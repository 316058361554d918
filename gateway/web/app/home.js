/** Where a player is when they are not in a room. */

import { lobby } from "../lobby/lobby.js";
import { show } from "./screen.js";

/** @param {import("../core/types.js").State | null} _left the room that they have just come from */
export function showHome(_left) {
  show(lobby);
}
