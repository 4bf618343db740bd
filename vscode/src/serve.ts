// The inside of the worker: the server, on the files that the extension reads for it.

import { type Entry, LanguageServer, load, type Metadata, type ReadOnlyHost } from "../../pkg/src/index.js";
import type { FileAnswer, FileQuestion, WorkerStart } from "./platform.js";

/** After these a file on disk may be new to us. Files outside the workspace have no watcher, hence the last three. */
const CHANGES_ON_DISK = [
  "workspace/didChangeWatchedFiles",
  "workspace/didChangeWorkspaceFolders",
  "workspace/executeCommand",
  "textDocument/didOpen",
  "textDocument/didSave",
];

export function serve({ wasm, protocol, files }: WorkerStart): void {
  const host = new EditorHost(files);
  // The server waits for this by itself.
  void load(wasm, { providers: host.readProvider });
  const server = new LanguageServer();
  const waiting: { method?: string }[] = [];
  let isBusy = false;

  async function work() {
    const messages = waiting.splice(0);
    if (messages.some(({ method }) => CHANGES_ON_DISK.includes(method ?? ""))) host.forget();
    const texts = messages.map((message) => JSON.stringify(message));
    for (const reply of await server.receive(host, texts)) protocol.postMessage(JSON.parse(reply));
    isBusy = false;
    schedule();
  }

  // The timer lets all that has arrived queue up first, so that only the last of several changes is checked.
  function schedule() {
    if (isBusy || waiting.length === 0) return;
    isBusy = true;
    setTimeout(work);
  }

  protocol.onmessage = ({ data }) => {
    waiting.push(data);
    schedule();
  };
}

/** The server only reads. This remembers its answers, since each costs a trip to the editor, and maybe over a network. */
class EditorHost implements ReadOnlyHost {
  readonly cwd = "/";
  readonly env = {};
  readonly stdoutIsTerminal = false;
  private readonly answers = new Map<string, FileAnswer>();

  constructor(private readonly port: MessagePort) {}

  get now() {
    return Math.floor(Date.now() / 1000);
  }

  readFile = (path: string) => this.ask<Uint8Array>({ method: "readFile", path });
  listDir = (path: string) => this.ask<Entry[]>({ method: "listDir", path });
  inspect = (path: string) => this.ask<Metadata>({ method: "inspect", path });
  readLink = (path: string) => this.ask<string>({ method: "readLink", path });
  readProvider = (path: string) => this.ask<Uint8Array>({ method: "readProvider", path });

  forget() {
    this.answers.clear();
  }

  /** The core asks one question at a time. */
  private async ask<T>(question: FileQuestion): Promise<T> {
    const key = `${question.method} ${question.path}`;
    const answer =
      this.answers.get(key) ??
      (await new Promise<FileAnswer>((resolve) => {
        this.port.onmessage = ({ data }) => resolve(data);
        this.port.postMessage(question);
      }));
    this.answers.set(key, answer);
    if ("code" in answer) throw answer;
    return answer.result as T;
  }
}
