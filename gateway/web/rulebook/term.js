/** Terms that explain themselves on a tap, from the game's rulebook. */

import { orToast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { loadBook, lookUp } from "./book.js";
import { isTapOn, openBubble } from "./bubble.js";
import { explanation } from "./entry.js";

/** @import {Child} from "../core/dom.js" */
/** @import {Game, GameInFull, Options} from "../core/types.js" */
/** @import {Book} from "./book.js" */

/** A table, or away from one a game with the options chosen for it. @typedef {{game: Game, options?: Options}} About */

const CONTROLS = "button, label, a, summary";

/**
 * @param {About} about
 * @param {string | string[]} ids from the game's `words` or `calls`, `option:<key>`, or any other term of its rulebook
 * @param {Child} [label] by default the game's word for the first id
 */
export function term(about, ids, label) {
  return h("span.term", explains(about, ids), label ?? wordFor(about.game, [ids].flat()[0]));
}

/** The props that make any element explain those terms. @param {About} about @param {string | string[]} ids */
export function explains(about, ids) {
  /** @param {Event} event */
  const onclick = (event) => {
    const element = /** @type {HTMLElement} */ (event.currentTarget);
    // A tap on a control is a move, whatever word it lands on.
    if (element.parentElement?.closest(CONTROLS)) return;
    if (event.target instanceof Element && event.target.closest("[data-term]") !== element) return;
    explain(about, [ids].flat(), element);
  };
  /** @param {KeyboardEvent} event */
  const onkeydown = (event) => {
    if (event.key !== "Enter" && event.key !== " ") return;
    event.preventDefault();
    onclick(event);
  };
  return { "data-term": [ids].flat().join(" "), role: "button", tabindex: 0, onclick, onkeydown };
}

/** @param {Game & Partial<GameInFull>} game @param {string} id */
function wordFor(game, id) {
  const found = game.words?.[id] ?? game.calls?.[id] ?? game.options.find(({ key }) => id === `option:${key}`)?.label;
  return found ? text(found) : id;
}

/** @param {About} about @param {string[]} ids @param {HTMLElement} element */
async function explain({ game, options }, ids, element) {
  const sheet = element.closest(".dialog");
  const tapped = element.getBoundingClientRect();
  // On a slow network the player may have moved on by the time that the book arrives.
  let wanted = true;
  /** @param {PointerEvent} tap */
  const moveOn = (tap) => {
    wanted &&= isTapOn(tapped, tap);
  };
  addEventListener("pointerdown", moveOn, true);
  const book = await orToast(loadBook(game.id, options));
  removeEventListener("pointerdown", moveOn, true);
  if (!book || !wanted || (sheet && !sheet.isConnected)) return;
  openBubble(tapped, (close) => [meanings(book, ids), bookButton(book, ids, close)]);
}

/** @param {Book} book @param {string[]} ids */
function meanings(book, ids) {
  const found = new Map(ids.flatMap((id) => lookUp(book, id)).map(({ section, entry }) => [entry, section]));
  const entries = [...found].map(([entry, section]) => explanation(book, section, entry));
  const none = tr("这个词没有单独的解释，请看玩法。", "This term has no entry of its own. See the rules.");
  return h("div.term-meanings", null, entries.length ? entries : h("p", { "data-unexplained": true }, none));
}

/** @param {Book} book @param {string[]} ids @param {() => void} close */
function bookButton(book, ids, close) {
  const onclick = async () => {
    close();
    // The book has terms of its own, so a static import would be a cycle.
    const { showRules } = await import("../lobby/rules.js");
    await showRules(book.game.id, book.options, ids.flatMap((id) => lookUp(book, id))[0]?.entry.key);
  };
  return h("button.term-more", { onclick, "data-act": "rulebook" }, tr("查看玩法", "Open the rules"));
}
