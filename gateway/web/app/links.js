/** Links that a player passes on. */

import { toast } from "../core/dialog.js";
import { h } from "../core/dom.js";
import { tr } from "../core/i18n.js";
import { topLayer } from "../core/layers.js";

/** @param {string} text */
export async function copy(text) {
  const copied = await navigator.clipboard?.writeText(text).then(
    () => true,
    () => false,
  );
  const done = copied || copyBySelection(text);
  toast(
    done ? tr("已复制", "Copied") : tr("无法复制，请长按文字手动复制", "Could not copy. Select the text and copy it"),
  );
}

/** Plain HTTP has no `navigator.clipboard`. @param {string} text */
function copyBySelection(text) {
  const field = /** @type {HTMLTextAreaElement} */ (h("textarea.unseen", { readonly: true }, text));
  (topLayer()?.element ?? document.body).append(field);
  field.select();
  const copied = document.execCommand("copy");
  field.remove();
  return copied;
}

/** Buttons that copy a message with its link, and share it where the device can. @param {string} message @param {string} url */
export function passOnButtons(message, url) {
  // Closing the device's share sheet is a rejection, and no fault.
  const share = () => navigator.share({ text: message, url }).catch(() => {});
  return [
    h(
      "button.button.primary",
      { "data-act": "copy", onclick: () => copy(`${message}\n${url}`) },
      tr("复制链接", "Copy link"),
    ),
    "share" in navigator && h("button.button.green", { onclick: share }, tr("分享", "Share")),
  ];
}

/** A warning, if this page's address is of no use to another device. */
export function onlyHereNote() {
  const words = tr(
    "这个地址只有本机能打开。要邀请别的设备，请用服务器的局域网或公网地址打开本页。",
    "This address works on this computer only. To invite other devices, open the page at the server's LAN or public address.",
  );
  return ["localhost", "127.0.0.1", "[::1]"].includes(location.hostname) && h("p.note", null, words);
}
