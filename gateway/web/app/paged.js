/** A dialog that lists one of the API's paged lists. */

import { get } from "../core/api.js";
import { openDialog, orToast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { session } from "./session.js";

/** @import {Child} from "../core/dom.js" */

/**
 * @param {string} name
 * @param {object} list
 * @param {string} list.path
 * @param {string} list.key where the answer has its items
 * @param {string} list.address
 * @param {string} list.title
 * @param {() => Child} [list.above]
 * @param {string} list.empty
 * @param {(item: any) => Child} list.row
 * @param {string} [list.changesWith] an event of the session, at which the list is read again
 */
export async function showPaged(name, { path, key, address, title, above, empty, row, changesWith = "" }) {
  const first = await orToast(get(path));
  if (!first) return;
  let items = first[key];
  let next = first.next;
  const more = async () => {
    const before = next;
    const page = await orToast(get(`${path}?before=${encodeURIComponent(before)}`));
    if (!page || next !== before) return;
    items.push(...page[key]);
    next = page.next;
    dialog.redraw();
  };
  const reread = async () => {
    const page = await orToast(get(path));
    if (page) [items, next] = [page[key], page.next];
    dialog.redraw();
  };
  const draw = () => ({
    title,
    body: h(
      "div.stack",
      null,
      above?.(),
      items.length ? h("ul.list", null, items.map(row)) : h("p.lead.note", null, empty),
      next !== null && h("button.link", { "data-act": "more", onclick: more }, tr("加载更多", "Show more")),
    ),
  });
  session.addEventListener(changesWith, reread);
  const dialog = openDialog(name, draw, { address, onClose: () => session.removeEventListener(changesWith, reread) });
}
