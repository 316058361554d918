/** Spoken calls and phrases: the operator's dialect clip, else their Mandarin clip, else the browser's own speech. */

import { session } from "../app/session.js";
import { recall, remember } from "../core/storage.js";
import { Speaker } from "./speaker.js";
import { speak } from "./speech.js";

/** The oldest call is dropped when more than this many wait, so that the voice keeps up with the table. */
const MOST_WAITING = 2;

const speaker = new Speaker();
/** @type {{chinese: string, recording?: Promise<Blob | null>}[]} */
const waiting = [];
let speaking = false;
/** @type {Map<string, Blob>} */
const recordings = new Map();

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

/** Whether the operator has recorded anything in the chosen voice, or in Mandarin to fall back on. */
export function hasRecordings() {
  return [...session.clips].some((clip) => [chosenVoice(), "mandarin"].includes(clip.split("/")[0]));
}

/**
 * @param {string} folder a game's id, or `phrases`
 * @param {string} id
 * @param {import("../core/i18n.js").Text | undefined} words
 */
export function announce(folder, id, words) {
  const voice = chosenVoice();
  if (voice === "off" || !words || document.hidden) return;
  const clip = [voice, "mandarin"].map((one) => `${one}/${folder}/${id}`).find((name) => session.clips.has(name));
  waiting.push({ chinese: words.zh, recording: clip ? recordingOf(clip) : undefined });
  if (waiting.length > MOST_WAITING) waiting.shift();
  if (!speaking) sayAll();
}

async function sayAll() {
  speaking = true;
  try {
    for (let call = waiting.shift(); call; call = waiting.shift()) {
      const recording = await call.recording;
      if (!recording || (await speaker.play(recording)) === "failed") await speak(call.chinese);
    }
  } finally {
    speaking = false;
  }
}

/** @param {string} name @returns {Promise<Blob | null>} */
async function recordingOf(name) {
  const fetching = () => fetch(`/voices/${name}`).then((response) => (response.ok ? response.blob() : null));
  const recording = recordings.get(name) ?? (await fetching().catch(() => null));
  if (recording) recordings.set(name, recording);
  return recording;
}
