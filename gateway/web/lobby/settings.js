/** Language and sound. */

import { redraw } from "../app/screen.js";
import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { language, setLanguage, tr } from "../core/i18n.js";
import { choiceRow } from "../core/widgets.js";
import { chosenVoice, hasDialect, setVoice } from "../talk/voices.js";

export function showSettings() {
  /** @template T @param {(value: T) => void} set */
  const andRedraw = (set) => (/** @type {T} */ value) => {
    set(value);
    redraw();
  };
  /** @type {{value: "zh" | "en", label: string}[]} */
  const languages = [
    { value: "zh", label: "简体中文" },
    { value: "en", label: "English" },
  ];
  const voices = () => [
    { value: "mandarin", label: tr("普通话", "Mandarin") },
    ...(hasDialect() ? [{ value: "dialect", label: tr("方言", "Dialect") }] : []),
    { value: "off", label: tr("关", "Off") },
  ];
  openDialog("settings", () => ({
    title: tr("设置", "Settings"),
    body: h(
      "div.stack",
      null,
      choiceRow("language", tr("语言", "Language"), languages, language(), andRedraw(setLanguage)),
      choiceRow("voice", tr("报牌语音", "Spoken calls"), voices(), chosenVoice(), andRedraw(setVoice)),
      !hasDialect() &&
        h("p.note", null, tr("运营方还没有提供方言语音。", "The operator has supplied no dialect voice.")),
    ),
  }));
}
