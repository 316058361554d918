/** The operator's announcements. Each stays on top until the player closes it, through a reload too. */

import { isOpen, openDialog, redrawDialogs } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { recall, remember } from "../core/storage.js";

const MOST_KEPT = 10;

const unread = () => recall("announcements", /** @type {string[]} */ ([]));

/** @param {string} message */
export function announce(message) {
  remember("announcements", [...unread().filter((older) => older !== message), message].slice(-MOST_KEPT));
  showAnnouncements();
}

/** What is on show. Another tab may empty the stored list meanwhile. @type {string[]} */
let shown = [];

export function showAnnouncements() {
  shown = unread();
  if (isOpen("announcement")) redrawDialogs();
  else if (shown.length) openDialog("announcement", draw, { lasting: true, onClose });
}

/** @param {import("../core/dialog.js").Dialog} dialog */
function draw({ close }) {
  return {
    title: tr("公告", "Announcement"),
    body: shown.map((message) => h("p.lead.announced", null, message)),
    footer: h("button.button.primary", { onclick: close, "data-act": "ok" }, tr("知道了", "OK")),
  };
}

function onClose() {
  remember(
    "announcements",
    unread().filter((message) => !shown.includes(message)),
  );
}
