// Usage: node call-api.js PACKAGE CALL REQUEST
// Makes one call of the JavaScript API in the working folder, and prints the text of its answer.

import { join } from "node:path";
import { pathToFileURL } from "node:url";

const [folder, call, json] = process.argv.slice(2);
const api = await import(pathToFileURL(join(folder, "lib/node.js")));
const defaults = ["check", "testPolicies"].includes(call) ? { formats: ["text"] } : {};
const { rendered = {}, text, texts } = await api[call]({ host: api.nodeHost(), ...defaults, ...JSON.parse(json) });
console.log(text ?? texts?.[0] ?? Object.values(rendered)[0]);
