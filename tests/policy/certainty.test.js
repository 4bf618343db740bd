// A failure that holds whatever is absent or unknown keeps its level. One that they could mend does not.

import assert from "node:assert/strict";
import { describe, test } from "node:test";
import { judge, outcomes, policy } from "../support/policy.js";
import { check, folderWith } from "../support/run.js";

const THING = 'resource_policy "thing" "p"';
const SOURCE = `resource "other" "later" {}
resource "thing" "a" {
  ranges = ["10.0.0.0/8", "0.0.0.0/0"]
  size   = 9
  tags   = { env = "test" }
  later  = other.later.list
  joined = distinct(concat(other.later.list, ["0.0.0.0/0"]))
  merged = merge(other.later.map, { env = "test" })
  disk {
    encrypted = false
  }
  rule {
    port = 22
  }
  dynamic "rule" {
    for_each = other.later.list
    content {
      port = rule.value
    }
  }
}
resource "link" "sure" {
  to   = thing.a.id
  kind = "x"
}
resource "link" "elsewhere" {
  to = other.later.id
}`;
const SHARED = `locals { links = getresources("link", { kind = "x" }) }
function "all_ranges" {
  params = [rule]
  result = concat(try(rule.more, []), rule.ranges)
}\n`;
const LEVELS = { "thing.a error fail": "error", "thing.a warning fail": "warning", "thing.a note undecided": "open" };

async function levels(policies, source = SOURCE) {
  const findings = await judge(folderWith({ "main.tf": source, "p.policy.hcl": SHARED + policies }));
  return outcomes(findings).map((outcome) => LEVELS[outcome] ?? outcome);
}

