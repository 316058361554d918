/** The table of 陕西打百分. Its view is described in docs/games/baifen.md. */

import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { facts, mark } from "../core/widgets.js";
import { backs, chip, frame, spoken, stamp } from "../table/frame.js";
import { cardRow, handRow } from "../table/hand.js";
import { moveButton, picker } from "../table/pickers.js";
import { cardInText, pokerCard, readCard, suitName, suitSign } from "../table/poker.js";
import { section, summarySheet } from "../table/summary.js";

/** @import {Table} from "../table/table.js" */

export const stylesheet = new URL("./baifen.css", import.meta.url);

const KITTY_SIZE = 6;

/** @param {string[]} cards */
const tinyRow = (cards) => cardRow(cards, pokerCard, { size: "tiny" });

export function emblem() {
  return ["5D", "10S", "KH"].map(pokerCard);
}

/** @param {Table} table */
export function draw(table) {
  const { view } = table;
  const [bury] = table.moves("bury");
  const loud = table.events.find(({ say }) => say === "grab" || say === "helper");
  return frame(table, {
    dealer: view.declarer,
    info: info(table),
    seat: (seat) => ({ marks: marks(table, seat), held: held(table, seat), front: front(table, seat) }),
    middle: !view.kitty_taken && view.step !== "bid" && backs(KITTY_SIZE),
    sheet: sheet(table),
    actions: actions(table),
    hand: handRow(table, view.hand, {
      face: pokerCard,
      most: bury?.choose ?? 1,
      dimmed: (card) => table.moves("play").length > 0 && !table.isLegal({ do: "play", cards: [card] }),
      tag: (card) => tag(table, card),
    }),
    effect: loud?.say && stamp(table, table.word(loud.say)),
  });
}

/** @param {Table} table */
export function summary(table) {
  const { declarer, contract, trump, points, called, multiple, last_trick, last_trick_kept, point_cards, buried } =
    table.view.summary;
  return summarySheet(table, {
    above: facts([
      [tr("叫分", "Contract"), contract],
      [tr("主牌", "Trumps"), suitSign(trump)],
      called && [tr("叫牌", "Called"), cardInText(called)],
      [tr("闲家得分", "Defenders' points"), points],
      [tr("最后一轮", "Last trick"), last_trick_kept ? tr("庄家方", "Declarer's side") : tr("闲家", "Defenders")],
      [tr("倍数", "Multiple"), `×${multiple}`],
    ]),
    seat: (seat) => ({
      marks: [
        seat === declarer ? mark(tr("庄家", "Declarer"), "red") : side(table, seat),
        seat === last_trick && mark(tr("赢最后一轮", "Last trick")),
      ],
      body: tinyRow(point_cards[seat]),
    }),
    below: section(tr("扣下的底牌", "Buried cards"), tinyRow(buried)),
  });
}

/** @param {Table} table */
function info(table) {
  const { contract, trump, called, void_call, points, kitty } = table.view;
  return [
    contract && chip(tr("叫分", "Bid"), contract),
    trump && chip(tr("主", "Trumps"), h("span.card-in-text.sign", null, suitSign(trump))),
    called && chip(tr("叫牌", "Called"), cardInText(called)),
    void_call && chip(tr("在底牌中", "In kitty"), cardInText(void_call)),
    points !== undefined && chip(tr("闲家得分", "Defenders"), points),
    kitty && chip(tr("底牌", "Kitty"), undefined, () => showKitty(table)),
    contract && chip(tr("记录", "Log"), undefined, () => showRecord(table)),
  ];
}

/** Nothing until the sides are public, but for what the helper knows of itself. @param {Table} table @param {number} seat */
function side({ view, you }, seat) {
  if (seat === view.helper || (seat === you && view.helping)) return mark(tr("帮手", "Helper"), "red");
  return view.defenders?.includes(seat) && mark(tr("闲家", "Defender"), "blue");
}

/** @param {Table} table @param {number} seat */
function marks(table, seat) {
  const { step, dealer, seat_points } = table.view;
  const bid = lastBid(table, seat);
  const won = seat_points?.[seat];
  return [
    step === "bid" && seat === dealer && mark(tr("首家", "Opener"), "gold"),
    bid && (step === "bid" || bid.do === "grab") && mark(bidInWords(table, bid), bid.do === "pass" ? "grey" : "red"),
    side(table, seat),
    won > 0 && mark(tr(`${won}分`, `${won} pts`), "gold"),
  ];
}

/** @param {Table} table @param {number} seat */
function held(table, seat) {
  if (seat === table.you) return null;
  const open = table.openHand(seat);
  return open ? tinyRow(open) : backs(table.view.counts[seat]);
}

/** @param {Table} table @param {string} card */
function tag({ view }, card) {
  if (view.step === "bury" && view.kitty?.includes(card)) return tr("底", "new");
  if (card === view.called) return tr("帮", "call");
  return view.trump && (readCard(card).suit ?? view.trump) === view.trump && tr("主", "T");
}

/** @param {Table} table @param {number} seat */
function lastBid({ view }, seat) {
  return view.bids.filter((/** @type {{seat: number}} */ bid) => bid.seat === seat).at(-1);
}

/** @param {Table} table @param {{do: string, value?: number}} bid */
function bidInWords(table, bid) {
  return table.word(bid.do === "bid" ? `bid_${bid.value}` : bid.do);
}

