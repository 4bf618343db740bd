import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { judge, outcomes, planFolder, policy, printed, printing } from "../support/policy.js";
import { check, folderWith, tfgate } from "../support/run.js";

const THING = 'resource_policy "thing" "p"';
const ONE_THING = 'resource "thing" "a" {\n  size = 1\n}\n';

const onSource = (source, policies, ...rest) =>
  judge(folderWith({ "main.tf": source, "p.policy.hcl": policies }), "source", ...rest);
const onPlan = (name, policies, what = "plan") => judge(planFolder(name, { "p.policy.hcl": policies }), what);

async function runTests(policies, mocks, files = {}, args = [], env = {}) {
  const cwd = folderWith({ "p.policy.hcl": policies, "p.policytest.hcl": mocks, ...files });
  const { status, stdout, stderr } = await tfgate(["test", ...args], { cwd, env });
  return { status, output: stdout + stderr };
}

async function passes(...args) {
  const { status, output } = await runTests(...args);
  assert.equal(status, 0, output);
}

test("the examples pass their tests", async () => {
  const { status, stdout } = await tfgate(["test", "examples/policies"]);
  assert.equal(status, 0, stdout);
  assert.match(stdout, /^\d\d passed, 0 failed/);
});

test("the examples find the same faults in a plan and in its source", async () => {
  const faults = async (path) => {
    const { findings } = await check([path, "--policy", "examples/policies"]);
    const wanted = ({ rule, outcome }) => /^policy\/(no_open_ssh|encrypted|bucket_)/.test(rule) && outcome === "fail";
    return findings.filter(wanted).map(({ rule, line }) => `${line} ${rule}`);
  };
  const expected = [
    "16 policy/no_open_ssh",
    "41 policy/bucket_access_block",
    "50 policy/encrypted",
    "60 policy/encrypted",
  ];
  assert.deepEqual((await faults("tests/plans/aws-exposed/plan.json")).sort(), expected);
  assert.deepEqual((await faults("tests/plans/aws-exposed")).sort(), expected);
});

describe("conditions", () => {
  const MOCKS = `
    resource "link" "sure" { attrs = { to = unknown("thing.a.id"), kind = "x" } }
    resource "link" "vague" { attrs = { to = unknown(), kind = "y" } }
    data "image" "a" { attrs = { name = "base", owner = "us" } }
    resource "thing" "a" {
      EXPECT
      attrs = {
        id = unknown("thing.a.id"), other = unknown("thing.b.id"), later = unknown(), nothing = null
        disks = [{ encrypted = true, id = unknown() }], names = ["a", "b"], mixed = ["a", unknown()], tags = { a = "b" }
      }
    }`;
  const EXPECTATIONS = { pass: "", fail: "expect_failure = true", undecided: "expect_undecided = true" };
  const CASES = {
    pass: [
      'core::regex_match("abc", "b") && core::contains_substring("abc", "bc")',
      'semverconstraint("7.1", ">=7.0, < 8") && semvercmp("1.0.0-rc1", "1.0.0") == -1',
      'semveroverlaps("~> 5.0", ">= 5.4") && !semveroverlaps("< 5", ">= 5.4")',
      'cidrcontains("10.0.0.0/8", "10.1.2.3") && !cidroverlaps("10.0.0.0/8", "::/0")',
      'valuetostring(null) == "(null)" && type(attrs.mixed) == "tuple"',
      'type(tolist(["a"])) == "list(string)" && timecmp(timestamp(), "2020-01-01T00:00:00Z") == 1',
      "alltrue([]) && !anytrue([null]) && anytrue([attrs.later, true])",
      "!isknown(attrs.disks) && isknown(attrs.names)",
      "try(attrs.nothing, 1) == null && try(attrs.absent, 1) == 1",
      "try(attrs.disks, [])[0].encrypted && try(try(attrs.absent, attrs.disks), [])[0].encrypted",
      "attrs.later || true",
      'length(getresources("link", { to = attrs.id })) >= 1 && !(length(getresources("link", { to = attrs.id })) < 1)',
      "attrs.nothing == null || length(attrs.nothing) > 0",
      'attrs.id != attrs.other && attrs.id != null && try(attrs.id, "") != ""',
      'attrs.names == tolist(["a", "b"]) && attrs.names == toset(["b", "a"]) && attrs.tags == tomap({ a = "b" })',
      'length([for name in attrs.mixed : name if name == "a"]) > 0',
      'length([for link in getresources("link", { to = attrs.id }) : link if link.kind == "x"]) > 0',
      'try(getresources("link", { kind = "x" }), [])[0].to == attrs.id',
      'length(getresources("link", null)) == 2 && getresources("link", { absent = 1 }) == []',
      'getdatasource("image", { name = "base" }).owner == "us" && !can(getdatasource("image", { name = "x" }))',
    ],
    fail: ["attrs.later && false", "alltrue([attrs.later, false])", 'attrs.mixed == ["b", "c"]', '1 == "1"'],
    undecided: [
      "try(attrs.later, true)",
      'length(getresources("link", { to = attrs.id })) <= 1',
      "try(attrs.later.enabled, true)",
      "can(attrs.later.enabled)",
      'type(attrs.later) != "string"',
      '!contains_substring(valuetostring(attrs.mixed), "z")',
      '!can(regex("x", attrs.later))',
      'attrs.id != "i-1"',
      '!contains(attrs.mixed, "z")',
      'attrs.mixed != ["a", "b"]',
      'length([for name in attrs.mixed : name if name == "a"]) == 1',
      '[for name in attrs.mixed : name if name != "a"] != []',
      'getresources("link", { to = attrs.other }) != []',
      'length(getresources("link", { to = attrs.id })) == 1',
    ],
  };
  for (const [outcome, conditions] of Object.entries(CASES)) {
    for (const condition of conditions) {
      test(`${outcome}: ${condition}`, () =>
        passes(policy(THING, condition), MOCKS.replace("EXPECT", EXPECTATIONS[outcome])));
    }
  }

  for (const condition of ["attrs.absent", "attrs.nothing", '"text"', 'regex_match("a", "(")', "nonesuch(1)"]) {
    test(`an error meets no expectation: ${condition}`, async () => {
      const { status, output } = await runTests(policy(THING, condition), MOCKS.replace("EXPECT", EXPECTATIONS.fail));
      assert.equal(status, 1);
      assert.match(output, /p has an error/);
    });
  }
});

