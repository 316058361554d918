/** The table of 常德跑胡子. Its view is described in docs/games/paohuzi.md. */

import { confirmed, openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { mark } from "../core/widgets.js";
import { calls } from "../table/calls.js";
import { chip, frame, stamp } from "../table/frame.js";
import { actionButton, moveButton } from "../table/pickers.js";
import { cardFace, column, face, strip } from "./paohuzi/cards.js";
import { chiPicker, chooseChi } from "./paohuzi/chi.js";
import { ownColumns, tidy } from "./paohuzi/hand.js";

/** @import {Table} from "../table/table.js" */
/** @import {View} from "./paohuzi/cards.js" */

export { summary } from "./paohuzi/summary.js";
export const stylesheet = new URL("./paohuzi.css", import.meta.url);

const SEAT_CALLS = ["chi", "bi", "peng", "wei", "chouwei", "pao", "ti", "chongpao", "bupai", "hu", "zimo"];

export function emblem() {
  return ["b2", "b8", "b10"].map((card) => h("span.emblem-zipai", null, cardFace(card, { long: true })));
}

/** @param {Table} table */
export function draw(table) {
  /** @type {View} */
  const view = table.view;
  const drawnHand = table.events.some((event) => event.e === "huangzhuang");
  return frame(table, {
    info: [
      h("div.deck", null, h("span", null, table.word("wall")), h("b", null, view.wall)),
      chip(tr(table.word("shown"), "Shown"), face(table, view.shown)),
      view.buried > 0 && chip(tr(table.word("buried"), "Buried"), view.buried),
      view.passed.length > 0 && chip(tr(table.word("passed"), "Passed"), view.passed.length, () => showPassed(table)),
      view.huangfan && mark(tr(table.word("huangfan"), "Pays double"), "gold"),
    ],
    seat: (seat) => ({ marks: marks(table, seat), held: held(table, seat), front: pile(table, seat) }),
    middle: offered(table),
    prompts: prompts(table),
    actions: actions(table),
    sheet: table.draft.chi && chiPicker(table),
    hand: [
      ownColumns(table),
      !table.replaying && h("button.chip.tidy", { "data-act": "tidy", onclick: () => tidy(table) }, tr("理牌", "Tidy")),
    ],
    effect: drawnHand && stamp(table, table.word("huangzhuang")),
  });
}

/** @param {Table} table @param {number} seat */
function marks(table, seat) {
  /** @type {View} */
  const { huxi, own_huxi, counts } = table.view;
  const withKan = seat === table.you && own_huxi !== huxi[seat];
  return [
    mark(tr(`${huxi[seat]}胡息`, `${huxi[seat]} huxi`), "gold"),
    withKan && mark(tr(`连坎${own_huxi}`, `${own_huxi} with kan`), "green"),
    seat !== table.you && mark(tr(`${counts[seat]}张`, `Holds ${counts[seat]}`)),
    calls(table, seat, SEAT_CALLS),
  ];
}

/** @param {Table} table @param {number} seat */
function held(table, seat) {
  const groups = /** @type {View} */ (table.view).tables[seat].map((group) => column(table, group));
  const open = seat !== table.you && table.openHand(seat);
  return [h("div.laid-groups", null, groups), open && strip(table, open)];
}

/** Several cards may go by between two decisions, so those that came last are ringed. @param {Table} table @param {number} seat */
function pile(table, seat) {
  const piled = table.events.filter((event) => event.e === "pile");
  if (piled.length || table.replaying) table.memory.piled = piled;
  /** @type {typeof piled} */
  const latest = table.memory.piled ?? [];
  const turns = latest.flatMap((event, turn) => (event.seat === seat ? [turn] : []));
  const cards = /** @type {View} */ (table.view).piles[seat];
  const laid = cards.map((card, index) => {
    const turn = turns[index - cards.length + turns.length];
    return h(
      "span.piled",
      { key: index, class: turn !== undefined && "latest", style: { "--turn": turn ?? 0 } },
      face(table, card),
    );
  });
  const label = tr(`${table.name(seat)}的弃牌`, `Pile of ${table.name(seat)}`);
  return h("div.strip.pile", { role: "group", "aria-label": label }, laid);
}

/** The card on offer, the winning card, or at the opening the dealer's shown card. @param {Table} table */
function cardInPlay(table) {
  /** @type {View} */
  const { offer, shown, dealer, piles, tables } = table.view;
  const win = table.view.summary?.win;
  if (win) return { card: win.card, seat: win.seat, deed: table.word(win.zimo ? "zimo" : "hu") };
  if (offer) return { ...offer, deed: offer.drawn ? tr("摸的", "drew") : tr("打的", "discarded") };
  const untouched = piles.flat().length === 0 && tables.flat().every(({ kind }) => kind === "ti");
  return untouched ? { card: shown, seat: dealer, deed: tr("亮张", "showed") } : null;
}

/** @param {Table} table */
function offered(table) {
  const inPlay = cardInPlay(table);
  if (!inPlay) return null;
  const { card, seat, deed } = inPlay;
  const { offer } = /** @type {View} */ (table.view);
  return h(
    "div.offer",
    {
      key: `${card} ${seat} ${table.view.wall} ${deed}`,
      class: [`from-${table.place(seat)}`, offer && "open", offer?.drawn && "from-wall"],
    },
    face(table, card, true),
    h(
      "div.whose",
      null,
      h("bdi.name", null, seat === table.you ? tr("你", "You") : table.name(seat)),
      h("b", null, deed),
    ),
  );
}

/** @param {Table} table */
function prompts(table) {
  /** @type {View} */
  const { prompts = [], claimed } = table.view;
  if (claimed)
    return [tr(`已选${table.word(claimed.do)}，等待其他玩家`, `${table.word(claimed.do)}: waiting for the others`)];
  if (prompts.includes("discard")) return [table.word("discard")];
  const claims = prompts.filter((id) => id !== "pass").map((id) => table.word(id));
  return claims.length ? [tr(`可以${claims.join("、")}`, `You may: ${claims.join(", ")}`)] : [];
}

/** @param {Table} table */
function actions(table) {
  if (table.moves("discard").length)
    return moveButton(table, tr("出牌", "Discard"), { do: "discard", cards: table.picked() });
  const choosing = Boolean(table.draft.chi);
  const chi = { hinted: table.hinted?.do === "chi" && !choosing };
  return h(
    "div.claims",
    null,
    table.moves("hu").map((move) => moveButton(table, table.word("hu"), move, { tone: "red" })),
    table.moves("peng").map((move) => moveButton(table, table.word("peng"), move)),
    table.moves("chi").length > 0 &&
      actionButton("chi", table.word("chi"), () => chooseChi(table, choosing ? undefined : []), chi),
    actionButton("pass", table.word("pass"), () => pass(table), {
      tone: "green",
      hinted: table.isHinted({ do: "pass" }),
    }),
  );
}

/** A slip of the finger must not give up a win. @param {Table} table */
async function pass(table) {
  const ask = table.scene?.ask;
  const sure =
    !table.moves("hu").length ||
    (await confirmed(tr("可以胡牌，确定不胡吗？", "You can win. Pass anyway?"), table.word("pass")));
  if (sure && ask === table.scene?.ask) await table.send({ do: "pass" });
}

/** @param {Table} table */
function showPassed(table) {
  openDialog("passed", () => ({
    title: table.word("passed"),
    body: h(
      "div.stack.passed-cards",
      null,
      strip(table, table.view.passed),
      h("p.note", null, tr("这些牌本局不能再吃、碰。", "You cannot chi or peng these for the rest of the hand.")),
    ),
  }));
}
