import { highlighted } from "../editor/highlight.js";
import { type Child, fill, h } from "../ui/dom.js";
import type { Page, Panel, Scope } from "./panel.js";

const SUGGESTIONS = ['cidrsubnet("10.20.0.0/16", 8, 3)', '{ for n in range(3) : "node-${n}" => n * 10 }'];
const MOST_SHOWN = 100_000;

export class ConsolePanel implements Panel {
  readonly title = "Console";
  readonly #intro = h("p", { class: "muted" });
  readonly #log = h("div", { role: "log" });
  readonly #input = h("input", {
    "aria-label": "Expression",
    placeholder: "Type an expression, and press Enter",
    autocomplete: "off",
    autocapitalize: "off",
    spellcheck: "false",
    onkeydown: (event: KeyboardEvent) => this.#onKey(event),
  });
  readonly element = h(
    "div",
    { class: "column console" },
    h(
      "div",
      { class: "scroller" },
      h(
        "div",
        { class: "intro" },
        this.#intro,
        h(
          "div",
          { class: "row" },
          SUGGESTIONS.map((text) => h("button", { onclick: () => this.#run(text) }, text)),
        ),
      ),
      this.#log,
    ),
    h("div", { class: "prompt" }, this.#input),
  );
  readonly #history: string[] = [];
  #recalled = 0;
  #scope: Scope | undefined;

  constructor(private readonly page: Page) {}

  async refresh(scope: Scope): Promise<void> {
    this.#scope = scope;
    const { subject, roles } = scope;
    const values = subject === "." ? "" : `, with the values in ${subject}`;
    const hasModule = subject && roles.get(subject) !== "plan";
    fill(
      this.#intro,
      hasModule ? `The module's variables and locals are in scope${values}.` : "No module is in scope.",
    );
  }

  #onKey(event: KeyboardEvent): void {
    const step = { ArrowUp: -1, ArrowDown: 1 }[event.key];
    if (step) {
      event.preventDefault();
      this.#recalled = Math.min(this.#history.length, Math.max(0, this.#recalled + step));
      this.#input.value = this.#history[this.#recalled] ?? "";
    } else if (event.key === "Enter" && this.#input.value.trim()) {
      this.#run(this.#input.value);
      this.#input.value = "";
    }
  }

  async #run(expression: string): Promise<void> {
    this.#recalled = this.#history.push(expression);
    const answer = h("pre", { class: "answer" }, "…");
    this.#log.append(h("div", { class: "exchange" }, h("pre", { class: "question" }, highlighted(expression)), answer));
    fill(answer, await this.#evaluate(expression).catch((error) => h("span", { class: "fault" }, error.message)));
    answer.scrollIntoView({ block: "nearest" });
  }

  async #evaluate(expression: string): Promise<Child> {
    const { files, subject: path = null } = this.#scope ?? {};
    const [text, isError] = (await this.page.core.call("evaluate", { files, path, expression })) ?? [""];
    if (isError) throw new Error(text);
    return text.length > MOST_SHOWN ? `${text.slice(0, MOST_SHOWN)}…` : highlighted(text);
  }
}
