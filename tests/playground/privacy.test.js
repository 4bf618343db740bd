// Nothing leaves the playground but a link, and that holds no secret.

import assert from "node:assert/strict";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { deflateRawSync, inflateRawSync } from "node:zlib";
import { MISSPELT_MESSAGE, MISSPELT_MODULE } from "../support/misspelt.js";
import { wasmTest } from "../support/needs-wasm.js";
import { openPlayground } from "../support/playground.js";
import { folderWith, root } from "../support/run.js";

const linkTo = (content) => `#v1.${deflateRawSync(JSON.stringify(content)).toString("base64url")}`;
const stored = (page) =>
  page.evaluate(
    async () =>
      localStorage.length + sessionStorage.length + document.cookie.length + (await indexedDB.databases()).length,
  );

async function share(page) {
  await page.button("Share").click();
  const { hash } = new URL(await page.getByLabel(/^Link/).inputValue());
  return { hash, ...JSON.parse(inflateRawSync(Buffer.from(hash.slice("#v1.".length), "base64url"))) };
}

wasmTest("the browser refuses a request even to the page's own server, and from a worker too", async (t) => {
  const page = await openPlayground(t);
  const attempt = (url) =>
    fetch(url).then(
      () => "fetched",
      () => "refused",
    );
  const places = [page, ...page.workers()];
  assert.equal(places.length, 3);
  for (const place of places) assert.equal(await place.evaluate(attempt, page.url()), "refused");
  assert.deepEqual(page.hits, []);
});

wasmTest("a provider's fault is found offline, so no request tells which provider is used", async (t) => {
  const page = await openPlayground(t);
  await page.context().setOffline(true);
  await page.dropPaths(folderWith({ "main.tf": MISSPELT_MODULE }));
  await page.locator(".finding", { hasText: MISSPELT_MESSAGE }).waitFor();
  page.assertQuiet();
});

wasmTest("a link brings the files back, without secrets or plans", async (t) => {
  const page = await openPlayground(t);
  const plan = readFileSync(join(root, "tests/plans/aws-exposed/plan.json"), "utf8");
  const files = {
    "main.tf": `variable "phrase" {}\nvariable "pin" { sensitive = true }\nvariable "région" {}
module "inner" {\n  source = "./inner"\n  given = var.phrase\n}
locals {\n  db_password = "CANARY-by-name"\n  note = "was CANARY-rds-literal"\n  url = "https://me:CANARY-in-url@example.com"\n}\n`,
    "inner/main.tf": `variable "given" {\n  sensitive = true\n  validation {
    condition = contains(["CANARY flows inwards", "CANARY-other-choice"], var.given) || var.given == "CANARY-equal"
    error_message = "Not a known phrase."\n  }\n}\n`,
    "prod.tfvars": 'phrase = "CANARY flows inwards"\npin = "4711"\nrégion = "süd 🌍"\n',
    "plan.json": plan,
    "pasted.tfvars.json": plan,
    ".env": "X=CANARY-unknown-kind",
  };
  await page.dropPaths(folderWith(files));
  await page.settled();
  const link = await share(page);
  assert.deepEqual(
    link.files.map(([path]) => path),
    ["main.tf", "prod.tfvars", "inner/main.tf"],
  );
  assert.doesNotMatch(JSON.stringify(link.files), /CANARY|4711/);
  assert.equal(link.files[1][1], 'phrase = "(sensitive)"\npin = "(sensitive)"\nrégion = "süd 🌍"\n');
  assert.match(
    await page.getByRole("dialog").innerText(),
    /2 secrets removed.*plan\.json\s+left out: a plan is never shared/s,
  );
  assert.equal(new URL(page.url()).hash, "");
  page.assertQuiet();

  await page.load(link.hash);
  await page.getByRole("tab", { name: "prod.tfvars" }).click();
  assert.match(await page.editor.innerText(), /süd 🌍/);
  assert.deepEqual((await share(page)).files, link.files);
});

wasmTest("a link of version 1 opens, and a broken or hostile one is harmless", async (t) => {
  const page = await openPlayground(t, { fragment: "#v1.q1ZKy8xJLVayio5Wyk4tKNErSVPSUcrJT07MKVaorlWKja0FAA" });
  await page.getByRole("tab", { name: "kept.tf" }).waitFor();

  const refused = {
    "#v1.%%%": /damaged/,
    "#v2.abcd": /newer playground/,
    [linkTo({ files: [["a.tf", "x".repeat(50e6)]] })]: /damaged/,
    [linkTo({ files: [["../a.tf", ""]] })]: /damaged/,
    [linkTo({
      files: [
        ["a", ""],
        ["a/b", ""],
      ],
    })]: /damaged/,
    [linkTo({ files: [["a.tf", {}]] })]: /damaged/,
    [linkTo(null)]: /damaged/,
  };
  for (const [fragment, why] of Object.entries(refused)) {
    await page.load(fragment);
    assert.match(await page.locator(".toast").innerText(), why);
    assert.equal((await page.rules()).length, 5);
  }

  const markup = "<img src=x onerror=alert(1)> ![a](x) [b](x)";
  const source = `variable "marked" {\n  description = "${markup}"\n  default = 1\n  validation {\n    condition = var.marked == 2\n    error_message = "${markup}"\n  }\n}`;
  await page.load(
    linkTo({
      files: [
        ["<b>.tf", source],
        ["__proto__", ""],
      ],
    }),
  );
  await page.locator(".finding", { hasText: markup }).waitFor();
  await page.editor.getByText('"marked"').hover();
  await page.locator(".cm-lsp-hover-tooltip", { hasText: markup }).waitFor();
  assert.equal(await page.locator("img:not(.cm-widgetBuffer), a, b").count(), 0);
  page.assertQuiet();
});

wasmTest("no panel shows a plan's secrets", async (t) => {
  const page = await openPlayground(t);
  const plans = join(root, "tests/plans");
  const all = readdirSync(plans).filter((name) => !name.includes("."));
  const texts = all.map((name) => [`${name}/plan.json`, readFileSync(join(plans, name, "plan.json"), "utf8")]);
  const secretive = texts.filter(([, text]) => text.includes("CANARY"));
  assert.ok(secretive.length > 5);
  await page.dropPaths(folderWith(Object.fromEntries(secretive)));
  await page.openTab("Preview");
  for (const [path] of secretive) {
    await page.openTab(path);
    while (
      (
        await page
          .locator(".outline details:not([open])")
          .evaluateAll((all) => all.map((details) => (details.open = true)))
      ).length
    );
    await page.waitForFunction(() => !document.querySelector(".outline details > div:empty"));
    assert.doesNotMatch(await page.locator("body").textContent(), /CANARY|Could not check/, path);
  }
  page.assertQuiet();
});

wasmTest("nothing is stored until the user asks", async (t) => {
  const page = await openPlayground(t);
  await page.openExample("argocd");
  await page.button("Switch between light and dark").click();
  await share(page);
  assert.equal(await stored(page), 0);
  await page.button("Save in this browser").click();

  await page.load("");
  await page.editor.getByText("argoproj-labs").waitFor();
  await share(page);
  await page.button("Forget the saved copy").click();
  assert.equal(await stored(page), 0);
});
