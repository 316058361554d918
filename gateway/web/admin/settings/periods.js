/** The settings that have times, which are typed in the site's zone wherever the operator is. */

import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { feed } from "../feed.js";
import { tag } from "../parts.js";
import { session } from "../session.js";
import { dayAndTime } from "../words.js";
import { formButton, inputOf, row, toggle } from "./controls.js";
import { controlKey, edit, shown } from "./draft.js";

/** @import {Period, Settings} from "../types.js" */
/** @typedef {Period & {text?: string, id?: number, typed?: {from?: string, until?: string}}} Timed */

const MOST_NOTICES = 10;

/** @param {number} at */
const wallClock = (at) => dayAndTime(at).join("T");

/** Null while a year is half typed, which the form does not submit. @param {string} local as in 2026-12-31T20:00 */
function unixSeconds(local) {
  const asUtc = Date.parse(`${local}Z`) / 1000;
  if (!(asUtc >= 0 && asUtc < 1e11)) return null;
  /** @param {number} at */
  const offset = (at) => Date.parse(`${wallClock(at)}Z`) / 1000 - at;
  // The first guess may lie across a change of the clocks.
  return asUtc - offset(asUtc - offset(asUtc));
}

/** @param {Timed} period @param {(period: Timed) => void} set */
function times(period, set) {
  /** @param {"from" | "until"} end @param {string} label */
  const time = (end, label) => {
    const at = period[end];
    const value = period.typed?.[end] ?? (at === null ? "" : wallClock(at).slice(0, -3));
    const oninput = (/** @type {Event} */ event) => {
      const local = inputOf(event).value;
      set({ ...period, [end]: unixSeconds(local), typed: { ...period.typed, [end]: local } });
    };
    const props = { type: "datetime-local", name: end, min: "1970-01-01T00:00", max: "2999-12-30T00:00" };
    const input = h("input.input", { ...props, value, oninput, readonly: !session.mayAct });
    return h("label", null, h("span.note", null, label), input);
  };
  return h("div.times", null, time("from", tr("开始", "From")), time("until", tr("结束", "Until")));
}

/** @param {Period} period */
function phase({ from, until }) {
  if (from !== null && until !== null && until <= from)
    return tag(tr("结束须晚于开始", "Must end after it starts"), "critical");
  if (until !== null && until <= feed.now) return tag(tr("已过期", "Over"));
  return from !== null && from > feed.now ? tag(tr("未开始", "Scheduled"), "notice") : tag(tr("当前时段", "Now"), "ok");
}

const inZone = () =>
  tr(`时间按 ${session.timeZone}，两端都可以不填。`, `Times are in ${session.timeZone}, and either may be left empty.`);

/** @param {Settings} settings */
export function freePeriodRow(settings) {
  const path = "free_period";
  const period = shown(settings, path);
  const onOrOff = toggle(settings, path, (on) => (on ? (settings.free_period ?? { from: null, until: null }) : null));
  const control = h(
    "div.stack",
    { key: controlKey(path) },
    h("div.row", null, onOrOff, period && phase(period)),
    period && times(period, (changed) => edit(settings, path, changed)),
  );
  const hint = tr("此时段内开的房间全程免费。", "A room that opens in it is free to its end. ");
  return row(settings, path, control, hint + inZone());
}

/** @param {Settings} settings */
export function noticesRow(settings) {
  const path = "notices";
  /** Each has an id, so that a half-typed time stays with its notice when another is removed. @type {Timed[]} */
  const notices = shown(settings, path).map((/** @type {Timed} */ each, /** @type {number} */ id) => ({ id, ...each }));
  /** @param {Timed[]} list */
  const setAll = (list) => edit(settings, path, list);
  /** @param {Timed} notice */
  const editor = (notice) => {
    /** @param {Timed[]} instead */
    const replace = (...instead) => setAll(notices.flatMap((each) => (each === notice ? instead : [each])));
    const oninput = (/** @type {Event} */ event) => replace({ ...notice, text: inputOf(event).value });
    const label = tr("公告内容", "The notice's text");
    const props = { name: "text", required: true, maxlength: 200, autocomplete: "off", readonly: !session.mayAct };
    return h(
      "div.stack.notice-editor",
      { key: notice.id },
      h("input.input", { ...props, placeholder: label, "aria-label": label, value: notice.text, oninput }),
      times(notice, replace),
      h(
        "div.row",
        null,
        phase(notice),
        formButton("remove-notice", tr("删除", "Remove"), () => replace()),
      ),
    );
  };
  const add = () => setAll([...notices, { id: Math.random(), text: "", from: null, until: null }]);
  const adder = notices.length < MOST_NOTICES && formButton("add-notice", tr("添加公告", "Add a notice"), add);
  const control = h("div.stack", { key: controlKey(path) }, notices.map(editor), h("div.row", null, adder));
  const hint = tr(
    `之后才上线的玩家也能看到，最多 ${MOST_NOTICES} 条。`,
    `Players who connect later see them too. Up to ${MOST_NOTICES}. `,
  );
  return row(settings, path, control, hint + inZone());
}
