/** Approving, refusing and blocking those who ask to join. */

import { h } from "../../core/dom.js";
import { dateTime, tr } from "../../core/i18n.js";
import { smallButton } from "../../hosting/parts.js";
import { block, setRole } from "./member.js";
import { openClubPage, readPeople } from "./page.js";
import { Finder, person } from "./people.js";

/** @import {Member} from "./types.js" */

/** @param {string} clubId */
export function showApplications(clubId) {
  const finder = new Finder();
  /** @param {Member} who */
  const row = (who) =>
    h(
      "li.line.applicant",
      { key: who.player, "data-player": who.player },
      person(who, who.note && h("p.applied-with", null, h("bdi", null, who.note))),
      h(
        "p.row.card-tools",
        null,
        h("span.note", null, dateTime(who.since)),
        smallButton("block", tr("拉黑", "Block"), () => block(clubId, who)),
        smallButton("refuse", tr("拒绝", "Refuse"), () => setRole(clubId, who, null, tr("已拒绝", "Refused"))),
        smallButton("approve", tr("同意", "Approve"), () => setRole(clubId, who, "member", tr("已同意", "Approved")), {
          class: "green",
        }),
      ),
    );
  return openClubPage(clubId, "applications", {
    // The oldest first, so that a new one moves no button from under a finger.
    read: async () => (await readPeople(clubId)).filter(({ role }) => role === "applicant").reverse(),
    draw: (applicants) => ({
      title: [tr("申请", "Applications"), applicants.length > 0 && ` · ${applicants.length}`],
      body: h(
        "div.stack",
        null,
        finder.fieldFor(applicants),
        finder.rows(applicants, row, tr("没有待处理的申请", "No applications are waiting")),
      ),
    }),
  });
}
