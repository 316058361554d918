/** Starts the operators' dashboard. */

import { redraw, show, shown } from "../app/screen.js";
import { feed } from "./feed.js";
import { forgetAll } from "./loading.js";
import { followHistory, restoreScroll } from "./places.js";
import { session } from "./session.js";
import { shell } from "./shell.js";
import { signIn, signInScreen } from "./sign-in.js";

/** A tab in the background is drawn just often enough for its title to tell of trouble. */
const HIDDEN_REDRAW_MS = 5000;

function screen() {
  queueMicrotask(restoreScroll);
  return session.operator ? shell() : signInScreen();
}
let drawnAt = 0;

session.addEventListener("change", () => {
  forgetAll();
  if (session.operator) feed.start();
  else feed.stop();
  show(screen);
});

feed.addEventListener("change", () => {
  if (shown() !== screen || (document.hidden && performance.now() - drawnAt < HIDDEN_REDRAW_MS)) return;
  drawnAt = performance.now();
  redraw();
});

followHistory(() => show(screen));

if (session.kept) await signIn(session.kept);
show(screen);
