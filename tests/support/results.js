// A result is {"value", "type", "sensitive"}, {"unknown": true} or {"error"}, whether Terraform's or tfgate's.

export const lines = (text) => text.split("\n").filter(Boolean);

/** As JSON.parse, but a number becomes `{ "#digits": text }`, so that none of them is lost. */
export const parseExactly = (json) =>
  JSON.parse(json.replace(/("(?:[^"\\]|\\.)*")|-?\d[\d.eE+-]*/g, (token, text) => text ?? `{"#digits":"${token}"}`));

/** The reverse, in ASCII, so that no editor can change a string's Unicode form. */
export const stringifyExactly = (value) =>
  JSON.stringify(value)
    .replace(/\{"#digits":"([^"]+)"\}/g, "$1")
    .replace(/[^ -~]/g, (unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`);
