/** What the pages for managing a club share. Each is a dialog with a step of its own. */

import { get, post, Refused } from "../../core/api.js";
import { redrawDialogs, toast } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { openLive, refreshAll } from "../../hosting/live.js";

/** @import {DialogParts} from "../../core/dialog.js" */
/** @import {Child, Props} from "../../core/dom.js" */
/** @import {LiveDialog} from "../../hosting/live.js" */
/** @import {Club, Member} from "./types.js" */

/**
 * @template T
 * @param {string} clubId
 * @param {string} page empty for the menu
 * @param {object} how
 * @param {() => Promise<T>} how.read
 * @param {(data: T, dialog: LiveDialog) => DialogParts} how.draw
 * @param {boolean} [how.figures] it shows the fund's figures, which change with every table
 * @param {boolean} [how.polls]
 */
export function openClubPage(clubId, page, { figures, ...how }) {
  return openLive(page ? `manage-${page}` : "manage", {
    address: page ? `manage=${page}` : "manage",
    changesWith: ({ t, club, set }) =>
      t === "clubs_changed" ||
      t === "hall_closed" ||
      Boolean(figures && t === "hall_changes" && club === clubId && set),
    ...how,
  });
}

/** The club as its managers see it. Throws `Refused` for anyone else. @param {string} clubId @returns {Promise<Club>} */
export async function readClub(clubId) {
  const club = await get(`/clubs/${clubId}`);
  if (club.role !== "member") return club;
  throw new Refused({
    code: "not_manager",
    message: "只有圈主和管理员可以管理亲友圈",
    message_en: "Only the club's owner and managers may manage it",
  });
}

/** Members, applicants and blocked players, the newest first. @param {string} clubId @returns {Promise<Member[]>} */
export const readPeople = async (clubId) => (await get(`/clubs/${clubId}/members`)).members;

/** @param {Member} who */
export const isMember = ({ role }) => role !== "applicant" && role !== "blocked";

/** A form's sending, and the refusal that stays beside it until the next try. */
export class Sender {
  problem = "";
  busy = false;

  /** @param {string} path @param {object} body @param {string} done a toast for success @returns {Promise<boolean>} */
  async send(path, body, done) {
    if (this.busy) return false;
    [this.busy, this.problem] = [true, ""];
    redrawDialogs();
    try {
      await post(path, body);
      toast(done);
      await refreshAll();
      return true;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      this.problem = error.message;
      return false;
    } finally {
      this.busy = false;
      redrawDialogs();
    }
  }

  /** Refuse without asking the server. @param {string} problem */
  refuse(problem) {
    this.problem = problem;
    redrawDialogs();
  }

  view() {
    return this.problem ? h("p.problem.refusal", { role: "alert" }, this.problem) : null;
  }
}

/** @param {string} selector @param {() => unknown} submit @param {Child[]} children */
export function form(selector, submit, ...children) {
  /** @param {Event} event */
  const onsubmit = (event) => {
    event.preventDefault();
    return submit();
  };
  return h(`form${selector}`, { onsubmit, novalidate: true }, children);
}

/** The props of a field whose text the caller keeps. @param {string} name @param {string} label @param {(text: string) => void} keep @returns {Props} */
export function typed(name, label, keep) {
  /** @param {Event} event */
  const oninput = (event) => {
    keep(/** @type {HTMLInputElement} */ (event.target).value);
    redrawDialogs();
  };
  return { name, "aria-label": label, autocomplete: "off", oninput };
}

/** Chinese keyboards may give wide digits. @param {string} text @returns {number | null} */
export function wholeNumber(text) {
  const digits = text.normalize("NFKC").trim();
  return /^\d+$/.test(digits) ? Number(digits) : null;
}

export const saved = () => tr("已保存", "Saved");