/** In each, MORE is a list, FLAG a bool and MAP a map. `true` marks those that fail whatever these hold. */
const CONDITIONS = [
  [true, '!anytrue([for range in flatten([attrs.ranges, MORE]) : endswith(range, "/0")])'],
  [true, 'alltrue([for range in concat(MORE, attrs.ranges) : range != "0.0.0.0/0"])'],
  [true, 'length([for range in concat(MORE, attrs.ranges) : range if range == "0.0.0.0/0"]) == 0'],
  [true, '[for range in concat(MORE, attrs.ranges) : range if range == "0.0.0.0/0"] == []'],
  [true, 'length({ for range in concat(MORE, attrs.ranges) : range => 1... if range == "0.0.0.0/0" }) < 1'],
  [true, '!contains(flatten([[for list in [MORE, attrs.ranges] : list]]), "0.0.0.0/0")'],
  [true, '!contains(sort(distinct(compact(concat(MORE, attrs.ranges)))), "0.0.0.0/0")'],
  [true, '!contains(reverse(tolist(toset(concat(MORE, attrs.ranges)))), "0.0.0.0/0")'],
  [true, '!contains(concat(coalesce(MORE, []), coalescelist(concat(attrs.ranges, MORE), ["x"])), "0.0.0.0/0")'],
  [true, '!contains(concat(FLAG ? [] : MORE, attrs.ranges), "0.0.0.0/0")'],
  [true, '!contains(elements(MORE, attrs.ranges), "0.0.0.0/0")'],
  [true, "!contains(concat(MORE, attrs.disk)[*].encrypted, false)"],
  [true, 'length(setintersection(setunion(MORE, attrs.ranges), ["0.0.0.0/0", "::/0"])) == 0'],
  [true, 'length(setsubtract(concat(MORE, attrs.ranges), ["10.0.0.0/8"])) == 0'],
  [true, '!strcontains(join(",", concat(MORE, attrs.ranges)), "/0")'],
  [true, 'concat(attrs.ranges, MORE)[1] != "0.0.0.0/0" || element(concat(attrs.ranges, MORE), 0) == ""'],
  [true, "length(concat(attrs.ranges, MORE)) <= 1"],
  [true, "length(attrs.ranges) + length(MORE) <= 1 || 1 - length(MORE) > attrs.size"],
  [true, "sum([attrs.size, length(MORE)]) < 5 || max(attrs.size, length(MORE)) < 5"],
  [true, "length([for range in attrs.ranges : range if FLAG]) > 2"],
  [true, "attrs.size <= (FLAG ? 8 : 4)"],
  [true, 'contains(FLAG ? ["prod"] : ["dev"], attrs.tags.env)'],
  [true, "FLAG ? attrs.size < 5 : attrs.size < 3"],
  [true, "FLAG && attrs.size < 5 || attrs.size == 1"],
  [true, 'merge(MAP, attrs.tags).env == "prod" || lookup(merge(MAP, attrs.tags), "env", "") == "prod"'],
  [true, '!contains(keys(merge(attrs.tags, MAP)), "env") || !contains(values(merge(MAP, attrs.tags)), "test")'],
  [true, 'alltrue([for key, value in merge(MAP, attrs.tags) : value != "test"])'],
  [true, 'coalesce(attrs.tags.env, FLAG ? "a" : "b") == "prod"'],
  [true, '!strcontains(jsonencode({ more = MORE, all = attrs.ranges }), "0.0.0.0/0")'],
  [true, '!regex_match(join(",", concat(MORE, attrs.ranges)), "/0+")'],
  [true, 'length(regexall("/0", "${join(",", MORE)},${attrs.ranges[1]}")) == 0'],
  [true, '!contains(concat(concat([attrs.ranges], [for range in MORE : [range]])...), "0.0.0.0/0")'],
  [true, 'attrs.size <= { a = 1, b = 2 }[lookup(MAP, "key", "a")]'],
  [true, 'attrs.size <= lookup({ a = 1, b = 2 }, lookup(MAP, "key", "a"), 3)'],
  [true, '!contains(try(flatten([attrs.ranges, MORE]), []), "0.0.0.0/0")'],
  [true, '!contains(try(concat(MORE, attrs.ranges), []), "0.0.0.0/0")'],
  [true, '!try(contains(concat(MORE, attrs.ranges), "0.0.0.0/0"), false)'],
  [true, '!contains(formatlist("%s!", concat(MORE, attrs.ranges)), "0.0.0.0/0!")'],
  [true, '!contains(slice(concat(attrs.ranges, MORE), 0, 2), "0.0.0.0/0")'],
  [true, '!contains(split(",", "${attrs.ranges[1]},${join(",", MORE)}"), "0.0.0.0/0")'],
  [true, 'join(",", concat(MORE, attrs.ranges)) == ""'],
  [true, 'startswith("${attrs.tags.env}-${join("-", MORE)}", "production-")'],
  [true, 'regex_match("${attrs.tags.env}-${join("-", MORE)}", "^prod-[a-z]+$")'],
  [false, 'regex_match("${attrs.tags.env}-${join("-", MORE)}", "^prod-|x")'],
  [false, 'regex_match("${attrs.tags.env}-${join("-", MORE)}", "^p?test-x")'],
  [false, '!regex_match("${attrs.tags.env}-${join("-", MORE)}", "^test-$")'],
  [false, '!contains(split(",", "${attrs.ranges[1]}${join(",", MORE)}"), "0.0.0.0/0")'],
  [false, '!contains(slice(concat(MORE, attrs.ranges), 0, 2), "0.0.0.0/0")'],
  [false, 'attrs.size <= { a = 1, b = 20 }[lookup(MAP, "key", "a")]'],
  [false, 'attrs.size <= lookup({ a = 1, b = 2 }, lookup(MAP, "key", "a"), 30)'],
  [false, '!regex_match(join(",", concat(attrs.ranges, MORE)), "/0$")'],
  [false, 'merge(concat([attrs.tags], [for map in MORE : map])...).env == "prod"'],
  [false, 'contains(concat(attrs.ranges, MORE), "::/0")'],
  [false, 'concat(MORE, attrs.ranges)[1] != "0.0.0.0/0"'],
  [false, "length(concat(attrs.ranges, MORE)) > 2"],
  [false, "length(setsubtract(attrs.ranges, MORE)) == 0"],
  [false, 'merge(attrs.tags, MAP).env == "prod"'],
  [false, "attrs.size <= (FLAG ? 10 : 4)"],
  [false, 'alltrue([for range in attrs.ranges : range != "0.0.0.0/0" if !FLAG])'],
  [false, 'contains(FLAG ? ["test"] : ["dev"], attrs.tags.env)'],
];
const fill = (condition, values) => condition.replace(/MORE|FLAG|MAP/g, (name) => values[name]);

