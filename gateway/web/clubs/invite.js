/** Calling a member to the table at which the player waits. The hall is followed only while this dialog is open. */

import { currentRoom } from "../app/connection.js";
import { hearFrames } from "../app/frames.js";
import { post } from "../core/api.js";
import { closeDialog, openDialog, orToast, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { styled } from "./common.js";
import { Feed } from "./feed.js";
import { OnlineList } from "./online.js";

/** @import {Named} from "./types.js" */

const CALL_AGAIN_MS = 30_000;

/** @param {import("../core/types.js").State | undefined} state */
const needsPlayers = (state) => state?.phase === "waiting" && state.seats.includes(null);

/** @param {string} clubId */
export async function showInviteMembers(clubId) {
  if (!(await styled()) || !needsPlayers(currentRoom()?.state)) return;
  closeDialog("members");
  /** @type {Set<string>} */
  const called = new Set();
  const redraw = () => dialog.redraw();
  /** @param {Named} member */
  const offer = ({ player }) => {
    const onclick = async () => {
      if (!(await orToast(post(`/clubs/${clubId}/invite`, { player })))) return;
      called.add(player);
      setTimeout(() => called.delete(player) && redraw(), CALL_AGAIN_MS);
      redraw();
    };
    const done = called.has(player);
    const label = done ? tr("已邀请", "Invited") : tr("邀请", "Invite");
    return h("button.button.small.green", { "data-act": "call", disabled: done, onclick }, label);
  };
  const feed = new Feed(clubId, redraw, (why) => {
    dialog.close();
    toast(why.message);
  });
  const list = new OnlineList(feed, redraw, offer);
  const stopHearing = hearFrames((frame) => frame.t === "state" && !needsPlayers(frame) && dialog.close());
  const draw = () => ({
    title: tr("邀请在线成员", "Invite members"),
    body: h("div.stack", null, feed.club ? list.draw() : h("p.lead.note", null, tr("正在加载…", "Loading…"))),
  });
  const onClose = () => {
    feed.stop();
    stopHearing();
  };
  const dialog = openDialog("members", draw, { address: "members", onClose });
}
