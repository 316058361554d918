/** A match's settlement (总结算), hand by hand: at its end, in the history and behind a shared link. */

import { forgetLink, passOnButtons } from "../app/links.js";
import { get, post } from "../core/api.js";
import { openDialog, orToast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { dateTime, signed, text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { avatar, iconButton, mark, points } from "../core/widgets.js";
import { showDealCheck } from "../fair/dialog.js";
import { handCount, roomCards } from "../lobby/terms.js";
import { loadGame } from "../table/load.js";
import { showReplay } from "./replay.js";

/** @import {GameInFull, Match} from "../core/types.js" */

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

/** @param {string} id */
export function showMatch(id) {
  return showMatchAt(`/matches/${encodeURIComponent(id)}`, true);
}

/** @param {string} shareCode */
export function showSharedMatch(shareCode) {
  return showMatchAt(`/shared/${encodeURIComponent(shareCode)}`, false);
}

/** @param {string} path @param {boolean} own */
async function showMatchAt(path, own) {
  /** @type {Match | undefined} */
  const match = await orToast(get(path));
  const game = match && (await orToast(loadGame(match.game)));
  if (!match || !game) return forgetLink();
  const open = () => {
    const draw = () => ({
      title: `${text(game.names)} · ${tr("战绩", "Scores")}`,
      body: matchSheet(game, match, { path, back: open }),
      footer: own && match.closed_at !== null && shareButton(game, match),
    });
    openDialog("match", draw, { wide: true, onClose: forgetLink });
  };
  open();
}

/**
 * @param {GameInFull} game
 * @param {Match} match
 * @param {object} how
 * @param {string} how.path the match's own, in the API
 * @param {() => void} how.back reopens the sheet after a replay
 * @param {number[]} [how.paid]
 */
export function matchSheet(game, match, { path, back, paid }) {
  const best = Math.max(...match.totals);
  const ended = match.closed_at !== null;
  const standings = match.seats.map((who, seat) => {
    const top = ended && best > 0 && match.totals[seat] === best;
    const handsWon = match.hands.filter(({ result }) => result.scores[seat] > 0).length;
    return (
      who &&
      h(
        "li.standing",
        { class: [top && "top", seat === match.you && "mine"] },
        top && h("span.crown", null, mark([icon("crown"), tr("大赢家", "Top winner")], "gold")),
        avatar(who),
        h("bdi.name", null, who.name),
        points(match.totals[seat]),
        h(
          "span.note",
          null,
          tr(`赢${handsWon}局`, `Won ${handsWon}`),
          paid?.[seat] ? ` · ${roomCards(paid[seat])}` : "",
        ),
      )
    );
  });
  /** @param {number} hand */
  const checkButton = (hand) =>
    iconButton("shield", tr("验证发牌", "Check the deal"), {
      "data-act": "check",
      onclick: () => showDealCheck(match, hand),
    });
  /** @param {number} hand */
  const replayButton = (hand) =>
    iconButton("play", tr("回放", "Replay"), {
      "data-act": "replay",
      onclick: () => showReplay(game, match, path, hand, back),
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
  const about = [
    `${tr("房间", "Room")} ${match.room}`,
    dateTime(match.created_at),
    handCount(match.hands_played),
    endingInWords(match.reason),
  ];
  return h(
    "div.stack",
    null,
    h("ul.standings", null, standings),
    h("p.note.centred", null, about.filter(Boolean).join(" · ")),
    h(
      "table.hands",
      null,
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
    ),
  );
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
