// Real VS Code: code-server with the packaged extension, in Chromium.

import { execFileSync, spawn } from "node:child_process";
import { mkdirSync } from "node:fs";
import { delimiter, join } from "node:path";
import { createInterface } from "node:readline";
import { pack } from "../../vscode/build.mjs";
import { openPage } from "./browser.js";
import { cleanEnv, folderWith, root } from "./run.js";

const BIN = join(root, ".tools/code-server/bin");
const SETTINGS = {
  "workbench.startupEditor": "none",
  "workbench.colorTheme": "Default Dark Modern",
  "workbench.secondarySideBar.defaultVisibility": "hidden",
  "chat.disableAIFeatures": true,
  "telemetry.telemetryLevel": "off",
  "extensions.autoCheckUpdates": false,
  "files.autoSave": "off",
  // What is typed is then all that is written.
  "editor.autoClosingBrackets": "never",
  "editor.autoClosingQuotes": "never",
  "editor.autoIndent": "none",
  "editor.acceptSuggestionOnEnter": "off",
  "editor.stickyScroll.enabled": false,
  "security.workspace.trust.banner": "never",
  "editor.minimap.enabled": false,
  "security.workspace.trust.startupPrompt": "never",
};

/** Opens a folder, untrusted, with the extension in the "node" or the "web" extension host. */
export async function openVsCode(t, folder, host) {
  const home = folderWith({ "user/User/settings.json": JSON.stringify(SETTINGS) });
  const env = {
    ...cleanEnv,
    // It brings its own Node.
    PATH: BIN + delimiter + process.env.PATH,
    XDG_CONFIG_HOME: join(home, "config"),
    XDG_DATA_HOME: join(home, "data"),
    EXTENSIONS_GALLERY: "{}",
  };
  const program = join(BIN, "code-server");
  const places = ["--user-data-dir", join(home, "user"), "--extensions-dir", join(home, "extensions")];
  // Given both entries, VS Code would take Node's.
  const vsix = await pack(home, host === "web" ? { main: undefined } : {});
  execFileSync(program, [...places, "--install-extension", vsix], { env });

  const serving = ["--auth", "none", "--bind-addr", "127.0.0.1:0", "--disable-telemetry", "--disable-update-check"];
  const server = spawn(program, [...places, ...serving], { env, detached: true, stdio: ["ignore", "pipe", "ignore"] });
  t.after(() => process.kill(-server.pid, "SIGKILL"));
  const address = await addressOf(server);
  const page = await openPage(t);
  page.setDefaultTimeout(120_000);
  await page.goto(`${address}?folder=${folder}`);
  return new VsCode(page, host);
}

async function addressOf(server) {
  for await (const line of createInterface(server.stdout)) {
    const address = line.match(/http:\/\/127\.0\.0\.1:\d+\//)?.[0];
    if (address) {
      server.stdout.resume();
      return address;
    }
  }
  throw new Error("code-server ended before it was listening");
}

class VsCode {
  constructor(page, host) {
    Object.assign(this, { page, host });
  }

  async open(name) {
    await this.page.getByRole("treeitem", { name, exact: true }).click();
    await this.page.locator(`.monaco-editor[data-uri$="/${name}"] .view-lines`).click();
  }

  /** Types into the quick input, once it is open, and takes the row that has this text. */
  async pick(row, typed = row) {
    await this.page.locator(".quick-input-box input").fill(typed);
    await this.page.locator(".quick-input-list .monaco-list-row", { hasText: row }).first().click();
  }

  async run(command) {
    await this.page.keyboard.press("F1");
    await this.pick(command, `>${command}`);
  }

  async goTo(line, column = 1) {
    await this.page.keyboard.press("Control+g");
    await this.page.locator(".quick-input-box input").fill(`:${line}:${column}`);
    await this.page.keyboard.press("Enter");
    await this.page.locator(".quick-input-widget").waitFor({ state: "hidden" });
    await this.page.locator(".monaco-editor.focused[data-uri]").first().waitFor();
  }

  problem = (hasText) => this.page.locator(".markers-panel .monaco-list-row", { hasText });
  inEditor = (hasText) => this.page.locator(".view-line", { hasText }).first();

  /** SCREENSHOTS names a folder for them. */
  async screenshot(name) {
    const folder = process.env.SCREENSHOTS;
    if (!folder) return;
    mkdirSync(folder, { recursive: true });
    await this.page.screenshot({ path: join(folder, `${this.host}-${name}.png`) });
  }
}