describe("a broken policy is exit 2", () => {
  const operations = (list, condition = "true") => policy(THING, condition, "", `operations = ${list}`);
  const FINE = policy(THING, "true");
  for (const [text, message] of [
    [`${THING} {`, /p\.policy\.hcl:1/],
    ["locals { a = 1 }", /hold no policy/],
    [`${THING} {}`, /no enforce block/],
    [FINE + FINE, /declared twice/],
    [policy(THING, "true", 'eror_message = ""'), /did you mean "error_message"/],
    [policy(THING, "true || local.a"), /local\.a is not declared/],
    [policy(THING, "var.a"), /has no var/],
    [policy(THING, "each.value"), /"each" means nothing/],
    [`locals { a = attrs.id }\n${FINE}`, /only inside a policy/],
    [`locals { a = local.a }\n${policy(THING, "try(local.a, true)")}`, /depends on itself/],
    [`input "a" { type = string }\n${FINE}`, /input\.a has no value/],
    [`input "a" { default = 1 }\n${FINE}`, /needs a type/],
    [operations('["create", "delete"]'), /cannot judge a delete/],
    [operations('["update", "update"]'), /listed twice/],
    [operations('["Create"]'), /an operation is one of/],
    [operations("[]", "prior_attrs.a"), /prior_attrs needs/],
    [policy('provider_policy "*" "p"', "prior_attrs.a"), /prior_attrs needs/],
    [policy(THING, 'try(core::gethttprequest("https://example.invalid"), true)'), /offline/],
    [policy(THING, "try(plugin::a::b(), true)"), /does not run plugins/],
    [`function "f" {\nparams = []\nresult = f()\n}\n${policy(THING, "try(f(), true)")}`, /past the limit/],
  ]) {
    test(String(message), async () => {
      const cwd = folderWith({ "main.tf": ONE_THING, "p.policy.hcl": text });
      const { status, stderr } = await tfgate(["check", "--policy", "."], { cwd });
      assert.equal(status, 2);
      assert.match(stderr, message);
    });
  }

  test("even through a file that was not named", async () => {
    const cwd = folderWith({
      "main.tf": ONE_THING,
      "p.policy.hcl": policy(THING, "try(local.a, true)"),
      "q.policy.hcl": "locals { a = local.missing }",
    });
    assert.equal((await tfgate(["check", "--policy", "p.policy.hcl"], { cwd })).status, 2);
  });
});

