/** Opens the place that an address names: after a link, a reload or Forward. */

import { closeDialogs, onDemand } from "../core/dialog.js";
import { showSharedMatch } from "../history/match.js";
import { showInvitation } from "../lobby/invitation.js";
import { placeOnShow } from "./address.js";
import { currentRoom, settled } from "./connection.js";
import { loadClubs } from "./home.js";

/** @import {Place} from "./address.js" */

/** @param {Place} place @param {() => boolean} wanted */
export async function openPlace(place, wanted) {
  await settled();
  const here = placeOnShow();
  const onTheWay =
    here.kind === place.kind && here.code === place.code && here.steps.every((step, at) => step === place.steps[at]);
  if (!wanted()) return;
  let steps = place.steps.slice(onTheWay ? here.steps.length : 0);
  if (!onTheWay) {
    if (here.steps.length || here.kind === "s" || here.kind === "c") closeDialogs();
    if (place.kind === "s" && !(await showSharedMatch(place.code))) return;
    if (place.kind === "c") await (await loadClubs())?.openClub(place.code);
    if (place.kind === "r" && currentRoom()?.code !== place.code && (currentRoom() || steps[0] !== "watch")) {
      await showInvitation(place.code);
      // The rest of a forwarded address is what its sender had open.
      steps = steps.filter((step) => step.startsWith("rules=") || step === "sign-in");
    }
  }
  if (steps.length) await (await onDemand(import("./steps.js")))?.openSteps(steps, place, wanted);
}
