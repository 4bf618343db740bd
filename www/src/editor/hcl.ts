// HCL's tokens. The grammars that are published for CodeMirror misread much valid Terraform, such as a call inside an
// object, and colours need no more than this.

import { StreamLanguage, type StringStream } from "@codemirror/language";

/** What the reader is inside of, innermost last: a bracket, `"`, `${`, `/*`, or `<<` and a heredoc's name. */
type Nesting = string[];

const NAME = /^[\p{ID_Start}_][\p{ID_Continue}-]*/u;
const KEYWORD = /^(for|in|if|else|endif|endfor)$/;
const BLOCK_HEADER = /^(\s+("[^"]*"|[\w-]+))*\s*\{/;

export const hcl = StreamLanguage.define<Nesting>({
  name: "hcl",
  startState: () => [],
  copyState: (nesting) => [...nesting],
  token(stream, nesting) {
    const inside = nesting.at(-1) ?? "";
    if (inside === "/*") return comment(stream, nesting);
    return inside === '"' || inside.startsWith("<<") ? template(stream, nesting, inside) : code(stream, nesting);
  },
  indent(nesting, after, { unit }) {
    const lines = nesting.filter((opener) => opener.endsWith("\n")).length;
    return nesting.at(-1)?.startsWith("<<") ? null : Math.max(0, lines - Number(/^[}\])]/.test(after))) * unit;
  },
  languageData: {
    commentTokens: { line: "#" },
    closeBrackets: { brackets: ["(", "[", "{", '"'] },
    indentOnInput: /^\s*[}\])]$/,
    wordChars: "-",
  },
});

function code(stream: StringStream, nesting: Nesting): string | null {
  const opens = (pattern: RegExp) => stream.match(pattern) && nesting.push(stream.current().replace("<<-", "<<"));
  if (stream.match(/^(#|\/\/).*/) || opens(/^\/\*/)) return "comment";
  if (opens(/^("|<<-?[\w-]+$)/)) return "string";
  if (stream.match(/^\d+(\.\d+)?(e[+-]?\d+)?/i)) return "number";
  if (stream.match(NAME)) return word(stream);
  const next = stream.next() ?? "";
  // Only a bracket that ends its line indents the next.
  if ("{[(".includes(next)) nesting.push(stream.eol() ? `${next}\n` : next);
  return "}])".includes(next) && nesting.pop() === "${" ? "keyword" : null;
}

function word(stream: StringStream): string | null {
  const [name, before] = [stream.current(), stream.string.slice(Math.max(0, stream.start - 80), stream.start)];
  if (stream.peek() === "(") return "variableName.function";
  if (before.endsWith(".") || stream.match(/^\s*=[^=>]/, false)) return null;
  if (/^(true|false|null)$/.test(name)) return "bool";
  return KEYWORD.test(name) || (before.trim() === "" && stream.match(BLOCK_HEADER, false)) ? "keyword" : null;
}

function template(stream: StringStream, nesting: Nesting, opener: string): string {
  if (stream.match(/^[$%]\{/)) {
    nesting.push("${");
    return "keyword";
  }
  if (opener === '"') {
    stream.match(/^(\\?"|\\.?|\$\$\{|%%\{|[$%]|[^"\\$%]+)/s);
    // A string that is still being typed ends with its line.
    if (stream.current() === '"' || stream.eol()) nesting.pop();
  } else if (stream.sol() && `<<${stream.string.trim()}` === opener) {
    stream.skipToEnd();
    nesting.pop();
  } else stream.match(/^(\$\$\{|%%\{|[$%]|[^$%]+)/);
  return "string";
}

function comment(stream: StringStream, nesting: Nesting): string {
  if (stream.match(/^.*?\*\//)) nesting.pop();
  else stream.skipToEnd();
  return "comment";
}
