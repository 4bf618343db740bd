import { initSync, readBuiltInWith, run } from "../wasm/tfgate.js";
import { builtin } from "./builtin.js";
import { NodeHost } from "./node-host.js";
import { readingOnce } from "./providers.js";

const fs = builtin("node:fs");

const COULD_NOT_CHECK = 2;

// Node cannot exit while V8 is optimising a function, and by default V8 starts on that within milliseconds.
// With this budget a short run never does, and a long one still soon gets fast code.
const OPTIMISE_LATER = "--wasm-tiering-budget=30000000";

// A run uses a small part of the code, and each function is validated anyway when it is compiled.
const VALIDATE_LATER = "--wasm-lazy-validation";

/** Runs the command line and ends the process. */
export async function main(args: string[], makeHost = () => new NodeHost()): Promise<never> {
  // A trap happens inside a microtask, so it never rejects the promise of `run`.
  process.on("uncaughtException", reportFault);
  process.on("beforeExit", () => reportFault("the run never finished"));

  let host: NodeHost;
  try {
    host = makeHost();
  } catch (error) {
    giveUp(`cannot use the working folder: ${messageOf(error)}`);
  }
  try {
    builtin("node:v8").setFlagsFromString(`${OPTIMISE_LATER} ${VALIDATE_LATER}`);
    initSync({ module: fs.readFileSync(`${import.meta.dirname}/../wasm/tfgate_bg.wasm`) });
    readBuiltInWith(readingOnce(async (name) => fs.readFileSync(`${import.meta.dirname}/../providers/${name}`)));
    const status = await run(host, args);
    if (host.writeFailure) giveUp(`cannot write the output: ${host.writeFailure.message}`);
    process.exit(status);
  } catch (error) {
    reportFault(error);
  }
}

function reportFault(cause: unknown): never {
  giveUp(`internal fault (${messageOf(cause)}); this is a bug in tfgate, please report it`);
}

function giveUp(reason: string): never {
  try {
    fs.writeSync(2, `error: ${reason}\n`);
  } finally {
    process.exit(COULD_NOT_CHECK);
  }
}

function messageOf(cause: unknown): string {
  return cause instanceof Error ? cause.message : String(cause);
}
