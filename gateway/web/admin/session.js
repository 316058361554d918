/** Who is signed in. The token lasts as long as the tab and is never a cookie, so no other site can use it. */

import { get, request, useToken } from "../core/api.js";
import { closeDialogs } from "../core/dialog.js";

/** @import {Game} from "../core/types.js" */
/** @import {Operator} from "./types.js" */

const KEY = "paizhuo.operator";

class Session extends EventTarget {
  /** @type {Operator | null} */
  operator = null;
  token = "";
  /** @type {Game[]} */
  games = [];
  /** The site's, in which the dashboard shows every day and time. */
  timeZone = "UTC";

  /** The token that this tab had before it was reloaded. */
  get kept() {
    return inStorage(() => sessionStorage.getItem(KEY));
  }

  get mayAct() {
    return this.operator?.read_only === false;
  }

  /** Fires `change`. Throws `Refused`. @param {string} token */
  async signIn(token) {
    const me = request("GET", "/admin/me", undefined, token);
    const [operator, { games }, info] = await Promise.all([me, get("/games"), get("/info")]);
    Object.assign(this, { games, timeZone: info.time_zone });
    this.#become(operator, token);
  }

  /** Fires `change`. */
  signOut() {
    closeDialogs();
    this.#become(null, "");
  }

  /** @param {Operator | null} operator @param {string} token */
  #become(operator, token) {
    Object.assign(this, { operator, token });
    inStorage(() => sessionStorage.setItem(KEY, token));
    useToken(token || null);
    this.dispatchEvent(new Event("change"));
  }
}

/** A browser may refuse storage. What it would keep then lasts as long as the page. @template T @param {() => T} use */
export function inStorage(use) {
  try {
    return use();
  } catch {
    return null;
  }
}

export const session = new Session();
