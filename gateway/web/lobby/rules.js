/** How each game is played, in the server's words. */

import { session } from "../app/session.js";
import { openDialog, orToast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { loadGame } from "../table/load.js";

/** @param {string} id @param {import("../core/types.js").Options} [_options] @param {string} [_entry] */
export async function showRules(id, _options, _entry) {
  const first = await orToast(loadGame(id));
  if (!first) return;
  let game = first;
  /** @param {import("../core/types.js").Game} other */
  const tab = (other) => {
    const onclick = async () => {
      game = (await orToast(loadGame(other.id))) ?? game;
      dialog.redraw();
    };
    return h("button.tab", { "aria-pressed": other.id === game.id, onclick }, text(other.names));
  };
  const paragraphs = () => {
    const found = [];
    while (game.words[`rules_${found.length + 1}`]) found.push(text(game.words[`rules_${found.length + 1}`]));
    return found;
  };
  const draw = () => ({
    title: tr("玩法", "How to play"),
    body: h(
      "div.stack",
      null,
      h("div.tabs", null, session.games.map(tab)),
      h(
        "ol.rules",
        null,
        paragraphs().map((paragraph) => h("li", null, paragraph)),
      ),
    ),
  });
  const dialog = openDialog("rules", draw, { wide: true });
}
