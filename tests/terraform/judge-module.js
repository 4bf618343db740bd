// Compares what tfgate says of a module case with what Terraform said.

import { filesOf } from "../support/cases.js";
import { tfgateInProcess } from "../support/in-process.js";
import { agrees, HIDDEN, parseExactly, SECRET_NAME, stringifyExactly } from "../support/results.js";
import { folderWith } from "../support/run.js";

const DECLARES_SECRET = /\bsensitive\b|\bephemeral\b|variable "\w*(secret|password|token|_key)"/;
const STATEMENT_START = /^\ufeff?\w/;

/** The differences, each `{ what, want, got }`. */
export async function moduleDifferences(each) {
  const files = filesOf(each);
  const options = { cwd: folderWith(files), env: each.env };
  const ask = (command) =>
    tfgateInProcess([command, "--first-plan", "--format", "json", ...(each.args ?? [])], options);
  const mayHide = Object.values(files).some((text) => DECLARES_SECRET.test(text));
  const wanted = JSON.parse(stringifyExactly(each.expect.errors));

  const { status, stdout, stderr } = await ask("check");
  if (status === 2) {
    // "Could not check" is right only for a fault with no place in any file, such as a missing file.
    const isRight = wanted.length > 0 && wanted.every(({ file }) => !file);
    return isRight ? [] : [{ what: "no report", want: wanted, got: stderr }];
  }
  const isTerraforms = ({ severity, rule }) => severity === "error" && rule.startsWith("terraform/");
  const errors = JSON.parse(stdout).findings.filter(isTerraforms);
  if (errors.length > 0 && status !== 1) return [{ what: "exit status", want: 1, got: status }];
  if (wanted.length > 0 || errors.length > 0) {
    const what = faultInErrors(wanted, errors, files, mayHide);
    return what ? [{ what, want: wanted, got: errors }] : [];
  }
  return valueDifferences(each.expect, parseExactly((await ask("preview")).stdout), mayHide);
}

function faultInErrors(wanted, errors, files, mayHide) {
  if (wanted.length === 0) return "a false error";
  if (!errors.some((ours) => wanted.some((theirs) => isAbout(ours, theirs, files))))
    return "a missed or misplaced error";

  const isShown = (text) =>
    errors.some(({ message }) => message.includes(text) || (mayHide && message.includes(HIDDEN)));
  if (wanted.some(({ message }) => message && !isShown(message.trim()))) return "the author's message is missing";

  const faulty = new Set(wanted.map(({ variable }) => variable));
  const blamed = errors.map(variableOf).filter(Boolean);
  return !faulty.has(undefined) && blamed.some((name) => !faulty.has(name)) ? "a surplus error" : undefined;
}

const variableOf = ({ address }) => /(?:^|\.)var\.([\w-]+)/.exec(address ?? "")?.[1];

/** Ours may point deeper than Terraform does, but into the same statement. */
function isAbout(ours, { file, line = 1, variable }, files) {
  const isNamed = variable !== undefined && variableOf(ours) === variable;
  if (!Object.hasOwn(files, file)) return isNamed || variable === undefined;
  const statementAt = (line) =>
    files[file]
      .split("\n")
      .slice(0, line)
      .findLastIndex((text) => STATEMENT_START.test(text));
  const isPlaced = [ours, ...(ours.related ?? [])].some(
    (place) => place.file === file && place.line && statementAt(place.line) === statementAt(line),
  );
  return isPlaced || (isNamed && !file.includes(".tfvars"));
}

function valueDifferences({ outputs, instances }, preview, mayHide) {
  const [planned, previewed] = [instances, preview.resources].map((byAddress) => Object.keys(byAddress).sort());
  if (planned.join("\n") !== previewed.join("\n")) return [{ what: "instances", want: planned, got: previewed }];

  const pairs = [
    ...Object.entries(outputs).map(([what, want]) => ({ what, want, got: preview.outputs[what] ?? {} })),
    ...Object.entries(instances).map(([what, instance]) => ({
      what,
      want: "input" in instance ? { value: instance.input } : instance,
      got: preview.resources[what].input ?? { value: null },
    })),
  ];
  return pairs.filter(({ what, want, got }) => !agrees(want, got, mayHide || SECRET_NAME.test(what)));
}
