import { withCore } from "./core.js";
import { TfgateError } from "./error.js";
import type { Host } from "./host.js";
import { type Files, memoryHost } from "./memory-host.js";
import type { DeployEvent } from "./types.js";

/** Makes one request of the core, and gives its answer. */
export async function ask<Answer>(
  name: string,
  { files, host, ...request }: { files?: Files | undefined; host?: Host | undefined },
  onEvent?: (event: DeployEvent) => void,
): Promise<Answer> {
  if (files && host) throw new TfgateError("could-not-check", "give either files or a host, not both");
  const [world, json] = [host ?? memoryHost(files ?? {}), JSON.stringify({ [name]: request })];

  // A listener's exception waits for the end, since Terraform must not be abandoned in mid-change.
  const thrown: unknown[] = [];
  const listener = (event: string) => {
    try {
      onEvent?.(JSON.parse(event));
    } catch (error) {
      thrown.push(error);
    }
  };
  const { answer, failure } = JSON.parse(await withCore((core) => core.call(world, json, listener)));
  if (thrown.length > 0) throw thrown[0];
  if (failure) throw new TfgateError("could-not-check", failure.message, { help: failure.help });
  return answer;
}
