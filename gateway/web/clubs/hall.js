/** A club's hall: a page in place of the lobby, which follows the club for as long as it is open. */

import { currentRoom } from "../app/connection.js";
import { show, shown } from "../app/screen.js";
import { session } from "../app/session.js";
import { closeDialogs, onDemand, openPage, orToast, tell, toast } from "../core/dialog.js";
import { h, patch } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { layerNamed, layersChanged } from "../core/layers.js";
import { recall, remember } from "../core/storage.js";
import { postAtPrice } from "../lobby/create.js";
import { lobby } from "../lobby/lobby.js";
import { wholePrice } from "../lobby/site.js";
import { showAbout, showShare } from "./about.js";
import { gameWith, manages, nameClub } from "./common.js";
import { deskCards } from "./desks.js";
import { Feed } from "./feed.js";
import { Floor } from "./floor.js";
import { aboveTables, belowTables, overTables } from "./frame.js";
import { showOnline } from "./online.js";
import { refreshClubs } from "./strip.js";
import { showTable } from "./table.js";

/** @import {Refused} from "../core/api.js" */
/** @import {ClubTable, MyClub, Preset} from "./types.js" */

/** The dialogs that show what the feed brings. */
const LIVE_DIALOGS = ["online", "about", "club-table"];

/** @type {Hall | null} */
let current = null;
let opened = 0;

export const currentHall = () => current;

export class Hall {
  /** A seat has been asked for. */
  sitting = false;
  /** The player is leaving the club, and need not be told that they are out. */
  leaving = false;
  #floor = new Floor();
  #above = h("div.hall-above");
  #below = h("div.hall-below");
  /** The screen keeps its elements, so that a change costs only the cards that it touches. */
  #element = h("main.screen.hall", { key: `hall ${opened++}` }, this.#above, this.#floor.element, this.#below);
  /** The preset whose tables are on the floor. @type {string | undefined} */
  #listed;
  #scrollTop = 0;
  close = () => {};
  /** @type {(entered: boolean) => void} */
  #settle = () => {};
  /** Whether the player was let in. @type {Promise<boolean>} */
  entered = new Promise((resolve) => {
    this.#settle = resolve;
  });

  /** @param {MyClub} known @param {boolean} quiet a refusal at the door needs no word, since the player did not ask */
  constructor(known, quiet) {
    current?.close();
    current = this;
    this.id = known.id;
    this.known = known;
    /** The tab, and the preset last sat at. */
    this.habits = recall(`hall.${this.id}`, { tab: "", last: "" });
    nameClub(this.id, () => this.feed.club ?? known);
    this.close = openPage("hall", { address: `/c/${this.id}`, lowest: true, onClose: () => this.#onClose() });
    this.feed = new Feed(
      this.id,
      () => this.#onChange(),
      (why) => this.#onEnd(why, quiet),
    );
    session.addEventListener("player", this.close);
    this.#floor.element.addEventListener("scroll", () => {
      this.#scrollTop = this.#floor.element.scrollTop;
    });
    show(this.screen);
  }

