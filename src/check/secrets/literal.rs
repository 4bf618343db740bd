//! Secrets that are written out in the configuration.

use rustc_hash::{FxHashMap, FxHashSet};

use super::{Change, PlannedModule, in_user_data, is_user_data, without_keys, written};
use crate::finding::{Certainty, Finding};
use crate::inventory::PlanFile;
use crate::module::config::{Item, Node};
use crate::module::walk::Evaluation;
use crate::plan;
use crate::rules::Rule;
use crate::rules::secrets as rule;
use crate::secrets::{
    Embedded, Secrets, is_credential, is_declared_secret, is_public_name, is_stand_in, name_of_block, named_parts,
    names_secret_itself, reads_as_secret,
};
use crate::source::Str;
use crate::value::{Marks, Type, Value};

pub fn findings(change: Change, modules: &[PlannedModule], secrets: &mut Secrets) -> Vec<Finding> {
    let planned = change.plan().map(|file| planned_marks(file, modules)).unwrap_or_default();
    let mut search = Search { planned, secrets, found: Vec::new() };
    match (change.source(), change.plan()) {
        (Some(source), _) => search.source(source),
        (None, Some(file)) => search.plan(file, modules),
        (None, None) => {}
    }
    search.found
}

/// For each resource and module call, by its address without keys, a value that is marked where the plan marks it.
fn planned_marks(file: &PlanFile, modules: &[PlannedModule]) -> FxHashMap<String, Value> {
    let mut fullest = FxHashMap::<String, &plan::Change>::default();
    for resource in file.plan.resource_changes.iter().filter(|resource| resource.change.sensitivity() > 0) {
        let change = fullest.entry(without_keys(&resource.address)).or_insert(&resource.change);
        *change = std::cmp::max_by_key(*change, &resource.change, |change| change.sensitivity());
    }
    let resources = fullest.into_iter().filter_map(|(address, change)| Some((address, file.kept(change.after(None))?)));
    let calls = modules.iter().filter_map(|PlannedModule { prefix, module, .. }| {
        let variables = module.variables.iter().map(|(name, variable)| (name, variable.marks()));
        Some((prefix.strip_suffix('.')?.to_string(), marked_inputs(variables)))
    });
    resources.chain(calls).collect()
}

fn marked_inputs<'a>(variables: impl Iterator<Item = (&'a Str, Marks)>) -> Value {
    Value::object(variables.map(|(name, marks)| (name.clone(), Value::null(Type::Dynamic).marked(marks))))
}

struct Search<'a> {
    planned: FxHashMap<String, Value>,
    secrets: &'a mut Secrets,
    found: Vec<Finding>,
}

