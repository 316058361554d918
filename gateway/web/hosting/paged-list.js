/** One of the API's paged lists, which can be read again without losing the reader's place. */

import { get } from "../core/api.js";
import { orToast, redrawDialogs } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { emptyNote } from "./parts.js";

/** @import {Child} from "../core/dom.js" */

/** @template {{id: string | number}} T */
export class PagedList {
  /** @type {T[]} */
  items = [];
  /** @type {string | number | null} */
  #next = null;

  /** @param {string} path it may have a query @param {string} key where the answer has its items */
  constructor(path, key) {
    this.path = path;
    this.key = key;
  }

  /** Read the newest page, and keep the older items that join on to it. Throws `Refused`. */
  async read() {
    const page = await get(this.path);
    /** @type {T[]} */
    const newest = page[this.key];
    const joint = this.items.findIndex(({ id }) => id === newest[newest.length - 1]?.id);
    const older = joint < 0 ? [] : this.items.slice(joint + 1);
    this.items = [...newest, ...older];
    if (!older.length) this.#next = page.next;
    return this;
  }

  async #readOlder() {
    const before = this.#next;
    const query = `${this.path.includes("?") ? "&" : "?"}before=${encodeURIComponent(String(before))}`;
    const page = await orToast(get(this.path + query));
    if (!page || this.#next !== before) return;
    this.items.push(...page[this.key]);
    this.#next = page.next;
    redrawDialogs();
  }

  /** @param {(item: T) => Child} row @param {string} empty */
  view(row, empty) {
    return [
      this.items.length ? h("ul.list", null, this.items.map(row)) : emptyNote(empty),
      this.#next !== null &&
        h("button.link", { "data-act": "more", onclick: () => this.#readOlder() }, tr("加载更多", "Show more")),
    ];
  }
}
