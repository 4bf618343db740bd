// The entry of the Node extension host.

import { readlink, realpath } from "node:fs/promises";
import { sep } from "node:path";
import { type TransferListItem, Worker } from "node:worker_threads";
import { type ExtensionContext, Uri } from "vscode";
import { activateOn } from "./extension.js";

export const activate = (context: ExtensionContext) =>
  activateOn(context, {
    async startWorker(folder, start, onCrash) {
      const worker = new Worker(Uri.joinPath(folder, "node-worker.js").fsPath).on("error", onCrash);
      worker.postMessage(start, [start.protocol, start.files] as unknown as TransferListItem[]);
      return worker;
    },
    resolveLinks: async (file) => (file.scheme === "file" ? Uri.file(await realpath(file.fsPath)) : undefined),
    readLink: async (file) => (file.scheme === "file" ? (await readlink(file.fsPath)).replaceAll(sep, "/") : undefined),
  });
