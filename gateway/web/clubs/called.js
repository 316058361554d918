/** Another member's call to their table. It is a banner and no dialog, so it interrupts nothing. */

import { currentRoom } from "../app/connection.js";
import { hearFrames } from "../app/frames.js";
import { session } from "../app/session.js";
import { post } from "../core/api.js";
import { orToast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { avatar } from "../core/widgets.js";
import { gameName, styled } from "./common.js";

const SHOWN_MS = 60_000;

/** @type {HTMLElement | null} */
let banner = null;
let timer = 0;

function dismiss() {
  clearTimeout(timer);
  banner?.remove();
  banner = null;
}

hearFrames((frame) => frame.t === "state" && frame.phase !== "closed" && dismiss());
session.addEventListener("player", dismiss);

/** @param {import("./types.js").Call} call */
export async function showCall({ by, club_name, preset, game, room }) {
  if (!(await styled()) || currentRoom()?.closed === false) return;
  dismiss();
  const accept = async () => {
    await orToast(post(`/rooms/${room}/join`));
    if (banner === mine) dismiss();
  };
  const mine = h(
    "aside.club-call",
    { role: "alert" },
    avatar({ name: by }),
    h(
      "div",
      null,
      h("b", null, h("bdi.name", null, by), tr("邀你入座", "invites you")),
      h("span.name", null, h("bdi", null, preset), ` · ${gameName(game)}`),
      h("bdi.name.note", null, club_name),
    ),
    h("button.button.primary.small", { "data-act": "accept", onclick: accept }, tr("入座", "Sit")),
    h(
      "button.close",
      { "data-act": "decline", "aria-label": tr("不了", "No thanks"), onclick: dismiss },
      icon("close"),
    ),
  );
  banner = mine;
  document.body.append(mine);
  timer = setTimeout(dismiss, SHOWN_MS);
}
