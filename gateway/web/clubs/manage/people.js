/** Finding one person among a thousand. */

import { redrawDialogs } from "../../core/dialog.js";
import { h } from "../../core/dom.js";
import { tr } from "../../core/i18n.js";
import { avatar, mark } from "../../core/widgets.js";
import { emptyNote } from "../../hosting/parts.js";
import { typed } from "./page.js";

/** @import {Child} from "../../core/dom.js" */
/** @import {Member, Named} from "./types.js" */

const ROWS_AT_ONCE = 40;
const FEW = 8;
const SHOWN_OF_AN_ID = 6;

/** @param {string} text */
const plain = (text) => text.normalize("NFKC").toLowerCase().trim();

/** A search field, and the first rows that match it. */
export class Finder {
  #query = "";
  #most = ROWS_AT_ONCE;

  field() {
    const label = tr("搜索昵称、备注或ID", "Search by name, remark or ID");
    const props = typed("search", label, (query) => {
      [this.#query, this.#most] = [query, ROWS_AT_ONCE];
    });
    return h("input.input.search", { ...props, type: "search", placeholder: label, value: this.#query });
  }

  /** The field, unless these are few enough to take in at a glance. @param {unknown[]} people */
  fieldFor(people) {
    return (people.length > FEW || this.#query !== "") && this.field();
  }

  /**
   * @template {Named & {remark?: string}} T
   * @param {T[]} people @param {(who: T) => Child} row @param {string} empty what to say if there is nobody at all
   */
  rows(people, row, empty) {
    const query = plain(this.#query);
    const byWords = people.filter(({ name, remark = "" }) => plain(`${name}\n${remark}`).includes(query));
    // A letter or two would match the start of many ids, and bury the name that is meant.
    const found = byWords.length ? byWords : people.filter(({ player }) => plain(player).startsWith(query));
    const rest = found.length - this.#most;
    const onclick = () => {
      this.#most += ROWS_AT_ONCE;
      redrawDialogs();
    };
    if (!found.length) return emptyNote(people.length ? tr("没有找到", "Nobody matches") : empty);
    return [
      h("ul.list.people", null, found.slice(0, this.#most).map(row)),
      rest > 0 &&
        h("button.link", { "data-act": "more", onclick }, tr(`加载更多（还有${rest}人）`, `Show more (${rest} left)`)),
    ];
  }
}

/** A face and a name, with what tells namesakes apart. @param {Member} who @param {Child} [more] further lines */
export function person(who, more) {
  const id = `ID ${who.player.slice(0, SHOWN_OF_AN_ID)}`;
  return [
    avatar(who),
    h(
      "div",
      null,
      h("p.person", null, h("bdi.name", null, who.name), marks(who)),
      h("p.note.name", null, who.remark && [h("bdi", null, who.remark), " · "], id),
      more,
    ),
  ];
}

/** @param {Member} who */
function marks({ role, suspended }) {
  return [
    role === "owner" && mark(tr("圈主", "Owner"), "gold"),
    role === "manager" && mark(tr("管理员", "Manager"), "blue"),
    role === "blocked" && mark(tr("已拉黑", "Blocked")),
    suspended && mark(tr("已暂停", "Suspended"), "red"),
  ];
}