describe("what policies see", () => {
  const ALL = 'resource_policy "*" "p"';

  test("a replace is a create and a delete", async () => {
    const names = async (operation) => {
      const findings = await onPlan("lifecycle-mixed", printing(ALL, "meta.name", `operations = ["${operation}"]`));
      return Object.values(printed(findings)).sort();
    };
    const replaced = ["replaced", "replaced_create_first", "tainted"];
    assert.deepEqual(await names("create"), ["created", ...replaced]);
    assert.deepEqual(await names("update"), ["updated"]);
    assert.deepEqual(await names("no-op"), ["counted", "kept"]);
    assert.deepEqual((await names("delete")).slice(-3), replaced);
  });

  test("prior_attrs, and null attrs in a delete", async () => {
    const seen = "[meta.operation, meta.actions, prior_attrs.triggers, attrs.triggers]";
    const text = printing('resource_policy "null_*" "p"', seen, 'operations = ["update", "delete"]');
    const { "null_resource.replaced_create_first": replaced } = printed(await onPlan("lifecycle-mixed", text));
    assert.deepEqual(replaced, ["delete", ["create", "delete"], { revision: "v1" }, null]);
  });

  test("forgotten and deposed objects are not judged", async () => {
    const deletes = printing(ALL, "meta.actions", 'operations = ["delete"]');
    assert.deepEqual(await onPlan("moved-import-forget", deletes), []);
    assert.equal((await onPlan("deposed-and-drift", deletes)).length, 1);
  });

  for (const what of ["source", "plan", "both"]) {
    test(`meta, providers and module calls: ${what}`, async () => {
      const seen = printed(
        await onPlan(
          "aws-joins",
          printing('resource_policy "*_bucket" "p"', "[meta.type, meta.module_path, meta.provider_source]") +
            printing('provider_policy "aws" "p"', "[attrs.region, meta.namespace, meta.alias]") +
            printing('module_policy "*" "p"', "[meta.source, meta.version, meta.tfe_workspace.tags]"),
          what,
        ),
      );
      const module = 'module.store["logs"]';
      const bucket = ["aws_s3_bucket", module, "registry.terraform.io/hashicorp/aws"];
      assert.deepEqual(seen[`${module}.aws_s3_bucket.this`], bucket);
      assert.deepEqual(seen["provider.aws"], ["eu-west-1", "hashicorp", null]);
      assert.deepEqual(seen["module.store"], ["./store", null, {}]);
    });
  }

  test("each module instance has typed inputs, and the root is matched only when asked for", async () => {
    const variable = 'variable "n" {\n  type = number\n  default = 7\n}\n';
    const seen = async (text) => {
      const main = `${variable}module "m" {\n source = "./m"\n count = 2\n n = "1\${count.index}"\n}`;
      return printed(await judge(folderWith({ "main.tf": main, "m/main.tf": variable, "p.policy.hcl": text })));
    };
    const children = { "module.m[0]": 10, "module.m[1]": 11 };
    assert.deepEqual(await seen(printing('module_policy "*" "p"', "attrs.n")), children);
    assert.deepEqual(await seen(printing('module_policy "." "p"', "attrs.n")), { "": 7 });
    assert.deepEqual(await seen(printing('module_policy "*" "p"', "attrs.n", 'variables = ["n"]')), {
      "": 7,
      ...children,
    });
    assert.deepEqual(await seen(printing('module_policy "*" "p"', "1", 'variables = ["other"]')), {});
  });

  test("a registry module matches with or without its host", async () => {
    for (const label of ["zifeo/rke2/openstack", "registry.terraform.io/zifeo/*"]) {
      const findings = await onPlan("rke2-child-module", printing(`module_policy "${label}" "p"`, "meta.version"));
      assert.deepEqual(printed(findings), { "module.rke2": "3.7.2" });
    }
  });

  test("variables, outputs, data sources and totals", async () => {
    const text =
      printing('output_policy "*" "p"', "[attrs.value, attrs.sensitive]") +
      printing('data_policy "local_file" "p"', "attrs.filename") +
      printing('plan_policy "p"', "[attrs.replace, attrs.objects_destroyed, attrs.terraform_version]");
    assert.deepEqual(printed(await onPlan("lifecycle-mixed", text)), {
      "output.changed": ["v2", false],
      "data.local_file.read_later": "created.txt",
      "": [3, 5, "1.15.5"],
    });
    const variable = printing('variable_policy "a*" "p"', "[attrs.value, attrs.default, attrs.description]");
    const findings = await onSource('variable "ab" {\ndefault = "x"\ndescription = "d"\n}', variable, [
      "--var",
      "ab=y",
    ]);
    assert.deepEqual(printed(findings), { "var.ab": ["y", "x", "d"] });
  });

  test("source alone has totals only as a first plan", async () => {
    const text = policy('plan_policy "p"', "attrs.create == 0");
    assert.equal((await onSource(ONE_THING, text))[0].outcome, "undecided");
    assert.equal((await onSource(ONE_THING, text, ["--first-plan"]))[0].outcome, "fail");
  });

  test("getdatasource is undecided unless the plan holds the answer", async () => {
    const asks = (filename) =>
      policy('plan_policy "p"', `try(getdatasource("local_file", { filename = "${filename}" }).filename, "") != ""`);
    assert.deepEqual(await onPlan("lifecycle-mixed", asks("created.txt")), []);
    assert.equal((await onPlan("lifecycle-mixed", asks("other.txt")))[0].outcome, "undecided");
  });

  test("what the source leaves out of a data source is unknown, not absent", async () => {
    const source = `${ONE_THING}data "image" "a" {\n  name = "base"\n}\n`;
    const asks = (name) => policy(THING, `try(getdatasource("image", { name = "base" }).${name}, "") == "base"`);
    assert.deepEqual(await onSource(source, asks("name")), []);
    assert.deepEqual(outcomes(await onSource(source, asks("owner"))), ["thing.a note undecided"]);
  });

  test("a set that holds an unknown has no certain length or order, unless it holds only ids", async () => {
    const source = `resource "other" "b" { count = 2 }\nresource "thing" "a" {
      names = toset(["a", uuid()])
      ids   = toset(other.b[*].id)
    }`;
    assert.deepEqual(await onSource(source, policy(THING, 'contains(attrs.names, "a") && length(attrs.ids) == 2')), []);
    for (const condition of ["length(attrs.names) == 2", 'attrs.names[0] == "a"']) {
      assert.deepEqual(outcomes(await onSource(source, policy(THING, condition))), ["thing.a note undecided"]);
    }
  });

  test("isliteral", async () => {
    const source = 'locals { x = 1 }\nresource "thing" "a" { size = 1 }\nresource "thing" "b" { size = local.x }';
    assert.deepEqual(outcomes(await onSource(source, policy(THING, "!isliteral(attrs.size)"))), ["thing.a error fail"]);
    const literal = policy('resource_policy "aws_db_instance" "p"', "!isliteral(attrs.username)");
    assert.equal((await onPlan("aws-exposed", literal)).filter(({ outcome }) => outcome === "fail").length, 2);
  });
});

