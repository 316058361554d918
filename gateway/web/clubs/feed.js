/** A copy of a club's hall, kept up to date by the socket. A socket follows one hall at a time. */

import { currentSocket } from "../app/connection.js";
import { hearFrames } from "../app/frames.js";
import { Refused } from "../core/api.js";

/** @import {Club, ClubTable, Named} from "./types.js" */

const ASK_AGAIN_MS = 1500;
const PASSING_REFUSALS = ["unavailable", "rate_limited"];

export class Feed {
  /** Null until the first answer. @type {Club | null} */
  club = null;
  /** By `match`. @type {Map<string, ClubTable>} */
  tables = new Map();
  /** Names by player. @type {Map<string, string>} */
  online = new Map();
  #fresh = false;
  #stopped = false;
  #timer = 0;
  #stopHearing = hearFrames((frame) => this.#receive(frame));

  /** @param {string} id @param {() => void} onChange @param {(why: Refused) => void} onEnd the player may not see it */
  constructor(id, onChange, onEnd) {
    this.id = id;
    this.onChange = onChange;
    this.onEnd = onEnd;
    this.#ask();
  }

  /** Whether the copy is known to be up to date. */
  get live() {
    return this.#fresh && Boolean(currentSocket()?.connected);
  }

  /** The table of each member who sits at one. */
  whereabouts() {
    /** @type {Map<string, ClubTable>} */
    const found = new Map();
    for (const table of this.tables.values()) for (const seat of table.seats) if (seat) found.set(seat.player, table);
    return found;
  }

  stop() {
    if (this.#stopped) return;
    this.#stopped = true;
    this.#stopHearing();
    clearTimeout(this.#timer);
    // If this is refused, all that comes of it is frames that nobody reads.
    currentSocket()
      ?.send({ t: "hall", club: null })
      .catch(() => {});
  }

  async #ask() {
    clearTimeout(this.#timer);
    this.#fresh = false;
    const socket = currentSocket();
    try {
      if (socket?.connected) await socket.send({ t: "hall", club: this.id });
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      if (this.#stopped || error.code === "stale") return;
      if (PASSING_REFUSALS.includes(error.code)) this.#timer = setTimeout(() => this.#ask(), ASK_AGAIN_MS);
      else this.onEnd(error);
    }
  }

  /** @param {any} frame */
  #receive(frame) {
    if (this.#stopped) return;
    if (frame.t === "welcome") this.#ask();
    else if (frame.t === "hall" && frame.club?.id === this.id) this.#takeWhole(frame);
    else if (frame.t === "hall_changes" && frame.club === this.id && this.club) this.#take(frame);
    else if (frame.t === "hall_closed" && frame.club === this.id) return this.onEnd(new Refused(frame));
    else return;
    this.onChange();
  }

  /** @param {{club: Club & {tables: ClubTable[]}, online: Named[]}} frame */
  #takeWhole({ club: { tables, ...club }, online }) {
    this.#fresh = true;
    this.club = club;
    this.tables.clear();
    this.online.clear();
    this.#take({ tables, online });
  }

  /** @param {{set?: Partial<Club>, tables?: ClubTable[], closed?: string[], online?: Named[], offline?: string[]}} changes */
  #take({ set, tables = [], closed = [], online = [], offline = [] }) {
    if (set && this.club) this.club = { ...this.club, ...set };
    for (const table of tables) this.tables.set(table.match, table);
    for (const match of closed) this.tables.delete(match);
    for (const { player, name } of online) this.online.set(player, name);
    for (const player of offline) this.online.delete(player);
  }
}
