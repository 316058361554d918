/** Every action is confirmed in a dialog that says what it will do, and that shows a refusal in place. */

import { redraw } from "../app/screen.js";
import { openDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { choiceRow } from "../core/widgets.js";
import { canRepeat, isSame, newAction, outcomeToCome, send, unsettled } from "./unsettled.js";
import { inDialog, inWords, onlyTheEarlier, tellLate } from "./unsettled-notes.js";

/** @import {Refused} from "../core/api.js" */
/** @import {Child, Props} from "../core/dom.js" */
/** @import {Outcome, Try} from "./unsettled.js" */

/**
 * @typedef {object} Field
 * @property {string} name its key in the body
 * @property {string} label
 * @property {Props} [input] the attributes of its <input>
 * @property {{value: any, label: Child}[]} [choices] instead of an input. The first is the default
 * @property {any} [initial] its value when the dialog opens
 */

/**
 * @param {string} name
 * @param {object} action
 * @param {string} action.title
 * @param {Child | (() => Child)} action.says what will happen
 * @param {(refusal?: Refused) => Child} [action.shows] more than fits in a sentence
 * @param {string} action.yes
 * @param {string} action.path
 * @param {boolean} [action.danger]
 * @param {Field[]} [action.fields]
 * @param {(values: Record<string, any>) => object} [action.body] by default the fields' values
 * @param {(refusal: Refused) => Child} [action.advice] what to do about a refusal
 * @param {(answer: any) => string | undefined} action.done a note for the operator
 */
export function ask(name, { title, says, shows, yes, path, danger, fields = [], body = (all) => all, advice, done }) {
  const values = Object.fromEntries(
    fields.map((field) => [field.name, field.initial ?? (field.choices ? field.choices[0].value : "")]),
  );
  let action = unsettled().find((each) => each.path === path && canRepeat(each)) ?? newAction(path);
  /** Only the operator knows whether this dialog repeats that action or is meant as another, so it must ask. */
  let inherited = action.tries.length > 0;
  let [problem, notice, busy, open] = ["", "", false, true];
  /** @type {Refused | undefined} */
  let refusal;

  /** @param {import("./unsettled.js").Action} other */
  const isInDoubt = (other) => other.key === action.key && canRepeat(other);

  const startAfresh = () => {
    inDialog.delete(action.key);
    [action, inherited] = [newAction(path), false];
    if (open) inDialog.add(action.key);
  };

  /** @param {Outcome} outcome @param {Try} wanted @param {Try[]} earlier the tries that were in doubt */
  const show = (outcome, wanted, earlier) => {
    busy = false;
    if ("answer" in outcome) {
      const note = done(outcome.answer);
      const isEarlier = earlier.some((each) => isSame(each, outcome.done));
      const dropped =
        earlier.length > 0 && !isEarlier && tr("先前的请求没有生效", "The earlier request took no effect");
      if (outcome.done !== wanted) notice = onlyTheEarlier(outcome.done);
      else if (inherited && isEarlier) notice = tookEffect(wanted);
      else dialog.close();
      if (note || dropped) toast([note, dropped].filter(Boolean).join(tr("。", ". ")));
    } else ({ problem, refusal } = outcome);
    if ("answer" in outcome || !action.tries.length) startAfresh();
    dialog.redraw();
    // On a phone, a long dialog would hide its outcome.
    document.getElementById(`form-${name}`)?.lastElementChild?.scrollIntoView({ block: "nearest" });
  };

  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (busy) return;
    if (!action.tries.length || !canRepeat(action)) startAfresh();
    const [wanted, earlier] = [{ title, body: body(values) }, action.tries];
    [busy, problem, notice, refusal] = [true, "", "", undefined];
    const sending = send(action, wanted);
    dialog.redraw();
    const outcome = await sending;
    if (open) show(outcome, wanted, earlier);
    else tellLate(action, wanted, outcome, done);
  };

  /** Its first dialog was closed, and that one's `onsubmit` tells the page. @param {Promise<Outcome>} sending */
  const awaitEarlier = async (sending) => {
    busy = true;
    const outcome = await sending;
    busy = false;
    if ("answer" in outcome) notice = tookEffect(outcome.done);
    else ({ problem, refusal } = outcome);
    if ("answer" in outcome || (outcome.known && !unsettled().some(isInDoubt))) startAfresh();
    dialog.redraw();
  };

  /** @param {Field} field @param {number} index */
  const control = ({ name, label, input, choices, initial }, index) => {
    /** @param {unknown} value */
    const set = (value) => {
      values[name] = value;
      dialog.redraw();
    };
    if (choices) return choiceRow(name, label, choices, values[name], set);
    const oninput = (/** @type {Event} */ event) => set(/** @type {HTMLInputElement} */ (event.target).value);
    const props = {
      name,
      autocomplete: "off",
      autofocus: index === 0,
      value: initial && values[name],
      oninput,
      readonly: busy,
      ...input,
    };
    return h("label.field", { key: name }, h("span.field-label", null, label), h("input.input", props));
  };

  const doubt = () => {
    const tried = action.tries.map(inWords).join("; ");
    if (busy)
      return tr(
        `已发出（${tried}），无法取消。关闭后结果会显示在页面上。`,
        `Sent (${tried}), and too late to cancel. If you close this, the page will show the outcome.`,
      );
    return tr(
      `不知道先前的请求（${tried}）是否已生效。现在确认是安全的：它和这一次只会有一个生效。`,
      `An earlier request (${tried}) may or may not have taken effect. It is safe to confirm: only one of the two will count.`,
    );
  };

  /** @param {import("../core/dialog.js").Dialog} dialog */
  const draw = ({ close }) => {
    const sent = action.tries.length > 0;
    const confirm = { class: danger ? "red" : "primary", form: `form-${name}`, disabled: busy, "data-act": "confirm" };
    const advised = refusal && advice?.(refusal);
    const further = tr("再次确认会另外执行一次。", " Confirm again only to do this as well.");
    return {
      title,
      body: h(
        "form.stack",
        { id: `form-${name}`, onsubmit },
        h("p", null, typeof says === "function" ? says() : says),
        shows && h("div.stack", { key: "shows" }, shows(refusal)),
        fields.map(control),
        problem && h("p.problem", { role: "alert" }, problem),
        advised && h("p.caution.is-warning", { key: "advice", "data-note": "advice" }, advised),
        sent && h("p.caution.is-warning", { role: "status", "data-note": busy ? "sending" : "doubt" }, doubt()),
        notice && h("p.caution.is-notice", { role: "status", "data-note": "settled" }, notice, further),
      ),
      footer: [
        h(
          "button.button",
          { onclick: close, "data-act": "cancel" },
          sent || notice ? tr("关闭", "Close") : tr("取消", "Cancel"),
        ),
        h("button.button", confirm, yes),
      ],
    };
  };

  const onClose = () => {
    open = false;
    inDialog.delete(action.key);
    redraw();
  };
  const sending = outcomeToCome(action);
  if (sending) awaitEarlier(sending);
  const dialog = openDialog(name, draw, { onClose });
  inDialog.add(action.key);
}

/** @param {Try} earlier */
const tookEffect = (earlier) =>
  tr(
    `先前的请求（${inWords(earlier)}）已生效，且只有一次。`,
    `The earlier request (${inWords(earlier)}) has taken effect, once.`,
  );

/** @param {string} [whoReads] makes it required @returns {Field} */
export function reasonField(whoReads) {
  const input = { required: Boolean(whoReads), maxlength: 200, placeholder: whoReads ?? tr("可不填", "Optional") };
  return { name: "reason", label: tr("原因", "Reason"), input };
}
