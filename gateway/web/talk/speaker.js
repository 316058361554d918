/** Plays recordings through <audio>, which an iPhone's silent switch does not mute as it does Web Audio. */

import { LONGEST_CLIP_S } from "./flac.js";

/** A phone that takes the sound away for a call may never say that a recording has ended. */
const GIVE_UP_MS = (LONGEST_CLIP_S + 5) * 1000;

/** @typedef {"played" | "blocked" | "failed"} Outcome `blocked` means that the browser wants a tap first. */

/** One recording at a time. An iPhone allows sound element by element, so make each speaker before the first tap. */
export class Speaker {
  #audio = new Audio();
  /** Ends the recording that is playing. @type {((outcome: Outcome) => void) | null} */
  #finish = null;

  constructor() {
    // An element that was loaded during a tap may play at any later time. Unlike playing silence, this leaves music on.
    addEventListener("click", () => this.#finish || this.#audio.load(), { capture: true });
  }

  /** @param {Blob} recording @returns {Promise<Outcome>} */
  play(recording) {
    this.stop();
    const audio = this.#audio;
    const url = URL.createObjectURL(recording);
    return new Promise((resolve) => {
      const timer = setTimeout(() => finish("failed"), GIVE_UP_MS);
      /** @param {Outcome} outcome */
      const finish = (outcome) => {
        if (this.#finish !== finish) return;
        this.#finish = null;
        clearTimeout(timer);
        audio.removeAttribute("src");
        audio.load();
        URL.revokeObjectURL(url);
        resolve(outcome);
      };
      this.#finish = finish;
      audio.onended = () => finish("played");
      audio.onerror = () => finish("failed");
      audio.src = url;
      audio.play().catch((error) => finish(error.name === "NotAllowedError" ? "blocked" : "failed"));
    });
  }

  stop() {
    this.#finish?.("played");
  }
}
