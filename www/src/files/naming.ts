import { fill, h } from "../ui/dom.js";
import { openDialog } from "../ui/overlays.js";
import { faultInPath } from "./project.js";

const USUAL_NAMES = {
  Module: "main.tf",
  Variables: "terraform.tfvars",
  Policy: "rules.policy.hcl",
  Test: "rules.policytest.hcl",
  Plan: "plan.json",
};

/** Asks for a path that is none of `taken`, and hands it on unless the user cancels. */
export function askForPath(verb: string, initial: string, taken: string[], accept: (path: string) => void): void {
  const input = h("input", { value: initial, required: true, autocomplete: "off", spellcheck: "false" });
  const fault = h("p", { class: "fault", role: "alert" });

  function suggest(usual: string) {
    input.value = usual;
    for (let number = 2; taken.includes(input.value); number++) input.value = usual.replace(".", `-${number}.`);
    input.focus();
  }

  function submit(event: SubmitEvent) {
    event.preventDefault();
    const path = input.value.trim();
    const why = faultInPath(path, taken);
    if (why) return fill(fault, why);
    dialog.close();
    accept(path);
  }

  const kinds = Object.entries(USUAL_NAMES).map(([kind, usual]) =>
    h("button", { type: "button", onclick: () => suggest(usual) }, kind),
  );
  const dialog = openDialog(
    `${verb} a file`,
    h(
      "form",
      { onsubmit: submit },
      h("label", { class: "field" }, "Name", input),
      fault,
      h("div", { class: "row" }, h("span", { class: "muted" }, "Its ending says what it is:"), kinds),
      h(
        "div",
        { class: "actions" },
        h("button", { type: "button", onclick: () => dialog.close() }, "Cancel"),
        h("button", { class: "primary" }, verb),
      ),
    ),
  );
  input.select();
}
