// A link's fragment is `v1.` and then base64url of deflated JSON: `{ "files": [[path, text], ...] }`.
// People keep links for ever, so a new shape takes a new version, and the old ones stay readable.

import { faultInPath } from "../files/project.js";

export type SharedFiles = [path: string, text: string][];

const VERSION = "v1";
const MOST = { bytes: 2e6, files: 500 };

export async function encode(files: SharedFiles): Promise<string> {
  const json = new Blob([JSON.stringify({ files })]);
  if (json.size > MOST.bytes) throw new Error("the files are too large for a link");
  const deflated = await new Response(json.stream().pipeThrough(new CompressionStream("deflate-raw"))).arrayBuffer();
  const base64 = btoa(Array.from(new Uint8Array(deflated), (byte) => String.fromCharCode(byte)).join(""));
  return `${VERSION}.${base64.replaceAll("+", "-").replaceAll("/", "_").replaceAll("=", "")}`;
}

/** Anyone may have written the fragment. */
export async function decode(fragment: string): Promise<SharedFiles> {
  const [version = "", data = ""] = fragment.split(".");
  if (version !== VERSION && /^v\d+$/.test(version)) throw new Error("it was made by a newer playground");
  const files: unknown = await inflate(data).then(
    (json) => json?.files,
    () => undefined,
  );
  if (version !== VERSION || !areFiles(files)) throw new Error("it is damaged or cut short");
  return files;
}

async function inflate(base64: string) {
  const bytes = Uint8Array.from(atob(base64.replaceAll("-", "+").replaceAll("_", "/")), (byte) => byte.charCodeAt(0));
  let size = 0;
  const bound = new TransformStream({
    transform(chunk: Uint8Array, controller) {
      size += chunk.length;
      if (size > MOST.bytes) controller.error();
      else controller.enqueue(chunk);
    },
  });
  return new Response(
    new Blob([bytes]).stream().pipeThrough(new DecompressionStream("deflate-raw")).pipeThrough(bound),
  ).json();
}

function areFiles(files: unknown): files is SharedFiles {
  const paths: string[] = [];
  const isFile = (file: unknown) =>
    Array.isArray(file) &&
    typeof file[0] === "string" &&
    typeof file[1] === "string" &&
    !faultInPath(file[0], paths) &&
    paths.push(file[0]);
  return Array.isArray(files) && files.length <= MOST.files && files.every(isFile);
}
