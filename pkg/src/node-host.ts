import type { Dirent, Stats } from "node:fs";
import { builtin } from "./builtin.js";
import type { Command, DeployHost, Kind, Metadata, Occurrence, Reader, Signal, Stream } from "./host.js";
import { NodeProcess } from "./node-process.js";

const fs = builtin("node:fs");

const STDIN = 0;
const DESCRIPTORS = { out: 1, err: 2 };
const ON_WINDOWS = process.platform === "win32";
const READER_HAS_GONE = ["EPIPE", "ECONNRESET", "EOF"];
const INTERRUPTS = ["SIGINT", "SIGTERM", "SIGHUP"];
const POLL_MILLISECONDS = 10;
/** The flag of `open` that takes an exclusive lock, where there is one. */
const O_EXLOCK = { linux: 0, win32: 0x10000000 }[process.platform as string] ?? 0x20;

/** The operating system, through synchronous calls. */
export class NodeHost implements DeployHost {
  readonly cwd = withForwardSlashes(process.cwd());
  readonly env = process.env;
  readonly stdoutIsTerminal = isTerminal(DESCRIPTORS.out);
  readonly stderrIsTerminal = isTerminal(DESCRIPTORS.err);
  readonly now = Math.floor(Date.now() / 1000);
  /** Why some output was lost, as on a full disk. */
  writeFailure: Error | undefined;
  #lock: number | undefined;
  #process: NodeProcess | undefined;
  #isInterrupted = false;
  readonly #interrupt = () => {
    this.#isInterrupted = true;
  };

  readFile(path: string): Reader {
    const descriptor = fs.openSync(path, "r");
    return reader(descriptor, () => fs.closeSync(descriptor));
  }

  readStdin(): Reader {
    return reader(STDIN);
  }

  listDir(path: string) {
    return fs.readdirSync(path, { withFileTypes: true }).map((entry) => ({ name: entry.name, kind: kindOf(entry) }));
  }

  inspect(path: string): Metadata {
    const stats = fs.statSync(path);
    const kind = kindOf(stats);
    // A pipe such as /dev/fd/63 has no real path.
    const realPath = kind === "other" ? path : withForwardSlashes(fs.realpathSync.native(path));
    return { kind, size: stats.size, realPath };
  }

  readLink(path: string): string {
    return withForwardSlashes(fs.readlinkSync(path));
  }

  async write(stream: Stream, bytes: Uint8Array): Promise<void> {
    const descriptor = DESCRIPTORS[stream];
    try {
      if (ON_WINDOWS && isTerminal(descriptor)) {
        // A Windows console shows UTF-8 and colours only through Node's own streams.
        await new Promise((done) => process[`std${stream}`].write(bytes.slice(), done));
      } else {
        for (let written = 0; written < bytes.length; ) {
          written += whenReady(() => fs.writeSync(descriptor, bytes, written));
        }
      }
    } catch (error) {
      if (!READER_HAS_GONE.includes(codeOf(error))) this.writeFailure ??= error as Error;
    }
  }

  writeFile(path: string, bytes: Uint8Array, mode: number): void {
    const temporary = `${builtin("node:path").dirname(path)}/.tfgate-${crypto.randomUUID()}`;
    try {
      fs.writeFileSync(temporary, bytes, { flag: "wx", mode: 0o600, flush: true });
      fs.chmodSync(temporary, mode);
      fs.renameSync(temporary, path);
    } finally {
      fs.rmSync(temporary, { force: true });
    }
  }

  makeDir(path: string, mode: number): void {
    fs.mkdirSync(path, { recursive: true, mode });
  }

  removeFile(path: string): void {
    fs.unlinkSync(path);
  }

  removeFolder(path: string): void {
    fs.rmSync(path, { recursive: true });
  }

  rename(from: string, to: string): void {
    fs.renameSync(from, to);
  }

  mode(path: string): number {
    return fs.statSync(path).mode & 0o777;
  }

  setMode(path: string, mode: number): void {
    fs.chmodSync(path, mode);
  }

  lock(path: string): boolean {
    this.#lock = openLocked(path);
    if (this.#lock === undefined) return false;
    this.#isInterrupted = false;
    for (const signal of INTERRUPTS) process.on(signal, this.#interrupt);
    return true;
  }

  unlock(): void {
    for (const signal of INTERRUPTS) process.off(signal, this.#interrupt);
    if (this.#lock !== undefined) fs.closeSync(this.#lock);
    this.#lock = undefined;
  }

  async start(command: Command): Promise<void> {
    // On Windows, Terraform shares our console, and so hears Ctrl-C by itself.
    this.#process = await NodeProcess.start(command, { lock: this.#lock, detached: !ON_WINDOWS });
  }

  signal(signal: Signal): void {
    const pid = this.#process?.pid;
    if (pid === undefined || (ON_WINDOWS && signal !== "SIGKILL")) return;
    try {
      process.kill(signal === "SIGKILL" && !ON_WINDOWS ? -pid : pid, signal);
    } catch (error) {
      if (codeOf(error) !== "ESRCH") throw error;
    }
  }

  async wait(milliseconds: number): Promise<Occurrence | undefined> {
    const timers = builtin("node:timers/promises");
    const deadline = this.clock() + milliseconds;
    // Signals and exits arrive only through the event loop.
    await timers.setImmediate();
    for (;;) {
      const occurrence = this.#poll();
      if (occurrence || this.clock() >= deadline) return occurrence;
      await timers.setTimeout(POLL_MILLISECONDS);
    }
  }

  #poll(): Occurrence | undefined {
    if (this.#isInterrupted) {
      this.#isInterrupted = false;
      return { kind: "interrupt" };
    }
    return this.#process?.poll();
  }

  clock(): number {
    return performance.now();
  }

  async ask(question: string): Promise<string | undefined> {
    if (!isTerminal(STDIN)) return undefined;
    await this.write("err", Buffer.from(question));
    let answer: string | undefined;
    const lines = builtin("node:readline").createInterface({ input: process.stdin });
    lines.once("line", (line) => (answer = line)).once("close", () => (answer ??= ""));
    while (answer === undefined) {
      if (await this.wait(POLL_MILLISECONDS)) {
        await this.write("err", Buffer.from("\n"));
        break;
      }
    }
    lines.close();
    return answer ?? "";
  }
}

/** A descriptor that holds the same lock as the native binary takes, or nothing if another process has it. */
function openLocked(path: string): number | undefined {
  const { O_CREAT, O_RDWR, O_NONBLOCK } = fs.constants;
  let descriptor: number;
  try {
    descriptor = fs.openSync(path, O_CREAT | O_RDWR | O_NONBLOCK | O_EXLOCK);
  } catch (error) {
    if (["EAGAIN", "EBUSY"].includes(codeOf(error))) return undefined;
    throw error;
  }
  if (O_EXLOCK) return descriptor;

  // Node has no flock call. The program locks the open file that it shares with us, so the lock outlasts it.
  const env = { PATH: `/usr/bin:/bin:${process.env.PATH}` };
  const { spawnSync } = builtin("node:child_process");
  const { status } = spawnSync("flock", ["-n", "0"], { env, stdio: [descriptor, "ignore", "ignore"] });
  if (status === 0) return descriptor;
  fs.closeSync(descriptor);
  if (status === 1) return undefined;
  throw Object.assign(new Error("the flock program, of util-linux or BusyBox, is missing or failed"), {
    code: "ENOLCK",
  });
}

function reader(descriptor: number, close?: () => void): Reader {
  const stats = fs.fstatSync(descriptor);
  return {
    expectedSize: stats.isFile() ? stats.size : 0,
    read(target) {
      let count = 0;
      try {
        count = whenReady(() => fs.readSync(descriptor, target, 0, target.length, null));
      } catch (error) {
        // Windows reports the end of a pipe as an error.
        if (codeOf(error) !== "EOF") throw error;
      } finally {
        if (count === 0) close?.();
      }
      return count;
    },
  };
}

/** Waits out a pipe that another process has made non-blocking. */
function whenReady(attempt: () => number): number {
  for (;;) {
    try {
      return attempt();
    } catch (error) {
      if (codeOf(error) !== "EAGAIN") throw error;
      Atomics.wait(new Int32Array(new SharedArrayBuffer(4)), 0, 0, 1);
    }
  }
}

/** Spares files and pipes the slow loading of `node:tty`. */
function isTerminal(descriptor: number): boolean {
  return fs.fstatSync(descriptor).isCharacterDevice() && builtin("node:tty").isatty(descriptor);
}

function kindOf(found: Dirent | Stats): Kind {
  if (found.isFile()) return "file";
  if (found.isDirectory()) return "directory";
  return found.isSymbolicLink() ? "link" : "other";
}

function codeOf(error: unknown): string {
  return (error as NodeJS.ErrnoException).code ?? "";
}

function withForwardSlashes(path: string): string {
  return ON_WINDOWS ? path.replaceAll("\\", "/") : path;
}