for (const [kind, values, uncertain] of [
  ["absent", { MORE: "try(attrs.more, [])", FLAG: "try(attrs.flag, false)", MAP: "try(attrs.map, {})" }, "warning"],
  [
    "looked up",
    { MORE: 'lookup(attrs, "more", [])', FLAG: "can(attrs.disk[0].flag)", MAP: 'lookup(attrs, "map", {})' },
    "warning",
  ],
  ["absent and read bare", { MORE: "attrs.more", FLAG: "attrs.flag", MAP: 'attrs["map"]' }, "open"],
  ["unknown", { MORE: "attrs.later", FLAG: "attrs.later.flag", MAP: "attrs.later.map" }, "open"],
]) {
  describe(`beside what is ${kind}`, () => {
    for (const [isCertain, condition] of CONDITIONS) {
      test(condition, async () => {
        assert.deepEqual(await levels(policy(THING, fill(condition, values))), [isCertain ? "error" : uncertain]);
      });
    }
  });
}

describe("conditions", () => {
  for (const [expected, condition] of [
    ["error", '!contains(all_ranges(attrs), "0.0.0.0/0")'],
    ["error", '!contains(keys(attrs), "ranges") || length(attrs) < 2'],
    ["error", "merge({ size = 1 }, attrs).size < 5"],
    ["error", "length(local.links) == 0"],
    ["error", 'length(getresources("link", { to = attrs.id, kind = "y" })) > 0'],
    ["error", '!contains(attrs.joined, "0.0.0.0/0")'],
    ["error", 'attrs.merged.env == "prod"'],
    ["error", "alltrue([for rule in try(attrs.rule, []) : rule.port != 22])"],
    ["error", "try(attrs.disk.encrypted, true)"],
    ["error", '!can(regex("/0", join(",", concat(attrs.ranges, try(attrs.more, [])))))'],
    ["error", 'can(regex("^prod-", "${attrs.tags.env}-${try(attrs.suffix, "")}"))'],
    ["error", '!can(index(concat(attrs.ranges, try(attrs.more, [])), "0.0.0.0/0"))'],
    ["error", 'contains(keys(try(merge(attrs.tags, { id = attrs.id }), {})), "owner")'],
    ["open", 'length(try([regex("x", attrs.id)], [])) == 0'],
    ["open", 'can(regex("^test-x", "${attrs.tags.env}-${attrs.id}"))'],
    ["warning", 'contains(try(flatten([attrs.ranges, attrs.more]), []), "::/0")'],
    ["warning", "alltrue(try([true, attrs.flag], [false]))"],
    ["warning", "try(length(attrs.more) >= 0, false)"],
    ["warning", "length(local.links) == 2"],
    ["warning", 'contains([for name, value in attrs : name], "flag")'],
    ["warning", "merge({ flag = false }, attrs).flag"],
    ["warning", "length(elements(try(attrs.more, null))) == 2"],
    ["warning", "isknown(try(attrs.flag, 1)) && try(attrs.flag, false)"],
    ["warning", "try(try(attrs.flag, false) ? false : false, true)"],
    ["open", "alltrue([for rule in try(attrs.rule, []) : rule.port != 23])"],
    ["warning", "can(try(attrs.map, {}).env)"],
    ["open", 'length(getresources("link", { to = attrs.later })) > 0'],
    ["open", 'length(getresources("link", { kind = null })) == 0'],
  ]) {
    test(`${expected}: ${condition}`, async () => assert.deepEqual(await levels(policy(THING, condition)), [expected]));
  }
});

