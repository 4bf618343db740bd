// How the core gets the files of the built-in providers, which are not inside the WebAssembly.

/** Gives the bytes of a file such as `hashicorp.aws.provider`, or nothing if the program was shipped without them. */
export type ProviderReader = (fileName: string) => Promise<Uint8Array | undefined>;

/** The same reader, which keeps each answer. A failure is not kept, and reaches the core as a host's failure does. */
export function readingOnce(read: ProviderReader): ProviderReader {
  const answers = new Map<string, ReturnType<ProviderReader>>();
  return (fileName) => {
    let answer = answers.get(fileName);
    if (!answer) {
      answer = read(fileName).catch((cause) => {
        answers.delete(fileName);
        const code = typeof cause?.code === "string" ? cause.code : "EIO";
        throw Object.assign(new Error(cause?.message ?? String(cause)), { code });
      });
      answers.set(fileName, answer);
    }
    return answer;
  };
}
