/** The browser's own Mandarin. Android's WebView, and so WeChat there, has none. */

// compat-ignore-file: every use goes through `synthesis`, which may be undefined.

/** Some browsers never say that they have finished. */
const LONGEST_SPEECH_MS = 4000;

/** @type {SpeechSynthesis | undefined} */
const synthesis = window.speechSynthesis;

// An iPhone speaks later only if it first spoke during a tap.
addEventListener("click", () => synthesis?.speak(new SpeechSynthesisUtterance("")), { capture: true, once: true });

/** Cantonese voices are tagged `zh-HK` or `yue`. @param {SpeechSynthesisVoice} voice */
const isMandarin = ({ lang }) => /^(zh|cmn)/i.test(lang) && !/HK|yue/i.test(lang);

/** False also while the browser has yet to list its voices. */
export function canSpeak() {
  return Boolean(synthesis?.getVoices().some(isMandarin));
}

/** @param {() => void} listener in place of any earlier one */
export function onVoicesListed(listener) {
  // Not addEventListener, which `speechSynthesis` lacks before Safari 16.
  if (synthesis) synthesis.onvoiceschanged = listener;
}

/** @param {string} chinese @returns {Promise<unknown>} settles when it has been spoken, or at once if it cannot be */
export function speak(chinese) {
  return new Promise((done) => {
    // Some phones speak without listing any voice, so only a list that lacks Mandarin counts against trying.
    if (!synthesis || (synthesis.getVoices().length > 0 && !canSpeak())) return done(null);
    const speech = new SpeechSynthesisUtterance(chinese);
    synthesis.speak(Object.assign(speech, { lang: "zh-CN", rate: 1.15, onend: done, onerror: done }));
    setTimeout(done, LONGEST_SPEECH_MS);
  });
}
