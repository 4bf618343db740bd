// Files that are dropped, picked or pasted.

import type { Core } from "../core/core.js";
import { h } from "../ui/dom.js";
import { toast } from "../ui/overlays.js";
import { counted, size } from "../ui/words.js";
import { type Contents, EDITABLE_BYTES, faultInPath, type Project } from "./project.js";

const MOST = { files: 500, bytes: 300e6 };
/** Folders of tools, and states, which nothing here reads. */
const SKIPPED = /(^|\/)(\.git|\.terraform|node_modules|\.DS_Store|[^/]*\.tfstate(\.backup)?)(\/|$)/;

type Incoming = [path: string, file: Blob];

export class Intake {
  constructor(
    private readonly project: Project,
    private readonly core: Core,
    /** Whether the files are an example as it came, which new files push aside. */
    private readonly isUntouched: () => boolean,
  ) {
    addEventListener("dragover", (event) => {
      if (hasFiles(event)) event.preventDefault();
      showTarget(hasFiles(event));
    });
    addEventListener("dragleave", (event) => event.relatedTarget || showTarget(false));
    // Both capture, so that the editor does not take in a whole plan.
    addEventListener("drop", (event) => hasFiles(event) && this.#drop(event), true);
    addEventListener("paste", (event) => this.#paste(event), true);
  }

  pick(what: "files" | "folder"): void {
    const input = h("input", { type: "file", multiple: true, webkitdirectory: what === "folder" });
    input.onchange = () => {
      const files = Array.from(
        input.files ?? [],
        (file): Incoming => [withoutTop(file.webkitRelativePath) || file.name, file],
      );
      this.#take(files, what === "folder");
    };
    input.click();
  }

  #drop(event: DragEvent): void {
    event.preventDefault();
    event.stopPropagation();
    showTarget(false);
    const entries = Array.from(event.dataTransfer?.items ?? []).flatMap((item) => item.webkitGetAsEntry() ?? []);
    const isOneFolder = entries.length === 1 && entries.every((entry) => entry.isDirectory);
    const found = Promise.all(entries.map((entry) => filesIn(entry, isOneFolder ? "" : entry.name)));
    this.#take(
      found.then((all) => all.flat()),
      isOneFolder,
    );
  }

  /** Text that is pasted outside any field, or is too long for the editor, becomes a file. */
  #paste(event: ClipboardEvent): void {
    const text = event.clipboardData?.getData("text") ?? "";
    const field = (event.target as Element).closest?.("input, dialog, .cm-editor");
    if (!text.trim() || (field && text.length <= EDITABLE_BYTES)) return;
    event.preventDefault();
    event.stopPropagation();
    this.#take([[nameForPasted(text), new Blob([text])]]);
  }

  async #take(coming: Incoming[] | Promise<Incoming[]>, replaces = false): Promise<void> {
    try {
      const all = await coming;
      const wanted = all.filter(([path]) => !SKIPPED.test(path) && !faultInPath(path, []));
      const files = await this.#read(wanted.sort(([a], [b]) => depth(a) - depth(b) || a.localeCompare(b)));
      const kept = replaces || this.isUntouched() ? [] : [...this.project.files];
      const undo = this.project.replace([...kept, ...files], files[0]?.[0]);
      const skipped = all.length > files.length ? `, and skipped ${all.length - files.length}` : "";
      toast(`Opened ${counted(files.length, "file")}${skipped}.`, undo);
    } catch (error) {
      toast(`Nothing was opened: ${(error as Error).message}.`);
    }
  }

  /** Plans stay sealed, and files that are not for Terraform or tfgate come last. */
  async #read(incoming: Incoming[]): Promise<[string, Contents][]> {
    if (incoming.length === 0) throw new Error("there is no file to check");
    if (incoming.length > MOST.files || incoming.reduce((sum, [, file]) => sum + file.size, 0) > MOST.bytes) {
      throw new Error(`the playground takes up to ${MOST.files} files and ${size(MOST.bytes)}`);
    }
    const read = async ([path, file]: Incoming) => [path, new Uint8Array(await file.arrayBuffer())] as const;
    const files = await Promise.all(incoming.map(read));
    this.core.abandon();
    const paths = files.map(([path]) => path);
    const { roles } = await this.core.call("survey", { files: Object.fromEntries(files), paths });
    const opened = files.map(([path, bytes], at): [string, Contents] => [
      path,
      roles[at] === "plan" ? bytes : (editable(bytes) ?? bytes),
    ]);
    const isOther = (path: string) => Number(roles[paths.indexOf(path)] === "other");
    return opened.sort(([a], [b]) => isOther(a) - isOther(b));
  }
}

/** The text, if an editor can hold it. */
export function editable(bytes: Uint8Array): string | undefined {
  try {
    return bytes.length > EDITABLE_BYTES ? undefined : new TextDecoder("utf-8", { fatal: true }).decode(bytes);
  } catch {
    return undefined;
  }
}

function nameForPasted(text: string): string {
  if (text.trimStart().startsWith("{")) return "plan.json";
  if (/^\w+_policy "/m.test(text)) return "pasted.policy.hcl";
  return /^\w+( "[^"\n]*")* \{/m.test(text) ? "pasted.tf" : "pasted.tfvars";
}

const hasFiles = (event: DragEvent) => event.dataTransfer?.types.includes("Files") ?? false;
const showTarget = (isShown: boolean) => document.body.classList.toggle("dropping", isShown);
const depth = (path: string) => path.split("/").length;
const withoutTop = (path: string) => path.slice(path.indexOf("/") + 1);

async function filesIn(entry: FileSystemEntry, path: string): Promise<Incoming[]> {
  if (entry.isFile) return [[path, await new Promise<File>((...ends) => (entry as FileSystemFileEntry).file(...ends))]];
  if (SKIPPED.test(path)) return [];
  const [reader, files] = [(entry as FileSystemDirectoryEntry).createReader(), [] as Incoming[]];
  for (;;) {
    const batch = await new Promise<FileSystemEntry[]>((...ends) => reader.readEntries(...ends));
    if (batch.length === 0 || files.length > MOST.files) return files;
    for (const inner of batch) files.push(...(await filesIn(inner, path ? `${path}/${inner.name}` : inner.name)));
  }
}
