import type { Diagnostic } from "@codemirror/lint";
import { hoverTooltips, jumpToDefinitionKeymap, LSPClient, LSPPlugin, serverCompletion } from "@codemirror/lsp-client";
import type { Extension } from "@codemirror/state";
import { type EditorView, keymap } from "@codemirror/view";
import DOMPurify from "dompurify";
import type * as lsp from "vscode-languageserver-protocol";
import type { Core } from "../core/core.js";
import { isLearnt, type Project } from "../files/project.js";
import { hcl } from "./hcl.js";
import { setMarks } from "./marks.js";

const ROOT = "file:///project";
const SYNC_MILLISECONDS = 200;
const SEVERITIES = ["error", "warning", "info", "hint"] as const;
/** The server escapes users' text. This is a second guard, which lets through no link and no image. */
const DOCUMENTATION = {
  ALLOWED_TAGS: ["p", "pre", "code", "span", "em", "strong", "ul", "ol", "li", "hr", "br"],
  ALLOWED_ATTR: ["class"],
};

const uriOf = (path: string) => `${ROOT}/${path.split("/").map(encodeURIComponent).join("/")}`;
const pathOf = (uri: string) => decodeURIComponent(uri.slice(ROOT.length + 1));

/** Editing help from the server of `tfgate lsp`, which has a worker to itself. */
export class LanguageServer {
  readonly #client = new LSPClient({
    rootUri: ROOT,
    timeout: 15_000,
    sanitizeHTML: (html) => DOMPurify.sanitize(html, DOCUMENTATION),
    highlightLanguage: () => hcl,
    extensions: [serverCompletion(), hoverTooltips(), keymap.of(jumpToDefinitionKeymap)],
    notificationHandlers: {
      "textDocument/publishDiagnostics": (_, params) => {
        // A server that has stopped leaves the marks as they are.
        this.#mark(params).catch(() => {});
        return true;
      },
    },
  });
  #receive = (_: string) => {};
  readonly #waiting: string[] = [];
  #state: "stopped" | "idle" | "busy" = "stopped";
  #hasNewFiles = true;
  #timer = 0;

  constructor(
    private readonly core: Core,
    private readonly project: Project,
    display: (path: string) => EditorView | undefined,
  ) {
    this.#client.workspace.displayFile = async (uri) => display(pathOf(uri)) ?? null;
    project.on("edit", () => this.#syncSoon());
    project.on("files", () => {
      this.#hasNewFiles = true;
      core.abandon();
      this.#syncSoon();
      this.#client.notification("workspace/didChangeWatchedFiles", { changes: [] });
    });
    this.#connect();
  }

  extension(path: string): Extension {
    return this.#client.plugin(uriOf(path), "terraform");
  }

  /** After a runaway input it starts again only here, when something has changed. */
  #syncSoon(): void {
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => {
      this.#client.sync();
      if (this.#state === "stopped") this.#connect();
    }, SYNC_MILLISECONDS);
  }

  #connect(): void {
    [this.#state, this.#hasNewFiles, this.#waiting.length] = ["idle", true, 0];
    this.#client.connect({
      send: (message) => {
        this.#waiting.push(message);
        setTimeout(() => this.#flush());
      },
      subscribe: (receive) => {
        this.#receive = receive;
      },
      unsubscribe() {},
    });
  }

  async #flush(): Promise<void> {
    if (this.#state !== "idle" || this.#waiting.length === 0) return;
    const needed = [...this.project.files].filter(([path, contents]) => typeof contents === "string" || isLearnt(path));
    const files = this.#hasNewFiles ? Object.fromEntries(needed) : undefined;
    [this.#state, this.#hasNewFiles] = ["busy", false];
    const replies = await this.core.call("serve", { messages: this.#waiting.splice(0), files }).catch(() => undefined);
    this.#state = replies ? "idle" : "stopped";
    replies?.forEach(this.#receive);
    if (replies) return this.#flush();

    const hasChanged = this.#waiting.length > 0;
    this.core.reset();
    this.#client.disconnect();
    if (hasChanged) this.#syncSoon();
  }

  /** The client's own handler knows neither rules' names nor quick fixes. */
  async #mark({ uri, diagnostics }: lsp.PublishDiagnosticsParams): Promise<void> {
    const view = this.#client.workspace.getFile(uri)?.getView();
    const plugin = view && LSPPlugin.get(view);
    if (!view || !plugin?.unsyncedChanges.empty) return;
    const { doc } = view.state;
    const offset = ({ line, character }: lsp.Position) =>
      line < doc.lines ? Math.min(doc.line(line + 1).from + character, doc.length) : doc.length;
    const span = ({ start, end }: lsp.Range) => ({ from: offset(start), to: offset(end) });

    const range = { start: plugin.toPosition(0), end: plugin.toPosition(doc.length) };
    const query = { textDocument: { uri }, range, context: { diagnostics } };
    const fixes = await this.#client.request<lsp.CodeActionParams, lsp.CodeAction[] | null>(
      "textDocument/codeAction",
      query,
    );
    if (view.state.doc !== doc) return;

    const mark = (diagnostic: lsp.Diagnostic): Diagnostic => {
      const place = span(diagnostic.range);
      const cures = ({ message, range }: lsp.Diagnostic) =>
        message === diagnostic.message && offset(range.start) === place.from;
      const actions = (fixes ?? [])
        .filter((fix) => fix.diagnostics?.some(cures))
        .map(({ title, edit }) => {
          const changes = edit?.changes?.[uri]?.map(({ range, newText }) => ({ ...span(range), insert: newText }));
          return { name: title, apply: () => view.state.doc === doc && view.dispatch({ changes }) };
        });
      const severity = SEVERITIES[(diagnostic.severity ?? 1) - 1] ?? "error";
      return { ...place, severity, message: String(diagnostic.message), source: String(diagnostic.code), actions };
    };
    setMarks(view, "server", diagnostics.map(mark));
  }
}
