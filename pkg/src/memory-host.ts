import type { Host, Kind } from "./host.js";

/** Contents by path. A relative path starts from the working folder. */
export type Files = Readonly<Record<string, string | Uint8Array>>;

type Folder = Map<string, Folder | Uint8Array>;

const CWD = "/project";

/** A host with nothing but these files and this environment. Its working folder is `/project`. */
export function memoryHost(files: Files, { env = {} }: { env?: Host["env"] } = {}): Host {
  const top: Folder = new Map();
  makeFolder(top, namesOf(CWD));
  for (const [path, contents] of Object.entries(files)) {
    const names = namesOf(path.replaceAll("\\", "/"));
    const bytes = typeof contents === "string" ? new TextEncoder().encode(contents) : contents;
    makeFolder(top, names.slice(0, -1)).set(names.at(-1) ?? "", bytes);
  }
  const find = (path: string) =>
    namesOf(path).reduce<Folder | Uint8Array>((found, name) => asFolder(found).get(name) ?? fail("ENOENT"), top);

  return {
    cwd: CWD,
    env,
    stdoutIsTerminal: false,
    now: Math.floor(Date.now() / 1000),
    readFile(path) {
      const found = find(path);
      return found instanceof Map ? fail("EISDIR") : found;
    },
    readStdin: () => new Uint8Array(),
    listDir: (path) => Array.from(asFolder(find(path)), ([name, found]) => ({ name, kind: kindOf(found) })),
    inspect(path) {
      const found = find(path);
      const size = found instanceof Map ? 0 : found.length;
      return { kind: kindOf(found), size, realPath: `/${namesOf(path).join("/")}` };
    },
    write() {},
  };
}

function namesOf(path: string): string[] {
  const names: string[] = [];
  for (const name of (path.startsWith("/") ? path : `${CWD}/${path}`).split("/")) {
    if (name === "..") names.pop();
    else if (name !== "" && name !== ".") names.push(name);
  }
  return names;
}

function makeFolder(top: Folder, names: string[]): Folder {
  return names.reduce((folder, name) => {
    const inner = asFolder(folder.get(name) ?? new Map());
    folder.set(name, inner);
    return inner;
  }, top);
}

function asFolder(found: Folder | Uint8Array): Folder {
  return found instanceof Map ? found : fail("ENOTDIR");
}

function kindOf(found: Folder | Uint8Array): Kind {
  return found instanceof Map ? "directory" : "file";
}

function fail(code: string): never {
  throw Object.assign(new Error(code), { code });
}
