/** Amap's picture of the seats, which the gateway fetches. */

import { post } from "../core/api.js";
import { toGcj02 } from "./map.js";

/** The gateway draws ten a minute for a player. */
const PAUSE_MS = 6500;

export class MapPicture {
  /** The pins that were last asked for. */
  #asked = "";
  /** @type {{pins: string, url: string} | null} */
  #drawn = null;
  #resting = false;

  /** @param {() => void} redraw */
  constructor(redraw) {
    this.redraw = redraw;
  }

  /** The picture of these pins as a data: address, once it has come. @param {import("./map.js").Pin[]} pins */
  of(pins) {
    const named = pins.map((pin) => {
      const { lat, lon } = toGcj02(pin);
      return `${pin.letter}:${lon.toFixed(6)},${lat.toFixed(6)}`;
    });
    const key = named.join("|");
    if (this.#drawn?.pins === key) return this.#drawn.url;
    if (this.#asked !== key && !this.#resting) this.#fetch(named, key);
    return null;
  }

  /** Pins whose picture failed may be asked for again. */
  retry() {
    this.#asked = "";
  }

  /** The browser cannot show what came. */
  discard() {
    this.#drawn = null;
    this.redraw();
  }

  /** @param {string[]} pins @param {string} key */
  async #fetch(pins, key) {
    [this.#asked, this.#resting] = [key, true];
    const url = await post("/me/map", { pins }).then(asDataUrl, () => null);
    if (url) this.#drawn = { pins: key, url };
    this.redraw();
    setTimeout(() => {
      this.#resting = false;
      this.redraw();
    }, PAUSE_MS);
  }
}

/** The page's policy allows no blob: picture. @param {Blob} blob @returns {Promise<string | null>} */
function asDataUrl(blob) {
  return new Promise((resolve) => {
    const reader = new FileReader();
    reader.onloadend = () => resolve(/** @type {string | null} */ (reader.result));
    reader.readAsDataURL(blob);
  });
}
