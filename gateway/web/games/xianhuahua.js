/** The table of 陕西掀花花. Its view is described in docs/games/xianhuahua.md. */

import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { mark } from "../core/widgets.js";
import { calls } from "../table/calls.js";
import { backs, chip, frame, spoken } from "../table/frame.js";
import { cardButton, sweeping } from "../table/hand.js";
import { actionButton, moveButton } from "../table/pickers.js";
import { section } from "../table/summary.js";
import { keyed } from "../table/table.js";
import { face, longFace, longRow, shortRow } from "./xianhuahua/cards.js";

/** @import {Child} from "../core/dom.js" */
/** @import {Table} from "../table/table.js" */
/** @import {View} from "./xianhuahua/cards.js" */

export { summary } from "./xianhuahua/summary.js";
export const stylesheet = new URL("./xianhuahua.css", import.meta.url);

const SEAT_CALLS = ["grab", "lift", "squeeze", "goupai", "ci"];
const CLAIMABLE = 16;
/** More cards than this lie in two rows on an upright phone. */
const MOST_IN_A_NARROW_ROW = 8;

export function emblem() {
  return ["8", "K", "10"].map((card) => h("span.emblem-huahua", null, longFace(card)));
}

/** @param {Table} table */
export function draw(table) {
  /** @type {View} */
  const view = table.view;
  return frame(table, {
    info: [
      chip(tr("已占", "Claimed"), `${view.total} / ${CLAIMABLE}`),
      chip(tr("本局记录", "Record"), undefined, () => showRecord(table)),
      view.discards.length > 0 && chip(tr("我紧的牌", "My discards"), view.discards.length, () => showRecord(table)),
    ],
    seat: (seat) => ({ marks: marks(table, seat), held: held(table, seat), front: front(table, seat) }),
    prompts: prompts(table),
    actions: actions(table),
    hand: ownGroups(table),
  });
}

/** @param {Table} table @param {number} seat */
function marks(table, seat) {
  /** @type {View} */
  const { claimed, marks, lifts = [], squeezes = [] } = table.view;
  /** @param {string} word @param {unknown[]} times @param {"red" | "blue" | "green"} tone */
  const tally = (word, { length }, tone) => length > 0 && mark(length > 1 ? `${word}×${length}` : word, tone);
  const standing = marks[seat] ? ` ${table.word(marks[seat])}` : "";
  return [
    mark(tr(`占${claimed[seat]}`, `Won ${claimed[seat]}`) + standing, standing ? "gold" : "grey"),
    tally(
      tr("掀", "Lift"),
      lifts.filter((lift) => lift.seat === seat),
      "red",
    ),
    tally(
      tr("被掀", "Lifted"),
      lifts.filter((lift) => lift.against === seat),
      "blue",
    ),
    tally(
      tr("紧", "Squeeze"),
      squeezes.filter((by) => by === seat),
      "green",
    ),
    calls(table, seat, SEAT_CALLS),
  ];
}

/** @param {Table} table @param {number} seat */
function held(table, seat) {
  /** @type {View} */
  const { counts, claimed_plays } = table.view;
  const open = table.openHand(seat);
  const plays = claimed_plays[seat].map((play) => shortRow(table, play));
  return [
    seat !== table.you && (open ? h("div.open-hand", null, shortRow(table, open)) : backs(counts[seat])),
    plays.length > 0 && h("div.plays.won", { role: "group", "aria-label": table.word("claim") }, plays),
  ];
}

/** What the seat did last: its cut, its fold, or its part in the trick. @param {Table} table @param {number} seat */
function front(table, seat) {
  /** @type {View} */
  const { phase, cut, dealer, trick, folded, to_discard } = table.view;
  if (to_discard?.[seat]) return spoken(tr(`紧${to_discard[seat]}张`, `Discards ${to_discard[seat]}`));
  if (folded?.includes(seat)) return spoken(table.word("fold"), "gold");
  if (cut && !trick.length) {
    const label = seat === dealer ? mark(tr("点大坐庄", "Cuts highest"), "gold") : mark(tr("定庄", "Cut"));
    return h("div.play", { key: "cut" }, longRow(table, [cut[seat]]), label);
  }
  const turns = trick.filter((turn) => turn.seat === seat);
  const play = turns.filter((turn) => turn.cards?.length).at(-1);
  const skipped = turns.length > 0 && play !== turns.at(-1);
  if (!play?.cards) return skipped && spoken(table.word("skip"));
  const best = play === trick.filter((turn) => turn.cards?.length).at(-1);
  return h(
    "div.play",
    { key: `${trick.indexOf(play)} ${play.cards}`, class: !best && "beaten" },
    longRow(table, play.cards),
    skipped && mark(table.word("skip")),
    best && phase !== "follow" && mark(table.word("claim"), "gold"),
  );
}

