// A result is {"value", "type", "sensitive"}, {"unknown": true} or {"error"}, whether Terraform's or tfgate's.

import { isDeepStrictEqual } from "node:util";

export const HIDDEN = "(sensitive)";
export const SECRET_NAME = /(secret|password|passphrase|token|_key)$/i;

export const lines = (text) => text.split("\n").filter(Boolean);

/** As JSON.parse, but a number becomes `{ "#digits": text }`, so that none of them is lost. */
export const parseExactly = (json) =>
  JSON.parse(json.replace(/("(?:[^"\\]|\\.)*")|-?\d[\d.eE+-]*/g, (token, text) => text ?? `{"#digits":"${token}"}`));

/** The reverse, in ASCII, so that no editor can change a string's Unicode form. */
export const stringifyExactly = (value) =>
  JSON.stringify(value)
    .replace(/\{"#digits":"([^"]+)"\}/g, "$1")
    .replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);

/** Whether tfgate's result is Terraform's, apart from an error's wording and what it hides of a secret. */
export function agrees(want, got, mayHide = want.sensitive) {
  if ("error" in want || "error" in got) return "error" in want && "error" in got;
  if (want.unknown || got.unknown) return want.unknown === got.unknown;
  if (!("value" in got)) return false;
  if (want.sensitive && !(got.sensitive && JSON.stringify(got.value).includes(HIDDEN))) return false;
  // Terraform forgets the type of a null output.
  const isTyped = "type" in want && want.value !== null;
  return (!isTyped || isDeepStrictEqual(want.type, got.type)) && isSame(want.value, got.value, mayHide);
}

/** As `agrees`, and sensitive only if Terraform's is. A module's values may also be so for their names alone. */
export const agreesInMarks = (want, got) =>
  agrees(want, got) && (!("value" in want) || want.sensitive === got.sensitive);

function isSame(want, got, mayHide) {
  if (want === got || (mayHide && got === HIDDEN)) return true;
  if (!(want instanceof Object) || want.constructor !== got?.constructor) return false;
  return Object.keys({ ...want, ...got }).every(
    (key) => key in want && key in got && isSame(want[key], got[key], mayHide || SECRET_NAME.test(key)),
  );
}
