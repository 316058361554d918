/** The player's clubs in the lobby. The rest of this folder loads on demand. */

import { hearFrames } from "../app/frames.js";
import { loadClubs } from "../app/home.js";
import { redraw } from "../app/screen.js";
import { session } from "../app/session.js";
import { get } from "../core/api.js";
import { onDemand } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { avatar, mark } from "../core/widgets.js";
import { signedIn } from "../lobby/sign-in.js";

/** @import {MyClub} from "./types.js" */

/** @type {{player?: string, clubs?: MyClub[]}} */
let known = {};
let reading = Promise.resolve(true);
let queued = false;

/** Applications are included. Undefined until they have been read. */
export const myClubs = () => (known.player === session.me?.id ? known.clubs : undefined);

/** One read at a time, so that no answer is older than the last. Fires `clubs`. @returns {Promise<boolean>} whether it worked */
export function refreshClubs() {
  if (!queued) reading = reading.then(read);
  queued = true;
  return reading;
}

async function read() {
  queued = false;
  const player = session.me?.id;
  const answer = player && (await get("/me/clubs").catch(() => null));
  if (!answer) return !player;
  known = { player, ...answer };
  session.dispatchEvent(new Event("clubs"));
  redraw();
  return true;
}

hearFrames(async (frame) => {
  if (frame.t === "clubs_changed" || (frame.t === "welcome" && !frame.room)) refreshClubs();
  if (frame.t === "club_invitation") (await import("./called.js").catch(() => null))?.showCall(frame);
});

export async function showClubs() {
  await (await onDemand(import("./list.js")))?.showClubs();
}

export async function showHosting(value = "") {
  if (await signedIn()) await (await onDemand(import("../hosting/rooms.js")))?.showHosting(value);
}

/** @param {MyClub} club */
export function clubMarks({ role, applications, low }) {
  return [
    role === "applicant" && mark(tr("待审核", "Applied")),
    !!applications && mark(tr(`${applications}申请`, `${applications} new`), "red"),
    low && mark(tr("卡不足", "Low"), "gold"),
  ];
}

export function clubStrip() {
  const clubs = myClubs() ?? [];
  const broad = clubs.length === 0;
  /** @param {MyClub} club */
  const chip = (club) =>
    h(
      "button.club-chip",
      { key: club.id, "data-club": club.id, onclick: async () => (await loadClubs())?.openClub(club.id) },
      clubs.length === 1 && avatar(club),
      h("bdi.name", null, club.name),
      h("span.club-marks", null, clubMarks(club)),
    );
  const label = tr("亲友圈", "Clubs");
  return h(
    "nav.club-strip",
    null,
    !broad && h("div.my-clubs", { "data-solid": true }, clubs.map(chip)),
    h(
      "button.club-chip",
      { class: broad && "broad", "data-act": "clubs", "aria-label": label, onclick: showClubs },
      icon(broad ? "group" : "plus"),
      broad && label,
    ),
    h(
      "button.club-chip",
      { class: broad && "broad", "data-act": "hosting", onclick: () => showHosting() },
      broad ? [icon("ticket"), tr("代开房间", "Host for others")] : tr("代开", "Host"),
    ),
  );
}
