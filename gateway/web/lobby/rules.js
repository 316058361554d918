/** 玩法: a game's whole rulebook, with a way to jump between its sections. */

import { session } from "../app/session.js";
import { openDialog, orToast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { loadBook } from "../rulebook/book.js";
import { pagesOf } from "../rulebook/pages.js";

/** @import {Game, Options} from "../core/types.js" */

const DIALOG = ".dialog[data-name=rules]";

/**
 * @param {string} id
 * @param {Options} [options] a room's, which the book then shows and applies. Without them it offers every game
 * @param {string} [entry] the key of the entry to open at
 */
export async function showRules(id, options, entry) {
  const first = await orToast(loadBook(id, options));
  if (!first) return;
  let book = first;
  let wanted = id;
  /** @param {Game} game */
  const gameTab = (game) => {
    const onclick = async () => {
      wanted = game.id;
      const other = await orToast(loadBook(game.id));
      if (!other || wanted !== game.id) return;
      book = other;
      dialog.redraw();
    };
    return h(
      "button.tab",
      { "aria-pressed": game.id === book.game.id, "data-book": game.id, onclick },
      text(game.names),
    );
  };
  const draw = () => {
    const pages = pagesOf(book);
    const reading = document.querySelector(`${DIALOG} [data-key=${book.game.id}] [aria-current=true]`);
    const current = reading?.getAttribute("data-jump") ?? pages[0].id;
    const jumps = pages.map(({ id, title }) => {
      const onclick = () => jumpTo(`[data-section="${id}"]`);
      return h("button", { "data-jump": id, "aria-current": id === current, onclick }, title);
    });
    const sections = pages.map(({ id, title, body }) =>
      h("section.book-section", { "data-section": id }, h("h3", null, title), body),
    );
    return {
      title: `${text(book.game.names)} · ${tr("玩法", "Rules")}`,
      body: [
        !options && h("div.book-games", null, session.games.map(gameTab)),
        h(
          "div.book",
          { key: book.game.id },
          h("nav.book-nav", { "aria-label": tr("目录", "Contents") }, jumps),
          h("div.book-pages", { tabindex: 0, onscroll: markCurrent }, sections),
        ),
      ],
    };
  };
  const dialog = openDialog("rules", draw, { wide: true, address: () => `rules=${book.game.id}` });
  if (entry) jumpTo(`[data-entry="${entry}"]`)?.classList.add("sought");
}

/** @param {string} selector */
function jumpTo(selector) {
  const pages = document.querySelector(`${DIALOG} .book-pages`);
  const target = pages?.querySelector(selector);
  if (!pages || !target) return null;
  // A row is shown below its table's head, which sticks to the top.
  const head = target.closest("table")?.tHead?.offsetHeight ?? 0;
  pages.scrollTop += target.getBoundingClientRect().top - pages.getBoundingClientRect().top - head;
  return target;
}

/** Light the section that is being read, and keep its name in sight. @param {Event} event */
function markCurrent(event) {
  const pages = /** @type {HTMLElement} */ (event.currentTarget);
  const nav = /** @type {HTMLElement} */ (pages.previousElementSibling);
  const line = pages.getBoundingClientRect().top + 24;
  const passed = [...pages.children].filter((section) => section.getBoundingClientRect().top <= line);
  const current = /** @type {HTMLElement} */ (nav.children[Math.max(passed.length - 1, 0)]);
  if (current.getAttribute("aria-current") === "true") return;
  for (const jump of nav.children) jump.setAttribute("aria-current", String(jump === current));
  nav.scrollLeft = current.offsetLeft - (nav.clientWidth - current.offsetWidth) / 2;
  nav.scrollTop = current.offsetTop - (nav.clientHeight - current.offsetHeight) / 2;
}
