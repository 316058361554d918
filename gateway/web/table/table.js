/** What a table module is given to draw from, in a room and in a replay alike. */

import { closeDialog, confirmed } from "../core/dialog.js";
import { text, tr } from "../core/i18n.js";

/** @import {Child} from "../core/dom.js" */
/** @import {GameEvent, GameInFull, Move, Options, Seat} from "../core/types.js" */

/**
 * @typedef {object} TableModule what games/<id>.js exports
 * @property {(table: Table) => Child} draw
 * @property {(table: Table) => Child} summary
 * @property {() => Child} emblem
 * @property {URL} [stylesheet]
 * @property {(table: Table, move: Move) => string[]} [cardsOf]
 * @property {(card: string) => string} [nameInMove] what a move calls a card of the hand, if not by its own name
 * @property {(before: Scene | null, after: Scene) => Step[]} [steps] the frame's events, one picture after another
 * @property {(table: Table, move: Move) => boolean} [isWin] by default the verbs `hu` and `win`
 * @property {(card: string) => Child} [cardPicture] one face, for the rulebook
 * @property {object} [emptyHand] what stands in for a seat's private keys, other than `hand`, in a spectator's view
 */

/**
 * @typedef {object} Step
 * @property {any} view
 * @property {GameEvent[]} events
 * @property {number} [beat] in seconds; by default the sum of the game's `beats` for the events
 * @property {string[][]} [openHands]
 */

/**
 * @typedef {object} Scene
 * @property {any} view
 * @property {(Seat | null)[]} seats
 * @property {number} you -1 for a spectator
 * @property {Options} options
 * @property {string} [match] its id, in a room
 * @property {number} hand
 * @property {number} seq
 * @property {GameEvent[]} events
 * @property {Move[]} [legal]
 * @property {number | null} [ask]
 * @property {number} [deadline]
 * @property {number} [auto_at]
 * @property {boolean} [hints] false where the room has turned the bot's advice off
 * @property {string[][]} [openHands] every seat's cards, in a replay
 */

/**
 * @typedef {object} Host the room or the replay around a table
 * @property {() => void} redraw
 * @property {(move: Move) => Promise<unknown>} [send] undefined if the move was refused
 * @property {() => Promise<Move | undefined>} [hint]
 * @property {(command: object) => Promise<any>} [request] a command that changes nothing. It may throw `Refused`
 * @property {() => number} [now] the server's clock
 * @property {() => Child} [tools] buttons beside the hand
 * @property {() => Child} [clock] a countdown of its own, shown after the prompts
 * @property {() => Child} [controls] shown after the game's own
 * @property {(seat: number) => Child} [bubble] what a seat has just said
 */

/** @typedef {"bottom" | "right" | "top" | "left"} Place */

/** Play runs anticlockwise, so the next seat is on the right. @type {Record<number, Place[]>} */
const PLACES = { 2: ["bottom", "top"], 3: ["bottom", "right", "left"], 4: ["bottom", "right", "top", "left"] };

const WINNING_VERBS = ["hu", "win"];

export class Table {
  /** @type {any} */
  view = null;
  /** @type {Move[]} */
  legal = [];
  /** @type {GameEvent[]} */
  events = [];
  /** @type {(Seat | null)[]} */
  seats = [];
  /** @type {Options} */
  options = {};
  you = 0;
  seq = 0;
  /** The keys of the lifted cards. @type {Set<string>} */
  selected = new Set();
  /** The move that the hint button suggested for this decision. @type {Move | null} */
  hinted = null;
  /** The module's own notes, emptied at each new decision. @type {Record<string, any>} */
  draft = {};
  /** The module's own notes, emptied at each new hand. @type {Record<string, any>} */
  memory = {};
  /** A move is on its way to the server. */
  busy = false;
  /** @type {Scene | null} */
  scene = null;
  /** The queue is showing a step, and has not caught up with the newest frame. */
  playing = false;
  /** Why the player's choice went away. @type {string | null} */
  notice = null;
  /** The last move sent, and the decision that it answered. @type {{ask: Scene["ask"], move: Move} | null} */
  made = null;
  /** The player is being asked whether to pass up a win. */
  #confirming = false;

  /** @param {GameInFull & {beats?: Record<string, number>}} game @param {TableModule} module @param {Host} host */
  constructor(game, module, host) {
    this.game = game;
    this.module = module;
    this.host = host;
  }

