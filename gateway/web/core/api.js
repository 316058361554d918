/** Calls to /api/v1. */

import { tr } from "./i18n.js";

const RETRY_PAUSES_MS = [400, 1000, 2500];
// Longer than the 30 s for which a gateway tries to place a new room.
const TIMEOUT_MS = 35_000;

/** The server's refusal, or `network` if it could not be reached. `message` is in the reader's language. */
export class Refused extends Error {
  /** @param {{code: string, message: string, message_en: string} & Record<string, any>} error */
  constructor(error) {
    super(tr(error.message, error.message_en));
    this.code = error.code;
    /** The whole refusal, with any figures that it gives. */
    this.details = error;
  }
}

const UNREACHABLE = {
  code: "network",
  message: "连不上服务器，请检查网络后重试",
  message_en: "The server cannot be reached. Check your network and try again",
};

/** @type {string | null} */
let bearer = null;

/** The token that later calls carry. @param {string | null} token */
export function useToken(token) {
  bearer = token;
}

/** 32 hex digits. Unlike `randomUUID`, this works on plain HTTP. */
export function randomId() {
  return Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");
}

/**
 * Make a call, and again under the same Idempotency-Key while its outcome is unknown. Throws `Refused`.
 * @param {string} method
 * @param {string} path below /api/v1
 * @param {object} [body] JSON, or a Blob
 * @param {string | null} [token]
 * @param {string} [key] for a caller that may make the same call again itself
 * @returns {Promise<any>} the JSON answer, or a Blob if it is anything else
 */
export async function request(method, path, body, token = bearer, key = randomId()) {
  /** @type {Record<string, string>} */
  const headers = {};
  if (token) headers.Authorization = `Bearer ${token}`;
  if (method !== "GET") headers["Idempotency-Key"] = key;
  if (body) headers["Content-Type"] = body instanceof Blob ? body.type : "application/json";
  const init = { method, headers, body: body instanceof Blob ? body : JSON.stringify(body) };
  for (const pauseMs of RETRY_PAUSES_MS) {
    try {
      return await attempt(`/api/v1${path}`, init);
    } catch (error) {
      if (!(error instanceof Refused && ["network", "unavailable"].includes(error.code))) throw error;
      await new Promise((resolve) => setTimeout(resolve, pauseMs));
    }
  }
  return attempt(`/api/v1${path}`, init);
}

/** @param {string} path */
export const get = (path) => request("GET", path);

/** @param {string} path @param {object} [body] @param {string} [key] */
export const post = (path, body = {}, key) => request("POST", path, body, bearer, key);

/** What the gateway serves beside the API: `tables`, `clips` and `release`. Throws `Refused`. */
export const readSite = () => attempt("/site.json", {});

/** @param {string} url @param {RequestInit} init */
async function attempt(url, init) {
  const timeout = new AbortController();
  const timer = setTimeout(() => timeout.abort(), TIMEOUT_MS);
  let answer;
  try {
    const response = await fetch(url, { ...init, signal: timeout.signal });
    answer = await (response.headers.get("Content-Type")?.includes("json") ? response.json() : response.blob());
    if (response.ok) return answer;
  } catch {
    throw new Refused(UNREACHABLE);
  } finally {
    clearTimeout(timer);
  }
  throw new Refused(answer?.error ?? UNREACHABLE);
}
