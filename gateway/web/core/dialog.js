/** Modal dialogs and passing notes. */

import { Refused } from "./api.js";
import { h, patch } from "./dom.js";
import { tr } from "./i18n.js";
import { icon } from "./icons.js";
import { addLayer, layerNamed, layers, layersChanged, removeLayer } from "./layers.js";
import { arrangeDialogs, focusTopDialog } from "./modal.js";

/** @import {Child} from "./dom.js" */
/** @import {Layer} from "./layers.js" */

/**
 * @typedef {object} DialogParts
 * @property {Child} title
 * @property {Child} body it scrolls if it must
 * @property {Child} [footer] buttons, which stay in sight
 */
/** @typedef {{close: () => void, redraw: () => void}} Dialog */

const TOAST_MS = 3200;

/**
 * Show a dialog, in place of any that has the same name.
 * @param {string} name its `data-name`
 * @param {(dialog: Dialog) => DialogParts} draw called again by each `redraw`
 * @param {Pick<Layer, "locked" | "lasting" | "address"> & {wide?: boolean, onClose?: () => void}} [how]
 * @returns {Dialog}
 */
export function openDialog(name, draw, { wide = false, onClose, ...how } = {}) {
  closeDialog(name);
  const element = h("dialog.dialog", {
    class: wide && "wide",
    "data-name": name,
    role: "dialog",
    "aria-modal": true,
    "aria-labelledby": `title-${name}`,
    tabindex: -1,
  });
  const backdrop = h("div.backdrop", null, element);
  const opener = document.activeElement;
  const dialog = {
    close() {
      if (!removeLayer(layer)) return;
      const hadFocus = element.contains(document.activeElement);
      backdrop.remove();
      arrangeDialogs();
      if (hadFocus && opener instanceof HTMLElement) opener.focus({ preventScroll: true });
      focusTopDialog();
      onClose?.();
    },
    redraw() {
      if (layerNamed(name) !== layer) return;
      const { title, body, footer } = draw(dialog);
      const closer = { onclick: dialog.close, "aria-label": tr("关闭", "Close") };
      patch(
        element,
        h(
          "header",
          null,
          h("h2", { id: `title-${name}` }, title),
          !how.locked && h("button.close", closer, icon("close")),
        ),
        h("div.dialog-body", null, body),
        footer ? h("footer", null, footer) : null,
      );
      if (typeof how.address === "function") layersChanged();
    },
  };
  /** @type {Layer} */
  const layer = { name, element, ...how, ...dialog };
  const [above] = addLayer(layer);
  dialog.redraw();
  document.body.insertBefore(backdrop, above?.element?.parentElement ?? null);
  arrangeDialogs();
  focusTopDialog();
  return dialog;
}

/**
 * Hide the open dialogs behind a page that the caller shows, such as a replay. Back closes it as it does a dialog.
 * @param {string} name
 * @param {Pick<Layer, "address" | "lowest"> & {onClose: () => void}} how `onClose` shows the screen that was there before
 * @returns {() => void} closes it
 */
export function openPage(name, { onClose, ...how }) {
  closeDialog(name);
  const close = () => {
    if (!removeLayer(layer)) return;
    arrangeDialogs();
    onClose();
    focusTopDialog();
  };
  /** @type {Layer} */
  const layer = { name, close, ...how };
  addLayer(layer);
  arrangeDialogs();
  return close;
}

/** @param {string} name */
export function closeDialog(name) {
  layerNamed(name)?.close();
}

/** @param {string} name */
export function isOpen(name) {
  return layerNamed(name) !== undefined;
}

/** For a change of screen. It closes pages too, and leaves the lasting dialogs. */
export function closeDialogs() {
  for (const layer of [...layers()].reverse()) if (!layer.lasting) layer.close();
}

export function redrawDialogs() {
  for (const layer of layers()) layer.redraw?.();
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

/** A note that fades by itself. It lies along the top edge, clear of the cards. @param {string} message */
export function toast(message) {
  document.querySelector(".toast")?.remove();
  const note = h("div.toast", { role: "alert" }, message);
  document.body.append(note);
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

/**
 * Wait for code or styles that load on demand, and say so if they do not come.
 * @template T
 * @param {Promise<T>} loading
 * @returns {Promise<T | undefined>}
 */
export function onDemand(loading) {
  return loading.catch(() => {
    const question = tr("没有加载成功，请检查网络后刷新页面。", "That did not load. Check your network, then reload.");
    // A browser fetches a failed module again only after a reload.
    confirmed(question, tr("刷新", "Reload")).then((yes) => yes && location.reload());
    return undefined;
  });
}
