/** The operator's notices in full, with the site's contact and footer. */

import { session } from "../app/session.js";
import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { dismissNotices } from "./site.js";

export function showNotices() {
  const read = () => {
    dialog.close();
    dismissNotices(session.info.notices);
  };
  const draw = () => {
    const { notices, operator_contact, footer, site_name } = session.info;
    return {
      title: notices.length ? tr("公告", "Notices") : site_name || tr("牌桌", "Paizhuo"),
      body: h(
        "div.stack",
        null,
        notices.map(({ text }) => h("p.lead.announced", null, text)),
        operator_contact && [
          h("p.note.centred", null, tr("联系运营方", "Contact the operator")),
          h("p.code.secret", null, operator_contact),
        ],
        footer && h("p.lead.note", null, footer),
      ),
      footer: h("button.button.primary", { "data-act": "ok", onclick: read }, tr("知道了", "OK")),
    };
  };
  const dialog = openDialog("notices", draw, { address: "notices" });
}
