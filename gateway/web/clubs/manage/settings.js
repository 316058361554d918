/** A club's notice and name, and its owner's last resorts: handing it over and closing it. */

import { closeDialog, confirmed } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { icon } from "../../core/icons.js";
import { change, openLive } from "../../hosting/live.js";
import { named, smallButton } from "../../hosting/parts.js";
import { roomCards } from "../../lobby/terms.js";
import { section } from "../../table/summary.js";
import { form, isMember, openClubPage, readClub, readPeople, Sender, saved, typed, wholeNumber } from "./page.js";
import { Finder, person } from "./people.js";

/** @import {Club, Member} from "./types.js" */

const MOST_IN_A_NOTICE = 300;

/** @param {string} clubId */
export function showClubSettings(clubId) {
  /** What has been typed and not saved. @type {{name?: string, notice?: string}} */
  const drafts = {};
  const senders = { name: new Sender(), notice: new Sender() };
  /** @param {Club} club @param {"name" | "notice"} key @param {string} label */
  const setting = (club, key, label) => {
    const value = drafts[key] ?? club[key];
    return {
      value,
      props: typed(key, label, (text) => {
        drafts[key] = text;
      }),
      save: () => senders[key].send(`/clubs/${clubId}/settings`, { [key]: value }, saved()),
      button: smallButton(`save-${key}`, tr("保存", "Save"), null, { class: value.trim() !== club[key] && "primary" }),
    };
  };
  /** @param {Club} club */
  const noticeForm = (club) => {
    const label = tr("公告", "Notice");
    const { value, props, save, button } = setting(club, "notice", label);
    const length = [...value.trim()].length;
    const placeholder = tr("成员进大厅就能看到", "Members see it in the hall");
    const count = h("span.note", { class: length > MOST_IN_A_NOTICE && "problem" }, `${length}/${MOST_IN_A_NOTICE}`);
    return section(
      label,
      form(
        ".stack",
        save,
        h("textarea.input", { ...props, rows: 4, placeholder }, value),
        h("div.row.card-tools", null, count, button),
      ),
      senders.notice.view(),
    );
  };
  /** @param {Club} club */
  const nameForm = (club) => {
    const label = tr("名称", "Name");
    const { value, props, save, button } = setting(club, "name", label);
    return section(label, form(".inline", save, h("input.input", { ...props, value }), button), senders.name.view());
  };
  return openClubPage(clubId, "settings", {
    read: () => readClub(clubId),
    draw: (club) => ({
      title: tr("设置", "Settings"),
      body: h("div.stack", null, noticeForm(club), club.role === "owner" && [nameForm(club), lastResorts(club)]),
    }),
  });
}

/** @param {Club} club */
function lastResorts(club) {
  return h(
    "ul.list",
    null,
    h(
      "li.line",
      null,
      h("div.note", null, tr("让另一位成员当圈主", "Make another member the owner")),
      smallButton("hand-over", tr("转让亲友圈", "Hand over"), () => showHandOver(club)),
    ),
    h(
      "li.line",
      null,
      h("div.note", null, tr("永久解散，不能恢复", "For good: it cannot be undone")),
      smallButton("close-club", tr("解散亲友圈", "Close the club"), () => showClosing(club.id), { class: "red" }),
    ),
  );
}

/** @param {Club} club */
function showHandOver(club) {
  const finder = new Finder();
  /** @param {Member} who */
  const row = (who) => {
    const onclick = async () => {
      const question = [
        tr("把亲友圈连同基金转让给 ", "Hand the club, with its fund, over to "),
        named(who),
        tr("？", "?"),
        h(
          "b.warning",
          null,
          tr("你会变成管理员，不能自己收回。", "You become a manager, and cannot take it back yourself."),
        ),
      ];
      if (!(await confirmed(question, tr("转让", "Hand over")))) return;
      if (await change(`/clubs/${club.id}/owner`, { player: who.player }, tr("已转让", "Handed over")))
        closeDialog("manage-heir");
    };
    return h(
      "li",
      { key: who.player },
      h("button.line", { "data-player": who.player, onclick }, person(who), icon("next")),
    );
  };
  return openLive("manage-heir", {
    polls: false,
    read: async () => (await readPeople(club.id)).filter((who) => isMember(who) && who.role !== "owner"),
    draw: (members) => ({
      title: tr("转让给谁？", "Hand over to whom?"),
      body: h(
        "div.stack",
        null,
        finder.field(),
        finder.rows(members, row, tr("还没有其他成员", "There is no other member yet")),
      ),
    }),
  });
}

/** It reads the club again, so that the cards that it warns of are the ones that are lost. @param {string} clubId */
function showClosing(clubId) {
  const sender = new Sender();
  let answer = "";
  const label = tr(`输入亲友圈号 ${clubId} 确认`, `Type the club's number, ${clubId}, to confirm`);
  const field = () =>
    typed("club", label, (text) => {
      answer = text;
    });
  const closeClub = async () => {
    // The pages beneath close as they find the club gone.
    await sender.send(`/clubs/${clubId}/close`, {}, tr("亲友圈已解散", "The club is closed"));
  };
  return openLive("close-club", {
    read: () => readClub(clubId),
    draw: (club, { close }) => ({
      title: tr("解散亲友圈", "Close the club"),
      body: h(
        "div.stack",
        null,
        h("p.lead", null, tr("永久解散 ", "Close "), named(club), tr("？", " for good?")),
        h(
          "ul.consequences",
          null,
          h(
            "li.problem",
            null,
            tr(
              `基金里的${roomCards(club.cards)}不会退给任何人。`,
              `Nobody gets back the ${roomCards(club.cards)} in its fund.`,
            ),
          ),
          h(
            "li",
            null,
            tr("所有成员都会退出，报表也不能再看。", "Every member leaves, and the reports can no longer be read."),
          ),
          h(
            "li",
            null,
            tr(
              "没开局的牌桌会清空，已开局的照常打完。",
              "Tables that have not started are cleared. Matches in play go on.",
            ),
          ),
        ),
        h(
          "label.stack",
          null,
          h("span.field-label", null, label),
          // compat-ignore: without it the ordinary keyboard comes up
          h("input.input", { ...field(), inputmode: "numeric", value: answer }),
        ),
        sender.view(),
      ),
      footer: [
        h("button.button", { onclick: close }, tr("取消", "Cancel")),
        h(
          "button.button.red",
          {
            "data-act": "confirm",
            disabled: sender.busy || wholeNumber(answer) !== Number(clubId),
            onclick: closeClub,
          },
          tr("解散", "Close the club"),
        ),
      ],
    }),
  });
}
