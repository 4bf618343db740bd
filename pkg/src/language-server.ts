import type { LanguageServer as CoreServer } from "../wasm/tfgate.js";
import { type Instance, newInstance, runIn } from "./core.js";
import type { ReadOnlyHost } from "./host.js";

/**
 * The server of `tfgate lsp`, with no transport.
 *
 * It keeps the open documents in a WebAssembly instance of its own, so a fault in another call cannot lose them.
 */
export class LanguageServer {
  #instance: Instance | undefined;
  #server: CoreServer | undefined;
  #lastCall: Promise<unknown> = Promise.resolve();

  /**
   * Takes the JSON-RPC messages that are waiting, as JSON texts, and gives those to send back, diagnostics included.
   * Files are checked only after the last message. A call waits for the one before it.
   *
   * Once a call has rejected with a `TfgateError`, every later one does too. Make a new server.
   */
  receive(host: ReadOnlyHost, messages: readonly string[]): Promise<string[]> {
    const waiting = [...messages];
    const call = this.#lastCall.then(() => this.#answer(host, waiting));
    this.#lastCall = call;
    return call;
  }

  async #answer(host: ReadOnlyHost, messages: string[]): Promise<string[]> {
    this.#instance ??= await newInstance();
    return runIn(this.#instance, (core) => {
      this.#server ??= new core.LanguageServer();
      return this.#server.receive(host, messages);
    });
  }
}
