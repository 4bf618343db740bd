import type { Files } from "../../../pkg/src/index.js";
import type { Program } from "./program.js";
import type { Calls, Reply } from "./worker.js";
import CoreWorker from "./worker.js?worker&inline";

const PATIENCE = { seconds: 10, secondsPerMegabyte: 2 };
/** How long a call that is no longer wanted may go on. Most end sooner than a new worker starts. */
const GRACE_MILLISECONDS = 500;

class CoreError extends Error {
  constructor(
    message: string,
    readonly help?: string,
  ) {
    super(message);
  }
}

export const STOPPED = new CoreError("stopped", "edit a file to check again");

/**
 * The core in a worker, one call at a time. A call that runs away or traps costs the worker, and the next call starts
 * another from the code and the program in hand, with no request.
 */
export class Core {
  #worker: Worker | undefined;
  #queue: Promise<unknown> = Promise.resolve();
  #abort: ((error: CoreError) => void) | undefined;

  constructor(private readonly program: Program) {}

  call<Name extends keyof Calls>(name: Name, request: Parameters<Calls[Name]>[0]) {
    const answer = this.#queue.then(() => this.#send(name, request));
    this.#queue = answer.catch(() => {});
    return answer as ReturnType<Calls[Name]>;
  }

  /** Ends the running call now. */
  stop(): void {
    this.#abort?.(STOPPED);
  }

  /** Ends the running call, unless it ends soon by itself. */
  abandon(): void {
    const running = this.#abort;
    setTimeout(() => running === this.#abort && this.stop(), GRACE_MILLISECONDS);
  }

  /** Has the next call start a new worker. */
  reset(): void {
    this.#worker?.terminate();
    this.#worker = undefined;
  }

  #started(): Worker {
    if (!this.#worker) {
      this.#worker = new CoreWorker();
      this.#worker.postMessage(this.program);
    }
    return this.#worker;
  }

  #send(name: string, request: object): Promise<unknown> {
    const [worker, seconds] = [this.#started(), patienceFor(request)];
    const { promise, resolve, reject } = Promise.withResolvers();
    const abort = (error: CoreError) => {
      this.reset();
      reject(error);
    };
    const late = new CoreError(`stopped after ${seconds} seconds`, "look for a loop over a very large collection");
    const timer = setTimeout(abort, seconds * 1000, late);
    this.#abort = abort;
    worker.onerror = (event) => {
      event.preventDefault();
      abort(new CoreError("internal fault", "this is a bug in tfgate; please report it"));
    };
    worker.onmessage = ({ data }: MessageEvent<Reply>) => {
      if ("answer" in data) return resolve(data.answer);
      (data.failure.isFault ? abort : reject)(new CoreError(data.failure.message, data.failure.help));
    };
    worker.postMessage({ name, request });
    return promise.finally(() => {
      clearTimeout(timer);
      this.#abort = undefined;
    });
  }
}

function patienceFor({ files = {} }: { files?: Files }): number {
  const bytes = Object.values(files).reduce((sum, contents) => sum + contents.length, 0);
  return Math.round(PATIENCE.seconds + (PATIENCE.secondsPerMegabyte * bytes) / 1e6);
}
