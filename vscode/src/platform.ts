import type { Uri } from "vscode";

/** What differs between the Node extension host and the web's. */
export interface Platform {
  /** Starts the worker and hands it its start. `onCrash` hears of a trap, which leaves the WebAssembly unusable. */
  startWorker(folder: Uri, start: WorkerStart, onCrash: () => void): Promise<{ terminate(): void }>;
  /** With every link resolved, or nothing if this host cannot tell where links lead. */
  resolveLinks(file: Uri): Promise<Uri | undefined>;
  /** The text of a link, or nothing if this host cannot read it. VS Code's own API has no call for that. */
  readLink(file: Uri): Promise<string | undefined>;
}

export interface WorkerStart {
  wasm: WebAssembly.Module;
  /** Carries the language server protocol. */
  protocol: MessagePort;
  /** Carries the worker's `FileQuestion`s, and a `FileAnswer` to each. */
  files: MessagePort;
}

export interface FileQuestion {
  method: "readFile" | "listDir" | "inspect" | "readLink" | "readProvider";
  /** For `readProvider`, the name of a built-in provider's file. */
  path: string;
}

export type FileAnswer = { result: unknown } | { code: string; message: string };
