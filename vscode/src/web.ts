// The entry of the web extension host.

import { type ExtensionContext, Uri, workspace } from "vscode";
import { activateOn } from "./extension.js";

export const activate = (context: ExtensionContext) =>
  activateOn(context, {
    async startWorker(folder, start, onCrash) {
      // VS Code refuses a worker's own URL if the extension is installed on a remote machine.
      const script = new Uint8Array(await workspace.fs.readFile(Uri.joinPath(folder, "web-worker.js")));
      const worker = new Worker(URL.createObjectURL(new Blob([script], { type: "text/javascript" })), {
        name: "tfgate",
      });
      worker.onerror = onCrash;
      worker.postMessage(start, [start.protocol, start.files]);
      return worker;
    },
    resolveLinks: async () => undefined,
    readLink: async () => undefined,
  });
