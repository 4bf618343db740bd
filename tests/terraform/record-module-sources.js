// Asks Terraform and OpenTofu what they write in modules.json for each source in tests/fetch/spellings.jsonl.
// A program that refuses a source gets null. SERVER and FOLDER stand for the test's web server and folder.

import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { archiveOf, Remote } from "../support/remote.js";
import { folderWith, root, run } from "../support/run.js";

const FILE = join(root, "tests/fetch/spellings.jsonl");
const FILES = { "main.tf": "", "modules/a/main.tf": "", "modules/a b/main.tf": "" };

const remote = await Remote.start();
remote.commit("acme/net", FILES, { tag: "v1.0.0", branch: "feature/x" });
remote.commit("acme/net", {}, { tag: "net@1.0.0+b" });
remote.publish("acme/net/aws", "1.0.0", FILES);
remote.publish("Acme/Net/aws", "1.0.0", FILES);
remote.pages.set("/net.tar.gz", archiveOf(FILES));
remote.pages.set("/net", archiveOf(FILES));

async function recordedBy(program, written) {
  const source = written.replace("SERVER", remote.url).replace("/FOLDER", remote.folder);
  const cwd = folderWith({ "main.tf": `module "m" {\n  source = ${JSON.stringify(source)}\n}\n` });
  if ((await run(program, ["get"], { cwd, env: remote.env })).status !== 0) return null;
  const { Modules } = JSON.parse(readFileSync(join(cwd, ".terraform/modules/modules.json"), "utf8"));
  const { Source, Dir } = Modules.find((module) => module.Key === "m");
  return { source: Source.replace(remote.url, "SERVER").replace(remote.folder, "/FOLDER"), dir: Dir };
}

const lines = [];
for (const line of readFileSync(FILE, "utf8").trim().split("\n")) {
  const { written } = JSON.parse(line);
  const answers = { terraform: await recordedBy("terraform", written), tofu: await recordedBy("tofu", written) };
  lines.push(`${JSON.stringify({ written, ...answers })}\n`);
}
writeFileSync(FILE, lines.join(""));
remote.stop();
