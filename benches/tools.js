// The programs that comparisons run.

import { execFileSync } from "node:child_process";
import { join } from "node:path";
import { npmBin, root } from "../tests/support.js";

export const node = process.execPath;

/** Installs into .tools whichever of these is missing. */
export const install = (...tools) => execFileSync(join(root, "scripts/install-tools"), tools, { stdio: "inherit" });

/** The two contenders that run tfgate, npm's first. */
export const bothTfgates = ({ args, ...rest }) => [
  { name: "tfgate, npm", command: [node, npmBin, ...args], ...rest },
  { name: "tfgate, native", command: [join(root, "target/release/tfgate"), ...args], ...rest },
];
