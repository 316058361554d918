/** Who is online in a club. */

import { session } from "../app/session.js";
import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { avatar, mark } from "../core/widgets.js";

/** @import {Child} from "../core/dom.js" */
/** @import {Feed} from "./feed.js" */
/** @import {Named} from "./types.js" */

const ROWS_AT_ONCE = 50;
const ROWS_WITHOUT_SEARCH = 8;

/** A list in which nobody changes place: newcomers go to the end, and whoever goes offline stays, marked so. */
export class OnlineList {
  /** @type {Map<string, string>} */
  #seen = new Map();
  #search = "";
  #rows = ROWS_AT_ONCE;

  /** @param {Feed} feed @param {() => void} redraw @param {(member: Named) => Child} [offer] for each member who is free */
  constructor(feed, redraw, offer) {
    this.feed = feed;
    this.redraw = redraw;
    this.offer = offer;
  }

  draw() {
    const seated = this.feed.whereabouts();
    const freeFirst = [...this.feed.online].sort(([a], [b]) => Number(seated.has(a)) - Number(seated.has(b)));
    for (const [player, name] of freeFirst) if (!this.offer || player !== session.me?.id) this.#seen.set(player, name);
    const wanted = this.#search.trim().toLowerCase();
    const found = [...this.#seen].filter(([, name]) => name.toLowerCase().includes(wanted));
    /** @param {[string, string]} member */
    const row = ([player, name]) => {
      const table = seated.get(player);
      const status = !this.feed.online.has(player)
        ? mark(tr("已离线", "Offline"))
        : table
          ? mark(table.started ? tr("游戏中", "Playing") : tr("等人中", "At a table"), table.started ? "blue" : "gold")
          : (this.offer?.({ player, name }) ?? mark(tr("在线", "Online"), "green"));
      return h("li.line", { key: player }, avatar({ name, player }), h("bdi.name", null, name), status);
    };
    const more = () => {
      this.#rows += ROWS_AT_ONCE;
      this.redraw();
    };
    const nobody = wanted
      ? tr("没有找到这个名字", "Nobody online has that name")
      : tr("现在没有别的成员在线", "No other member is online");
    return [
      this.#seen.size > ROWS_WITHOUT_SEARCH && this.#field(),
      found.length ? h("ul.list.people", null, found.slice(0, this.#rows).map(row)) : h("p.lead.note", null, nobody),
      found.length > this.#rows && h("button.link", { "data-act": "more", onclick: more }, tr("加载更多", "Show more")),
    ];
  }

  #field() {
    const label = tr("按名字查找", "Find by name");
    const oninput = (/** @type {InputEvent} */ event) => {
      [this.#search, this.#rows] = [/** @type {HTMLInputElement} */ (event.target).value, ROWS_AT_ONCE];
      this.redraw();
    };
    return h("input.input", { type: "search", autocomplete: "off", placeholder: label, "aria-label": label, oninput });
  }
}

/** @param {Feed} feed */
export function showOnline(feed) {
  const list = new OnlineList(feed, () => dialog.redraw());
  const draw = () => ({
    title: tr(`在线成员 · ${feed.online.size}`, `Online · ${feed.online.size}`),
    body: h("div.stack", null, list.draw()),
    footer: h(
      "p.note",
      null,
      tr("先入座，就能邀请在线成员到你的桌上。", "Take a seat, and you can invite them to your table."),
    ),
  });
  const dialog = openDialog("online", draw, { address: "online" });
}
