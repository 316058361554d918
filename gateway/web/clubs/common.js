/** What the members' screens share. */

import { session } from "../app/session.js";
import { namePlace } from "../app/title.js";
import { onDemand } from "../core/dialog.js";
import { loadStylesheet } from "../core/dom.js";
import { text, tr } from "../core/i18n.js";

/** @import {ClubTable} from "./types.js" */

/** @type {Promise<boolean> | undefined} */
let styles;

/** Load this folder's styles, or say that they did not come. */
export async function styled() {
  styles ??= loadStylesheet(new URL("clubs.css", import.meta.url)).then(() => true);
  const loaded = await onDemand(styles);
  if (!loaded) styles = undefined;
  return Boolean(loaded);
}

/** @param {string} id */
export const gameWith = (id) => session.games.find((game) => game.id === id);

/** @param {string} id */
export function gameName(id) {
  const game = gameWith(id);
  return game ? text(game.names) : id;
}

/** @param {{role: string}} club */
export const manages = ({ role }) => role === "owner" || role === "manager";

/** @param {number} count */
export const memberCount = (count) => tr(`${count}位成员`, count === 1 ? "1 member" : `${count} members`);

/** @param {ClubTable} table */
export const isKeptForMe = ({ seats, kept }) =>
  seats.some((seat, index) => !seat && kept?.[index]?.player === session.me?.id);

/** Whether the table has a seat that this player could take. @param {ClubTable} table */
export const hasSeat = (table) =>
  !table.started && (isKeptForMe(table) || table.seats.some((seat, index) => !seat && !table.kept?.[index]));

/** Gives a club's address its title and share card. @param {string} id @param {() => {name: string}} club */
export function nameClub(id, club) {
  namePlace(`/c/${id}`, () => ({
    title: `${tr("亲友圈", "Club")} · ${club().name}`,
    about: tr(`邀你加入亲友圈，圈号 ${id}`, `Join the club, id ${id}`),
  }));
}
