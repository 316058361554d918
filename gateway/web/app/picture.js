/** Pictures that the page draws for the player to keep or pass on. They never leave the device by themselves. */

import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { icon } from "../core/icons.js";

/** @typedef {{url: string, file: File}} Picture */
/** @typedef {{size: number, colour?: string, bold?: boolean, serif?: boolean, width?: number, align?: CanvasTextAlign}} Type */

export const WIDTH = 750;
export const MARGIN = 48;
export const HEADER = 170;
const FRAME = 16;

/** A poster in the lobby's colours. Colours are named as the theme's variables. */
export class Poster {
  #canvas = document.createElement("canvas");
  #theme = getComputedStyle(document.documentElement);
  #pen = /** @type {CanvasRenderingContext2D} */ (this.#canvas.getContext("2d"));

  /** @param {number} height @param {string} title @param {string} subtitle */
  constructor(height, title, subtitle) {
    Object.assign(this.#canvas, { width: WIDTH, height });
    this.box(0, 0, WIDTH, height, "lacquer");
    this.box(FRAME - 4, HEADER - 4, WIDTH - 2 * FRAME + 8, height - HEADER - FRAME + 8, "gold");
    this.box(FRAME, HEADER, WIDTH - 2 * FRAME, height - HEADER - FRAME, "paper");
    this.write(title, WIDTH / 2, 68, { size: 54, colour: "gold", bold: true, serif: true });
    this.write(subtitle, WIDTH / 2, 128, { size: 26, colour: "paper" });
  }

  /** @param {number} x @param {number} y @param {number} width @param {number} height @param {string} colour */
  box(x, y, width, height, colour) {
    this.#pen.fillStyle = this.#colour(colour);
    this.#pen.fillRect(x, y, width, height);
  }

  /**
   * One line. To fit its `width` it shrinks by up to a third, and is then cut short.
   * @param {string} words @param {number} x @param {number} y the line's middle @param {Type} type
   */
  write(words, x, y, { size, colour = "ink", bold = false, serif = false, width = WIDTH - 2 * MARGIN, align }) {
    const pen = this.#pen;
    const family = serif ? this.#theme.getPropertyValue("--serif") : this.#theme.fontFamily;
    const font = (/** @type {number} */ pixels) => `${bold ? 700 : 400} ${pixels}px ${family}`;
    pen.font = font(size);
    pen.font = font(Math.floor(size * Math.max(2 / 3, Math.min(1, width / pen.measureText(words).width))));
    const kept = [...words];
    let line = words;
    while (pen.measureText(line).width > width && kept.pop()) line = `${kept.join("")}…`;
    Object.assign(pen, { fillStyle: this.#colour(colour), textAlign: align ?? "center", textBaseline: "middle" });
    pen.fillText(line, x, y);
  }

  /** A centred QR code. @param {number[][]} rows 1 for a dark square @param {number} top @param {number} side */
  qr(rows, top, side) {
    // Readers need four clear squares all round, and whole pixels keep the edges sharp.
    const unit = Math.floor(side / (rows.length + 8));
    const inset = Math.round((side - unit * rows.length) / 2);
    const left = (WIDTH - side) / 2;
    this.box(left, top, side, side, "#fff");
    rows.forEach((row, y) => {
      row.forEach((dark, x) => {
        if (dark) this.box(left + inset + x * unit, top + inset + y * unit, unit, unit, "#000");
      });
    });
  }

  /** @param {string} name of the file, without its ending @returns {Picture} */
  finish(name) {
    const url = this.#canvas.toDataURL("image/png");
    const bytes = Uint8Array.from(atob(url.split(",")[1]), (byte) => byte.charCodeAt(0));
    return { url, file: new File([bytes], `${name}.png`, { type: "image/png" }) };
  }

  /** @param {string} name */
  #colour(name) {
    return name.startsWith("#") ? name : this.#theme.getPropertyValue(`--${name}`).trim();
  }
}

/** WeChat's browser downloads nothing. It saves a picture only by a long press on it. */
export const inWeChat = () => navigator.userAgent.includes("MicroMessenger");

/** @param {Picture} picture @param {string} alt */
export function pictureView({ url }, alt) {
  const pressable = inWeChat() || navigator.maxTouchPoints > 0;
  return h(
    "figure.picture",
    null,
    pressable && h("figcaption", null, tr("长按图片，保存到相册", "Press and hold the picture to save it")),
    h("img", { src: url, alt }),
  );
}

/** @param {Picture} picture */
export function downloadButton({ url, file }) {
  const link = { href: url, download: file.name, "data-act": "download" };
  return !inWeChat() && h("a.button.blue", link, icon("download"), tr("保存图片", "Save picture"));
}

/** Only where the device can hand a file to another app. @param {Picture} picture */
export function sendButton({ file }) {
  if (inWeChat() || !navigator.canShare?.({ files: [file] })) return null;
  // Closing the device's share sheet is a rejection, and no fault.
  // compat-ignore: a browser with `canShare` has `share`
  const onclick = () => navigator.share({ files: [file] }).catch(() => {});
  return h("button.button.green", { "data-act": "send", onclick }, icon("share"), tr("发给朋友", "Send"));
}
