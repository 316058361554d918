/** The order that a player keeps their cards in. A card's id, such as `s3#1`, lasts for as long as it is held. */

import { keyed } from "../../table/table.js";

/** @import {Group} from "./cards.js" */

/** Ids by column, from the left and from the top. @typedef {string[][]} Columns */
/** A place in a column, or without `row` a new column before it. @typedef {{column: number, row?: number}} Spot */

export const CARDS_IN_A_COLUMN = 4;
const MOST_COLUMNS = 11;

/** @param {string} id */
export const cardOf = (id) => id.split("#")[0];

/** @param {Group[]} suggested the view's `columns` @returns {Columns} */
export function asSuggested(suggested) {
  const ids = keyed(suggested.flatMap(({ cards }) => cards)).map(({ key }) => key);
  return suggested.map(({ cards }) => ids.splice(0, cards.length));
}

/**
 * The same arrangement, for the cards that are held now.
 * @param {Columns} columns
 * @param {string[]} hand
 * @param {string[]} locked cards whose copies stand in a column of their own
 * @param {string} [played] the copy that leaves, if a copy of its card does
 */
export function keptUp(columns, hand, locked, played) {
  const gained = [...hand];
  const gone = columns
    .flat()
    .map(cardOf)
    .filter((card) => !take(gained, card));
  const leaving = new Set(played && columns.flat().includes(played) && take(gone, cardOf(played)) ? [played] : []);
  // A claimed group most likely came out of the column that holds most of it.
  const share = (/** @type {string[]} */ ids) => ids.filter((id) => gone.includes(cardOf(id))).length / ids.length;
  for (const id of [...columns].sort((one, other) => share(other) - share(one)).flat()) {
    if (!leaving.has(id) && take(gone, cardOf(id))) leaving.add(id);
  }
  const kept = columns.map((ids) => ids.filter((id) => !leaving.has(id)));
  for (const card of gained) {
    const copy = [0, 1, 2, 3].find((copy) => !kept.flat().includes(`${card}#${copy}`));
    kept.push([`${card}#${copy}`]);
  }
  return withoutGaps(locked.reduce(gathered, kept));
}

/**
 * The arrangement with a card moved, or null if it cannot go there. A locked column moves whole, and takes no card.
 * @param {Columns} columns @param {string} id @param {Spot} spot @param {string[]} locked
 * @returns {Columns | null}
 */
export function moved(columns, id, { column, row }, locked) {
  const moving = locked.includes(cardOf(id)) ? columns[spotOf(columns, id).column] : [id];
  const rest = columns.map((ids) => ids.filter((one) => !moving.includes(one)));
  if (row === undefined) {
    rest.splice(column, 0, moving);
  } else {
    const joined = rest[column];
    if (!joined || joined.length >= CARDS_IN_A_COLUMN) return null;
    if ([id, ...joined].some((one) => locked.includes(cardOf(one)))) return null;
    joined.splice(row, 0, id);
  }
  const result = withoutGaps(rest);
  return result.length > Math.max(MOST_COLUMNS, columns.length) ? null : result;
}

/**
 * One step by keyboard. Sideways, a card stands alone and joins the next column by turns.
 * @param {Columns} columns @param {string} id @param {number} across @param {number} down @param {string[]} locked
 */
export function nudged(columns, id, across, down, locked) {
  const { column, row } = spotOf(columns, id);
  if (down) return moved(columns, id, { column, row: Math.max(0, row + down) }, locked);
  /** @param {number} index */
  const beyond = (index) => moved(columns, id, { column: index + Math.max(0, across) }, locked);
  const alone = columns[column].length === 1 || locked.includes(cardOf(id));
  const next = column + across;
  const onwards = () => (columns[next] ? (moved(columns, id, { column: next, row: 0 }, locked) ?? beyond(next)) : null);
  return alone ? onwards() : (beyond(column) ?? onwards());
}

/** @param {Columns} columns @param {string} id */
export function spotOf(columns, id) {
  const column = columns.findIndex((ids) => ids.includes(id));
  return { column, row: columns[column].indexOf(id) };
}

/** @param {Columns} columns @param {string} card */
function gathered(columns, card) {
  const isCopy = (/** @type {string} */ id) => cardOf(id) === card;
  const others = columns.map((ids) => ids.filter((id) => !isCopy(id)));
  others.splice(
    columns.findIndex((ids) => ids.some(isCopy)),
    0,
    columns.flat().filter(isCopy),
  );
  return others;
}

/** @param {Columns} columns */
function withoutGaps(columns) {
  return columns.filter((ids) => ids.length > 0);
}

/** Remove one copy, and say whether there was one. @param {string[]} cards @param {string} card */
function take(cards, card) {
  return cards.includes(card) && cards.splice(cards.indexOf(card), 1).length > 0;
}
