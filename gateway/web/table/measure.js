/**
 * The sizes of a table's parts as CSS variables, since Chrome 86 and iOS 15 have no container units.
 * An element with `data-measure="centre"` sets `--centre-w` and `--centre-h` on the root, in pixels of its content box.
 */

const root = document.documentElement;

/** The hand's width decides its height, which decides the centre's. */
const MOST_PASSES = 3;

let scheduled = false;

/** Measure once what is being drawn is in the page, and before it is painted. */
export function measureSoon() {
  if (scheduled) return;
  scheduled = true;
  queueMicrotask(() => {
    scheduled = false;
    measure();
  });
}

/** Measure now, for code that reads positions straight after drawing. */
export function measure() {
  const parts = /** @type {HTMLElement[]} */ ([...document.querySelectorAll("[data-measure]")]);
  root.classList.toggle("table-shown", parts.length > 0);
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const changed = parts.flatMap(sizesOf).filter(([name, size]) => root.style.getPropertyValue(name) !== size);
    if (!changed.length) return;
    for (const [name, size] of changed) root.style.setProperty(name, size);
  }
}

/** @param {HTMLElement} part @returns {[string, string][]} */
function sizesOf(part) {
  const { paddingLeft, paddingRight, paddingTop, paddingBottom } = getComputedStyle(part);
  /** @param {number} outer @param {string} before @param {string} after */
  const inner = (outer, before, after) =>
    `${Math.max(0, Math.floor(outer - Number.parseFloat(before) - Number.parseFloat(after)))}px`;
  return [
    [`--${part.dataset.measure}-w`, inner(part.clientWidth, paddingLeft, paddingRight)],
    [`--${part.dataset.measure}-h`, inner(part.clientHeight, paddingTop, paddingBottom)],
  ];
}

addEventListener("resize", measure);
// Another screen has taken the table's place.
new MutationObserver(measureSoon).observe(document.getElementById("app") ?? root, { childList: true });