  /** @param {Scene} scene */
  show(scene) {
    const before = this.scene;
    if (before?.hand !== scene.hand || before.you !== scene.you) {
      this.memory = {};
      this.selected.clear();
    }
    if (before?.ask !== scene.ask || !scene.legal?.length) {
      this.draft = {};
      this.hinted = null;
      if (this.#confirming) closeDialog("confirm");
    }
    const { view, legal = [], events, seats, options, you, seq } = scene;
    Object.assign(this, { scene, view, legal, events, seats, options, you, seq });
    const held = new Set(keyed(view?.hand ?? []).map(({ key }) => key));
    this.selected = new Set([...this.selected].filter((key) => held.has(key)));
  }

  get watching() {
    return this.you < 0;
  }

  get replaying() {
    return !this.host.send && !this.watching;
  }

  /** Seconds until the room answers for this seat, or null if it is on no clock. */
  get secondsLeft() {
    const deadline = this.scene?.deadline;
    return deadline && this.host.now ? Math.max(0, Math.ceil(deadline - this.host.now())) : null;
  }

  redraw() {
    this.host.redraw();
  }

  /** The game's word for an id. @param {string} id */
  word(id) {
    const found = this.game.words[id] ?? this.game.calls[id];
    return found ? text(found) : id;
  }

  /** @param {number} seat */
  name(seat) {
    return this.seats[seat]?.name ?? "";
  }

  /** @param {number} seat */
  place(seat) {
    const count = this.seats.length;
    return PLACES[count][(seat - Math.max(this.you, 0) + count) % count];
  }

  /** A seat's cards where all may see them: in a replay, or after the hand. @param {number} seat */
  openHand(seat) {
    return /** @type {string[] | null} */ ((this.scene?.openHands ?? this.view?.summary?.hands)?.[seat] ?? null);
  }

  /** The legal moves with this verb. @param {string} verb */
  moves(verb) {
    return this.legal.filter((move) => move.do === verb);
  }

  /** @param {Move} move */
  isLegal(move) {
    return this.moves(move.do).some((one) => (one.choose ? move.cards?.length === one.choose : sameMove(one, move)));
  }

  /** @param {Move} move */
  isHinted(move) {
    return this.hinted !== null && sameMove(this.hinted, move);
  }

  /** The lifted cards, in the order of the hand. */
  picked() {
    return keyed(this.view?.hand ?? []).flatMap(({ card, key }) => (this.selected.has(key) ? [card] : []));
  }

  /** Lift these cards and no others. @param {string[]} cards */
  pick(cards) {
    this.selected = new Set(keyed(cards).map(({ key }) => key));
  }

  /** Make a move. If it is refused, the reason is shown and the cards stay lifted. @param {Move} move */
  async send(move) {
    if (this.busy || !this.host.send || (this.playing && !this.legal.length)) return;
    if (this.#passesUpWin(move) && !(await this.#confirmPassingUp())) return;
    this.made = { ask: this.scene?.ask, move };
    this.notice = null;
    const lifted = [...this.selected];
    this.busy = true;
    this.redraw();
    if (await this.host.send(move)) for (const key of lifted) this.selected.delete(key);
    this.busy = false;
    this.redraw();
  }

  async hint() {
    const ask = this.scene?.ask;
    const move = this.scene?.hints === false ? this.#nextLegal() : await this.host.hint?.();
    if (move && ask === this.scene?.ask) this.suggest(move);
  }

  /** Lift a move's cards, and mark the controls that make it. @param {Move} move */
  suggest(move) {
    this.hinted = move;
    this.draft = {};
    this.pick(this.cardsOf(move));
    this.redraw();
  }

  /** The cards of the hand that a move uses. @param {Move} move */
  cardsOf(move) {
    return this.module.cardsOf?.(this, move) ?? move.cards ?? [];
  }

  /** The legal move after the hinted one, for a room that gives no advice. @returns {Move | undefined} */
  #nextLegal() {
    const moves = this.legal.map(({ choose, ...move }) =>
      choose ? { ...move, cards: this.view.hand.slice(0, choose) } : move,
    );
    return moves[(moves.findIndex((move) => this.isHinted(move)) + 1) % moves.length];
  }

  /** @param {Move} move */
  #passesUpWin(move) {
    const wins = (/** @type {Move} */ one) => this.module.isWin?.(this, one) ?? WINNING_VERBS.includes(one.do);
    return !wins(move) && this.legal.some(wins);
  }

  async #confirmPassingUp() {
    const ask = this.scene?.ask;
    this.#confirming = true;
    const question = tr("可以胡牌，确定不胡吗？", "You can win now. Pass it up?");
    const sure = await confirmed(question, tr("不胡", "Pass it up"));
    this.#confirming = false;
    return sure && ask === this.scene?.ask;
  }
}

/** Give each card a key that tells copies apart: `5p#0`, `5p#1`. @param {string[]} cards */
export function keyed(cards) {
  /** @type {Record<string, number>} */
  const copies = {};
  return cards.map((card) => {
    copies[card] = (copies[card] ?? -1) + 1;
    return { card, key: `${card}#${copies[card]}` };
  });
}

/** The order of cards and of groups does not matter. @param {Move} one @param {Move} other */
export function sameMove(one, other) {
  /** @param {string[]} cards */
  const sorted = (cards) => [...cards].sort().join();
  /** @param {Move} move */
  const spelled = (move) => [move.do, move.value, sorted(move.cards ?? []), move.groups?.map(sorted).sort().join(";")];
  return spelled(one).join("|") === spelled(other).join("|");
}
