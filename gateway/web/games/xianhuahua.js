/** The table of 陕西掀花花. Its view is described in docs/games/protocol/xianhuahua.md. */

import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { term } from "../rulebook/term.js";
import { chip, frame, stamp } from "../table/frame.js";
import { cardButton, sweeping } from "../table/hand.js";
import { shown } from "../table/motion.js";
import { actionButton, moveButton } from "../table/pickers.js";
import { keyed } from "../table/table.js";
import { CLAIMABLE, ENOUGH, face, longFace } from "./xianhuahua/cards.js";
import { commentary } from "./xianhuahua/commentary.js";
import { showRecord } from "./xianhuahua/record.js";
import { seatParts } from "./xianhuahua/seats.js";

/** @import {Table} from "../table/table.js" */
/** @import {View} from "./xianhuahua/cards.js" */

export { steps } from "./xianhuahua/steps.js";
export { summary } from "./xianhuahua/summary.js";
export const stylesheet = new URL("./xianhuahua.css", import.meta.url);
export const emptyHand = { groups: [], discards: [] };

/** More cards than this lie in two rows on an upright phone. */
const MOST_IN_A_NARROW_ROW = 8;

export function emblem() {
  return ["8", "K", "10"].map(cardPicture);
}

/** @param {string} card */
export function cardPicture(card) {
  return h("span.emblem-huahua", null, longFace(card));
}

/** @param {Table} table */
export function draw(table) {
  /** @type {View} */
  const view = table.view;
  const drawn = table.events.some((event) => event.say === "draw");
  return frame(table, {
    info: [
      chip(term(table, "claimed", tr("已占", "Won")), `${view.total} / ${CLAIMABLE}`),
      chip(tr("记录", "Record"), undefined, () => showRecord(table)),
      view.discards.length > 0 && chip(tr("我紧的牌", "Shed"), view.discards.length, () => showRecord(table)),
    ],
    seat: (seat) => seatParts(table, seat),
    middle: commentary(table),
    prompts: prompts(table),
    actions: actions(table),
    hand: ownGroups(table),
    effect: drawn && stamp(table, table.word("draw")),
  });
}

/** @param {Table} table */
function prompts(table) {
  /** @type {View} */
  const { phase, total, prompts = [] } = table.view;
  const lifted = table.picked().length;
  const words = prompts.map((id) => term(table, id));
  const [discard] = table.moves("discard");
  if (discard)
    return [term(table, "discard", `${table.word(`discard_${discard.choose}`)} (${lifted}/${discard.choose})`)];
  if (!table.legal.length && phase === "squeeze" && !table.playing)
    return [
      term(
        table,
        "squeeze",
        table.watching
          ? tr("等待紧牌", "Waiting for the discards")
          : tr("等待其他玩家紧牌", "Waiting for the others to discard"),
      ),
    ];
  if (!table.legal.length) return phase === "grab" ? [tr("等待开局", "Waiting for play to begin")] : words;
  if (phase === "grab") return [term(table, "grab", tr("这手牌可以抢赐", "You may grab with this hand"))];
  if (phase === "offer") return [term(table, ["fold", "lift"], stakesOfLifting(table))];
  if (phase === "follow") return [term(table, "must_beat", tr("吃得起就要吃", "You must beat it"))];
  const room = CLAIMABLE - total;
  if (lifted > room) return [term(table, "over_cap", tr(`超过占牌上限：最多出${room}张`, `Lead at most ${room}`))];
  if (words.length) return words;
  return table.moves("fold").length
    ? [term(table, ["lead", "fold"], tr("你先出，或扣牌提议结算", "Lead, or fold to settle now"))]
    : [term(table, "lead", tr("请出牌", "Your lead"))];
}

/** @param {Table} table */
function stakesOfLifting(table) {
  const short = ENOUGH - table.view.claimed[table.you];
  if (short <= 0) return tr("你已够牌：扣是同意，掀是接着打", "You have enough. Fold agrees; lift plays on");
  return tr(`扣是同意；掀了要再占${short}张才够牌`, `Fold agrees; lift if you can win ${short} more`);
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
      "--cards": Math.max(hand.length, 1),
      "--groups": groups.length,
      "--longer-half": Math.max(halves[0].length, halves[1].length, 1),
    },
    "data-shown": table.view.summary && shown(table.you, hand),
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
