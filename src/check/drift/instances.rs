//! Comparing the instances that the source makes with a plan's. Only this shows a change to a local or a dynamic block,
//! since a plan keeps the text of neither.

use rustc_hash::FxHashSet;

use super::Difference;
use crate::eval::references;
use crate::inventory::PlanFile;
use crate::module::config::Item;
use crate::module::walk::{BlockInstance, Evaluation};
use crate::plan::{Action, Mode};
use crate::schema::Subject;
use crate::value::{Marks, Type, Value};

/// A provider may reorder a list, so each element is sought among all. Longer lists are compared only by length.
const MOST_ELEMENTS: usize = 32;
/// A longer text may be a document that a provider has reformatted, or a digest that it keeps in a text's place.
const LONGEST_WORD: usize = 31;

pub fn difference(source: &Evaluation, file: &PlanFile) -> Option<Difference> {
    let config = source.config();
    let is_managed = |item: &Item| matches!(item, Item::Resource(resource) if resource.subject == Subject::Resource);
    let is_certain =
        |block: &&BlockInstance| is_managed(config.item(block.node)) && block.caveat.is_none() && !block.is_unexpanded;
    let certain: Vec<_> = source.blocks.iter().filter(is_certain).collect();
    missing(source, file, &certain)
        .or_else(|| surplus(source, file, &certain))
        .or_else(|| certain.iter().find_map(|instance| in_values(source, file, instance)))
}

/// Only a whole plan has to list every instance, and a plan to destroy lists only those that exist.
fn missing(source: &Evaluation, file: &PlanFile, certain: &[&BlockInstance]) -> Option<Difference> {
    if file.plan.complete != Some(true) || !file.plan.keeps_something() {
        return None;
    }
    let missing = certain.iter().find(|instance| file.change(&instance.address).is_none())?;
    Some((source.config().item(missing.node).header(), format!("{} is not in the plan", missing.address)))
}

/// An instance that the plan would make or change, of a resource whose instances in that module are all known.
fn surplus(source: &Evaluation, file: &PlanFile, certain: &[&BlockInstance]) -> Option<Difference> {
    let resource = |module: &str, ty: &str, name: &str| format!("{module} {ty}.{name}");
    let of_instance = |instance: &BlockInstance| {
        let key = source.config().item(instance.node).key();
        resource(&source.modules[instance.node.site][instance.module].address, &key.kind, &key.name)
    };
    let addresses: FxHashSet<&str> = source.blocks.iter().map(|instance| instance.address.as_str()).collect();
    let resources: FxHashSet<String> = certain.iter().map(|instance| of_instance(instance)).collect();
    let (change, resource) = (file.plan.resource_changes.iter())
        .filter(|change| {
            change.mode == Mode::Managed && matches!(change.change.action, Action::Create | Action::Update)
        })
        .filter(|change| !addresses.contains(&*change.address))
        .map(|change| (change, resource(change.module_address.as_deref().unwrap_or(""), &change.ty, &change.name)))
        .find(|(_, resource)| resources.contains(resource))?;
    let sibling = certain.iter().find(|instance| of_instance(instance) == resource)?;
    Some((source.config().item(sibling.node).header(), format!("{} is not in the source", &*change.address)))
}

/// Of an object that exists, a plan may keep any old value that the provider or `ignore_changes` deems as good. So there
/// only what changes is compared.
fn in_values(source: &Evaluation, file: &PlanFile, instance: &BlockInstance) -> Option<Difference> {
    let (block, change) = (source.config().item(instance.node).block().ok()?, &file.change(&instance.address)?.change);
    if change.action == Action::NoOp {
        return None;
    }
    let computed = block.body.attributes.iter().filter(|attribute| !references(&attribute.value).is_empty());
    let arguments = computed.map(|attribute| (attribute.name.text.as_str(), attribute.name.span));
    let blocks = block.body.blocks.iter().map(|inner| (inner.generated_kind().as_str(), inner.header()));
    let (names, spans): (Vec<_>, Vec<_>) = arguments.chain(blocks).unzip();
    let (before, after) = (change.before(Some(&names)).ok()?, change.after(Some(&names)).ok()?);
    let has_changed = |name: &str| {
        let (Some(written), Some(planned)) = (instance.attributes.get(name), after.get(name)) else { return false };
        let is_new = before.is_null() || planned.ty().is_primitive() && before.get(name) != Some(planned);
        is_new && differs(written, planned)
    };
    let (name, span) = names.iter().zip(spans).find(|(name, _)| has_changed(name))?;
    Some((span, format!("\"{name}\" of {} has another value in the plan", instance.address)))
}

