/** Starts the players' client, and follows the address that opened it. */

import { followHistory, placeOf, placeOnShow, travel, travelling } from "./app/address.js";
import { showAnnouncements } from "./app/announcements.js";
import { connect, currentRoom, currentSocket, roomElsewhere } from "./app/connection.js";
import { tellErased, waitOutBan } from "./app/disconnected.js";
import { acceptSecrets, takeHanded } from "./app/handed.js";
import { watchRelease } from "./app/release.js";
import { openPlace } from "./app/routes.js";
import { show } from "./app/screen.js";
import { session } from "./app/session.js";
import { followTitle } from "./app/title.js";
import { Refused } from "./core/api.js";
import { closeDialog } from "./core/dialog.js";
import { h } from "./core/dom.js";
import { tr } from "./core/i18n.js";
import { layers, watchLayers } from "./core/layers.js";
import { recall } from "./core/storage.js";
import { usePictures } from "./core/widgets.js";
import { loadEmblems, lobby } from "./lobby/lobby.js";

/** @import {Secrets} from "./app/address.js" */

/** A tab that was opened on a shared match has no socket while it shows that, since a socket takes the seat. */
let onlyLooking = false;

/** Whether anything lies over the lobby or a club's hall. */
const busy = () => layers().some(({ lowest }) => !lowest);

/** @param {unknown} error @param {Secrets} secrets */
function failed(error, secrets) {
  const refused = error instanceof Refused;
  const reason = refused ? error.message : tr("页面没有加载完整", "The page did not load in full");
  // A browser fetches a failed module again only after a reload, but a reload would lose the link's secrets.
  const onclick = () => (refused ? start(secrets) : location.reload());
  const retry = h("button.button.primary", { "data-act": "retry", onclick }, tr("重试", "Try again"));
  return h("div.stack.centred", null, h("p.splash", null, "牌桌"), h("p.splash-note", null, reason), retry);
}

/** @param {string} player */
function pictureOf(player) {
  const changed = player === session.me?.id && recall("picture", 0);
  return `/pictures/${encodeURIComponent(player)}${changed ? `?${changed}` : ""}`;
}

/** Back from another site may bring this page out of the browser's cache, as it was before a sign-in. @param {PageTransitionEvent} shown */
function reloadIfStale({ persisted }) {
  if (persisted && recall("credentials", { token: undefined }).token !== session.credentials?.token) location.reload();
}

/** @param {Secrets} secrets */
async function load(secrets) {
  await session.load();
  if (session.info.wechat.inside || session.info.wechat.outside) usePictures(pictureOf);
  const { erasing } = session;
  try {
    await session.resume();
  } catch (error) {
    if (!(error instanceof Refused && error.code === "banned")) throw error;
    await waitOutBan(error);
  }
  if (erasing && !session.me) tellErased();
  // Other sign-ins outlive a reload, and may open a dialog, which the arrival that follows must not close.
  if (!secrets.token && !secrets.recover) await loadEmblems();
  // With no account to lose there is nothing to ask, and a later failure can no longer cost the sign-in.
  if (!session.me) {
    await acceptSecrets(secrets);
    Object.assign(secrets, { token: null, recover: null });
  }
  await loadEmblems();
}

/** @param {Secrets} secrets */
function arrive(secrets) {
  const place = placeOf();
  return travel(async (wanted) => {
    await acceptSecrets(secrets);
    await openPlace(place, wanted);
  });
}

async function stopLooking() {
  if (!onlyLooking || travelling() || busy() || placeOnShow().kind === "s") return;
  onlyLooking = false;
  await session.refresh();
  // A seat is taken from another tab only when the player asks for that, in the lobby.
  if (!roomElsewhere()) connect();
}

/** @param {Secrets} secrets */
async function start(secrets) {
  show(() => h("p.splash", null, "牌桌"));
  try {
    await load(secrets);
  } catch (error) {
    show(() => failed(error, secrets));
    return;
  }
  onlyLooking = placeOf().kind === "s";
  show(lobby);
  session.addEventListener("player", () => {
    closeDialog("recovery");
    if (!onlyLooking) connect();
  });
  if (!onlyLooking) connect();
  followHistory(() => arrive(takeHanded()));
  followTitle();
  document.addEventListener("visibilitychange", () => document.hidden || currentSocket() || session.refreshSite());
  addEventListener("pageshow", reloadIfStale);
  watchLayers(stopLooking);
  watchRelease(() => !currentRoom() && !roomElsewhere() && !travelling() && !busy());
  // A link that was followed while this page loaded has changed only the fragment.
  const late = takeHanded();
  await arrive(late.token || late.recover ? late : secrets);
  showAnnouncements();
}

// too-old.js has told a browser that cannot play.
if (!document.getElementById("too-old")) start(takeHanded());
