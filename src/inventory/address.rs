//! Reading addresses such as `module.a["x.y"].aws_vpc.b[0]`, whose keys may hold dots.

use crate::eval::Reference;
use crate::module::config::{Config, Key, Node, Space};
use crate::source::Str;
use crate::syntax::{self, Step};

/// The names in an address without its keys, each with the offset at which it starts.
fn words(address: &str) -> Vec<(Str, usize)> {
    let (expr, _) = syntax::parse_expression(address, 0);
    let Some(reference) = Reference::of(&expr) else { return Vec::new() };
    let names =
        reference.steps.iter().filter_map(|step| if let Step::Attribute(name) = step { Some(name) } else { None });
    std::iter::once((reference.name.clone(), 0))
        .chain(names.map(|name| (name.text.clone(), name.span.start as usize)))
        .collect()
}

/// The calls that lead to an address, each with the address of the module that makes it, and the names after them.
pub fn split(address: &str) -> (Vec<(Str, &str)>, Vec<Str>) {
    let words = words(address);
    let calls = words.chunks_exact(2).take_while(|pair| pair[0].0 == "module");
    let calls: Vec<_> =
        calls.map(|pair| (pair[1].0.clone(), address.get(..pair[0].1.saturating_sub(1)).unwrap_or(""))).collect();
    let rest = words[calls.len() * 2..].iter().map(|(word, _)| word.clone()).collect();
    (calls, rest)
}

/// The block that an address names. If its module is not on disk, the call to that module, and `false`.
pub fn find_item(config: &Config, address: &str) -> Option<(Node, bool)> {
    let (calls, rest) = split(address);
    let find = |site: usize, key: &Key| config.sites[site].module.find(key).map(|(item, _)| Node { site, item });
    let (mut site, mut call) = (0, None);
    for (name, _) in &calls {
        let node = *call.insert(find(site, &Key::new(Space::Call, name))?);
        let Some(child) = config.child_on_disk(node.site, node.item) else { return Some((node, false)) };
        site = child;
    }
    let typed = |space, kind: &Str, name: &Str| Key { space, kind: kind.clone(), name: name.clone() };
    let key = match &rest[..] {
        [] => return call.map(|call| (call, true)),
        [first, kind, name] if first == "data" => typed(Space::Data, kind, name),
        [first, kind, name] if first == "ephemeral" => typed(Space::Ephemeral, kind, name),
        [first, name, ..] if first == "var" => Key::new(Space::Variable, name),
        [first, name] if first == "output" => Key::new(Space::Output, name),
        [first, name] if first == "check" => Key::new(Space::Check, name),
        [first, kind, alias @ ..] if first == "provider" => {
            typed(Space::Provider, kind, &alias.first().cloned().unwrap_or_default())
        }
        [kind, name] => typed(Space::Resource, kind, name),
        _ => return None,
    };
    find(site, &key).map(|node| (node, true))
}
