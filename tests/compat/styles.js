/** Finds the CSS that an oldest browser lacks. */

import { parse, walk } from "css-tree";
import { child, data, descendants, lacking } from "./browsers.js";

const { css } = data;

/** A browser that drops one of these loses only polish. */
const POLISH = new RegExp(
  `^(${[
    ":focus-visible",
    "accent-color",
    "cursor",
    "overscroll-behavior.*",
    "scroll-behavior",
    "scrollbar-.*",
    "text-decoration-thickness",
    "text-size-adjust",
    "text-underline-offset",
    "text-wrap.*",
  ].join("|")})$`,
);

const UNIT_GROUPS = [
  [/^cq/, "container_query_length_units"],
  [/^dv/, "viewport_percentage_units_dynamic"],
  [/^sv/, "viewport_percentage_units_small"],
  [/^lv/, "viewport_percentage_units_large"],
];

const FUNCTIONS = new Map(descendants(css.types).reverse());

/** MDN dates `start` and `end` by flex layout. Grids have always had them, and `flex-start` serves in both. */
function alignsGrid({ property }, block) {
  const display = block?.children.filter((one) => one.property === "display").last?.value.children.first.name;
  const forContainer = /^(align|justify|place)-(content|items)$/.test(property);
  return forContainer && display ? display.endsWith("grid") : property.startsWith("place-");
}

/** The entry for a keyword, unless the property is itself unknown or the keyword is one font among several. */
function keywordOf({ name }, declaration, block) {
  const property = child(css.properties, declaration?.property);
  if (!property || lacking(property).length > 0 || declaration.property === "font-family") return undefined;
  return ["start", "end"].includes(name) && alignsGrid(declaration, block) ? undefined : child(property, name);
}

/** The name that a node uses, and its entry in MDN's data. */
function featureOf(node, { declaration, rule, block }) {
  switch (node.type) {
    case "Atrule":
      return [`@${node.name}`, child(css["at-rules"], node.name)];
    case "Feature":
      return [node.name, child(css["at-rules"].media, node.name)];
    case "FeatureRange":
      return ["a range in a media query", css["at-rules"].media.range_syntax];
    case "Rule":
      return ["nesting", rule && css.selectors.nesting];
    case "PseudoClassSelector":
      if (node.name === "not" && node.children.first.children.size > 1) {
        return [":not() with a list", css.selectors.not.selector_list];
      }
      return [`:${node.name}`, child(css.selectors, node.name)];
    case "PseudoElementSelector":
      return [`::${node.name}`, child(css.selectors, node.name)];
    case "Nth":
      return [":nth-child(… of …)", node.selector && css.selectors["nth-child"].of_syntax];
    case "Declaration":
      return [node.property, !node.property.startsWith("-") && child(css.properties, node.property)];
    case "Identifier":
      return [`${declaration?.property}: ${node.name}`, keywordOf(node, declaration, block)];
    case "Function":
      return [`${node.name}()`, FUNCTIONS.get(node.name)];
    case "Dimension": {
      const group = UNIT_GROUPS.find(([pattern]) => pattern.test(node.unit))?.[1];
      return [`the unit ${node.unit}`, child(css.types.length, group ?? node.unit)];
    }
    default:
      return [];
  }
}

/** Whether an old browser is left with another declaration of the same property. */
function hasFallback(declaration, block, source) {
  // A value with var() is found to be wrong only after it has displaced its fallback.
  const text = source.slice(declaration.loc.start.offset, declaration.loc.end.offset);
  const displaces = declaration.property.startsWith("--") || text.includes("var(");
  return block.children.some(
    (other) =>
      other.property === `-webkit-${declaration.property}` ||
      (other.property === declaration.property && other.loc.start.offset < declaration.loc.start.offset && !displaces),
  );
}

/**
 * Each use of something that an oldest browser lacks, as `{name, browsers, offset, excused, node}`.
 * `context` is css-tree's: `stylesheet`, `selectorList` or `declarationList`.
 */
export function findInStyles(source, context = "stylesheet") {
  const found = [];
  const supports = [];
  walk(parse(source, { context, positions: true, parseCustomProperty: true }), function (node) {
    if (node.type === "Atrule" && node.name === "supports") supports.push(node.loc);
    const [name, feature] = featureOf(node, this);
    const browsers = lacking(feature);
    if (browsers.length === 0) return;
    const { offset } = node.loc.start;
    const declaration = node.type === "Declaration" ? node : this.declaration;
    // One unknown selector takes the whole list with it.
    const shared = !declaration && this.rule?.prelude.children.some((one) => !textOf(one, source).includes(name));
    const excused =
      (POLISH.test(declaration?.property ?? name) && !shared) ||
      supports.some(({ end }) => offset < end.offset) ||
      Boolean(declaration && this.block && hasFallback(declaration, this.block, source));
    found.push({ name, browsers, offset, excused, node });
  });
  return found;
}

function textOf({ loc }, source) {
  return source.slice(loc.start.offset, loc.end.offset);
}

/**
 * The same CSS with all that an oldest browser lacks misspelled. A new browser then does with it what an old one would:
 * it drops the declaration or the rule, takes the fallback, and answers @supports with no.
 */
export function misspell(source, context) {
  let result = source;
  for (const { node, offset } of findInStyles(source, context).reverse()) {
    const skipped = { Dimension: node.value?.length, Rule: 0 }[node.type] ?? source.slice(offset).search(/[^@:(]/);
    const junk = { Rule: ":unknown ", FeatureRange: "unknown ", Nth: "unknown " }[node.type] ?? "unknown-";
    result = result.slice(0, offset + skipped) + junk + result.slice(offset + skipped);
  }
  return result;
}
