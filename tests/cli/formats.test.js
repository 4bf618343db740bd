// The formats for CI systems, each read back by a parser of its own.

import assert from "node:assert/strict";
import { readFileSync, symlinkSync } from "node:fs";
import { createRequire } from "node:module";
import { join } from "node:path";
import { describe, test } from "node:test";
import Ajv from "ajv";
import markdownIt from "markdown-it";
import { SaxesParser } from "saxes";
import { FORMATS, folderWith, root, tfgate } from "../support/run.js";

const require = createRequire(import.meta.url);
const validateSarif = new Ajv({ schemaId: "auto", format: "full" })
  .addMetaSchema(require("ajv/lib/refs/json-schema-draft-04.json"))
  .compile(require("@microsoft/jest-sarif/lib/schemas/sarif-2.1.0-rtm.5.json"));

const SECRET = "CANARY-7f3a9c-password";
const MARKUP = "100%0A <b>@octocat</b> | #1 [x](http://a.test) {0} ]]> &amp; ##[error]x";
const MESSAGE = `${MARKUP}\u0001\uffff\u001b[2J\n\`\`\`\`\n  ::stop-commands::x\n/close`;

const module = (message) => `variable "password" { sensitive = true }
variable "size" {
  validation {
    condition     = var.size < 3
    error_message = ${JSON.stringify(message)}
  }
}
`;
const awkward = folderWith({
  ".git/HEAD": "",
  "infra/main.tf": module(`${MESSAGE} ${SECRET}`),
  "infra/a b,é#.tfvars": `password = "${SECRET}"\nsize     = 300\nsizes    = 1\n`,
});
const ofAwkward = async (format) =>
  (await tfgate(["check", "a b,é#.tfvars", "--format", format], { cwd: join(awkward, "infra") })).stdout;

const policy = (condition, level = "mandatory") => `resource_policy "terraform_data" "input" {
  enforcement_level = "${level}"
  enforce {
    condition     = ${condition}
    error_message = "not this one"
  }
}`;
const undecided = folderWith({
  "main.tf": 'resource "terraform_data" "a" { input = timestamp() }',
  "a.policy.hcl": policy('attrs.input == "x"'),
});

const changes = (count, actions) =>
  Array.from({ length: count }, (_, index) => ({
    address: `terraform_data.${actions.join("_")}[${index}]`,
    mode: "managed",
    type: "terraform_data",
    name: actions.join("_"),
    index,
    change: { actions, before: { input: "a" }, after: { input: "b" } },
  }));
function ofPlan(format, count = 2) {
  const plan = JSON.parse(readFileSync(join(root, "benches/stack/plan.json"), "utf8"));
  const resource_changes = [...changes(count, ["update"]), ...changes(1, ["delete", "create"])];
  const stdin = JSON.stringify({ ...plan, variables: {}, configuration: {}, resource_changes });
  const cwd = folderWith({ "a.policy.hcl": policy('attrs.input == "x"') });
  return tfgate(["check", "-", "--policy", ".", "--format", format], { cwd, stdin }).then(({ stdout }) => stdout);
}

function readSarif(text) {
  const log = JSON.parse(text);
  assert.ok(validateSarif(log), JSON.stringify(validateSarif.errors));
  return log.runs[0];
}

/** Every element, in order. It throws on anything that is not well-formed. */
function readXml(text) {
  const [parser, elements] = [new SaxesParser(), []];
  parser.on("opentag", ({ name, attributes }) => elements.push({ tag: name, text: "", ...attributes }));
  parser.on("text", (more) => elements.length && Object.assign(elements.at(-1), { text: elements.at(-1).text + more }));
  parser.write(text).close();
  return (tag) => elements.filter((element) => element.tag === tag);
}

