// The environment in the status bar, and the picker behind it.

import { type Disposable, StatusBarAlignment, type Uri, window, workspace } from "vscode";
import { isChecked, type Server } from "./server.js";

interface Environments {
  all: string[];
  checked: string[];
  chosen: string | null;
  /** The one whose values hovers and hints show. */
  shown: string | null;
}

export function activeFile(): Uri | undefined {
  const document = window.activeTextEditor?.document;
  return document && isChecked(document) ? document.uri : undefined;
}

export class EnvironmentPicker {
  private readonly item = window.createStatusBarItem("environment", StatusBarAlignment.Right);

  constructor(
    private readonly server: Server,
    subscriptions: Disposable[],
  ) {
    this.item.name = "tfgate environment";
    this.item.command = "tfgate.pickEnvironment";
    const watcher = workspace.createFileSystemWatcher("**/{tfgate.hcl,*.tfvars,*.tfvars.json}");
    const { onDidCreate, onDidChange, onDidDelete } = watcher;
    const events = [window.onDidChangeActiveTextEditor, server.onDidStart, onDidCreate, onDidChange, onDidDelete];
    subscriptions.push(this.item, watcher, ...events.map((event) => event(() => this.update())));
  }

  async pick(file: Uri): Promise<void> {
    const { all, chosen } = await this.environmentsOf(file);
    if (all.length === 0) throw new Error("this file is in no environment; declare one in tfgate.hcl");
    const items = [...all, undefined].map((name) => ({
      name,
      label: name ?? "Automatic",
      description: name === (chosen ?? undefined) ? "current" : "",
    }));
    const picked = await window.showQuickPick(items, { placeHolder: "Check this file in which environment?" });
    if (picked) await this.server.choose(file, picked.name);
    await this.update();
  }

  private environmentsOf(file: Uri): Promise<Environments> {
    return this.server.execute("tfgate.environments", file);
  }

  private async update(): Promise<void> {
    const file = activeFile();
    // If they cannot be told, a diagnostic says why.
    const environments = file && (await this.environmentsOf(file).catch(() => undefined));
    if (file !== activeFile()) return;
    if (!environments?.shown) return this.item.hide();
    const { checked, shown } = environments;
    const others = checked.length - 1;
    this.item.text = `$(layers) tfgate: ${shown}${others ? ` +${others}` : ""}`;
    this.item.tooltip = `Checked in ${checked.join(", ")}${others ? `; the values shown are those of ${shown}` : ""}`;
    this.item.show();
  }
}
