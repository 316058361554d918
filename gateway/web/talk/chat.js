/** What the table says: phrases, text, emoji and voice clips, shown as bubbles and kept in a short log. */

import { session } from "../app/session.js";
import { post, Refused } from "../core/api.js";
import { openDialog, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { dateTime, text, tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { recall, remember } from "../core/storage.js";
import { iconButton } from "../core/widgets.js";
import { section } from "../table/summary.js";
import { Clips } from "./clips.js";
import { Microphone } from "./microphone.js";
import { announce } from "./voices.js";

/** @import {Room} from "../room/room.js" */
/** @typedef {{seat: number, text?: string, phrase?: string, emoji?: string, clip?: string, seconds?: number}} Talk */
/** @typedef {Talk & {player?: string, name: string, number: number, untilMs: number}} Line */

const EMOJI = ["😀", "😂", "😎", "😭", "😡", "🤔", "👍", "👏", "🙏", "🍵", "🌹", "💣"];
const BUBBLE_MS = 4500;
const LINES_KEPT = 50;
const MUTES_KEPT = 100;
const LONGEST_LINE = 200;

export class Chat {
  /** @type {Line[]} */
  #lines = [];
  #linesSoFar = 0;
  /** Players, not seats, so that a mute follows them into a rematch. @type {Set<string | undefined>} */
  #muted = new Set(recall("muted-players", /** @type {string[]} */ ([])));
  /** When the operator's mute of this player ends, if a refusal has said so. */
  #mutedUntil = 0;
  #clips = new Clips(() => this.room.redraw());

  /** @param {Room} room */
  constructor(room) {
    this.room = room;
    /** @param {Blob} audio @param {number} seconds */
    const send = (audio, seconds) => this.#said(post(`/rooms/${room.code}/voice?seconds=${seconds.toFixed(1)}`, audio));
    this.microphone = new Microphone(send, () => room.redraw());
  }

  /** @param {Talk} talk */
  receive(talk) {
    const { seats, you } = this.room.state;
    const who = seats[talk.seat];
    if (!who || this.#muted.has(who.player)) return;
    const untilMs = performance.now() + Math.max(BUBBLE_MS, (talk.seconds ?? 0) * 1000);
    const line = { ...talk, player: who.player, name: who.name, number: ++this.#linesSoFar, untilMs };
    this.#lines = [...this.#lines.slice(1 - LINES_KEPT), line];
    if (talk.phrase) announce("phrases", talk.phrase, session.info.phrases[talk.phrase]);
    if (talk.clip && talk.seat !== you) this.#clips.add(talk.clip, who.player);
  }

  /** What a seat is saying, or a sign that it is muted. @param {number} seat */
  bubble(seat) {
    const player = this.room.state.seats[seat]?.player;
    if (this.#muted.has(player)) {
      const label = tr("已屏蔽", "Muted");
      return h("span.muted", { role: "img", "aria-label": label, title: label }, icon("muted"));
    }
    const line = this.#lines.filter((one) => one.player === player && one.untilMs > performance.now()).pop();
    return line && h("div.bubble", { key: line.number, class: line.emoji && "emoji", role: "status" }, said(line));
  }

  buttons() {
    return [
      iconButton("chat", tr("聊天", "Chat"), { "data-act": "chat", onclick: () => this.open() }),
      this.microphone.button(),
    ];
  }

  /** A button for the clips that wait for a tap, if there are any. */
  clipsWaiting() {
    return this.#clips.hint();
  }

  dispose() {
    this.microphone.cancel();
    this.#clips.dispose();
  }

  open() {
    // Each opening of the dialog says one thing, however slow the network and however many the taps.
    let sending = false;
    /** @param {Partial<Talk>} talk */
    const say = async (talk) => {
      if (sending) return;
      sending = true;
      // Typed text stays until it is accepted, so that a refusal does not cost the typing.
      if (!talk.text) dialog.close();
      if (await this.#said(this.room.socket.send({ t: "talk", ...talk, room: this.room.code }))) dialog.close();
      else sending = false;
    };
    /** @param {SubmitEvent} event */
    const onsubmit = (event) => {
      event.preventDefault();
      const typed = String(new FormData(/** @type {HTMLFormElement} */ (event.target)).get("text")).trim();
      if (typed) say({ text: typed });
    };
    const label = tr("说点什么…", "Say something…");
    const field = {
      name: "text",
      maxlength: LONGEST_LINE,
      autocomplete: "off",
      placeholder: label,
      "aria-label": label,
    };
    const phrases = Object.entries(session.info.phrases);
    const draw = () => ({
      title: tr("聊天", "Chat"),
      body: h(
        "div.stack",
        null,
        h(
          "div.emojis",
          null,
          EMOJI.map((emoji) => h("button", { onclick: () => say({ emoji }) }, emoji)),
        ),
        h(
          "div.phrases",
          null,
          phrases.map(([phrase, words]) => h("button", { onclick: () => say({ phrase }) }, text(words))),
        ),
        this.#lines.length > 0 &&
          section(
            tr("聊天记录", "Said so far"),
            h("ol.log", null, this.#lines.map((line) => this.#logged(line)).reverse()),
          ),
        this.#muting(),
      ),
      footer: [
        this.#mutedUntil > this.room.socket.now() && h("p.problem.whole-line", null, mutedInWords(this.#mutedUntil)),
        h(
          "form.inline",
          { onsubmit },
          h("input.input", field),
          h("button.button.primary", { "data-act": "send" }, tr("发送", "Send")),
        ),
      ],
    });
    const dialog = openDialog("chat", draw, { wide: true, address: "chat" });
  }

  /** Show a refusal. @param {Promise<unknown>} sending @returns {Promise<boolean>} whether the table got it */
  async #said(sending) {
    try {
      await sending;
      this.#mutedUntil = 0;
      return true;
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      if (error.code === "muted") this.#mutedUntil = error.details.until;
      if (error.code !== "stale") toast(error.code === "muted" ? mutedInWords(this.#mutedUntil) : error.message);
      this.room.redraw();
      return false;
    }
  }

  /** @param {Line} line */
  #logged(line) {
    // An operator may have renamed the speaker since.
    const name = this.room.state.seats.find((who) => who?.player === line.player)?.name ?? line.name;
    const { clip } = line;
    const again =
      clip &&
      h(
        "button.button.small",
        { "aria-label": tr("再听一遍", "Play again"), onclick: () => this.#clips.add(clip, line.player) },
        said(line),
      );
    return h("li", { key: line.number }, h("bdi.name", null, name), again || h("span.said", null, said(line)));
  }

  #muting() {
    const { seats, you } = this.room.state;
    const switches = seats.flatMap((who, seat) => {
      if (!who || who.bot || seat === you) return [];
      const onclick = () => {
        if (!this.#muted.delete(who.player)) {
          this.#muted.add(who.player);
          this.#clips.silence(who.player);
        }
        remember("muted-players", [...this.#muted].slice(-MUTES_KEPT));
        this.room.redraw();
      };
      return h(
        "button.tab",
        { "data-act": "mute", "aria-pressed": this.#muted.has(who.player), onclick },
        h("bdi.name", null, who.name),
      );
    });
    const note = tr(
      "点名字屏蔽对方的文字和语音，以后同桌也有效，再点一下取消。",
      "Tap a name to mute that player, here and at later tables. Tap it again to undo.",
    );
    return switches.length > 0 && section(tr("屏蔽", "Mute"), h("div.tabs", null, switches), h("p.note", null, note));
  }
}

/** @param {Talk} talk */
function said({ text: typed, phrase, emoji, clip, seconds = 0 }) {
  if (clip) return [icon("sound"), ` ${Math.max(1, Math.round(seconds))}″`];
  const words = phrase && session.info.phrases[phrase];
  return h("bdi", null, words ? text(words) : (emoji ?? typed));
}

/** @param {number} until */
export function mutedInWords(until) {
  // Without its year, the end of a long mute would seem near.
  const year = new Date(until * 1000).getFullYear();
  const when = `${year === new Date().getFullYear() ? "" : tr(`${year}年`, `${year}, `)}${dateTime(until)}`;
  return tr(`你已被禁言到${when}，可以照常打牌`, `You are muted until ${when}. You can still play`);
}
