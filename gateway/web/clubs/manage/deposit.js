/** Putting cards into a fund, once. A deposit keeps its Idempotency-Key, through reloads, until its outcome is known. */

import { session } from "../../app/session.js";
import { post, Refused, randomId } from "../../core/api.js";
import { confirmed, redrawDialogs, toast } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { recall, remember } from "../../core/storage.js";
import { refreshAll } from "../../hosting/live.js";
import { named, smallButton } from "../../hosting/parts.js";
import { roomCards } from "../../lobby/terms.js";
import { form, typed, wholeNumber } from "./page.js";

/** @import {Club} from "./types.js" */
/** @typedef {{key: string, amount: number, atMs: number}} Deposit */

/** The server forgets a key after a day. */
const REPEATABLE_MS = 20 * 3600 * 1000;
/** These prove that no card has moved. Any other refusal may have come after an attempt that went through. */
const NOT_PAID = ["insufficient_cards", "club_suspended", "not_manager", "not_member", "club_not_found", "bad_request"];

export class DepositForm {
  #amount = "";
  #problem = "";
  #busy = false;
  #stored;

  /** @param {string} clubId */
  constructor(clubId) {
    this.clubId = clubId;
    this.#stored = `deposit.${session.me?.id}.${clubId}`;
  }

  /** @param {Club} club */
  view(club) {
    const unsettled = recall(this.#stored, /** @type {Deposit | null} */ (null));
    const problem = this.#problem ? h("p.problem.refusal", { role: "alert" }, this.#problem) : null;
    if (unsettled) return [this.#unsettledView(unsettled), problem];
    const label = tr("张数", "How many");
    const field = typed("amount", label, (text) => {
      [this.#amount, this.#problem] = [text, ""];
    });
    const own = tr(
      `你有${roomCards(ownCards())}。存入后不能取回。`,
      `You have ${roomCards(ownCards())}. Cards that you put in never come back out.`,
    );
    return [
      form(
        ".inline",
        () => this.#ask(club),
        // compat-ignore: without it the ordinary keyboard comes up
        h("input.input", { ...field, inputmode: "numeric", placeholder: label, value: this.#amount }),
        smallButton("deposit", tr("存入", "Put in"), null, { class: "primary" }),
      ),
      problem,
      h("p.note", null, own),
    ];
  }

  /** @param {Deposit} deposit */
  #unsettledView(deposit) {
    const cards = roomCards(deposit.amount);
    if (this.#busy) return h("p.callout", { role: "status" }, tr(`正在存入${cards}…`, `Putting in ${cards}…`));
    const repeatable = Date.now() - deposit.atMs < REPEATABLE_MS;
    const forget = async () => {
      const warning = tr(
        `这${cards}可能已经存入。再存之前，请先看下面的明细。`,
        `The ${cards} may have gone in already. Check the statement before you put in more.`,
      );
      if (!(await confirmed(warning, tr("知道了", "OK")))) return;
      this.#settle();
      await refreshAll();
    };
    return h(
      "div.callout.stack",
      { "data-unsettled": true },
      h(
        "p",
        null,
        tr(`还不确定${cards}是否已存入。`, `It is not yet known whether ${cards} went in. `),
        repeatable && tr("重试不会重复扣卡。", "Trying again cannot pay twice."),
      ),
      h(
        "div.row.card-tools",
        null,
        smallButton("forget-deposit", tr("不再重试", "Leave it"), forget),
        repeatable &&
          smallButton("retry-deposit", tr("重试", "Try again"), () => this.#pay(deposit), { class: "primary" }),
      ),
    );
  }

  /** @param {Club} club */
  async #ask(club) {
    const amount = wholeNumber(this.#amount);
    if (!amount) this.#problem = tr("请输入张数，至少1张", "Enter a whole number of cards, at least 1");
    else if (amount > ownCards())
      this.#problem = tr(`你只有${roomCards(ownCards())}可用`, `You have only ${roomCards(ownCards())}`);
    else this.#problem = "";
    if (!amount || this.#problem) return redrawDialogs();
    const question = [
      tr(`把你的${roomCards(amount)}存入 `, `Put ${roomCards(amount)} of yours into the fund of `),
      named(club),
      tr(" 的基金？", "?"),
      h(
        "b.warning",
        null,
        tr(
          "存入后永远不能取回，退出或解散亲友圈也不退。",
          "They never come back out, even if you leave or the club closes.",
        ),
      ),
    ];
    if (await confirmed(question, tr("确定存入", "Put them in")))
      await this.#pay({ key: randomId(), amount, atMs: Date.now() });
  }

  /** @param {Deposit} deposit */
  async #pay(deposit) {
    const { amount, key } = deposit;
    remember(this.#stored, deposit);
    [this.#busy, this.#problem] = [true, ""];
    redrawDialogs();
    try {
      await post(`/clubs/${this.clubId}/fund`, { amount }, key);
      this.#settle();
      toast(tr(`已存入${roomCards(amount)}`, `You put in ${roomCards(amount)}`));
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      if (NOT_PAID.includes(error.code)) remember(this.#stored, null);
      this.#problem = error.message;
    } finally {
      this.#busy = false;
      redrawDialogs();
    }
    session.refresh();
    refreshAll();
  }

  #settle() {
    remember(this.#stored, null);
    [this.#amount, this.#problem] = ["", ""];
  }
}

const ownCards = () => (session.me ? session.me.cards - session.me.held : 0);
