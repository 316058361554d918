/** Who is watching, as the seats see it. */

import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { avatar } from "../core/widgets.js";
import { eye } from "./eye.js";

/** @import {Room} from "./room.js" */

export const stylesheet = new URL("../styles/spectators.css", import.meta.url);

export class Audience {
  /** @param {Room} room */
  constructor(room) {
    this.room = room;
  }

  /** For the bar, while anybody is watching. */
  button() {
    const { length } = this.room.spectators;
    const props = { "data-act": "spectators", "aria-label": headCount(length), onclick: () => this.#open() };
    return length > 0 && !this.room.closed && h("button.audience", props, eye(), length);
  }

  #open() {
    const note = tr(
      "观战者只能看到桌面上的牌，看不到任何人的手牌，也不能聊天。",
      "Spectators see only what lies on the table. They see nobody's hand, and cannot talk to you.",
    );
    openDialog("spectators", () => {
      const { spectators } = this.room;
      const rows = spectators.map((who) => h("li", { key: who.player }, avatar(who), h("bdi.name", null, who.name)));
      return {
        title: headCount(spectators.length),
        body: h("div.stack", null, rows.length > 0 && h("ul.spectators", null, rows), h("p.note.centred", null, note)),
      };
    });
  }
}

/** @param {number} count */
function headCount(count) {
  return count ? tr(`${count}人观战`, `${count} watching`) : tr("没有人观战", "Nobody is watching");
}
