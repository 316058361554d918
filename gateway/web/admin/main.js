/** Starts the operators' dashboard. */

import { redraw, show, shown } from "../app/screen.js";
import { closeDialogs } from "../core/dialog.js";
import { feed } from "./feed.js";
import { forgetAll } from "./loading.js";
import { route } from "./route.js";
import { session } from "./session.js";
import { shell } from "./shell.js";
import { signIn, signInScreen } from "./sign-in.js";

/** A tab in the background is drawn just often enough for its title to tell of trouble. */
const HIDDEN_REDRAW_MS = 5000;

const screen = () => (session.operator ? shell() : signInScreen());
let drawnAt = 0;
let shownPath = route().path;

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

addEventListener("hashchange", () => {
  closeDialogs();
  show(screen);
  if (route().path !== shownPath) scrollTo(0, 0);
  shownPath = route().path;
});

if (session.kept) await signIn(session.kept);
show(screen);