describe("findings", () => {
  test("levels", async () => {
    const levels = { mandatory: "error", mandatory_overridable: "error", advisory: "warning", informational: "note" };
    for (const [level, severity] of Object.entries(levels)) {
      const findings = await onSource(ONE_THING, policy(THING, "false", "", `enforcement_level = "${level}"`));
      assert.deepEqual(outcomes(findings), [`thing.a ${severity} fail`]);
    }
    const [wrong] = await onSource(ONE_THING, policy(THING, "true", "", 'enforcement_level = "soft"'));
    assert.match(wrong.message, /the level must be/);
  });

  test("a failure with no message shows the values, but no secret", async () => {
    const source = 'resource "thing" "a" {\nsize = 1\npassword = "CANARY"\n}';
    const [{ message }] = await onSource(source, policy(THING, 'attrs.size > 1 || attrs.password == ""'));
    assert.equal(
      message,
      'attrs.size > 1 || attrs.password == "" is false: attrs.size is 1, attrs.password is (sensitive)',
    );
  });

  test("info_message shows on a pass, and a broken message changes no verdict", async () => {
    const [info] = await onSource(ONE_THING, policy(THING, "true", 'info_message = "seen"'));
    assert.deepEqual([info.severity, info.message], ["note", "seen"]);
    const broken = await onSource(ONE_THING, policy(THING, "false", "error_message = 1 + null"));
    assert.deepEqual(outcomes(broken), ["thing.a error fail"]);
  });

  test("for_each, attribute, related and help", async () => {
    const source = 'resource "thing" "a" {\n  most = 5\n  sizes = [\n    9,\n    1,\n    7,\n  ]\n}';
    const more = "for_each = attrs.sizes\nattribute = each.value\nrelated = { limit = attrs.most }\nhelp = each.key";
    const findings = await onSource(source, policy(THING, "attrs.most >= each.value", more));
    const places = findings.map(({ line, help, related: [first] }) => [line, help, first.label, first.line]);
    assert.deepEqual(places, [
      [4, "0", "limit", 2],
      [6, "2", "limit", 2],
    ]);
  });

  test("what the source leaves out is undecided when read bare, and a warning when assumed", async () => {
    const outcome = async (...parts) => outcomes(await onSource(ONE_THING, policy(THING, ...parts))).join();
    assert.equal(await outcome("attrs.encrypted"), "thing.a note undecided");
    assert.equal(await outcome("try(attrs.encrypted, false)"), "thing.a warning fail");
    assert.equal(await outcome('lookup(attrs, "encrypted", false)'), "thing.a warning fail");
    assert.equal(await outcome("false", "", "filter = !can(attrs.encrypted)"), "thing.a warning fail");
    assert.equal(await outcome("try(attrs.encrypted, false) && attrs.size > 1"), "thing.a error fail");
    assert.equal(await outcome("try(attrs.encrypted, true)"), "");
  });

  test("an unknown filter matters only if a condition does not hold", async () => {
    const filtered = (condition) => onSource(ONE_THING, policy(THING, condition, "", 'filter = attrs.id == "a"'));
    assert.deepEqual(await filtered("true"), []);
    assert.deepEqual(outcomes(await filtered("false")), ["thing.a note undecided"]);
  });

  test("undecided names its causes, and blocks only a mandatory policy on a plan", async () => {
    const ask = async (condition, settings) =>
      (
        await onPlan("aws-exposed", policy('resource_policy "aws_db_instance" "p"', condition, "", settings), "both")
      )[0];
    const unset = await ask('attrs.id != "" && attrs.multi_az && attrs.port > 1');
    assert.equal(unset.message, "this depends on attrs.multi_az and attrs.port, which are not known yet");
    assert.equal(unset.severity, "error");
    assert.match(unset.help, /set it.*waive/);
    const id = await ask('startswith(attrs.id, "db-")', 'enforcement_level = "advisory"');
    assert.equal(id.severity, "note");
    assert.match(id.help, /^no id or ARN is known before apply/);
  });

  test("an evaluation error blocks, and names the resource, the null and the policy's line", async () => {
    const text = policy('resource_policy "aws_s3_bucket" "p"', "length(try(attrs.tags, {})) > 0");
    const [{ severity, address, help, related }] = await onPlan("aws-exposed", text);
    assert.deepEqual([severity, address, related[0].line], ["error", "aws_s3_bucket.assets", 4]);
    assert.match(help, /^attrs\.tags is null/);
  });
});

