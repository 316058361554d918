/** A setting's row, and the plain controls that go in one. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { tag } from "../parts.js";
import { session } from "../session.js";
import { isGamePrice, settingName, valueAt, valueInWords } from "./catalogue.js";
import { controlKey, discard, edit, isOvertaken, isUnsaved, restore, shown } from "./draft.js";

/** @import {Child, Props} from "../../core/dom.js" */
/** @import {Settings} from "../types.js" */

/** @param {Event} event */
export const inputOf = (event) => /** @type {HTMLInputElement} */ (event.target);

/** A button that does not submit the settings' form. @param {string} act @param {Child} label @param {() => void} onclick */
export const formButton = (act, label, onclick) =>
  session.mayAct && h("button.button.small", { key: act, type: "button", "data-act": act, onclick }, label);

/** Its default, whether it differs from that, and the way back. @param {Settings} settings @param {string} path */
export function standing(settings, path) {
  const [changed, unsaved] = [settings.changed.includes(path), isUnsaved(settings, path)];
  const usual = isGamePrice(path)
    ? tr("通用价格", "the usual price")
    : valueInWords(path, valueAt(settings.defaults, path));
  return h(
    "div.by-default",
    null,
    h("span.note", null, tr("默认：", "Default: "), h("bdi", null, usual)),
    unsaved ? tag(tr("未保存", "Unsaved"), "warning") : changed && tag(tr("已修改", "Changed"), "notice"),
    unsaved
      ? formButton("undo", tr("撤销", "Undo"), () => discard([path]))
      : changed && formButton("restore", tr("恢复默认", "Restore"), () => restore(settings, path)),
    overtaken(settings, path),
  );
}

/** @param {Settings} settings @param {string} path */
export function overtaken(settings, path) {
  const words = tr(
    "你编辑期间，这一项被改动过。保存会覆盖那次改动。",
    "This was changed while you were editing it. Saving replaces that change.",
  );
  return isOvertaken(settings, path) && h("p.caution.is-warning", { "data-note": "overtaken" }, words);
}

/** @param {Settings} settings @param {string} path @param {Child} control @param {Child} [hint] */
export function row(settings, path, control, hint) {
  return h(
    "div.setting",
    { key: path, "data-setting": path },
    h("div.setting-name", null, h("b", null, settingName(path)), h("p.note", null, hint)),
    h("div.setting-control", null, control, standing(settings, path)),
  );
}

/** @param {Settings} settings @param {string} path */
function typing(settings, path) {
  const oninput = (/** @type {Event} */ event) => edit(settings, path, inputOf(event).value);
  const props = { name: path, "aria-label": settingName(path), autocomplete: "off", readonly: !session.mayAct };
  return { ...props, key: controlKey(path), oninput };
}

/** @param {Settings} settings @param {string} path @param {Props} [props] */
export const lineInput = (settings, path, props) =>
  h("input.input", { ...typing(settings, path), value: shown(settings, path), ...props });

/** @param {Settings} settings @param {string} path @param {number} min @param {number} max @param {Props} [props] */
export const numberInput = (settings, path, min, max, props) =>
  lineInput(settings, path, { type: "number", inputmode: "numeric", required: true, min, max, ...props });

/** @param {Settings} settings @param {string} path @param {Props} props */
export const textArea = (settings, path, props) =>
  h("textarea.input", { ...typing(settings, path), ...props }, shown(settings, path));

/** @param {Settings} settings @param {string} path @param {(on: boolean) => unknown} [valueFor] */
export function toggle(settings, path, valueFor = (on) => on) {
  const checked = Boolean(shown(settings, path));
  // Not `change`: a poll may redraw the box between the two events.
  const oninput = (/** @type {Event} */ event) => edit(settings, path, valueFor(inputOf(event).checked));
  const props = { type: "checkbox", name: path, "aria-label": settingName(path), disabled: !session.mayAct };
  return h(
    "label.on-off",
    null,
    h("input", { ...props, checked, oninput }),
    checked ? tr("开", "On") : tr("关", "Off"),
  );
}
