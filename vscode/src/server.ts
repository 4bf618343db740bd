// The language server in its worker, started afresh after a crash.

import { EventEmitter, type ExtensionContext, languages, type TextDocument, Uri, window, workspace } from "vscode";
import {
  BaseLanguageClient,
  BrowserMessageReader,
  BrowserMessageWriter,
  ExecuteCommandRequest,
  type LanguageClientOptions,
} from "vscode-languageclient/browser";
import { answer, schemes } from "./files.js";
import type { Platform } from "./platform.js";

const FILES = "**/{*.tf,*.tofu,*.tfvars,*.tf.json,*.tofu.json,*.tfvars.json,*.policy.hcl,*.policytest.hcl,tfgate.hcl}";
const CHOICES = "choices";
const ALLOW_READ = "tfgate.allowRead";
const STOP_MILLISECONDS = 200;

/** By name, since other extensions may give these files languages of their own. */
const selector = () => schemes().map((scheme) => ({ scheme, pattern: FILES }));

export const isChecked = (document: TextDocument) => languages.match(selector(), document) > 0;

/** Never from a workspace's settings, which a pull request can write. */
const allowedByUser = () => workspace.getConfiguration().inspect<string[]>(ALLOW_READ)?.globalValue;

export class Server {
  readonly output = window.createOutputChannel("tfgate", { log: true });
  private readonly started = new EventEmitter<void>();
  readonly onDidStart = this.started.event;
  private readonly folder: Uri;
  private readonly wasm: PromiseLike<WebAssembly.Module>;
  private running?: Promise<Running>;
  private editedSinceCrash = true;

  constructor(
    private readonly context: ExtensionContext,
    private readonly platform: Platform,
  ) {
    this.folder = Uri.joinPath(context.extensionUri, "dist");
    const bytes = workspace.fs.readFile(Uri.joinPath(this.folder, "tfgate.wasm"));
    this.wasm = bytes.then((bytes) => WebAssembly.compile(new Uint8Array(bytes)));
    const onEdit = workspace.onDidChangeTextDocument(({ document }) => {
      if (!isChecked(document)) return;
      this.editedSinceCrash = true;
      if (!this.running) this.restart();
    });
    const onSetting = workspace.onDidChangeConfiguration((change) => {
      if (change.affectsConfiguration(ALLOW_READ)) this.restart();
    });
    context.subscriptions.push(onEdit, onSetting, this.output, this.started, { dispose: () => this.stop() });
  }

  async restart(): Promise<void> {
    this.running = this.stop().then(() => this.start());
    await this.running;
    this.started.fire();
  }

  /** Runs one of the server's commands. */
  async execute<T>(command: string, ...operands: (Uri | string | undefined)[]): Promise<T> {
    if (!this.running) throw new Error("the server has stopped; edit a file to start it again");
    const { client } = await this.running;
    const texts = operands.map((operand) => operand?.toString() ?? null);
    return client.sendRequest(ExecuteCommandRequest.type, { command, arguments: texts });
  }

  /** The choice outlasts the server and the window. */
  async choose(file: Uri, environment: string | undefined): Promise<void> {
    await this.context.workspaceState.update(CHOICES, await this.execute("tfgate.choose", file, environment));
  }

  private async start(): Promise<Running> {
    const [protocol, files] = [new MessageChannel(), new MessageChannel()];
    const providers = Uri.joinPath(this.folder, "providers");
    files.port1.onmessage = async ({ data }) => files.port1.postMessage(await answer(data, this.platform, providers));
    const start = { wasm: await this.wasm, protocol: protocol.port2, files: files.port2 };
    const worker = await this.platform.startWorker(this.folder, start, () => this.onCrash());
    const client = new Client(protocol.port1, {
      documentSelector: selector(),
      initializationOptions: { ...this.context.workspaceState.get<object>(CHOICES), allowRead: allowedByUser() },
      outputChannel: this.output,
    });
    await client.start();
    return { client, worker };
  }

  private async stop(): Promise<void> {
    const stopping = this.running;
    this.running = undefined;
    const { client, worker } = (await stopping) ?? {};
    // A server that has crashed never replies.
    await client?.dispose(STOP_MILLISECONDS).catch(() => {});
    worker?.terminate();
  }

  /** The same text would crash it again, so a second crash waits for an edit. */
  private onCrash(): void {
    this.output.error("internal fault; this is a bug in tfgate, please report it");
    if (this.editedSinceCrash) {
      this.editedSinceCrash = false;
      this.restart();
    } else {
      this.stop();
      window.showErrorMessage("tfgate has stopped on an internal fault. It will start again at your next edit.");
    }
  }
}

interface Running {
  client: Client;
  worker: { terminate(): void };
}

/** Both extension hosts have message ports, so one client serves them. */
class Client extends BaseLanguageClient {
  constructor(
    private readonly port: MessagePort,
    options: LanguageClientOptions,
  ) {
    super("tfgate", "tfgate", options);
  }

  protected override async createMessageTransports() {
    return { reader: new BrowserMessageReader(this.port), writer: new BrowserMessageWriter(this.port) };
  }
}