/// Whether two values differ by more than a provider's conversions, defaults and tidying would explain.
fn differs(written: &Value, planned: &Value) -> bool {
    if written.marks.intersects(Marks::UNCERTAIN) {
        return false;
    }
    let is_full =
        |part: &Value| part.as_str().is_some_and(|text| !text.is_empty()) && !part.marks.intersects(Marks::UNCERTAIN);
    match (written.as_items(), planned.as_items(), written.as_entries(), planned.as_entries()) {
        (Some([block]), _, _, Some(_)) => differs(block, planned),
        (Some([]), ..) => false,
        (Some(ours), Some([]), ..) => ours.iter().any(|item| is_full(item) || item.parts().any(is_full)),
        (Some(ours), Some(theirs), ..) => {
            let is_absent = |item: &Value| theirs.iter().all(|other| differs(item, other));
            theirs.len() > ours.len() || ours.len() <= MOST_ELEMENTS && ours.iter().any(is_absent)
        }
        (_, _, Some(ours), Some(_)) => {
            ours.iter().any(|(key, part)| planned.get(key).map_or_else(|| is_full(part), |other| differs(part, other)))
        }
        _ => match (written.convert(&Type::String), planned.convert(&Type::String)) {
            (Ok(ours), Ok(theirs)) => ours.as_str().zip(theirs.as_str()).is_some_and(|(a, b)| texts_differ(a, b)),
            _ => false,
        },
    }
}

/// Providers change case and punctuation, lengthen a name to an id, and respell `all` as `-1` and `60m` as `1h`.
fn texts_differ(written: &str, planned: &str) -> bool {
    let is_number = |text: &str| text.bytes().all(|byte| matches!(byte, b'0'..=b'9' | b'.' | b'/'));
    let word = |text: &str| {
        let letters = || text.chars().filter(char::is_ascii_alphanumeric).collect::<String>().to_ascii_lowercase();
        (text.len() <= LONGEST_WORD && text.starts_with(|first: char| first.is_ascii_alphabetic())).then(letters)
    };
    match (word(written), word(planned)) {
        (Some(ours), Some(theirs)) => !ours.contains(&theirs) && !theirs.contains(&ours),
        _ if !is_number(written) || !is_number(planned) || written.is_empty() || planned.is_empty() => false,
        // A fraction may be rounded. An address may gain a prefix length, and a version a part.
        _ if written.contains('.') || planned.contains('.') => {
            written.matches('.').count() > 1 && !written.starts_with(planned) && !planned.starts_with(written)
        }
        _ => written.trim_start_matches('0') != planned.trim_start_matches('0'),
    }
}

#[cfg(test)]
mod tests {
    use super::texts_differ;

    #[test]
    fn a_providers_tidying_is_no_difference() {
        for (written, planned) in [
            ("West Europe", "westeurope"),
            ("example.org.", "example.org"),
            ("all", "-1"),
            ("6", "tcp"),
            ("60m", "1h0m0s"),
            ("8.0", "8.0.35"),
            ("0.33333333333333333333", "0.3333333333333333"),
            ("echo hello", "a94a8fe5ccb19ba61c4c0873d391e987982fbbd3"),
        ] {
            assert!(!texts_differ(written, planned), "{written}");
        }
        for (written, planned) in [("22", "2222"), ("true", "false"), ("dev", "prod"), ("10.0.0.0/8", "0.0.0.0/0")] {
            assert!(texts_differ(written, planned), "{written}");
        }
    }
}
