// Node loads this before the npm command. It runs a WebAssembly that reports each step, and writes their number at the end.

const { readFileSync, writeFileSync } = require("node:fs");

const { COUNTING_WASM, STEPS_FILE } = process.env;
const { Instance, Module } = WebAssembly;

let steps = 0;
const counter = {
  log_execution() {
    steps += 1;
  },
};

WebAssembly.Instance = new Proxy(Instance, {
  construct: (_, [, imports]) => new Instance(new Module(readFileSync(COUNTING_WASM)), { ...imports, env: counter }),
});

process.on("exit", () => writeFileSync(STEPS_FILE, String(steps)));
