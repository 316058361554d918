/** Reviewing the unsaved settings, and sending only those. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { ask } from "../ask.js";
import { counted } from "../words.js";
import { changeInWords, isWordList } from "./catalogue.js";
import { formButton, overtaken } from "./controls.js";
import { changes, discard } from "./draft.js";

/** @import {Settings} from "../types.js" */

/** As it was last drawn, for a review that stays open while somebody else saves. @type {Settings} */
let latest;

/** @param {Settings} settings */
export function saveBar(settings) {
  latest = settings;
  const count = changes(settings).length;
  return (
    count > 0 &&
    h(
      "div.save-bar",
      { key: "save-bar" },
      h("b", { role: "status" }, counted(count, "项未保存", "unsaved change")),
      formButton("discard", tr("放弃", "Discard"), () => discard()),
      h("button.button.small.primary", { "data-act": "save" }, tr("保存…", "Save…")),
    )
  );
}

/** @param {string[]} words @param {string[]} others */
function without(words, others) {
  const unwanted = new Set(others);
  return words.filter((word) => !unwanted.has(word));
}

/** @param {Event} submit */
export function review(submit) {
  submit.preventDefault();
  const wanted = changes(latest);
  if (!wanted.length) return;
  /** @type {Record<string, any>} */
  const body = {};
  for (const { path, sent } of wanted) {
    const [first, game, key] = path.split(".");
    body[first] = game ? { ...body.games, [game]: { ...body.games?.[game], [key]: sent } } : sent;
  }
  /** @param {(typeof wanted)[number]} change */
  const line = ({ path, from, to }) => {
    const difference = isWordList(path) && { added: without(to, from), removed: without(from, to) };
    const plain = path === "free_period" ? { from: from ?? "", to: to ?? "" } : { from, to };
    return [changeInWords(path, difference || plain), overtaken(latest, path)];
  };
  ask("settings", {
    title: tr("保存设置", "Save the settings"),
    says: tr("这些改动马上生效。已开的房间保持原价。", "These are in force at once. Open rooms keep their price."),
    shows: () => wanted.map(line),
    body: () => body,
    yes: tr("保存", "Save"),
    path: "/admin/settings",
    done: () => tr("已保存", "Saved"),
  });
}
