/** A game's rulebook: loading it, and finding what applies in a room. gateway/rulebook/book.py makes it. */

import { Refused } from "../core/api.js";
import { loadGame, loadModule } from "../table/load.js";

/** @import {Child} from "../core/dom.js" */
/** @import {Text} from "../core/i18n.js" */
/** @import {GameInFull, Options, OptionValue} from "../core/types.js" */

/** @typedef {Record<string, OptionValue[]>} When */
/** @typedef {{sign: string, cards: string[], ringed: number[]}} CardGroup */
/** @typedef {{name: Text, when: When}} Column */
/** @typedef {{id: string, title: Text, columns: Column[], entries: Entry[]}} Section */

/**
 * @typedef {object} Entry
 * @property {string} key
 * @property {string[]} terms
 * @property {Text | null} name
 * @property {Text} text
 * @property {Text[]} values one for each column, or none for a paragraph
 * @property {CardGroup[]} picture
 * @property {When} when
 */

/**
 * @typedef {object} Book
 * @property {GameInFull} game
 * @property {Text | null} about
 * @property {Section[]} sections
 * @property {(card: string) => Child} [cardPicture]
 * @property {Options} [options] those of the room that it is read for
 */

const TIMEOUT_MS = 15_000;
const UNREACHABLE = {
  code: "network",
  message: "玩法没有加载出来，请检查网络后重试",
  message_en: "The rules did not load. Check your network and try again",
};

/** @type {Map<string, Pick<Book, "about" | "sections">>} */
const fetched = new Map();

/** Throws `Refused`. @param {string} id @param {Options} [options] @returns {Promise<Book>} */
export async function loadBook(id, options) {
  const [pages, game, module] = await Promise.all([fetchPages(id), loadGame(id), loadModule(id).catch(() => ({}))]);
  const { cardPicture } = /** @type {Pick<Book, "cardPicture">} */ (module);
  const defaults = Object.fromEntries(game.options.map((option) => [option.key, option.default]));
  return { ...pages, game, cardPicture, options: options && { ...defaults, ...options } };
}

/** @param {string} id */
async function fetchPages(id) {
  const known = fetched.get(id);
  if (known) return known;
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
  /** @type {Pick<Book, "about" | "sections"> | null} */
  const pages = await fetch(`/rulebooks/${encodeURIComponent(id)}.json`, { signal: timeout.signal })
    .then((response) => (response.ok ? response.json() : null))
    .catch(() => null);
  clearTimeout(timer);
  if (!pages) throw new Refused(UNREACHABLE);
  fetched.set(id, pages);
  return pages;
}

/** Whether the room has those options. Away from a room, everything applies. @param {Book} book @param {When} when */
export function applies(book, when) {
  const { options } = book;
  return !options || Object.entries(when).every(([key, values]) => values.includes(inEffect(book, options, key)));
}

/** An option that others hide keeps its default, whatever the room stored. @param {Book} book @param {Options} options @param {string} key */
function inEffect({ game }, options, key) {
  const option = game.options.find((one) => one.key === key);
  const hidden = option && Object.entries(option.shown_if).some(([other, value]) => options[other] !== value);
  return hidden ? option.default : options[key];
}

/** An entry's values in the columns that apply, empty ones too. @param {Book} book @param {Section} section @param {Entry} entry */
export function cellsOf(book, { columns }, { values }) {
  return values.flatMap((value, at) => (applies(book, columns[at].when) ? [{ column: columns[at], value }] : []));
}

/** A row with no value left is not played either. @param {Book} book @param {Section} section @param {Entry} entry */
export function isPlayed(book, section, entry) {
  const worth = !entry.values.length || cellsOf(book, section, entry).some(({ value }) => value.en);
  return worth && applies(book, entry.when);
}

/**
 * The entries that explain a term. Those that the room does not play are left out, unless they are all that there is,
 * or the term is an option and they are its other choices.
 * @param {Book} book @param {string} id
 */
export function lookUp(book, id) {
  /** @param {(term: string) => boolean} matches */
  const search = (matches) =>
    book.sections.flatMap((section) =>
      section.entries.flatMap((entry) => (entry.terms.some(matches) ? [{ section, entry }] : [])),
    );
  const named = search((term) => term === id);
  const found = named.length ? named : search((term) => term.endsWith("*") && id.startsWith(term.slice(0, -1)));
  const played = found.filter(({ section, entry }) => isPlayed(book, section, entry));
  return played.length && !id.startsWith("option:") ? played : found;
}
