import { svg } from "../core/dom.js";

const EYE = "M2 12c5-9 15-9 20 0-5 9-15 9-20 0zM12 9.5a2.5 2.5 0 1 0 0 5 2.5 2.5 0 0 0 0-5z";

/** The sign of watching. Few rooms need it, so it is not among the icons of the first load. */
export function eye() {
  return svg("svg.icon", { viewBox: "0 0 24 24", "aria-hidden": true }, svg("path", { d: EYE }));
}
