// The packaged extension in real VS Code. SCREENSHOTS=FOLDER keeps pictures of the steps.

import { readFileSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { openVsCode } from "../support/code-server.js";
import { MISSPELT_MESSAGE, MISSPELT_MODULE } from "../support/misspelt.js";
import { wasmTest } from "../support/needs-wasm.js";
import { folderWith, root } from "../support/run.js";

const example = (name) => readFileSync(join(root, "examples/rke2", name), "utf8");

const server = (name, more = "") => `
  {
    name = "${name}", rke2_version = "v1.31.4+rke2r1"
    flavor_name = "c2-m4", image_name = "debian-12", system_user = "debian"
    boot_volume_size = 10, rke2_volume_size = 20${more}
  },`;

/** The example with one server, which ends on line 6, and no agents. */
const DEV = `servers = [${server("server-a")}
]

agents = []

${example("good.tfvars").match(/^name.*?(?=^servers)/ms)[0]}`;

for (const host of ["node", "web"]) {
  wasmTest(`the extension works in the ${host} extension host`, async (t) => {
    const copied = ["main.tf", "network.tf", "outputs.tf", "variables.tf", "plan.json"];
    const files = { "dev.tfvars": DEV, "prod.tfvars": example("good.tfvars") };
    for (const name of copied) files[name] = example(name);
    const folder = join(
      folderWith(Object.fromEntries(Object.entries(files).map(([name, text]) => [`cluster/${name}`, text]))),
      "cluster",
    );
    const code = await openVsCode(t, folder, host);
    const { page } = code;
    const status = (hasText) => page.locator(".statusbar-item", { hasText });
    const step = (name, work) => t.test(name, () => work().finally(() => code.screenshot(name.replaceAll(" ", "-"))));

    await step("typing a second server", async () => {
      await status("Restricted Mode").waitFor();
      await code.open("dev.tfvars");
      await status("tfgate: dev").waitFor();
      await page.keyboard.press("Control+Shift+M");
      await page.locator(".markers-panel").waitFor();
      await code.open("dev.tfvars");
      await code.goTo(6, 5);
      await page.keyboard.type(server("server-b", '\n    availability_zone = ["zone-b"]'));
      await code.problem("odd number").waitFor();
      await code.problem('no attribute "availability_zone"').waitFor();
    });

    await step("quick fix", async () => {
      await code.goTo(11, 8);
      await page.keyboard.press("Control+.");
      await page.locator(".action-widget", { hasText: 'Change to "availability_zones"' }).waitFor();
      await code.screenshot("quick-fix-menu");
      await page.keyboard.press("Enter");
      await code.problem('no attribute "availability_zone"').waitFor({ state: "detached" });
      await code.inEditor(/availability_zones\s=/).waitFor();
      await code.problem("odd number").waitFor();
    });

    await step("completion", async () => {
      await page.keyboard.press("End");
      await page.keyboard.type("\n    boot_");
      await page.locator(".suggest-widget .monaco-list-row", { hasText: "boot_volume_type" }).waitFor();
      await code.screenshot("completion-menu");
      await page.keyboard.press("Tab");
      await code.inEditor(/boot_volume_type\s=/).waitFor();
      await page.keyboard.type("null");
      await page.keyboard.press("Escape");
    });

    await step("a change on disk", async () => {
      writeFileSync(join(folder, "variables.tf"), example("variables.tf").replace("odd number", "uneven count"));
      await code.problem("uneven count").waitFor();
    });

    await step("choosing the environment", async () => {
      await code.open("main.tf");
      await code.goTo(28);
      await code.inEditor(/unknown\snumber\sof\sinstances/).waitFor();
      await status("tfgate: dev").click();
      await code.pick("prod");
      await code.inEditor(/7\sinstances/).waitFor();
    });

    await step("preview", async () => {
      await code.run("tfgate: Preview the Environment");
      await code.inEditor(/^Variables/).waitFor();
    });

    await step("checking a plan", async () => {
      await code.run("tfgate: Check a Plan File");
      await code.pick("plan.json");
      await page.locator(".notification-toast", { hasText: "resources checked" }).waitFor();
    });

    await step("a built-in provider", async () => {
      writeFileSync(join(folder, "bucket.tf"), MISSPELT_MODULE.slice(MISSPELT_MODULE.indexOf("resource")));
      await code.problem(MISSPELT_MESSAGE).waitFor();
    });

    await step("a link out of the project", async () => {
      writeFileSync(join(folder, "../outside.txt"), "");
      symlinkSync("..", join(folder, "away"));
      writeFileSync(join(folder, "reader.tf"), 'locals {\n  outside = file("away/outside.txt")\n}\n');
      await code.problem("outside the project").waitFor();
    });

    await step("restart after a crash", async () => {
      if (host === "web") {
        const isOurs = (worker) => worker.evaluate(() => self.name.endsWith("tfgate"));
        const answers = await Promise.all(page.workers().map(isOurs));
        const worker = page.workers()[answers.indexOf(true)];
        // No input is known to cause a trap, so one is thrown as the WebAssembly would throw it.
        const trap = () =>
          void setTimeout(() => {
            throw new WebAssembly.RuntimeError("unreachable");
          });
        await Promise.all([worker.waitForEvent("close"), worker.evaluate(trap)]);
      } else {
        await code.run("tfgate: Restart the Server");
      }
      await code.open("dev.tfvars");
      await code.goTo(1);
      await page.keyboard.type("after_crash = 1\n");
      await code.problem('no variable "after_crash"').waitFor();
    });
  });
}
