/** The tile that play turns on, drawn large in the middle with whose it is and what was done with it. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { term } from "../../rulebook/term.js";
import { byline } from "../../table/frame.js";
import { shown } from "../../table/motion.js";
import { tile } from "./pieces.js";

/** @import {Table} from "../../table/table.js" */
/** @import {View} from "./pieces.js" */

/** @typedef {{seat: number, kind: string, deed: string, from?: number}} Latest `deed` is `discard`, a meld's kind or a way to win */

const WAYS_TO_WIN = ["zimo", "gangkai", "qianggang", "dianpao"];

/** @param {Table} table */
export function spot(table) {
  /** @type {View} */
  const view = table.view;
  const latest = latestOf(view);
  if (!latest) return h("div.spot.vacant", { "data-anchor": "spot" });
  const { seat, kind, deed, from = seat } = latest;
  const offered = view.offer !== null && table.legal.length > 0;
  const face = {
    // The key stays while one tile is punged, konged or won on, so it flies in only once.
    key: `${view.discards.flat().length + view.melds.flat().filter((meld) => meld.from !== undefined).length} ${kind}`,
    "data-from": `seat-${from}`,
    "data-anchor": "spot",
    "data-shown": shown(seat, [kind]),
    "data-in-question": view.offer !== null,
  };
  return h(
    "div.spot",
    { class: [deed !== "discard" && "taken", offered && "offered"] },
    h("span.spot-tile", face, tile(table, kind)),
    h("span.spot-deed", null, deed === "discard" ? tr("打出", "Discard") : term(table, deed, shortName(table, deed))),
    byline(table, seat),
  );
}

/** The game's English names are too long for the spot. @param {Table} table @param {string} deed */
function shortName(table, deed) {
  const english = { pung: "Pung", zimo: "Self-draw", gangkai: "Bloom", qianggang: "Robbed", dianpao: "Gave it" }[deed];
  return tr(table.word(deed), english ?? "Kong");
}

/** It is read from the view, so it is still there after a reload. @param {View} view @returns {Latest | null} */
function latestOf({ summary, offer, melded, melds, last, discards }) {
  if (summary?.tile) {
    const deed = WAYS_TO_WIN.find((way) => summary.titles.includes(way)) ?? "dianpao";
    return { seat: summary.discarder ?? summary.wins[0].seat, kind: summary.tile, deed };
  }
  if (offer) return { seat: offer.seat, kind: offer.tile, deed: offer.kong ? "added_kong" : "discard" };
  for (const [seat, row] of melds.entries()) {
    const meld = row.find(({ cards }) => cards[0] === melded);
    if (meld)
      return { seat, kind: meld.cards[0], deed: meld.kind, from: meld.kind === "added_kong" ? seat : meld.from };
  }
  return last === null ? null : { seat: last, kind: discards[last][discards[last].length - 1], deed: "discard" };
}
