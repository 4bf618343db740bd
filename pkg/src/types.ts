// Generated from the Rust types by `make types`.

export type Change = {
/**
 * Of a resource instance, or `output.NAME`.
 */
address: Clean,
/**
 * As the plan spells them, after `move` and `import`.
 */
actions: Array<string>,
/**
 * The names of those that an update or a replacement sets anew.
 */
attributes: Array<Clean>, };

export type CheckRequest = {
/**
 * Folders of modules, variables files and plans. By default, the whole project.
 */
paths?: Array<string>, formats?: Array<Format>,
/**
 * A file of findings to hide.
 */
baseline?: string,
/**
 * The module behind a variables file, a plan or an expression.
 */
module?: string, varFiles?: Array<string>,
/**
 * Each as `--var` takes it. They win over `varFiles`.
 */
vars?: { [key in string]: string },
/**
 * Names or patterns of the project's environments.
 */
environments?: Array<string>,
/**
 * The `tfgate.hcl` to read in place of the nearest.
 */
config?: string,
/**
 * Files from `terraform providers schema -json`.
 */
schemas?: Array<string>,
/**
 * Assumes these inputs alone, an empty state and by default Terraform 1.15.
 */
firstPlan?: boolean,
/**
 * What modules may read outside the project.
 */
allowRead?: Array<string>,
/**
 * `*.policy.hcl` files, or folders of them.
 */
policies?: Array<string>,
/**
 * The policies' inputs, each as `--input` takes it.
 */
inputs?: { [key in string]: string }, inputFiles?: Array<string>, };

/**
 * Text with its secrets hidden. Only this module can make one.
 */
export type Clean = string;

export type Counts = { create: number, update: number, replace: number, destroy: number, forget: number, read: number, no_op: number,
/**
 * An import or a move comes on top of one of the actions above.
 */
import: number, move: number,
/**
 * By a destroy or by a replace.
 */
objects_destroyed: number, };

export type DeployAnswer = { outcome: DeployOutcome,
/**
 * The command line's exit status.
 */
status: number, };

export type DeployEvent = {
/**
 * Seconds since the run began.
 */
elapsed: number, } & ({ "event": "step", step: Step, message: Clean, } | { "event": "waiting", step: Step, } | { "event": "log", stream: "out" | "err", line: Clean, } | { "event": "note", message: Clean, } | { "event": "report", step: Step, report: Report, } | { "event": "changes", changes: Array<Change>, } | { "event": "retry", attempt: number, attempts: number, interval: number, reason: Clean, } | { "event": "output", name: Clean, result: Result, } | { "event": "done", outcome: DeployOutcome, message: Clean, help?: Clean, });

export type DeployOutcome = "deployed" | "destroyed" | "unchanged" | "skipped" | "checked" | "blocked" | "declined" | "failed" | "interrupted" | "error";

export type DeployRequest = {
/**
 * A variables file of deploy settings.
 */
file: string,
/**
 * Applies a plan that passes the checks without asking the host.
 */
autoApprove?: boolean,
/**
 * Stops once the plan has been checked.
 */
dryRun?: boolean,
/**
 * The program to run, by name or path.
 */
terraform?: string,
/**
 * The `tfgate.hcl` to read in place of the nearest.
 */
config?: string, schemas?: Array<string>, allowRead?: Array<string>,
/**
 * `*.policy.hcl` files, or folders of them.
 */
policies?: Array<string>,
/**
 * The policies' inputs, each as `--input` takes it.
 */
inputs?: { [key in string]: string }, inputFiles?: Array<string>, };

export type EvaluateAnswer = {
/**
 * One for each expression, in order.
 */
results: Array<Result>,
/**
 * The same in HCL, where numbers keep every digit.
 */
texts: Array<string>,
/**
 * What Terraform itself would say of the module, if there is one.
 */
report: Report, };

export type EvaluateRequest = { expressions: Array<string>,
/**
 * The module behind a variables file, a plan or an expression.
 */
module?: string, varFiles?: Array<string>,
/**
 * Each as `--var` takes it. They win over `varFiles`.
 */
vars?: { [key in string]: string },
/**
 * Names or patterns of the project's environments.
 */
environments?: Array<string>,
/**
 * The `tfgate.hcl` to read in place of the nearest.
 */
config?: string,
/**
 * Files from `terraform providers schema -json`.
 */
schemas?: Array<string>,
/**
 * Assumes these inputs alone, an empty state and by default Terraform 1.15.
 */
firstPlan?: boolean,
/**
 * What modules may read outside the project.
 */
allowRead?: Array<string>, };

