/** What the client knows of the server and of its player. */

import { get, Refused, readSite, request, useToken } from "../core/api.js";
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
/**
 * @typedef {object} Credentials
 * @property {string} token
 * @property {string} [recoveryCode]
 * @property {boolean} [saved] the player has the recovery code somewhere else too
 * @property {boolean} [replaced] this device had a recovery code, which a newer one has replaced
 */

class Session extends EventTarget {
  info = /** @type {Info} */ ({});
  /** The games that have a table module. @type {Game[]} */
  games = [];
  /** The operator's recordings, as `dialect/GAME/CALL`. @type {Set<string>} */
  clips = new Set();
  /** @type {Player | null} */
  me = null;
  credentials = recall("credentials", /** @type {Credentials | null} */ (null));
  /** How many balances the socket has brought. */
  #balances = 0;

  async load() {
    const [info, { games }, { tables, clips }] = await Promise.all([get("/info"), get("/games"), readSite()]);
    this.info = info;
    this.games = games.filter((/** @type {Game} */ game) => tables.includes(game.id));
    this.clips = new Set(clips);
  }

  /** Sign in as the player whom this browser remembers, if any. Throws `Refused`. */
  async resume() {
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

  /** @param {Partial<Credentials>} changes */
  keep(changes) {
    if (this.credentials) this.credentials = { ...this.credentials, ...changes };
    remember("credentials", this.credentials);
  }

  /** Fires `balance`. @param {{cards: number, held: number}} balance */
  setBalance({ cards, held }) {
    if (this.me) this.me = { ...this.me, cards, held };
    this.#balances += 1;
    this.dispatchEvent(new Event("balance"));
    redraw();
  }

  /** Read the name and balance again. A failure leaves the old ones in view. @returns {Promise<void>} */
  async refresh() {
    const asked = this.me;
    const balances = this.#balances;
    const fresh = asked && (await get("/me").catch(() => null));
    // The answer may be older than a balance that the socket has brought meanwhile.
    if (balances !== this.#balances) return this.refresh();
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
