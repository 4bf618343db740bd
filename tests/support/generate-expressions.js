// Random Terraform expressions: mostly well typed, with a share of wrong types, nulls, secrets and unknowns.
//
// A form is a pattern with holes. <string>, <number> and <bool> ask for that type, <any> for a random one, and
// <list T> and <map T> for collections. <T> is the type being made, <E> its element, and <U> one random type that
// the form's holes share. A hole ending in * repeats 0 to 3 times. After |, the hole may use the loop variables.

import { randomFrom } from "./random.js";

const PRIMITIVES = ["string", "number", "bool"];

const LEAVES = {
  string: ['"a"', '"b"', '"c"', '""', '"1"', '"2.50"', '"true"', '"é"', '"a-b"', '"10"'],
  number: ["0", "1", "1", "2", "3", "-1", "10", "0.5", "2.25", "-1.5", "0.1", "1e3"],
  bool: ["true", "false"],
  list: ["[<E*>]", "[<E*>]", "[<E>, <E>]", "tolist([<E*>])", "toset([<E*>])", "tolist([<E>])"],
  map: [
    "{}",
    "{ a = <E> }",
    "{ a = <E>, b = <E> }",
    "{ b = <E>, c = <E> }",
    "tomap({ a = <E>, b = <E> })",
    "tomap({})",
  ],
};

const CONSTRAINTS = {
  any: ["any"],
  string: ["string", "string", "number"],
  number: ["number", "number", "string"],
  bool: ["bool", "bool", "string"],
  list: ["list(@)", "list(@)", "list(@)", "set(@)", "set(@)", "tuple([@, @])"],
  map: ["map(@)", "map(@)", "map(@)", "object({ a = @ })", "object({ a = optional(@), b = optional(@) })"],
};

const NULLS = ["null", "null", "(false ? <T> : null)"];

const UNKNOWNS = {
  any: ["jsondecode(uuid())", '(uuid() == "" ? <T> : <T>)'],
  string: ["uuid()", '"a-${uuid()}"'],
  number: ["length(uuid())"],
  bool: ['(uuid() == "")'],
  "list string": ['split(",", uuid())'],
  "list number": ["range(length(uuid()))"],
};

const FORMS = {
  any: [
    "(<bool> ? <T> : <T>)",
    "(<bool> ? <T> : <T>)",
    "(<bool> ? <T> : <any>)",
    "<list T>[0]",
    "<list T>[<number>]",
    "<map T>.a",
    "<map T>[<string>]",
    '<map T>["b"]',
    "coalesce(<T>, <T*>)",
    "convert(<T>, <constraint T>)",
    "element(<list T>, <number>)",
    "element(<list T>, 4)",
    "ephemeralasnull(<T>)",
    'lookup(<map T>, "a", <T>)',
    "lookup(<map T>, <string>, <T>)",
    "lookup(<map T>, <string>)",
    "nonsensitive(<T>)",
    "one(<list T>)",
    "try(<T>, <T>)",
  ],
  string: [
    '"${<string>}"',
    '"x${<string>}-${<number>}"',
    '"%{ if <bool> }${<string>}%{ else }b%{ endif }"',
    '"%{ for k, v in <list string> }${<string|>},%{ endfor }"',
    "tostring(<any>)",
    "tostring(<number>)",
  ],
  number: [
    ...["+", "-", "*", "/", "%"].map((operator) => `(<number> ${operator} <number>)`),
    "(- <number>)",
    ...["abs", "ceil", "floor", "signum"].map((name) => `${name}(<number>)`),
    ...["log", "pow"].map((name) => `${name}(<number>, <number>)`),
    "index(<list U>, <U>)",
    "length(<any>)",
    "length(<list U>)",
    "max(<number*>)",
    "min(<list number>...)",
    "parseint(<string>, 16)",
    "parseint(<string>, <number>)",
    "sum(<list number>)",
    "tonumber(<string>)",
  ],
  bool: [
    ...["<", "<=", ">", ">="].map((operator) => `(<number> ${operator} <number>)`),
    ...["==", "!="].map((operator) => `(<U> ${operator} <U>)`),
    ...["&&", "||"].map((operator) => `(<bool> ${operator} <bool>)`),
    "(!<bool>)",
    "alltrue(<list bool>)",
    "anytrue(<list bool>)",
    "can(<any>)",
    "contains(<list U>, <U>)",
    "issensitive(<any>)",
    "tobool(<string>)",
  ],
  list: [
    "[<E>, <any>]",
    "[for k, v in <list E> : <E|>]",
    "[for k, v in <map E> : <E|> if <bool|>]",
    "<list map E>[*].a",
    "<list list E>[*][0]",
    "<list map E>.*.a",
    "(<E>)[*]",
    "chunklist(<T>, <number>)",
    "coalescelist(<T>, <T*>)",
    "concat(<T>, <T*>)",
    "concat(<list T>...)",
    "concat(tolist(<T>), tolist(<list any>))",
    "flatten(<list T>)",
    "matchkeys(<T>, <list U>, <list U>)",
    "setproduct(<T>, <list any>)",
    "setsubtract(<T>, <T>)",
    "slice(<T>, <number>, <number>)",
    "slice(<T>, 0, 1)",
    "values(<map E>)",
    ...["setintersection", "setunion"].map((name) => `${name}(<T>, <T*>)`),
    ...["distinct", "reverse", "tolist", "toset"].map((name) => `${name}(<T>)`),
    ...["tolist", "toset"].map((name) => `${name}([<E>, <any>])`),
  ],
  map: [
    "{ a = <E>, b = <any> }",
    "{ (<string>) = <E>, b = <E> }",
    "{ for k, v in <map E> : k => <E|> if <bool|> }",
    "{ for k, v in <list E> : <string|> => <E|> }",
    "{ for k, v in <list E> : <string|> => v... }",
    "merge(<T*>)",
    "merge(<T>, <map any>)",
    "tomap(<T>)",
    "tomap({ a = <E>, b = <any> })",
    "zipmap(<list string>, <list E>)",
    "zipmap([<string>, <string>], [<E>, <E>])",
  ],
  "list string": ["compact(<T>)", "keys(<map any>)", "sort(<T>)"],
  "list number": ["range(<number>)", "range(<number>, <number>)", "range(<number>, <number>, <number>)"],
  "map list string": ["transpose(<T>)"],
};