  screen = () => {
    // A replay or a watched table has had the screen, and an element that leaves the page forgets its scrolling.
    if (!this.#element.isConnected) queueMicrotask(() => this.#onShown());
    if (this.isOpen) this.#paint();
    return this.#element;
  };

  get isOpen() {
    return current === this;
  }

  /** The preset of the chosen tab, or undefined for all tables. */
  get preset() {
    return this.feed.club?.presets.find(({ id }) => id === this.habits.tab);
  }

  /** The preset for the quick seat. */
  get usual() {
    const presets = this.feed.club?.presets ?? [];
    return this.preset ?? presets.find(({ id }) => id === this.habits.last) ?? presets[0];
  }

  /** @param {string} tab a preset's id, or empty */
  choose(tab) {
    this.#keep({ tab });
    this.#paint();
    this.#revealTab();
  }

  /** @param {ClubTable} table */
  join(table) {
    return this.#sit(table.preset, `/rooms/${table.code}/join`);
  }

  /** @param {Preset} preset */
  quickSeat(preset) {
    return this.#sit(preset.id, `/clubs/${this.id}/sit`, { preset: preset.id, price: this.shownPrice(preset) });
  }

  /** A table that somebody opens at the same moment is not skipped, so that the two sit together. @param {Preset} preset */
  openTable(preset) {
    const { id } = preset;
    const waiting = [...this.feed.tables.values()].filter((table) => table.preset === id && !table.started);
    const skip = waiting.map(({ match }) => match);
    return this.#sit(id, `/clubs/${this.id}/sit`, { preset: id, skip, price: this.shownPrice(preset) });
  }

  /** What a new table costs the fund. Only a preset's own tab shows that. @param {Preset} preset */
  shownPrice(preset) {
    const game = gameWith(preset.game);
    return game && preset.id === this.preset?.id ? wholePrice(game, preset) : undefined;
  }

  /** @param {ClubTable} table */
  async watch({ code }) {
    await (await onDemand(import("../room/watch.js")))?.watchRoom(code);
  }

  /** @param {string} match */
  showTable(match) {
    showTable(this, match);
  }

  showOnline() {
    showOnline(this.feed);
  }

  showAbout() {
    showAbout(this);
  }

  showShare() {
    showShare(this.feed.club ?? this.known);
  }

  async showManage(page = "") {
    if (!manages(this.feed.club ?? this.known)) return;
    await (await onDemand(import("./manage/index.js")))?.showManage(this.id, page);
  }

  async showReport(value = "") {
    await (await onDemand(import("./manage/index.js")))?.showReport(this.id, value);
  }

  /** The socket brings the room's state, which closes the hall. @param {string} preset @param {string} path @param {object} [body] */
  async #sit(preset, path, body) {
    if (this.sitting) return;
    this.sitting = true;
    this.#paint();
    try {
      if (await orToast(postAtPrice(path, body))) this.#keep({ last: preset });
    } finally {
      this.sitting = false;
      if (this.isOpen) this.#paint();
    }
  }

  /** @param {Partial<Hall["habits"]>} changes */
  #keep(changes) {
    remember(`hall.${this.id}`, Object.assign(this.habits, changes));
  }

  #paint() {
    const { club } = this.feed;
    const { preset } = this;
    if (preset?.id !== this.#listed) this.#floor.clear();
    this.#listed = preset?.id;
    patch(this.#above, aboveTables(this));
    patch(this.#floor.heading, overTables(this));
    patch(this.#below, belowTables(this));
    if (club) this.#floor.show(deskCards(this, club, preset));
  }

  #onShown() {
    this.#floor.element.scrollTop = this.#scrollTop;
    this.#revealTab();
  }

  #revealTab() {
    this.#above.querySelector("[aria-pressed=true]")?.scrollIntoView({ block: "nearest", inline: "center" });
  }

  #onChange() {
    const hadTabs = this.#above.querySelector("[aria-pressed]");
    if (shown() === this.screen) this.#paint();
    if (!hadTabs) this.#revealTab();
    for (const name of LIVE_DIALOGS) layerNamed(name)?.redraw?.();
    // The title follows the club's name.
    if (this.feed.club && !document.title.endsWith(this.feed.club.name)) layersChanged();
    if (this.feed.club) this.#settle(true);
  }

  /** @param {Refused} why @param {boolean} quiet */
  #onEnd(why, quiet) {
    const { club } = this.feed;
    if (!club) {
      this.close();
      if (!quiet) toast(why.message);
      return;
    }
    closeDialogs();
    if (this.leaving) return;
    const [title, message] =
      why.code === "club_not_found"
        ? [tr("亲友圈已解散", "The club has closed"), tr(`“${club.name}”已经解散。`, `${club.name} has been closed.`)]
        : [
            tr("已离开亲友圈", "Out of the club"),
            tr(`你已不是“${club.name}”的成员。`, `You are no longer a member of ${club.name}.`),
          ];
    tell("hall-closed", title, message);
  }

  async #onClose() {
    current = null;
    this.feed.stop();
    this.#floor.dispose();
    this.#settle(false);
    session.removeEventListener("player", this.close);
    // If a room is what closed the hall, the lobby must not flash by while its table loads.
    await Promise.resolve();
    await currentRoom()?.loaded;
    if (shown() === this.screen) show(lobby);
    if (!currentRoom()) refreshClubs();
  }
}
