/** What lies on the table: each seat's groups and pile, and the card in the middle. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { mark } from "../../core/widgets.js";
import { explains, term } from "../../rulebook/term.js";
import { byline } from "../../table/frame.js";
import { shown } from "../../table/motion.js";
import { column, face, strip } from "./cards.js";

/** @import {Table} from "../../table/table.js" */
/** @import {View} from "./cards.js" */

/** This many reach the corner of a tray where its caption is. */
const GROUPS_OVER_THE_CAPTION = 5;
const CARDS_OVER_THE_CAPTION = 19;

/** Everything of one seat's that all may see. @param {Table} table @param {number} seat */
export function cardsOfSeat(table, seat) {
  const open = seat !== table.you && table.openHand(seat);
  return [groups(table, seat), pile(table, seat), open && h("div.open-hand", null, strip(table, open))];
}

/** @param {Table} table @param {number} seat */
function groups(table, seat) {
  /** @type {View} */
  const { tables, laid } = table.view;
  const columns = tables[seat].map((group, index) =>
    column(table, group, {
      ...explains(table, group.kind ?? []),
      "data-shown": shown(seat, group.cards),
      "data-from": laid?.seat === seat && laid.index === index ? laid.from : null,
    }),
  );
  const labelled = seat === table.you && columns.length < GROUPS_OVER_THE_CAPTION;
  const caption = labelled && h("small.caption", null, term(table, "groups", tr("我的门子", "Your groups")));
  return h("div.tray.melds", null, caption, h("div.laid-groups", null, columns));
}

/** The card that went to a pile last is ringed. @param {Table} table @param {number} seat */
function pile(table, seat) {
  for (const event of table.events) if (event.e === "pile") table.memory.lastPiled = event.seat;
  const cards = /** @type {View} */ (table.view).piles[seat];
  const laid = cards.map((card, index) => {
    const latest = table.memory.lastPiled === seat && index === cards.length - 1;
    return h("span.piled", { key: index, class: latest && "latest", "data-from": "offer" }, face(table, card));
  });
  const mine = seat === table.you;
  const label = tr(`${table.name(seat)}的弃牌`, `Pile of ${table.name(seat)}`);
  return h(
    "div.tray.pile",
    { role: "group", "aria-label": label, class: !mine && !cards.length && "bare" },
    (!mine || cards.length < CARDS_OVER_THE_CAPTION) &&
      h("small.caption", null, term(table, "pile", mine ? tr("我的弃牌", "Your pile") : tr("弃牌", "Pile"))),
    h("div.strip", null, laid),
  );
}

/** The card on offer, the winning card, or at the opening the dealer's shown card. @param {Table} table */
function cardInPlay(table) {
  /** @type {View} */
  const { offer, shown, dealer, piles, tables, summary } = table.view;
  const win = summary?.win;
  if (win) return { card: win.card, seat: win.seat, deed: term(table, win.zimo ? "zimo" : "hu"), from: null };
  if (offer?.drawn) return { ...offer, deed: term(table, "draw", tr("摸牌", "drew")), from: "wall" };
  if (offer) return { ...offer, deed: term(table, "discard", tr("打出", "discarded")), from: `seat-${offer.seat}` };
  const untouched = piles.flat().length === 0 && tables.flat().every(({ kind }) => kind === "ti");
  return (
    untouched && { card: shown, seat: dealer, deed: term(table, "shown", tr("亮张", "showed")), from: `seat-${dealer}` }
  );
}

/** It looks the same whether or not anybody can claim it. @param {Table} table */
export function middle(table) {
  /** @type {View} */
  const { offer, passed, wall } = table.view;
  const inPlay = cardInPlay(table);
  if (!inPlay) return null;
  const { card, seat, deed, from } = inPlay;
  // A passed card can still win, and then the label would only mislead.
  const barred = offer && passed.includes(card) && (offer.drawn || seat !== table.you) && !table.moves("hu").length;
  return h(
    "div.offer",
    { key: `${card} ${seat} ${from} ${offer?.drawn && wall}`, class: [`by-${table.place(seat)}`, offer && "open"] },
    h(
      "div.turned-up",
      { "data-anchor": "offer", "data-from": from, "data-shown": shown(seat, [card]), "data-in-question": true },
      face(table, card, true),
      barred && mark(term(table, "passed", tr("过张", "Passed"))),
    ),
    h("div.whose", null, byline(table, seat), h("b", null, deed)),
  );
}