/**
 * A mandatory policy that was switched off, lowered, waived or given an input. An input's value is never shown.
 */
export type Exception = { rule: Clean, kind: ExceptionKind,
/**
 * A setting of `tfgate.hcl`, an option or an environment variable; or `waiver`, `comment` or `baseline`.
 */
by: Clean, file?: Clean, line?: number,
/**
 * The patterns of `exclude`.
 */
paths: Array<Clean>, input?: Clean, reason?: Clean, };

export type ExceptionKind = "switched_off" | "lowered" | "waived" | "given_input";

export type FileRole = "module" | "variables" | "deployment" | "policy" | "test" | "settings" | "plan" | "other";

/**
 * Lines and columns count characters from 1, and the end is just past the last. A finding in a plan has none.
 */
export type Finding = { rule: string, severity: Severity, outcome: Outcome, message: string, address?: string, file?: string, line?: number, column?: number, end_line?: number, end_column?: number, related: Array<Related>, help?: string, environments?: Array<Clean>, suppression?: Suppression, fingerprint: string, };

export type Format = "text" | "json" | "sarif" | "junit" | "github" | "gitlab" | "markdown";

export type Outcome = "fail" | "undecided";

/**
 * One module instance.
 */
export type Outline = { resources: Array<OutlinedResource>,
/**
 * By the last call in their address.
 */
modules: { [key in Clean]: Outline }, };

export type OutlinedAction = "create" | "update" | "replace" | "destroy" | "forget" | "read" | "keep";

/**
 * Values are in HCL, and null where there is none.
 */
export type OutlinedAttribute = { name: Clean, before: string | null, after: string | null, };

export type OutlinedResource = {
/**
 * Without its module's address.
 */
name: Clean, action: OutlinedAction, remarks: Array<string>,
/**
 * Those that change. Null once the outline has grown large.
 */
attributes: Array<OutlinedAttribute> | null, };

/**
 * What each call resolves to.
 */
export type PlaygroundAnswers = { survey: Survey, outline: Outline, evaluate: [string, boolean] | null, share: Shareable, explain: RuleExplanation | null, simulate: Timeline, };

export type PlaygroundRequest = { "call": "survey", paths: Array<string>, } | { "call": "outline", path: string, } | { "call": "evaluate", path: string | null, expression: string, } | { "call": "share", paths: Array<string>, } | { "call": "explain", rule: string, } | { "call": "simulate", runs: Array<SimulatedRun>, };

export type PreviewAnswer = {
/**
 * As `tfgate preview` prints it.
 */
text: string,
/**
 * What Terraform itself would say of these inputs.
 */
report: Report, variables: Results, outputs: Results,
/**
 * By address, with the attributes that the source sets.
 */
resources: { [key in Clean]: Results }, data: { [key in Clean]: Results },
/**
 * Resources whose number of instances is not known yet.
 */
unexpanded: { [key in Clean]: Results }, missing_modules: Array<Clean>, views: Array<View>, };

export type PreviewRequest = {
/**
 * A module's folder or a variables file. By default, the working folder.
 */
path?: string,
/**
 * The module behind a variables file, a plan or an expression.
 */
module?: string, varFiles?: Array<string>,
/**
 * Each as `--var` takes it. They win over `varFiles`.
 */
vars?: { [key in string]: string },
/**
 * Names or patterns of the project's environments.
 */
environments?: Array<string>,
/**
 * The `tfgate.hcl` to read in place of the nearest.
 */
config?: string,
/**
 * Files from `terraform providers schema -json`.
 */
schemas?: Array<string>,
/**
 * Assumes these inputs alone, an empty state and by default Terraform 1.15.
 */
firstPlan?: boolean,
/**
 * What modules may read outside the project.
 */
allowRead?: Array<string>, };

export type Related = { label: string, file: Clean, line: number, column: number, end_line: number, end_column: number, };

