/** The oldest browsers of the list in package.json, and what MDN's data says that they lack. */

import { createRequire } from "node:module";
import { fileURLToPath } from "node:url";
import browserslist from "browserslist";

export const data = createRequire(import.meta.url)("@mdn/browser-compat-data");

export const ROOT = fileURLToPath(new URL("../..", import.meta.url));

/** MDN's names. WeChat on Android is a WebView, which lacks some of what its Chrome has. */
const MDN_NAMES = { chrome: ["chrome", "webview_android"], ios_saf: ["safari_ios"], firefox: ["firefox"] };

const compare = (one, other) => one.localeCompare(other, "en", { numeric: true });

/** Each browser's oldest version, by MDN's name. */
export const OLDEST = new Map();
for (const entry of browserslist(undefined, { path: ROOT })) {
  const [name, version] = entry.split(/[ -]/);
  if (!MDN_NAMES[name]) throw new Error(`Add ${name} to MDN_NAMES in tests/compat/browsers.js`);
  for (const browser of MDN_NAMES[name]) {
    if (!OLDEST.has(browser) || compare(version, OLDEST.get(browser)) < 0) OLDEST.set(browser, version);
  }
}

function has(statement, version) {
  const reached = (release) => typeof release === "string" && compare(release.replace("≤", ""), version) <= 0;
  if (statement.flags || statement.prefix || statement.alternative_name) return false;
  return reached(statement.version_added) && !reached(statement.version_removed);
}

/** The oldest browsers that lack a feature of MDN's data, such as `["safari_ios 15.0"]`. None if there is no such feature. */
export function lacking(feature) {
  const support = feature?.__compat?.support ?? {};
  return [...OLDEST]
    .filter(([browser, version]) => support[browser] && ![support[browser]].flat().some((one) => has(one, version)))
    .map((pair) => pair.join(" "));
}

/** The entry of MDN's data under this key, which may be any word of the source, `constructor` included. */
export function child(feature, key) {
  return feature && Object.hasOwn(feature, key) ? feature[key] : undefined;
}

/** Each `[key, feature]` below a feature, nearest first. */
export function descendants(feature) {
  const children = Object.entries(feature ?? {}).filter(([key]) => key !== "__compat");
  return [...children, ...children.flatMap(([, one]) => descendants(one))];
}
