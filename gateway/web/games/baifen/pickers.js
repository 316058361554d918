/** The panels for a bid, for trumps and for the helper's card. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { term } from "../../rulebook/term.js";
import { picker } from "../../table/pickers.js";
import { pokerCard, readCard, suitName, suitSign } from "../../table/poker.js";

/** @import {Move} from "../../core/types.js" */
/** @import {Table} from "../../table/table.js" */

/** @param {Table} table */
export function sheet(table) {
  const [bids, trumps, calls] = ["bid", "trump", "call"].map((verb) => table.moves(verb));
  if (bids.length) return bidPicker(table, bids);
  if (trumps.length) return trumpPicker(table, trumps);
  return calls.length > 0 && callPicker(table, calls);
}

/** The card that is chosen in the picker, and not yet called. @param {Table} table @returns {string | undefined} */
export function chosenCall(table) {
  return table.draft.called ?? table.hinted?.value;
}

/** @param {Table} table @param {Move[]} bids */
function bidPicker(table, bids) {
  const { contract } = table.view;
  const title = contract ? tr(`当前最高 ${contract} 分`, `The bid stands at ${contract}`) : tr("叫分", "Bid");
  return picker(table, term(table, "contract", title), [bids.map((move) => ({ label: move.value, move }))]);
}

/** @param {Table} table @param {Move[]} trumps */
function trumpPicker(table, trumps) {
  /** @param {string} suit */
  const label = (suit) => {
    const held = table.view.hand.filter((/** @type {string} */ card) => readCard(card).suit === suit).length;
    return [suitSign(suit), h("small", null, tr(`${suitName(suit)} ${held}张`, `${held} ${suitName(suit)}`))];
  };
  const title = term(table, "trump", tr("选主牌花色", "Trumps"));
  return picker(table, title, [trumps.map((move) => ({ label: label(String(move.value)), move }))]);
}

/** A suit, then one of its cards. The call itself is the button beside the hand. @param {Table} table @param {Move[]} calls */
function callPicker(table, calls) {
  const { trump } = table.view;
  const cards = calls.map((move) => String(move.value));
  const groupOf = (/** @type {string} */ card) => readCard(card).suit ?? "jokers";
  const groups = [...new Set(cards.map(groupOf))];
  const called = chosenCall(table);
  const open = table.draft.group ?? (called ? groupOf(called) : (groups.find((one) => one === trump) ?? groups[0]));
  /** @param {object} notes */
  const noting = (notes) => () => {
    Object.assign(table.draft, notes);
    table.redraw();
  };
  /** @param {string} group */
  const tab = (group) =>
    group === "jokers" ? tr("王", "Jokers") : [suitSign(group), group === trump && h("small", null, tr("主", "T"))];
  const title = term(table, "called", tr("持有这张牌的人是你的帮手", "Whoever holds the card is your helper"));
  return picker(table, title, [
    groups.map((group) => ({ label: tab(group), chosen: group === open, onPick: noting({ group }) })),
    cards
      .filter((card) => groupOf(card) === open)
      .map((card) => ({
        label: pokerCard(card),
        bare: true,
        chosen: card === called,
        onPick: noting({ called: card }),
      })),
  ]);
}
