/** The status that the gateway pushes, kept through any break and marked once it is old. */

import { session } from "./session.js";

/** @import {History, Status} from "./types.js" */

const LOST_AFTER_MS = 2000;
const GIVE_UP_MS = 5000;
const RETRY_MS = 700;
const KEPT_S = 3600;

class Feed extends EventTarget {
  /** @type {Status | null} */
  status = null;
  /** @type {History} */
  history = { columns: [], step_s: 1, points: [] };
  #heardAt = 0;
  /** @type {AbortController | null} */
  #run = null;

  get silentS() {
    return (performance.now() - this.#heardAt) / 1000;
  }

  get lost() {
    return this.silentS * 1000 > LOST_AFTER_MS;
  }

  /** The server's clock. */
  get now() {
    return this.status ? this.status.now + this.silentS : Date.now() / 1000;
  }

  /** Fires `change` with each push, and each second without one. */
  async start() {
    this.stop();
    const run = new AbortController();
    this.#run = run;
    this.#heardAt = performance.now();
    const ticker = setInterval(() => this.lost && this.dispatchEvent(new Event("change")), 1000);
    while (!run.signal.aborted) {
      await this.#listen(run.signal);
      await new Promise((resolve) => setTimeout(resolve, RETRY_MS));
    }
    clearInterval(ticker);
  }

  stop() {
    this.#run?.abort();
    this.status = null;
  }

  /** Until the stream ends, fails or falls silent. EventSource could not send the token in a header. @param {AbortSignal} stopped */
  async #listen(stopped) {
    const attempt = new AbortController();
    const abort = () => attempt.abort();
    stopped.addEventListener("abort", abort);
    let watchdog = setTimeout(abort, 2 * GIVE_UP_MS);
    try {
      const headers = { Authorization: `Bearer ${session.token}` };
      const response = await fetch("/api/v1/admin/live", { headers, signal: attempt.signal });
      if (response.status === 401) session.signOut();
      if (!response.ok || !response.body) return;
      const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
      let unread = "";
      for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
        clearTimeout(watchdog);
        watchdog = setTimeout(abort, GIVE_UP_MS);
        const events = (unread + piece.value).split("\n\n");
        unread = events.pop() ?? "";
        for (const event of events) this.#take(JSON.parse(event.slice("data:".length)));
        if (events.length) this.dispatchEvent(new Event("change"));
      }
    } catch {
      // `lost` says so, and `start` tries again.
    } finally {
      clearTimeout(watchdog);
      stopped.removeEventListener("abort", abort);
    }
  }

  /** A gateway that has only just started knows less of the past than this page does. @param {Status} status */
  #take(status) {
    const { columns, points } = status.history;
    const firstAt = points[0]?.[0] ?? Infinity;
    const known = columns.join() === this.history.columns.join() ? this.history.points : [];
    const earlier = known.filter(([at]) => Number(at) < firstAt && Number(at) > status.now - KEPT_S);
    this.history = { ...status.history, points: [...earlier, ...points] };
    this.status = status;
    this.#heardAt = performance.now();
  }
}

export const feed = new Feed();
