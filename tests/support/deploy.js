// Helpers for the suites that deploy with the real programs.

import assert from "node:assert/strict";
import { spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, readFileSync, statSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";
import { everyCommand } from "./builds.js";
import { cleanEnv, folderWith, run } from "./run.js";

export const PROGRAMS = ["terraform", "tofu"];
export const HOSTS = everyCommand();
export const QUIET = { CHECKPOINT_DISABLE: "1" };

export const MODULE = `
variable "word" { default = "one" }
variable "command" { default = "true" }
resource "terraform_data" "a" {
  input = var.word
  provisioner "local-exec" { command = var.command }
}
output "word" { value = terraform_data.a.output }
`;

/** A folder with a module in `module`, to be deployed in `live`. */
export class Project {
  constructor(host, { files, env, ...settings } = {}) {
    this.host = host;
    this.env = env;
    this.cwd = folderWith({ "module/main.tf": MODULE, ...files });
    this.settings = { template_path: "module", deploy_path: "live", deploy_trigger: "1", attempts: 1, interval: 0 };
    this.set(settings);
  }

  set(changes) {
    Object.assign(this.settings, changes);
    this.write("deploy.tfvars.json", JSON.stringify(this.settings));
  }

  path = (name) => join(this.cwd, name);
  read = (name) => readFileSync(this.path(name), "utf8");
  write = (name, text) => writeFileSync(this.path(name), text);
  has = (name) => existsSync(this.path(name));
  mode = (name) => statSync(this.path(name)).mode & 0o777;
  instances = (state = "live/terraform.tfstate") =>
    this.has(state) ? JSON.parse(this.read(state) || "{}").resources?.flatMap((r) => r.instances) : [];
  deploy = (...args) => this.run(["deploy", "--auto-approve", ...args]);
  destroy = (...args) => this.run(["destroy", "--auto-approve", ...args]);

  /** Writes a shell script, and returns the option that runs it in the place of Terraform. */
  wrapper(script) {
    writeFileSync(this.path("wrapper"), `#!/bin/sh\n${script}\n`, { mode: 0o755 });
    return "--terraform=./wrapper";
  }

  async run(args, env) {
    const [program, ...first] = this.host;
    const all = [...first, ...args, "deploy.tfvars.json", "--format=json"];
    const options = { cwd: this.cwd, env: { ...QUIET, ...this.env, ...env } };
    const { status, stdout, stderr } = await run(program, all, options);
    assert.equal(stderr, "");
    const events = stdout.trim().split("\n").map(JSON.parse);
    const of = (kind) => events.filter(({ event }) => event === kind);
    return { status, stdout, of, steps: of("step").map(({ step }) => step), ...events.at(-1) };
  }

  /** Starts a deployment, and returns once its provisioner has made this file. */
  async startUntil(name) {
    const [program, ...first] = this.host;
    const options = { cwd: this.cwd, env: { ...cleanEnv, ...QUIET }, stdio: "ignore" };
    const child = spawn(program, [...first, "deploy", "deploy.tfvars.json", "--auto-approve"], options);
    await until(() => this.has(name));
    return child;
  }
}

export async function until(condition) {
  for (const deadline = Date.now() + 60_000; !(await condition()); await sleep(20)) {
    assert.ok(Date.now() < deadline, `never true: ${condition}`);
  }
}

/** A zombie has ended, though nobody may be there to reap it. */
export async function hasEnded(pid) {
  return /^(Z|$)/.test((await run("ps", ["-o", "stat=", "-p", pid.trim()])).stdout.trim());
}

export function assertEnds(result, outcome, status = 0) {
  assert.deepEqual([result.outcome, result.status], [outcome, status], result.stdout);
  return result;
}

export const running = (command) => `command = ${JSON.stringify(command)}`;

/** An `http` backend on loopback, for as long as a test runs. */
export async function httpBackend(t) {
  const backend = { state: "", refusesWrites: false };
  const server = createServer(async (request, response) => {
    const body = await text(request);
    if (request.method === "GET") return response.writeHead(backend.state ? 200 : 404).end(backend.state);
    if (backend.refusesWrites) return response.writeHead(403).end();
    backend.state = body;
    response.end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  backend.block = `terraform {\n  backend "http" { address = "http://127.0.0.1:${server.address().port}" }\n}`;
  return backend;
}

/** As much of HCP Terraform's API as the `remote` backend needs for a first plan, on loopback. */
export async function remoteBackend(t, { runsRemotely }) {
  const workspace = {
    name: "app",
    operations: runsRemotely,
    "execution-mode": runsRemotely ? "remote" : "local",
    "terraform-version": "latest",
    permissions: { "can-queue-run": true, "can-queue-apply": true, "can-update": true },
  };
  const server = createServer((request, response) => {
    const answer = (type, attributes) => response.end(JSON.stringify({ data: { id: "ws-1", type, attributes } }));
    const path = request.url.split("?")[0];
    response.setHeader("Content-Type", "application/vnd.api+json").setHeader("TFP-API-Version", "2.6");
    if (path.endsWith("/ping")) response.writeHead(204).end();
    else if (path.endsWith("/entitlement-set")) answer("entitlement-sets", { operations: true });
    else if (/\/(app|lock|unlock)$/.test(path)) answer("workspaces", workspace);
    else if (path.endsWith("/workspaces")) {
      const data = [{ id: "ws-1", type: "workspaces", attributes: workspace }];
      response.end(JSON.stringify({ data, meta: { pagination: { "current-page": 1, "total-pages": 1 } } }));
    } else response.writeHead(404).end();
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  t.after(() => server.close());
  const host = `127.0.0.1:${server.address().port}`;
  const services = ["tfe.v2", "tfe.v2.1", "state.v2"].map((name) => `"${name}" = "http://${host}/api/v2/"`);
  const settings = `host "${host}" {\n  services = {\n${services.join("\n")}\n}\n}\n`;
  const credentials = `credentials "${host}" {\n  token = "none"\n}\n`;
  const body = `hostname = "${host}"\norganization = "acme"\nworkspaces { name = "app" }`;
  return {
    block: `terraform {\n  backend "remote" {\n${body}\n}\n}\n`,
    env: { TF_CLI_CONFIG_FILE: join(folderWith({ "cli.tfrc": settings + credentials }), "cli.tfrc") },
  };
}
