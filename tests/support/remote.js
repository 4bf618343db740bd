// The places that remote modules come from: git repositories on disk, and a registry and web server on loopback.

import { execFileSync } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { dirname, join } from "node:path";
import { cleanEnv, folderWith } from "./run.js";

const REGISTRIES = ["registry.terraform.io", "registry.opentofu.org", "registry.example.com"];

/** Git is told to take each of these for the folder of the repositories. */
const GIT_HOSTS = [
  "https://github.com/",
  "https://bitbucket.org/",
  "https://git.example.com/",
  "ssh://git@github.com/",
  "ssh://git@git.example.com/",
  "ssh://git@git.example.com:2222/",
  "ssh://deploy@git.example.com/",
];

/** A `.tar.gz` of `{ "relative/path": contents }`. */
export const archiveOf = (files) => execFileSync("tar", ["-czf", "-", "-C", folderWith(files), "."]);

export class Remote {
  folder = folderWith();
  /** What the web server has, by path: bytes, or a function that is given the response and the request. */
  pages = new Map();
  /** The path of every request so far. */
  requests = [];
  #versions = new Map();
  #server = createServer((request, response) => this.#answer(request, response));

  /** With a test's context, it stops when that test ends. */
  static async start(context) {
    const remote = new Remote();
    await once(remote.#server.listen(0, "127.0.0.1"), "listening");
    remote.url = `http://127.0.0.1:${remote.#server.address().port}`;
    remote.env = remote.#environment();
    context?.after(() => remote.stop());
    return remote;
  }

  /** Nothing can be downloaded after this. */
  stop() {
    this.#server.close();
    this.#server.closeAllConnections();
    rmSync(join(this.folder, "git"), { recursive: true, force: true });
  }

  /** Commits files to a repository such as `acme/network`. `links` gives the target of each link. */
  commit(name, files, { tag, branch, links = {} } = {}) {
    const cwd = join(this.folder, "git", `${name}.git`);
    const git = (...args) => execFileSync("git", args, { cwd, env: { ...cleanEnv, ...this.env }, encoding: "utf8" });
    if (!existsSync(cwd)) {
      mkdirSync(cwd, { recursive: true });
      git("init", "--quiet", "--initial-branch", "main");
    }
    for (const [path, contents] of Object.entries(files)) {
      mkdirSync(dirname(join(cwd, path)), { recursive: true });
      writeFileSync(join(cwd, path), contents);
    }
    for (const [path, target] of Object.entries(links)) symlinkSync(target, join(cwd, path));
    git("add", "--all");
    git("commit", "--quiet", "--allow-empty", "--message", "Change");
    if (tag) git("tag", "--force", tag);
    if (branch) git("branch", "--force", branch);
    return git("rev-parse", "HEAD").trim();
  }

  /** Puts a release of a module such as `acme/network/aws` in every registry. `location` is where it is sent for. */
  publish(name, version, files, location = `${this.url}/archives/${name}/${version}.tar.gz`) {
    this.#versions.set(name, [...(this.#versions.get(name) ?? []), { version }]);
    const versions = JSON.stringify({ modules: [{ versions: this.#versions.get(name) }] });
    this.pages.set(`/modules/${name}/versions`, versions);
    this.pages.set(`/modules/${name}/${version}/download`, (response) =>
      response.writeHead(204, { "X-Terraform-Get": location }).end(),
    );
    this.pages.set(`/archives/${name}/${version}.tar.gz`, archiveOf(files));
  }

  /** The URL of each clone so far, and the path of each archive that was downloaded. */
  downloads() {
    const log = join(this.folder, "git.log");
    const clones = existsSync(log)
      ? readFileSync(log, "utf8").matchAll(/built-in: git clone .*?(\w+:\/\/[^\s']+)/g)
      : [];
    return [...[...clones].map((match) => match[1]), ...this.requests.filter((path) => path.endsWith(".tar.gz"))];
  }

  #answer(request, response) {
    const path = new URL(request.url, this.url).pathname;
    if (request.method === "GET") this.requests.push(path);
    const page = this.pages.get(path);
    if (typeof page === "function") return page(response, request);
    response.writeHead(page === undefined ? 404 : 200, { "Content-Type": "application/json" }).end(page);
  }

  /** Whatever is not mapped to this machine goes to the web server as a proxy, which refuses it. */
  #environment() {
    const hosts = REGISTRIES.map(
      (host) => `host "${host}" {\n  services = { "modules.v1" = "${this.url}/modules/" }\n}\n`,
    );
    const aliases = GIT_HOSTS.map((host) => `  insteadOf = ${host}\n`).join("");
    const author = "[user]\n  name = Test\n  email = test@example.com\n";
    writeFileSync(join(this.folder, "terraformrc"), hosts.join(""));
    writeFileSync(join(this.folder, "gitconfig"), `${author}[url "file://${this.folder}/git/"]\n${aliases}`);
    return {
      CHECKPOINT_DISABLE: "1",
      TF_CLI_CONFIG_FILE: join(this.folder, "terraformrc"),
      GIT_CONFIG_GLOBAL: join(this.folder, "gitconfig"),
      GIT_CONFIG_NOSYSTEM: "1",
      GIT_ALLOW_PROTOCOL: "file:http",
      GIT_TRACE: join(this.folder, "git.log"),
      HTTPS_PROXY: this.url,
      https_proxy: this.url,
      NO_PROXY: "127.0.0.1",
      no_proxy: "127.0.0.1",
    };
  }
}
