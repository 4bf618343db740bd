//! The commands and their options.

use clap::error::ErrorKind;
use clap::{ArgMatches, Args, CommandFactory, FromArgMatches, Parser, Subcommand};

use super::deploy::DeployOptions;
use super::fetch::FetchOptions;
use super::learn::LearnOptions;
use super::output::{PlainFormat, ReportOptions};
use crate::driver::Options;
use crate::failure::Failure;
use crate::module::inputs::Argument;
use crate::source::Str;

/// Says what is wrong with a Terraform change before it costs anything.
#[derive(Parser)]
#[command(name = "tfgate", version, no_binary_name = true, arg_required_else_help = true)]
#[command(
    after_help = "Exit status: 0 nothing blocks, 1 something blocks, 2 could not check.\n\nExample:\n  tfgate check --var-file prod.tfvars"
)]
pub struct CommandLine {
    #[command(subcommand)]
    pub command: Command,
    /// Use no colour, even on a terminal
    #[arg(long, global = true, display_order = 100)]
    pub no_color: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Check a module, a variables file or a plan
    #[command(
        after_help = "Examples:\n  tfgate check\n  tfgate check envs/prod.tfvars --policy policies\n  terraform show -json tfplan | tfgate check -"
    )]
    Check {
        /// A module's folder, a .tfvars file or a plan in JSON; - is standard input [default: every environment, or else .]
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        policies: PolicyOptions,
        #[command(flatten)]
        baseline: BaselineOptions,
        #[command(flatten)]
        report: ReportOptions,
    },
    /// Write a tfgate.hcl for the modules and environments in this folder
    #[command(after_help = "Example:\n  tfgate init && tfgate check")]
    Init,
    /// Download the remote modules and shared policies that check needs, into a cache
    #[command(
        after_help = "The cache is $TFGATE_CACHE, or else tfgate in your cache folder.\n\nExample:\n  tfgate fetch && tfgate check"
    )]
    // These two change only how a module is checked.
    #[command(mut_arg("schema", |option| option.hide(true)), mut_arg("first_plan", |option| option.hide(true)))]
    Fetch {
        /// What tfgate check will be given [default: every environment, or else .]
        #[arg(value_name = "PATH")]
        paths: Vec<String>,
        #[command(flatten)]
        common: Common,
        #[command(flatten)]
        options: FetchOptions,
    },
    /// Run the tests of policies, *.policytest.hcl
    #[command(after_help = "Example:\n  tfgate test policies")]
    Test {
        /// A test file, or a folder to search
        #[arg(value_name = "PATH", default_value = ".")]
        paths: Vec<String>,
        #[command(flatten)]
        policies: PolicyOptions,
        #[command(flatten)]
        report: ReportOptions,
    },
    /// Show what these inputs would provision
    #[command(after_help = "Example:\n  tfgate preview --var-file prod.tfvars")]
    Preview {
        /// A module's folder, or a .tfvars file
        #[arg(value_name = "DIR")]
        path: Option<String>,
        #[command(flatten)]
        common: Common,
        #[arg(long, value_enum, default_value_t)]
        format: PlainFormat,
    },
    /// List the rules, or explain one
    #[command(after_help = "Examples:\n  tfgate rules argocd\n  tfgate rules terraform/cycle")]
    Rules {
        /// A rule, or the prefix of several
        rule: Option<String>,
        /// Include the policies of a *.policy.hcl file, or of a folder of them
        #[arg(long, value_name = "PATH", alias = "policies")]
        policy: Vec<String>,
        #[arg(long, value_enum, default_value_t)]
        format: RulesFormat,
    },
    /// Evaluate expressions
    #[command(
        after_help = "Examples:\n  tfgate eval 'cidrsubnet(\"10.0.0.0/16\", 8, 2)'\n  tfgate eval --module . local.tags"
    )]
    Eval {
        #[arg(value_name = "EXPR", required = true, allow_negative_numbers = true)]
        expressions: Vec<String>,
        #[command(flatten)]
        common: Common,
        #[arg(long, value_enum, default_value_t)]
        format: PlainFormat,
    },
    /// Learn what the providers that `terraform init` installed accept, into files to commit
    #[command(after_help = "Example:\n  terraform init && tfgate learn")]
    Learn(LearnOptions),
    /// Stage a module, plan it, and apply the plan if it passes the checks
    #[command(after_help = "Example:\n  tfgate deploy prod.tfvars --policy policies")]
    Deploy(DeployOptions),
    /// Destroy a deployment, if the plan for that passes the checks
    #[command(after_help = "Example:\n  tfgate destroy prod.tfvars --policy policies")]
    Destroy(DeployOptions),
    /// Serve an editor, on standard input and output
    #[command(after_help = "Example:\n  tfgate lsp    # as the command of a language server, in an editor's settings")]
    Lsp {
        /// Some editors pass this to every server.
        #[arg(long, hide = true)]
        stdio: bool,
    },
    /// Print a script that completes tfgate's commands and options in a shell
    #[command(after_help = "Example:\n  source <(tfgate completions bash)")]
    Completions { shell: clap_complete::Shell },
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
pub enum RulesFormat {
    #[default]
    Text,
    Json,
    Markdown,
}

