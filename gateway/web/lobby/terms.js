/** A room's terms in words. */

import { session } from "../app/session.js";
import { namePlace } from "../app/title.js";
import { h } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";
import { term } from "../rulebook/term.js";

/** @import {Game, Option, Options} from "../core/types.js" */
/**
 * @typedef {object} Terms
 * @property {Options} options
 * @property {number | null} [hands]
 * @property {string} [pay]
 * @property {boolean} [hints]
 * @property {unknown} [club] set if a club's fund pays
 * @property {boolean} [for_others]
 * @property {boolean} [practice]
 * @property {unknown} [spectators]
 * @property {number | null} [auto_play_s]
 */

/** The options that take effect, given the others. @param {Game} game @param {Options} options */
export function shownOptions(game, options) {
  return game.options.filter((option) =>
    Object.entries(option.shown_if).every(([key, value]) => options[key] === value),
  );
}

/** An option that is simply on or off. @param {Option} option */
export function isSwitch({ choices }) {
  return choices.every(({ label }) => ["On", "Off"].includes(label.en));
}

/** @param {string} pay */
export function payName(pay) {
  return pay === "split" ? tr("AA支付", "Cost is split") : tr("房主支付", "Owner pays");
}

/** @param {number} count */
export function roomCards(count) {
  return tr(`${count}张房卡`, count === 1 ? "1 room card" : `${count} room cards`);
}

/** @param {number} count */
export function handCount(count) {
  return tr(`${count}局`, count === 1 ? "1 hand" : `${count} hands`);
}

/** @param {Game} game @param {Terms} terms */
export function termsInWords(game, terms) {
  return namedTerms(game, terms).map(({ words }) => words);
}

/** @param {Terms} terms */
function payer({ pay, club, for_others, practice }) {
  if (practice) return tr("免费练习", "Free practice");
  if (club) return tr("亲友圈支付", "The club pays");
  return for_others ? tr("房主代开并支付", "Host pays, for others") : pay && payName(pay);
}

/** Each with its id in the rulebook. @param {Game} game @param {Terms} terms */
function namedTerms(game, terms) {
  const { options, hands, hints, spectators, auto_play_s: wait } = terms;
  /** @param {Option} option */
  const chosen = (option) => {
    const choice = option.choices.find(({ value }) => value === options[option.key]);
    if (isSwitch(option) && choice?.value) return [text(option.label)];
    // A rule that is off is worth a word only where players expect it to be on.
    if (isSwitch(option) && !option.default) return [];
    return choice ? [text(option.label) + tr("：", ": ") + text(choice.label)] : [];
  };
  return [
    { id: "hands", words: hands && handCount(hands) },
    { id: "pay", words: payer(terms) },
    { id: "hint", words: hints ? tr("有出牌建议", "Advice on") : hints === false && tr("无出牌建议", "No advice") },
    { id: "spectators", words: Boolean(spectators) && tr("允许观战", "Spectators allowed") },
    { id: "auto_play", words: wait && tr(`超时${wait}秒托管`, `Auto-play after ${wait} s`) },
    ...shownOptions(game, options).flatMap((option) =>
      chosen(option).map((words) => ({ id: `option:${option.key}`, words })),
    ),
  ].flatMap(({ id, words }) => (words ? [{ id, words }] : []));
}

/** @param {Game} game @param {Terms} terms */
export function termList(game, terms) {
  return h(
    "ul.terms",
    null,
    namedTerms(game, terms).map(({ id, words }) => h("li", null, term({ game, options: terms.options }, id, words))),
  );
}

/** Gives a room's address its title and share card. @param {string} code @param {Terms & {game: string}} room */
export function nameRoom(code, room) {
  const game = session.games.find(({ id }) => id === room.game);
  if (!game) return;
  namePlace(`/r/${code}`, () => ({
    title: `${text(game.names)} · ${tr("房间", "Room")} ${code}`,
    about: termsInWords(game, room).join(tr("，", ", ")),
  }));
}
