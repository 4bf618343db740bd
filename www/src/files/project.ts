/** Bytes are sealed: they are checked, but no editor shows them. */
export type Contents = string | Uint8Array;

export type FileMap = ReadonlyMap<string, Contents>;

/** The most that an editor holds. */
export const EDITABLE_BYTES = 2e6;

/** True for a file that `tfgate learn` writes. It is binary, and `tfgate.hcl` names it. */
export const isLearnt = (path: string) => path.endsWith(".provider");

interface Listeners {
  /** Files came, went or were replaced. */
  files: (() => void)[];
  /** A file was typed in. */
  edit: (() => void)[];
  /** Another file is shown. */
  active: (() => void)[];
}

/** The user's files, in the order of their tabs. They live here and nowhere else. */
export class Project {
  files: FileMap = new Map();
  active: string | undefined;
  readonly #listeners: Listeners = { files: [], edit: [], active: [] };

  on(event: keyof Listeners, listener: () => void): void {
    this.#listeners[event].push(listener);
  }

  /** Gives a function that undoes it. */
  replace(files: Iterable<readonly [string, Contents]>, wanted = this.active): () => void {
    const before = [this.files, this.active] as const;
    this.files = new Map(files);
    this.active = wanted !== undefined && this.files.has(wanted) ? wanted : this.files.keys().next().value;
    this.#tell("files");
    this.#tell("active");
    return () => this.replace(...before);
  }

  put(path: string, contents: Contents): void {
    this.replace([...this.files, [path, contents]], path);
  }

  rename(from: string, to: string): void {
    this.replace(
      Array.from(this.files, ([path, contents]) => [path === from ? to : path, contents] as const),
      to,
    );
  }

  remove(path: string): () => void {
    const paths = [...this.files.keys()];
    const at = paths.indexOf(path);
    return this.replace(
      [...this.files].filter(([other]) => other !== path),
      paths[at + 1] ?? paths[at - 1],
    );
  }

  edit(path: string, text: string): void {
    this.files = new Map(this.files).set(path, text);
    this.#tell("edit");
  }

  show(path: string): void {
    if (path === this.active || !this.files.has(path)) return;
    this.active = path;
    this.#tell("active");
  }

  #tell(event: keyof Listeners): void {
    for (const listener of this.#listeners[event]) listener();
  }
}

/** Why a file cannot have this path beside those, if there is a reason. */
export function faultInPath(path: string, others: Iterable<string>): string | undefined {
  if (path.length > 200 || /[\\:\p{C}]/u.test(path) || path.split("/").some((name) => /^\.{0,2}$/.test(name))) {
    return "Use a relative path, such as modules/network/main.tf.";
  }
  const clashes = (other: string) => `${other}/`.startsWith(`${path}/`) || path.startsWith(`${other}/`);
  return [...others].some(clashes) ? "That name is taken." : undefined;
}
