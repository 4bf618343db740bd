/**
 * The outside world, as the core sees it. Every path is absolute, with forward slashes (`C:/...` on Windows).
 *
 * A call fails by throwing an error with a `code`, such as `ENOENT`, `EACCES`, `EISDIR` or `ENOTDIR`.
 * Any other exception is an internal fault.
 */
export interface Host {
  readonly cwd: string;
  readonly env: Readonly<Record<string, string | undefined>>;
  readonly stdoutIsTerminal: boolean;
  /** Seconds since the Unix epoch. */
  readonly now: number;
  readFile(path: string): Awaitable<Uint8Array | Reader>;
  readStdin(): Awaitable<Uint8Array | Reader>;
  /** In any order, without following links. */
  listDir(path: string): Awaitable<Entry[]>;
  /** Follows links. */
  inspect(path: string): Awaitable<Metadata>;
  /** `bytes` is a view of the core's memory: copy it to use it after returning. */
  write(stream: Stream, bytes: Uint8Array): Awaitable<void>;
}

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
