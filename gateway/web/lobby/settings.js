/** Language, speed and sound. */

import { redraw } from "../app/screen.js";
import { session } from "../app/session.js";
import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { language, setLanguage, tr } from "../core/i18n.js";
import { choiceRow } from "../core/widgets.js";
import { chosenSpeed, setSpeed, speedChoices } from "../table/speed.js";
import { effectsOn, playEffect, setEffects } from "../talk/effects.js";
import { canSpeak, onVoicesListed } from "../talk/speech.js";
import { chosenVoice, hasDialect, hasRecordings, setVoice } from "../talk/voices.js";
import { levelRow } from "./practice.js";

/** @type {{value: "zh" | "en", label: string}[]} */
const LANGUAGES = [
  { value: "zh", label: "简体中文" },
  { value: "en", label: "English" },
];

export function showSettings() {
  onVoicesListed(redraw);
  const draw = () => ({
    title: tr("设置", "Settings"),
    body: h(
      "div.stack",
      null,
      choiceRow("language", tr("语言", "Language"), LANGUAGES, language(), andRedraw(setLanguage)),
      choiceRow("speed", tr("出牌速度", "Speed of play"), speedChoices(), chosenSpeed(), andRedraw(setSpeed)),
      levelRow(session.games.some(({ search }) => search)),
      voiceRows(),
      effectRows(),
    ),
  });
  openDialog("settings", draw, { address: "settings" });
}

/** @template T @param {(value: T) => void} set */
function andRedraw(set) {
  return (/** @type {T} */ value) => {
    set(value);
    redraw();
  };
}

function voiceRows() {
  const voices = [
    { value: "mandarin", label: tr("普通话", "Mandarin") },
    ...(hasDialect() ? [{ value: "dialect", label: tr("方言", "Dialect") }] : []),
    { value: "off", label: tr("关", "Off") },
  ];
  const unspoken = hasRecordings()
    ? tr(
        "这个浏览器没有普通话朗读功能，只能播放运营方录制的报牌语音。",
        "This browser cannot speak Mandarin, so only the calls that the operator has recorded are heard.",
      )
    : tr(
        "这个浏览器没有普通话朗读功能（安卓微信就是如此），无法报牌。音效和玩家语音不受影响。",
        "This browser cannot speak Mandarin (nor can WeChat on Android), so calls are not spoken. Sound effects and players' voice clips still play.",
      );
  return [
    choiceRow("voice", tr("报牌语音", "Spoken calls"), voices, chosenVoice(), andRedraw(setVoice)),
    chosenVoice() !== "off" && !canSpeak() && h("p.note.problem", { key: "unspoken", role: "status" }, unspoken),
    !hasDialect() && h("p.note", null, tr("运营方还没有提供方言语音。", "The operator has supplied no dialect voice.")),
  ];
}

function effectRows() {
  const choices = [
    { value: true, label: tr("开", "On") },
    { value: false, label: tr("关", "Off") },
  ];
  /** @param {boolean} on */
  const choose = async (on) => {
    await setEffects(on);
    playEffect("turn");
  };
  const silentSwitch = tr(
    "iPhone 静音时没有音效，玩家语音照常播放。",
    "An iPhone's silent switch mutes effects, but not players' voice clips.",
  );
  return [
    choiceRow("effects", tr("音效", "Sound effects"), choices, effectsOn(), andRedraw(choose)),
    /iPhone/.test(navigator.userAgent) && h("p.note", { key: "silent-switch" }, silentSwitch),
  ];
}
