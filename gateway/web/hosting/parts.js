/** What a host's screens share. */

import { session } from "../app/session.js";
import { h } from "../core/dom.js";
import { dateTime, text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { points } from "../core/widgets.js";
import { showMatch } from "../history/match.js";
import { handCount, roomCards } from "../lobby/terms.js";

/** @import {Child, Props} from "../core/dom.js" */
/** @import {Match} from "../core/types.js" */
/** @typedef {Match & {closed_at: number, cards: number, preset?: string}} PlayedMatch */

/** @param {string} id */
export const gameOf = (id) => session.games.find((game) => game.id === id);

/** @param {string} id */
export function gameName(id) {
  const game = gameOf(id);
  return game ? text(game.names) : id;
}

/** A name within a sentence, whichever way it is written. @param {{name: string}} who */
export const named = ({ name }) => h("bdi.who", null, name);

/** @param {Child} words */
export const emptyNote = (words) => h("p.lead.note.nothing", null, words);

/** @param {string} act @param {Child} label @param {(() => unknown) | null} onclick @param {Props} [props] */
export function smallButton(act, label, onclick, props) {
  return h("button.button.small", { key: act, "data-act": act, onclick, ...props }, label);
}

/**
 * @template {string} T
 * @param {[T, Child][]} choices @param {string} chosen @param {(value: T) => unknown} choose
 */
export function tabs(choices, chosen, choose) {
  /** @param {[T, Child]} choice */
  const tab = ([value, label]) =>
    h("button.tab", { "data-tab": value, "aria-pressed": value === chosen, onclick: () => void choose(value) }, label);
  return h("div.tabs.even", { key: choices[0][0] }, choices.map(tab));
}

/** A match with every seat's total. A tap opens its sheet and replays. @param {PlayedMatch} match @param {string} [timeZone] */
export function playedRow(match, timeZone) {
  const best = Math.max(...match.totals);
  const scores = match.seats.map((who, seat) =>
    h(
      "span.score-of",
      null,
      best > 0 && match.totals[seat] === best && h("span.top-winner", topWinner(), icon("crown")),
      h("bdi.name", null, who?.name),
      points(match.totals[seat]),
    ),
  );
  const about = [
    dateTime(match.closed_at, timeZone),
    match.room,
    handCount(match.hands_played),
    roomCards(match.cards),
  ];
  return h(
    "li",
    { key: match.id },
    h(
      "button.line.played-match",
      { "data-act": "match", onclick: () => showMatch(match.id) },
      h(
        "div",
        null,
        h("b", null, match.preset ?? gameName(match.game)),
        h("p.note", null, about.join(" · ")),
        h("div.scores", null, scores),
      ),
      icon("next"),
    ),
  );
}

const topWinner = () => ({ role: "img", "aria-label": tr("大赢家", "Top winner") });
