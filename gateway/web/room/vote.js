/** The vote to dissolve a room. Play goes on meanwhile, so its dialog can be put aside. */

import { closeDialog, openDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { clock, tr } from "../core/i18n.js";
import { avatar, mark } from "../core/widgets.js";

/** @import {Vote} from "../core/types.js" */
/** @import {Room} from "./room.js" */

export class Voting {
  /** The open vote, which has been shown. @type {Vote | null} */
  #vote = null;

  /** @param {Room} room */
  constructor(room) {
    this.room = room;
  }

  update() {
    const before = this.#vote;
    this.#vote = this.room.closed ? null : this.room.state.vote;
    if (this.#vote && this.#vote.id !== before?.id) this.#show();
    if (this.#vote || !before) return;
    closeDialog("vote");
    if (!this.room.closed) toast(tr("有人拒绝解散，牌局继续", "The vote failed, and play goes on"));
  }

  reminder() {
    return (
      this.#vote &&
      h("button.button.red.small", { "data-act": "vote", onclick: () => this.#show() }, tr("解散投票", "Vote"))
    );
  }

  #show() {
    openDialog("vote", () => {
      const vote = /** @type {Vote} */ (this.#vote);
      const { seats, you } = this.room.state;
      /** @param {boolean} agree */
      const answer = (agree) => ({
        "data-act": agree ? "agree" : "refuse",
        onclick: () => this.room.command({ t: "vote", vote: vote.id, agree }),
      });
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
          h(
            "ul.sitters",
            null,
            seats.map(
              (who, seat) => who && h("li", null, avatar(who), h("bdi.name", null, who.name), this.#answer(vote, seat)),
            ),
          ),
          h(
            "p.note",
            null,
            tr("倒计时结束仍未表态，视为同意。", "Whoever has not answered when their time runs out agrees."),
          ),
        ),
        footer: vote.answers[you] === null && [
          h("button.button.red", answer(false), tr("拒绝", "Refuse")),
          h("button.button.green", answer(true), tr("同意", "Agree")),
        ],
      };
    });
  }

  /** @param {Vote} vote @param {number} seat */
  #answer({ answers, deadlines }, seat) {
    if (answers[seat] !== null)
      return answers[seat] ? mark(tr("同意", "Agrees"), "green") : mark(tr("拒绝", "Refuses"), "red");
    const deadline = deadlines[seat];
    return mark(deadline ? clock(deadline - this.room.socket.now()) : tr("等待", "Waiting"));
  }
}
