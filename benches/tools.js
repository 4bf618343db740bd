// The programs that comparisons run.

import { execFileSync } from "node:child_process";
import { join, resolve } from "node:path";
import { root } from "../tests/support/run.js";

export const [NPM, NATIVE] = ["tfgate, npm", "tfgate, native"];

export const node = process.execPath;
export const npmPackage = resolve(process.env.TFGATE_NPM ?? join(root, "pkg"));
export const npmCommand = [node, join(npmPackage, "bin/tfgate.js")];
export const nativeCommand = [resolve(process.env.TFGATE_NATIVE ?? join(root, "target/release/tfgate"))];

/** Installs into .tools whichever of these is missing. */
export const install = (...tools) => execFileSync(join(root, "scripts/install-tools"), tools, { stdio: "inherit" });

/** The two contenders that run tfgate. */
export const bothTfgates = ({ args, ...rest }) => [
  { name: NPM, command: [...npmCommand, ...args], ...rest },
  { name: NATIVE, command: [...nativeCommand, ...args], ...rest },
];
