/** The account of a hand of 跑胡子. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { facts, mark } from "../../core/widgets.js";
import { term } from "../../rulebook/term.js";
import { section, sum, summarySheet, winningCard } from "../../table/summary.js";
import { column, strip } from "./cards.js";

/** @import {Step} from "../../table/summary.js" */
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

/** @typedef {{cards: "red" | "big" | "small", count: number, least: number, base_fan: number}} Rising */

const HUXI_TO_WIN = 15;
const HUXI_PER_TUN = 3;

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
      : h("p.lead", null, term(table, "huangzhuang"), tr("：牌已摸完，无人胡牌", ": the wall ran out")),
    seat: (seat) => ({
      marks: [
        seat === table.view.dealer && mark(term(table, "dealer", tr("庄", "Dealer")), "red"),
        seat === win?.seat && mark(term(table, win.zimo ? "zimo" : "hu"), "gold"),
      ],
      body: seat !== win?.seat && cardsOf(seat),
    }),
    below:
      win &&
      section(
        tr("算分过程", "The sum"),
        h("div.sums", null, tunSum(table, win), fanSum(table, win), paymentSum(table, win)),
      ),
  });
  /** @param {string} id @param {string[]} cards */
  const unseen = (id, cards) =>
    cards.length > 0 && section([term(table, id), ` · ${cards.length}`], strip(table, cards));
  return h("div.stack.paohuzi-summary", null, sheet, unseen("wall", wall), unseen("buried", buried));
}

/** @param {Table} table @param {Win} win */
function winning(table, win) {
  // Groups are listed from the table to the hand, so the last that holds the card is the one that it completed.
  const completed = win.groups.map(({ cards }) => cards.includes(win.card)).lastIndexOf(true);
  const groups = win.groups.map((group, place) => {
    /** @param {HTMLElement} face @param {number} index */
    const marked = (face, index) =>
      place === completed && index === group.cards.lastIndexOf(win.card) ? winningCard(face) : face;
    return h(
      "div.scored",
      null,
      h("small", null, term(table, group.kind)),
      column(table, { ...group, down: 0 }, {}, marked),
      h("b", null, group.huxi),
    );
  });
  const total = `${win.groups.flatMap(({ huxi }) => huxi || []).join(" + ")} = ${win.huxi}`;
  return h(
    "div.win",
    null,
    h(
      "div.seven-groups",
      null,
      h("p.winner", null, h("bdi.name", null, table.name(win.seat)), origin(table, win)),
      groups,
      h("p.huxi-total", null, term(table, "huxi"), total),
    ),
    facts([
      [term(table, "huxi"), win.huxi],
      [term(table, "tun"), win.tun],
      [term(table, "fan"), win.fan],
      [term(table, "payment", tr("每家付", "Each loser pays")), win.payment],
    ]),
  );
}

/** @param {Table} table @param {Win} win */
function origin(table, { zimo, card, from }) {
  const name = table.word(card);
  if (zimo) return term(table, "zimo", tr(`自摸${name}`, `drew ${name}`));
  const won = term(table, "hu", tr(`胡${name}，来自`, `won on ${name} from`));
  return h("span.from", null, won, h("bdi.name", null, table.name(from)));
}

/** @param {Table} table @param {Win} win */
function tunSum(table, { huxi, base_tun, zimo, tun }) {
  const earned = Math.floor((huxi - HUXI_TO_WIN) / HUXI_PER_TUN) + base_tun + Number(zimo);
  return sum([
    { label: term(table, "huxi"), value: huxi },
    { label: tr("起胡", "Needed to win"), op: "−", value: HUXI_TO_WIN },
    { label: term(table, "tun", tr("多出的胡息", "Huxi to spare")), op: "=", value: huxi - HUXI_TO_WIN },
    { label: tr("每3息一囤，余数不计", "Huxi per tun, rounded down"), op: "÷", value: HUXI_PER_TUN },
    { label: term(table, "base_tun", tr("充囤", "Base tun")), value: base_tun },
    zimo && { label: term(table, "zimo"), value: 1 },
    { label: term(table, "tun"), op: "=", value: earned },
    tun > earned && { label: tr("至少一囤", "Never less than 1"), op: "→", value: tun },
  ]);
}

/** @param {Table} table @param {Win} win */
function fanSum(table, { fans, fan }) {
  /** A hand recorded by an earlier release has no `rising`. @type {Record<string, Rising>} */
  const rising = table.view.summary.rising ?? {};
  const lines = fans.flatMap(
    /** @returns {(Step | false)[]} */ ({ title, fan }) => {
      if (!rising[title]) return [{ label: term(table, title), value: fan }];
      const { cards, count, least, base_fan } = rising[title];
      const kind = { red: tr("红字", "red"), big: tr("大字", "big"), small: tr("小字", "small") }[cards];
      const more = tr(`共${count}张${kind}，每多一张加一番`, `${count} ${kind} cards: 1 for each above ${least}`);
      return [
        { label: [term(table, title), tr(`（${least}张${kind}）`, ` (${least} ${kind} cards)`)], value: base_fan },
        count > least && { label: term(table, title, more), value: count - least },
      ];
    },
  );
  return fans.length > 0 && sum([...lines, { label: term(table, "fan"), op: "=", value: fan }]);
}

/** @param {Table} table @param {Win} win */
function paymentSum(table, { tun, fans, fan, huangfan, uncapped, payment }) {
  const losers = table.seats.length - 1;
  const capped = payment < uncapped;
  const each = () => term(table, "payment", tr("每家付", "Each loser pays"));
  return sum([
    { label: term(table, "tun"), value: tun },
    {
      label: term(table, "fan", fans.length ? undefined : tr("番（没有名堂）", "Fan (no title)")),
      op: "×",
      value: fan,
    },
    huangfan && { label: term(table, "huangfan"), op: "×", value: 2 },
    { label: capped ? term(table, "cap", tr("封顶前", "Before the cap")) : each(), op: "=", value: uncapped },
    capped && { label: [each(), " · ", term(table, "cap", tr("封顶", "cap"))], op: "→", value: payment },
    losers > 1 && { label: term(table, "payment", tr("输家人数", "Losers")), op: "×", value: losers },
    losers > 1 && { label: tr("赢家共得", "The winner gets"), op: "=", value: payment * losers },
  ]);
}
