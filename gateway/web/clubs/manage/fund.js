/** A club's fund: its balance, the warning when it runs low, and its statement. */

import { session } from "../../app/session.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { icon } from "../../core/icons.js";
import { facts } from "../../core/widgets.js";
import { PagedList } from "../../hosting/paged-list.js";
import { smallButton } from "../../hosting/parts.js";
import { entryRow } from "../../lobby/account.js";
import { roomCards } from "../../lobby/terms.js";
import { section } from "../../table/summary.js";
import { DepositForm } from "./deposit.js";
import { form, openClubPage, readClub, Sender, saved, typed, wholeNumber } from "./page.js";

/** @import {Club} from "./types.js" */

/** @param {string} clubId */
export function showFund(clubId) {
  /** @type {PagedList<import("../../lobby/account.js").Entry & {id: number}>} */
  const statement = new PagedList(`/clubs/${clubId}/statement`, "entries");
  const deposit = new DepositForm(clubId);
  const threshold = thresholdForm();
  const contact = session.info.operator_contact;
  session.refresh();
  return openClubPage(clubId, "fund", {
    figures: true,
    read: async () => (await Promise.all([readClub(clubId), statement.read()]))[0],
    draw: (club) => ({
      title: tr("基金", "Fund"),
      body: h(
        "div.stack",
        null,
        h(
          "div.big-facts",
          null,
          facts([
            [tr("可用房卡", "Free cards"), club.cards - club.held],
            [tr("牌桌冻结中", "Held by tables"), club.held],
          ]),
        ),
        club.low && h("p.callout.low", { role: "status" }, icon("warning"), lowInWords(club)),
        section(
          tr("存入房卡", "Put in cards"),
          deposit.view(club),
          contact && h("p.note", null, tr("获取房卡请联系：", "For more cards: "), contact),
        ),
        section(tr("房卡不足提醒", "Low-balance warning"), threshold(club)),
        section(
          tr("明细", "Statement"),
          h("div.stack", null, statement.view(entryRow, tr("还没有记录", "Nothing yet"))),
        ),
      ),
    }),
  });
}

/** @param {Club} club */
function lowInWords({ cards, held, low_cards, presets }) {
  return presets.some(({ price }) => price > cards - held)
    ? tr("基金不足，有的玩法已经开不了新桌。", "The fund is too low to open a table of some presets.")
    : tr(`基金不足，可用的已少于${roomCards(low_cards)}。`, `The fund is low: under ${roomCards(low_cards)} are free.`);
}

function thresholdForm() {
  const sender = new Sender();
  /** @type {string | null} */
  let draft = null;
  /** @param {Club} club */
  return (club) => {
    const value = draft ?? String(club.low_cards);
    const save = async () => {
      const low_cards = wholeNumber(value);
      if (low_cards === null) return sender.refuse(tr("请输入张数，可以是0", "Enter a whole number of cards, or 0"));
      if (await sender.send(`/clubs/${club.id}/settings`, { low_cards }, saved())) draft = null;
    };
    const field = typed("low_cards", tr("少于几张时提醒", "Warn below this many cards"), (text) => {
      draft = text;
    });
    return [
      form(
        ".inline.threshold",
        save,
        h("span", null, tr("少于", "Warn below")),
        // compat-ignore: without it the ordinary keyboard comes up
        h("input.input", { ...field, inputmode: "numeric", value }),
        h("span", null, tr("张时提醒", "cards")),
        smallButton("save-threshold", tr("保存", "Save"), null),
      ),
      sender.view(),
    ];
  };
}
