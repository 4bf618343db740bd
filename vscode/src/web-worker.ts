import { serve } from "./serve.js";

addEventListener("message", (event) => serve(event.data), { once: true });
// Only an uncaught error reaches whoever started the worker.
addEventListener("unhandledrejection", (event) => reportError(event.reason));
