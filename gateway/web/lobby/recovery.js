/** The recovery code (恢复码): checking that this device's copy still works, and helping the player to keep it. */

import { copy } from "../app/links.js";
import { downloadButton, HEADER, Poster, pictureView, WIDTH } from "../app/picture.js";
import { redraw } from "../app/screen.js";
import { session } from "../app/session.js";
import { post, Refused } from "../core/api.js";
import { openDialog } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { dateTime, tr } from "../core/i18n.js";

const QR_SIDE = 430;

/** Whether this device holds a code that the player has not said is saved, and it is their only way back. */
export function codeIsUnsaved() {
  const { recoveryCode, saved, vouched } = session.credentials ?? {};
  return Boolean(recoveryCode) && !saved && !vouched;
}

/** This device's copy of the code. Another device may have replaced it, so it is shown only on the server's word. */
export class CheckedCode {
  /** @type {{code: string, qr: number[][]} | null} */
  current = null;
  /** @type {Refused | null} */
  #failure = null;
  #checks = 0;
  #recheck = () => document.hidden || this.check();

  constructor() {
    document.addEventListener("visibilitychange", this.#recheck);
  }

  dispose() {
    document.removeEventListener("visibilitychange", this.#recheck);
  }

  async check() {
    const code = session.credentials?.recoveryCode;
    const mine = ++this.#checks;
    [this.current, this.#failure] = [null, null];
    redraw();
    if (!code) return;
    try {
      const { current, qr } = await post("/me/recovery-code/check", { recovery_code: code, origin: location.origin });
      if (mine !== this.#checks || code !== session.credentials?.recoveryCode) return;
      if (current) this.current = { code, qr };
      else session.keep({ recoveryCode: undefined, replaced: true });
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      if (mine === this.#checks) this.#failure = error;
    }
    redraw();
  }

  /** The code, or why it is not shown. */
  view() {
    if (this.current) return h("p.code.secret", null, this.current.code);
    if (this.#failure) {
      const again = h("button.link", { "data-act": "recheck", onclick: () => this.check() }, tr("重试", "Try again"));
      return h(
        "p.problem",
        null,
        tr("无法核对恢复码：", "The code could not be checked: "),
        this.#failure.message,
        " ",
        again,
      );
    }
    if (session.credentials?.recoveryCode) return h("p.note", null, tr("正在核对…", "Checking…"));
    if (!session.credentials?.replaced)
      return h("p.note", null, tr("这台设备上没有恢复码。", "This device does not hold a recovery code."));
    const replaced = tr(
      "这台设备上的恢复码已被新的取代，不能再用。新码在生成它的那台设备上。",
      "A newer code has replaced the one that this device held. It is on the device that made it.",
    );
    return h("p.problem", null, replaced);
  }
}

/** Offer the code as a picture and as text. It stays on top while a room opens beneath it. */
export function showRecoveryCode() {
  const checked = new CheckedCode();
  /** @type {import("../app/picture.js").Picture | null} */
  let picture = null;
  const saved = () => {
    session.keep({ saved: true });
    dialog.close();
  };
  const draw = () => {
    const { current } = checked;
    picture = current && (picture ?? drawPicture(current.code, current.qr));
    const why = tr(
      "浏览器可能会清除登录。那时或换手机后，只有恢复码能找回你的房卡和战绩。",
      "A browser may forget your sign-in. Then, or on a new phone, only this code brings back your room cards and history.",
    );
    return {
      title: tr("保存恢复码", "Save your recovery code"),
      body: h(
        "div.keepsake",
        null,
        picture && pictureView(picture, tr("恢复码和它的二维码", "The recovery code and its QR code")),
        h(
          "div.stack.centred",
          null,
          h("p", null, why),
          checked.view(),
          current &&
            h(
              "button.link",
              { "data-act": "copy", onclick: () => copy(current.code) },
              tr("复制恢复码", "Copy the code"),
            ),
        ),
      ),
      footer: [
        codeIsUnsaved() &&
          h("button.link", { "data-act": "later", onclick: () => dialog.close() }, tr("以后再说", "Later")),
        picture && downloadButton(picture),
        picture && h("button.button.primary", { "data-act": "saved", onclick: saved }, tr("我已保存", "I saved it")),
      ],
    };
  };
  const onClose = () => {
    checked.dispose();
    redraw();
  };
  const dialog = openDialog("recovery", draw, { wide: true, lasting: true, address: "recovery", onClose });
  checked.check();
}

/** @param {string} code @param {number[][]} qr */
function drawPicture(code, qr) {
  const below = HEADER + 100 + QR_SIDE;
  const about = `${location.host} · ${dateTime(Date.now() / 1000)}`;
  const poster = new Poster(below + 220, tr("牌桌 · 恢复码", "Paizhuo recovery code"), about);
  const how = tr("扫码，或在登录时输入恢复码，即可找回账号", "Scan it, or type the code to sign in");
  const warning = tr("拿到这张图就能登录你的账号，请勿发给别人", "Whoever has this picture can sign in as you");
  poster.write(session.me?.name ?? "", WIDTH / 2, HEADER + 54, { size: 40, bold: true });
  poster.qr(qr, HEADER + 100, QR_SIDE);
  poster.write(code, WIDTH / 2, below + 52, { size: 50, bold: true, colour: "lacquer" });
  poster.write(how, WIDTH / 2, below + 116, { size: 28, colour: "ink-soft" });
  poster.write(warning, WIDTH / 2, below + 160, { size: 28, bold: true, colour: "gain" });
  return poster.finish("paizhuo-recovery-code");
}
