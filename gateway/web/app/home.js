/** Where a player is when they are not in a room: the lobby, or the hall of the club whose table they have left. */

import { refreshClubs } from "../clubs/strip.js";
import { onDemand } from "../core/dialog.js";
import { lobby } from "../lobby/lobby.js";
import { travelling } from "./address.js";
import { show } from "./screen.js";

/** Kept, so that the lobby is not painted on the way back to a hall. @type {typeof import("../clubs/entry.js") | undefined} */
let clubs;

export async function loadClubs() {
  clubs ??= await onDemand(import("../clubs/entry.js"));
  return clubs;
}

/** @param {{club?: string} | null} left the room that they have just come from */
export function showHome(left) {
  show(lobby);
  refreshClubs();
  const club = left?.club;
  if (club && !travelling()) loadClubs().then((loaded) => loaded?.returnToHall(club));
}
