import { type Core, STOPPED } from "./core/core.js";
import type { Project } from "./files/project.js";
import { pathsWith, type Scope } from "./panels/panel.js";
import type { Results } from "./panels/results.js";
import { fill, h } from "./ui/dom.js";
import { size } from "./ui/words.js";

const TYPING_MILLISECONDS = 200;

const label = (subject: string) => (subject === "." ? "the folder" : subject);

/** Keeps the results in step with the files, and with the choice of what to check. */
export class Checker {
  readonly subject: HTMLSelectElement = h("select", { onchange: () => this.#choose(this.subject.value) });
  readonly #task = h("span");
  readonly progress = h(
    "div",
    { class: "progress", hidden: true },
    h("progress", { "aria-label": "Checking" }),
    this.#task,
    h("button", { onclick: () => this.#stop() }, "Stop"),
  );
  #offered: (string | undefined)[] = [];
  #wanted: string | undefined;
  #scope: Scope | undefined;
  /** It goes up with each change, which outdates the work for those before. */
  #round = 0;
  #running = 0;

  constructor(
    private readonly project: Project,
    private readonly core: Core,
    private readonly results: Results,
    private readonly onScope: (scope: Scope) => void,
  ) {
    project.on("edit", () => this.#restart(TYPING_MILLISECONDS));
    project.on("files", () => this.#restart(0));
    project.on("active", () => this.#follow(project.active));
  }

  /** Refreshes a panel that has come into view. */
  catchUp(): void {
    const [scope, round] = [this.#scope, this.#round];
    if (scope) this.#showingProgress(() => this.results.refresh(scope, () => round === this.#round));
  }

  /** Turning to a variables file or a plan checks that one. */
  #follow(path: string | undefined): void {
    if (this.#offered.includes(path) && path !== this.subject.value) this.#choose(path);
  }

  /** Lists what can be checked, and gives the choice: a new file that is shown, the last choice, or the likeliest. */
  #offer(subjects: string[]): string | undefined {
    const shown = this.project.active;
    const wanted = [this.#offered.includes(shown) ? undefined : shown, this.#wanted, subjects[0]];
    this.#wanted = wanted.find((path) => path && subjects.includes(path));
    this.#offered = subjects;
    fill(
      this.subject,
      subjects.map((path) => h("option", { value: path, selected: path === this.#wanted }, label(path))),
    );
    this.subject.disabled = subjects.length === 0;
    return this.#wanted;
  }

  #choose(path: string | undefined): void {
    this.#wanted = path;
    this.#restart(0);
  }

  #stop(): void {
    this.#round++;
    this.#scope = undefined;
    this.core.stop();
    this.results.fail(STOPPED);
  }

  #restart(delay: number): void {
    const round = ++this.#round;
    const isWanted = () => round === this.#round;
    this.#scope = undefined;
    this.core.abandon();
    this.#showingProgress(async () => {
      await new Promise((resolve) => setTimeout(resolve, delay));
      if (isWanted()) await this.#check(isWanted);
    });
  }

  async #check(isWanted: () => boolean): Promise<void> {
    const [files, paths] = [Object.fromEntries(this.project.files), [...this.project.files.keys()]];
    try {
      const { subjects, roles: inOrder } = await this.core.call("survey", { files, paths });
      if (!isWanted()) return;
      const subject = this.#offer(subjects);
      const bytes = files[subject ?? ""]?.length;
      fill(this.#task, `Checking ${label(subject ?? "the files")}`, bytes ? ` (${size(bytes)})` : "");

      const roles = new Map(paths.map((path, at) => [path, inOrder[at] ?? "other"]));
      // A project's settings name its policies themselves.
      const policies = pathsWith("settings", { roles }).length > 0 ? [] : pathsWith("policy", { roles });
      this.#scope = { files, roles, subject, policies };
      this.onScope(this.#scope);
      await this.results.refresh(this.#scope, isWanted);
    } catch (error) {
      if (isWanted()) this.results.fail(error);
    }
  }

  async #showingProgress(work: () => Promise<void>): Promise<void> {
    this.#countRunning(+1);
    await work();
    this.#countRunning(-1);
  }

  #countRunning(change: number): void {
    this.#running += change;
    this.progress.hidden = this.#running === 0;
    for (const body of this.results.bodies) body.ariaBusy = String(this.#running > 0);
    if (this.#running === 0) fill(this.#task, "Reading the files");
  }
}
