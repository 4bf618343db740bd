/** A call that has no answer: what exit status 2 is to the command line. Findings are never thrown. */
export class TfgateError extends Error {
  override readonly name = "TfgateError";
  /** `internal` is a bug in tfgate or in the host. The next call starts afresh, unless it is to a `LanguageServer`. */
  readonly kind: "could-not-check" | "internal";
  readonly help: string | undefined;

  constructor(kind: TfgateError["kind"], message: string, { help, cause }: { help?: string; cause?: unknown } = {}) {
    super(message, cause === undefined ? {} : { cause });
    this.kind = kind;
    this.help = help;
  }
}
