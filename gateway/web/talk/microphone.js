/** Hold to talk. */

import { tell, toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";
import { iconButton } from "../core/widgets.js";
import { LONGEST_CLIP_S } from "./flac.js";
import { toClip } from "./recordings.js";

const SHORTEST_CLIP_S = 0.4;
/** A finger that has slid this far up lets go without sending. */
const CANCEL_DISTANCE_PX = 70;

export class Microphone {
  /** The press that is going on. @type {{startY: number, cancel: boolean, recorder?: MediaRecorder, sinceMs: number} | null} */
  #press = null;

  /** @param {(audio: Blob, seconds: number) => void} send @param {() => void} redraw */
  constructor(send, redraw) {
    this.send = send;
    this.redraw = redraw;
  }

  button() {
    /** @param {() => void} act */
    const onKey = (act) => (/** @type {KeyboardEvent} */ event) =>
      [" ", "Enter"].includes(event.key) && !event.repeat && act();
    return iconButton("mic", tr("按住说话", "Hold to talk"), {
      class: ["microphone", this.#press && "pressed"],
      "data-act": "microphone",
      onpointerdown: (/** @type {PointerEvent} */ event) => {
        /** @type {Element} */ (event.currentTarget).setPointerCapture(event.pointerId);
        this.#start(event.clientY);
      },
      onpointermove: (/** @type {PointerEvent} */ event) => this.#slide(event.clientY),
      onpointerup: () => this.#release(),
      onpointercancel: () => this.cancel(),
      onkeydown: onKey(() => this.#start(0)),
      onkeyup: onKey(() => this.#release()),
      onblur: () => this.cancel(),
      oncontextmenu: (/** @type {Event} */ event) => event.preventDefault(),
    });
  }

  /** What is shown over the table while it records. */
  overlay() {
    const press = this.#press;
    if (!press?.recorder) return null;
    const seconds = Math.floor((performance.now() - press.sinceMs) / 1000);
    const advice = press.cancel
      ? tr("松开取消", "Let go to cancel")
      : tr("松开发送，上滑取消", "Let go to send, slide up to cancel");
    const props = { class: press.cancel && "cancelling", role: "status", "data-seconds": seconds };
    return h("div.recording", props, icon("mic"), h("b", null, `${seconds}″ / ${LONGEST_CLIP_S}″`), advice);
  }

  cancel() {
    if (this.#press) this.#press.cancel = true;
    this.#release();
  }

  /** @param {number} startY */
  async #start(startY) {
    if (this.#press) return;
    if (!navigator.mediaDevices || !window.MediaRecorder) return explain(null);
    const press = { startY, cancel: false, sinceMs: 0 };
    this.#press = press;
    let stream;
    try {
      stream = await navigator.mediaDevices.getUserMedia({ audio: true });
    } catch (error) {
      this.cancel();
      return explain(error);
    }
    const switchOff = () => {
      for (const track of stream.getTracks()) track.stop();
    };
    // The finger has usually left by the time that a first request is allowed.
    if (this.#press !== press) {
      switchOff();
      return toast(tr("请按住按钮说话", "Hold the button while you speak"));
    }
    const recorder = new MediaRecorder(stream);
    const limit = setTimeout(() => this.#release(), LONGEST_CLIP_S * 1000);
    recorder.ondataavailable = ({ data }) => {
      clearTimeout(limit);
      switchOff();
      if (!press.cancel) this.#finish(data);
    };
    recorder.start();
    Object.assign(press, { recorder, sinceMs: performance.now() });
    this.redraw();
  }

  /** @param {number} y */
  #slide(y) {
    const press = this.#press;
    if (!press || press.cancel === press.startY - y > CANCEL_DISTANCE_PX) return;
    press.cancel = !press.cancel;
    this.redraw();
  }

  #release() {
    if (!this.#press) return;
    this.#press.recorder?.stop();
    this.#press = null;
    this.redraw();
  }

  /** @param {Blob} recording */
  async #finish(recording) {
    // A recording that is over before its first sound cannot be decoded.
    const clip = await toClip(recording).catch(() => null);
    if (clip && clip.seconds >= SHORTEST_CLIP_S) this.send(clip.audio, clip.seconds);
    else toast(tr("说话时间太短", "That was too short"));
  }
}

/** @param {unknown} error */
function explain(error) {
  let why = tr("没有找到可用的麦克风。", "No working microphone was found.");
  if (!isSecureContext) {
    why = tr(
      "浏览器只在 HTTPS 网址下开放麦克风，这个网址不是。",
      "Browsers allow the microphone only over HTTPS, which this address does not use.",
    );
  } else if (error instanceof DOMException && error.name === "NotAllowedError") {
    why = tr(
      "麦克风权限被拒绝，可在浏览器的网站设置里打开。",
      "The microphone is blocked. You can allow it in the browser's site settings.",
    );
  }
  const rest = tr("你仍可以打牌、听语音和发文字。", " You can still play, listen and type.");
  tell("no-microphone", tr("无法录音", "Cannot record"), why + rest);
}
