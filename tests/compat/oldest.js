/**
 * Prints, as JSON, how to make a new browser lack all that any oldest browser lacks: `removed` has the paths to delete
 * from `window`, and `styles` each of the client's stylesheets as such a browser would read it.
 */

import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { data, lacking, ROOT } from "./browsers.js";
import { misspell } from "./styles.js";

const { builtins } = data.javascript;
const owners = [
  ...Object.entries({ ...data.api, ...builtins }),
  ...Object.entries(builtins.Intl).map(([name, feature]) => [`Intl.${name}`, feature]),
];

const removed = owners.flatMap(([name, feature]) => {
  const holders = name === "Window" ? [""] : [`${name}.`, `${name}.prototype.`];
  const members = Object.keys(feature).filter((key) => key !== name && lacking(feature[key]).length > 0);
  const paths = members.flatMap((key) =>
    // A static member may share its name with an older method, as `Response.json` does.
    key.endsWith("_static")
      ? `${name}.${key.replace(/_static$/, "")}`
      : holders.map((holder) => holder + key.replace(/(.+)_event$/, "on$1")),
  );
  return lacking(feature).length > 0 ? [...paths, name] : paths;
});

const web = join(ROOT, "gateway/web");
const sheets = readdirSync(web, { recursive: true }).filter((name) => name.endsWith(".css"));
const styles = Object.fromEntries(sheets.map((name) => [name, misspell(readFileSync(join(web, name), "utf8"))]));

console.log(JSON.stringify({ removed, styles }));
