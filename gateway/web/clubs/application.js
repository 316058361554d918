/** A club's invitation: applying, waiting for the answer, and withdrawing. */

import { session } from "../app/session.js";
import { get, post, Refused } from "../core/api.js";
import { openDialog, orToast, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { avatar, facts } from "../core/widgets.js";
import { wayButtons } from "../entry/ways.js";
import { showSignIn, signedIn } from "../lobby/sign-in.js";
import { gameName, nameClub } from "./common.js";
import { myClubs, refreshClubs } from "./strip.js";

/** @import {ClubInvitation} from "./types.js" */

/** @param {string} id */
export async function withdraw(id) {
  await refreshClubs();
  // The same route takes a member out, and the application may have been approved a moment ago.
  if (roleIn(id) !== "applicant") return;
  if (await orToast(post(`/clubs/${id}/leave`))) toast(tr("已撤回申请", "Application withdrawn"));
  await refreshClubs();
}

/** @param {string} id */
const roleIn = (id) => myClubs()?.find((club) => club.id === id)?.role;

/** Throws `Refused`. @param {string} typed the club's id @param {(id: string) => void} onAdmitted */
export async function showApplication(typed, onAdmitted) {
  /** @type {ClubInvitation} */
  const club = await get(`/clubs/${encodeURIComponent(typed)}/invitation`);
  const { id } = club;
  let applied = false;
  let withdrawing = false;
  let note = "";
  let problem = "";
  const onClubs = () => {
    const role = roleIn(id);
    if (role && role !== "applicant") return onAdmitted(id);
    if (applied && !role && !withdrawing) problem = tr("申请没有通过。", "Your application was not accepted.");
    applied = role === "applicant";
    dialog.redraw();
  };
  /** @param {SubmitEvent} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (!(await signedIn())) return;
    problem = "";
    try {
      await post(`/clubs/${id}/apply`, { note });
      applied = true;
      await refreshClubs();
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      problem = error.message;
    }
    dialog.redraw();
  };
  const takeBack = async () => {
    withdrawing = true;
    await withdraw(id);
    withdrawing = false;
  };
  const field = () => {
    const label = tr("留言：告诉管理员你是谁（选填）", "Say who you are (optional)");
    const oninput = (/** @type {InputEvent} */ event) => {
      note = /** @type {HTMLInputElement} */ (event.target).value;
    };
    return h("input.input", {
      name: "note",
      value: note,
      autocomplete: "off",
      placeholder: label,
      "aria-label": label,
      oninput,
    });
  };
  const draw = () => ({
    title: tr("加入亲友圈", "Join a club"),
    body: h(
      "form.stack.centred.application",
      { id: "application", onsubmit },
      avatar(club),
      h("bdi.club-name", null, club.name),
      facts([
        [tr("圈号", "Id"), id],
        [tr("圈主", "Owner"), h("bdi", null, club.owner)],
        [tr("成员", "Members"), club.members],
      ]),
      club.games.length > 0 &&
        h(
          "ul.terms",
          null,
          club.games.map((game) => h("li", null, gameName(game))),
        ),
      applied ? waitingWords() : field(),
      problem && h("p.problem", { role: "alert" }, problem),
      !session.me && wayButtons().length > 0 && h("div.row.centred", null, wayButtons()),
    ),
    footer: applied
      ? h("button.button", { key: "withdraw", "data-act": "withdraw", onclick: takeBack }, tr("撤回申请", "Withdraw"))
      : [
          !session.me &&
            h(
              "button.button",
              { key: "sign-in", "data-act": "sign-in", onclick: () => showSignIn(true) },
              tr("已是成员？登录", "Member? Sign in"),
            ),
          h(
            "button.button.primary",
            { key: "apply", form: "application", "data-act": "apply" },
            tr("申请加入", "Apply"),
          ),
        ],
  });
  const onClose = () => session.removeEventListener("clubs", onClubs);
  nameClub(id, () => club);
  const dialog = openDialog("application", draw, { address: `/c/${id}`, onClose });
  session.addEventListener("clubs", onClubs);
  onClubs();
}

function waitingWords() {
  return h(
    "div",
    { role: "status" },
    h("p.cost", null, tr("已申请，等待管理员审核", "You have applied. A manager will decide")),
    h(
      "p.note",
      null,
      tr("通过后会自动进入，也可以先去别处玩。", "The hall opens by itself once you are in. You need not wait here."),
    ),
  );
}
