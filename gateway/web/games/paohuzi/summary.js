/** The account of a hand of 跑胡子. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { facts, mark } from "../../core/widgets.js";
import { section, summarySheet } from "../../table/summary.js";
import { column, strip } from "./cards.js";

/** @import {Table} from "../../table/table.js" */
/** @import {Group} from "./cards.js" */

/**
 * @typedef {object} Win
 * @property {number} seat
 * @property {string} card
 * @property {number} from
 * @property {Required<Group>[]} groups
 * @property {number} huxi
 * @property {number} base_tun
 * @property {boolean} zimo
 * @property {number} tun
 * @property {{title: string, fan: number}[]} fans
 * @property {number} fan
 * @property {boolean} huangfan
 * @property {number} uncapped
 * @property {number} payment
 */

/** @param {Table} table */
export function summary(table) {
  /** @type {{win: Win | null, columns: Group[][], wall: string[], buried: string[]}} */
  const { win, columns, wall, buried } = table.view.summary;
  /** @param {number} seat */
  const cardsOf = (seat) =>
    [table.view.tables[seat], columns[seat]].map((/** @type {Group[]} */ groups) =>
      h(
        "div.laid-groups",
        null,
        groups.map((group) => column(table, { ...group, down: 0 })),
      ),
    );
  const sheet = summarySheet(table, {
    above: win
      ? winning(table, win)
      : h("p.lead", null, tr("荒庄：牌已摸完，无人胡牌", "A drawn hand: the wall ran out")),
    seat: (seat) => ({
      marks: [
        seat === table.view.dealer && mark(tr("庄", "Dealer"), "red"),
        seat === win?.seat && mark(table.word(win.zimo ? "zimo" : "hu"), "gold"),
      ],
      body: seat !== win?.seat && cardsOf(seat),
    }),
  });
  /** @param {string} id @param {string[]} cards */
  const unseen = (id, cards) => cards.length > 0 && section(`${table.word(id)} · ${cards.length}`, strip(table, cards));
  return h("div.stack.paohuzi-summary", null, sheet, unseen("wall", wall), unseen("buried", buried));
}

/** @param {Table} table @param {Win} win */
function winning(table, win) {
  const groups = win.groups.map((group) =>
    h(
      "div.scored",
      null,
      h("small", null, table.word(group.kind)),
      column(table, { ...group, down: 0 }),
      h("b", null, group.huxi),
    ),
  );
  const tun = [tr(`充囤${win.base_tun}`, `base ${win.base_tun}`), win.zimo && table.word("zimo")].filter(Boolean);
  const fans = win.fans.map(({ title, fan }) => `${table.word(title)} ${fan}`).join(" + ");
  const doubled = win.huangfan ? tr(" × 2（黄番）", " × 2 (after a drawn hand)") : "";
  const capped = win.payment < win.uncapped ? tr(`，封顶${win.payment}`, `, capped at ${win.payment}`) : "";
  return h(
    "div.win",
    null,
    h("div.seven-groups", null, h("p.winner", null, h("bdi.name", null, table.name(win.seat))), groups),
    facts([
      [
        tr("胡的牌 · 来自", "Winning card, from"),
        h("span.row.centred", null, strip(table, [win.card]), h("bdi.name", null, table.name(win.from))),
      ],
      [table.word("huxi"), win.huxi],
      [tr(`囤（${tun.join("，")}）`, `Tun (${tun.join(", ")})`), win.tun],
      [table.word("fan"), win.fans.length > 1 ? `${fans} = ${win.fan}` : fans || win.fan],
      [tr("每家付", "Each loser pays"), `${win.tun} × ${win.fan}${doubled} = ${win.uncapped}${capped}`],
    ]),
  );
}
