import type { ChildProcess } from "node:child_process";
import type { Readable } from "node:stream";
import { builtin } from "./builtin.js";
import type { Command, Occurrence, Stream } from "./host.js";

const STREAMS: Stream[] = ["out", "err"];
const SHELL = "/bin/sh";
/** The same relay as in `src/host/native/process.rs`, which explains it. */
const RELAY = "PATH=/usr/bin:/bin:$PATH; cat 2>/dev/null || cat >/dev/null 2>&1; exit";
/** After the exit, how long to wait for more output if something that a wrapper has started keeps it open. */
const LINGER_MILLISECONDS = 2000;

/** A running Terraform, which can outlive us. */
export class NodeProcess {
  readonly #child: ChildProcess;
  readonly #relays: ChildProcess[];
  readonly #outputs: Readable[] = [];
  readonly #chunks: Occurrence[] = [];
  /** When it was last seen to run or to print. */
  #lastActive = performance.now();
  #hasEnded = false;

  /** `lock` is a descriptor that stays open for as long as the process runs. */
  static async start(
    { program, args, cwd, env }: Command,
    { lock, detached }: { lock: number | undefined; detached: boolean },
  ): Promise<NodeProcess> {
    const { spawn } = builtin("node:child_process");
    const { once } = builtin("node:events");
    const relays: ChildProcess[] = [];
    try {
      for (const _ of builtin("node:fs").existsSync(SHELL) ? STREAMS : []) {
        const relay = spawn(SHELL, ["-c", RELAY], { detached, stdio: ["pipe", "pipe", lock ?? "ignore"] });
        relays.push(relay);
        await once(relay, "spawn");
      }
      const outputs = STREAMS.map((_, index) => relays[index]?.stdin ?? "pipe");
      const child = spawn(program, args, { cwd, env, detached, stdio: ["ignore", ...outputs] });
      await once(child, "spawn");
      return new NodeProcess(child, relays);
    } finally {
      for (const relay of relays) relay.stdin?.destroy();
    }
  }

  private constructor(child: ChildProcess, relays: ChildProcess[]) {
    this.#child = child;
    this.#relays = relays;
    for (const [index, kind] of STREAMS.entries()) {
      const output = relays[index]?.stdout ?? child[`std${kind}`];
      if (output) this.#outputs.push(output.on("data", (bytes) => this.#chunks.push({ kind, bytes })));
    }
  }

  get pid(): number | undefined {
    return this.#child.pid;
  }

  poll(): Occurrence | undefined {
    if (this.#hasEnded) return undefined;
    if (isRunning(this.#child) || this.#chunks.length > 0) {
      this.#lastActive = performance.now();
      return this.#chunks.shift();
    }
    const isOpen = this.#outputs.some((output) => !output.closed);
    if (isOpen && performance.now() - this.#lastActive < LINGER_MILLISECONDS) return undefined;
    for (const output of this.#outputs) output.destroy();
    for (const relay of this.#relays) relay.kill("SIGKILL");
    if (this.#relays.some(isRunning)) return undefined;
    this.#hasEnded = true;
    return { kind: "exit", status: this.#child.exitCode };
  }
}

function isRunning(child: ChildProcess): boolean {
  return child.exitCode === null && child.signalCode === null;
}
