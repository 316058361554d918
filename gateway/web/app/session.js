/** What the client knows of the server and of its player. */

import { get, Refused, request, useToken } from "../core/api.js";
import { recall, remember } from "../core/storage.js";
import { redraw } from "./screen.js";

/** @import {Text} from "../core/i18n.js" */
/** @import {Game} from "../core/types.js" */

/**
 * @typedef {object} Info
 * @property {boolean} open_signup
 * @property {string} operator_contact
 * @property {{cards_per_seat: number, hands_per_card: number}} price
 * @property {Record<string, Text>} phrases
 * @property {string | null} amap_key
 */
/** @typedef {{id: string, name: string, cards: number, held: number, room: string | null}} Player */
/** @typedef {{token: string, recoveryCode?: string}} Credentials */

class Session extends EventTarget {
  info = /** @type {Info} */ ({});
  /** The games that have a table module. @type {Game[]} */
  games = [];
  /** The operator's recordings, as `dialect/GAME/CALL`. @type {Set<string>} */
  clips = new Set();
  /** @type {Player | null} */
  me = null;
  credentials = recall("credentials", /** @type {Credentials | null} */ (null));

  async load() {
    const site = fetch("/site.json").then((response) => response.json());
    const [info, { games }, { tables, clips }] = await Promise.all([get("/info"), get("/games"), site]);
    this.info = info;
    this.games = games.filter((/** @type {Game} */ game) => tables.includes(game.id));
    this.clips = new Set(clips);
    try {
      if (this.credentials) await this.signIn(this.credentials);
    } catch (error) {
      if (!(error instanceof Refused && error.code === "unauthorized")) throw error;
      this.signOut();
    }
  }

  /** Fires `player`. Throws `Refused`, and then nothing has changed. @param {Credentials} credentials */
  async signIn(credentials) {
    this.#become(await request("GET", "/me", undefined, credentials.token), credentials);
  }

  /** Fires `player`. */
  signOut() {
    this.#become(null, null);
  }

  /** @param {string} recoveryCode */
  keepRecoveryCode(recoveryCode) {
    if (this.credentials) this.credentials = { ...this.credentials, recoveryCode };
    remember("credentials", this.credentials);
  }

  /** Read the name and balance again. A failure leaves the old ones in view. */
  async refresh() {
    const asked = this.me;
    const fresh = asked && (await get("/me").catch(() => null));
    if (fresh && fresh.id === this.me?.id) this.me = fresh;
    redraw();
  }

  /** @param {Player | null} me @param {Credentials | null} credentials */
  #become(me, credentials) {
    Object.assign(this, { me, credentials });
    remember("credentials", credentials);
    useToken(credentials?.token ?? null);
    this.dispatchEvent(new Event("player"));
  }
}

export const session = new Session();
