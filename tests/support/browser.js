// Chromium from PATH or .tools, driven by Playwright, with nothing that would call out.

import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join } from "node:path";
import { chromium } from "playwright-core";
import { root } from "./builds.js";

const QUIET = [
  "--disable-gpu",
  "--disable-quic",
  "--disable-background-networking",
  "--disable-component-update",
  "--disable-sync",
  "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
];

function findChromium() {
  const search = "command -v chromium || command -v chromium-browser || command -v google-chrome || true";
  const found = execFileSync("sh", ["-c", search], { encoding: "utf8" }).trim();
  if (found) return found;
  const installed = join(root, ".tools/env/bin/chromium");
  if (existsSync(installed)) return installed;
  throw new Error("this test needs Chromium; put it on PATH, or run scripts/install-tools chromium");
}

/** A page in a browser that ends with the test `t`. It reaches only 127.0.0.1. */
export async function openPage(t, options = {}) {
  const browser = await chromium.launch({ executablePath: findChromium(), args: QUIET });
  t.after(() => browser.close());
  return browser.newPage({ viewport: { width: 1280, height: 900 }, ...options });
}
