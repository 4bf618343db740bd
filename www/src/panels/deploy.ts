import type { SimulatedRun } from "../../../pkg/src/index.js";
import { type Child, fill, h, select } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { empty, failure } from "../ui/states.js";
import { type Page, type Panel, pathsWith, type Scope } from "./panel.js";
import { drawTimeline } from "./timeline.js";

const BEHAVIOURS = Object.entries({
  succeeds: "succeeds",
  fails: "fails",
  hangs: "hangs",
  ignores_signals: "won't stop",
});
const TRIES = ["First try", "Second try", "Third try"];

const field = (label: string, control: Child) => h("label", { class: "field" }, label, control);
const override = () => h("input", { placeholder: "as in the file", autocomplete: "off", spellcheck: "false" });

/** Runs the logic of `tfgate deploy` against a pretend Terraform, whose troubles the user chooses. */
export class DeployPanel implements Panel {
  readonly title = "Deploy";
  readonly element = h("div", { class: "scroller" });
  readonly #overrides = { deploy_trigger: override(), timeout: override() };
  readonly #command = select(["apply", "plan", "init"].map((name) => [name, `terraform ${name}`]));
  readonly #tries = TRIES.map(() => select(BEHAVIOURS));
  readonly #answer = select(Object.entries({ yes: "approve", no: "decline" }));
  readonly #history = h("div", { "aria-live": "polite" });
  readonly #controls = h(
    "div",
    { class: "simulator" },
    h(
      "div",
      { class: "fields" },
      field("Trigger", this.#overrides.deploy_trigger),
      field("Timeout", this.#overrides.timeout),
      field("When asked", this.#answer),
    ),
    h(
      "div",
      { class: "fields" },
      field("Trouble in", this.#command),
      TRIES.map((label, at) => field(label, this.#tries[at])),
    ),
    h(
      "div",
      { class: "row" },
      h("button", { class: "primary", onclick: () => this.#run(false) }, icon("play"), "Deploy"),
      h("button", { onclick: () => this.#run(true) }, "Destroy"),
      h("button", { class: "quiet end", onclick: () => this.#startOver() }, "Start over"),
    ),
  );
  #runs: SimulatedRun[] = [];
  #scope: Scope | undefined;
  #file: string | undefined;

  constructor(private readonly page: Page) {}

  async refresh(scope: Scope): Promise<void> {
    const files = pathsWith("deployment", scope);
    const file = files.find((path) => path === scope.subject) ?? files[0];
    this.#scope = scope;
    if (file && file === this.#file) return;
    this.#file = file;
    this.#startOver();
    const example = h("button", { onclick: () => this.page.openExample("deploy") }, "Open the example");
    const hint = h("p", {}, "The simulator needs a variables file that sets ", h("code", {}, "deploy_path"), ".");
    fill(this.element, file ? [this.#controls, this.#history] : empty("play", "No deploy settings", hint, example));
  }

  #startOver(): void {
    this.#runs = [];
    const hint = "This runs the real logic of tfgate deploy, with a pretend Terraform and a clock that never waits.";
    fill(this.#history, empty("play", "Nothing is deployed", h("p", {}, hint)));
  }

  async #run(destroys: boolean): Promise<void> {
    if (!this.#scope || !this.#file) return;
    const texts = Object.entries(this.#scope.files).filter(
      (entry): entry is [string, string] => typeof entry[1] === "string",
    );
    const given = Object.entries(this.#overrides).filter(([, input]) => input.value);
    const runs = this.#runs;
    const run: SimulatedRun = {
      files: Object.fromEntries(texts),
      file: this.#file,
      overrides: Object.fromEntries(given.map(([name, input]) => [name, input.value])),
      policies: this.#scope.policies,
      destroys,
      script: {
        commands: { [this.#command.value]: this.#tries.map(({ value }) => value) },
        answers: Array(TRIES.length + 1).fill(this.#answer.value),
      },
    };
    const title = `${runs.push(run)}. ${destroys ? "Destroy" : "Deploy"}`;
    const shown = await this.page.core.call("simulate", { runs: [...runs] }).then(
      (timeline) => drawTimeline(title, timeline),
      (error) => {
        runs.splice(runs.indexOf(run), 1);
        return failure(error, "Could not simulate");
      },
    );
    if (runs !== this.#runs) return;
    const earlier = [...this.#history.children].filter((child) => child instanceof HTMLDetailsElement);
    for (const details of earlier) details.open = false;
    fill(this.#history, shown, earlier);
  }
}