describe("inputs and shared names", () => {
  const INPUT = 'input "who" {\ntype = string\ndefault = "default"\n}\n';

  test("precedence in a check", async () => {
    const files = {
      "main.tf": ONE_THING,
      "p.policy.hcl": INPUT + printing(THING, "input.who"),
      "in.hcl": 'who = "file"',
    };
    const who = async (args, env) => printed(await judge(folderWith(files), "source", args, env))["thing.a"];
    const [file, env] = [["--input-file", "in.hcl"], { who: "bare", TFPOLICY_INPUT_who: "prefixed" }];
    assert.equal(await who([...file, "--input", "who=flag"], env), "flag");
    assert.equal(await who(file, env), "prefixed");
    assert.equal(await who(file, { who: "bare" }), "file");
    assert.equal(await who([], { who: "bare" }), "bare");
    assert.equal(await who([], {}), "default");
  });

  test("precedence in a test", () =>
    passes(
      INPUT + policy(THING, "input.who == attrs.who"),
      `inputs { who = "file" }
       resource "thing" "a" { attrs = { who = "file" } }
       resource "thing" "b" {
         attrs = { who = "mock" }
         inputs { who = "mock" }
       }`,
      {},
      ["--input", "who=flag"],
    ));

  test("a collection is parsed, and a sensitive input is hidden", async () => {
    const inputs = 'input "l" { type = list(number) }\ninput "s" {\ntype = string\nsensitive = true\n}\n';
    const text = inputs + policy(THING, "false", 'error_message = format("%d", sum(input.l))\nhelp = upper(input.s)');
    const [{ message, help }] = await onSource(ONE_THING, text, ["--input", "l=[1, 2]", "--input", "s=abc"]);
    assert.deepEqual([message, help], ["3", "(sensitive)"]);
  });

  test("a folder shares locals, functions and data, and the nearest local wins", () =>
    passes(
      policy(THING, "double(local.data.n) == local.n", "", "locals { n = 4 }"),
      'resource "thing" "a" { attrs = { a = 1 } }',
      {
        "q.policy.hcl": `locals {\nn = 0\ndata = jsondecode(file("d.json"))\n}\nfunction "double" {\nparams = [n]\nresult = 2 * n\n}`,
        "d.json": '{"n": 2}',
      },
    ));
});

