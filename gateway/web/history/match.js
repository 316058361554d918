/** A match's settlement (总结算), hand by hand: at its end, in the history and behind a shared link. */

import { passOnButtons } from "../app/links.js";
import { get, post, Refused } from "../core/api.js";
import { onDemand, openDialog, orToast, tell } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { signed, text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { avatar, iconButton, mark, points } from "../core/widgets.js";
import { roomCards, termList } from "../lobby/terms.js";
import { rematchButton, rematchNote } from "../room/rematch.js";
import { loadGame } from "../table/load.js";
import { aboutMatch, endingInWords, stakeRows, standings } from "./standings.js";

/** @import {GameInFull, Match, Seat} from "../core/types.js" */

/** Throws `Refused`. @param {string} path the match's own, in the API */
export async function loadMatch(path) {
  /** @type {Match} */
  const match = await get(path);
  return { game: await loadGame(match.game), match, path };
}

/** @param {string} id */
export function showMatch(id) {
  return showMatchAt(`/matches/${encodeURIComponent(id)}`, `match=${id}`, true);
}

/** @param {string} shareCode */
export function showSharedMatch(shareCode) {
  return showMatchAt(`/shared/${encodeURIComponent(shareCode)}`, `/s/${shareCode}`, false);
}

/** @param {string} path @param {string} address @param {boolean} own @returns {Promise<boolean>} whether it opened */
async function showMatchAt(path, address, own) {
  try {
    const { game, match } = await loadMatch(path);
    const draw = () => ({
      title: `${text(game.names)} · ${tr("战绩", "Scores")}`,
      body: matchSheet(game, match, { path }),
      footer: match.closed_at !== null &&
        match.hands.length > 0 && [
          own && rematchNote(match),
          own && shareButton(game, match),
          pictureButton(game, match),
          own && rematchButton(match),
        ],
    });
    openDialog("match", draw, { wide: true, address });
    return true;
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    tell("no-match", tr("无法打开战绩", "Cannot show the match"), error.message);
    return false;
  }
}

/**
 * @param {GameInFull} game
 * @param {Match} match
 * @param {object} how
 * @param {string} how.path the match's own, in the API
 * @param {number[]} [how.paid]
 */
export function matchSheet(game, match, { path, paid }) {
  const ended = match.closed_at !== null;
  const cards = standings(game, match).map(({ who, seat, total, top, wins }) =>
    h(
      "li.standing",
      { class: [top && "top", seat === match.you && "mine"] },
      top && h("span.crown", null, mark([icon("crown"), tr("大赢家", "Top winner")], "gold")),
      avatar(who),
      h("bdi.name", null, who.name),
      points(total),
      h("span.note", null, wins, paid?.[seat] ? ` · ${roomCards(paid[seat])}` : ""),
    ),
  );
  /** @param {number} hand */
  const checkButton = (hand) =>
    iconButton("shield", tr("验证发牌", "Check the deal"), {
      "data-act": "check",
      onclick: async () => (await onDemand(import("../fair/dialog.js")))?.showDealCheck(match, hand),
    });
  /** @param {number} hand */
  const replayButton = (hand) =>
    iconButton("play", tr("回放", "Replay"), {
      "data-act": "replay",
      onclick: () => openReplay(game, match, path, hand),
    });
  const rows = match.hands.map(({ number, result }) =>
    h(
      "tr",
      null,
      h("th", { scope: "row" }, number),
      result.scores.map((score) => h("td", null, points(score))),
      h("td.hand-tools", null, checkButton(number), ended && replayButton(number)),
    ),
  );
  const { voided } = match;
  const about = [aboutMatch(match), endingInWords(match.reason)];
  const sums = stakeRows(match).map(({ label, scores }) =>
    h(
      "tr",
      null,
      h("th", { scope: "row" }, scores && label),
      scores?.map((score) => h("td", null, points(score))) ?? h("td.note", { colspan: match.seats.length }, label),
      h("td.hand-tools"),
    ),
  );
  return h(
    "div.stack",
    null,
    h("ul.standings", null, cards),
    h("p.note.centred", null, about.filter(Boolean).join(" · ")),
    h(
      "table.hands",
      { class: sums.length > 0 && "staked" },
      h(
        "thead",
        null,
        h(
          "tr",
          null,
          h("th", null, tr("局", "#")),
          match.seats.map((who) => h("th.name", null, h("bdi", null, who?.name))),
          h("td.hand-tools"),
        ),
      ),
      h(
        "tbody",
        null,
        rows,
        voided &&
          h(
            "tr",
            null,
            h("th", { scope: "row" }, voided.hand),
            h("td.note", { colspan: match.seats.length }, tr("未打完，不计分", "Void: not played out")),
            h("td.hand-tools", null, checkButton(voided.hand)),
          ),
      ),
      sums.length > 0 && h("tfoot", null, sums),
    ),
    termList(game, { options: match.options }),
    reportable(match).length > 0 &&
      h(
        "button.link",
        { "data-act": "report-seat", onclick: () => showSeatReport(match.id, match) },
        tr("举报玩家", "Report a player"),
      ),
  );
}

/** @param {GameInFull} game @param {Match} match */
export const mayReview = (game, match) => game.search && typeof match.you === "number";

/** @type {typeof import("./replay.js").showReplay} */
export async function openReplay(...what) {
  await (await onDemand(import("./replay.js")))?.showReplay(...what);
}

/** The other people at a table where the player sat. @param {{seats: (Seat | null)[], you?: number | null}} table */
export function reportable({ seats, you }) {
  if (typeof you !== "number" || you < 0) return [];
  return seats.flatMap((who, seat) => (who?.player && !who.bot && seat !== you ? [{ ...who, seat }] : []));
}

/** @param {string} match @param {Parameters<typeof reportable>[0]} table */
export async function showSeatReport(match, table) {
  (await onDemand(import("../care/report.js")))?.showSeatReport(match, reportable(table));
}

/** @param {GameInFull} game @param {Match} match */
export function pictureButton(game, match) {
  const onclick = async () => (await onDemand(import("./match-picture.js")))?.showMatchPicture(game, match);
  return h("button.button.blue", { "data-act": "picture", onclick }, icon("picture"), tr("保存图片", "Picture"));
}

/** @param {GameInFull} game @param {Match} match */
export function shareButton(game, match) {
  const onclick = async () => {
    const shared = await orToast(post(`/matches/${encodeURIComponent(match.id)}/share`));
    if (!shared) return;
    const url = `${location.origin}/s/${shared.share_code}`;
    const scores = match.seats.map((who, seat) => `${who?.name} ${signed(match.totals[seat])}`);
    const reach = tr(
      "拿到链接的人都能看到这场的战绩和回放。",
      "Anyone with the link can see this match's scores and replays.",
    );
    openDialog("share", () => ({
      title: tr("分享战绩", "Share the match"),
      body: h("div.stack.centred", null, h("p.code.secret.note", null, url), h("p.note", null, reach)),
      footer: passOnButtons([text(game.names), ...scores].join("\n"), url),
    }));
  };
  return h("button.button.green", { "data-act": "share", onclick }, icon("share"), tr("分享战绩", "Share"));
}
