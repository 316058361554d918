/** Players' voice clips, played one at a time so that nobody talks over anybody. */

import { get } from "../core/api.js";
import { orToast, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { playable } from "./recordings.js";
import { Speaker } from "./speaker.js";

/** @typedef {{player: string | undefined, loading: Promise<Blob | undefined>}} Clip */

/** Older ones can still be played from the chat's log. */
const MOST_WAITING = 5;

const speaker = new Speaker();

export class Clips {
  /** @type {Clip[]} */
  #waiting = [];
  /** @type {Clip | undefined} */
  #playing;
  /** The latest download. Several at once would all be late on a slow link, and hold up the table's frames. */
  #loading = /** @type {Promise<unknown>} */ (Promise.resolve());
  /** The browser plays nothing until the page is tapped, as after a reload. */
  #blocked = false;

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.redraw = redraw;
    addEventListener("click", this.#onTap);
  }

  /** @param {string} id @param {string | undefined} player who spoke */
  add(id, player) {
    const load = () => {
      const wanted = this.#playing === clip || this.#waiting.includes(clip);
      return wanted ? orToast(get(`/clips/${encodeURIComponent(id)}`).then(playable)) : undefined;
    };
    /** @type {Clip} */
    const clip = { player, loading: this.#loading.then(load, load) };
    this.#loading = clip.loading;
    this.#waiting = [...this.#waiting, clip].slice(-MOST_WAITING);
    this.#playNext();
  }

  /** @param {string | undefined} player */
  silence(player) {
    this.#waiting = this.#waiting.filter((clip) => clip.player !== player);
    if (this.#playing?.player === player) this.#skip();
    this.#playNext();
  }

  dispose() {
    removeEventListener("click", this.#onTap);
    this.#waiting = [];
    this.#skip();
  }

  /** Any tap lets the clips play. This gives the player something to tap. */
  hint() {
    const count = this.#waiting.length;
    if (!this.#blocked || !count) return null;
    const words = tr(`点一下收听${count}条语音`, `Tap to hear ${count} voice ${count > 1 ? "clips" : "clip"}`);
    return h("button.listen", { "data-act": "listen", "aria-live": "polite" }, icon("sound"), words);
  }

  #onTap = () => {
    if (!this.#blocked) return;
    this.#blocked = false;
    this.#playNext();
    this.redraw();
  };

  #skip() {
    if (this.#playing) speaker.stop();
    this.#playing = undefined;
  }

  async #playNext() {
    const clip = !this.#playing && !this.#blocked && this.#waiting.shift();
    if (!clip) return;
    this.#playing = clip;
    const recording = await clip.loading;
    const outcome = recording && this.#playing === clip && (await speaker.play(recording));
    if (this.#playing !== clip) return;
    this.#playing = undefined;
    if (outcome === "failed") toast(tr("这条语音无法播放", "That voice clip cannot be played"));
    if (outcome === "blocked") {
      this.#blocked = true;
      this.#waiting.unshift(clip);
      this.redraw();
    }
    this.#playNext();
  }
}