/** @param {Table} table */
function prompts(table) {
  /** @type {View} */
  const { phase, total, folded = [], prompts = [] } = table.view;
  const lifted = table.picked().length;
  const words = prompts.map((id) => table.word(id));
  const [discard] = table.moves("discard");
  if (discard) return [`${words.at(-1)} (${lifted}/${discard.choose})`];
  if (!table.legal.length) return phase === "grab" ? [tr("等待开局", "Waiting for play to begin")] : words;
  if (phase === "grab") return [tr("这手牌可以抢赐", "You may grab with this hand")];
  if (phase === "offer") return [tr(`${table.name(folded[0])}扣牌了`, `${table.name(folded[0])} folds`)];
  if (phase === "follow") return [tr("吃得起就要吃", "You must beat it")];
  if (lifted > CLAIMABLE - total) return [table.word("over_cap")];
  return words.length ? words : [tr("请出牌", "Your lead")];
}

/** @param {Table} table */
function actions(table) {
  const cards = table.picked();
  /** @param {string} verb @param {"primary" | "green" | "red" | "plain"} tone */
  const button = (verb, tone) => table.moves(verb).map((move) => moveButton(table, table.word(verb), move, { tone }));
  const play = { do: "play", cards };
  // Any lifted cards may be sent, so that the server says what is wrong with them.
  const playLook = { disabled: !cards.length, hinted: table.isHinted(play) };
  return [
    button("decline", "green"),
    button("grab", "red"),
    button("fold", "green"),
    button("lift", "red"),
    button("squeeze", "plain"),
    table.moves("discard").length > 0 && moveButton(table, table.word("discard"), { do: "discard", cards }),
    table.moves("play").length > 0 && actionButton("play", table.word("play"), () => table.send(play), playLook),
  ];
}

/** The hand in its groups, in two halves that an upright phone lays one above the other. @param {Table} table */
function ownGroups(table) {
  /** @type {View} */
  const { hand, groups, phase } = table.view;
  const playable = new Set(table.moves("play").flatMap((move) => move.cards ?? []));
  const rules = {
    face: (/** @type {string} */ card) => face(table, card),
    dimmed: (/** @type {string} */ card) => phase === "follow" && playable.size > 0 && !playable.has(card),
  };
  if (table.hinted && !table.draft.hintPlaced) liftHintedGroup(table);
  const buttons = keyed(hand).map((one, index) => cardButton(table, one, rules, index));
  /** @type {HTMLElement[][]} */
  const halves = [[], []];
  for (const { length } of groups) {
    const upper = hand.length <= MOST_IN_A_NARROW_ROW || halves[0].length + length / 2 <= hand.length / 2;
    const group = buttons.splice(0, length);
    group[0].classList.add("opens-group");
    halves[upper && !halves[1].length ? 0 : 1].push(...group);
  }
  // One parent holds them all, so that no card is dealt anew when it changes rows.
  const props = {
    role: "group",
    "aria-label": tr("你的手牌", "Your cards"),
    style: {
      "--cards": hand.length,
      "--groups": groups.length,
      "--longer-half": Math.max(halves[0].length, halves[1].length),
    },
    ...sweeping(table, rules),
  };
  return h("div.spread", props, halves[0], halves[1].length > 0 && h("i.row-break"), halves[1]);
}

/** Where a hint is one of the groups, lift that group and not other copies of its cards. @param {Table} table */
function liftHintedGroup(table) {
  /** @type {View} */
  const { hand, groups } = table.view;
  const keys = keyed(hand).map(({ key }) => key);
  for (const cards of groups) {
    const ownKeys = keys.splice(0, cards.length);
    if (table.isHinted({ do: "play", cards })) table.selected = new Set(ownKeys);
  }
  table.draft.hintPlaced = true;
}

/** @param {Table} table */
function showRecord(table) {
  openDialog("record", () => {
    /** @type {View} */
    const { trick, beaten, discards, cut = [], lifts = [], squeezes = [] } = table.view;
    /** @param {number} seat @param {Child} deed */
    const line = (seat, deed) => h("li", null, h("bdi.name", null, table.name(seat)), deed);
    /** @param {string} heading @param {Child[]} lines */
    const log = (heading, lines) => lines.length > 0 && section(heading, h("ol.log", null, lines));
    const parts = [
      discards.length > 0 && section(tr("我紧的牌", "My discards"), shortRow(table, discards)),
      log(
        tr("这一轮", "The latest trick"),
        trick.map(({ seat, cards = [] }) => line(seat, shortRow(table, cards) || table.word("skip"))),
      ),
      beaten.length > 0 && section(tr("被吃掉的牌", "Beaten cards"), shortRow(table, beaten)),
      log(
        table.word("lift"),
        lifts.map(({ seat, against }) => line(seat, tr(`掀了${table.name(against)}`, `lifted ${table.name(against)}`))),
      ),
      log(
        table.word("squeeze"),
        squeezes.map((seat) => line(seat, null)),
      ),
      log(
        tr("定庄", "The cut"),
        cut.map((card, seat) => line(seat, shortRow(table, [card]))),
      ),
    ];
    const body = parts.some(Boolean) ? parts : h("p.lead", null, tr("还没有人出牌", "Nothing has been played yet"));
    return { title: tr("本局记录", "This hand so far"), body: h("div.stack.xianhuahua-record", null, body) };
  });
}
