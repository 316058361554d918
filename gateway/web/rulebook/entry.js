/** The pieces of a rulebook's entry, which the book and a term's explanation both draw. */

import { h } from "../core/dom.js";
import { language, text, tr } from "../core/i18n.js";
import { mark } from "../core/widgets.js";
import { cellsOf, isPlayed } from "./book.js";

/** @import {Book, Entry, Section} from "./book.js" */

/** In English the Chinese name follows, since that is what the table says aloud. @param {Book} book @param {Entry} entry */
export function heading(book, entry) {
  const { name } = entry;
  const chinese = name && language() === "en" && h("span.book-chinese", { lang: "zh-CN" }, name.zh);
  const tags = book.options ? [] : conditions(book, entry).map((words) => mark(words, "blue"));
  return (name || tags.length > 0) && h("h4.book-name", null, name && h("b", null, text(name)), chinese, tags);
}

/** The options under which an entry applies, in words. @param {Book} book @param {Entry} entry */
function conditions({ game }, { when, terms }) {
  return game.options.flatMap(({ key, label, choices }) => {
    const values = when[key];
    if (!values) return [];
    if (values[0] === true && terms.includes(`option:${key}`)) return [tr("可选", "Optional")];
    const chosen = choices.filter(({ value }) => values.includes(value)).map((choice) => text(choice.label));
    return [`${text(label)}${tr("：", ": ")}${chosen.join(" / ")}`];
  });
}

/** @param {Book} book @param {Entry} entry */
export function picture({ game, cardPicture }, entry) {
  /** @param {string} card */
  const nameOf = (card) => {
    const word = [card, `card_${card}`, `card_${card.toLowerCase()}`]
      .map((id) => game.words[id] ?? game.calls[id])
      .find(Boolean);
    return word ? text(word) : card;
  };
  const groups = entry.picture.map(({ sign, cards, ringed }) =>
    h(
      "span.book-group",
      { role: "img", "aria-label": [sign, ...cards.map(nameOf)].join(" ").trim() },
      sign && h("b.book-sign", null, sign),
      cards.map((card, place) =>
        h(
          "span.book-card",
          { class: ringed.includes(place) && "ringed" },
          cardPicture ? cardPicture(card) : h("span.book-card-name", null, nameOf(card)),
        ),
      ),
    ),
  );
  return groups.length > 0 && h("div.book-picture", { "data-cards-of": game.id }, groups);
}

/** One entry by itself, with its values beside their columns' names. @param {Book} book @param {Section} section @param {Entry} entry */
export function explanation(book, section, entry) {
  const played = isPlayed(book, section, entry);
  const worth = cellsOf(book, section, entry)
    .filter(({ value }) => value.en)
    .map(({ column, value }) => h("span", null, `${text(column.name)} `, h("b", null, text(value))));
  return h(
    "div.book-entry",
    { "data-entry": entry.key },
    heading(book, entry),
    !played && h("p", null, mark(tr("本房不玩", "Not played in this room"), "red")),
    h("p", null, text(entry.text)),
    worth.length > 0 && h("p.book-worth", null, worth),
    picture(book, entry),
  );
}
