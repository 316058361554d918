/** Says why a choice went away without the player making it: the clock, or another seat's stronger claim. */

import { tr } from "../core/i18n.js";

/** @import {Move} from "../core/types.js" */
/** @import {Scene, Table} from "./table.js" */

/** @param {Move} move */
const declines = (move) => move.do === "pass" || move.do === "decline";

export class LostChoices {
  /** What the player has claimed or could claim, until the table shows who got it. @type {Move[]} */
  #claims = [];

  /** @param {Table} table */
  constructor(table) {
    this.table = table;
  }

  forget() {
    this.#claims = [];
  }

  /**
   * Call for each frame in turn.
   * @param {Scene} before
   * @param {Scene} after
   * @param {boolean} moved play has gone on, which settles any claim
   * @returns {string | null}
   */
  explain(before, after, moved) {
    const { table } = this;
    if (after.events.some((event) => event.e === "timed_out"))
      return before.auto_at
        ? tr("时间到，机器人替你做了这次选择", "Time ran out, so the bot answered for you")
        : tr("时间到，已自动替你选择", "Time ran out, so the room chose for you");
    if (after.ask !== before.ask && before.legal?.some(declines)) {
      const { made } = table;
      const chosen = made && made.ask === before.ask ? [made.move] : before.legal;
      this.#claims = chosen.filter((move) => !declines(move));
    }
    if (!moved) return null;
    const claims = this.#claims;
    this.forget();
    const seen = after.events.filter((event) => event.to === undefined && event.seat !== undefined);
    const taken = seen.find((event) => event.say || event.seat === after.you);
    // Several seats may win on one card.
    if (!claims.length || !taken || seen.some(({ e, seat }) => e === taken.e && seat === after.you)) return null;
    const [name, theirs] = [table.name(Number(taken.seat)), table.word(String(taken.say))];
    const mine = [...new Set(claims.map((move) => table.word(move.do)))];
    return tr(
      `${name}${theirs}，优先于你的${mine.join("、")}`,
      `${name}: ${theirs} comes before your ${mine.join(", ")}`,
    );
  }
}
