import type { FileRole, Files } from "../../../pkg/src/index.js";
import type { Core } from "../core/core.js";
import type { Place } from "../editor/marks.js";
import type { ExampleName } from "../examples.js";
import { h } from "../ui/dom.js";
import { empty } from "../ui/states.js";

/** The files at one moment, and what the core makes of them. */
export interface Scope {
  files: Files;
  roles: ReadonlyMap<string, FileRole>;
  /** What the user has chosen to check. */
  subject: string | undefined;
  policies: string[];
}

/** What a panel may do to the rest of the page. */
export interface Page {
  core: Core;
  jump(place: Place): void;
  openExample(name: ExampleName): void;
}

export interface Panel {
  readonly title: string;
  readonly element: HTMLElement;
  /** A count beside its title. A panel that has one is kept up to date even while it is hidden. */
  readonly badge?: HTMLElement;
  /** If this throws, the failure is shown in the panel's place. */
  refresh(scope: Scope): Promise<void>;
}

export function pathsWith(role: FileRole, { roles }: Pick<Scope, "roles">): string[] {
  return [...roles.keys()].filter((path) => roles.get(path) === role);
}

export function nothingToCheck(): HTMLElement {
  return empty("file", "Nothing to check", h("p", {}, "Add a module, a variables file or a plan."));
}
