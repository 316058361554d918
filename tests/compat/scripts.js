/** Finds the syntax, built-ins and web APIs that an oldest browser lacks. TypeScript says what each name refers to. */

import { SyntaxKind as Kind } from "typescript/ast";
import { API } from "typescript/sync";
import { child, data, descendants, lacking } from "./browsers.js";
import { findInStyles } from "./styles.js";

const { api, html, css } = data;
const { builtins, classes, operators, statements, regular_expressions: regexes } = data.javascript;

const TAKE_A_SELECTOR = ["querySelector", "querySelectorAll", "closest", "matches"];
/** A browser that ignores one of these options loses only polish. */
const POLISH = ["preventScroll", "focusVisible"];
const LOGICAL = [Kind.AmpersandAmpersandToken, Kind.BarBarToken, Kind.QuestionQuestionToken];
const FUNCTION_KINDS = ["FunctionDeclaration", "FunctionExpression", "ArrowFunction", "MethodDeclaration"].map(
  (name) => Kind[name],
);

const REGEX_SYNTAX = [
  ["a lookbehind", /\(\?<[=!]/, regexes.lookbehind_assertion],
  ["a modifier group", /\(\?[ims-]+:/, regexes.modifier],
  ["the flag d", /\/\w*d\w*$/, builtins.RegExp.hasIndices],
  ["the flag v", /\/\w*v\w*$/, builtins.RegExp.unicodeSets],
];

function* everyNode(node) {
  yield node;
  const children = [];
  node.forEachChild((one) => void children.push(one));
  for (const one of children) yield* everyNode(one);
}

const insideFunction = (node) => Boolean(node) && (FUNCTION_KINDS.includes(node.kind) || insideFunction(node.parent));

/** Each `[name, feature]` of the syntax that a node uses. */
function syntaxOf(node) {
  switch (node.kind) {
    case Kind.AwaitExpression:
    case Kind.AwaitKeyword:
      return insideFunction(node) ? [] : [["top-level await", operators.await.top_level]];
    case Kind.ClassStaticBlockDeclaration:
      return [["a static block", classes.static.initialization_blocks]];
    case Kind.PrivateIdentifier:
      return node.parent.left === node ? [["#field in", classes.private_class_fields_in]] : [];
    case Kind.ImportAttributes:
      return [["import attributes", statements.import.import_attributes]];
    case Kind.QuestionQuestionEqualsToken:
    case Kind.BarBarEqualsToken:
    case Kind.AmpersandAmpersandEqualsToken:
      return [["logical assignment", operators.nullish_coalescing_assignment]];
    case Kind.MethodDeclaration:
      return node.name.kind === Kind.PrivateIdentifier ? [["a private method", classes.private_class_methods]] : [];
    case Kind.RegularExpressionLiteral:
      return REGEX_SYNTAX.filter(([, pattern]) => pattern.test(node.text)).map(([name, , feature]) => [name, feature]);
    default:
      return [];
  }
}

/** MDN's entry for one of TypeScript's names, such as `ReadonlyArray` or `ObjectConstructor`. */
function entryOf(typeName) {
  const name = typeName.replace(/^Readonly|Constructor$/, "").replace(/^(?:(\w+Iterator)|IteratorObject)$/, "Iterator");
  if (/^(Big)?(Int|Uint|Float)\d+\w*Array$/.test(name)) return { ...builtins.TypedArray, ...builtins[name] };
  return child(api, name) ?? child(builtins, name) ?? child(builtins.Intl, name);
}

/** The names of a type and of all that it extends. MDN lists a mixin's members under the interfaces that have them. */
function lineage(type) {
  if (!type) return [];
  const parts = type.isUnionType() || type.isIntersectionType() ? type.getTypes() : (type.getBaseTypes() ?? []);
  return [type.getSymbol()?.name ?? [], parts.flatMap(lineage)].flat();
}

/** The `[name, feature]` that an identifier refers to, if it is the browser's. */
function apiOf(node, symbol, checker) {
  const { parent, text } = node;
  const receiver = parent.kind === Kind.PropertyAccessExpression && parent.name === node ? parent.expression : null;
  if (symbol && !symbol.declarations.some(({ path }) => /lib\.[\w.]+\.d\.ts$/.test(path))) return [];
  const isGlobal = !receiver || ["window", "globalThis"].includes(receiver.text);
  if (isGlobal && (child(api, text) ?? child(builtins, text))) return [text, child(api, text) ?? builtins[text]];
  const owners = [symbol?.getParent()?.name, receiver ? receiver.text : "Window"];
  if (receiver) owners.push(...lineage(checker.getTypeAtLocation(receiver)));
  // A frame's parts have no types, so a method of one is taken for the built-in of that name.
  if (!symbol && receiver && parent.parent.expression === parent && parent.parent.arguments)
    owners.push("Array", "String");
  for (const owner of owners.filter(Boolean)) {
    const keys = [text, `${text}_static`, `${text.replace(/^on/, "")}_event`];
    const feature = keys.map((key) => child(entryOf(owner), key)).find(Boolean);
    if (feature) return [`${owner}.${text}`, feature];
  }
  return [];
}

/** Whether the code asks here if something exists: `typeof x.y`, `x.y?.()`, `if (x.y)`, `!x.y`, `x.y && …`. */
function isProbe(node) {
  const use = node.parent.name === node ? node.parent : node;
  const { parent } = use;
  if ([Kind.TypeOfExpression, Kind.IfStatement].includes(parent.kind) || parent.condition === use) return true;
  if (parent.kind === Kind.PrefixUnaryExpression) return parent.operator === Kind.ExclamationToken;
  if (parent.kind === Kind.BinaryExpression) return LOGICAL.includes(parent.operatorToken.kind);
  return Boolean(parent.questionDotToken) && parent.expression === use;
}

const keysIn = (node) => (node?.properties ?? []).flatMap(({ name }) => name?.text ?? []);

/** Each `[name, feature]` in a call's arguments: options, an element's attributes and styles, and keyframes. */
function argumentsOf(call, [name, feature]) {
  const given = [...(call.arguments ?? [])];
  const style = (key) => [key, child(css.properties, key.replace(/[A-Z]/g, "-$&").toLowerCase())];
  if (name === "Animatable.animate" || name === "Element.animate") {
    return [...everyNode(given[0])]
      .flatMap(keysIn)
      .filter((key) => key !== "offset")
      .map(style);
  }
  if (["h", "svg"].includes(call.expression.text)) {
    const styles = given[1]?.properties?.find((one) => one.name?.text === "style")?.initializer;
    return [...keysIn(given[1]).map((key) => [key, child(html.global_attributes, key)]), ...keysIn(styles).map(style)];
  }
  const parameters = new Map(descendants(feature));
  return given
    .flatMap(keysIn)
    .filter((key) => !POLISH.includes(key))
    .map((key) => [`the option ${key} of ${name}`, parameters.get(`options_${key}_parameter`)]);
}

function findInFile(file, checker) {
  const nodes = [...everyNode(file)];
  const identifiers = nodes.filter((node) => node.kind === Kind.Identifier);
  const symbols = checker.getSymbolAtLocation(identifiers);
  const apis = new Map(identifiers.map((node, index) => [node, apiOf(node, symbols[index], checker)]));
  const probed = new Set(identifiers.filter(isProbe).map((node) => node.text));
  for (const node of nodes) if (node.operatorToken?.kind === Kind.InKeyword) probed.add(node.left.text);

  return nodes.flatMap((node) => {
    const uses = [...syntaxOf(node), apis.get(node) ?? []];
    const inSelector = [];
    if (node.kind === Kind.CallExpression || node.kind === Kind.NewExpression) {
      const callee = node.expression.name ?? node.expression;
      uses.push(...argumentsOf(node, apis.get(callee) ?? []));
      const selector = TAKE_A_SELECTOR.includes(callee.text) && node.arguments[0]?.kind === Kind.StringLiteral;
      // An unknown selector throws, so none is excused.
      if (selector) inSelector.push(...findInStyles(node.arguments[0].text, "selectorList"));
    }
    return [...uses.map(([name, feature]) => ({ name, browsers: lacking(feature) })), ...inSelector]
      .filter(({ browsers }) => browsers.length > 0)
      .map(({ name, browsers }) => ({
        name,
        browsers,
        offset: node.getStart(),
        excused: apis.has(node) && probed.has(node.text),
      }));
  });
}

/** For each of these files of a TypeScript project, its uses of what an oldest browser lacks. */
export function findInScripts(tsconfig, paths) {
  const compiler = new API();
  try {
    const { program, checker } = compiler.createSnapshot({ openProjects: [tsconfig] }).getConfiguredProject(tsconfig);
    return new Map(paths.map((path) => [path, findInFile(program.getSourceFile(path), checker)]));
  } finally {
    compiler.close();
  }
}