// A result shows neither where its marks are, nor anything about an unknown. These bring that out.
const PROBES = {
  any: ["issensitive(@)", "@ == null", "true ? [null] : [@]"],
  string: ['@ == "b"', "length(@) > 1"],
  number: ["@ > -1", "@ < 5"],
  list: ["length(@) > 0", "[for v in @ : issensitive(v)]", "true ? [] : @"],
  map: ["length(@) > 0", "[for v in @ : issensitive(v)]", "true ? {} : @"],
};

export const elementOf = (type) => type.replace(/^\w+ /, "");

/**
 * The same seed always gives the same expressions. All are of the type `only`, if that is given.
 * With `standIn`, there are no unknowns: it is asked for text in their place, given the type and the expression's index.
 */
export function generateExpressions(seed, count, { only, standIn } = {}) {
  const { chance, below, pick } = randomFrom(seed);
  let index;
  const anyType = () => (chance(0.45) ? `${pick(["list", "list", "map"])} ${anyType()}` : pick(PRIMITIVES));
  const formsIn = (table, type) => [...new Set(["any", type.split(" ")[0], type])].flatMap((key) => table[key] ?? []);

  /** `loop` is the type of `v`, inside a `for`. */
  function make(type, depth, loop) {
    if (loop && chance(type === loop ? 0.6 : 0.05)) return "v";
    if (loop && type === "string" && chance(0.5)) return "k";
    if (chance(0.02)) return make(anyType(), depth, loop);
    if (chance(0.05)) return `sensitive(${make(type, depth, loop)})`;
    if (chance(0.04)) return fill(pick(NULLS), type, 0, loop);
    if (standIn && chance(0.3)) return standIn(type, index);
    if (!standIn && chance(0.06)) return fill(pick(formsIn(UNKNOWNS, type)), type, 0, loop);
    return depth > 0 && chance(0.6) ? compound(type, depth, loop) : fill(pick(formsIn(LEAVES, type)), type, 0, loop);
  }

  const compound = (type, depth, loop) => fill(pick(formsIn(FORMS, type)), type, depth - 1, loop);

  const constraint = (type) => pick(formsIn(CONSTRAINTS, type)).replace(/@/g, () => constraint(elementOf(type)));

  function fill(form, type, depth, loop) {
    const shared = { T: type, E: elementOf(type), U: anyType() };
    return form.replace(/<(\w[\w ]*)([*|]?)>/g, (_, hole, flag) => {
      if (hole === "constraint T") return constraint(type);
      const wanted = hole.replace(/[TEU]|any/, (name) => shared[name] ?? anyType());
      const one = () => make(wanted, depth, flag === "|" ? shared.E : loop);
      return flag === "*" ? Array.from({ length: below(4) }, one).join(", ") : one();
    });
  }

  return Array.from({ length: count }, (_, at) => {
    index = at;
    const type = only ?? anyType();
    const expression = compound(type, 1 + below(3));
    return !only && chance(0.3) ? pick(formsIn(PROBES, type)).replace("@", () => expression) : expression;
  });
}
