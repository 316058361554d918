/** What lies on the felt: the bids, the declarer's announcements, the kitty and the trick. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { mark } from "../../core/widgets.js";
import { explains, term } from "../../rulebook/term.js";
import { backs, byline, spoken } from "../../table/frame.js";
import { cardRow } from "../../table/hand.js";
import { shown } from "../../table/motion.js";
import { cardInText, pokerCard } from "../../table/poker.js";

/** @import {Table} from "../../table/table.js" */

/** @typedef {{seat: number, do: string, value?: number, cards?: string[]}} Bid */
/** @typedef {{seat: number, card: string, mark?: string}} Play */

export const KITTY_SIZE = 6;

/** @param {Table} table @param {number} seat */
export function lastBid({ view }, seat) {
  return /** @type {Bid[]} */ (view.bids).filter((bid) => bid.seat === seat).pop();
}

/** The id of a bid's word. @param {{do: string, value?: number}} bid */
export function bidWord(bid) {
  return bid.do === "bid" ? `bid_${bid.value}` : bid.do;
}

/** @param {Table} table @param {number} seat */
export function front(table, seat) {
  const { step, turn, declarer, trick, winners } = table.view;
  if (trick?.length || winners?.length) return trickCard(table, seat);
  if (step !== "bid") return seat === declarer && announcement(table);
  const bid = lastBid(table, seat);
  if (!bid || seat === turn) return null;
  const said = spoken(table.word(bidWord(bid)), bid.do === "pass" ? "plain" : "gold", explains(table, bid.do));
  return [said, bid.cards && shownCard(seat, bid.cards[0])];
}

/** The kitty until it is taken, and between two tricks the last one. @param {Table} table */
export function middle(table) {
  const { kitty_taken, declarer, trick, winners } = table.view;
  if (winners?.length) return trick.length === 0 && lastTrick(table);
  const moved = table.playing && table.events.find(({ e }) => e === "take_kitty" || e === "bury")?.e;
  if (kitty_taken && !moved) return null;
  const hand = `seat-${declarer}`;
  const motion = { "data-to": moved === "take_kitty" && hand, "data-from": moved === "bury" && hand };
  const props = { key: moved === "bury" ? "buried" : "kitty", ...explains(table, "kitty"), ...motion };
  return h("div.kitty", props, backs(KITTY_SIZE), tr("底牌", "Kitty"));
}

/** The declarer's latest word stays in front of it until the first lead. @param {Table} table */
function announcement(table) {
  const { declarer, contract, trump, called, void_call } = table.view;
  const event = table.playing ? table.events.find(({ e }) => e === "call" || e === "bury") : undefined;
  if (event?.e === "bury") return spoken(tr("扣好了", "Buried"), "gold", explains(table, "bury"));
  const card = event?.e === "call" ? event.value : (called ?? void_call);
  if (card && card === void_call) return shownCard(declarer, card, term(table, "void_call", tr("在底牌", "In kitty")));
  if (card) return shownCard(declarer, card, term(table, "called", tr("叫帮手", "Called")));
  if (trump) return spoken(table.word(`trump_${trump.toLowerCase()}`), "gold", explains(table, "trump"));
  const [joker] = lastBid(table, declarer)?.cards ?? [];
  if (joker) return shownCard(declarer, joker, term(table, "grab"));
  return spoken(tr(`${contract}分当庄`, `Declares ${contract}`), "gold", explains(table, "declarer"));
}

/** A card that is named or shown, and not played. @param {number} seat @param {string} card @param {import("../../core/dom.js").Child} [label] */
function shownCard(seat, card, label) {
  const props = { key: `named ${card}`, "data-from": `seat-${seat}`, "data-shown": shown(seat, [card]) };
  return h("div.played", props, cardRow([card], pokerCard, { size: "medium" }), label ? mark(label, "red") : null);
}

/** @param {Table} table @param {number} seat */
function trickCard(table, seat) {
  /** @type {{trick: Play[], taking?: {seat: number}}} */
  const { trick, taking } = table.view;
  const play = trick.find((one) => one.seat === seat);
  if (!play) return null;
  const props = {
    key: play.card,
    class: taking && (taking.seat === seat ? "best" : "beaten"),
    "data-from": `seat-${seat}`,
    "data-to": taking && `plate-${taking.seat}`,
    "data-shown": shown(seat, [play.card]),
    "data-in-question": true,
  };
  return h("div.played", props, cardRow([play.card], pokerCard, { size: "medium" }), trickMark(table, play));
}

/** @param {Table} table @param {Play} play */
function trickMark(table, play) {
  const { trick, taking, gained } = table.view;
  if (taking?.seat === play.seat) {
    const points = gained[play.seat];
    return mark(term(table, "trick_winner", points ? tr(`赢${points}分`, `Wins ${points}`) : tr("赢", "Wins")), "red");
  }
  if (play.mark) return mark(term(table, play.mark), play.mark === "sha" ? "blue" : "grey");
  return play === trick[0] && mark(term(table, "lead", tr("先出", "Lead")));
}

/** A finished trick from its lead on. @param {Table} table @param {number} index */
export function finishedTrick({ view, seats }, index) {
  const leader = view.winners[index - 1] ?? view.declarer;
  return seats.map((_, turn) => {
    const seat = (leader + turn) % seats.length;
    return { card: /** @type {string} */ (view.played[seat][index]), won: seat === view.winners[index] };
  });
}

/** @param {Table} table */
function lastTrick(table) {
  const { winners } = table.view;
  const index = winners.length - 1;
  return h(
    "div.last-trick",
    { key: index },
    h(
      "span.row",
      null,
      term(table, "trick", tr("上一轮", "Last trick")),
      byline(table, winners[index]),
      tr("赢", "won"),
    ),
    h(
      "span.row",
      null,
      finishedTrick(table, index).map(({ card, won }) => h("span", { class: won && "took" }, cardInText(card))),
    ),
  );
}
