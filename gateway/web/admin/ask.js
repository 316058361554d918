/** Every action is confirmed in a dialog that says what it will do, and that shows a refusal in place. */

import { post, Refused } from "../core/api.js";
import { openDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { choiceRow } from "../core/widgets.js";
import { reloadAll } from "./loading.js";

/** @import {Child, Props} from "../core/dom.js" */

/**
 * @typedef {object} Field
 * @property {string} name its key in the body
 * @property {string} label
 * @property {Props} [input] the attributes of its <input>
 * @property {{value: any, label: Child}[]} [choices] instead of an input. The first is the default
 */

/**
 * @param {string} name
 * @param {object} action
 * @param {string} action.title
 * @param {Child} action.says what will happen
 * @param {string} action.yes
 * @param {string} action.path
 * @param {boolean} [action.danger]
 * @param {Field[]} [action.fields]
 * @param {(values: Record<string, any>) => object} [action.body] by default the fields' values
 * @param {(answer: any) => string | undefined} action.done a note for the operator
 */
export function ask(name, { title, says, yes, path, danger, fields = [], body = (values) => values, done }) {
  const values = Object.fromEntries(fields.map((field) => [field.name, field.choices ? field.choices[0].value : ""]));
  let problem = "";
  let busy = false;

  /** @param {Event} event */
  const onsubmit = async (event) => {
    event.preventDefault();
    if (busy) return;
    [busy, problem] = [true, ""];
    dialog.redraw();
    try {
      const answer = await post(path, body(values));
      dialog.close();
      const note = done(answer);
      if (note) toast(note);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      const unknown = tr(
        "。它可能已经生效，重试前请先看操作记录。",
        ". It may have taken effect: see the audit log first.",
      );
      problem = error.message + (["network", "unavailable"].includes(error.code) ? unknown : "");
    }
    busy = false;
    reloadAll();
  };

  /** @param {Field} field @param {number} index */
  const control = ({ name, label, input, choices }, index) => {
    /** @param {unknown} value */
    const set = (value) => {
      values[name] = value;
      dialog.redraw();
    };
    if (choices) return choiceRow(name, label, choices, values[name], set);
    const oninput = (/** @type {Event} */ event) => set(/** @type {HTMLInputElement} */ (event.target).value);
    const props = { name, autocomplete: "off", autofocus: index === 0, oninput, ...input };
    return h("label.field", { key: name }, h("span.field-label", null, label), h("input.input", props));
  };

  const dialog = openDialog(name, ({ close }) => ({
    title,
    body: h(
      "form.stack",
      { id: `form-${name}`, onsubmit },
      h("p", null, says),
      fields.map(control),
      problem && h("p.problem", { role: "alert" }, problem),
    ),
    footer: [
      h("button.button", { onclick: close }, tr("取消", "Cancel")),
      h(
        "button.button",
        { class: danger ? "red" : "primary", form: `form-${name}`, disabled: busy, "data-act": "confirm" },
        yes,
      ),
    ],
  }));
}

/** @param {string} [whoReads] makes it required @returns {Field} */
export function reasonField(whoReads) {
  const input = { required: Boolean(whoReads), maxlength: 200, placeholder: whoReads ?? tr("可不填", "Optional") };
  return { name: "reason", label: tr("原因", "Reason"), input };
}