#[derive(Args)]
pub struct Common {
    /// Pick an environment by its name, or several with *
    #[arg(long, value_name = "NAME")]
    env: Vec<String>,
    /// Read this in place of the nearest tfgate.hcl
    #[arg(long, value_name = "FILE")]
    config: Option<String>,
    /// Set variables from a file
    #[arg(long, value_name = "FILE")]
    var_file: Vec<String>,
    /// Set one variable
    #[arg(long, value_name = "NAME=VALUE")]
    var: Vec<String>,
    /// The module behind a variables file, a plan or an expression: a folder, or the built-in rke2 or deploy
    #[arg(long, value_name = "DIR")]
    module: Option<String>,
    /// Check resources against the output of `terraform providers schema -json`
    #[arg(long, value_name = "FILE")]
    schema: Vec<String>,
    /// Assume these inputs alone, an empty state and by default Terraform 1.15
    #[arg(long)]
    first_plan: bool,
    /// Let modules read a file or folder outside the project
    #[arg(long, value_name = "PATH")]
    allow_read: Vec<String>,
    /// The places of the `--var-file` and then the `--var` options on the command line.
    #[arg(skip)]
    positions: Vec<usize>,
}

#[derive(Args)]
pub struct PolicyOptions {
    /// A *.policy.hcl file, or a folder of them
    #[arg(long, value_name = "PATH", alias = "policies")]
    policy: Vec<String>,
    /// Set an input of the policies
    #[arg(long, value_name = "NAME=VALUE")]
    input: Vec<String>,
    /// Set inputs of the policies from a .tfvars file
    #[arg(long, value_name = "FILE")]
    input_file: Vec<String>,
}

#[derive(Args)]
pub struct BaselineOptions {
    /// Hide the findings that this file holds
    #[arg(long, value_name = "FILE")]
    baseline: Option<String>,
    /// Write this run's findings to a baseline file, in place of what it holds
    #[arg(long, value_name = "FILE", conflicts_with = "baseline")]
    write_baseline: Option<String>,
}

impl BaselineOptions {
    pub fn added_to(self, options: Options) -> Options {
        Options { baseline: self.baseline, write_baseline: self.write_baseline, ..options }
    }
}

impl PolicyOptions {
    pub fn added_to(&self, options: Options) -> Result<Options, Failure> {
        let inputs = self.input.iter().map(|text| assignment("--input", text)).collect::<Result<_, _>>()?;
        Ok(Options { policies: self.policy.clone(), inputs, input_files: self.input_file.clone(), ..options })
    }
}

fn assignment(option: &str, text: &str) -> Result<(Str, String), Failure> {
    match text.split_once('=') {
        Some((name, value)) if !name.ends_with(' ') => Ok((name.into(), value.into())),
        _ => Err(Failure::new(format!("{option} needs a name and a value"))
            .help("write NAME=VALUE, with no space around the =")),
    }
}

pub fn parse(arguments: Vec<String>) -> Result<CommandLine, clap::Error> {
    if let Some(advice) = terraform_habit(&arguments) {
        return Err(clap::Error::raw(ErrorKind::UnknownArgument, advice));
    }
    let matches = CommandLine::command().bin_name("tfgate").try_get_matches_from(with_two_dashes(arguments))?;
    let mut line = CommandLine::from_arg_matches(&matches)?;
    if let Command::Check { common, .. }
    | Command::Fetch { common, .. }
    | Command::Preview { common, .. }
    | Command::Eval { common, .. } = &mut line.command
    {
        let places =
            |given: &ArgMatches| ["var_file", "var"].iter().filter_map(|id| given.indices_of(id)).flatten().collect();
        common.positions = matches.subcommand().map(|(_, given)| places(given)).unwrap_or_default();
    }
    Ok(line)
}

pub fn completions(shell: clap_complete::Shell) -> Vec<u8> {
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut CommandLine::command(), "tfgate", &mut script);
    script
}

/// What to say of a command or an option that is Terraform's alone.
fn terraform_habit(arguments: &[String]) -> Option<String> {
    let (word, cure) = match arguments.first()?.as_str() {
        "validate" => ("validate", "run tfgate check"),
        "plan" => ("plan", "run tfgate preview to see what would be made, or tfgate check on a plan in JSON"),
        "apply" => ("apply", "run tfgate deploy"),
        "get" => ("get", "run tfgate fetch"),
        "console" => ("console", "run tfgate eval"),
        "version" => ("version command", "run tfgate --version"),
        _ if arguments.iter().any(|it| it.starts_with("-chdir=")) => ("-chdir", "name the folder as the path"),
        _ => return None,
    };
    Some(format!("tfgate has no {word}\n  help: {cure}\n"))
}

/// Terraform spells its options with one dash.
fn with_two_dashes(mut arguments: Vec<String>) -> Vec<String> {
    for argument in arguments.iter_mut().take_while(|argument| *argument != "--") {
        if matches!(
            argument.split('=').next(),
            Some("-var" | "-var-file" | "-no-color" | "-auto-approve" | "-help" | "-version")
        ) {
            argument.insert(0, '-');
        }
    }
    arguments
}

impl Common {
    pub fn options(&self) -> Result<Options, Failure> {
        let files = self.var_file.iter().map(|path| Ok(Argument::File(path.clone())));
        let assignments = self
            .var
            .iter()
            .map(|text| assignment("--var", text).map(|(name, value)| Argument::Assignment(name, value)));
        let mut variables: Vec<_> = self.positions.iter().zip(files.chain(assignments)).collect();
        variables.sort_by_key(|(position, _)| **position);
        Ok(Options {
            variables: variables.into_iter().map(|(_, argument)| argument).collect::<Result<_, _>>()?,
            module: self.module.clone(),
            schemas: self.schema.clone(),
            first_plan: self.first_plan,
            allowed: self.allow_read.clone(),
            config: self.config.clone(),
            environments: self.env.clone(),
            ..Options::default()
        })
    }
}
