/**
 * `node tests/compat/lint.js [FOLDER]` lists what the players' client uses and an oldest browser lacks, and fails if
 * there is any. docs/browsers.md says what counts as a fallback.
 */

import { readdirSync, readFileSync } from "node:fs";
import { join, relative, resolve } from "node:path";
import { OLDEST, ROOT } from "./browsers.js";
import { findInScripts } from "./scripts.js";
import { findInStyles } from "./styles.js";

const folder = resolve(process.argv[2] ?? join(ROOT, "gateway/web"));
const names = readdirSync(folder, { recursive: true }).filter((name) => !name.startsWith("admin"));
const ending = (suffix) => names.filter((name) => name.endsWith(suffix)).map((name) => join(folder, name));

const found = findInScripts(join(folder, "tsconfig.json"), ending(".js"));
for (const path of ending(".css")) found.set(path, findInStyles(readFileSync(path, "utf8")));

let faults = 0;
for (const [path, uses] of found) {
  const source = readFileSync(path, "utf8");
  if (/compat-ignore-file: \w/.test(source)) continue;
  for (const { name, browsers, offset, excused } of uses) {
    const lines = source.slice(0, offset).split("\n");
    if (excused || /compat-ignore: \w/.test(lines.at(-2))) continue;
    console.log(`${relative(process.cwd(), path)}:${lines.length}: ${name} is not in ${browsers.join(", ")}`);
    faults += 1;
  }
}
const oldest = [...OLDEST].map((pair) => pair.join(" ")).join(", ");
console.log(`Checked ${found.size} files for ${oldest}: ${faults} unsupported`);
process.exitCode = faults > 0 || found.size === 0 ? 1 : 0;