/// A place in what is written.
#[derive(Clone)]
struct Spot<'a> {
    rule: Rule,
    address: String,
    name: &'a str,
    /// What the source's instances hold here, and what the plan's do. Repeated blocks are not told apart.
    values: [Vec<&'a Value>; 2],
    standing: Standing,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Standing {
    Unmarked,
    /// Inside something sensitive, which may owe its mark to another part.
    NearMark,
    /// Inside a sensitive list or map that is written out in full.
    InSensitive,
}

impl<'a> Spot<'a> {
    fn new(rule: Rule, address: String, name: &'a str) -> Spot<'a> {
        Spot { rule, address, name, values: Default::default(), standing: Standing::Unmarked }
    }

    /// A schema marks an attribute in every block and instance. A sensitive reference marks only its own.
    fn is_marked(&self) -> bool {
        let is_marked = |value: &&Value| value.marks.intersects(Marks::SECRET);
        self.values.iter().any(|values| !values.is_empty() && values.iter().all(is_marked))
    }

    fn values_at(&self, key: &str) -> [Vec<&'a Value>; 2] {
        self.values.each_ref().map(|values| {
            let objects = values.iter().flat_map(|&value| value.as_items().unwrap_or(std::slice::from_ref(value)));
            let parts: Vec<&Value> = objects.filter_map(|object| object.get(key)).collect();
            // Each of many repeated blocks would look through them all, and most have no mark to find.
            if parts.iter().any(|part| part.deep_marks().intersects(Marks::SECRET)) { parts } else { Vec::new() }
        })
    }
}

impl Search<'_> {
    fn source(&mut self, source: &Evaluation) {
        let (config, planned) = (source.config(), std::mem::take(&mut self.planned));
        let instances: FxHashMap<Node, &Value> =
            source.blocks.iter().map(|block| (block.node, &block.attributes)).collect();
        for (at, site) in config.sites.iter().enumerate().filter(|(_, site)| !site.is_installed) {
            for (index, item) in site.module.items.iter().enumerate() {
                let key = item.key();
                let mut spot = Spot::new(rule::HARD_CODED, site.address.join(&key).to_string(), &key.name);
                let inputs = config.child_site(at, index).map(|child| {
                    marked_inputs(
                        config.sites[child].module.variables().map(|variable| (&variable.name, variable.marks)),
                    )
                });
                match item {
                    Item::Variable(variable) => {
                        let default = variable.block.body.expr("default").map(|expr| written::expression(expr, None));
                        default.into_iter().for_each(|value| {
                            self.default(
                                &if at == 0 { String::new() } else { format!("{}.", site.address) },
                                &key.name,
                                value,
                                variable.marks,
                            )
                        });
                    }
                    Item::Local(local) => self.part(spot, &written::expression(&local.value, None)),
                    Item::Output(output) => {
                        let value = output.block.body.expr("value").map(|expr| written::expression(expr, None));
                        value.into_iter().for_each(|value| self.output(spot.clone(), value, output.marks));
                    }
                    Item::Check(_) => {}
                    _ => {
                        let own = inputs.as_ref().or(instances.get(&Node { site: at, item: index }).copied());
                        // A block's label says what it is for, and nothing of its attributes.
                        spot.name = name_of_block(&key.kind);
                        spot.values = [Vec::from_iter(own), Vec::from_iter(planned.get(&spot.address))];
                        item.block()
                            .iter()
                            .for_each(|block| self.part(spot.clone(), &written::block(block, &site.module)));
                    }
                }
            }
        }
    }

    fn plan(&mut self, file: &PlanFile, modules: &[PlannedModule]) {
        let (planned, mut folders) = (std::mem::take(&mut self.planned), FxHashSet::default());
        let own = modules.iter().filter(|module| module.folder.as_ref().is_some_and(|folder| folders.insert(folder)));
        let mut bodies = Vec::new();
        for PlannedModule { prefix, module, .. } in own {
            for (name, variable) in &module.variables {
                let default = file.kept(variable.default.decode());
                default.into_iter().for_each(|value| self.default(prefix, name, value, variable.marks()));
            }
            for (name, output) in module.outputs.iter().filter(|(_, output)| output.expression.references.is_empty()) {
                let spot = Spot::new(rule::HARD_CODED, format!("{prefix}output.{name}"), name);
                let marks = if output.sensitive { Marks::SENSITIVE } else { Marks::empty() };
                let value = file.kept(output.expression.constant.decode());
                value.into_iter().for_each(|value| self.output(spot.clone(), value, marks));
            }
            for resource in &module.resources {
                let address = prefix.clone() + &resource.address;
                let provisioners = resource.provisioners.iter().enumerate();
                bodies
                    .extend(provisioners.map(|(at, each)| (format!("{address}.provisioner[{at}]"), each.expressions)));
                bodies.push((address, resource.expressions));
            }
            bodies.extend(
                module.module_calls.iter().map(|(name, call)| (format!("{prefix}module.{name}"), call.expressions)),
            );
        }
        bodies.extend(
            file.plan.configuration.providers.values().map(|provider| (provider.address(), provider.expressions)),
        );
        for (address, body) in bodies {
            let values = [Vec::new(), Vec::from_iter(planned.get(&address))];
            self.part(Spot { values, ..Spot::new(rule::HARD_CODED, address, "") }, &written::planned(body, file));
        }
    }

    /// A root variable that is not marked has a finding of its own, whatever gives it its value.
    fn default(&mut self, prefix: &str, name: &str, default: Value, marks: Marks) {
        if !marks.is_empty() || !prefix.is_empty() {
            self.part(Spot::new(rule::DEFAULT, format!("{prefix}var.{name}"), name), &default.marked(marks));
        }
    }

    /// An output is often marked for the sake of one part, or of a value that it will have later.
    fn output(&mut self, spot: Spot, value: Value, marks: Marks) {
        self.part(
            Spot { standing: if marks.is_empty() { Standing::Unmarked } else { Standing::NearMark }, ..spot },
            &value,
        );
    }

    fn part(&mut self, spot: Spot, value: &Value) {
        let is_marked = value.marks.intersects(Marks::SECRET) || spot.is_marked();
        if let Some(text) = value.as_str() {
            let finding = judge(&spot, value, text, is_marked);
            if finding.is_some() {
                self.secrets.hide_span(value.origin);
                self.secrets.add_embedded(text);
                if !text.contains('\n') {
                    self.secrets.add_text(text);
                }
            }
            return self.found.extend(finding);
        }
        let is_block = value.is_open() || value.parts().any(Value::is_open);
        let is_written_out = value.is_wholly_known() && !value.deep_marks().contains(Marks::INEXACT);
        let standing = match is_marked {
            true if is_written_out && !is_block => Standing::InSensitive,
            true => Standing::NearMark,
            false => spot.standing,
        };
        // The keys of a sensitive map are part of the secret, and a function's arguments are no parts of its result.
        let has_address = (is_block || standing == Standing::Unmarked) && !value.marks.contains(Marks::UNSEEN);
        for (at, (name, part)) in named_parts(spot.name, value).enumerate() {
            let values = match value.as_entries().map(|entries| entries[at].0.as_str()) {
                // Parameter stores mark every value, whatever it is.
                Some("value") if is_declared_secret(value) == Some(false) => Default::default(),
                Some(key) => spot.values_at(key),
                None => spot.values.each_ref().map(|values| if is_marked { Vec::new() } else { values.clone() }),
            };
            let step = if has_address { value.step_to(at).to_string() } else { String::new() };
            self.part(
                Spot { rule: spot.rule.clone(), address: spot.address.clone() + &step, name, values, standing },
                part,
            );
        }
    }
}

/// Such as `blue`. Parameter stores mark these like any other value.
fn is_short_word(text: &str) -> bool {
    text.len() < 6 && text.bytes().all(|byte| byte.is_ascii_alphabetic())
}

fn judge(spot: &Spot, value: &Value, text: &str, is_marked: bool) -> Option<Finding> {
    let (name, embedded) = (spot.name, Embedded::of(text));
    if let Some(secret) = embedded.filter(|_| is_user_data(name)) {
        return Some(in_user_data(secret, value.origin, spot.address.clone()));
    }
    let is_literal = !value.marks.contains(Marks::INEXACT) && !text.trim().is_empty() && !is_user_data(name);
    let is_sensitive = match spot.standing {
        _ if is_marked && embedded.is_some() => true,
        _ if is_marked => {
            !is_public_name(name) && !is_stand_in(text) && (names_secret_itself(name) || !is_short_word(text))
        }
        Standing::InSensitive => reads_as_secret(name, text) || text.len() >= 8 && is_credential(name, text),
        Standing::NearMark => reads_as_secret(name, text),
        Standing::Unmarked => false,
    };
    let (certainty, message) = match embedded {
        _ if is_literal && is_sensitive && spot.rule == rule::DEFAULT => {
            (Certainty::Certain, "this variable is sensitive, but its default is there for anyone to read")
        }
        _ if is_literal && is_sensitive => (Certainty::Certain, "this sensitive value is written out in the source"),
        Some(Embedded::PrivateKey) => (Certainty::Certain, "a private key is written out in the source"),
        _ if is_literal && reads_as_secret(name, text) => {
            (Certainty::Likely, "going by its name this is a secret, and it is written out in the source")
        }
        Some(Embedded::Token) => {
            (Certainty::Likely, "going by its shape this holds a token, and it is written out in the source")
        }
        Some(Embedded::Password) => (Certainty::Likely, "this text seems to spell out a password or a token"),
        None => return None,
    };
    let help = match spot.rule {
        rule::DEFAULT => "remove the default and supply the value when planning; if it is a real secret, replace it",
        _ => "take it from a sensitive variable or a secret store; if it is a real secret, replace it",
    };
    Some(
        Finding::new(spot.rule.clone(), value.origin, message)
            .certainty(certainty)
            .address(spot.address.as_str())
            .help(help.to_string()),
    )
}
