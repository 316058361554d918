/** A final settlement as a picture for a chat group. */

import { downloadButton, HEADER, MARGIN, Poster, pictureView, sendButton, WIDTH } from "../app/picture.js";
import { openDialog } from "../core/dialog.js";
import { signed, text, tr } from "../core/i18n.js";
import { termsInWords } from "../lobby/terms.js";
import { aboutMatch, endingInWords, stakeRows, standings } from "./standings.js";

/** @import {GameInFull, Match} from "../core/types.js" */

const STANDING = 116;
const ROW = 46;
const NOTE = 36;
const LABELS = 100;
const INSIDE = WIDTH - 2 * MARGIN;
const TERMS_IN_A_LINE = 3;

/** @param {number} score */
const colourOf = (score) => (score > 0 ? "gain" : score < 0 ? "loss" : "ink");

/** @param {GameInFull} game @param {Match} match */
export function showMatchPicture(game, match) {
  const picture = drawMatch(game, match);
  const scores = standings(game, match).map(({ who, total }) => `${who.name} ${signed(total)}`);
  const draw = () => {
    const buttons = [downloadButton(picture), sendButton(picture)].filter(Boolean);
    return {
      title: tr("战绩图片", "The scores as a picture"),
      body: pictureView(picture, scores.join(tr("，", ", "))),
      footer: buttons.length > 0 && buttons,
    };
  };
  openDialog("picture", draw, { address: "picture" });
}

/** @param {GameInFull} game @param {Match} match */
function drawMatch(game, match) {
  const ranked = standings(game, match).sort((one, other) => other.total - one.total);
  const rows = [
    ...match.hands.map(({ number, result }) => ({ label: String(number), scores: result.scores })),
    ...stakeRows(match),
  ];
  const terms = termsInWords(game, { options: match.options });
  const notes = [endingInWords(match.reason)].filter(Boolean);
  while (terms.length) notes.push(terms.splice(0, TERMS_IN_A_LINE).join(" · "));
  notes.push(`牌桌 ${location.host} · ${tr("分数仅供娱乐", "Scores are for fun only")}`);

  const rowsTop = HEADER + 40 + ranked.length * STANDING;
  const notesTop = rowsTop + (rows.length + 1) * ROW + 24;
  const title = `${text(game.names)} · ${tr("总结算", "Final scores")}`;
  const poster = new Poster(notesTop + notes.length * NOTE + 40, title, aboutMatch(match));
  ranked.forEach((standing, place) => {
    drawStanding(poster, standing, HEADER + 32 + place * STANDING);
  });
  drawRows(poster, match, rows, rowsTop);
  notes.forEach((note, line) => {
    poster.write(note, WIDTH / 2, notesTop + (line + 0.5) * NOTE, { size: 24, colour: "ink-soft" });
  });
  return poster.finish(`paizhuo-${match.room}`);
}

/** @param {Poster} poster @param {ReturnType<typeof standings>[0]} standing @param {number} y */
function drawStanding(poster, { who, total, top, wins }, y) {
  const [left, right] = [MARGIN + 24, WIDTH - MARGIN - 24];
  const detail = [top && tr("大赢家", "Top winner"), wins, who.bot && tr("机器人", "Bot")].filter(Boolean).join(" · ");
  poster.box(MARGIN, y, INSIDE, STANDING - 12, top ? "gold" : "paper-deep");
  poster.write(who.name, left, y + 36, { size: 38, bold: true, align: "left", width: 400 });
  poster.write(detail, left, y + 78, { size: 25, bold: top, colour: top ? "lacquer" : "ink-soft", align: "left" });
  poster.write(signed(total), right, y + 54, {
    size: 62,
    bold: true,
    colour: colourOf(total),
    align: "right",
    width: 190,
  });
}

/** @param {Poster} poster @param {Match} match @param {ReturnType<typeof stakeRows>} rows @param {number} top */
function drawRows(poster, { seats }, rows, top) {
  const column = (INSIDE - LABELS) / seats.length;
  const middleOf = (/** @type {number} */ seat) => MARGIN + LABELS + (seat + 0.5) * column;
  const heading = { size: 24, colour: "ink-soft", width: LABELS };
  poster.write(tr("局", "Hand"), MARGIN + LABELS / 2, top + ROW / 2, heading);
  seats.forEach((who, seat) => {
    poster.write(who?.name ?? "", middleOf(seat), top + ROW / 2, { ...heading, width: column - 10 });
  });
  rows.forEach(({ label, scores }, index) => {
    const y = top + (index + 1.5) * ROW;
    poster.box(MARGIN, y - ROW / 2, INSIDE, 1, "line");
    poster.write(label, scores ? MARGIN + LABELS / 2 : (WIDTH + LABELS) / 2, y, {
      ...heading,
      width: scores ? LABELS : INSIDE,
    });
    scores?.forEach((score, seat) => {
      poster.write(signed(score), middleOf(seat), y, { size: 28, bold: true, colour: colourOf(score), width: column });
    });
  });
}
