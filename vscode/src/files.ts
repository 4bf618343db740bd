// Reading files for the worker, through the editor, so that any kind of workspace will do.

import { FileSystemError, FileType, Uri, workspace } from "vscode";
import type { Entry, Kind, Metadata } from "../../pkg/src/index.js";
import type { FileAnswer, FileQuestion, Platform } from "./platform.js";

const CODES: Record<string, string> = {
  FileNotFound: "ENOENT",
  NoPermissions: "EACCES",
  FileIsADirectory: "EISDIR",
  FileNotADirectory: "ENOTDIR",
};

/** `providers` is the extension's own folder of them. */
export async function answer({ method, path }: FileQuestion, platform: Platform, providers: Uri): Promise<FileAnswer> {
  try {
    if (method === "readProvider") return { result: await readFile(Uri.joinPath(providers, path)) };
    return { result: await { readFile, listDir, inspect, readLink }[method](uriOf(path), platform) };
  } catch (error) {
    const { code, message } = error as FileSystemError;
    return { code: CODES[code] ?? code ?? "EIO", message };
  }
}

const readFile = (file: Uri) => workspace.fs.readFile(file);

async function listDir(folder: Uri): Promise<Entry[]> {
  const entries = await workspace.fs.readDirectory(folder);
  return entries.map(([name, type]) => ({ name, kind: type & FileType.SymbolicLink ? "link" : kindOf(type) }));
}

async function inspect(file: Uri, platform: Platform): Promise<Metadata> {
  const { type, size } = await workspace.fs.stat(file);
  return {
    kind: kindOf(type),
    size,
    realPath: pathOf((await platform.resolveLinks(file)) ?? (await withoutLinks(file))),
  };
}

async function readLink(file: Uri, platform: Platform): Promise<string> {
  const text = await platform.readLink(file);
  if (text === undefined) throw FileSystemError.FileNotFound(file);
  return text;
}

/** A link that cannot be resolved may lead out of the project. Those on the way to a workspace folder are the user's. */
async function withoutLinks(file: Uri): Promise<Uri> {
  const leadsToFolder = (at: Uri) =>
    at.path === "/" || workspace.workspaceFolders?.some(({ uri }) => `${pathOf(uri)}/`.startsWith(`${pathOf(at)}/`));
  for (let at = file; !leadsToFolder(at); at = at.with({ path: at.path.replace(/\/[^/]*$/, "") || "/" })) {
    if ((await workspace.fs.stat(at)).type & FileType.SymbolicLink) throw FileSystemError.NoPermissions(file);
  }
  return file;
}

function kindOf(type: FileType): Kind {
  if (type & FileType.File) return "file";
  return type & FileType.Directory ? "directory" : "other";
}

/** A Windows share has its server as the URI's authority. */
const isOnShare = ({ scheme, authority }: Uri) => scheme === "file" && !["", "localhost"].includes(authority);

/** As the core writes it: a Windows path starts with its drive in upper case, or with its server in lower case. */
function pathOf(file: Uri): string {
  if (isOnShare(file)) return `//${file.authority.toLowerCase()}${file.path}`;
  return file.path.replace(/^\/([a-z]:)/i, (_, drive: string) => drive.toUpperCase());
}

/** With the scheme and authority of the workspace folder that holds it, or else of the first folder or document. */
function uriOf(path: string): Uri {
  if (path.startsWith("//")) return Uri.file(path);
  const folders = workspace.workspaceFolders?.map(({ uri }) => uri) ?? [];
  const saved = workspace.textDocuments.map(({ uri }) => uri).filter(isProjectFile);
  const like = folders.find((folder) => `${path}/`.startsWith(`${pathOf(folder)}/`)) ?? folders[0] ?? saved[0];
  if (!like) throw FileSystemError.FileNotFound(path);
  const authority = isOnShare(like) ? "" : like.authority;
  return like.with({ authority, path: path.startsWith("/") ? path : `/${path}`, query: "", fragment: "" });
}

/** Not an old version from source control, say, which has the same path as the real file. */
const isProjectFile = ({ scheme }: Uri) => schemes().includes(scheme);

export const schemes = () => [
  ...new Set(["file", "vscode-remote", ...(workspace.workspaceFolders ?? []).map(({ uri }) => uri.scheme)]),
];
