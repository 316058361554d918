/** The player's columns: a tap lifts a card, and a drag or Shift with an arrow key moves it. */

import { toast } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { recall, remember } from "../../core/storage.js";
import { leavesReady } from "../../table/waits.js";
import { asSuggested, CARDS_IN_A_COLUMN, cardOf, keptUp, moved, nudged, spotOf } from "./arrangement.js";
import { cardFace } from "./cards.js";

/** @import {Table} from "../../table/table.js" */
/** @import {Columns, Spot} from "./arrangement.js" */
/** @import {View} from "./cards.js" */

/**
 * @typedef {object} Notes what the hand keeps in `table.memory`
 * @property {Columns} [columns]
 * @property {string} [tapped] the id of the card that was lifted last
 * @property {{id: string, x: number, y: number, spot: Spot | null}} [drag]
 * @property {boolean} [dropped] the click that follows is the end of a drag
 */

const STORED_AS = "paohuzi.columns";
const KAN = 3;
const DRAG_STARTS_PX = 8;
/** Near a column's edge, a card is dropped beside the column and not into it. */
const EDGE_OF_A_COLUMN = 0.16;
/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };

/** @param {Table} table */
export function ownColumns(table) {
  const columns = arrangement(table);
  /** @type {Notes} */
  const { drag } = table.memory;
  const props = {
    role: "group",
    "aria-label": tr(
      "你的手牌。拖动，或按 Shift 加方向键，可以理牌",
      "Your cards. Drag one, or press Shift and an arrow key, to move it",
    ),
    style: { "--columns": columns.length },
  };
  const spot = drag?.spot;
  // The page's order never changes, so a card keeps the focus as it moves.
  const cards = columns
    .flat()
    .sort()
    .map((id) => cardButton(table, columns, id));
  const target =
    spot && h("i.target", { class: spot.row === undefined && "between", style: { "--column": spot.column } });
  return h("div.fan", props, cards, target);
}

/** Go back to the suggested columns. @param {Table} table */
export function tidy(table) {
  rearrange(table, suggested(table));
}

/** In a step of the queue, the view's columns may still hold cards that have left the hand. @param {Table} table */
function suggested(table) {
  return keptUp(asSuggested(table.view.columns), table.view.hand, locked(table));
}

/** @param {Table} table @returns {Columns} */
function arrangement(table) {
  if (table.replaying) return suggested(table);
  /** @type {Notes} */
  const notes = table.memory;
  const columns = keptUp(
    notes.columns ?? stored(table) ?? suggested(table),
    table.view.hand,
    locked(table),
    notes.tapped,
  );
  if (JSON.stringify(columns) !== JSON.stringify(notes.columns)) keep(table, columns);
  return columns;
}

/** @param {Table} table */
function locked(table) {
  /** @type {View} */
  const { hand } = table.view;
  return [...new Set(hand)].filter((card) => hand.filter((one) => one === card).length >= KAN);
}

/** @param {Table} table */
function dealName(table) {
  return [table.scene?.match, table.scene?.hand, table.you].join();
}

/** @param {Table} table @returns {Columns | undefined} */
function stored(table) {
  const { deal, columns } = recall(STORED_AS, { deal: "", columns: [] });
  return deal === dealName(table) ? columns : undefined;
}

/** @param {Table} table @param {Columns} columns */
function keep(table, columns) {
  table.memory.columns = columns;
  remember(STORED_AS, { deal: dealName(table), columns });
}

/** @param {Table} table @param {Columns | null} columns */
function rearrange(table, columns) {
  if (columns) keep(table, columns);
  table.redraw();
}

/** The lifted copy. For a hint, it is the one in the shortest column. @param {Table} table @param {Columns} columns */
function liftedId(table, columns) {
  const [card] = table.picked();
  const copies = [...columns]
    .sort((one, other) => one.length - other.length)
    .flat()
    .filter((id) => cardOf(id) === card);
  if (copies.length && !copies.includes(table.memory.tapped)) table.memory.tapped = copies[0];
  return copies.length ? table.memory.tapped : undefined;
}

