// The built playground, served under a sub-path and opened in Chromium.

import assert from "node:assert/strict";
import { once } from "node:events";
import { readFile } from "node:fs/promises";
import { createServer } from "node:http";
import { extname, join } from "node:path";
import { openPage } from "./browser.js";
import { assertPlaygroundIsBuilt } from "./builds.js";
import { root } from "./run.js";

const BASE = "/some/where/";
const TYPES = { ".html": "text/html", ".js": "text/javascript", ".css": "text/css", ".wasm": "application/wasm" };

async function serve(t) {
  assertPlaygroundIsBuilt();
  const hits = [];
  const server = createServer(async ({ url }, response) => {
    hits.push(url);
    const name = url.slice(BASE.length) || "index.html";
    const body = url.startsWith(BASE) && (await readFile(join(root, "www/dist", name)).catch(() => false));
    response.writeHead(body ? 200 : 404, { "content-type": TYPES[extname(name)] ?? "text/plain" }).end(body || "");
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close().closeAllConnections());
  return { hits, url: `http://127.0.0.1:${server.address().port}${BASE}` };
}

/**
 * Gives the page with some shorthands. `assertQuiet` fails if, since it loaded, the page has made a request, has had
 * one refused or has thrown.
 */
export async function openPlayground(t, { fragment = "", ...options } = {}) {
  const [{ hits, url }, page] = await Promise.all([serve(t), openPage(t, options)]);
  const noise = [];
  page.setDefaultTimeout(30_000);
  page.on("pageerror", (error) => noise.push(error.message));
  page.on("console", (message) => message.type() === "error" && noise.push(message.text()));

  const settled = () => page.locator('.panel[aria-busy="false"]:visible').waitFor();
  async function load(fragment) {
    await page.goto("about:blank");
    await page.goto(url + fragment);
    await settled();
    hits.length = 0;
  }
  await load(fragment);

  const button = (name) => page.getByRole("button", { name, exact: true });
  return Object.assign(page, {
    hits,
    load,
    settled,
    button,
    assertQuiet: () => assert.deepEqual([...hits, ...noise], []),
    rules: () => page.locator(".panel:visible .finding .rule").allTextContents(),
    fileNames: () =>
      page
        .getByRole("tablist", { name: "Files" })
        .getByRole("tab")
        .evaluateAll((tabs) => tabs.map((tab) => tab.firstChild.data)),
    editor: page.locator(".cm-content:visible"),
    async openTab(name) {
      await page.getByRole("tab", { name }).click();
      await settled();
    },
    async openExample(name) {
      await page.getByLabel("Example").selectOption(name);
      await settled();
    },
    /** Puts text in place of the selection, or with `all` of the whole file. */
    async write(text, { all } = {}) {
      if (all) await page.editor.press("ControlOrMeta+a");
      await page.keyboard.insertText(text);
      await settled();
    },
    /** Drops files or folders from the disk, as a file manager would. */
    async dropPaths(...files) {
      await page.locator(".toast").evaluateAll((all) => all.map((toast) => toast.remove()));
      const session = await page.context().newCDPSession(page);
      for (const type of ["dragEnter", "dragOver", "drop"]) {
        await session.send("Input.dispatchDragEvent", {
          type,
          x: 200,
          y: 200,
          data: { items: [], files, dragOperationsMask: 1 },
        });
      }
      await page.locator(".toast").waitFor();
    },
  });
}
