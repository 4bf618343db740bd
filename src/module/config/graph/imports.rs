//! The edges that `import` blocks add. A resource comes after all that its imports refer to.

use super::connect::Connector;
use crate::eval::{Reference, references};
use crate::finding::Finding;
use crate::module::config::{Config, Item, Node, ProviderReference, ROOT_SITE, StatementAddress, Target};
use crate::rules::terraform;
use crate::syntax::Block;

impl Connector<'_> {
    /// It returns the findings that hold only in some releases.
    pub fn connect_imports(&mut self) -> Vec<Finding> {
        let config = self.config;
        let mut findings_of_some_releases = Vec::new();
        for import in imports(config) {
            let Some(target) = target_of(config, import) else { continue };
            self.findings.extend(other_provider(config, import, target));
            for argument in ["for_each", "id", "identity"] {
                for reference in import.body.expr(argument).into_iter().flat_map(references) {
                    // The walk reports a reference that names nothing.
                    let Ok((Target::Item(key), _)) = Target::of(reference) else { continue };
                    let Some(named) = config.find(ROOT_SITE, &key) else { continue };
                    // In `id` and `for_each`, Terraform compares only the type and the name, whatever the module.
                    let is_namesake = argument != "identity" && key == config.item(target).key();
                    if named == target && (argument == "identity" || !import.is_repeated()) {
                        self.findings.push(reference_to_target(config, target, named, reference));
                    } else if is_namesake {
                        findings_of_some_releases.push(reference_to_target(config, target, named, reference));
                    } else {
                        self.connect_import_reference(target, named, reference);
                    }
                }
            }
        }
        findings_of_some_releases
    }

    fn connect_import_reference(&mut self, target: Node, dependency: Node, reference: Reference) {
        let config = self.config;
        self.edges.add(target, dependency);
        if let Item::Call(_) = config.item(dependency)
            && let Some(within_call) = self.dependency_within_call(dependency, reference)
        {
            self.edges.add(target, within_call);
        }
    }
}

/// `None` if the resource is not declared, or is in a module that is not on disk.
fn target_of(config: &Config, import: &Block) -> Option<Node> {
    let address = StatementAddress::of(import.body.expr("to")?).ok()?;
    let (resource, calls) = address.parts.split_last()?;
    let mut site = ROOT_SITE;
    for call in calls {
        site = config.child_on_disk(site, config.find(site, &call.key)?.item)?;
    }
    let target = config.find(site, &resource.key)?;
    if let Item::Resource(_) = config.item(target) { Some(target) } else { None }
}

fn reference_to_target(config: &Config, target: Node, named: Node, reference: Reference) -> Finding {
    let message = format!("an import into {} cannot refer to {}", config.address(target), config.address(named));
    let help = if named == target {
        "take the value from a variable or a local, which the resource can use too"
    } else {
        "Terraform mistakes it for the target, which has the same type and name; read it through a local"
    };
    Finding::new(terraform::REFERENCE, reference.span, message).help(help.to_string())
}

/// An import's own `provider` is for generating a resource's block. Once there is one, they must say the same.
fn other_provider(config: &Config, import: &Block, target: Node) -> Option<Finding> {
    let of_import = ProviderReference::of(import.body.expr("provider")?)?;
    let resource = config.item(target).block()?;
    let of_resource = resource.body.expr("provider").and_then(ProviderReference::of);
    if of_resource.is_some_and(|of_resource| of_resource.is_same_as(&of_import)) {
        return None;
    }
    let message = "an import can name a provider only if its resource's block names the same one";
    let finding =
        Finding::new(terraform::DECLARATION, of_import.span, message).related(resource.header(), "declared here");
    Some(finding.help("leave provider out of the import".to_string()))
}

/// Adds to the finding of a cycle the imports into its members, since one of them may be what closes it.
pub fn with_imports_into(config: &Config, members: &[Node], mut finding: Finding) -> Finding {
    for import in imports(config) {
        if target_of(config, import).is_some_and(|target| members.contains(&target)) {
            finding = finding.related(import.header(), "its resource depends on what this refers to");
        }
    }
    finding
}

fn imports(config: &Config) -> impl Iterator<Item = &Block> {
    config.root().statements.iter().filter(|block| block.kind.text == "import")
}
