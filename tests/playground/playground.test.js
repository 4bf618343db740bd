// The playground's editor, files and panels, in Chromium.

import assert from "node:assert/strict";
import { readFileSync } from "node:fs";
import { join } from "node:path";
import axe from "axe-core";
import { growPlan } from "../../benches/grow-plan.js";
import { AWS_FILE, MISSPELT_MESSAGE, MISSPELT_MODULE } from "../support/misspelt.js";
import { wasmTest } from "../support/needs-wasm.js";
import { openPlayground } from "../support/playground.js";
import { check, folderWith, root } from "../support/run.js";

const shown = (page) => page.locator(".panel:visible").innerText();
const selection = (page) => page.evaluate(() => getSelection().toString());

wasmTest("it opens on the command line's findings, which lead to their lines and can be fixed", async (t) => {
  const page = await openPlayground(t);
  const { findings } = await check(["faulty.tfvars"], { cwd: join(root, "examples/rke2") });
  assert.deepEqual(
    await page.rules(),
    findings.map(({ rule }) => rule),
  );

  await page.locator(".finding", { hasText: "vip-outside-subnet" }).locator(".headline").click();
  assert.equal(await selection(page), '"10.21.0.10"');
  await page.write('"10.20.0.10"');
  assert.equal((await page.rules()).length, findings.length - 1);

  await page.openTab("good.tfvars");
  assert.match(await shown(page), /Nothing blocks this change/);
  page.assertQuiet();
});

wasmTest("a dropped module is checked with a variables file, and what is undecided is no pass", async (t) => {
  const page = await openPlayground(t);
  const validation = 'validation {\ncondition = var.size < length(uuid())\nerror_message = "No."\n}';
  const files = { "envs/a.tfvars": "size = 1", "envs/b.tfvars": "size = 2" };
  await page.dropPaths(folderWith({ "main.tf": `variable "size" {\n${validation}\n}\n`, ...files }));
  await page.settled();
  assert.match(await page.locator('[data-verdict="undecided"]').innerText(), /not all is decided.*1 variable and/s);
});

wasmTest("findings can be filtered, explained and downloaded", async (t) => {
  const page = await openPlayground(t);
  await page.button("4 errors").click();
  assert.deepEqual(await page.rules(), ["lint/unknown-attribute"]);
  await page.button("4 errors").click();
  await page.getByRole("searchbox").fill("VIRTUAL ip");
  assert.deepEqual(await page.rules(), ["rke2/vip-outside-subnet"]);
  await page.locator(".finding summary").click();
  assert.match(await page.locator(".explanation").innerText(), /Bad:.*subnet_servers_vip.*Good:/s);

  async function downloaded(format) {
    const [download] = await Promise.all([page.waitForEvent("download"), page.button(`Download as ${format}`).click()]);
    return JSON.parse(readFileSync(await download.path(), "utf8"));
  }
  assert.equal((await downloaded("JSON")).findings.length, 5);
  assert.equal((await downloaded("SARIF")).runs[0].results.length, 5);
  page.assertQuiet();
});

wasmTest("the language server fixes, completes, explains and finds definitions", async (t) => {
  const page = await openPlayground(t);
  await page.locator(".finding", { hasText: "unknown-attribute" }).locator(".headline").click();
  await page.keyboard.press("ControlOrMeta+Shift+M");
  await page.locator(".cm-diagnosticAction", { hasText: "availability_zones" }).click();
  await page.settled();
  assert.ok(!(await page.rules()).includes("lint/unknown-attribute"));

  await page.editor.press("ControlOrMeta+End");
  await page.keyboard.type("bootstr");
  await page.getByRole("option", { name: "bootstrap" }).waitFor();

  await page.keyboard.press("Escape");
  await page.editor.press("ControlOrMeta+Home");
  await page.settled();
  const line = page.editor.locator(".cm-line", { hasText: "floating_pool" });
  await line.click({ position: { x: 30, y: 8 } });
  await line.hover({ position: { x: 40, y: 8 } });
  assert.match(await page.locator(".cm-lsp-hover-tooltip").innerText(), /string/);
  await page.keyboard.press("F12");
  await page.getByRole("tab", { name: "variables.tf", selected: true }).waitFor();
  page.assertQuiet();
});

