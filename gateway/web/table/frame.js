/** The felt, with a place for everything that a game lays on it. styles/table.css arranges the places. */

import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { avatar, mark, points } from "../core/widgets.js";
import { explains, term } from "../rulebook/term.js";
import { measureSoon } from "./measure.js";

/** @import {Child} from "../core/dom.js" */
/** @import {Table} from "./table.js" */

/**
 * @typedef {object} SeatParts
 * @property {Child} [marks] labels on the seat's plate
 * @property {Child} [held] beside the plate: card backs, an open hand, melds
 * @property {Child} [front] towards the middle: what the seat has played
 * @property {number} [score] in place of the match's score
 */

/**
 * @typedef {object} FrameParts
 * @property {(seat: number) => SeatParts} [seat]
 * @property {number | null} [dealer] who wears 庄; by default `view.dealer`
 * @property {Child} [info] facts about the hand, as `chip`s
 * @property {Child} [middle]
 * @property {Child[]} [prompts] by default the words for `view.prompts`
 * @property {boolean} [waiting] the table waits for a claim; it says so, and neither names nor lights a seat
 * @property {Child} [doing] what the seat on turn must do, as the others read it after its name
 * @property {Child} [note] why something has just happened, such as a choice that went away
 * @property {Child} [actions] buttons; the frame adds the hint button
 * @property {Child} [sheet] a `picker`, laid over the middle of the table
 * @property {Child} [aid] one line of help above the hand. Unless it is undefined, its place is kept
 * @property {Child} [hand]
 * @property {Child} [effect] a `stamp`
 */

/** @param {Table} table @param {FrameParts} parts */
export function frame(table, parts) {
  const { view } = table;
  const seats = table.seats.map((_, seat) => ({ seat, place: table.place(seat), ...parts.seat?.(seat) }));
  const dealer = parts.dealer === undefined ? view?.dealer : parts.dealer;
  const prompts = parts.prompts ?? (view?.prompts ?? []).map((/** @type {string} */ id) => term(table, id));
  const asked = table.legal.length > 0;
  const { watching } = table;
  const aided = parts.aid !== undefined && !watching;
  const onAuto = !table.replaying && !view?.summary && table.seats[table.you]?.auto;
  const props = {
    class: [
      asked && "asked",
      table.replaying && "replaying",
      Boolean(parts.sheet) && "picking",
      aided && "aided",
      watching && "watching",
      onAuto && "on-auto",
    ],
    "data-measure": "felt",
    "data-game": view ? table.game.id : "",
    "data-seats": seats.length,
    "data-ask": asked && !table.busy ? table.scene?.ask : null,
  };
  measureSoon();
  return h(
    "div.felt",
    props,
    h("div.watermark", { "aria-hidden": true }, table.game.name),
    h("div.info", null, parts.info),
    seats.map((one) =>
      h(
        "section.seat",
        { key: one.place, class: `at-${one.place}`, "data-seat": one.seat, "aria-label": table.name(one.seat) },
        plate(table, one.seat, one.seat === dealer, isOnTurn(table, one.seat, parts), one),
        h("div.held", null, one.held),
      ),
    ),
    h(
      "div.centre",
      { "data-measure": "centre" },
      seats.map(({ seat, place, front }) =>
        h("div.front", { key: place, class: `at-${place}`, "data-front": seat }, front),
      ),
      h("div.middle", null, parts.middle),
    ),
    parts.sheet ? h("div.sheet", null, parts.sheet) : null,
    h(
      "div.controls",
      null,
      h("div.prompts", { role: "status" }, promptsOf(table, prompts, parts)),
      h(
        "fieldset.actions",
        { disabled: table.busy },
        asked && [hintButton(table), parts.actions],
        table.host.controls?.(),
      ),
    ),
    aided && h("div.aid", null, parts.aid),
    h("div.own", { key: `own ${table.scene?.hand}`, "data-measure": "own" }, !watching && parts.hand),
    h("div.tools", null, table.host.tools?.()),
    h("div.effects", { "aria-hidden": true }, parts.effect),
  );
}

/** A fact for the frame's `info`. With `onclick` it is a button. @param {Child} label @param {Child} [value] @param {() => void} [onclick] */
export function chip(label, value, onclick) {
  const shown = [h("span", null, label), value !== undefined && h("b", null, value)];
  return onclick ? h("button.chip", { onclick }, shown, icon("next")) : h("div.chip", null, shown);
}