/** A seat's last bid, then its card in the open trick. A finished trick stays until the next lead. @param {Table} table @param {number} seat */
function front(table, seat) {
  const { trick, winners, played, step, turn, declarer } = table.view;
  if (!trick || (!trick.length && !winners.length)) {
    const bid = lastBid(table, seat);
    if (!bid || trick || (step === "bid" ? seat === turn : seat !== declarer)) return null;
    return [spoken(bidInWords(table, bid), bid.do === "pass" ? "plain" : "gold"), bid.cards && tinyRow(bid.cards)];
  }
  const finished = trick.length === 0;
  const play = finished
    ? { card: played[seat].at(-1) }
    : trick.find((/** @type {{seat: number}} */ one) => one.seat === seat);
  if (!play) return null;
  const won = finished && winners.at(-1) === seat;
  const offSuit =
    play.mark ?? table.events.find((event) => event.seat === seat && ["sha", "dian"].includes(event.say ?? ""))?.say;
  return h(
    "div.trick-card",
    { key: play.card, class: finished && !won && "lost" },
    cardRow([play.card], pokerCard, { size: "medium", key: play.card }),
    won ? mark(tr("大", "Wins"), "gold") : offSuit && mark(table.word(offSuit), offSuit === "sha" ? "red" : "grey"),
  );
}

/** @param {Table} table */
function actions(table) {
  const cards = table.picked();
  const offered = (/** @type {string} */ verb) => table.moves(verb).length > 0;
  const called = table.draft.called ?? table.hinted?.value;
  return [
    offered("pass") && moveButton(table, table.word("pass"), { do: "pass" }, { tone: "green" }),
    offered("grab") && moveButton(table, table.word("grab"), { do: "grab" }, { tone: "red" }),
    offered("call") &&
      moveButton(table, [tr("叫", "Call"), called && cardInText(called)], { do: "call", value: called }),
    offered("bury") && moveButton(table, `${tr("扣底", "Bury")} ${cards.length}/${KITTY_SIZE}`, { do: "bury", cards }),
    // A card that may not be played can still be sent, so that the server says why not.
    offered("play") && moveButton(table, tr("出牌", "Play"), { do: "play", cards }, { disabled: cards.length === 0 }),
  ];
}

/** @param {Table} table */
function sheet(table) {
  const [bids, trumps, calls] = ["bid", "trump", "call"].map((verb) => table.moves(verb));
  if (bids.length) {
    const { contract } = table.view;
    const title = contract ? tr(`当前最高 ${contract} 分`, `The bid stands at ${contract}`) : tr("叫分", "Bid");
    return picker(table, title, [bids.map((move) => ({ label: move.value, move }))]);
  }
  if (trumps.length) {
    const label = (/** @type {string} */ suit) => [suitSign(suit), h("small", null, suitName(suit))];
    return picker(table, tr("选主牌花色", "Trumps"), [
      trumps.map((move) => ({ label: label(String(move.value)), move })),
    ]);
  }
  return (
    calls.length > 0 &&
    callPicker(
      table,
      calls.map((move) => String(move.value)),
    )
  );
}

/** A suit, then one of its cards. @param {Table} table @param {string[]} cards */
function callPicker(table, cards) {
  const groupOf = (/** @type {string} */ card) => readCard(card).suit ?? "jokers";
  const groups = [...new Set(cards.map(groupOf))];
  const called = table.draft.called ?? table.hinted?.value;
  const shown =
    table.draft.group ?? (called ? groupOf(called) : (groups.find((one) => one === table.view.trump) ?? groups[0]));
  /** @param {object} notes */
  const noting = (notes) => () => {
    Object.assign(table.draft, notes);
    table.redraw();
  };
  return picker(table, tr("持有这张牌的人是你的帮手", "Whoever holds the card is your helper"), [
    groups.map((group) => ({
      label: group === "jokers" ? tr("王", "Jokers") : suitSign(group),
      chosen: group === shown,
      onPick: noting({ group }),
    })),
    cards
      .filter((card) => groupOf(card) === shown)
      .map((card) => ({ label: pokerCard(card), chosen: card === called, onPick: noting({ called: card }) })),
  ]);
}

/** @param {Table} table */
function showKitty(table) {
  const { kitty, buried } = table.view;
  openDialog("kitty", () => ({
    title: tr("底牌", "The kitty"),
    body: h(
      "div.stack",
      null,
      section(tr("拿到的", "Picked up"), cardRow(kitty, pokerCard, { size: "medium" })),
      buried.length > 0 && section(tr("扣下的", "Buried"), cardRow(buried, pokerCard, { size: "medium" })),
    ),
  }));
}

/** Every bid, every finished trick, and the point cards that each seat has won. @param {Table} table */
function showRecord(table) {
  openDialog("record", () => {
    /** @type {{bids: {seat: number, do: string}[], winners?: number[], played: string[][], point_cards?: string[][]}} */
    const { bids, winners = [], played, point_cards } = table.view;
    /** @param {import("../core/dom.js").Child} label @param {(seat: number) => import("../core/dom.js").Child} cell */
    const row = (label, cell) =>
      h(
        "tr",
        null,
        h("th", { scope: "row" }, label),
        table.seats.map((_, seat) => h("td", null, cell(seat))),
      );
    const bidsOf = (/** @type {number} */ seat) =>
      bids.filter((bid) => bid.seat === seat).map((bid) => h("div", null, bidInWords(table, bid)));
    const tricks = winners.map((winner, trick) =>
      row(trick + 1, (seat) => h("span", { class: seat === winner && "took" }, cardInText(played[seat][trick]))),
    );
    return {
      title: tr("本局记录", "This hand so far"),
      body: h(
        "table.hands.tricks",
        null,
        h(
          "tr",
          null,
          h("td"),
          table.seats.map((_, seat) => h("th.name", null, h("bdi", null, table.name(seat)))),
        ),
        row(tr("叫分", "Bids"), bidsOf),
        point_cards && row(tr("分牌", "Points"), (seat) => point_cards[seat].map(cardInText)),
        tricks.reverse(),
      ),
    };
  });
}
