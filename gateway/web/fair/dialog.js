/** Shows the check of a deal. */

import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { verify } from "./verify.js";
import { witnessed } from "./witness.js";

/** @import {Match} from "../core/types.js" */

/** @param {Match} match @param {number} hand */
export function showDealCheck(match, hand) {
  const record = match.hands.find(({ number }) => number === hand) ?? (match.voided?.hand === hand && match.voided);
  if (!record) return;
  const seen = witnessed(match.id, hand, match.you ?? -1);
  const bots = match.seats.flatMap((who, seat) => (who?.bot ? [seat] : []));
  const checks = Object.entries(verify(record, seen, bots));
  const fair = checks.every(([, passed]) => passed);
  /** @type {Record<string, string>} */
  const claims = {
    commitment: tr("公开的种子与承诺值相符", "The revealed seed matches the commitment"),
    deck: tr("重新洗牌，每张牌的位置都相同", "Shuffling again puts every card in the same place"),
    dealer: tr("首局定庄的抽签也出自这个种子", "The draw for first dealer follows from it too"),
    bots: tr("机器人没有参与洗牌", "The bots added nothing to the shuffle"),
    promise: tr("承诺值就是你准备前看到的那个", "The commitment is the one shown before you were ready"),
    entropy: tr("洗牌用上了你的随机数", "Your own random number went into the shuffle"),
    cards: tr("你拿到的正是这副牌", "You were dealt those very cards"),
  };
  const limits = tr(
    "这能证明牌序在发牌时已定，且不由服务器单方决定；不能证明运营方没有看牌或与人串通。",
    "This shows that the deck was fixed at the deal, and not by the server alone. It cannot show that the operator did not look, or help a player.",
  );
  const unseen = tr(
    "这台设备没有参与这一局，只能核对服务器的记录。",
    "This device did not see the deal, so only the server's record is checked.",
  );
  /** @param {string} label @param {string | null} value */
  const figure = (label, value) => [h("dt", null, h("bdi", null, label)), h("dd.code", null, value ?? "–")];
  const draw = () => ({
    title: tr(`第${hand}局 · 验证发牌`, `Hand ${hand} · Deal check`),
    body: h(
      "div.stack",
      null,
      h(
        "p.verdict",
        { class: fair ? "passed" : "failed" },
        icon(fair ? "shield" : "warning"),
        fair ? tr("验证通过", "The deal checks out") : tr("验证未通过", "The check failed"),
      ),
      h(
        "ul.checks",
        null,
        checks.map(([check, passed]) =>
          h(
            "li",
            { class: passed ? "passed" : "failed", "data-check": check },
            icon(passed ? "check" : "close"),
            h("span.unseen", null, passed ? tr("是：", "Yes: ") : tr("否：", "No: ")),
            claims[check],
          ),
        ),
      ),
      h("p.note", null, seen ? limits : unseen),
      h(
        "details.figures",
        null,
        h("summary", null, tr("查看数据", "The numbers")),
        h(
          "dl",
          null,
          figure(tr("承诺值", "Commitment"), record.commitment),
          figure(tr("种子", "Seed"), record.seed),
          record.entropy.map((entropy, seat) => figure(match.seats[seat]?.name ?? "", entropy)),
        ),
      ),
    ),
  });
  openDialog("deal-check", draw, { address: `check=${hand}` });
}
