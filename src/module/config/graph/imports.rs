//! The edges that `import` blocks add. A resource comes after all that its imports refer to.

use super::connect::Connector;
use crate::eval::{Reference, references};
use crate::finding::Finding;
use crate::module::config::{Config, Item, Node, ROOT_SITE, StatementAddress, Target};
use crate::rules::terraform;
use crate::syntax::Block;

impl Connector<'_> {
    pub fn connect_imports(&mut self) {
        let config = self.config;
        for import in config.root().statements.iter().filter(|block| block.kind.text == "import") {
            let Some(target) = target_of(config, import) else { continue };
            for argument in ["for_each", "id", "identity"] {
                let Some(expr) = import.body.expr(argument) else { continue };
                for reference in references(expr) {
                    self.connect_import_reference(target, argument, reference);
                }
            }
        }
    }

    /// The walk reports a reference that names nothing.
    fn connect_import_reference(&mut self, target: Node, argument: &str, reference: Reference) {
        let config = self.config;
        let Ok((Target::Item(key), _)) = Target::of(reference) else { return };
        let Some(dependency) = config.find(ROOT_SITE, &key) else { return };
        // In `id` and `for_each`, Terraform compares only the type and the name, whatever module the target is in.
        let is_namesake = argument != "identity" && key == config.item(target).key();
        if dependency == target || is_namesake {
            self.findings.push(reference_to_target(config, target, dependency, reference));
            return;
        }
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