for (const format of FORMATS) {
  describe(`${format}, like every format,`, () => {
    test("holds no secret, control character or stray workflow command", async () => {
      const text = await ofAwkward(format);
      assert.match(text, /octocat/);
      assert.doesNotMatch(text, /CANARY|[^\P{Cc}\n]|\uffff|##\[|^\s*::stop/mu);
    });

    test("says when a policy is undecided", async () => {
      const { status, stdout } = await tfgate(["check", "--policy", ".", "--format", format], { cwd: undecided });
      assert.equal(status, 0);
      assert.match(stdout, /undecided/);
    });
  });
}

describe("SARIF", () => {
  test("places a result from the top of the repository, and describes its rule", async () => {
    const { results, tool } = readSarif(await ofAwkward("sarif"));
    const [{ ruleId, level, locations, relatedLocations, message }] = results;
    assert.deepEqual([ruleId, level], ["terraform/validation", "error"]);
    assert.deepEqual(locations[0].physicalLocation, {
      artifactLocation: { uri: "infra/a%20b%2C%C3%A9%23.tfvars", uriBaseId: "%SRCROOT%" },
      region: { startLine: 2, startColumn: 12, endLine: 2, endColumn: 15 },
    });
    assert.equal(relatedLocations[0].physicalLocation.artifactLocation.uri, "infra/main.tf");
    assert.ok(message.text.includes("\\[x\\](http://a.test) {{0}}"));
    assert.ok(message.text.includes(`\n[main.tf:4](${relatedLocations[0].id}): `));
    assert.deepEqual(tool.driver.rules.map(({ id }) => id).sort(), results.map(({ ruleId }) => ruleId).sort());
    for (const { id, shortDescription } of tool.driver.rules) assert.match(shortDescription.text, /\w \w/, id);
  });

  test("gives a file, a line and a fingerprint of its own to each result from a plan", async () => {
    const { results } = readSarif(await ofPlan("sarif"));
    assert.equal(new Set(results.map(({ partialFingerprints }) => partialFingerprints["tfgate/v1"])).size, 3);
    assert.equal(
      new Set(results.map(({ partialFingerprints }) => partialFingerprints.primaryLocationLineHash)).size,
      3,
    );
    for (const { locations } of results) {
      const { artifactLocation, region } = locations[0].physicalLocation;
      assert.deepEqual([artifactLocation.uri, region.startLine], ["standard%20input", 1]);
    }
  });

  test("names the file behind a link", async () => {
    const cwd = folderWith({
      "shared/size.tf": module("Too large."),
      "app/terraform.tfvars": 'size = 4\npassword = ""',
    });
    symlinkSync("../shared/size.tf", join(cwd, "app/main.tf"));
    const [{ relatedLocations }] = readSarif(
      (await tfgate(["check", "app", "--format=sarif"], { cwd })).stdout,
    ).results;
    assert.equal(relatedLocations[0].physicalLocation.artifactLocation.uri, "shared/size.tf");
  });

  test("keeps within the number of results that GitHub takes, and says so", async () => {
    const [{ results, invocations }] = JSON.parse(await ofPlan("sarif", 25_001)).runs;
    assert.equal(results.length, 25_000);
    assert.match(invocations[0].toolExecutionNotifications[1].message.text, /left out for length: 2 findings/);
  });

  test("keeps a fingerprint while lines and values change", async () => {
    const fingerprints = async (tfvars) => {
      const cwd = folderWith({ "main.tf": module("Too large."), "terraform.tfvars": tfvars });
      return readSarif((await tfgate(["check", "--format", "sarif"], { cwd })).stdout).results[0].partialFingerprints;
    };
    assert.deepEqual(await fingerprints("size = 4"), await fingerprints("\n\nsize = 5"));
  });
});

describe("JUnit", () => {
  test("fails what blocks, skips the rest, and keeps markup as text", async () => {
    const all = readXml(await ofAwkward("junit"));
    const [{ tests, failures, skipped }] = all("testsuite");
    assert.deepEqual([tests, failures, skipped], ["2", "1", "1"]);
    assert.deepEqual([all("testcase")[0].file, all("testcase")[0].line], ["infra/a b,é#.tfvars", "2"]);
    assert.ok(all("failure")[0].text.includes("<b>@octocat</b> | #1 [x](http://a.test) {0} ]]> &amp;"));
  });

  test("has one passing test when all is well, and none when something is undecided", async () => {
    const passes = async (...options) => {
      const all = readXml((await tfgate(["check", "--format", "junit", ...options], { cwd: undecided })).stdout);
      return all("testcase").length - all("skipped").length - all("failure").length;
    };
    assert.deepEqual([await passes(), await passes("--policy", ".")], [1, 0]);
  });
});

test("a GitHub annotation is one line, with its delimiters escaped", async () => {
  const [error, warning, summary, ...rest] = (await ofAwkward("github")).split("\n");
  const place = "file=infra/a b%2Cé#.tfvars,line=2,endLine=2,col=12,endColumn=14";
  assert.ok(error.startsWith(`::error ${place},title=terraform/validation::100%250A <b>`), error);
  assert.match(warning, /^::warning /);
  assert.match(summary, /^1 error, 1 warning/);
  assert.deepEqual(rest, [""]);
});

test("a GitLab issue has every required field, from a plan too", async () => {
  const [source, warning] = JSON.parse(await ofAwkward("gitlab"));
  const [planned] = JSON.parse(await ofPlan("gitlab"));
  assert.deepEqual(source.location, { path: "infra/a b,é#.tfvars", lines: { begin: 2, end: 2 } });
  assert.deepEqual([source.severity, warning.severity], ["blocker", "minor"]);
  assert.deepEqual(Object.keys(planned).sort(), ["check_name", "description", "fingerprint", "location", "severity"]);
  assert.equal(planned.location.lines.begin, 1);
});

describe("Markdown", () => {
  const html = (text) => markdownIt({ html: true, linkify: true }).render(text);

  test("keeps users' text inside code blocks", async () => {
    const outside = html(await ofAwkward("markdown")).replace(/<pre>.*?<\/pre>\n/gs, "");
    assert.match(outside, /^<h3>tfgate: blocked<\/h3>\n<p>1 error, 1 warning[\w ;]+<\/p>\n$/);
  });

  test("sums up a plan", async () => {
    const page = html(await ofPlan("markdown")).replace(/\s*<[^>]+>\s*/g, " ");
    assert.match(page, /update +2 +replace +1 +The plan destroys 1 object/);
  });

  test("fits in a comment, and says what was left out", async () => {
    const comment = await ofPlan("markdown", 2000);
    assert.ok(comment.length > 60_000 && comment.length <= 65_536, `${comment.length}`);
    const left = 2001 - comment.match(/^error\[/gm).length;
    assert.ok(comment.includes(`Left out for length: ${left} more findings, ${left} blocking`));
  });
});

describe("the text format", () => {
  const shown = async (source) => (await tfgate(["check"], { cwd: folderWith({ "main.tf": source }) })).stdout;

  test("folds the lines between places in one file, and within a long value", async () => {
    const items = Array.from({ length: 8 }, (_, index) => `    ${index},\n`).join("");
    const text = await shown(`variable "a" {
  default = [
${items}  ]

  validation {
    condition     = length(var.a) < 3
    error_message = "Too many."
  }
}`);
    const expected = `error[terraform/validation]: Too many.
  --> main.tf:2:13
   |
 2 |     default = [
   |  _____________^
...  |
11 | |   ]
   | |___^ var.a
...
14 |       condition     = length(var.a) < 3
   |                       ----------------- fails this condition`;
    assert.equal(text.slice(0, text.indexOf("\n\n")), expected);
  });
});

describe("--output", () => {
  const good = { "main.tf": module("Too large."), "terraform.tfvars": "size = 1" };

  test("writes each format as --format gives it", async () => {
    const [cwd, folder] = [join(awkward, "infra"), join(folderWith(), "new")];
    const outputs = FORMATS.flatMap((format) => ["--output", `${format}=${folder}/${format}`]);
    const { status, stdout } = await tfgate(["check", "a b,é#.tfvars", ...outputs], { cwd });
    assert.deepEqual([status, stdout], [1, await ofAwkward("text")]);
    for (const format of FORMATS) assert.equal(readFileSync(join(folder, format), "utf8"), await ofAwkward(format));
  });

  for (const [output, message] of [
    ["json=main.tf", /main.tf, which is an input/],
    ["sarif=main.tf/report", /cannot write main.tf\/report/],
    ["report.sarif", /write FORMAT=FILE/],
    ["yaml=report", /one of text, json, sarif/],
  ]) {
    test(`${output} is no pass`, async () => {
      const { status, stdout, stderr } = await tfgate(["check", "--output", output], { cwd: folderWith(good) });
      assert.deepEqual([status, stdout], [2, ""]);
      assert.match(stderr, message);
    });
  }
});

test("a waived finding is a suppressed result in SARIF, and is in no annotation", async () => {
  const cwd = folderWith({
    "main.tf": '# tfgate:ignore policy/input known and wanted\nresource "terraform_data" "a" { input = "y" }',
    "a.policy.hcl": policy('attrs.input == "x"'),
  });
  const report = async (format) => (await tfgate(["check", "--policy", ".", "--format", format], { cwd })).stdout;
  const [{ suppressions }] = readSarif(await report("sarif")).results;
  assert.deepEqual(suppressions, [{ kind: "inSource", status: "accepted", justification: "known and wanted" }]);
  assert.match(await report("github"), /^mandatory policy\/input: waived .*\nno errors, 1 waived;.*\n$/);
});
