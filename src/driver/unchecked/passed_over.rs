//! Looking through the checked folders for the modules, variables files and policies that a run has passed over.

use std::collections::BTreeSet;

use rustc_hash::FxHashSet;

use crate::driver::run::Run;
use crate::driver::subject::{Subject, environments_among};
use crate::driver::{Workspace, environments, inherited_values};
use crate::failure::Failure;
use crate::files::path;
use crate::finding::Finding;
use crate::module::inputs::Argument;
use crate::project::discovery::{Discovered, LeftOut};
use crate::project::{Environment, FILE_NAME, FolderContents, is_loaded_automatically};
use crate::report::Report;
use crate::rules::lint;

/// The root modules and the variables files that a run has checked, or that `tfgate.hcl` declares.
#[derive(Default)]
struct Covered {
    modules: FxHashSet<String>,
    files: FxHashSet<String>,
}

struct Search<'a> {
    workspace: &'a Workspace<'a>,
    covered: Covered,
    report: &'a mut Report,
    checked_file_count: usize,
    unchecked_file_count: usize,
    /// The variables files that are templates, or that only the pipeline can read.
    unreadable_file_count: usize,
    modules_set_aside: Vec<String>,
}

/// Gives the folders of the modules that were taken for templates or for tests' fixtures.
pub(in crate::driver) async fn note_all(
    run: &Run<'_>,
    paths: &[String],
    subjects: &[Subject],
    report: &mut Report,
) -> Result<Vec<String>, Failure> {
    let workspace = run.workspace;
    let options = &workspace.options;
    let has_policies = !run.ruleset.policies.is_empty();
    // Whoever picks the values knows that there are other variables files.
    let user_picked_values = options.picks_environments() || options.last_var_file().is_some() || options.first_plan;
    if user_picked_values && has_policies {
        return Ok(Vec::new());
    }
    let checked = environments_among(subjects);
    let covered = covered_by(workspace, &checked).await?;
    let mut search = Search {
        workspace,
        covered,
        report,
        checked_file_count: 0,
        unchecked_file_count: 0,
        unreadable_file_count: 0,
        modules_set_aside: Vec::new(),
    };
    for folder in checked_folders(workspace, paths).await {
        let contents = environments::folder_contents(workspace, &folder).await?;
        if !has_policies {
            search.report.checked.add_gap(
                contents.policy_file_count,
                "policy file not applied without --policy",
                "policy files not applied without --policy",
            );
        }
        let is_module_alone =
            checked.iter().any(|environment| environment.name.is_none() && environment.folder == folder);
        if workspace.project.environments.is_empty() {
            search.count_other_modules(&contents, is_module_alone).await?;
        }
        if !user_picked_values {
            search.note_roots_and_files(&contents, is_module_alone).await?;
        }
    }
    let Search { report, checked_file_count, unchecked_file_count, unreadable_file_count, modules_set_aside, .. } =
        search;
    report.checked.add_gap(unchecked_file_count, "variables file not checked", "variables files not checked");
    report.checked.incomplete = unchecked_file_count + unreadable_file_count > checked_file_count;
    Ok(modules_set_aside)
}

async fn covered_by(workspace: &Workspace<'_>, checked: &[&Environment]) -> Result<Covered, Failure> {
    let mut covered = Covered::default();
    for environment in checked.iter().copied().chain(&workspace.project.environments) {
        covered.modules.insert(environment.folder.clone());
        covered.files.extend(environment.var_files().cloned());
    }
    for environment in checked {
        for argument in inherited_values::read(workspace, environment).await?.arguments {
            if let Argument::File(file) = argument {
                covered.files.insert(file);
            }
        }
    }
    covered.files.extend(workspace.options.input_files.iter().map(|written| workspace.locate(written)));
    Ok(covered)
}

/// The folders among the paths. With no path, the one that the run was about.
async fn checked_folders(workspace: &Workspace<'_>, paths: &[String]) -> Vec<String> {
    if paths.is_empty() {
        let declares_environments = !workspace.project.environments.is_empty();
        return vec![if declares_environments {
            workspace.project.folder.clone()
        } else {
            workspace.files.cwd.clone()
        }];
    }
    let mut folders = Vec::new();
    for written in paths.iter().filter(|written| *written != "-") {
        let place = workspace.locate(written);
        if workspace.is_folder(&place).await {
            folders.push(place);
        }
    }
    folders
}

