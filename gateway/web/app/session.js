/** What the client knows of the server and of its player. */

import { get, Refused, readSite, request, useToken } from "../core/api.js";
import { recall, remember } from "../core/storage.js";
import { redraw } from "./screen.js";

/** @import {Text} from "../core/i18n.js" */
/** @import {Game} from "../core/types.js" */

/** @typedef {{text: string, from: number | null, until: number | null}} Notice */
/** @typedef {{wechat: boolean, external: boolean, name_locked: boolean, muted_until: number | null}} Account */
/**
 * @typedef {object} Info
 * @property {string} site_name
 * @property {string | null} logo
 * @property {string} footer
 * @property {string} time_zone
 * @property {string} sign_in_url
 * @property {boolean} maintenance
 * @property {Notice[]} notices
 * @property {{until: number | null} | null} free_period
 * @property {Record<string, {open: boolean, cards_per_seat: number}>} games
 * @property {{inside: boolean, outside: boolean}} wechat
 * @property {number} chat_days
 * @property {boolean} open_signup
 * @property {boolean} practice
 * @property {string} operator_contact
 * @property {{cards_per_seat: number, hands_per_card: number}} price
 * @property {Record<string, Text>} phrases
 * @property {boolean} map
 */
/** @typedef {{id: string, name: string, cards: number, held: number, room: string | null}} Player */
/**
 * @typedef {object} Credentials
 * @property {string} token
 * @property {string} [recoveryCode]
 * @property {boolean} [saved] the player has the recovery code somewhere else too
 * @property {boolean} [replaced] this device had a recovery code, which a newer one has replaced
 * @property {boolean} [vouched] WeChat or the operator's site signs the player in too
 * @property {number} [erasingMs] when the player asked to be erased, unless that was refused
 */

const ERASING_MS = 600_000;
/** What a gateway of a release before live settings leaves out, during an upgrade. */
const PLAIN_SITE = { notices: [], games: {}, wechat: {}, time_zone: "Asia/Shanghai" };

class Session extends EventTarget {
  info = /** @type {Info} */ ({});
  /** The games that have a table module. @type {Game[]} */
  games = [];
  /** The operator's recordings, as `dialect/GAME/CALL`. @type {Set<string>} */
  clips = new Set();
  /** @type {Player | null} */
  me = null;
  /** Null until `readAccount`. @type {Account | null} */
  account = null;
  credentials = recall("credentials", /** @type {Credentials | null} */ (null));
  /** How many balances the socket has brought. */
  #balances = 0;
  /** How many `site` frames it has brought. */
  #sites = 0;

  /** Whether a token that stops working now means that the account is erased. */
  get erasing() {
    return Date.now() - (this.credentials?.erasingMs ?? 0) < ERASING_MS;
  }

  async load() {
    const [info, { games }, { tables, clips }] = await Promise.all([get("/info"), get("/games"), readSite()]);
    this.info = { ...PLAIN_SITE, ...info };
    this.games = games.filter((/** @type {Game} */ game) => tables.includes(game.id));
    this.clips = new Set(clips);
  }

  /** Fires `site`. @param {Partial<Info>} site */
  setSite(site) {
    this.info = { ...this.info, ...site };
    this.#sites += 1;
    this.dispatchEvent(new Event("site"));
    redraw();
  }

  /** Read the live settings again. A failure leaves the old ones in view. */
  async refreshSite() {
    const sites = this.#sites;
    const info = await get("/info").catch(() => null);
    if (info && sites === this.#sites) this.setSite(info);
  }

  /** Read how the player signs in, and what an operator has restricted. A failure changes nothing. */
  async readAccount() {
    const asked = this.me?.id;
    const account = await get("/me/account").catch(() => null);
    if (!account || asked !== this.me?.id) return;
    this.account = account;
    this.keep({ vouched: account.wechat || (account.external && Boolean(this.info.sign_in_url)) });
    redraw();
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
    Object.assign(this, { me, credentials, account: null });
    remember("credentials", credentials);
    useToken(credentials?.token ?? null);
    this.dispatchEvent(new Event("player"));
  }
}

export const session = new Session();