describe("filters, locals and for_each", () => {
  const OPEN = 'contains(concat(attrs.ranges, try(attrs.more, [])), "0.0.0.0/0")';
  const each = (collection, condition = 'each.value != "0.0.0.0/0"') =>
    policy(THING, condition, `for_each = ${collection}`);

  for (const [expected, text] of [
    [["error"], policy(THING, "false", "", `filter = ${OPEN}`)],
    [["error"], policy(THING, "!local.is_open", "", `locals { is_open = ${OPEN} }`)],
    [["error"], policy(THING, "false", "", 'filter = contains(concat(attrs.ranges, attrs.more), "0.0.0.0/0")')],
    [["warning"], policy(THING, `!${OPEN}`, "", "filter = !try(attrs.flag, false)")],
    [["error"], each("concat(try(attrs.more, []), attrs.ranges)")],
    [["error"], each("toset(concat(attrs.ranges, try(attrs.more, [])))")],
    [["error", "open"], each("concat(attrs.more, attrs.ranges)")],
    [["error"], each("try(flatten([attrs.more, attrs.ranges]), [])")],
    [["error", "open"], each("try(flatten([attrs.later, attrs.ranges]), [])")],
    [[], each("try(flatten([attrs.more, attrs.ranges]), [])", 'each.value != "::/0"')],
    [["error", "open"], each("attrs.rule", "each.value.port != 22")],
    [["error", "warning"], each('concat(attrs.ranges, try(attrs.more, ["::/0"]))', '!endswith(each.value, "/0")')],
    [["warning"], each("try(attrs.more, [1])", "false")],
    [["warning"], each("concat(try(attrs.more, []), attrs.ranges)", "each.key != 0")],
    [["error"], each("[{ size = attrs.size, flag = try(attrs.flag, false) }]", "each.value.size < 5")],
    [["warning"], each("[{ size = attrs.size, flag = try(attrs.flag, false) }]", "each.value.flag")],
  ]) {
    test(`${expected}: ${text.replaceAll("\n", " ")}`, async () => assert.deepEqual(await levels(text), expected));
  }
});

describe("joins", () => {
  const HAS_LINK = policy(THING, 'length(getresources("link", { to = attrs.id })) > 0');
  const HAS_NO_LINK = policy(THING, 'length(getresources("link", { to = attrs.id })) == 0');
  const [ALONE, LINK] = ['resource "thing" "a" {}\n', 'resource "link" "a" { to = thing.a.id }\n'];
  const MISSING = 'module "m" { source = "example/links/aws" }\n';
  const COUNT = 'data "other" "a" {}\nlocals { count = data.other.a.count }\n';

  test("a module that is not on disk may hold more, but takes nothing away", async () => {
    assert.deepEqual(await levels(HAS_LINK, ALONE + MISSING), ["warning"]);
    assert.deepEqual(await levels(HAS_LINK, ALONE + LINK + MISSING), []);
    assert.deepEqual(await levels(HAS_NO_LINK, ALONE + MISSING), ["open"]);
    assert.deepEqual(await levels(HAS_NO_LINK, ALONE + LINK + MISSING), ["error"]);
  });

  test("a companion whose count is unknown may not be there", async () => {
    const counted = 'resource "link" "a" {\n  count = local.count\n  to = thing.a.id\n}\n';
    assert.deepEqual(await levels(HAS_LINK, ALONE + COUNT + counted), ["open"]);
  });

  test("in a module whose count is unknown, a companion is there if the resource is", async () => {
    const main = `${COUNT}module "m" {\n  source = "./m"\n  count = local.count\n}\n`;
    const files = { "main.tf": main, "m/main.tf": ALONE + LINK, "p.policy.hcl": HAS_LINK };
    assert.deepEqual(await judge(folderWith(files)), []);
  });

  test("an arn that is an argument may be another resource's", async () => {
    const source = `${ALONE}resource "link" "a" { arn = lower(thing.a.arn) }`;
    assert.deepEqual(await levels(policy(THING, 'getresources("link", { arn = attrs.arn }) == []'), source), ["open"]);
  });
});

