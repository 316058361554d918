/** One tap, one act: the second tap of a double tap would land on whatever the first one brought up, so it is dropped. */

const DOUBLE_TAP_MS = 450;
/** Taps that keep coming count as one for this long, so that a control never seems dead. */
const LONGEST_BURST_MS = 1000;
const FINGER_PX = 32;

/** Controls that are meant to be tapped in quick succession, and whose taps can be taken back. */
const REPEATABLE = "[data-repeat], [data-act=hint], .pick, input, textarea, select, label, summary";
const CONTROL = "button, a, input, textarea, select, label, summary";

/**
 * @typedef {object} Tap
 * @property {MouseEvent} click
 * @property {number} latestMs when it was last repeated
 * @property {Element} control
 * @property {Set<Element> | null} neighbours if its control is repeatable, the controls that were then in the page
 */

/** The last tap that was let through. @type {Tap | null} */
let last = null;

export function guardAgainstDoubleTaps() {
  addEventListener("click", onClick, { capture: true });
  addEventListener("keydown", onKey, { capture: true });
}

/** Keys press every button at the same point of the screen, so two presses count as a double tap. @param {KeyboardEvent} press */
function onKey(press) {
  // Any other key between two presses shows that both are meant.
  if (press.key !== "Enter" && press.key !== " ") last = null;
  // A held Enter would press one button after another.
  else if (press.repeat && press.key === "Enter") press.preventDefault();
}

/** @param {MouseEvent} click */
function onClick(click) {
  if (!click.isTrusted || !(click.target instanceof Element)) return;
  const control = click.target.closest(CONTROL) ?? click.target;
  if (last && repeats(last, click) && !isDeliberate(last, control)) {
    last.latestMs = click.timeStamp;
    click.preventDefault();
    click.stopImmediatePropagation();
    return;
  }
  const neighbours = control.closest(REPEATABLE) && new Set([control, ...document.querySelectorAll(CONTROL)]);
  last = { click, latestMs: click.timeStamp, control, neighbours };
}

/** Times are the events' own, so that a phone which is slow to handle them judges the same. @param {Tap} tap @param {MouseEvent} click */
function repeats({ click: first, latestMs }, click) {
  return (
    click.timeStamp - latestMs < DOUBLE_TAP_MS &&
    click.timeStamp - first.timeStamp < LONGEST_BURST_MS &&
    Math.hypot(click.clientX - first.clientX, click.clientY - first.clientY) < FINGER_PX
  );
}

/** The first control is repeatable and still there, and the second is not something that it opened. @param {Tap} tap @param {Element} next */
function isDeliberate({ control, neighbours }, next) {
  return control.isConnected && Boolean(neighbours?.has(next));
}
