//! Turning a module's blocks into its items.

use super::checker::DeclarationChecker;
use super::{Call, Item, Key, Module, Output, Provider, ProviderReference, Resource, Space, Variable};
use super::{json_comments, meta_arguments, overrides, provider_names, statements, terraform_block};
use crate::eval::Runtime;
use crate::finding::Finding;
use crate::rules::terraform;
use crate::schema::Subject;
use crate::syntax::{self, Block};
use crate::value::Type;

const NAME_RULE: &str = "a name starts with a letter or _, and has only letters, digits, _ and -";

impl Module {
    /// Adds what these blocks declare. They must have passed the grammar, so that each has the right labels.
    pub(super) fn declare_all(&mut self, blocks: Vec<Block>, override_blocks: Vec<Block>, runtime: &Runtime) {
        let mut findings = Vec::new();
        let checker = &mut DeclarationChecker { runtime, findings: &mut findings };
        terraform_block::check_repeats(&blocks, checker);
        let (variable_overrides, other_overrides): (Vec<Block>, Vec<Block>) =
            override_blocks.into_iter().partition(|block| block.kind.text == "variable");
        for block in overrides::apply(blocks, other_overrides, checker) {
            self.declare(block, checker);
        }
        for block in variable_overrides {
            self.override_variable(block, checker);
        }
        if !self.is_damaged {
            statements::check(&self.statements, checker);
        }
        self.findings.append(&mut findings);
    }

    /// A variable is overridden after it is declared, since its default is converted at each step.
    fn override_variable(&mut self, block: Block, checker: &mut DeclarationChecker) {
        let key = Key::new(Space::Variable, &block.labels[0].text);
        let base_block = self.variable(&key.name).map(|base| base.block.clone());
        let mut merged_blocks = overrides::apply(Vec::from_iter(base_block), vec![block.clone()], checker);
        if let Some(merged) = merged_blocks.pop()
            && let Some(Item::Variable(base)) = self.find_mut(&key)
        {
            *base = base.overridden(block, merged, checker);
        }
    }

    fn declare(&mut self, block: Block, checker: &mut DeclarationChecker) {
        for label in &block.labels {
            if !syntax::is_identifier(&label.text) {
                checker.refuse(label.span, NAME_RULE);
            }
        }
        meta_arguments::check(&block, checker);
        match block.kind.text.as_str() {
            "variable" => self.add(Item::Variable(Variable::declare(block, checker)), checker),
            "locals" => {
                for local in block.body.attributes {
                    self.add(Item::Local(local), checker);
                }
            }
            "output" => self.add(Item::Output(output(block, checker)), checker),
            "resource" | "data" | "ephemeral" | "action" => self.add(Item::Resource(resource(block, checker)), checker),
            "module" => self.add(Item::Call(Call::new(block)), checker),
            "provider" => self.add(Item::Provider(provider(block, checker)), checker),
            "check" => self.declare_check(block, checker),
            "terraform" => self.read_terraform_block(&block.body, checker),
            "language" => self.read_language_block(&block.body, checker),
            "moved" | "removed" | "import" => self.statements.push(block),
            _ => {}
        }
    }

    /// The data source inside a `check` block becomes an item of its own.
    fn declare_check(&mut self, mut block: Block, checker: &mut DeclarationChecker) {
        checker.at_most_one(block.body.blocks_of("data"), "data block in a check");
        for data in block.body.blocks.extract_if(.., |inner| inner.kind.text == "data") {
            if data.is_repeated() || data.lifecycle_setting("enabled").is_some() {
                checker.refuse(data.header(), "a data source in a check cannot have count, for_each or enabled");
            }
            provider_names::check_provider_argument(&data.body, checker);
            self.add(Item::Resource(Resource { is_in_check: true, ..resource(data, checker) }), checker);
        }
        self.add(Item::Check(block), checker);
    }

    /// Adds an item, unless its key is taken.
    fn add(&mut self, item: Item, checker: &mut DeclarationChecker) {
        let key = item.key();
        let Some((_, first)) = self.find(&key) else {
            self.push(item);
            return;
        };
        let finding = Finding::new(terraform::DECLARATION, item.header(), format!("{key} is declared twice"));
        checker.findings.push(finding.related(first.header(), "first declared here").address(key.to_string()));
    }
}

fn provider(block: Block, checker: &mut DeclarationChecker) -> Provider {
    let alias = checker.text(&block.body, "alias");
    if alias.as_ref().is_some_and(|alias| !syntax::is_identifier(alias)) {
        checker.refuse(block.header(), format!("this alias is no name: {NAME_RULE}"));
    }
    if let Some(for_each) = block.body.attribute("for_each")
        && block.body.attribute("alias").is_none()
    {
        checker.refuse(for_each.name.span, "a provider block with for_each needs an alias");
    }
    for reserved in ["count", "depends_on", "source"] {
        if let Some(attribute) = block.body.attribute(reserved) {
            checker.refuse(attribute.name.span, format!("a provider block cannot have {reserved}"));
        }
    }
    let possible_comments = json_comments::possible_comments(&block, checker);
    Provider { name: block.labels[0].text.clone(), alias, possible_comments, block }
}

fn output(block: Block, checker: &mut DeclarationChecker) -> Output {
    let body = &block.body;
    let ty = match body.expr("type") {
        Some(expr) => checker.type_constraint(expr),
        None => Type::Dynamic,
    };
    // The description is not kept, but it must be a constant.
    checker.text(body, "description");
    Output {
        name: block.labels[0].text.clone(),
        ty,
        marks: checker.marks(body),
        has_faulty_declaration: false,
        deprecation: checker.text(body, "deprecated"),
        block,
    }
}

fn resource(block: Block, checker: &DeclarationChecker) -> Resource {
    let (space, subject) = match block.kind.text.as_str() {
        "data" => (Space::Data, Subject::Data),
        "ephemeral" => (Space::Ephemeral, Subject::Ephemeral),
        "action" => (Space::Action, Subject::Action),
        _ => (Space::Resource, Subject::Resource),
    };
    let key = Key { space, kind: block.labels[0].text.clone(), name: block.labels[1].text.clone() };
    let (provider, provider_alias) = match block.body.expr("provider").and_then(ProviderReference::of) {
        Some(reference) => (reference.name, reference.alias),
        None => (key.kind.split('_').next().unwrap_or_default().into(), None),
    };
    let possible_comments = json_comments::possible_comments(&block, checker);
    Resource { key, subject, provider, provider_alias, is_in_check: false, possible_comments, block }
}
