//! What a module would provision with these inputs.

use std::collections::BTreeMap;
use std::fmt::Write;

use indexmap::IndexMap;
use serde::Serialize;

use super::views::{self, ViewDocument};
use super::{Checked, Failure, Workspace};
use crate::module::config::{Item, Space};
use crate::module::walk::{BlockInstance, Evaluation};
use crate::packs::Packs;
use crate::policy::View;
use crate::report::{Results, counted, printable, result_text};
use crate::secrets::{Clean, Secrets, concealed, is_named_secret, may_name_secret, name_of_block, named_parts};
use crate::source::Str;
use crate::value::{Size, Value};

pub struct Preview<'a> {
    pub evaluation: &'a Evaluation<'a>,
    pub secrets: &'a Secrets,
}

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PreviewDocument {
    variables: Results,
    outputs: Results,
    /// By address, with the attributes that the source sets.
    resources: IndexMap<Clean, Results>,
    data: IndexMap<Clean, Results>,
    /// Resources whose number of instances is not known yet.
    unexpanded: IndexMap<Clean, Results>,
    missing_modules: Vec<Clean>,
    views: Vec<ViewDocument>,
}

impl Workspace<'_> {
    /// Gives what `show` makes of the preview, with Terraform's own findings.
    pub async fn preview<T>(&self, path: Option<&str>, show: impl Fn(&Preview) -> T) -> Result<(T, Checked), Failure> {
        let named = path.filter(|path| *path != ".").or(self.options.module.as_deref()).or(path);
        self.evaluate(&self.one_environment(named).await?, None, |evaluation| {
            let checked = Checked::of_source(evaluation);
            Ok((show(&Preview::new(evaluation, &checked.secrets)?), checked))
        })
        .await
    }
}

