/** What the operator has typed and not saved. It lies over the polled settings, and lasts as long as the tab. */

import { redraw } from "../../app/screen.js";
import { inStorage, session } from "../session.js";
import { isGamePrice, isWordList, valueAt } from "./catalogue.js";

/** @import {Period, Settings} from "../types.js" */

/**
 * @typedef {object} Edit
 * @property {any} typed as its control holds it
 * @property {any} base what was in force when the editing began
 * @property {boolean} restores
 * @property {boolean} [idle] it made no difference when it was last drawn
 */

const KEY = "paizhuo.settings-draft";

/** @type {{operator?: string, edits: Record<string, Edit>}} */
let draft = inStorage(() => JSON.parse(sessionStorage.getItem(KEY) ?? "")) ?? { edits: {} };
/** @type {Record<string, number>} */
const revisions = {};

/** @param {unknown} one @param {unknown} other */
const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

const store = () => inStorage(() => sessionStorage.setItem(KEY, JSON.stringify(draft)));

/** @param {string} pasted */
export function wordsIn(pasted) {
  const words = pasted.split(/[\r\n\t,，、]/).map((word) => word.trim());
  return [...new Set(words.filter(Boolean))];
}

/** @param {Period} period */
const onlyTimes = ({ from, until }) => ({ from, until });

/** Null for a game that has no price of its own. @param {Settings} settings @param {string} path */
function inForce(settings, path) {
  const value = valueAt(settings, path);
  if (isGamePrice(path)) return settings.changed.includes(path) ? value : null;
  if (path === "notices") return settings.notices.map((each) => ({ text: each.text, ...onlyTimes(each) }));
  return path === "free_period" ? value && onlyTimes(value) : value;
}

/** @param {Settings} settings @param {string} path */
const byDefault = (settings, path) => (isGamePrice(path) ? null : valueAt(settings.defaults, path));

/** @param {string} path @param {any} value */
const asTyped = (path, value) => (isWordList(path) ? value.join("\n") : isGamePrice(path) ? (value ?? "") : value);

/** @param {Settings} settings @param {string} path */
function meant(settings, path) {
  const { typed } = draft.edits[path];
  if (isWordList(path)) return wordsIn(typed);
  if (path === "free_period") return typed && onlyTimes(typed);
  if (path === "notices")
    return typed.map((/** @type {Settings["notices"][0]} */ each) => ({ text: each.text.trim(), ...onlyTimes(each) }));
  if (typeof valueAt(settings, path) === "number") return typed === "" ? null : Number(typed);
  return typeof typed === "string" ? typed.trim() : typed;
}

/** What its control shows. @param {Settings} settings @param {string} path */
export const shown = (settings, path) =>
  draft.edits[path] ? draft.edits[path].typed : asTyped(path, inForce(settings, path));

/** A control that keeps text of its own must be made anew when its edit is dropped. @param {string} path */
export const controlKey = (path) => `${path} ${revisions[path] ?? 0}`;

/** @param {Settings} settings @param {string} path @param {any} typed */
export function edit(settings, path, typed, restores = false) {
  const earlier = draft.edits[path];
  draft.edits[path] = { typed, restores, base: earlier && !earlier.idle ? earlier.base : inForce(settings, path) };
  store();
  redraw();
}

/** @param {Settings} settings @param {string} path */
export function restore(settings, path) {
  drop(path);
  edit(settings, path, asTyped(path, byDefault(settings, path)), true);
}

/** @param {string} path */
function drop(path) {
  delete draft.edits[path];
  revisions[path] = (revisions[path] ?? 0) + 1;
  store();
}

export function discard(paths = Object.keys(draft.edits)) {
  for (const path of paths) drop(path);
  redraw();
}

/** @param {Settings} settings @param {string} path */
export function isUnsaved(settings, path) {
  if (!draft.edits[path]) return false;
  if (draft.edits[path].restores) return settings.changed.includes(path);
  return !same(meant(settings, path), inForce(settings, path));
}

/** Whether saving would undo what somebody else has done meanwhile. @param {Settings} settings @param {string} path */
export const isOvertaken = (settings, path) =>
  isUnsaved(settings, path) && !same(draft.edits[path].base, inForce(settings, path));

/** Drops the edits that are in force, however they got there, but none under the cursor. @param {Settings} settings */
export function tidy(settings) {
  const operator = session.operator?.name;
  if (draft.operator !== operator || !session.mayAct) draft = { operator, edits: {} };
  const focused = document.activeElement?.closest("[data-setting]")?.getAttribute("data-setting");
  for (const [path, each] of Object.entries(draft.edits)) {
    if (valueAt(settings, path) === undefined) drop(path);
    else if (isUnsaved(settings, path) ? each.idle : path !== focused) drop(path);
    else each.idle = !isUnsaved(settings, path);
  }
}

/** A value that equals its default is sent as null, so that it follows the configuration again. @param {Settings} settings */
export function changes(settings) {
  const paths = Object.keys(draft.edits).filter((path) => isUnsaved(settings, path));
  return paths.sort().map((path) => {
    const to = meant(settings, path);
    const sent = draft.edits[path].restores || same(to, byDefault(settings, path)) ? null : to;
    return { path, from: inForce(settings, path), to, sent };
  });
}
