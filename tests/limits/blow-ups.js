// Small inputs that ask for too much. Each is `name: [the limit's words, a module's files]`.

export const times = (count, text) => Array.from({ length: count }, (_, index) => text(index)).join("\n");
export const nested = (count, open, middle, close) => open.repeat(count) + middle + close.repeat(count);

/** Locals `v0` to `vCOUNT`, each made from the one before. */
export const chain = (count, first, next) =>
  `locals {\nv0 = ${first}\n${times(count, (index) => `v${index + 1} = ${next(`local.v${index}`)}`)}\n}\n`;

const main = (text, others) => ({ "main.tf": `${text}\n`, ...others });
/** Neither `try` nor `can` may swallow a limit. */
const tried = (expression, locals = "") => main(`${locals}locals {\nx = try(can(${expression}), 1)\n}`);
const spaces = (length) => `indent(${length - 1}, "\\n")`;
const often = (expression) => `[for i in range(1000) : length([for j in range(1000) : 1 if ${expression} == null])]`;
const given = (name, value) => `locals {\n${name} = ${value}\n}\n`;
const MILLION = "flatten([for i in range(1000) : range(1000)])";
const UNKNOWN = 'resource "terraform_data" "a" {}\nlocals {\nmaybe = terraform_data.a.id == "x"\n}\n';
const pair = (last) => `[${last}, ${last}]`;
const call = (name, source, more = "") => `module "${name}" {\nsource = "${source}"\n${more}\n}\n`;
const ALIASES = `- &a0 x\n${times(60, (index) => `- &a${index + 1} [*a${index}, *a${index}]`)}`;

const SIZE = "128 MiB for one value";
const ELEMENTS = "10000000 elements in one value";
export const STEPS = "500000000 steps of evaluation";
export const NESTING = "200 levels of nesting";
export const DEPTH = "400 levels of evaluation";
const MEMORY = "1024 MiB of memory";
const NUMBER = "65536 bits in a number";

