import { commands, EventEmitter, type ExtensionContext, Uri, ViewColumn, window, workspace } from "vscode";
import { activeFile, EnvironmentPicker } from "./environments.js";
import type { Platform } from "./platform.js";
import { Server } from "./server.js";

const REPORT_SCHEME = "tfgate-report";

export async function activateOn(context: ExtensionContext, platform: Platform): Promise<void> {
  const server = new Server(context, platform);
  const picker = new EnvironmentPicker(server, context.subscriptions);
  const showReport = reportViewer(context);
  const report = async (title: string, command: string, ...files: (Uri | undefined)[]) =>
    showReport(title, (await server.execute<{ text: string }>(command, ...files)).text);

  const handlers = {
    "tfgate.pickEnvironment": () => picker.pick(requiredFile()),
    "tfgate.showPreview": () => report("Preview", "tfgate.preview", requiredFile()),
    "tfgate.runTests": () => report("Policy tests", "tfgate.test", requiredFile()),
    "tfgate.restart": () => server.restart(),
    "tfgate.pickPlan": async (clicked?: Uri) => {
      const [source, plan] = [activeFile(), clicked ?? (await pickPlan())];
      if (plan) await report("Plan check", "tfgate.checkPlan", plan, source);
    },
  };
  for (const [name, handler] of Object.entries(handlers)) {
    context.subscriptions.push(commands.registerCommand(name, handler));
  }
  await server.restart();
}

function requiredFile(): Uri {
  const file = activeFile();
  if (!file) throw new Error("open a Terraform, variables or policy file first");
  return file;
}

async function pickPlan(): Promise<Uri | undefined> {
  const found = await workspace.findFiles("**/*plan*.json", "**/{node_modules,.terraform}/**", 100);
  const items = found.map((uri) => ({ label: workspace.asRelativePath(uri), uri }));
  const picked = await window.showQuickPick([...items, { label: "Another file…", uri: undefined }], {
    placeHolder: "The output of terraform show -json",
  });
  return picked && (picked.uri ?? (await window.showOpenDialog({ filters: { Plan: ["json"] } }))?.[0]);
}

/** Gives a function that shows a text beside the editor, read-only, in one tab for each title. */
function reportViewer({ subscriptions }: ExtensionContext) {
  const texts = new Map<string, string>();
  const changed = new EventEmitter<Uri>();
  const provider = { onDidChange: changed.event, provideTextDocumentContent: ({ path }: Uri) => texts.get(path) ?? "" };
  subscriptions.push(changed, workspace.registerTextDocumentContentProvider(REPORT_SCHEME, provider));
  return async (title: string, text: string) => {
    const uri = Uri.from({ scheme: REPORT_SCHEME, path: title });
    texts.set(title, text);
    changed.fire(uri);
    await window.showTextDocument(uri, { viewColumn: ViewColumn.Beside, preserveFocus: true });
  };
}
