/** The buttons and panels that make moves. After a hint, `data-hinted` marks the next one to press. */

import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";

/** @import {Child} from "../core/dom.js" */
/** @import {Move} from "../core/types.js" */
/** @import {Table} from "./table.js" */

/** @typedef {{tone?: "primary" | "green" | "red" | "plain", disabled?: boolean, hinted?: boolean}} ButtonLook */

/**
 * A button for the frame's `actions`.
 * @param {string} act its `data-act`, unique among its neighbours
 * @param {Child} label
 * @param {() => void} onclick
 * @param {ButtonLook} [look]
 */
export function actionButton(act, label, onclick, { tone = "primary", disabled = false, hinted = false } = {}) {
  return h(
    "button.button",
    { key: act, class: tone, "data-act": act, "data-hinted": hinted, disabled, onclick },
    label,
  );
}

/**
 * A button that sends a move. Unless `look` says otherwise, it is disabled while the move is not legal.
 * @param {Table} table
 * @param {Child} label
 * @param {Move} move
 * @param {ButtonLook} [look]
 */
export function moveButton(table, label, move, look = {}) {
  const state = { disabled: !table.isLegal(move), hinted: table.isHinted(move) };
  return actionButton(move.do, label, () => table.send(move), { ...state, ...look });
}

/**
 * @typedef {object} Choice
 * @property {Child} label words or cards
 * @property {Move} [move] sent at a tap
 * @property {() => void} [onPick] called instead, for a step on the way to a move
 * @property {boolean} [hinted] by default, whether `move` is the hint
 * @property {boolean} [chosen]
 * @property {boolean} [bare] the label is one card, which needs no frame
 */

/**
 * A panel of choices, for the frame's `sheet`.
 * @param {Table} table
 * @param {Child} title
 * @param {Choice[][]} rows
 * @param {() => void} [onCancel] adds a button that closes it
 */
export function picker(table, title, rows, onCancel) {
  /** @param {Choice} choice */
  const button = ({ label, move, onPick, hinted = move && table.isHinted(move), chosen, bare }) => {
    const onclick = onPick ?? (() => move && table.send(move));
    return h("button.option", { class: bare && "bare", onclick, "data-hinted": hinted, "aria-pressed": chosen }, label);
  };
  const closer = { onclick: onCancel, "aria-label": tr("取消", "Cancel"), "data-act": "cancel" };
  return h(
    "fieldset.picker",
    { disabled: table.busy },
    h("div.picker-title", null, title, onCancel && h("button.close", closer, icon("close"))),
    rows.map((row) => h("div.options", null, row.map(button))),
  );
}
