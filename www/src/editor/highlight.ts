import { jsonLanguage } from "@codemirror/lang-json";
import { HighlightStyle, type Language } from "@codemirror/language";
import { highlightCode, tags } from "@lezer/highlight";
import { type Child, h } from "../ui/dom.js";
import { hcl } from "./hcl.js";

export const colours = HighlightStyle.define([
  { tag: tags.comment, class: "token-comment" },
  { tag: tags.keyword, class: "token-keyword" },
  { tag: tags.string, class: "token-string" },
  { tag: [tags.number, tags.bool, tags.null], class: "token-constant" },
  { tag: tags.function(tags.variableName), class: "token-function" },
]);

export function languageOf(path: string): Language | undefined {
  if (path.endsWith(".json")) return jsonLanguage;
  return /\.(tf|tofu|tfvars|hcl)$/.test(path) ? hcl : undefined;
}

const MOST_COLOURED = 20_000;

/** HCL in colour, outside an editor. */
export function highlighted(code: string): Child {
  if (code.length > MOST_COLOURED) return code;
  const parts: Child[] = [];
  const put = (part: string, style?: string) => parts.push(style ? h("span", { class: style }, part) : part);
  highlightCode(code, hcl.parser.parse(code), colours, put, () => put("\n"));
  return parts;
}
