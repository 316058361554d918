/** Spoken calls and phrases: the operator's dialect clip, else their Mandarin clip, else the browser's own speech. */

import { session } from "../app/session.js";
import { recall, remember } from "../core/storage.js";
import { play } from "./sound.js";

/** Calls that would wait behind this many are dropped, so that the voice keeps up with the table. */
const MOST_WAITING = 3;
const LONGEST_SPEECH_MS = 4000;

let queue = Promise.resolve();
let waiting = 0;

export function hasDialect() {
  return [...session.clips].some((clip) => clip.startsWith("dialect/"));
}

/** @returns {string} `mandarin`, `dialect` or `off` */
export function chosenVoice() {
  const voice = recall("voice", /** @type {string} */ ("mandarin"));
  return voice === "dialect" && !hasDialect() ? "mandarin" : voice;
}

/** @param {string} voice */
export function setVoice(voice) {
  remember("voice", voice);
}

/**
 * @param {string} folder a game's id, or `phrases`
 * @param {string} id
 * @param {import("../core/i18n.js").Text | undefined} words
 */
export function announce(folder, id, words) {
  const voice = chosenVoice();
  if (voice === "off" || !words || document.hidden || waiting >= MOST_WAITING) return;
  const clip = [voice, "mandarin"].map((one) => `${one}/${folder}/${id}`).find((name) => session.clips.has(name));
  waiting += 1;
  queue = queue.then(async () => {
    await (clip ? playClip(clip).catch(() => speak(words.zh)) : speak(words.zh));
    waiting -= 1;
  });
}

/** @param {string} name */
async function playClip(name) {
  const response = await fetch(`/voices/${name}`);
  await play(await response.blob());
}

/** @param {string} chinese */
function speak(chinese) {
  return new Promise((done) => {
    if (!window.speechSynthesis) return done(null);
    const speech = new SpeechSynthesisUtterance(chinese);
    speechSynthesis.speak(Object.assign(speech, { lang: "zh-CN", rate: 1.15, onend: done, onerror: done }));
    setTimeout(done, LONGEST_SPEECH_MS);
  });
}
