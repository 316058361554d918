/** Who may not share a table (禁止同桌). */

import { get } from "../../core/api.js";
import { confirmed, redrawDialogs } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { icon } from "../../core/icons.js";
import { choiceRow } from "../../core/widgets.js";
import { change, openLive } from "../../hosting/live.js";
import { emptyNote, named, smallButton } from "../../hosting/parts.js";
import { section } from "../../table/summary.js";
import { isMember, openClubPage, readClub, readPeople, Sender, saved } from "./page.js";
import { Finder, person } from "./people.js";

/** @import {Club, Member, Named} from "./types.js" */
/** @typedef {{id: string, players: Named[]}} Group */

const MOST_IN_A_GROUP = 50;

/** @param {string} clubId */
export function showApart(clubId) {
  /** The switch as it was set, until the server has answered. @type {boolean | null} */
  let asked = null;
  /** @param {boolean} distinct_networks */
  const setNetworks = async (distinct_networks) => {
    asked = distinct_networks;
    await change(`/clubs/${clubId}/settings`, { distinct_networks }, saved());
    if (asked === distinct_networks) asked = null;
    redrawDialogs();
  };
  /** @param {Group} group */
  const row = ({ id, players }) => {
    const remove = async () => {
      const question = tr("删除这一组？他们就又可以同桌了。", "Remove this group? Its members may then share a table.");
      if (await confirmed(question, tr("删除", "Remove"))) await change(`/clubs/${clubId}/apart/${id}/remove`);
    };
    const names = players.map((who) => h("span.name-chip", null, named(who)));
    return h(
      "li.line",
      { key: id, "data-group": id },
      h("div.name-chips", null, names),
      smallButton("remove", tr("删除", "Remove"), remove),
    );
  };
  return openClubPage(clubId, "apart", {
    /** @returns {Promise<[Club, {groups: Group[]}]>} */
    read: () => Promise.all([readClub(clubId), get(`/clubs/${clubId}/apart`)]),
    draw: ([club, { groups }]) => {
      const choices = [
        { value: false, label: tr("可以同桌", "May share") },
        { value: true, label: tr("禁止同桌", "Keep apart") },
      ];
      const network = tr(
        "禁止后，连着同一个 Wi-Fi 的人（比如一家人）不能坐同一桌。",
        "Kept apart, people on one Wi-Fi, such as a family, cannot sit at one table.",
      );
      const groupsMean = tr(
        "同一组里的任何两个人都不能坐同一桌。被拦下的人不会知道是因为谁。",
        "No two people of a group may sit at one table. Whoever is turned away is not told because of whom.",
      );
      return {
        title: tr("禁止同桌", "Keep apart"),
        body: h(
          "div.stack",
          null,
          choiceRow(
            "distinct_networks",
            tr("同一网络", "One network"),
            choices,
            asked ?? club.distinct_networks,
            setNetworks,
          ),
          h("p.note", null, network),
          section(
            tr("分组", "Groups"),
            h("p.note", null, groupsMean),
            groups.length ? h("ul.list", null, groups.map(row)) : emptyNote(tr("还没有分组", "No groups yet")),
          ),
        ),
        footer: h(
          "button.button.primary",
          { "data-act": "add", onclick: () => showNewGroup(clubId) },
          icon("plus"),
          tr("添加一组", "Add a group"),
        ),
      };
    },
  });
}

/** @param {string} clubId */
function showNewGroup(clubId) {
  const [finder, sender] = [new Finder(), new Sender()];
  /** @type {Map<string, Member>} */
  const chosen = new Map();
  /** @param {Member} who */
  const toggle = (who) => {
    const full = !chosen.delete(who.player) && chosen.set(who.player, who).size > MOST_IN_A_GROUP;
    if (full) chosen.delete(who.player);
    sender.refuse(full ? tr(`一组最多${MOST_IN_A_GROUP}人`, `A group has at most ${MOST_IN_A_GROUP} people`) : "");
  };
  /** @param {Member} who */
  const row = (who) =>
    h(
      "li",
      { key: who.player },
      h(
        "label.line",
        { "data-player": who.player },
        person(who),
        h("input.tick-box", { type: "checkbox", checked: chosen.has(who.player), onchange: () => toggle(who) }),
      ),
    );
  /** @param {Member} who */
  const chip = (who) =>
    h("button.name-chip", { key: who.player, onclick: () => toggle(who) }, named(who), icon("close"));
  return openLive("manage-group", {
    polls: false,
    read: async () => (await readPeople(clubId)).filter(isMember),
    draw: (members, { close }) => {
      const save = async () =>
        (await sender.send(`/clubs/${clubId}/apart`, { players: [...chosen.keys()] }, saved())) && close();
      return {
        title: tr("谁不能同桌？", "Who is kept apart?"),
        body: h("div.stack", null, finder.field(), finder.rows(members, row, "")),
        footer: [
          sender.view(),
          chosen.size > 0 && h("div.name-chips.picked-names", null, [...chosen.values()].reverse().map(chip)),
          h(
            "p.price",
            null,
            chosen.size < 2
              ? tr("至少选2人", "Choose at least 2")
              : tr(`已选${chosen.size}人`, `${chosen.size} chosen`),
          ),
          h(
            "button.button.primary",
            { "data-act": "save", disabled: chosen.size < 2 || sender.busy, onclick: save },
            tr("保存", "Save"),
          ),
        ],
      };
    },
  });
}