export const BLOW_UPS = {
  "nested ranges": [
    ELEMENTS,
    tried("[for a in range(1000) : [for b in range(12) : local.m]]", given("m", "range(1000)")),
  ],
  setproduct: [ELEMENTS, tried("setproduct(range(1000), range(1000), range(1000))")],
  "setproduct of long text": [SIZE, tried(`setproduct(toset([${spaces(1e6)}]), range(1000))`)],
  format: [SIZE, tried('format("%999999999s", "a")')],
  "format's precision": [SIZE, tried('format("%.999999999f", 1)')],
  indent: [SIZE, tried('indent(999999999999, "a\\nb")')],
  replace: [SIZE, tried('replace(local.s, " ", local.s)', given("s", spaces(1e5)))],
  join: [SIZE, tried(`join(${spaces(1e6)}, range(1000))`)],
  "a template's loop": [SIZE, tried('"%{for i in range(1000)}${local.s}%{endfor}"', given("s", spaces(1e6)))],
  "doubling text": [SIZE, main(chain(60, '"ab"', (last) => `"\${${last}}\${${last}}"`))],
  "doubling a list": [ELEMENTS, main(chain(60, "[1]", (last) => `flatten([${last}, ${last}])`))],
  "doubling what is shared": [ELEMENTS, main(chain(60, "1", pair))],
  "doubling a long key": [SIZE, main(chain(20, `{ (${spaces(1e6)}) = 1 }`, pair))],
  "doubling a long number": [SIZE, main(chain(20, "1e19000", pair))],
  "doubling an unknown's type": [
    ELEMENTS,
    main(UNKNOWN + chain(60, "1", (last) => `local.maybe ? ${pair(last)} : null`)),
  ],
  "doubling an empty list's type": [ELEMENTS, main(chain(60, "1", (last) => `slice(tolist([${pair(last)}]), 0, 0)`))],
  "defaults inside defaults": [
    ELEMENTS,
    main(
      `variable "a" {\ntype = ${nested(12, "list(object({ a = optional(", "any", ", [{}, {}, {}, {}, {}]) }))")}\n}`,
    ),
  ],
  "many values that add up": [
    MEMORY,
    main(`locals {\n${times(300, (index) => `v${index} = concat(local.m, local.m)`)}\nm = ${MILLION}\n}`),
  ],
  "a file that is small as text": [MEMORY, main(`locals {\nx = [${"1,".repeat(30e6)}]\n}`)],
  "a document that is small as text": [
    ELEMENTS,
    tried(
      `jsondecode("[\${join(",", [for i in range(1000) : local.s])}]")`,
      given("s", `join(",", [for i in range(1000) : "1,1,1,1,1,1,1,1,1,1,1,1"])`),
    ),
  ],
  "many expressions": [STEPS, tried(`[for k in range(1000) : length(${often("j")})]`)],
  "costly calls": [STEPS, tried(often("sha512(local.s)"), given("s", spaces(1e6)))],
  "costly comparisons": [STEPS, tried(often("(local.a == local.b)"), given("a", MILLION) + given("b", MILLION))],
  "costly numbers": [STEPS, tried(often("tostring(1e-19000 * (j + 1))"))],
  "a large pattern on a long text": [STEPS, tried(`regex("${"\\\\s{1000}".repeat(30)}x", ${spaces(1e6)})`)],
  "a pattern that reads to the end for each match": [STEPS, tried(`regexall(" .*x| ", ${spaces(1e5)})`)],
  "a huge number": [NUMBER, tried("1e999999")],
  "squaring a number": [NUMBER, main(chain(60, "10", (last) => `${last} * ${last}`))],
  "YAML aliases": [ELEMENTS, { ...tried('yamldecode(file("a.yaml"))'), "a.yaml": ALIASES }],
  "deep YAML": [NESTING, tried(`yamldecode("${"- ".repeat(1e5)}a")`)],
  "deep YAML in brackets": [NESTING, tried(`yamldecode("${"[".repeat(1e5)}")`)],
  "deep JSON": [NESTING, tried(`jsondecode("${nested(1e5, "[", "", "]")}")`)],
  "deep JSON variables": [NESTING, main("", { "terraform.tfvars.json": `{"a": ${nested(1e5, "[", "", "]")}}` })],
  "deep brackets": [NESTING, tried(nested(1e5, "(", "1", ")"))],
  "deep blocks": [NESTING, main(`resource "a_b" "c" {\n${nested(1e5, "d {\n", "", "}\n")}}`)],
  "a deep type": [NESTING, main(`variable "a" {\ntype = ${nested(1e5, "list(", "any", ")")}\n}`)],
  "a chain of conditionals": [NESTING, tried(`${"false ? 1 : ".repeat(1e5)}2`)],
  "a chain of negations": [NESTING, tried(`${"!".repeat(1e5)}true`)],
  "a chain of splats": [NESTING, tried(`[1]${"[*]".repeat(1e5)}`)],
  "a value nested by locals": [NESTING, main(chain(1000, "1", (last) => `[${last}]`))],
  "a type nested by locals": [NESTING, main(UNKNOWN + chain(1000, "1", (last) => `local.maybe ? [${last}] : null`))],
  "a chain of locals in a module's source": [
    DEPTH,
    main(`${chain(1000, '"./a"', (last) => last)}module "a" {\nsource = local.v1000\n}`),
  ],
  "a template that renders itself": [
    DEPTH,
    {
      "main.tofu": tried('templatefile("t", {})')["main.tf"],
      t: `\${${nested(150, "[", 'templatefile("t", {})', "]")}}`,
    },
  ],
  "a module that calls itself": ["100 levels of modules", main(call("a", "./"))],
  "modules that each call the next twice": [
    "20000 module calls",
    Object.fromEntries(
      Array.from({ length: 30 }, (_, depth) => [
        `${"a/".repeat(depth)}main.tf`,
        depth < 29 ? call("a", "./a") + call("b", "./a") : "",
      ]),
    ),
  ],
  "a large module that is called often": [
    STEPS,
    main(
      times(5000, (index) => call(`m${index}`, "./a")),
      { "a/main.tf": chain(20000, "1", (last) => last) },
    ),
  ],
  count: ["1000000 instances", main('resource "a_b" "c" {\ncount = 1e15\n}')],
  "nested dynamic blocks": [
    "1000000 instances",
    main(`resource "a_b" "c" {\n${nested(5, 'dynamic "d" {\nfor_each = range(1000)\ncontent {\n', "", "}\n}\n")}}`),
  ],
  "a file that is too large": ["64 MiB for one file", { ...tried('file("big")'), big: Buffer.alloc(65 << 20) }],
  "files that each name the next": [
    "500 files in a chain",
    main(
      chain(600, '"0"', (last) => `file(${last})`),
      Object.fromEntries(Array.from({ length: 600 }, (_, index) => [index, `${index + 1}`])),
    ),
  ],
};