export type Report = { version: number, verdict: Verdict, findings: Array<Finding>,
/**
 * Those that are waived or in the baseline.
 */
suppressed?: Array<Finding>,
/**
 * The mandatory policies that were switched off, lowered, waived or given an input.
 */
exceptions?: Array<Exception>, summary: Summary, };

export type ReportAnswer = {
/**
 * The report in each of the formats that were asked for.
 */
rendered: { [key in Format]?: string }, version: number, verdict: Verdict, findings: Array<Finding>,
/**
 * Those that are waived or in the baseline.
 */
suppressed?: Array<Finding>,
/**
 * The mandatory policies that were switched off, lowered, waived or given an input.
 */
exceptions?: Array<Exception>, summary: Summary, };

/**
 * A value, or why there is none.
 */
export type Result = {
/**
 * Its parts that are secret or unknown are strings, such as `(sensitive)`.
 */
value?: unknown,
/**
 * In Terraform's JSON spelling.
 */
type?: unknown, unknown?: boolean, sensitive?: boolean, error?: Clean, };

/**
 * By name.
 */
export type Results = { [key in Clean]: Result };

export type RuleExplanation = { summary: string, why: string,
/**
 * Lines of prose and blocks of code, by turns.
 */
examples: Array<string>, };

/**
 * How the mocks of policy tests came out.
 */
export type Score = { passed: number, failed: number, skipped: number, };

/**
 * The order is from the gravest to the mildest.
 */
export type Severity = "error" | "warning" | "note";

export type Shareable = { files: Array<SharedFile>,
/**
 * Each path with the reason.
 */
left_out: Array<[Clean, string]>, };

export type SharedFile = { path: Clean, text: Clean,
/**
 * How many places were blanked.
 */
removed: number, };

export type SimulatedRun = {
/**
 * By path. They take the place of the last run's.
 */
files: { [key in string]: string },
/**
 * The deploy settings.
 */
file: string,
/**
 * Settings that are text, in place of those in the file.
 */
overrides: { [key in string]: string }, policies: Array<string>, destroys: boolean, script: { commands: Record<string, string[]>, answers: string[] }, };

export type Step = "check_settings" | "stage" | "check_inputs" | "init" | "plan" | "check_plan" | "apply" | "save_outputs";

export type Summary = { errors: number, warnings: number, notes: number, waived?: number, baselined?: number, environments?: number, variables: number, resources: number, policies: number,
/**
 * Rules that depend on an unknown value and have no finding of their own.
 */
undecided: number, changes?: Counts, tests?: Score,
/**
 * Phrases such as "2 modules not on disk".
 */
gaps: Array<Clean>,
/**
 * The releases whose verdict was given in place of the default one, such as "OpenTofu 1.9.1 (from tfgate.hcl)".
 */
releases?: Array<Clean>,
/**
 * Most of the variables files that were found were not checked.
 */
incomplete?: boolean, warnings_block?: boolean, undecided_blocks?: boolean, };

/**
 * Why a finding is only counted, and does not block.
 */
export type Suppression = { "kind": "waiver", reason: Clean, } | { "kind": "inline", reason: Clean, } | { "kind": "baseline" };

export type Survey = {
/**
 * One for each path, in order.
 */
roles: Array<FileRole>,
/**
 * Plans, variables files and the working folder, the likeliest first.
 */
subjects: Array<string>, };

export type TestRequest = {
/**
 * Test files, or folders to search. By default, the working folder.
 */
paths?: Array<string>, formats?: Array<Format>,
/**
 * `*.policy.hcl` files, or folders of them.
 */
policies?: Array<string>,
/**
 * The policies' inputs, each as `--input` takes it.
 */
inputs?: { [key in string]: string }, inputFiles?: Array<string>, };

export type Timeline = {
/**
 * Each with the lines that the command line prints for it.
 */
events: Array<[DeployEvent, string]>,
/**
 * The command line's exit status.
 */
status: number,
/**
 * How many objects exist afterwards.
 */
objects: number, };

export type Verdict = "pass" | "fail";

/**
 * What a built-in pack has to show of a module that it knows.
 */
export type View = { name: string,
/**
 * The module's address, which is empty for the root.
 */
address: Clean, sections: Results, };