/** @param {Table} table @param {Columns} columns @param {string} id */
function cardButton(table, columns, id) {
  /** @type {Notes} */
  const notes = table.memory;
  const card = cardOf(id);
  const { column, row } = spotOf(columns, id);
  const isLocked = locked(table).includes(card);
  const drag = notes.drag && (notes.drag.id === id || (isLocked && cardOf(notes.drag.id) === card)) ? notes.drag : null;
  const liftedRow = columns[column].indexOf(liftedId(table, columns));
  const lifted = liftedRow === row;
  const depth = columns[column].length - 1 - row;
  const place = tr(`第${column + 1}列第${row + 1}张`, `column ${column + 1}, card ${row + 1}`);
  const lockName = table.word(columns[column].length === CARDS_IN_A_COLUMN ? "ti" : "kan");
  const ready = leavesReady(table, card) && tr("打出后听牌", "leaves you ready");
  const name = table.word(card);
  const whyLocked = tr(
    `这几张${name}是${lockName}，不能拆开打`,
    `Your ${name} cards are a ${lockName}, which cannot be broken up`,
  );
  const props = {
    key: id,
    // The cards behind a lifted one rise with it: half hidden, 二 would read as 一.
    class: [isLocked && "locked", drag && "dragged", row <= liftedRow && "raised", ready && "leaves-ready"],
    style: {
      "--column": column,
      "--depth": depth,
      "--index": column,
      "--x": `${drag?.x ?? 0}px`,
      "--y": `${drag?.y ?? 0}px`,
    },
    "data-card": card,
    "aria-label": [name, isLocked && tr(`${lockName}，不能拆`, `${lockName}, locked`), ready, place]
      .filter(Boolean)
      .join(", "),
    "aria-pressed": lifted,
    disabled: table.replaying,
    onclick: () => notes.dropped || (isLocked ? toast(whyLocked) : lift(table, lifted ? undefined : id)),
    onpointerdown: (/** @type {PointerEvent} */ event) => table.replaying || follow(table, id, event),
    onkeydown: (/** @type {KeyboardEvent} */ event) => onKey(table, id, event),
  };
  return h("button.pick", props, cardFace(card), isLocked && depth === 0 && h("span.lock", null, lockName));
}

/** @param {Table} table @param {string | undefined} id */
function lift(table, id) {
  table.memory.tapped = id;
  table.pick(id ? [cardOf(id)] : []);
  table.redraw();
}

/** @param {Table} table @param {string} id @param {KeyboardEvent} event */
function onKey(table, id, event) {
  if (!ARROWS[event.key]) return;
  event.preventDefault();
  const [across, down] = ARROWS[event.key];
  const columns = arrangement(table);
  if (event.shiftKey) return rearrange(table, nudged(columns, id, across, down, locked(table)));
  const { column, row } = spotOf(columns, id);
  const ids = columns[(column + across + columns.length) % columns.length];
  const next = ids[Math.max(0, Math.min(ids.length - 1, row + down))];
  /** @type {HTMLElement | null} */ (document.querySelector(`.fan [data-key="${next}"]`))?.focus();
}

/** Follow a finger that has come down on a card. @param {Table} table @param {string} id @param {PointerEvent} down */
function follow(table, id, down) {
  if (!down.isPrimary || down.button !== 0) return;
  /** @type {Notes} */
  const notes = table.memory;
  const fan = /** @type {HTMLElement} */ (/** @type {HTMLElement} */ (down.currentTarget).parentElement);
  // Play goes on during a drag, and may take the card away.
  const isHeld = () => table.memory === notes && arrangement(table).flat().includes(id);
  /** @param {PointerEvent} event */
  const move = (event) => {
    const [x, y] = [event.clientX - down.clientX, event.clientY - down.clientY];
    if (!event.isPrimary || !isHeld() || (!notes.drag && Math.hypot(x, y) < DRAG_STARTS_PX)) return;
    notes.drag = { id, x, y, spot: spotUnder(table, id, fan, event) };
    table.redraw();
  };
  /** @param {PointerEvent} event */
  const end = (event) => {
    if (!event.isPrimary) return;
    removeEventListener("pointermove", move);
    removeEventListener("pointerup", end);
    removeEventListener("pointercancel", end);
    const { drag } = notes;
    if (!drag) return;
    Object.assign(notes, { drag: undefined, dropped: true });
    setTimeout(() => Object.assign(notes, { dropped: false }));
    if (event.type === "pointercancel" || !isHeld()) return table.redraw();
    if (drag.spot) return rearrange(table, moved(arrangement(table), id, drag.spot, locked(table)));
    // Thrown towards the table, a card is lifted, and still waits for the button.
    const thrown = event.clientY < fan.getBoundingClientRect().top && !locked(table).includes(cardOf(id));
    return thrown ? lift(table, id) : table.redraw();
  };
  addEventListener("pointermove", move);
  addEventListener("pointerup", end);
  addEventListener("pointercancel", end);
}

/** Where the card would land. @param {Table} table @param {string} id @param {HTMLElement} fan @param {PointerEvent} at */
function spotUnder(table, id, fan, at) {
  const columns = arrangement(table);
  const box = fan.getBoundingClientRect();
  if (at.clientY < box.top) return null;
  const across = Math.max(0, Math.min(columns.length, ((at.clientX - box.left) / box.width) * columns.length));
  const [column, gap] = [Math.floor(across), Math.round(across)];
  const above = [...fan.querySelectorAll(".pick:not(.dragged)")].filter((card) => {
    const { top, width } = card.getBoundingClientRect();
    return columns[column]?.includes(card.getAttribute("data-key") ?? "") && top + width / 2 < at.clientY;
  });
  /** @type {Spot[]} */
  const spots = [{ column, row: above.length }, { column: gap }];
  if (Math.abs(across - gap) < EDGE_OF_A_COLUMN) spots.reverse();
  return spots.find((spot) => moved(columns, id, spot, locked(table))) ?? null;
}
