/** An answer that the server gives only once. */

import { copy } from "../app/links.js";
import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";

/** @param {string} name the dialog's @param {string} title @param {string} secret @param {string} [use] */
export function showSecret(name, title, secret, use) {
  const warning = tr("它只显示这一次，请现在保存。", "It is shown only this once, so keep it now.");
  openDialog(name, () => ({
    title,
    body: h(
      "div.stack",
      null,
      h("p.code.caution.is-notice", null, secret),
      use && h("p", null, use),
      h("p", null, warning),
    ),
    footer: h("button.button.primary", { "data-act": "copy", onclick: () => copy(secret) }, tr("复制", "Copy")),
  }));
}