wasmTest("each example shows what it is there for", async (t) => {
  const page = await openPlayground(t);
  const expected = {
    argocd: ["argocd/duplicate-server", "argocd/plain-http", "argocd/shard", "terraform/schema"],
    harvester: ["harvester/disk-bus", "harvester/size", "lint/unknown-attribute"],
    rke: ["rke/image-reference", "rke/unpinned-image", "terraform/schema"],
    plan: ["policy/bucket_access_block", "policy/encrypted", "policy/no_open_ssh"],
  };
  for (const [name, rules] of Object.entries(expected)) {
    await page.openExample(name);
    const found = await page.rules();
    assert.deepEqual(
      rules.filter((rule) => !found.includes(rule)),
      [],
      `${name} has ${found}`,
    );
  }

  await page.openExample("tests");
  assert.match(await shown(page), /Every test passed\s+10 passed/);
  await page.openTab("encryption.policytest.hcl");
  await page.editor.press("ControlOrMeta+End");
  await page.write('resource "aws_ebs_volume" "bare" { attrs = { size = 8 } }\n');
  assert.match(await shown(page), /1 test failed.*not encrypted/s);
  page.assertQuiet();
});

wasmTest("the preview draws the cluster, and the console sees its variables", async (t) => {
  const page = await openPlayground(t);
  await page.openTab("good.tfvars");
  await page.openTab("Preview");
  assert.equal(await page.locator('[data-role="servers"] .nodes li').count(), 3);
  assert.match(await page.locator(".vip").innerText(), /10\.20\.0\.\d+/);
  assert.match(await page.locator(".sources").innerText(), /203\.0\.113\.0\/24\s+tcp\/6443/);

  await page.openTab("Console");
  for (const expression of ["upper(var.name)", 'sensitive("x")', "var.nope"]) {
    await page.getByLabel("Expression").fill(expression);
    await page.keyboard.press("Enter");
  }
  await page.locator(".answer .fault").waitFor();
  assert.deepEqual((await page.locator(".answer").allTextContents()).slice(0, 2), ['"ORCHARD"', "(sensitive)"]);
  page.assertQuiet();
});

wasmTest("files are added, renamed, removed and brought back", async (t) => {
  const page = await openPlayground(t);
  await page.openExample("rke");
  await page.button("Add a file").click();
  await page.getByLabel("Name", { exact: true }).fill("main.tf");
  await page.keyboard.press("Enter");
  await page.getByText("That name is taken.").waitFor();
  await page.button("Policy").click();
  await page.keyboard.press("Enter");
  await page.write('resource_policy "*" "never" {\n  enforce {\n    condition = meta.type == ""\n  }\n}\n');
  assert.ok((await page.rules()).includes("policy/never"));

  await page.button("Rename this file").click();
  await page.getByLabel("Name", { exact: true }).fill("notes/off.txt");
  await page.keyboard.press("Enter");
  await page.settled();
  assert.ok(!(await page.rules()).includes("policy/never"));

  await page.button("Remove this file").click();
  assert.deepEqual(await page.fileNames(), ["main.tf"]);
  await page.button("Undo").click();
  assert.deepEqual(await page.fileNames(), ["main.tf", "notes/off.txt"]);
  assert.match(await page.editor.innerText(), /never/);
  page.assertQuiet();
});

wasmTest("a dropped plan is drawn by action, a dropped folder is checked, and a cut plan is refused", async (t) => {
  const page = await openPlayground(t);
  const plan = join(root, "tests/plans/lifecycle-mixed/plan.json");
  await page.dropPaths(plan);
  await page.openTab("Preview");
  const actions = await page.locator(".resource").evaluateAll((all) => all.map(({ dataset }) => dataset.action));
  assert.deepEqual([...new Set(actions)].sort(), ["create", "destroy", "keep", "read", "replace", "update"]);
  await page.getByText("terraform_data.updated").click();
  assert.match(await page.locator(".resource[open] dl").innerText(), /input\s+"v1" → "v2"/);

  const module = { "main.tf": 'module "a" { source = "./a" }', "a/main.tf": 'resource "terraform_data" "b" {}' };
  await page.dropPaths(folderWith({ ...module, ".terraform/x.tf": "" }));
  await page.settled();
  assert.deepEqual(await page.fileNames(), ["main.tf", "a/main.tf"]);
  await page.locator(".module", { hasText: "module.a" }).getByText("terraform_data.b").waitFor();

  await page.dropPaths(join(folderWith({ "cut.json": readFileSync(plan).subarray(0, 2000) }), "cut.json"));
  await page.openTab("Findings");
  assert.match(await shown(page), /Could not check\s+cannot check cut\.json/);
  page.assertQuiet();
});

