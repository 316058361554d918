/** The player's past matches (战绩). */

import { showPaged } from "../app/paged.js";
import { session } from "../app/session.js";
import { h } from "../core/dom.js";
import { dateTime, text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { points } from "../core/widgets.js";
import { handCount } from "../lobby/terms.js";
import { showMatch } from "./match.js";

/** @import {Match} from "../core/types.js" */

export function showHistory() {
  const empty = tr("还没有战绩，去开一桌吧", "No matches yet. Start a table!");
  return showPaged("history", {
    path: "/matches",
    key: "matches",
    address: "history",
    title: tr("战绩", "History"),
    empty,
    row,
  });
}

/** @param {Match} match */
function row(match) {
  const game = session.games.find(({ id }) => id === match.game);
  const others = match.seats.flatMap((who, seat) => (who && seat !== match.you ? [who.name] : []));
  return h(
    "li",
    null,
    h(
      "button.line",
      { "data-act": "match", onclick: () => showMatch(match.id) },
      h(
        "div",
        null,
        h("b", null, game ? text(game.names) : match.game),
        h(
          "p.note",
          null,
          [
            dateTime(match.created_at),
            match.practice ? tr("练习", "Practice") : match.room,
            handCount(match.hands_played),
          ].join(" · "),
        ),
        h("p.note.name", null, others.join(tr("、", ", "))),
      ),
      points(match.totals[match.you ?? 0] ?? 0),
      icon("next"),
    ),
  );
}
