/** The table of 常德跑胡子. Its view is described in docs/games/protocol/paohuzi.md. */

import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { mark } from "../core/widgets.js";
import { explains, term } from "../rulebook/term.js";
import { calls } from "../table/calls.js";
import { chip, frame, stamp } from "../table/frame.js";
import { actionButton, moveButton } from "../table/pickers.js";
import { waitsLine } from "../table/waits.js";
import { cardFace, face, cardPicture as picture, strip } from "./paohuzi/cards.js";
import { chiPicker, chooseChi } from "./paohuzi/chi.js";
import { ownColumns, tidy } from "./paohuzi/hand.js";
import { cardsOfSeat, middle } from "./paohuzi/places.js";

/** @import {Table} from "../table/table.js" */
/** @import {View} from "./paohuzi/cards.js" */

export { steps } from "./paohuzi/steps.js";
export { summary } from "./paohuzi/summary.js";
export const stylesheet = new URL("./paohuzi.css", import.meta.url);
export const emptyHand = { columns: [], passed: [] };

const SEAT_CALLS = ["chi", "bi", "peng", "wei", "chouwei", "pao", "ti", "chongpao", "bupai", "hu", "zimo"];

export function emblem() {
  return ["b2", "b8", "b10"].map((card) => h("span.emblem-zipai", null, cardFace(card, { long: true })));
}

/** @param {string} card */
export function cardPicture(card) {
  return picture(card);
}

/** @param {Table} table */
export function draw(table) {
  const drawnHand = table.events.some((event) => event.e === "huangzhuang");
  return frame(table, {
    info: info(table),
    seat: (seat) => ({ marks: marks(table, seat), held: cardsOfSeat(table, seat) }),
    middle: middle(table),
    prompts: prompts(table),
    waiting: waitsForClaim(table),
    actions: actions(table),
    sheet: table.draft.chi && chiPicker(table),
    aid: waitsLine(table, (card) => picture(card, table.word(card))),
    // Arranging an empty hand would overwrite the arrangement that the browser keeps.
    hand: !table.watching && [
      ownColumns(table),
      !table.replaying &&
        h(
          "button.chip.tidy",
          { "data-act": "tidy", "data-repeat": true, onclick: () => tidy(table) },
          tr("理牌", "Tidy"),
        ),
    ],
    effect: drawnHand && stamp(table, table.word("huangzhuang")),
  });
}

/** @param {Table} table */
function info(table) {
  /** @type {View} */
  const { wall, shown, buried, passed, huangfan } = table.view;
  /** @param {string} id @param {string} english shorter than the game's word */
  const brief = (id, english) => tr(table.word(id), english);
  return [
    h(
      "div.deck",
      { "data-anchor": "wall", ...explains(table, "wall") },
      h("span", null, table.word("wall")),
      h("b", null, wall),
    ),
    chip(term(table, "shown", brief("shown", "Shown")), face(table, shown)),
    buried > 0 && chip(term(table, "buried", brief("buried", "Buried")), buried),
    passed.length > 0 && chip(brief("passed", "Passed"), passed.length, () => showPassed(table)),
    huangfan && mark(term(table, "huangfan", brief("huangfan", "Pays double")), "gold"),
  ];
}

/** @param {Table} table @param {number} seat */
function marks(table, seat) {
  /** @type {View} */
  const { huxi, own_huxi, counts } = table.view;
  const withKan = seat === table.you && own_huxi !== huxi[seat];
  return [
    mark(term(table, "huxi", tr(`${huxi[seat]}胡息`, `${huxi[seat]} huxi`)), "gold"),
    withKan && mark(term(table, "own_huxi", tr(`连坎${own_huxi}`, `${own_huxi} with kan`)), "green"),
    seat !== table.you && mark(tr(`${counts[seat]}张`, `Holds ${counts[seat]}`)),
    calls(table, seat, SEAT_CALLS),
  ];
}

/** A card has outstayed its beat, or the dealer may not yet discard because an opening win is open. @param {Table} table */
function waitsForClaim(table) {
  /** @type {View} */
  const { offer, turn } = table.view;
  return !table.playing && (offer !== null || (turn === table.you && !table.legal.length));
}

/** @param {Table} table */
function prompts(table) {
  /** @type {View} */
  const { prompts = [], claimed } = table.view;
  if (claimed) {
    const claim = table.word(claimed.do);
    return [term(table, [claimed.do, "waiting"], tr(`已选${claim}，等待其他玩家`, `${claim}: waiting for the others`))];
  }
  if (prompts.includes("discard")) return [term(table, "discard")];
  const claims = prompts.filter((id) => id !== "pass").map((id) => table.word(id));
  return claims.length ? [term(table, prompts, tr(`可以${claims.join("、")}`, `You may: ${claims.join(", ")}`))] : [];
}

/** @param {Table} table */
function actions(table) {
  if (table.moves("discard").length)
    return moveButton(table, tr("出牌", "Discard"), { do: "discard", cards: table.picked() });
  const chi = { hinted: table.hinted?.do === "chi" && !table.draft.chi };
  return h(
    "div.claims",
    null,
    table.moves("hu").map((move) => moveButton(table, table.word("hu"), move, { tone: "red" })),
    table.moves("peng").map((move) => moveButton(table, table.word("peng"), move)),
    table.moves("chi").length > 0 && actionButton("chi", table.word("chi"), () => chooseChi(table, []), chi),
    moveButton(table, table.word("pass"), { do: "pass" }, { tone: "green" }),
  );
}

/** @param {Table} table */
function showPassed(table) {
  openDialog("passed", () => ({
    title: table.word("passed"),
    body: h(
      "div.stack.passed-cards",
      null,
      strip(table, table.view.passed),
      h(
        "p.note",
        null,
        term(table, "passed", tr("这些牌本局不能再吃、碰。", "You cannot chi or peng these for the rest of the hand.")),
      ),
    ),
  }));
}
