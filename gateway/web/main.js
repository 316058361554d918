/** Starts the players' client, and follows the link that opened it. */

import { connect } from "./app/connection.js";
import { show } from "./app/screen.js";
import { session } from "./app/session.js";
import { Refused, request } from "./core/api.js";
import { confirmed, orToast } from "./core/dialog.js";
import { h } from "./core/dom.js";
import { tr } from "./core/i18n.js";
import { showSharedMatch } from "./history/match.js";
import { showInvitation } from "./lobby/join.js";
import { loadEmblems, lobby } from "./lobby/lobby.js";

/** Take the token of an operator's own sign-in out of the address, before anyone can copy or bookmark it. */
function takeHandedToken() {
  const token = new URLSearchParams(location.hash.slice(1)).get("token");
  if (location.hash) history.replaceState(null, "", location.pathname);
  return token;
}

/** @param {string | null} token */
async function acceptHandedToken(token) {
  const player = token && (await orToast(request("GET", "/me", undefined, token)));
  if (!token || !player || player.id === session.me?.id) return;
  // Anyone can send such a link, and it must not silently cost a player the account that they have.
  const question = tr(
    `要从“${session.me?.name}”切换到“${player.name}”吗？回到原账号需要它的恢复码。`,
    `Switch from ${session.me?.name} to ${player.name}? You will need your recovery code to switch back.`,
  );
  if (!session.me || (await confirmed(question))) await orToast(session.signIn({ token }));
}

/** @param {unknown} error */
function failed(error) {
  const reason = error instanceof Refused ? error.message : tr("页面没有加载完整", "The page did not load in full");
  const retry = h("button.button.primary", { onclick: () => location.reload() }, tr("重试", "Try again"));
  return h("div.stack.centred", null, h("p.splash", null, "牌桌"), h("p.splash-note", null, reason), retry);
}

async function start() {
  const token = takeHandedToken();
  try {
    await session.load();
    await loadEmblems();
  } catch (error) {
    show(() => failed(error));
    return;
  }
  show(lobby);
  session.addEventListener("player", connect);
  addEventListener("hashchange", () => acceptHandedToken(takeHandedToken()));
  connect();
  await acceptHandedToken(token);
  const [, kind, code] = location.pathname.split("/");
  if (kind === "r") await showInvitation(code);
  if (kind === "s") await showSharedMatch(code);
}

// too-old.js has told a browser that cannot play.
if (!document.getElementById("too-old")) start();
