/** The pages of a rulebook: the short guide, the room's options, and each section with its tables and pictures. */

import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { applies, cellsOf, isPlayed, lookUp } from "./book.js";
import { explanation, heading, picture } from "./entry.js";
import { term } from "./term.js";

/** @import {Child} from "../core/dom.js" */
/** @import {Option} from "../core/types.js" */
/** @import {Book, Entry, Section} from "./book.js" */

/** @param {Book} book @returns {{id: string, title: string, body: Child}[]} */
export function pagesOf(book) {
  const options = {
    id: "options",
    title: book.options ? tr("本房玩法", "This room") : tr("房间选项", "Options"),
    body: optionList(book),
  };
  return [
    ...(book.options && book.game.options.length ? [options] : []),
    { id: "brief", title: tr("速览", "In brief"), body: brief(book) },
    ...(!book.options && book.game.options.length ? [options] : []),
    ...book.sections.map((section) => ({ id: section.id, title: text(section.title), body: page(book, section) })),
  ];
}

/** The words `rules_1`, `rules_2`, …, which are all that a game without a rulebook has. @param {Book} book */
function brief({ game, about, options, sections }) {
  const paragraphs = [];
  while (game.words[`rules_${paragraphs.length + 1}`]) {
    paragraphs.push(h("li", null, text(game.words[`rules_${paragraphs.length + 1}`])));
  }
  const differs = options && sections.length > 1 && game.options.some((one) => options[one.key] !== one.default);
  const caution = tr(
    "速览按默认选项写，后面各节按本房选项写。",
    "This summary assumes the default options. The sections after it follow this room's.",
  );
  return [about && h("p", null, text(about)), h("ol.rules", null, paragraphs), differs && h("p.note", null, caution)];
}

/** @param {Book} book */
function optionList(book) {
  const { game, options } = book;
  /** @param {Option} option */
  const row = (option) => {
    const id = `option:${option.key}`;
    const chosen = options ? options[option.key] : option.default;
    const choices = option.choices
      .filter(({ value }) => !options || value === chosen)
      .map(({ value, label }) =>
        h("span.book-choice", { class: [value === chosen && "chosen", value === false && "off"] }, text(label)),
      );
    const name = lookUp(book, id).length ? term(book, id) : text(option.label);
    return h("div", { "data-option": option.key }, h("dt", null, name), h("dd", null, choices));
  };
  const shown = game.options.filter(
    ({ shown_if }) => !options || Object.entries(shown_if).every(([key, value]) => options[key] === value),
  );
  const note = options
    ? tr(
        "下面的规则已按本房选项调整。点选项名看解释。",
        "The rules below follow these options. Tap a name to see what it does.",
      )
    : tr(
        "开房时选择，深色的是默认。点选项名看解释。",
        "Chosen when a room is made; the defaults are dark. Tap a name to see what it does.",
      );
  return [h("dl.book-options", { class: options && "chosen-only" }, shown.map(row)), h("p.note", null, note)];
}

/** Rows that follow each other share a table. What the room does not play is only named. @param {Book} book @param {Section} section */
function page(book, section) {
  const played = section.entries.filter((entry) => isPlayed(book, section, entry));
  /** @type {Entry[][]} */
  const runs = [];
  played.forEach((entry, at) => {
    if (entry.values.length && played[at - 1]?.values.length) runs[runs.length - 1].push(entry);
    else runs.push([entry]);
  });
  const explained = new Set(played.flatMap(({ terms }) => terms));
  const off = section.entries.flatMap(({ name, terms: [id], key }) =>
    name && id && !explained.has(id) ? [h("span", { "data-entry": key }, term(book, id, text(name)))] : [],
  );
  return [
    runs.map((run) => (run[0].values.length ? table(book, section, run) : explanation(book, section, run[0]))),
    off.length > 0 && h("p.book-off", null, h("b", null, tr("本房不玩", "Not played in this room")), off),
  ];
}

/** @param {Book} book @param {Section} section @param {Entry[]} rows */
function table(book, section, rows) {
  const columns = section.columns.filter(({ when }) => applies(book, when));
  /** @param {Entry} entry */
  const row = (entry) =>
    h(
      "tbody",
      { "data-entry": entry.key },
      h(
        "tr",
        null,
        h("th", { scope: "row" }, heading(book, entry)),
        cellsOf(book, section, entry).map(({ value }) => h("td.book-value", null, text(value) || "–")),
      ),
      h("tr", null, h("td", { colspan: columns.length + 1 }, h("p", null, text(entry.text)), picture(book, entry))),
    );
  const names = columns.map(({ name }) => h("th", { scope: "col" }, text(name)));
  return h("table.book-table", null, h("thead", null, h("tr", null, h("td"), names)), rows.map(row));
}
