/** Modal dialogs and passing notes. */

import { Refused } from "./api.js";
import { h, patch } from "./dom.js";
import { tr } from "./i18n.js";
import { icon } from "./icons.js";

/** @import {Child} from "./dom.js" */

/**
 * @typedef {object} DialogParts
 * @property {Child} title
 * @property {Child} body it scrolls if it must
 * @property {Child} [footer] buttons, which stay in sight
 */
/** @typedef {{close: () => void, redraw: () => void}} Dialog */

const TOAST_MS = 3200;

/** @type {Map<string, Dialog>} */
const open = new Map();

/**
 * Show a dialog, in place of any that has the same name.
 * @param {string} name its `data-name`
 * @param {(dialog: Dialog) => DialogParts} draw called again by each `redraw`
 * @param {{wide?: boolean, locked?: boolean, onClose?: () => void}} [how] the reader cannot close a locked dialog
 * @returns {Dialog}
 */
export function openDialog(name, draw, { wide = false, locked = false, onClose } = {}) {
  closeDialog(name);
  const props = { class: wide && "wide", "data-name": name, "aria-labelledby": `title-${name}`, tabindex: -1 };
  const element = /** @type {HTMLDialogElement} */ (h("dialog.dialog", props));
  const dialog = {
    close() {
      if (open.get(name) !== dialog) return;
      open.delete(name);
      element.close();
      element.remove();
      onClose?.();
    },
    redraw() {
      if (open.get(name) !== dialog) return;
      const { title, body, footer } = draw(dialog);
      const closer = { onclick: dialog.close, "aria-label": tr("关闭", "Close") };
      patch(
        element,
        h("header", null, h("h2", { id: `title-${name}` }, title), !locked && h("button.close", closer, icon("close"))),
        h("div.dialog-body", null, body),
        footer ? h("footer", null, footer) : null,
      );
    },
  };
  element.addEventListener("cancel", (event) => locked && event.preventDefault());
  // Browsers let a second Escape through whatever the page says.
  element.addEventListener("close", () => (locked && element.isConnected ? element.showModal() : dialog.close()));
  open.set(name, dialog);
  dialog.redraw();
  document.body.append(element);
  element.showModal();
  if (!element.querySelector("[autofocus]")) element.focus();
  return dialog;
}

/** @param {string} name */
export function closeDialog(name) {
  open.get(name)?.close();
}

/** @param {string} name */
export function isOpen(name) {
  return open.has(name);
}

export function closeDialogs() {
  for (const dialog of [...open.values()]) dialog.close();
}

export function redrawDialogs() {
  for (const dialog of open.values()) dialog.redraw();
}

/**
 * @param {Child} question
 * @param {string} [yes] the label of the button that agrees
 * @returns {Promise<boolean>}
 */
export function confirmed(question, yes = tr("确定", "Confirm")) {
  return new Promise((resolve) => {
    /** @param {Dialog} dialog */
    const draw = ({ close }) => {
      const agree = () => {
        resolve(true);
        close();
      };
      return {
        title: tr("请确认", "Are you sure?"),
        body: h("p.lead", null, question),
        footer: [
          h("button.button", { onclick: close }, tr("取消", "Cancel")),
          h("button.button.primary", { onclick: agree, "data-act": "confirm" }, yes),
        ],
      };
    };
    openDialog("confirm", draw, { onClose: () => resolve(false) });
  });
}

/** A dialog that only tells. @param {string} name @param {string} title @param {Child} message */
export function tell(name, title, message) {
  return openDialog(name, ({ close }) => ({
    title,
    body: h("p.lead", null, message),
    footer: h("button.button.primary", { onclick: close, "data-act": "ok" }, tr("知道了", "OK")),
  }));
}

/** A note that fades by itself. @param {string} message */
export function toast(message) {
  document.querySelector(".toast")?.remove();
  const note = h("div.toast", { role: "alert" }, message);
  // Only a popover, or a dialog's own child, shows above an open dialog.
  if (typeof note.showPopover === "function") {
    note.popover = "manual";
    document.body.append(note);
    note.showPopover();
  } else {
    ([...document.querySelectorAll("dialog[open]")].at(-1) ?? document.body).append(note);
  }
  setTimeout(() => note.remove(), TOAST_MS);
}

/**
 * Wait for a call, and show its refusal as a toast.
 * @template T
 * @param {Promise<T>} call
 * @returns {Promise<T | undefined>} undefined if it was refused
 */
export async function orToast(call) {
  try {
    return await call;
  } catch (error) {
    if (!(error instanceof Refused)) throw error;
    toast(error.message);
    return undefined;
  }
}
