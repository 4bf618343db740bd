import type { Dirent, Stats } from "node:fs";
import type { Host, Kind, Metadata, Reader, Stream } from "./host.js";

// An `import` of a built-in module loads all its lazy parts, such as streams, which slows every start.
export const builtin =
  process.getBuiltinModule ??
  ((await import("node:module")).createRequire(import.meta.url) as typeof process.getBuiltinModule);
const fs = builtin("node:fs");

const STDIN = 0;
const DESCRIPTORS = { out: 1, err: 2 };
const ON_WINDOWS = process.platform === "win32";
const READER_HAS_GONE = ["EPIPE", "ECONNRESET", "EOF"];

/** The operating system, through synchronous calls. */
export class NodeHost implements Host {
  readonly cwd = withForwardSlashes(process.cwd());
  readonly env = process.env;
  readonly stdoutIsTerminal = isTerminal(DESCRIPTORS.out);
  readonly now = Math.floor(Date.now() / 1000);
  /** Why some output was lost, as on a full disk. */
  writeFailure: Error | undefined;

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