wasmTest("pasted variables are checked with no module, and a repository in all its environments", async (t) => {
  const page = await openPlayground(t);
  await page.evaluate(
    (text) => {
      const clipboardData = new DataTransfer();
      clipboardData.setData("text", text);
      document.body.dispatchEvent(new ClipboardEvent("paste", { clipboardData, bubbles: true }));
    },
    readFileSync(join(root, "examples/rke2/faulty.tfvars"), "utf8"),
  );
  await page.openTab("pasted.tfvars");
  assert.ok((await page.rules()).includes("rke2/vip-outside-subnet"));
  await page.openTab("Preview");
  assert.match(await shown(page), /Cluster orchard/);
  await page.openTab("Console");
  await page.getByLabel("Expression").fill("var.backup_retention + 1");
  await page.keyboard.press("Enter");
  await page.locator(".answer", { hasText: /^21$/ }).waitFor();

  const cwd = join(root, "examples/monorepo");
  await page.dropPaths(cwd);
  await page.openTab("Findings");
  const { findings, summary } = await check(["--policy", "policies"], { cwd });
  assert.deepEqual(
    await page.rules(),
    findings.map(({ rule }) => rule),
  );
  assert.match(await shown(page), new RegExp(`${summary.variables} variables and ${summary.resources} resources`));
  page.assertQuiet();
});

wasmTest("the theme follows the system until it is switched", async (t) => {
  const page = await openPlayground(t, { colorScheme: "dark" });
  const background = () => page.evaluate(() => getComputedStyle(document.documentElement).backgroundColor);
  assert.notEqual(await background(), "rgb(255, 255, 255)");
  await page.button("Switch between light and dark").click();
  assert.equal(await background(), "rgb(255, 255, 255)");
});

wasmTest("a plan of 30 MB is checked with progress shown, and the page does not freeze", async (t) => {
  const page = await openPlayground(t);
  const { json: text } = growPlan(10_000);
  assert.ok(text.length > 30e6);
  await page.evaluate(() => {
    window.longTasks = [];
    const note = (tasks) => longTasks.push(...tasks.getEntries().map(({ duration }) => duration));
    new PerformanceObserver(note).observe({ type: "longtask" });
    // The progress may be gone again before the test could look at it.
    const progress = document.querySelector(".progress");
    window.progressShown = [];
    const noteProgress = () => progress.hidden || progressShown.push(progress.textContent);
    new MutationObserver(noteProgress).observe(progress, { subtree: true, childList: true, attributes: true });
  });
  const started = performance.now();
  await page.dropPaths(join(folderWith({ "plan.json": text }), "plan.json"));
  await page.waitForFunction(() => progressShown.some((text) => /Checking plan\.json \(\d+\.\d MB\)/.test(text)));
  await page.settled();
  assert.match(await shown(page), /10,000 resources checked/);
  const seconds = ((performance.now() - started) / 1000).toFixed(1);
  await page.openTab("Preview");
  assert.match(await shown(page), /10,000 to create/);
  const longest = await page.evaluate(() => Math.max(0, ...longTasks));
  t.diagnostic(`${text.length} bytes in ${seconds} s; the longest task took ${longest} ms`);
  assert.ok(longest < 2000);
  page.assertQuiet();
});

wasmTest("a runaway input is stopped, by hand or in time, and the page recovers with no request", async (t) => {
  const page = await openPlayground(t);
  const runaway =
    'output "x" { value = [for a in range(999) : sum([for b in range(999) : sum([for c in range(999) : length(sha512(format("%9999d", c)))])])] }';
  await page.openExample("rke");
  await page.editor.press("ControlOrMeta+a");
  await page.keyboard.insertText(runaway);
  await page.button("Stop").click();
  await page.settled();
  assert.match(await shown(page), /Could not check\s+stopped\n/);
  // The limit on steps would end it within the ten seconds, so the page's clock is put forward.
  await page.clock.install();
  await page.editor.press("Enter");
  await page.button("Stop").waitFor();
  while (await page.button("Stop").isVisible()) await page.clock.fastForward(2500).then(() => page.waitForTimeout(100));
  assert.match(await shown(page), /Could not check\s+stopped after 10 seconds/);

  await page.write('variable "disk_size" {}\noutput "x" { value = var.disk_sise }\n', { all: true });
  assert.match(await shown(page), /var\.disk_sise is not declared/);
  // Only the language server offers a fix.
  await page.keyboard.press("ControlOrMeta+Shift+M");
  await page.locator(".cm-diagnosticAction", { hasText: "size" }).waitFor();
  page.assertQuiet();
});