describe("tfgate test", () => {
  const TWO = policy('resource_policy "thing" "a"', "attrs.a") + policy('resource_policy "thing" "b"', "attrs.b");
  const mock = (expectation) => `resource "thing" "x" {\nattrs = { a = false, b = true }\n${expectation}\n}`;

  test("expect_failure can name exactly who fails", async () => {
    const statuses = { true: 0, '["a"]': 0, false: 1, '["b"]': 1, '["a", "b"]': 1, '"a"': 2 };
    for (const [expected, status] of Object.entries(statuses)) {
      assert.equal((await runTests(TWO, mock(`expect_failure = ${expected}`))).status, status, expected);
    }
  });

  test("undecided is neither a pass nor a failure", async () => {
    for (const expectation of ["", "expect_failure = true"]) {
      assert.equal((await runTests(TWO, mock(expectation).replace("false", "unknown()"))).status, 1);
    }
  });

  test("the operation follows from the states, and deleted mocks cannot be looked up", () =>
    passes(
      policy(THING, 'meta.operation == meta.name && length(getresources("thing")) == 4') +
        policy('resource_policy "thing" "d"', "false", "", 'operations = ["delete"]'),
      `resource "thing" "create" { attrs = { a = thing.skipped.attrs.a } }
       resource "thing" "update" {\nattrs = { a = 1 }\nprior_attrs = { a = 2 }\n}
       resource "thing" "no-op" {\nattrs = { a = 1 }\nmeta = { operation = "no-op" }\n}
       resource "thing" "delete" {\nprior_attrs = { a = 2 }\nexpect_failure = ["d"]\n}
       resource "thing" "skipped" {\nattrs = { a = 1 }\nskip = true\n}`,
    ));

  test("a cycle, a missing target or nothing to run is exit 2", async () => {
    for (const mocks of [
      'resource "thing" "a" { attrs = { a = thing.a.a } }',
      `policytest { targets = ["none.policy.hcl"] }\n${mock("")}`,
      mock("skip = true"),
    ]) {
      assert.equal((await runTests(TWO, mocks)).status, 2, mocks);
    }
  });
});

test("in a module with no values, only a failure that rests on a default is softened", async () => {
  const source = `variable "name" {}
    variable "size" { default = 9 }
    resource "thing" "literal" { size = 9 }
    resource "thing" "defaulted" { size = var.size }
    resource "thing" "optional" {
      count = var.size > 0 ? 1 : 0
      size  = 9
    }\n`;
  assert.deepEqual(outcomes(await onSource(source, policy(THING, "attrs.size < 5"))), [
    "thing.defaulted warning fail",
    "thing.literal error fail",
    "thing.optional[0] warning fail",
  ]);
});
