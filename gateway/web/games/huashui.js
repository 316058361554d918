/** The table of 划水麻将. Its view is described in docs/games/huashui.md. */

import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { mark } from "../core/widgets.js";
import { calls } from "../table/calls.js";
import { chip, frame, stamp } from "../table/frame.js";
import { cardButton } from "../table/hand.js";
import { actionButton, moveButton, picker } from "../table/pickers.js";
import { keyed } from "../table/table.js";
import { compass, melds, river, standing, tile, tileRow } from "./huashui/pieces.js";
import { tileFace } from "./huashui/tiles.js";

/** @import {Move} from "../core/types.js" */
/** @import {Table} from "../table/table.js" */
/** @import {View} from "./huashui/pieces.js" */

export { summary } from "./huashui/summary.js";
export const stylesheet = new URL("./huashui.css", import.meta.url);

const SEAT_CALLS = ["pung", "kong", "win", "zimo", "gangkai", "qianggang"];
const TABLE_CALLS = ["genzhuang", "liuju"];
/** The lit buttons say these already, so they are only read out. */
const LIT = ["may_win", "may_kong", "may_pung"];

export function emblem() {
  return ["1p", "7z", "1s"].map((kind) => h("span.emblem-tile", null, tileFace(kind)));
}

/** @param {Table} _table @param {Move} move */
export function cardsOf(_table, move) {
  return move.do === "discard" ? (move.cards ?? []) : [];
}

/** @param {Table} table */
export function draw(table) {
  /** @type {View} */
  const view = table.view;
  const announced = table.events.filter((event) => TABLE_CALLS.includes(event.e)).at(-1);
  return frame(table, {
    info: [
      chip(tr("余牌", "Wall"), view.wall),
      view.big && mark(table.word("dahu"), "gold"),
      followedDealer(table) && mark(table.word("genzhuang"), "blue"),
    ],
    seat: (seat) => ({
      score: view.stacks[seat],
      marks: [view.burst.includes(seat) && mark(table.word("burst"), "red"), calls(table, seat, SEAT_CALLS)],
      held: seat !== table.you && held(table, seat),
      front: river(table, seat),
    }),
    middle: compass(table),
    prompts: prompts(table),
    actions: actions(table),
    sheet: table.draft.choosingKong && kongPicker(table),
    hand: ownTiles(table),
    effect: announced && stamp(table, table.word(announced.e)),
  });
}

/** The mark outlasts the announcement. @param {Table} table */
function followedDealer(table) {
  table.memory.followed ||= table.events.some((event) => event.e === "genzhuang");
  return table.memory.followed;
}

/** @param {Table} table */
function prompts(table) {
  /** @type {View} */
  const { prompts = [], kept_from, answer } = table.view;
  const worded = prompts
    .filter((id) => !LIT.includes(id))
    .map((id) => {
      if (id === "answered") return `${table.word(answer ?? "pass")} · ${table.word(id)}`;
      return kept_from && id !== "discard" ? `${table.word(kept_from)} · ${table.word(id)}` : table.word(id);
    });
  const lit = table.draft.dismissed ? [] : prompts.filter((id) => LIT.includes(id));
  return lit.length ? [table.word(lit[0]), ...worded.filter((words) => words !== table.word("discard"))] : worded;
}

/** @param {Table} table @param {number} seat */
function held(table, seat) {
  const open = table.openHand(seat);
  return [
    open ? tileRow(table, open) : standing(table.view.counts[seat]),
    h("div.melds", null, melds(table, seat), adding(table, seat)),
  ];
}

/** The tile that a seat is adding to its pung, while it may be robbed. @param {Table} table @param {number} seat */
function adding(table, seat) {
  const { offer } = /** @type {View} */ (table.view);
  return (
    offer?.kong && offer.seat === seat && h("span.adding", { title: table.word("added_kong") }, tile(table, offer.tile))
  );
}

/** @param {Table} table */
function ownTiles(table) {
  /** @type {View} */
  const { hand, drawn } = table.view;
  const tiles = keyed(hand);
  // The first copy stands apart, because that is the one that a hint lifts.
  const apart = tiles.find(({ card }) => card === drawn);
  const rules = { face: (/** @type {string} */ kind) => tile(table, kind), most: 1 };
  const buttons = tiles.filter((one) => one !== apart).map((one, index) => cardButton(table, one, rules, index));
  const fresh = apart && cardButton(table, apart, rules);
  fresh?.classList.add("drawn");
  return [
    h("div.melds", null, melds(table, table.you), adding(table, table.you)),
    h("div.rack", { role: "group", "aria-label": tr("你的手牌", "Your tiles") }, buttons, fresh),
  ];
}

/** @param {Table} table */
function actions(table) {
  /** @type {View} */
  const { offer, dismiss } = table.view;
  const discard = moveButton(table, tr("出牌", "Discard"), { do: "discard", cards: table.picked() });
  if (offer) return [h("span.offered", null, tile(table, offer.tile)), claims(table)];
  if (!dismiss) return discard;
  if (!table.draft.dismissed) return [claims(table), table.picked().length > 0 && discard];
  return [
    actionButton("reopen", tr("返回", "Back"), () => note(table, { dismissed: false }), { tone: "plain" }),
    discard,
  ];
}

/** @param {Table} table */
function claims(table) {
  const kongs = table.moves("kong");
  const choose = () => note(table, { choosingKong: !table.draft.choosingKong });
  const hinted = table.hinted?.do === "kong" && !table.draft.choosingKong;
  const close = () => note(table, { dismissed: true, choosingKong: false });
  return h(
    "div.claims",
    null,
    table.moves("win").map((move) => moveButton(table, tr(table.word("win"), "Win"), move, { tone: "red" })),
    kongs.length === 1 && moveButton(table, table.word("kong"), kongs[0]),
    kongs.length > 1 && actionButton("kong", table.word("kong"), choose, { hinted }),
    table.moves("pung").map((move) => moveButton(table, table.word("pung"), move)),
    table.view.dismiss
      ? actionButton("dismiss", table.word("pass"), close, { tone: "green" })
      : moveButton(table, table.word("pass"), { do: "pass" }, { tone: "green" }),
  );
}

/** @param {Table} table */
function kongPicker(table) {
  const choices = table.moves("kong").map((move) => ({ move, label: tileRow(table, Array(4).fill(move.cards?.[0])) }));
  return picker(table, tr("杠哪一张？", "Which kong?"), [choices], () => note(table, { choosingKong: false }));
}

/** @param {Table} table @param {{dismissed?: boolean, choosingKong?: boolean}} change */
function note(table, change) {
  Object.assign(table.draft, change);
  table.redraw();
}
