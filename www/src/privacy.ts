import { h } from "./ui/dom.js";

// Styles must be inline for CodeMirror. They can load nothing, since no source here names a host.
const NO_REQUESTS =
  "default-src 'none'; script-src 'wasm-unsafe-eval'; worker-src blob:; style-src 'unsafe-inline'; img-src data:; font-src data:";

/** Has the browser refuse every further request, for good. Workers started after this inherit it. */
export function forbidRequests(): void {
  document.head.append(h("meta", { "http-equiv": "Content-Security-Policy", content: NO_REQUESTS }));
}
