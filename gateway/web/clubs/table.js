/** One of the hall's tables, close up: its players and terms, and what a manager may do before its start. */

import { post } from "../core/api.js";
import { confirmed, openDialog, orToast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { avatar, mark } from "../core/widgets.js";
import { termList } from "../lobby/terms.js";
import { gameName, gameWith, hasSeat, manages } from "./common.js";
import { nameOf, progress } from "./desks.js";

/** @import {Hall} from "./hall.js" */
/** @import {ClubTable, Named} from "./types.js" */

/** @param {Hall} hall @param {string} match */
export function showTable(hall, match) {
  const code = hall.feed.tables.get(match)?.code;
  const draw = () => {
    const { club, tables } = hall.feed;
    const table = tables.get(match);
    const title = tr(`${code} 桌`, `Table ${code}`);
    if (!club || !table) return { title, body: h("p.lead", null, tr("这一桌已经散了。", "This table has closed.")) };
    const [game, preset] = [gameWith(table.game), club.presets.find(({ id }) => id === table.preset)];
    const mayClear = manages(club) && !table.started;
    const disband = async () => {
      const question = tr(`解散 ${code} 桌？房卡会退回基金。`, `Disband table ${code}? Its cards go back to the fund.`);
      if (!(await confirmed(question, tr("解散", "Disband")))) return;
      if (await orToast(post(`/rooms/${code}/disband`))) dialog.close();
    };
    const sit = { key: "sit", "data-act": "sit", onclick: () => hall.join(table) };
    const watch = () => {
      dialog.close();
      return hall.watch(table);
    };
    const buttons = [
      mayClear &&
        h("button.button.red", { key: "disband", "data-act": "disband", onclick: disband }, tr("解散", "Disband")),
      table.spectators &&
        h("button.button", { key: "watch", "data-act": "watch", onclick: watch }, tr("观战", "Watch")),
      hasSeat(table) &&
        !club.suspended &&
        !club.you_suspended &&
        h("button.button.primary", sit, tr("入座", "Take a seat")),
    ];
    return {
      title,
      body: h(
        "div.stack",
        null,
        h(
          "p.desk-about",
          null,
          h("bdi.club-name", null, nameOf(club, table)),
          mark(progress(table), table.started ? "blue" : "green"),
        ),
        preset && h("p.note.centred", null, gameName(table.game)),
        game && preset
          ? termList(game, preset)
          : h(
              "p.note.centred",
              null,
              tr(
                "这个玩法已被修改或删除，这一桌照常打完。",
                "Its preset has been changed or removed. The match plays on.",
              ),
            ),
        h(
          "ul.list.people",
          null,
          table.seats.map((_, seat) => seatLine(table, seat, mayClear)),
        ),
      ),
      footer: buttons.some(Boolean) && buttons,
    };
  };
  const dialog = openDialog("club-table", draw);
}

/** @param {ClubTable} table @param {number} seat @param {boolean} mayClear */
function seatLine(table, seat, mayClear) {
  const sitter = table.seats[seat];
  const who = sitter ?? table.kept?.[seat];
  const onclick = () => who && clear(table.code, seat, who, !sitter);
  return h(
    "li.line",
    { key: seat },
    who ? avatar(who) : h("span.vacancy", null, icon("plus")),
    h("bdi.name", { class: !who && "note" }, who?.name ?? tr("空位", "Empty")),
    who && !sitter && mark(tr("留座", "Kept")),
    who &&
      mayClear &&
      h("button.button.small", { "data-act": "kick", onclick }, sitter ? tr("请离", "Remove") : tr("让出", "Free it")),
  );
}

/** @param {string} code @param {number} seat @param {Named} who @param {boolean} kept */
async function clear(code, seat, { player, name }, kept) {
  const question = kept
    ? tr(`不再为“${name}”留座？`, `Stop keeping the seat for ${name}?`)
    : tr(`请“${name}”离开这一桌？对方不能再回到这一桌。`, `Remove ${name}? They cannot return to this table.`);
  if (await confirmed(question)) await orToast(post(`/rooms/${code}/kick`, kept ? { seat, kept } : { seat, player }));
}
