// Files of knowledge for made-up providers, and the source that uses them. docs/providers.md describes the format.

import { deflateRawSync } from "node:zlib";

const FLAGS = { optional: 1, computed: 2, required: 4, sensitive: 8, nullDefault: 64, takesBlocks: 256 };

/** An attribute with these flags, such as `attribute("optional sensitive")`. `more` has the format's short names. */
export const attribute = (flags, more) => ({
  f: flags.split(" ").reduce((sum, name) => sum + FLAGS[name], 0),
  ...more,
});

function adler32(bytes) {
  let [low, high] = [1, 0];
  for (const byte of bytes) {
    low = (low + byte) % 65521;
    high = (high + low) % 65521;
  }
  return (high * 65536 + low).toString(16).padStart(8, "0");
}

/** Adds a block and those in it to `blocks`, and gives its position. Each nested one is under the key `block`. */
function addBlock(block, blocks) {
  const json = JSON.stringify(block, (_, part) =>
    part?.block ? { ...part, block: undefined, b: addBlock(part.block, blocks) } : part,
  );
  return blocks.push(JSON.parse(json)) - 1;
}

/**
 * The bytes of a file. `releases` is `{ version: { resource type: block } }`, from the oldest version.
 * `editPage` may spoil the compressed page, which leaves the checksum right.
 */
export function knowledgeFile(provider, releases, editPage = (page) => page) {
  const all = Object.values(releases);
  const types = [...new Set(all.flatMap(Object.keys))].sort();
  const presence = (type) => all.map((release) => (release[type] ? 1 : 0)).join("");
  let text = `*\t${types.map((type) => `resource ${type}=${presence(type)}`).join(",")}\n`;
  for (const type of types) {
    const blocks = [];
    const roots = all.map((release) => (release[type] ? addBlock(release[type], blocks) : null));
    text += `resource ${type}\t${JSON.stringify({ roots, blocks })}\n`;
  }
  const page = editPage(deflateRawSync(text));
  const index = { provider, releases: Object.keys(releases), pages: [["*", page.length]] };
  const contents = Buffer.concat([Buffer.from(`${JSON.stringify(index)}\n`), page]);
  return Buffer.concat([Buffer.from(`tfgate provider knowledge 1\n${adler32(contents)}\0\n`), contents]);
}

export function requiring(source, version) {
  const constraint = version ? `, version = "${version}"` : "";
  const entry = `${source.split("/").at(-1)} = { source = "${source}"${constraint} }`;
  return `terraform {\n  required_providers {\n    ${entry}\n  }\n}\n`;
}

export const locking = (address, version) => `provider "${address}" {\n  version = "${version}"\n}\n`;

/** The severities of a report's findings, as one text. */
export const severities = ({ findings }) => findings.map(({ severity }) => severity).join(" ");