impl<'a> Preview<'a> {
    /// Instances share their values, so what fits in memory may still be too large to show.
    pub fn new(evaluation: &'a Evaluation<'a>, secrets: &'a Secrets) -> Result<Preview<'a>, Failure> {
        let preview = Preview { evaluation, secrets };
        let own = preview.values(Space::Variable).chain(preview.values(Space::Output)).map(|(_, value)| value);
        let values = own.chain(evaluation.blocks.iter().map(|block| &block.attributes));
        let size: Size = values.map(|value| value.size().laid_out()).sum();
        size.check().map_err(|limit| Failure::new(format!("the preview as a whole is {limit}")))?;
        Ok(preview)
    }

    /// The root module's variables or outputs.
    fn values(&self, space: Space) -> impl Iterator<Item = (Str, &Value)> {
        let items = self.evaluation.config().root().items.iter().map(Item::key);
        let values = items.zip(&self.evaluation.root_instance().values).filter(move |(key, _)| key.space == space);
        values.filter_map(|(key, value)| Some((key.name, value.as_ref()?)))
    }

    fn views(&self) -> Vec<View> {
        Packs::new(self.evaluation.runtime().files, 0).views(self.evaluation, &|text| self.secrets.has_copy_in(text))
    }

    fn space(&self, block: &BlockInstance) -> Space {
        self.evaluation.config().item(block.node).key().space
    }

    /// A block's attributes are shown one by one, but a `value` may be a secret for the sake of its block's `name`.
    fn protected(&self, block: &BlockInstance) -> Value {
        let name = name_of_block(&self.evaluation.config().item(block.node).key().kind);
        let mut names = named_parts(name, &block.attributes).map(|(name, _)| name);
        block.attributes.map_parts(|part| match names.next() {
            Some(name) if is_named_secret(name, part) || part.as_entries().is_some() && may_name_secret(name) => {
                concealed(name, part)
            }
            _ => part.clone(),
        })
    }

    fn shown(&self, text: &str) -> String {
        printable(&self.secrets.clean_wholly(text))
    }

    pub fn document(&self) -> PreviewDocument {
        let blocks = |space: Space, is_unexpanded: bool| {
            let blocks = self.evaluation.blocks.iter();
            let chosen = blocks.filter(|block| self.space(block) == space && block.is_unexpanded == is_unexpanded);
            // Addresses whose keys are hidden come out alike, so the later ones are numbered.
            let mut uses = BTreeMap::<Clean, usize>::new();
            let mut key = |address: Clean| match *uses.entry(address.clone()).and_modify(|n| *n += 1).or_insert(1) {
                1 => address,
                count => self.secrets.clean(&format!("{} {count}", &*address)),
            };
            chosen
                .map(|block| {
                    (
                        key(self.secrets.clean_wholly(&block.address)),
                        Results::of(attributes(&self.protected(block)), self.secrets),
                    )
                })
                .collect()
        };
        let missing = self.evaluation.config().missing_modules();
        PreviewDocument {
            variables: Results::of(self.values(Space::Variable), self.secrets),
            outputs: Results::of(self.values(Space::Output), self.secrets),
            resources: blocks(Space::Resource, false),
            data: blocks(Space::Data, false),
            unexpanded: blocks(Space::Resource, true),
            missing_modules: missing.iter().map(|module| self.secrets.clean(module)).collect(),
            views: self.views().iter().map(|view| ViewDocument::of(view, self.secrets)).collect(),
        }
    }

    pub fn text(&self) -> String {
        let sections = [
            ("Variables", self.assignments(self.values(Space::Variable), "  ")),
            ("Resources", self.tree()),
            ("Outputs", self.assignments(self.values(Space::Output), "  ")),
        ];
        let filled = sections.iter().filter(|(_, body)| !body.is_empty());
        let views = self.views().into_iter().map(|view| views::text(&view, self.secrets) + "\n");
        filled.map(|(title, body)| format!("{title}\n{body}\n")).chain(views).collect::<String>() + &self.totals()
    }

    fn assignments<'v>(&self, values: impl Iterator<Item = (Str, &'v Value)>, margin: &str) -> String {
        let values: Vec<_> = values.collect();
        let width = values.iter().map(|(name, _)| name.chars().count()).max().unwrap_or(0);
        let mut text = String::new();
        for (name, value) in values {
            let shown = result_text(&name, value, self.secrets).replace('\n', &format!("\n{margin}"));
            let symbol = value.as_unknown().and_then(|unknown| unknown.symbol.as_ref());
            let comment = symbol.map(|symbol| format!("  # {}", self.shown(&symbol.to_string()))).unwrap_or_default();
            let _ = writeln!(text, "{margin}{:width$} = {shown}{comment}", self.shown(&name));
        }
        text
    }

    /// Each instance under its modules, named without what the lines above it say already.
    fn tree(&self) -> String {
        let (mut text, mut open) = (String::new(), Vec::new());
        let margin = |depth: usize| format!("  {}", "│ ".repeat(depth));
        for block in self.evaluation.blocks.iter().filter(|block| self.space(block) != Space::Provider) {
            let lineage = self.evaluation.lineage(block.node.site, block.module);
            let shared = lineage.iter().zip(&open).take_while(|(a, b)| a == b).count();
            let addresses = lineage.iter().map(|&(site, instance)| &self.evaluation.modules[site][instance].address);
            let mut said = 0;
            for (depth, address) in addresses.chain([&block.address]).enumerate() {
                if depth >= shared {
                    let _ = writeln!(text, "{}{}", margin(depth), self.shown(&address[said..]));
                }
                said = address.len() + 1;
            }
            let protected = self.protected(block);
            let set = attributes(&protected).filter(|(_, value)| !value.is_null());
            text += &self.assignments(set, &format!("{}    ", margin(lineage.len())));
            open = lineage;
        }
        text
    }

    fn totals(&self) -> String {
        let config = self.evaluation.config();
        let resources = self.evaluation.blocks.iter().filter(|block| self.space(block) == Space::Resource);
        let (unexpanded, certain): (Vec<_>, Vec<_>) = resources.partition(|block| block.is_unexpanded);
        let mut by_type = BTreeMap::<Str, usize>::new();
        certain.iter().for_each(|block| *by_type.entry(config.item(block.node).key().kind).or_default() += 1);

        let mut text = counted(certain.len(), "resource", "resources") + "\n";
        text.extend(by_type.iter().map(|(kind, count)| format!("{count:>6}  {}\n", self.shown(kind))));
        text.extend(
            unexpanded
                .iter()
                .map(|block| format!("     ?  {}: the number is not known yet\n", self.shown(&block.address))),
        );
        text.extend(
            config.missing_modules().iter().map(|module| format!("     ?  {}: not on disk\n", self.shown(module))),
        );
        text
    }
}

fn attributes(block: &Value) -> impl Iterator<Item = (Str, &Value)> {
    block.as_entries().unwrap_or_default().iter().map(|(name, value)| (name.clone(), value))
}
