/**
 * The outside world, as the core sees it. Every path is absolute, with forward slashes. On Windows it starts
 * with a drive or a share, as in `C:/a` or `//server/share/a`.
 *
 * A call fails by throwing an error with a `code`, such as `ENOENT`, `EACCES`, `EISDIR` or `ENOTDIR`.
 * Any other exception is an internal fault.
 */
export interface Host {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly stdoutIsTerminal: boolean;
  readonly stderrIsTerminal?: boolean;
  /** Seconds since the Unix epoch. */
  readonly now: number;
  readFile(path: string): Awaitable<Uint8Array | Reader>;
  /** For `lsp` it must be a `Reader`, which is asked for again before each read. */
  readStdin(): Awaitable<Uint8Array | Reader>;
  /** In any order, without following links. */
  listDir(path: string): Awaitable<Entry[]>;
  /** Follows links. */
  inspect(path: string): Awaitable<Metadata>;
  /** The text of a link. Without this, a link to a file that only the pipeline has cannot be told from a broken one. */
  readLink?(path: string): Awaitable<string>;
  /** `bytes` is a view of the core's memory: copy it to use it after returning. */
  write(stream: Stream, bytes: Uint8Array): Awaitable<void>;
}

/** The part of a host that reads files, which is all that `LanguageServer` needs. */
export type ReadOnlyHost = Omit<Host, "readStdin" | "write">;

/**
 * A host that can also change files and run a process, one at a time: what `deploy` and `destroy` need.
 * Modes are Unix permission bits.
 */
export interface DeployHost extends Host {
  /** In one step: whenever the run ends, the file holds either all of `bytes` or what it held before. */
  writeFile(path: string, bytes: Uint8Array, mode: number): Awaitable<void>;
  /** Makes a folder, and those above it, where they are missing. */
  makeDir(path: string, mode: number): Awaitable<void>;
  removeFile(path: string): Awaitable<void>;
  /** With all that is in it, and without following links. Only `tfgate fetch` calls it. */
  removeFolder?(path: string): Awaitable<void>;
  rename(from: string, to: string): Awaitable<void>;
  mode(path: string): Awaitable<number>;
  setMode(path: string, mode: number): Awaitable<void>;
  /**
   * Locks a file, which it makes if need be, or returns `false` if another run has. The lock lasts until
   * this process has unlocked or died, and the process that it started has ended.
   * Until `unlock`, Ctrl-C does not end the process, and is reported by `wait`.
   */
  lock(path: string): Awaitable<boolean>;
  unlock(): Awaitable<void>;
  /**
   * Starts a process in a group of its own, with no shell and no standard input. It must be able to outlive this one:
   * Terraform would die in mid-change of writing to a broken pipe. Its output must not pass through a disk, since
   * Terraform prints its state when the disk is full.
   */
  start(command: Command): Awaitable<void>;
  /** Signals the process that was started last. SIGKILL goes to its whole group, even after its exit. */
  signal(signal: Signal): Awaitable<void>;
  /** The next occurrence, or nothing after about this long. With no process running, this is a sleep. */
  wait(milliseconds: number): Awaitable<Occurrence | undefined>;
  /** Milliseconds since some fixed moment. It never runs backwards. */
  clock(): number;
  /** Asks on the terminal, or returns nothing if there is none. Ctrl-C gives an empty line. */
  ask(question: string): Awaitable<string | undefined>;
}

export interface Command {
  /** An absolute path. */
  program: string;
  args: string[];
  cwd: string;
  /** The whole environment. */
  env: Record<string, string>;
}

export type Signal = "SIGINT" | "SIGTERM" | "SIGKILL";

export type Occurrence =
  /** Output, cut at any byte. */
  | { kind: Stream; bytes: Uint8Array }
  /** It follows the last output. `status` is null if a signal ended the process. */
  | { kind: "exit"; status: number | null }
  /** Ctrl-C, or any other request to stop. */
  | { kind: "interrupt" };

/** Contents that go straight into the core's memory, so that a large plan is held once. */
export interface Reader {
  /** Zero when not known. */
  readonly expectedSize: number;
  /** Fills the start of `target` and returns how many bytes that took: zero at the end. */
  read(target: Uint8Array): number;
}

export interface Entry {
  name: string;
  kind: Kind;
}

export interface Metadata {
  kind: Kind;
  size: number;
  realPath: string;
}

export type Kind = "file" | "directory" | "link" | "other";
export type Stream = "out" | "err";
type Awaitable<T> = T | Promise<T>;
