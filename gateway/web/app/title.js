/** Names the place on show, in the document's title and in WeChat's share card. */

import { watchLayers } from "../core/layers.js";
import { placeOnShow, travelling } from "./address.js";
import { inWeChat } from "./picture.js";
import { session } from "./session.js";

/** @typedef {{title: string, about: string}} Card */

/** By path. They are functions, since the language may change. @type {Map<string, () => Card>} */
const cards = new Map();

/** @param {string} path of a room or a club @param {() => Card} card */
export function namePlace(path, card) {
  cards.set(path, card);
}

export function followTitle() {
  watchLayers(update);
  session.addEventListener("site", update);
}

function update() {
  // Until the page has arrived, the title that the server gave it is the better one.
  if (travelling()) return;
  const { kind, code } = placeOnShow();
  const path = kind ? `/${kind}/${code}` : "/";
  const card = cards.get(path)?.() ?? { title: session.info.site_name || "牌桌 Paizhuo", about: "" };
  document.title = card.title;
  if (inWeChat() && session.info.wechat.inside)
    import("../entry/share-card.js").then(({ setShareCard }) => setShareCard(path, card)).catch(() => {});
}
