import { createRequire } from "node:module";

// An `import` of a built-in module loads all its lazy parts, such as streams, which slows every start.
export const builtin = createRequire(process.execPath) as typeof process.getBuiltinModule;
