// An editor's side of `tfgate lsp`, on the protocol library that VS Code uses.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { readFileSync } from "node:fs";
import { join, relative } from "node:path";
import { fileURLToPath, pathToFileURL } from "node:url";
import { createMessageConnection } from "vscode-jsonrpc/node";
import { tfgateCommand } from "./builds.js";
import { cleanEnv } from "./run.js";

/** Marks a place in a text. */
const CURSOR = "‸";

const lines = (text) => text.split(/(?<=\n)/);

/** JavaScript's strings are UTF-16, as the protocol's positions are. */
const indexAt = (text, { line, character }) => lines(text).slice(0, line).join("").length + character;

function positionAt(text, index) {
  const before = text.slice(0, index).split("\n");
  return { line: before.length - 1, character: before.at(-1).length };
}

export function applyEdits(text, edits) {
  const placed = edits.map(({ range, newText }) => [indexAt(text, range.start), indexAt(text, range.end), newText]);
  placed.sort(([a], [b]) => b - a);
  return placed.reduce((text, [start, end, newText]) => text.slice(0, start) + newText + text.slice(end), text);
}

/** Files are named relative to `folder`. */
export class Editor {
  /** The server's own requests and notifications, as `{ method, params }`. */
  heard = [];
  #texts = new Map();
  #version = 0;

  static async start(folder, { roots = ["."], capabilities = {}, initializationOptions, command } = {}) {
    const editor = new Editor(folder, command);
    const workspaceFolders = roots.map((name) => ({ name, uri: editor.uri(name) }));
    await editor.request("initialize", { processId: null, capabilities, workspaceFolders, initializationOptions });
    await editor.notify("initialized", {});
    return editor;
  }

  constructor(folder, [program, ...args] = tfgateCommand()) {
    this.folder = folder;
    this.process = spawn(program, [...args, "lsp", "--stdio"], { env: cleanEnv, stdio: ["pipe", "pipe", "inherit"] });
    this.connection = createMessageConnection(this.process.stdout, this.process.stdin);
    const hear = (method, params) => void this.heard.push({ method, params });
    this.connection.onNotification(hear);
    this.connection.onRequest(hear);
    this.connection.onClose(() => this.connection.dispose());
    this.connection.listen();
  }

  uri = (name) => pathToFileURL(join(this.folder, name)).href;
  name = (uri) => relative(this.folder, fileURLToPath(uri));
  text = (name) => this.#texts.get(name) ?? readFileSync(join(this.folder, name), "utf8");
  marked = (name, { start, end }) => this.text(name).slice(...[start, end].map((at) => indexAt(this.text(name), at)));
  request = (...message) => this.connection.sendRequest(...message);
  notify = (...message) => this.connection.sendNotification(...message);

  command = (command, name, ...more) =>
    this.request("workspace/executeCommand", { command, arguments: [this.uri(name), ...more] });

  /** Opens a file or replaces its text, without saving. */
  show(name, text = this.text(name)) {
    const [textDocument, isOpen] = [{ uri: this.uri(name), version: ++this.#version }, this.#texts.has(name)];
    this.#texts.set(name, text);
    return isOpen
      ? this.notify("textDocument/didChange", { textDocument, contentChanges: [{ text }] })
      : this.notify("textDocument/didOpen", { textDocument: { ...textDocument, languageId: "terraform", text } });
  }

  /** Types over the first `old` in an open file. */
  replace(name, old, text) {
    const before = this.text(name);
    const [start, end] = [0, old.length].map((length) => positionAt(before, before.indexOf(old) + length));
    this.#texts.set(name, applyEdits(before, [{ range: { start, end }, newText: text }]));
    const textDocument = { uri: this.uri(name), version: ++this.#version };
    return this.notify("textDocument/didChange", { textDocument, contentChanges: [{ range: { start, end }, text }] });
  }

  close(name) {
    this.#texts.delete(name);
    return this.notify("textDocument/didClose", { textDocument: { uri: this.uri(name) } });
  }

  /** Shows a text that has a cursor in it, and asks about that place. */
  async ask(feature, name, textWithCursor) {
    const position = positionAt(textWithCursor, textWithCursor.indexOf(CURSOR));
    await this.show(name, textWithCursor.replace(CURSOR, ""));
    const place = feature === "codeAction" ? { range: { start: position, end: position } } : { position };
    return this.request(`textDocument/${feature}`, { textDocument: { uri: this.uri(name) }, ...place });
  }

  /** Each hint as the line that it is on would look. */
  async hints(name) {
    const text = this.text(name);
    const range = { start: positionAt(text, 0), end: positionAt(text, text.length) };
    const hints = await this.request("textDocument/inlayHint", { textDocument: { uri: this.uri(name) }, range });
    hints.sort((a, b) => a.position.line - b.position.line);
    return hints.map(
      ({ position, label }) => `${lines(text)[position.line].slice(0, position.character).trim()} «${label}»`,
    );
  }

  /** All that the server is showing, once it has caught up, each with its `file` and the text that it `marks`. */
  async diagnostics() {
    // A verdict follows the replies to the messages that came with its change, so it precedes the second of these.
    for (const _ of [1, 2]) await this.request("$/ping").catch(() => {});
    const published = this.heard.filter(({ method }) => method === "textDocument/publishDiagnostics");
    const latest = new Map(published.map(({ params }) => [this.name(params.uri), params.diagnostics]));
    return [...latest].flatMap(([file, all]) => all.map((it) => ({ ...it, file, marks: this.marked(file, it.range) })));
  }

  /** Gives the exit status. */
  async quit() {
    const ended = once(this.process, "close");
    await this.request("shutdown");
    await this.notify("exit");
    return (await ended)[0];
  }
}
