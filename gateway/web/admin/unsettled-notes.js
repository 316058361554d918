/** On every page: the actions that are under way, in doubt, or failed after their dialog had closed. */

import { redraw } from "../app/screen.js";
import { toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { signed, tr } from "../core/i18n.js";
import { canRepeat, forget, keep, outcomeToCome, send, tellerOf, unsettled } from "./unsettled.js";
import { moment } from "./words.js";

/** @import {Action, Done, Outcome, Try} from "./unsettled.js" */

/** The keys of those that an open dialog tells of. @type {Set<string>} */
export const inDialog = new Set();

/** @param {Try} tried */
export function inWords({ title, body }) {
  return [title, body.amount && signed(body.amount), body.name, body.external_id, body.text, body.reason]
    .filter(Boolean)
    .join(" · ");
}

/** With no dialog to show it. @param {Action} action @param {Try} wanted @param {Outcome} outcome @param {Done} [done] */
export function tellLate(action, wanted, outcome, done) {
  if ("answer" in outcome) {
    const note = done?.(outcome.answer);
    toast([tr("已生效：", "Done: ") + inWords(outcome.done), note].filter(Boolean).join(tr("。", ". ")));
    if (outcome.done !== wanted) keepRefusal(action, wanted, onlyTheEarlier(outcome.done));
  } else if (outcome.known && !action.tries.length) keepRefusal(action, wanted, outcome.problem);
  else toast(outcome.problem);
  redraw();
}

/** @param {Try} earlier */
export const onlyTheEarlier = (earlier) =>
  tr(
    `先前的请求（${inWords(earlier)}）已经生效，所以这一次没有执行。`,
    `The earlier request (${inWords(earlier)}) had taken effect, so this one was not made.`,
  );

/** @param {Action} action @param {Try} wanted @param {string} refusal */
const keepRefusal = (action, wanted, refusal) => keep({ ...action, tries: [wanted], refusal });

export const unsettledNotes = () => unsettled().map((action) => !inDialog.has(action.key) && noteOf(action));

/** @param {Action} action */
function noteOf(action) {
  const wanted = action.tries[action.tries.length - 1];
  const state = action.refusal ? "failed" : outcomeToCome(action) ? "sending" : "unknown";
  const repeat = async () => {
    const sending = send(action, wanted);
    redraw();
    tellLate(action, wanted, await sending, tellerOf(action));
  };
  const dismiss = () => {
    forget(action);
    redraw();
  };
  const words = {
    failed: tr("没有生效：", "It failed: ") + action.refusal,
    sending: tr("已发出，正在等待答复。", "Sent, and waiting for the answer."),
    unknown: canRepeat(action)
      ? tr(
          "不知道是否已生效。可以重发，最多只生效一次。",
          "It may or may not have taken effect. Sent again, it counts only once.",
        )
      : tr("不知道是否已生效，请查看操作记录。", "It may or may not have taken effect: see the audit log."),
  }[state];
  const again = h("button.button.small.primary", { "data-act": "repeat", onclick: repeat }, tr("重发", "Send again"));
  const label = state === "failed" ? tr("知道了", "OK") : tr("已核对，不再提醒", "I have checked");
  const tone = { failed: "is-critical", sending: "is-notice", unknown: "is-warning" }[state];
  return h(
    "section.caution.unsettled",
    { key: action.key, class: tone, role: "status", "data-unsettled": state },
    h("p", null, h("a", { href: action.page || "#/" }, inWords(wanted)), ` (${moment(action.at)}) `, words),
    state === "unknown" && canRepeat(action) && again,
    state !== "sending" && h("button.button.small", { "data-act": "dismiss", onclick: dismiss }, label),
  );
}
