// Holds the crate's imports to the table in docs/architecture.md.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { test } from "node:test";
import { root } from "../support/run.js";

const read = (path) => readFileSync(join(root, path), "utf8");
const all = (pattern, text) => [...text.matchAll(pattern)].map((match) => match[1]);

const map = read("docs/architecture.md")
  .split("\n## ")
  .find((section) => section.startsWith("The map"));
const order = all(/^\| (`[^|]+)/gm, map).flatMap((cell) => all(/`(\w+)`/g, cell));
const files = readdirSync(join(root, "src"), { recursive: true }).filter((f) => f.endsWith(".rs") && f !== "lib.rs");
const moduleOf = (file) => file.match(/^\w+/)[0];

/** The first names of `crate::a::b` and `crate::{a, b}`. Unit tests, which end a file, may use anything. */
function imports(file) {
  const [code] = read(`src/${file}`).split(/^#\[cfg\(test\)\]\nmod \w+ \{/m);
  return [
    ...all(/\bcrate::(\w+)/g, code),
    ...all(/\bcrate::(\{[^;]+)/g, code).flatMap((it) => all(/[{,]\s*(\w+)/g, it)),
  ];
}

test("the map has every module, once", () => {
  assert.deepEqual(order.toSorted(), [...new Set(files.map(moduleOf))].sort());
});

test("imports run one way", () => {
  const isAbove = (name, file) => order.slice(0, order.indexOf(moduleOf(file))).includes(name);
  const wrong = files
    .filter((file) => !file.endsWith("tests.rs"))
    .flatMap((file) => imports(file).flatMap((name) => (isAbove(name, file) ? `src/${file} imports ${name}` : [])));
  assert.deepEqual(wrong, []);
});

test("nothing between the driver and the files sees the host", () => {
  const pure = order.slice(order.indexOf("driver") + 1, order.indexOf("files"));
  const seesHost = (file) => /\basync fn\b|\bdyn (Deploy)?Host\b/.test(read(`src/${file}`));
  assert.ok(pure.includes("check") && files.some(seesHost));
  assert.deepEqual(
    files.filter((file) => pure.includes(moduleOf(file)) && seesHost(file)),
    [],
  );
});
