/** Makes the top dialog modal. iOS 15.0 has neither `showModal` nor `inert`, so no browser is asked for them. */

import { layers, topLayer } from "./layers.js";

const CONTROLS = "button, input, select, textarea, summary, a[href], [tabindex='0']";

/** Show each dialog that no page hides, and keep all but the top one from screen readers. */
export function arrangeDialogs() {
  let hidden = false;
  let covered = false;
  for (const { element } of [...layers()].reverse()) {
    hidden ||= !element;
    if (!element?.parentElement) continue;
    element.toggleAttribute("open", !hidden);
    element.parentElement.hidden = hidden;
    element.parentElement.setAttribute("aria-hidden", String(covered));
    covered ||= !hidden;
  }
  document.getElementById("app")?.setAttribute("aria-hidden", String(covered));
}

/** Give the focus to the top dialog, unless it has it. */
export function focusTopDialog() {
  const element = topLayer()?.element;
  if (!element || element.contains(document.activeElement)) return;
  /** @type {HTMLElement} */ (element.querySelector("[autofocus]") ?? element).focus({ preventScroll: true });
}

/** Tab goes round the dialog's own controls. @param {HTMLElement} dialog @param {KeyboardEvent} event */
function wrapTab(dialog, event) {
  const controls = /** @type {HTMLElement[]} */ ([...dialog.querySelectorAll(CONTROLS)]).filter(
    (control) => !control.matches(":disabled") && control.getClientRects().length > 0,
  );
  if (event.shiftKey) controls.reverse();
  const focused = document.activeElement;
  if (focused !== dialog && dialog.contains(focused) && focused !== controls[controls.length - 1]) return;
  event.preventDefault();
  (controls[0] ?? dialog).focus();
}

addEventListener("keydown", (event) => {
  const top = topLayer();
  if (!top?.element || event.defaultPrevented || event.isComposing) return;
  if (event.key === "Escape" && !top.locked) top.close();
  if (event.key === "Tab") wrapTab(top.element, event);
});

addEventListener("focusin", ({ target }) => {
  if (target instanceof Element && target.closest("#app, .backdrop")) focusTopDialog();
});
