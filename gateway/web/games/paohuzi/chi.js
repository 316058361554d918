/** The picker for 吃: first the group that takes the card, then each group that 比 calls for. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { term } from "../../rulebook/term.js";
import { byline } from "../../table/frame.js";
import { picker } from "../../table/pickers.js";
import { column, face } from "./cards.js";

/** @import {Move} from "../../core/types.js" */
/** @import {Table} from "../../table/table.js" */

/** Open the picker with these groups chosen, or close it. @param {Table} table @param {string[] | undefined} chosen */
export function chooseChi(table, chosen) {
  table.draft.chi = chosen;
  table.redraw();
}

/** It takes the place of the middle and the buttons, so it repeats the card. @param {Table} table */
export function chiPicker(table) {
  /** @type {string[]} */
  const chosen = table.draft.chi;
  const steps = Array.from({ length: chosen.length + 1 }, (_, step) => choices(table, chosen, step));
  const { card, seat } = table.view.offer;
  const title = [
    h("span.taken", { "data-in-question": true }, face(table, card)),
    byline(table, seat),
    chosen.length
      ? term(table, "bi", tr("手里这张也要比出", "Lay your own copy too"))
      : term(table, "chi", tr("怎么吃？", "Which group?")),
  ];
  const panel = picker(table, title, steps, () => chooseChi(table, undefined));
  panel.querySelectorAll(".options").forEach((options, step) => {
    options.prepend(h("span.step", null, table.word(step ? "bi" : "chi")));
  });
  return panel;
}

/** An earlier step shows only its choice, and a tap on that goes back. @param {Table} table @param {string[]} chosen @param {number} step */
function choices(table, chosen, step) {
  const before = chosen.slice(0, step);
  if (step < chosen.length) {
    const label = column(table, { cards: chosen[step].split(",") });
    return [{ label, chosen: true, hinted: false, onPick: () => chooseChi(table, before) }];
  }
  const groups = new Set(table.moves("chi").flatMap((move) => groupsLeft(move, before) ?? []));
  const hinted = table.hinted?.do === "chi" && groupsLeft(table.hinted, before)?.[0];
  return [...groups].map((group) => {
    const after = [...before, group];
    const whole = table.moves("chi").find((move) => groupsLeft(move, after)?.length === 0);
    return {
      label: column(table, { cards: group.split(",") }),
      hinted: group === hinted,
      onPick: () => (whole ? table.send(whole) : chooseChi(table, after)),
    };
  });
}

/** The move's groups besides the chosen ones, or null if it lacks one of those. @param {Move} move @param {string[]} chosen */
function groupsLeft(move, chosen) {
  const left = (move.groups ?? []).map(String);
  return chosen.every((group) => left.includes(group) && left.splice(left.indexOf(group), 1)) ? left : null;
}
