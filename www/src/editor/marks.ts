// Underlines. The language server gives most; the check adds what only it sees, such as policies and plans.

import { type Diagnostic, setDiagnostics } from "@codemirror/lint";
import type { Text } from "@codemirror/state";
import type { EditorView } from "@codemirror/view";
import type { Finding } from "../../../pkg/src/index.js";

export type Place = Pick<Finding, "file" | "line" | "column" | "end_line" | "end_column">;

const known = new WeakMap<EditorView, { doc: Text; server: Diagnostic[]; check: Diagnostic[] }>();

export function setMarks(view: EditorView, giver: "server" | "check", marks: Diagnostic[]): void {
  const [{ doc }, old] = [view.state, known.get(view)];
  const all = { ...(old?.doc === doc ? old : { doc, server: [], check: [] }), [giver]: marks };
  known.set(view, all);
  const key = ({ from, source }: Diagnostic) => `${doc.lineAt(from).number} ${source}`;
  const said = new Set(all.server.map(key));
  const shown = [...all.server, ...all.check.filter((mark) => !said.has(key(mark)))].map((mark) => calmed(mark, doc));
  view.dispatch(setDiagnostics(view.state, shown));
}

/** A mark on several lines underlines only the first. */
function calmed(mark: Diagnostic, doc: Text): Diagnostic {
  const { from, to, text } = doc.lineAt(mark.from);
  return mark.to > to ? { ...mark, from: from + Math.max(0, text.search(/\S/)), to } : mark;
}

export function markOf(finding: Finding, doc: Text): Diagnostic {
  const { severity, message, rule } = finding;
  return { ...spanOf(finding, doc), severity: severity === "note" ? "info" : severity, message, source: rule };
}

export function spanOf({ line = 1, column = 1, end_line = line, end_column = column }: Place, doc: Text) {
  return { from: offset(doc, line, column), to: offset(doc, end_line, end_column) };
}

/** Columns count characters, where the editor counts UTF-16 units. */
function offset(doc: Text, line: number, column: number): number {
  if (line > doc.lines) return doc.length;
  const { from, text } = doc.line(line);
  return from + [...text.slice(0, 2 * column)].slice(0, column - 1).join("").length;
}