wasmTest("the simulator retries, times out, obeys the trigger and is blocked by a policy", async (t) => {
  const page = await openPlayground(t);
  let count = 0;
  async function run(name = "Deploy") {
    await page.button(name).click();
    return page.locator(".run", { has: page.getByText(`${++count}. ${name}:`) }).innerText();
  }
  await page.openExample("deploy");
  await page.getByLabel("First try").selectOption("fails");
  await page.getByLabel("Second try").selectOption("hangs");
  await page.getByLabel("Timeout").fill("20s");
  const first = await run();
  assert.match(first, /deployed.*2 objects exist.*wait for try 2.*apply ✕\s+0:20.*wait for try 3/s);
  assert.doesNotMatch(first, /not-a-real-token|stale-source/);

  assert.match(await run(), /unchanged/);
  await page.getByLabel("Trigger").fill('release "2"');
  await page.getByLabel("Trouble in").selectOption("init");
  await page.getByLabel("Third try").selectOption("fails");
  assert.match(await run(), /Deploy: failed.*exit 1/s);

  await page.getByLabel("First try").selectOption("succeeds");
  assert.match(await run("Destroy"), /blocked.*2 objects exist.*A large server holds data/s);

  await page.getByLabel("First try").selectOption("hangs");
  await page.getByLabel("Timeout").fill("0");
  await page.button("Deploy").click();
  await page.getByText("too long to draw").waitFor();
  page.assertQuiet();
});

for (const [colorScheme, width] of [
  ["light", 1280],
  ["dark", 390],
]) {
  wasmTest(`axe finds nothing serious, and nothing overflows, in ${colorScheme} at ${width} pixels`, async (t) => {
    const page = await openPlayground(t, { colorScheme, viewport: { width, height: 800 } });
    await page.evaluate(axe.source);
    async function audit() {
      const { violations } = await page.evaluate(() => axe.run({ preload: false }));
      const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
      assert.deepEqual(
        serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
        [],
      );
      assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), width);
    }
    await page.locator(".finding summary").first().click();
    await audit();
    await page.getByRole("tab", { name: "Findings" }).focus();
    for (const name of ["Preview", "Console"]) {
      await page.keyboard.press("ArrowRight");
      await page.getByRole("tabpanel", { name }).waitFor();
      await page.settled();
      await audit();
    }
    await page.openExample("tests");
    await audit();
    await page.openExample("deploy");
    await page.getByLabel("First try").selectOption("fails");
    await page.button("Deploy").click();
    await page.locator(".run").waitFor();
    await audit();
    await page.button("Share").click();
    await page.getByLabel(/^Link/).waitFor();
    await audit();
  });
}

wasmTest("a built-in provider's fault is found, and can be fixed", async (t) => {
  const page = await openPlayground(t);
  await page.dropPaths(folderWith({ "main.tf": MISSPELT_MODULE }));
  await page.locator(".finding", { hasText: MISSPELT_MESSAGE }).locator(".headline").click();
  await page.keyboard.press("ControlOrMeta+Shift+M");
  await page.locator(".cm-diagnosticAction", { hasText: "force_destroy" }).click();
  await page.settled();
  assert.deepEqual(await page.rules(), []);
  page.assertQuiet();
});

wasmTest("a dropped file of `tfgate learn` is used by the panels and by the editor", async (t) => {
  const page = await openPlayground(t);
  const learnt = readFileSync(join(root, "providers", AWS_FILE));
  const dropWith = async (bytes) => {
    const settings = 'version = 1\nproviders = ["own.provider"]\n';
    await page.dropPaths(folderWith({ "main.tf": MISSPELT_MODULE, "tfgate.hcl": settings, "own.provider": bytes }));
    await page.settled();
  };
  await dropWith(learnt.subarray(0, -1));
  assert.match(await shown(page), /own\.provider.*damaged/s);

  await dropWith(learnt);
  await page.locator(".finding", { hasText: MISSPELT_MESSAGE }).locator(".headline").click();
  await page.keyboard.press("ControlOrMeta+Shift+M");
  await page.locator(".cm-diagnosticAction", { hasText: "force_destroy" }).waitFor();
  await page.openTab("own.provider");
  assert.match(await page.locator(".notice").innerText(), /what was learnt of a provider/);
  page.assertQuiet();
});