impl Search<'_> {
    async fn count_other_modules(&mut self, contents: &FolderContents, is_module_alone: bool) -> Result<(), Failure> {
        if !is_module_alone {
            let count = contents.deployed_copy_count;
            self.report.checked.add_gap(count, "deployed copy not checked", "deployed copies not checked");
            return Ok(());
        }
        for folder in self.unreached_modules(contents).await? {
            let name = self.workspace.files.display(&folder);
            self.report.checked.add_named_gap(
                &name,
                "other module below not checked",
                "other modules below not checked",
            );
        }
        Ok(())
    }

    /// The modules in the folder that are no covered root, and that none of those calls.
    async fn unreached_modules(&self, contents: &FolderContents) -> Result<BTreeSet<String>, Failure> {
        let mut unreached = contents.modules.clone();
        unreached.retain(|folder| !self.covered.modules.contains(folder));
        for root in &self.covered.modules {
            if unreached.is_empty() {
                break;
            }
            for called in environments::local_modules(self.workspace, root).await? {
                unreached.remove(&called);
            }
        }
        Ok(unreached)
    }

    async fn note_roots_and_files(&mut self, contents: &FolderContents, is_module_alone: bool) -> Result<(), Failure> {
        let module = self.workspace.named_module().or(is_module_alone.then(|| contents.top().to_string()));
        let unseen_notes = self.report.findings.iter().filter(|finding| finding.rule == lint::NOT_IN_CHECKOUT);
        let unseen_files: BTreeSet<String> = unseen_notes.filter_map(|note| note.file.clone()).collect();
        let mut unread_files = Vec::new();
        for file in &contents.variables_files {
            let is_automatic = is_loaded_automatically(file) && self.covered.modules.contains(&path::join(file, ".."));
            let is_covered = is_automatic || self.covered.files.contains(file);
            if is_covered && unseen_files.contains(&self.workspace.files.display(file)) {
                self.unreadable_file_count += 1;
            } else if is_covered {
                self.checked_file_count += 1;
            } else if module.as_ref().is_none_or(|module| contents.may_be_passed_to(module, file)) {
                unread_files.push(file);
            }
        }
        let unreached = if module.is_some() { BTreeSet::new() } else { self.unreached_modules(contents).await? };
        if unread_files.is_empty() && unreached.is_empty() {
            return Ok(());
        }
        // What this run did not need may be unreadable. It is then named all the same.
        let layout = environments::layout_below(self.workspace, contents.top()).await.ok();
        for folder in unreached {
            self.note_module(folder, layout.as_ref());
        }
        for file in unread_files {
            self.note_file(file, layout.as_ref(), is_module_alone);
        }
        Ok(())
    }

    fn note_module(&mut self, folder: String, layout: Option<&Discovered>) {
        let name = self.workspace.files.display(&folder);
        if let Some(layout) = layout {
            match layout.left_out.get(&folder) {
                Some(LeftOut::LinkedFiles) => {
                    let (one, many) = ("folder checked only through links", "folders checked only through links");
                    return self.report.checked.add_named_gap(&name, one, many);
                }
                Some(why) => {
                    self.modules_set_aside.push(folder);
                    return self.count_left_out(&name, *why);
                }
                None => {}
            }
            // A module that only unchecked roots call is mended along with them.
            if layout.environments.binary_search_by(|environment| environment.folder.cmp(&folder)).is_err() {
                return;
            }
        }
        let message = "no environment has this module or calls it, so it was not checked";
        let help = format!("in {FILE_NAME}, give it an environment or exclude it");
        self.report.findings.push(Finding::about_file(lint::UNCHECKED_ROOT, name, message).help(help));
        self.covered.modules.insert(folder);
    }

    fn note_file(&mut self, file: &String, layout: Option<&Discovered>, is_module_alone: bool) {
        let name = self.workspace.files.display(file);
        self.covered.files.insert(file.clone());
        let is_sample = layout.is_some_and(|layout| layout.is_sample(file));
        match layout.and_then(|layout| layout.left_out.get(file)) {
            None if is_sample => {
                return self.report.checked.add_named_gap(&name, "sample not checked", "samples not checked");
            }
            None | Some(LeftOut::WithoutModule) => {}
            Some(why) => {
                self.unreadable_file_count += usize::from(*why == LeftOut::Template);
                return self.count_left_out(&name, *why);
            }
        }
        let help = if is_module_alone && self.workspace.project.environments.is_empty() {
            "name it as a path, or run tfgate check with no path".to_string()
        } else {
            format!("name it as a path; or in {FILE_NAME}, give it an environment or exclude it")
        };
        let message = "no environment has this file, so it was not checked";
        self.report.findings.push(Finding::about_file(lint::UNCHECKED_FILE, name, message).help(help));
        self.unchecked_file_count += 1;
    }

    fn count_left_out(&mut self, name: &str, why: LeftOut) {
        let tally = &mut self.report.checked;
        match why {
            LeftOut::Template => tally.add_named_gap(name, "template not checked", "templates not checked"),
            LeftOut::ForTests => tally.add_named_gap(name, "test fixture not checked", "test fixtures not checked"),
            LeftOut::WithoutModule | LeftOut::BackendSettings | LeftOut::LinkedFiles => {}
        }
    }
}
