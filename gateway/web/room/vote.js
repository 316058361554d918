/** The vote to dissolve a room. Play goes on meanwhile, so it lives in the bar, and its dialog gives way to a turn. */

import { closeDialog, confirmed, openDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { clock, tr } from "../core/i18n.js";
import { avatar, mark } from "../core/widgets.js";
import { roomCards } from "../lobby/terms.js";
import { isHost } from "./roles.js";

/** @import {State, Vote} from "../core/types.js" */
/** @import {RoomScreen} from "./screen.js" */

export class Voting {
  /** The open vote, which has been shown. @type {Vote | null} */
  #vote = null;
  /** The player's decision, if they had one when the last state came. @type {number | null} */
  #ask = null;

  /** @param {RoomScreen} room */
  constructor(room) {
    this.room = room;
  }

  async propose() {
    const question = [tr("申请解散房间？", "Ask the table to end the match? "), costInWords(this.room.state)];
    if (await confirmed(question, tr("申请解散", "Ask to end"))) await this.room.command({ t: "dissolve" });
  }

  update() {
    const { vote, legal, ask, you, seats } = this.room.state;
    const [before, askedBefore] = [this.#vote, this.#ask];
    this.#vote = this.room.closed ? null : vote;
    this.#ask = legal.length ? ask : null;
    const changed = this.#vote?.id !== before?.id;
    if (changed || (this.#ask !== null && this.#ask !== askedBefore)) closeDialog("vote");
    if (changed && before && !this.room.closed) toast(this.#failure(before));
    // A spectator has no say, and a seat on auto-play must keep its way to take over in sight.
    if (changed && this.#vote && this.#ask === null && you >= 0 && !seats[you]?.auto) this.#show();
  }

  /** The strip over the bar. It has all that an answer needs, and covers no card. */
  reminder() {
    const vote = this.#vote;
    if (!vote) return null;
    const { seats, you } = this.room.state;
    const agreed = seats.filter((_, seat) => vote.answers[seat]).length;
    const deadline = vote.deadlines[you];
    const progress = deadline
      ? clock(deadline - this.room.socket.now())
      : tr(`${agreed}人同意`, agreed === 1 ? "1 agrees" : `${agreed} agree`);
    const mustAct = vote.answers[you] === null && this.#isStalling(you);
    return h(
      "div.vote-strip",
      { key: "vote", role: "group", "aria-label": tr("解散投票", "Vote to end the match") },
      h(
        "button.vote-about",
        { "data-act": "vote", onclick: () => this.#show() },
        h("b", null, h("bdi", null, seats[vote.by]?.name), h("span", null, tr("申请解散", "asks to end"))),
        h(
          "span",
          null,
          `${progress} · ${mustAct ? tr("先行动才能拒绝", "Act before you refuse") : briefCost(this.room.state)}`,
        ),
      ),
      this.#buttons(vote, "small"),
    );
  }

  #show() {
    openDialog("vote", () => {
      const vote = /** @type {Vote} */ (this.#vote);
      const { seats } = this.room.state;
      const sitters = seats.map(
        (who, seat) => who && h("li", null, avatar(who), h("bdi.name", null, who.name), this.#answer(vote, seat)),
      );
      return {
        title: tr("解散房间", "End the match?"),
        body: h(
          "div.stack.centred",
          null,
          h(
            "p",
            null,
            h("b", null, h("bdi", null, seats[vote.by]?.name)),
            tr(" 申请解散房间", " asks to end the match"),
          ),
          h("ul.sitters", null, sitters),
          h("p.cost", null, costInWords(this.room.state)),
          h("p.note", null, this.#note(vote)),
        ),
        footer: this.#buttons(vote),
      };
    });
  }

  /** @param {Vote} vote @param {string} [size] */
  #buttons(vote, size) {
    const { you } = this.room.state;
    /** @param {boolean} agree */
    const answer = (agree) => ({
      class: size,
      "data-act": agree ? "agree" : "refuse",
      disabled: !agree && this.#isStalling(you),
      onclick: () => this.room.command({ t: "vote", vote: vote.id, agree }),
    });
    return (
      vote.answers[you] === null && [
        h("button.button.red", answer(false), tr("拒绝", "Refuse")),
        h("button.button.green", answer(true), tr("同意", "Agree")),
      ]
    );
  }

  /** @param {Vote} vote @param {number} seat */
  #answer({ answers, deadlines }, seat) {
    if (answers[seat] !== null)
      return answers[seat] ? mark(tr("同意", "Agrees"), "green") : mark(tr("拒绝", "Refuses"), "red");
    if (this.#isStalling(seat)) return mark(tr("超时未动", "Stalling"), "gold");
    const deadline = deadlines[seat];
    return mark(deadline ? clock(deadline - this.room.socket.now()) : tr("等待", "Waiting"));
  }

  /** As far as this player may know: a seat that is asked about a claim is never named. @param {number} seat */
  #isStalling(seat) {
    const { stall, you, seats, phase, view } = this.room.state;
    const since = seat === you ? stall?.you : stall?.table;
    if (!since || since > this.room.socket.now() || seats[seat]?.bot) return false;
    return seat === you || (phase === "between" ? !seats[seat]?.ready : view.turn === seat);
  }

  /** @param {Vote} vote */
  #note({ answers }) {
    const { stall, you, seats, phase } = this.room.state;
    const stallers = seats.flatMap((_, seat) => (this.#isStalling(seat) ? [seat] : []));
    if (stallers.includes(you) && answers[you] === null)
      return phase === "between"
        ? tr("大家等你准备太久了，视为同意。准备后才能拒绝。", "You count as agreeing until you get ready.")
        : tr("大家等你出牌太久了，视为同意。出牌后才能拒绝。", "You count as agreeing until you make your move.");
    if (stallers.some((seat) => answers[seat] === null))
      return tr(
        "让大家等太久的玩家视为同意，行动后才能拒绝。",
        "Whoever is stalling counts as agreeing until they act.",
      );
    if (!stallers.length && stall && stall.table <= this.room.socket.now())
      return tr(
        "有人太久没做选择，视为同意。为免泄露手牌，不显示是谁。",
        "Someone is stalling over a choice, and counts as agreeing. Naming them would give their cards away.",
      );
    return tr("倒计时结束仍未表态，视为同意。", "Whoever has not answered when their time runs out agrees.");
  }

  /** @param {Vote} vote as it was last seen */
  #failure(vote) {
    const { events, seats, you } = this.room.state;
    const seat = events.find((event) => event.e === "vote_failed")?.seat ?? vote.answers.indexOf(false);
    if (you >= 0 && seat === you) return tr("你拒绝了解散，牌局继续", "You refused, and play goes on");
    const name = seats[seat]?.name ?? tr("有人", "Someone");
    return tr(`${name} 拒绝解散，牌局继续`, `${name} refused, and play goes on`);
  }
}

/** A room is free until its first hand is settled. @param {State} state */
function isFree({ hand, price }) {
  return hand === 1 || price === 0;
}

/** What dissolving now would cost this player. @param {State} state */
function briefCost(state) {
  const { pay, price, seats, you, club } = state;
  if (isFree(state)) return tr("不扣房卡", "costs nothing");
  if (club) return tr(`亲友圈付${roomCards(price)}`, `club pays ${price}`);
  if (pay === "owner" && !isHost(state)) return tr(`房主付${roomCards(price)}`, `host pays ${price}`);
  const own = pay === "owner" ? price : price / seats.length;
  if (you < 0) return tr(`每人付${roomCards(own)}`, `each pays ${own}`);
  return tr(`你付${roomCards(own)}`, `you pay ${roomCards(own)}`);
}

/** @param {State} state */
function costInWords(state) {
  const { pay, price, seats, club, phase, hand } = state;
  const scores = phase === "playing" ? tr("这一局不计分。", "This hand will not count. ") : "";
  if (price === 0) return scores + tr("不扣房卡。", "It costs no room cards.");
  if (hand === 1) return scores + tr("第一局还没打完，不扣房卡。", "No hand is finished, so it costs no room cards.");
  const share = roomCards(price / seats.length);
  const other = club ? tr("亲友圈", "the club pays") : tr("房主", "the host pays");
  const payer = isHost(state) ? tr("你", "you pay") : other;
  const paying =
    pay === "split"
      ? tr(`每人仍需支付${share}`, `each player pays ${share}`)
      : tr(`${payer}仍需支付${roomCards(price)}`, `${payer} ${roomCards(price)}`);
  return scores + tr(`已打完的成绩保留，${paying}。`, `Finished hands stand, and ${paying}: the full price.`);
}