/**
 * A word that stays in front of a seat, such as 不出.
 * @param {string} word @param {"gold" | "plain"} [tone] @param {import("../core/dom.js").Props} [props] as from `explains`
 */
export function spoken(word, tone = "plain", props = {}) {
  return h("span.spoken", { ...props, key: word, class: tone }, word);
}

/** A large word that flashes once over the table, for the frame's `effect`. @param {Table} table @param {string} word */
export function stamp(table, word) {
  return h("span.stamp", { key: `${table.seq} ${word}` }, word);
}

/** A card's back with the number held. @param {number} count */
export function backs(count) {
  const label = tr(`${count}张牌`, `${count} cards`);
  return count > 0 && h("span.backs", { role: "img", "aria-label": label }, count);
}

/** Whose card or play this is, where its place alone does not say. @param {Table} table @param {number} seat */
export function byline(table, seat) {
  const who = table.seats[seat];
  const name = seat === table.you && !table.replaying ? tr("你", "You") : table.name(seat);
  return h("span.byline", null, who && avatar(who), h("bdi.name", null, name));
}

/** @param {Table} table @param {number} seat @param {FrameParts} parts */
function isOnTurn({ view, you, legal }, seat, { waiting }) {
  if (!view || view.summary) return false;
  return (seat === you && legal.length > 0) || (!waiting && view.turn === seat);
}

/** What a seat with no move is waiting for. @param {Table} table @param {Child[]} prompts @param {FrameParts} parts */
function status(table, prompts, { waiting, doing, note }) {
  const { view } = table;
  if (!view || view.summary || table.legal.length > 0 || table.replaying || prompts.length > 0) return null;
  const undecided = term(table, "waiting", tr("等待其他玩家选择", "Waiting for a decision"));
  if (waiting) return h("span.status.waiting", { key: "waiting" }, undecided);
  if (note || typeof view.turn !== "number" || view.turn === table.you) return null;
  return h("span.status", null, tr("轮到", "Waiting for"), h("bdi.name", null, table.name(view.turn)), doing);
}

/** @param {Table} table @param {Child[]} prompts @param {FrameParts} parts */
function promptsOf(table, prompts, parts) {
  const left = table.secondsLeft;
  return [
    table.notice && h("span.prompt.notice", { key: "notice" }, table.notice),
    parts.note ? h("span.table-note", null, parts.note) : null,
    status(table, prompts, parts),
    table.legal.length > 0 && !prompts.length && h("span.prompt", null, tr("轮到你了", "Your turn")),
    prompts.map((prompt) => h("span.prompt", { key: typeof prompt === "string" ? prompt : undefined }, prompt)),
    left !== null && h("span.countdown", { ...explains(table, "clock"), role: "timer" }, left),
    table.host.clock?.(),
  ];
}

/** @param {Table} table */
function hintButton(table) {
  return h("button.button.blue", { key: "hint", "data-act": "hint", onclick: () => table.hint() }, tr("提示", "Hint"));
}

/** @param {Table} table @param {number} seat @param {boolean} deals @param {boolean} onTurn @param {SeatParts} parts */
function plate(table, seat, deals, onTurn, { marks, score }) {
  const who = table.seats[seat];
  if (!who) {
    const name = h("span.name", null, tr("空位", "Empty"));
    return h("div.plate.empty", null, h("div.portrait", null, h("span.avatar", null, icon("user"))), name);
  }
  const inPlay = table.view && !table.view.summary;
  const offline = who.online === false && !who.bot && seat !== table.you;
  const total = score ?? who.score;
  return h(
    "div.plate",
    { class: [onTurn && "on-turn", offline && "offline"], "aria-current": onTurn, "data-anchor": `plate-${seat}` },
    h(
      "div.portrait",
      null,
      avatar(who),
      deals && h("span.dealer", { ...explains(table, "dealer"), title: tr("庄家", "Dealer") }, tr("庄", "D")),
    ),
    h("bdi.name", null, who.name),
    total !== undefined && h("span.score", explains(table, "score"), score === undefined ? points(total) : total),
    h(
      "div.marks",
      null,
      offline && mark(term(table, "offline", tr("离线", "Offline")), "red"),
      who.level && !inPlay && mark(tr("高手", "Strong"), "gold"),
      who.auto && mark(tr("托管", "Auto"), "blue"),
      !inPlay && who.ready && !(who.bot && table.view) && mark(term(table, "ready", tr("已准备", "Ready")), "green"),
      marks,
    ),
    table.host.bubble?.(seat),
  );
}
