/** 听牌提示: which discards leave the hand ready, and on what. The engine works it out, and this part asks and shows. */

import { closeDialog, openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { term } from "../rulebook/term.js";

/** @import {Child} from "../core/dom.js" */
/** @import {Table} from "./table.js" */

/**
 * @typedef {object} Wait a winning card, as engine/waits.py describes it
 * @property {string} card
 * @property {number} unseen
 * @property {number | null} points
 * @property {number | null} self_drawn
 * @property {string[]} titles
 * @property {number} [huxi]
 */
/** @typedef {{discard: string | null, waits: Wait[]}} Ready */
/** @typedef {(card: string) => Child} Face one card, as wide as the CSS variable `--card-w` */

/**
 * @typedef {object} Notes what is kept in `table.memory.waits`
 * @property {{seq: number, cards: string}} [asked] the state that the last question was about
 * @property {{hand: string[], ready: Ready[]}} [answer]
 * @property {import("../core/dialog.js").Dialog} [dialog]
 */

/** With more cards than this, the line gives only their number. */
const MOST_IN_THE_LINE = 3;

/**
 * One short line for the frame's `aid`, or null if the hand is not ready. Call it in every `draw`.
 * @param {Table} table @param {Face} face
 */
export function waitsLine(table, face) {
  askIfDue(table);
  const ready = readyNow(table);
  // The table must not stay hidden behind a list that has gone out of date.
  if (!ready.length && notesOf(table).dialog) queueMicrotask(() => closeDialog("waits"));
  if (!ready.length) return null;
  const [lifted] = table.picked();
  const chosen = ready.find(({ discard }) => discard === null || discard === lifted);
  const props = { "data-act": "waits", "aria-haspopup": "dialog", onclick: () => showAll(table, face) };
  const flag = h("b.ready-flag", null, tr("听", "Ready"));
  if (chosen) return h("button.waits", props, flag, winningCards(chosen.waits, face));
  const discards = ready.map(({ discard }) => discard ?? "");
  const words = discards.length > MOST_IN_THE_LINE && tr(`${discards.length}种打法`, `${discards.length} discards`);
  return h(
    "button.waits",
    props,
    flag,
    h("span", null, words || tr("可打", "after")),
    !words && discards.map((card) => h("span.wait", { key: card }, face(card))),
  );
}

/** Whether discarding this card leaves the hand ready. @param {Table} table @param {string} card */
export function leavesReady(table, card) {
  return readyNow(table).some(({ discard }) => discard === card);
}

/** @param {Table} table @returns {Notes} */
function notesOf(table) {
  table.memory.waits ??= {};
  return table.memory.waits;
}

/** @param {string[]} cards */
const spelled = (cards) => [...cards].sort().join();

/** @param {Wait[]} waits */
const unseenOf = (waits) => waits.reduce((total, { unseen }) => total + unseen, 0);

/** @param {Wait[]} waits */
const bestOf = (waits) => Math.max(...waits.map(({ points, self_drawn }) => Math.max(points ?? 0, self_drawn ?? 0)));

/** A hand that is not ready stays so until it changes, while a ready one's counts change with every card. @param {Table} table */
function askIfDue(table) {
  const { view, host, scene } = table;
  if (!host.request || !scene || table.playing || view.summary) return;
  const notes = notesOf(table);
  const cards = `${spelled(view.hand)} ${table.moves("discard").length > 0}`;
  if (notes.asked?.seq === scene.seq || (notes.asked?.cards === cards && notes.answer?.ready.length === 0)) return;
  const asked = { seq: scene.seq, cards };
  notes.asked = asked;
  /** @param {{seq: number, ready: Ready[]} | undefined} frame */
  const take = (frame) => {
    if (notes.asked !== asked) return;
    // An answer about a later state would give away cards that the queue has yet to show.
    if (frame?.seq !== asked.seq) {
      asked.cards = "";
      return;
    }
    const ready = frame.ready.sort(
      (a, b) => unseenOf(b.waits) - unseenOf(a.waits) || bestOf(b.waits) - bestOf(a.waits),
    );
    const changed = ready.length > 0 || Boolean(notes.answer?.ready.length);
    notes.answer = { hand: view.hand, ready };
    if (changed) table.redraw();
    notes.dialog?.redraw();
  };
  // Nobody pressed anything, so a refusal is not shown. The next state asks again.
  host.request({ t: "waits" }).then(take, () => take(undefined));
}

/** The last answer, as far as it holds for the cards on the screen. @param {Table} table @returns {Ready[]} */
function readyNow(table) {
  const { answer } = notesOf(table);
  if (!answer || table.view.summary) return [];
  const held = spelled(table.view.hand);
  if (held === spelled(answer.hand)) return answer.ready;
  const made = answer.ready.find(
    ({ discard }) => discard && spelled([...table.view.hand, discard]) === spelled(answer.hand),
  );
  return made ? [{ discard: null, waits: made.waits }] : [];
}

/** @param {Wait[]} waits @param {Face} face */
function winningCards(waits, face) {
  const unseen = unseenOf(waits);
  if (waits.length > MOST_IN_THE_LINE)
    return h("span", null, tr(`${waits.length}种 · 余${unseen}张`, `on ${waits.length} · ${unseen} left`));
  return waits.map(({ card, unseen }) =>
    h("span.wait", { key: card, class: !unseen && "dead" }, face(card), h("small", null, `×${unseen}`)),
  );
}

/** @param {Table} table @param {Face} face */
function showAll(table, face) {
  const notes = notesOf(table);
  const note = tr(
    "得分是你这一局的总收入，不含海底胡等偶然的加番。未见的牌也可能在别人手里。",
    "Points are your whole gain, without luck such as the last card. An unseen card may be in another hand.",
  );
  const draw = () => ({
    title: tr("听牌提示", "What you are waiting for"),
    body: h(
      "div.stack.all-waits",
      null,
      readyNow(table).map((ready) => readyTable(table, ready, face)),
      h("p.note", null, term(table, "waits", tr("听牌", "Ready")), tr("：", ": "), note),
    ),
  });
  notes.dialog = openDialog("waits", draw, { onClose: () => Object.assign(notes, { dialog: undefined }) });
}

/** @param {Table} table @param {Ready} ready @param {Face} face */
function readyTable(table, { discard, waits }, face) {
  const unseen = unseenOf(waits);
  /** @param {string} card */
  const lift = (card) => {
    closeDialog("waits");
    table.pick([card]);
    table.redraw();
  };
  const heading = h(
    "div.ready-heading",
    null,
    discard
      ? h(
          "button.button.small",
          { "data-act": "lift", onclick: () => lift(discard) },
          tr("打", "Discard"),
          face(discard),
        )
      : term(table, "waits", tr("已听牌", "You are ready")),
    term(table, "waits", tr(`听${waits.length}种，共${unseen}张未见`, `${waits.length} to win on, ${unseen} unseen`)),
  );
  const columns = [
    term(table, "waits", tr("胡", "Win on")),
    term(table, "unseen", tr("未见", "Unseen")),
    tr("别家的牌", "Another's"),
    term(table, "zimo", tr("自摸", "Self-drawn")),
    term(table, "titles", tr("名堂", "With")),
  ];
  return h(
    "section.ready-hand",
    { key: discard ?? "", "data-discard": discard },
    heading,
    h(
      "table",
      null,
      h(
        "thead",
        null,
        h(
          "tr",
          null,
          columns.map((label) => h("th", { scope: "col" }, label)),
        ),
      ),
      h(
        "tbody",
        null,
        waits.map((wait) => waitRow(table, wait, face)),
      ),
    ),
  );
}

/** @param {Table} table @param {Wait} wait @param {Face} face */
function waitRow(table, { card, unseen, points, self_drawn, titles, huxi }, face) {
  const worth = [points, self_drawn].map((gain) =>
    gain === null ? h("td.no-win", null, tr("不能胡", "No win")) : h("td.gain", null, `+${gain}`),
  );
  return h(
    "tr",
    { key: card, class: !unseen && "dead", "data-card": card },
    h("th", { scope: "row" }, h("span.wait", null, face(card))),
    h("td.unseen-copies", null, unseen),
    worth,
    h(
      "td.wait-titles",
      null,
      huxi !== undefined && term(table, "huxi", tr(`${huxi}胡息`, `${huxi} huxi`)),
      titles.map((title) => term(table, title)),
    ),
  );
}
