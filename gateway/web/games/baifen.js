/** The table of 陕西打百分. Its view is described in docs/games/protocol/baifen.md. */

import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { mark } from "../core/widgets.js";
import { term } from "../rulebook/term.js";
import { backs, chip, frame, stamp } from "../table/frame.js";
import { cardRow, handRow } from "../table/hand.js";
import { moveButton } from "../table/pickers.js";
import { cardInText, pokerCard, readCard, suitName, suitSign } from "../table/poker.js";
import { bidWord, front, KITTY_SIZE, lastBid, middle } from "./baifen/middle.js";
import { chosenCall, sheet } from "./baifen/pickers.js";
import { showKitty, showRecord } from "./baifen/record.js";
import { pointsMark, side } from "./baifen/summary.js";

/** @import {Table} from "../table/table.js" */

export { pokerCard as cardPicture } from "../table/poker.js";
export { steps } from "./baifen/steps.js";
export { summary } from "./baifen/summary.js";
export const stylesheet = new URL("./baifen.css", import.meta.url);

export function emblem() {
  return ["5D", "10S", "KH"].map(pokerCard);
}

/** @param {Table} table */
export function draw(table) {
  const { view } = table;
  const [bury] = table.moves("bury");
  const loud = table.events.find(({ e, say }) => say === "grab" || say === "helper" || e === "end");
  return frame(table, {
    dealer: view.declarer,
    info: info(table),
    seat: (seat) => ({ marks: marks(table, seat), held: held(table, seat), front: front(table, seat) }),
    middle: middle(table),
    prompts: prompts(table),
    doing: doing(table),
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

/** Jokers count as trumps. @param {Table} table @param {string} card @returns {string} */
function suitOf({ view }, card) {
  return readCard(card).suit ?? view.trump;
}

/** @param {Table} table */
function info(table) {
  const { contract, trump, called, void_call, points, kitty } = table.view;
  return [
    contract && chip(term(table, "contract", tr("叫分", "Bid")), contract),
    trump && chip(term(table, "trump", tr("主", "Trumps")), h("span.card-in-text.sign", null, suitSign(trump))),
    called && chip(term(table, "called", tr("叫牌", "Called")), cardInText(called)),
    void_call && !called && chip(term(table, "void_call", tr("在底牌中", "In kitty")), cardInText(void_call)),
    points !== undefined && chip(term(table, "points", tr("闲家得分", "Defenders")), points),
    kitty && chip(tr("底牌", "Kitty"), undefined, () => showKitty(table)),
    contract && chip(tr("记录", "Log"), undefined, () => showRecord(table)),
  ];
}

/** @param {Table} table */
function prompts(table) {
  /** @type {{prompts?: string[], winners?: number[]}} */
  const { prompts = [], winners } = table.view;
  // The helper's plate goes on saying so, and the line is needed for whose turn it is.
  const wanted = prompts.filter((id) => id !== "you_help" || !(winners?.length || table.legal.length));
  return wanted.map((id) => (id === "ask_play" ? playPrompt(table) : term(table, id)));
}

/** @param {Table} table */
function playPrompt(table) {
  const { trick, trump, hand } = table.view;
  if (!trick.length) return term(table, "lead", tr("你先出，请出牌", "Your lead"));
  const led = suitOf(table, trick[0].card);
  const name = led === trump ? tr("主牌", "trumps") : suitName(led);
  if (hand.some((/** @type {string} */ card) => suitOf(table, card) === led))
    return term(table, "ask_play", tr(`请跟${name}`, `Follow with ${name}`));
  if (led === trump) return term(table, "dian", tr("没有主牌，请垫一张", "No trumps: discard"));
  return term(table, ["sha", "dian"], tr(`没有${name}，可以杀或垫`, `No ${name}: trump or discard`));
}

/** @param {Table} table */
function doing(table) {
  const { step } = table.view;
  /** @type {Record<string, string>} */
  const deeds = {
    bid: tr("叫分", "to bid"),
    trump: tr("叫主", "to name trumps"),
    call: tr("叫帮手", "to call a helper"),
    bury: tr("扣底牌", "to bury"),
    play: tr("出牌", "to play"),
  };
  return deeds[step] && term(table, `ask_${step}`, deeds[step]);
}

/** @param {Table} table @param {number} seat */
function marks(table, seat) {
  const { step, dealer } = table.view;
  const bid = lastBid(table, seat);
  return [
    step === "bid" && seat === dealer && mark(term(table, "opener", tr("首家", "Opener")), "gold"),
    bid && (step === "bid" || bid.do === "grab") && mark(term(table, bidWord(bid)), bid.do === "pass" ? "grey" : "red"),
    side(table, seat),
    pointsMark(table, seat),
  ];
}

/** @param {Table} table @param {number} seat */
function held(table, seat) {
  if (seat === table.you) return null;
  const open = table.openHand(seat);
  return open ? cardRow(open, pokerCard, { size: "tiny" }) : backs(table.view.counts[seat]);
}

/** @param {Table} table @param {string} card */
function tag(table, card) {
  const { step, kitty, called, trump } = table.view;
  if (step === "bury" && kitty?.includes(card)) return tr("底", "new");
  if (card === called) return tr("帮", "call");
  return trump && suitOf(table, card) === trump && tr("主", "T");
}

/** @param {Table} table */
function actions(table) {
  const cards = table.picked();
  const offered = (/** @type {string} */ verb) => table.moves(verb).length > 0;
  const called = chosenCall(table);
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
