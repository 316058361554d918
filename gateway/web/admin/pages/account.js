/** What a player and a club's fund have in common: a statement, and granting and taking back cards. */

import { h } from "../../core/dom.js";
import { signed, tr } from "../../core/i18n.js";
import { roomCards } from "../../lobby/terms.js";
import { ask, reasonField } from "../ask.js";
import { load } from "../loading.js";
import { actButton, clubLink, exportButton, once, pager, panel, playerLink, roomLink, sheet } from "../parts.js";
import { route, withQuery } from "../route.js";
import { entryName, ledgerReason, moment } from "../words.js";

/** @import {Column} from "../parts.js" */
/** @import {Entry} from "../types.js" */

/**
 * @typedef {object} Account
 * @property {string} id in the ledger
 * @property {string} path its owner's, in the API
 * @property {string} name
 * @property {number} cards
 * @property {number} held
 * @property {string} whoReads says who will see the reason for a grant
 */

/** What each kind of entry does to the cards owned. Holding and releasing do nothing. @type {Record<string, number>} */
const SIGNS = { grant: 1, correct: -1, charge: -1, give: -1, deposit: 1 };

/** As it was last drawn, for a dialog that stays open while its cards change. @type {Account} */
let latest;

/** @param {Account} account */
export function cardButtons(account) {
  latest = account;
  return [
    actButton("grant", tr("发放房卡…", "Grant cards…"), () => changeCards(account, 1), { class: "primary" }),
    actButton("correct", tr("扣回…", "Take back…"), () => changeCards(account, -1)),
  ];
}

/** @param {Account} account */
export function statementPanel({ id, path }) {
  const query = { before: route().query.before, limit: 10 };
  const loaded = load(`statement ${id}`, withQuery(`${path}/statement`, query), 2000);
  /** @param {Entry} entry */
  const change = ({ kind, amount }) =>
    SIGNS[kind] ? h("b", null, signed(SIGNS[kind] * amount)) : h("span.note", null, `(${amount})`);
  /** @type {Column<Entry>[]} */
  const columns = [
    [tr("时间", "Time"), (entry) => moment(entry.at)],
    [tr("类型", "Entry"), (entry) => entryName(entry.kind)],
    [tr("原因", "For"), purpose, "grow"],
    [tr("张数", "Cards"), change, "num"],
  ];
  const tools = exportButton("ledger", tr("导出全部明细", "Export the whole statement"), id, { player: id });
  return panel(
    "statement",
    { title: tr("房卡明细", "Statement"), tools, stale: loaded.stale },
    once(loaded, ({ entries, next }) => [sheet(columns, entries, tr("还没有记录", "No entries yet")), pager(next)]),
  );
}

/** @param {Entry} entry */
function purpose({ room, match, reason, club, by }) {
  if (club) return clubLink(club.id, club.name);
  if (by) return playerLink(by.player, by.name);
  return room && match ? [tr("房间 ", "Room "), roomLink(match, room)] : h("bdi", null, ledgerReason(reason ?? null));
}

/** @param {Account} account @param {1 | -1} sign */
function changeCards({ path, name, whoReads }, sign) {
  const grants = sign > 0;
  // Only the server limits what is taken back: a repeat must be sent even if its first try took every card.
  const amount = { type: "number", required: true, min: 1, max: 1e9, step: 1, inputmode: "numeric" };
  const says = () => {
    const { cards, held } = latest;
    const free = tr(`可扣回的有 ${cards - held} 张。`, ` Up to ${cards - held} can be taken back.`);
    return [h("bdi", null, name), tr(` 现有 ${roomCards(cards)}。`, ` has ${roomCards(cards)}.`), !grants && free];
  };
  ask("cards", {
    title: grants ? tr("发放房卡", "Grant cards") : tr("扣回房卡", "Take cards back"),
    says,
    fields: [{ name: "amount", label: tr("张数", "Cards"), input: amount }, reasonField(whoReads)],
    body: ({ amount, reason }) => ({ amount: sign * Number(amount), reason }),
    yes: grants ? tr("发放", "Grant") : tr("扣回", "Take back"),
    danger: !grants,
    path: `${path}/cards`,
    done: (answer) => tr(`现有 ${roomCards(answer.cards)}`, `Now ${roomCards(answer.cards)}`),
  });
}