test("the example policy blocks SSH from anywhere, however the rule is written", async () => {
  const rule = 'protocol = "tcp"\nfrom_port = 22\nto_port = 22\n';
  const open = 'cidr_blocks = ["0.0.0.0/0"]\n';
  const later = 'dynamic "ingress" {\nfor_each = data.a.b.rules\ncontent {}\n}\n';
  const cwd = folderWith({
    "main.tf": `data "a" "b" {}
      resource "aws_security_group" "block" {\ningress {\n${rule}${open}}\n}
      resource "aws_security_group" "beside_dynamic" {\ningress {\n${rule}${open}}\n${later}}
      resource "aws_security_group_rule" "plain" {\ntype = "ingress"\n${rule}${open}}
      resource "aws_security_group_rule" "joined" {
        type = "ingress"\n${rule}cidr_blocks = concat(data.a.b.ranges, ["0.0.0.0/0"])
      }
      resource "aws_vpc_security_group_ingress_rule" "plain" {
        ip_protocol = "tcp"\nfrom_port = 22\nto_port = 22\ncidr_ipv4 = "0.0.0.0/0"
      }`,
  });
  const { findings } = await check([cwd, "--policy", "examples/policies/no-open-ssh.policy.hcl"]);
  const failures = findings.filter(({ rule, outcome }) => rule === "policy/no_open_ssh" && outcome === "fail");
  assert.deepEqual(
    failures.map(({ severity }) => severity),
    Array(5).fill("error"),
  );
});

test("a block that leaves an attribute out does not hide the others from try", async () => {
  const source = 'resource "thing" "a" {\nrule { self = true }\nrule { ranges = ["0.0.0.0/0"] }\n}';
  for (const condition of [
    '!contains(try(flatten(attrs.rule[*].ranges), []), "0.0.0.0/0")',
    'length(try([for rule in attrs.rule : rule if contains(rule.ranges, "0.0.0.0/0")], [])) == 0',
    'try(!anytrue([for rule in attrs.rule : contains(rule.ranges, "0.0.0.0/0")]), true)',
  ]) {
    assert.deepEqual(await levels(policy(THING, condition), source), ["error"], condition);
  }
});

test("a secret at the start of an unknown text stays hidden", async () => {
  const source = 'resource "other" "a" {}\nresource "thing" "a" { password = "CANARY-1234,${other.a.id}" }';
  const text = policy(THING, "false", 'error_message = lower(split(",", attrs.password)[0])');
  const [finding] = await judge(folderWith({ "main.tf": source, "p.policy.hcl": text }));
  assert.equal(finding.message, "(sensitive)");
});

test("a secret among the members of an unknown stays hidden", async () => {
  for (const [map, shown] of [
    ['{ password = "CANARY-1234" }', "each.value"],
    ['sensitive({ "CANARY-1234" = 1 })', "each.key"],
  ]) {
    const source = `resource "other" "a" {}\nresource "thing" "a" { settings = merge(other.a.map, ${map}) }`;
    const text = policy(THING, "false", `for_each = attrs.settings\nerror_message = substr(${shown}, 1, 4)`);
    const findings = await judge(folderWith({ "main.tf": source, "p.policy.hcl": text }));
    assert.equal(findings.find(({ outcome }) => outcome === "fail").message, "(sensitive)");
  }
});
