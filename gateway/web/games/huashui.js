/** The table of 划水麻将. Its view is described in docs/games/protocol/huashui.md. */

import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { mark } from "../core/widgets.js";
import { explains, term } from "../rulebook/term.js";
import { calls } from "../table/calls.js";
import { chip, frame, stamp } from "../table/frame.js";
import { cardButton } from "../table/hand.js";
import { shown } from "../table/motion.js";
import { actionButton, moveButton, picker } from "../table/pickers.js";
import { winningCard } from "../table/summary.js";
import { keyed } from "../table/table.js";
import { leavesReady, waitsLine } from "../table/waits.js";
import { compass, melds, river, standing, tile, tileRow } from "./huashui/pieces.js";
import { spot } from "./huashui/spot.js";
import { tileFace } from "./huashui/tiles.js";

/** @import {Move} from "../core/types.js" */
/** @import {Table} from "../table/table.js" */
/** @import {View} from "./huashui/pieces.js" */

export { steps } from "./huashui/steps.js";
export { summary } from "./huashui/summary.js";
export const stylesheet = new URL("./huashui.css", import.meta.url);

const SEAT_CALLS = ["pung", "kong", "win", "zimo", "gangkai", "qianggang"];
const TABLE_CALLS = ["genzhuang", "liuju"];
/** One prompt speaks for all the lit buttons. */
const LIT = ["may_win", "may_kong", "may_pung"];

export function emblem() {
  return ["1p", "7z", "1s"].map(cardPicture);
}

/** @param {string} kind */
export function cardPicture(kind) {
  return h("span.emblem-tile", null, tileFace(kind));
}

/** @param {Table} _table @param {Move} move */
export function cardsOf(_table, move) {
  return move.do === "discard" ? (move.cards ?? []) : [];
}

/** @param {Table} table */
export function draw(table) {
  /** @type {View} */
  const view = table.view;
  const announced = table.events.find((event) => TABLE_CALLS.includes(event.e));
  return frame(table, {
    info: [
      chip(term(table, "wall", tr("余牌", "Wall")), view.wall),
      view.big && mark(term(table, "dahu"), "gold"),
      view.followed && mark(term(table, "genzhuang", tr("跟庄", "Followed")), "blue"),
    ],
    seat: (seat) => ({
      score: view.stacks[seat],
      marks: marks(table, seat),
      held: seat !== table.you && held(table, seat),
      front: river(table, seat),
    }),
    middle: [spot(table), compass(table)],
    // While a tile has its beat, nothing may show whether a seat can claim it.
    waiting: view.offer !== null && !table.playing,
    // The shared notice names the winner, but it fades, and a reload loses it.
    note: !table.notice && view.prompts?.includes("outranked") && term(table, "outranked"),
    prompts: prompts(table),
    actions: actions(table),
    sheet: table.draft.choosingKong && kongPicker(table),
    aid: table.replaying ? undefined : waitsLine(table, (kind) => tile(table, kind)),
    hand: !table.watching && ownTiles(table),
    effect: announced && stamp(table, table.word(announced.e)),
  });
}

/** @param {Table} table @param {number} seat */
function marks(table, seat) {
  /** @type {View} */
  const { burst, missed_win } = table.view;
  return [
    burst.includes(seat) && mark(term(table, "burst"), "red"),
    seat === table.you && missed_win && mark(term(table, "missed_win", tr("漏胡", "Missed")), "blue"),
    calls(table, seat, SEAT_CALLS),
  ];
}

/** @param {Table} table */
function prompts(table) {
  /** @type {View} */
  const { prompts = [], kept_from, answer } = table.view;
  const lit = table.draft.dismissed ? [] : prompts.filter((id) => LIT.includes(id));
  const worded = prompts.map((id) => {
    if (id === "discard") return !lit.length && term(table, id);
    if (id === "answered") return term(table, "waiting", `${table.word(answer ?? "pass")} · ${table.word(id)}`);
    if (id === "outranked" || LIT.includes(id)) return false;
    return term(table, id, kept_from && id !== "wall_empty" ? barInBrief(table, id, kept_from) : table.word(id));
  });
  return [lit.length > 0 && term(table, lit, table.word(lit[0])), ...worded].filter(Boolean);
}

/** The bar's whole rule is a tap away. @param {Table} table @param {string} bar @param {string} kind */
function barInBrief(table, bar, kind) {
  const [name] = table.word(bar).split(/[：:]/);
  const tile = table.word(kind);
  return bar === "missed_pung"
    ? tr(`${name}：不能碰${tile}`, `${name}: no pung of ${tile}`)
    : tr(`${name}：不能胡${tile}`, `${name}: no win on ${tile}`);
}

/** A seat's tiles, with the one that it has just drawn or won on apart. @param {Table} table @param {number} seat @param {string[]} tiles */
function parted(table, seat, tiles) {
  /** @type {View} */
  const { summary, drawn } = table.view;
  const won = summary?.wins.some((win) => win.seat === seat) ? summary.tile : null;
  const all = keyed(tiles);
  const own = won ? summary?.discarder === null && won : seat === table.you && drawn;
  // The first copy stands apart, because that is the one that a hint lifts.
  const apart = all.find(({ card }) => card === own);
  return {
    rest: all.filter((one) => one !== apart),
    drawn: won ? undefined : apart,
    won:
      won &&
      h("span.won-on", { ...explains(table, "win"), "data-shown": shown(seat, [won]) }, winningCard(tile(table, won))),
  };
}

/** @param {Table} table @param {number} seat */
function held(table, seat) {
  const open = table.openHand(seat);
  const laid = h("div.melds", null, melds(table, seat));
  if (!open) return [standing(table, seat), laid];
  const { rest, won } = parted(table, seat, open);
  const tiles = rest.map(({ card }) => tile(table, card));
  return [h("div.tile-row", null, tiles, won), laid];
}

/** @param {Table} table */
function ownTiles(table) {
  const { rest, drawn, won } = parted(table, table.you, table.view.hand);
  const rules = { face: (/** @type {string} */ kind) => tile(table, kind), most: 1 };
  /** @param {{card: string, key: string}} one @param {number} [index] */
  const button = (one, index) => {
    const element = cardButton(table, one, rules, index);
    element.classList.toggle("leaves-ready", leavesReady(table, one.card));
    return element;
  };
  const fresh = drawn && button(drawn);
  fresh?.classList.add("drawn");
  fresh?.setAttribute("data-from", "wall");
  const laid = melds(table, table.you);
  const props = {
    role: "group",
    "aria-label": tr("你的手牌", "Your tiles"),
    style: { "--slots": 14 - 3 * laid.length },
  };
  return [h("div.melds", null, laid), h("div.rack", props, rest.map(button), fresh, won)];
}

/** @param {Table} table */
function actions(table) {
  /** @type {View} */
  const { offer, dismiss } = table.view;
  const discard = moveButton(table, tr("出牌", "Discard"), { do: "discard", cards: table.picked() });
  if (offer) return claims(table);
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
