//! Reading inputs as Terraform does: from the environment, from variables files and from `--var`.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Channel, Input, Inputs};
use crate::eval::{Constants, Evaluator, Runtime};
use crate::files::{LoadError, Unread, path};
use crate::finding::Finding;
use crate::host::Kind;
use crate::module::config::parse_variables_file;
use crate::module::lints;
use crate::module::unseen_file::note_if_unseen;
use crate::rules::terraform;
use crate::source::{Fault, Span, Str, Tier};
use crate::syntax::{Attribute, Block, Body};

/// One `--var-file` or `--var`.
#[derive(Clone, Debug)]
pub enum Argument {
    /// An absolute path.
    File(String),
    Assignment(Str, String),
}

impl Inputs {
    /// Reads the environment, the files that Terraform loads by itself, and then the arguments.
    /// The error names the first path that could not be read.
    pub fn read<'a>(
        runtime: &Runtime,
        environment: impl Iterator<Item = (&'a String, &'a String)>,
        arguments: &[Argument],
    ) -> Result<Inputs, LoadError> {
        let mut all_arguments =
            automatic_files(runtime).map_err(|why| LoadError::Unread(runtime.folder.clone(), why))?;
        all_arguments.extend_from_slice(arguments);
        Inputs::read_named(runtime, environment, &all_arguments)
    }

    /// As `read`, but it reads only the files that the arguments name. This is for a folder that holds no module.
    pub fn read_named<'a>(
        runtime: &Runtime,
        environment: impl Iterator<Item = (&'a String, &'a String)>,
        arguments: &[Argument],
    ) -> Result<Inputs, LoadError> {
        let mut inputs = Inputs::default();
        for (environment_name, text) in environment {
            if let Some(name) = environment_name.strip_prefix("TF_VAR_") {
                inputs.add(Input::of_text(name.into(), text.clone(), Channel::Environment));
            }
        }
        // Ask for every file before giving up, so that one round of fetching brings them all.
        let mut first_unread = None;
        for argument in arguments {
            match argument {
                Argument::Assignment(name, text) => {
                    inputs.add(Input::of_text(name.clone(), text.clone(), Channel::Flag))
                }
                Argument::File(path) => {
                    if let Err(why) = inputs.read_file(runtime, path) {
                        first_unread.get_or_insert(LoadError::Unread(path.clone(), why));
                    }
                }
            }
        }
        match first_unread {
            Some(unread) => Err(unread),
            None => Ok(inputs),
        }
    }

    fn read_file(&mut self, runtime: &Runtime, path: &str) -> Result<(), Unread> {
        // A file that the user has named on the command line must be there.
        let may_be_unseen = runtime.files.bytes(path).is_ok() || !runtime.files.boundary.is_granted(path);
        if runtime.expects_pipeline.get()
            && may_be_unseen
            && let Some(note) = note_if_unseen(runtime.files, path)?
        {
            self.add_unseen_file(note);
            return Ok(());
        }
        let (body, mut syntax_errors) = parse_variables_file(runtime, path)?;
        let mut repeated_keys = FxHashMap::default();
        if path.ends_with(".json") {
            repeated_keys = take_repeated_keys(&body, &mut syntax_errors);
        } else {
            self.findings.extend(lints::duplicate_keys(&body));
        }
        if syntax_errors.is_empty() {
            self.findings.extend(lints::line_ends(&*runtime.files.source(path, Tier::Input)?));
        }
        self.files.push(runtime.files.display(path));
        self.last_file = Some(runtime.files.source(path, Tier::Input)?);
        self.is_damaged |= !syntax_errors.is_empty() || !body.blocks.is_empty();
        self.findings.extend(syntax_errors);
        self.findings.extend(body.blocks.iter().map(misplaced_block));

        for Attribute { name, value: literal } in body.attributes {
            let mut evaluator = Evaluator::new(&Constants, runtime);
            let value = evaluator.eval(&literal);
            let faults = match repeated_keys.remove(&literal.span) {
                Some(repeated_key) => vec![repeated_key],
                None => evaluator.faults,
            };
            self.add(Input::of_literal(name, literal, value, faults));
        }
        Ok(())
    }
}

/// The files in the runtime's folder that Terraform loads by itself, in its order.
fn automatic_files(runtime: &Runtime) -> Result<Vec<Argument>, Unread> {
    let mut standard = Vec::new();
    let mut automatic = Vec::new();
    for entry in runtime.files.entries(&runtime.folder)?.iter() {
        if entry.kind == Kind::Directory {
            continue;
        }
        let name = entry.name.strip_suffix(".json").unwrap_or(&entry.name);
        if name == "terraform.tfvars" {
            standard.push(Argument::File(path::join(&runtime.folder, &entry.name)));
        } else if name.ends_with(".auto.tfvars") {
            automatic.push(Argument::File(path::join(&runtime.folder, &entry.name)));
        }
    }
    standard.append(&mut automatic);
    Ok(standard)
}

/// In JSON a repeated key is an error, but only in a value that is used. This takes those errors out of the file's,
/// and gives the first one in each attribute, by the span of the attribute's value.
fn take_repeated_keys(body: &Body, syntax_errors: &mut Vec<Finding>) -> FxHashMap<Span, Fault> {
    let keys: FxHashSet<Span> = lints::duplicate_keys(body).iter().map(|repeat| repeat.span).collect();
    let mut faults = FxHashMap::default();
    for error in syntax_errors.extract_if(.., |error| keys.contains(&error.span)) {
        let position = body.attributes.partition_point(|attribute| attribute.value.span.end < error.span.end);
        if let Some(attribute) = body.attributes.get(position) {
            faults.entry(attribute.value.span).or_insert(Fault::new(error.span, error.message).help(error.help));
        }
    }
    faults
}

fn misplaced_block(block: &Block) -> Finding {
    let help = match (block.kind.text.as_str(), block.labels.first()) {
        ("variable", Some(name)) => format!("declare it in a .tf file, and here write {} = ...", name.text),
        (name, _) => format!("to set a variable, write {name} = {{ ... }}"),
    };
    Finding::new(terraform::SYNTAX, block.header(), "a variables file cannot hold blocks").help(help)
}
