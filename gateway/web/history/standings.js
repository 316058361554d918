/** What a match's sheet and its picture both say. */

import { dateTime, tr } from "../core/i18n.js";
import { handCount } from "../lobby/terms.js";

/** @import {GameInFull, Match} from "../core/types.js" */
/** @typedef {{scores: number[], winner?: number | null, winners?: (number | {seat: number, value: number})[]}} Result */

/** @param {string | null | undefined} reason */
export function endingInWords(reason) {
  /** @type {Record<string, string>} */
  const endings = {
    dissolved: tr("房间经投票解散", "The room was dissolved by a vote"),
    disbanded: tr("房主解散了房间", "The owner disbanded the room"),
    expired: tr("房间长时间未开始，已关闭", "The room did not start in time"),
    abandoned: tr("玩家长时间离线，房间已解散", "The room closed after everyone had left"),
    operator: tr("运营方结束了房间", "The operator ended the room"),
  };
  return endings[reason ?? ""] ?? "";
}

/**
 * The seats that won a hand. A seat can gain points without winning, from kongs, and win without gaining any.
 * Only where a game names no winner, as when a side wins, do the gains decide.
 * @param {Result} result
 * @returns {number[]}
 */
export function winnersOf({ scores, winner, winners }) {
  if (winners)
    return winners.flatMap((each) => (typeof each === "number" ? [each] : each.value > 0 ? [each.seat] : []));
  if (winner !== undefined) return winner === null ? [] : [winner];
  return scores.flatMap((score, seat) => (score > 0 ? [seat] : []));
}

/** One for each taken seat. @param {GameInFull} game @param {Match} match */
export function standings(game, match) {
  const best = Math.max(...match.totals);
  const verb = Object.values(game.calls).some(({ zh }) => zh === "胡") ? "胡" : "赢";
  return match.seats.flatMap((who, seat) => {
    const wins = match.hands.filter(({ result }) => winnersOf(result).includes(seat)).length;
    const total = match.totals[seat];
    const top = match.closed_at !== null && best > 0 && total === best;
    return who ? [{ who, seat, total, top, wins: tr(`${verb}${wins}局`, `Won ${wins}`) }] : [];
  });
}

/**
 * The rows that lead from the hands' scores to the totals, where a point of a hand is worth more than one.
 * @param {Match} match
 * @returns {{label: string, scores: number[] | null}[]}
 */
export function stakeRows({ stake = 1, seats, hands, totals }) {
  if (stake === 1) return [];
  const sums = seats.map((_, seat) => hands.reduce((sum, { result }) => sum + result.scores[seat], 0));
  return [
    { label: tr("小计", "Subtotal"), scores: sums },
    { label: tr(`× 基础 ${stake}`, `× base ${stake}`), scores: null },
    { label: tr("总计", "Total"), scores: totals },
  ];
}

/** @param {Match} match */
export function aboutMatch(match) {
  return [`${tr("房间", "Room")} ${match.room}`, dateTime(match.created_at), handCount(match.hands_played)].join(" · ");
}
