/** The list of members, and of those who are blocked. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { icon } from "../../core/icons.js";
import { tabs } from "../../hosting/parts.js";
import { showMember } from "./member.js";
import { isMember, openClubPage, readPeople } from "./page.js";
import { Finder, person } from "./people.js";

/** @import {Member} from "./types.js" */

const RANKS = ["member", "manager", "owner"];

/** @param {string} clubId */
export function showMembers(clubId) {
  const finder = new Finder();
  /** @type {"all" | "suspended" | "blocked"} */
  let tab = "all";
  /** @type {Member[]} */
  let everyone = [];
  /** @param {Member} who */
  const row = (who) =>
    h(
      "li",
      { key: who.player },
      h(
        "button.line",
        { "data-player": who.player, onclick: () => showMember(clubId, who, () => everyone) },
        person(who),
        icon("next"),
      ),
    );
  return openClubPage(clubId, "members", {
    polls: false,
    read: async () =>
      (await readPeople(clubId)).sort((one, other) => RANKS.indexOf(other.role) - RANKS.indexOf(one.role)),
    draw: (people, { redraw }) => {
      everyone = people;
      const lists = {
        all: people.filter(isMember),
        suspended: people.filter(({ suspended }) => suspended),
        blocked: people.filter(({ role }) => role === "blocked"),
      };
      const filters = tabs(
        [
          ["all", `${tr("全部", "All")} ${lists.all.length}`],
          ["suspended", `${tr("已暂停", "Suspended")} ${lists.suspended.length}`],
          ["blocked", `${tr("黑名单", "Blocked")} ${lists.blocked.length}`],
        ],
        tab,
        (chosen) => {
          tab = chosen;
          redraw();
        },
      );
      return {
        title: tr("成员", "Members"),
        body: h("div.stack", null, filters, finder.field(), finder.rows(lists[tab], row, tr("没有人", "Nobody"))),
      };
    },
  });
}
