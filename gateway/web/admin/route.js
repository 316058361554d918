/** The page and its filters live in the address, after the #, so that links and the back button work. */

import { redraw } from "../app/screen.js";
import { replaceAddress } from "./places.js";

/** @typedef {Record<string, string | number | null | undefined>} Query */

export function route(address = location.hash) {
  const [, path, search] = /^#?\/?([^?]*)\??(.*)$/.exec(address) ?? [];
  const [page, id] = path.split("/");
  return { page, id, path, query: Object.fromEntries(new URLSearchParams(search)) };
}

/** @param {string} path @param {Query} query what is empty is left out */
export function withQuery(path, query) {
  const given = Object.entries(query).flatMap(([key, value]) => (value || value === 0 ? [[key, String(value)]] : []));
  return given.length ? `${path}?${new URLSearchParams(given)}` : path;
}

/** @param {string} path @param {Query} [query] */
export function href(path, query = {}) {
  return withQuery(`#/${path}`, query);
}

/** This page with other filters, from its first row. @param {Query} changes */
export function refined(changes) {
  const { path, query } = route();
  return href(path, { ...query, before: null, ...changes });
}

/** @param {Query} changes */
export function refine(changes) {
  replaceAddress(refined(changes));
  redraw();
}
