/** The socket. It finds out when it is dead, comes back by itself, and repeats what was not answered. */

import { Refused, randomId } from "../core/api.js";
import { Inflater } from "./inflate.js";

const PING_EVERY_MS = 4000;
/** A socket can die without a close event: this much silence after a question means that it has. */
const SILENCE_MS = 8000;
const SILENCE_AFTER_WAKING_MS = 2500;
const FIRST_PAUSE_MS = 250;
const LONGEST_PAUSE_MS = 5000;
const FINAL_REFUSALS = ["unauthorized", "banned", "replaced"];

/**
 * @typedef {object} Listener
 * @property {() => string | null} room the room that the client was last in
 * @property {(frame: any) => void} onFrame
 * @property {() => void} onChange of `connected` or `latencyMs`
 * @property {(refusal: Refused) => void} onStop the server wants this socket no more
 */

export class Socket {
  connected = false;
  /** It was connected, or has tried to be, and is not. */
  lost = false;
  /** @type {number | null} */
  latencyMs = null;
  /** @type {WebSocket | null} */
  #wire = null;
  /** @type {Map<string, {command: object, resolve: (frame: any) => void, reject: (error: Refused) => void}>} */
  #unanswered = new Map();
  #client = randomId();
  #failures = 0;
  #clockAheadS = 0;
  #pingSentMs = 0;
  #silenceTimer = 0;
  #retryTimer = 0;
  #running = new AbortController();

  /** @param {string} token @param {Listener} listener */
  constructor(token, listener) {
    this.token = token;
    this.listener = listener;
    const { signal } = this.#running;
    const wake = () => this.#wake();
    // The document's own events pass the window while they are captured.
    for (const type of ["online", "pageshow", "visibilitychange", "resume"]) {
      addEventListener(type, wake, true);
      signal.addEventListener("abort", () => removeEventListener(type, wake, true));
    }
    const pings = setInterval(() => this.#ping(), PING_EVERY_MS);
    signal.addEventListener("abort", () => clearInterval(pings));
    this.#open();
  }

  /** The server's clock. */
  now() {
    return Date.now() / 1000 + this.#clockAheadS;
  }

  /**
   * Send a command, however many connections that takes. Throws `Refused`.
   * @param {object} fields
   * @returns {Promise<any>} the frame that answers it
   */
  send(fields) {
    const id = randomId();
    const command = { ...fields, id };
    return new Promise((resolve, reject) => {
      this.#unanswered.set(id, { command, resolve, reject });
      if (this.connected) this.#write(command);
    });
  }

  stop() {
    this.#running.abort();
    this.#hangUp();
  }

  #open() {
    this.#hangUp();
    const wire = new WebSocket(`${location.origin.replace("http", "ws")}/api/v1/socket`);
    const hello = { t: "hello", token: this.token, client: this.#client, deflate: true };
    const inflater = new Inflater();
    wire.binaryType = "arraybuffer";
    wire.onopen = () => this.#write({ ...hello, room: this.listener.room() ?? undefined });
    wire.onmessage = ({ data }) => this.#receive(JSON.parse(typeof data === "string" ? data : inflater.text(data)));
    wire.onclose = () => this.#retry();
    this.#wire = wire;
    this.#expectFrame(SILENCE_MS);
  }

  #hangUp() {
    clearTimeout(this.#retryTimer);
    this.#heard();
    this.connected = false;
    if (this.#wire) Object.assign(this.#wire, { onopen: null, onmessage: null, onclose: null }).close();
    this.#wire = null;
  }

  #retry() {
    this.#hangUp();
    this.lost = true;
    // The jitter keeps a gateway's players from all returning at the same moment.
    const pauseMs = Math.min(LONGEST_PAUSE_MS, FIRST_PAUSE_MS * 2 ** this.#failures++) * (0.5 + Math.random() / 2);
    this.#retryTimer = setTimeout(() => this.#open(), pauseMs);
    this.listener.onChange();
  }

  #wake() {
    if (document.hidden) return;
    this.#failures = 0;
    if (!this.#wire) this.#open();
    else if (this.connected) {
      this.#heard();
      this.#ping(SILENCE_AFTER_WAKING_MS);
    }
  }

  #ping(withinMs = SILENCE_MS) {
    if (!this.connected || this.#silenceTimer) return;
    this.#pingSentMs = performance.now();
    this.#write({ t: "ping", id: "ping" });
    this.#expectFrame(withinMs);
  }

  /** @param {number} withinMs */
  #expectFrame(withinMs) {
    this.#silenceTimer = setTimeout(() => this.#retry(), withinMs);
  }

  #heard() {
    clearTimeout(this.#silenceTimer);
    this.#silenceTimer = 0;
  }

  /** @param {object} frame */
  #write(frame) {
    if (this.#wire?.readyState === WebSocket.OPEN) this.#wire.send(JSON.stringify(frame));
  }

  /** @param {any} frame */
  #receive(frame) {
    this.#heard();
    if (frame.now) this.#clockAheadS = frame.now - Date.now() / 1000;
    if (frame.t === "welcome") this.#welcomed();
    if (frame.t === "pong") {
      this.latencyMs = Math.round(performance.now() - this.#pingSentMs);
      this.listener.onChange();
    }
    if (frame.t === "error" && FINAL_REFUSALS.includes(frame.code)) {
      this.stop();
      this.listener.onStop(new Refused(frame));
      return;
    }
    const asked = this.#unanswered.get(frame.ack);
    this.#unanswered.delete(frame.ack);
    if (frame.t === "error") asked?.reject(new Refused(frame));
    else asked?.resolve(frame);
    this.listener.onFrame(frame);
  }

  #welcomed() {
    this.connected = true;
    this.lost = false;
    this.#failures = 0;
    for (const { command } of this.#unanswered.values()) this.#write(command);
    this.#ping();
    this.listener.onChange();
  }
}
