/**
 * Keeps the address and the browser's history in step with what is on show.
 *
 * The path names the lobby, a room, a club or a shared match. The fragment lists what lies over it, as in
 * `/#history/match=ID/replay=2`. The room and each layer get an entry in the history, so that Back has one to spend.
 * A dialog that is closed by a tap leaves its entry for the next one: `history.back()` takes effect at some later
 * time, and would race with whatever the player does next.
 */

import { toast } from "../core/dialog.js";
import { tr } from "../core/i18n.js";
import { layers, layersChanged, topLayer, watchLayers } from "../core/layers.js";

/** @typedef {{kind: string, code: string, steps: string[]}} Place `kind` is `r`, `s`, `c`, or empty for the lobby */
/** @typedef {{token: string | null, recover: string | null, link: string | null}} Secrets */
/** @typedef {{code: string, closed: boolean, exit: () => void}} Room */

const SECRET = /(^|[#&/?])(token|recover|link)=([^#&/]*)/g;

/** The address that loaded this page, up to the #. */
export const landing = location.href.split("#")[0];

/** @type {Room | null} */
let room = null;
/** How many of this page's entries lie before the current one. */
let index = history.state?.index ?? 0;
/** How many entries were needed when the address was last written. */
let needed = 0;
/** Stands for the `travel` under way. @type {object | null} */
let journey = null;
let unwinding = false;

/** Take what signs a player in out of the address, before anyone can copy or bookmark it. @returns {Secrets} */
export function takeSecrets() {
  /** @type {Secrets} */
  const found = { token: null, recover: null, link: null };
  const rest = location.hash.replace(SECRET, (_, __, /** @type {keyof Secrets} */ name, value) => {
    found[name] = new URLSearchParams(`value=${value}`).get("value");
    return "";
  });
  // The query goes too: WeChat's code has been read, and a token may have been put there by mistake.
  write("replaceState", location.pathname + (rest.length > 1 ? `#${rest.slice(1)}` : ""));
  return found;
}

/** @param {string} [address] @returns {Place} */
export function placeOf(address = location.pathname + location.hash) {
  const [path, fragment = ""] = address.split("#");
  const [, kind, code = ""] = path.split("/");
  return { kind, code, steps: fragment.split("/").filter(Boolean) };
}

export const placeOnShow = () => placeOf(addressOf(entries()));

export const travelling = () => journey !== null;

/** @param {Room | null} shown */
export function setRoom(shown) {
  room = shown;
  layersChanged();
}

/**
 * Open a place, and leave the address alone until that is done, so that a reload on the way still leads there.
 * @param {(wanted: () => boolean) => Promise<void>} open `wanted()` is false once the player has gone elsewhere
 */
export async function travel(open) {
  const mine = {};
  journey = mine;
  try {
    await open(() => journey === mine);
  } finally {
    if (journey === mine) journey = null;
    layersChanged();
  }
}

/** @param {() => void} arrive called when Forward, or an edit, has put another place in the address */
export function followHistory(arrive) {
  watchLayers(() => update(entries().length > needed));
  // After a Back that the table withstood, a tap shows that the player is staying.
  addEventListener("click", () => update(true));
  addEventListener("popstate", ({ state }) => {
    const from = index;
    index = state?.index ?? from + 1;
    if (index > from) arrive();
    else if (index < from) goBack(from - index);
  });
}

/** The part of the address that each entry adds. */
function entries() {
  const parts = layers().map(({ address }) => (typeof address === "function" ? address() : address));
  return room ? [`/r/${room.code}`, ...parts] : parts;
}

/** @param {(string | undefined)[]} parts a part that is a path starts the address afresh */
function addressOf(parts) {
  let address = "/";
  for (const part of parts) {
    if (part) address = part.startsWith("/") ? part : `${address}${address.includes("#") ? "/" : "#"}${part}`;
  }
  return address;
}

/** @param {boolean} mayAdd entries to the history */
function update(mayAdd) {
  if (journey || unwinding) return;
  const parts = entries();
  needed = parts.length;
  if (mayAdd && index < needed) {
    write("replaceState", addressOf(parts.slice(0, index)));
    while (index < needed && write("pushState", addressOf(parts.slice(0, index + 1)), index + 1));
  }
  if (addressOf(parts) !== location.pathname + location.hash) write("replaceState", addressOf(parts));
}

/** @param {"pushState" | "replaceState"} how @param {string} address @returns {boolean} whether the browser took it */
function write(how, address, at = index) {
  try {
    history[how]({ index: at }, "", address);
  } catch {
    // Safari refuses more than 100 changes in half a minute. The next change catches up.
    return false;
  }
  index = at;
  return true;
}

/** @param {number} times */
function goBack(times) {
  journey = null;
  let stuck = unwinding;
  for (let left = times; left > 0 && !stuck; left--) stuck = !closeTop();
  unwinding = stuck && index > 0;
  if (unwinding) history.go(-index);
  else if (stuck) leave();
  layersChanged();
}

/** @returns {boolean} whether there was anything that Back may close */
function closeTop() {
  const top = topLayer();
  if (top?.locked || !(top || room?.closed)) return false;
  if (top) top.close();
  else room?.exit();
  return true;
}

/** Back has nothing left to close. A stray swipe must not take a player from the table, so there it takes a second. */
function leave() {
  if (room) {
    toast(tr("牌局还在，再按一次返回就离开页面", "You are at a table. Go back once more to leave the page"));
    return;
  }
  // This does nothing if the page is the first in its tab, where only the player's own Back can leave.
  history.back();
  toast(tr("再按一次返回就离开页面", "Go back once more to leave the page"));
}
