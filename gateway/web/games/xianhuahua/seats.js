/** What each seat of 掀花花 shows: its marks, the cards that it holds and has claimed, and what it did last. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { mark } from "../../core/widgets.js";
import { explains, term } from "../../rulebook/term.js";
import { calls } from "../../table/calls.js";
import { backs, spoken } from "../../table/frame.js";
import { shown } from "../../table/motion.js";
import { longRow, shortRow } from "./cards.js";

/** @import {Table} from "../../table/table.js" */
/** @import {View} from "./cards.js" */

const SEAT_CALLS = ["grab", "lift", "squeeze", "goupai", "ci"];

/** @param {Table} table @param {number} seat */
export function seatParts(table, seat) {
  return { marks: marks(table, seat), held: held(table, seat), front: front(table, seat) };
}

/** @param {Table} table @param {number} seat */
function marks(table, seat) {
  /** @type {View} */
  const { claimed, marks, lifts = [], squeezes = [] } = table.view;
  /** @param {string} id @param {string} word @param {number} times @param {"red" | "blue" | "green"} tone */
  const tally = (id, word, times, tone) =>
    times > 0 && mark(term(table, id, times > 1 ? `${word}×${times}` : word), tone);
  const standing = marks[seat];
  const count = tr(`占${claimed[seat]}`, `Won ${claimed[seat]}`);
  return [
    standing
      ? mark(term(table, standing, `${count} ${table.word(standing)}`), "gold")
      : mark(term(table, "claimed", count), "grey"),
    tally("lift", tr("掀", "Lift"), lifts.filter((lift) => lift.seat === seat).length, "red"),
    tally("beixian", tr("被掀", "Lifted"), lifts.filter((lift) => lift.against === seat).length, "blue"),
    tally("squeeze", tr("紧", "Squeeze"), squeezes.filter((by) => by === seat).length, "green"),
    calls(table, seat, SEAT_CALLS),
  ];
}

/** @param {Table} table @param {number} seat */
function held(table, seat) {
  /** @type {View} */
  const { counts, claimed_plays } = table.view;
  const open = table.openHand(seat);
  const plays = claimed_plays[seat].map((play, index) =>
    h("div.claimed-play", { key: index, "data-from": `play-${seat}` }, shortRow(table, play)),
  );
  const cards = open
    ? h("div.open-hand", { "data-shown": shown(seat, open) }, shortRow(table, open))
    : backs(counts[seat]);
  return [
    seat !== table.you && cards,
    plays.length > 0 && h("div.plays.won", { role: "group", "aria-label": table.word("claim") }, plays),
  ];
}

/** What the seat did last: its cut, its fold or lift, or its part in the trick. @param {Table} table @param {number} seat */
function front(table, seat) {
  /** @type {View} */
  const { trick, folded, bound, lifts = [], to_discard, cut } = table.view;
  /** @param {string} id @param {string} word */
  const said = (id, word) => h("div.said", explains(table, id), spoken(word, "gold"));
  const shed = table.events.find((event) => event.e === "discard" && event.seat === seat);
  if (shed && table.playing) return h("div.play", { key: "shed", "data-from": `seat-${seat}` }, backs(shed.count));
  if (to_discard?.[seat]) return said("discard", tr(`紧${to_discard[seat]}张`, `Discards ${to_discard[seat]}`));
  if (folded) {
    if (bound && lifts[lifts.length - 1].seat === seat) return said("lift", table.word("lift"));
    return folded.includes(seat) && said("fold", table.word("fold"));
  }
  return trick.length ? turnInTrick(table, seat) : cut?.[seat] && cutCard(table, seat, cut[seat]);
}

/** @param {Table} table @param {number} seat @param {string} card */
function cutCard(table, seat, card) {
  /** @type {View} */
  const { cut_points, dealer } = table.view;
  const points = String(cut_points?.[seat]).replace("0.5", "½");
  const worth = points === "½" ? tr("半点", "½ point") : tr(`${points}点`, `${points} points`);
  return h(
    "div.play",
    { key: "cut", "data-from": "middle", "data-shown": shown(seat, [card]) },
    longRow(table, [card]),
    mark(term(table, "cut", worth), seat === dealer ? "gold" : "grey"),
  );
}

/** @param {Table} table @param {number} seat */
function turnInTrick(table, seat) {
  /** @type {View} */
  const { phase, trick, total } = table.view;
  const latestFirst = [...trick].reverse();
  const play = latestFirst.find((turn) => turn.seat === seat && turn.cards?.length);
  const last = latestFirst.find((turn) => turn.seat === seat);
  if (!play?.cards) return last && h("div.said", explains(table, "skip"), spoken(table.word("skip")));
  const best = play === latestFirst.find((turn) => turn.cards?.length);
  const claimed = best && phase !== "follow";
  const props = {
    // The total before this trick tells it from the last, so a repeated play flies in again.
    key: `${phase === "follow" ? total : total - play.cards.length} ${trick.indexOf(play)}`,
    class: !best && "beaten",
    "data-from": `seat-${seat}`,
    "data-anchor": `play-${seat}`,
    "data-shown": shown(seat, play.cards),
    "data-in-question": best && !claimed,
  };
  return h(
    "div.play",
    props,
    longRow(table, play.cards),
    last !== play && mark(term(table, "skip")),
    claimed && mark(term(table, "claim"), "gold"),
  );
}
