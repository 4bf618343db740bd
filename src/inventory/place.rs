//! From a part of something in the inventory to the code that sets it. `module::place` then chooses the line.

use super::merged_tags::is_merged_tags;
use super::{Backing, DeclaredAt, Entity, FoundItem, Inventory, Kind, StoredValues, Wanted, find_item, symbols};
use crate::address::{Address, Addressed};
use crate::finding::Finding;
use crate::module::config::Item;
use crate::module::place::{self, Usage};
use crate::source::{Span, Tier};
use crate::syntax::{Attribute, Block};
use crate::value::{Path, PathStep, Value};

/// Where the source sets a part of a block. With no source, it is nowhere.
#[derive(Default)]
pub struct Argument<'a> {
    /// `None` if no argument sets it, or if we cannot tell which.
    pub attribute: Option<&'a Attribute>,
    /// The whole argument, or else the header of the nearest block around the part.
    code: Span,
    /// Where the part's value was written.
    pub(super) origin: Span,
    /// If it is in one of several nested blocks and we cannot tell which, its argument in each of those.
    candidates: Vec<&'a Attribute>,
}

impl<'a> Argument<'a> {
    /// The place for a finding about an argument whose value is blanked.
    pub fn name_or_header(&self) -> Span {
        match self.attribute {
            Some(attribute) => attribute.name.span,
            None => self.code,
        }
    }

    /// The argument, or every one that it may be.
    pub fn possible_attributes(&self) -> Vec<&'a Attribute> {
        match self.attribute {
            Some(attribute) => vec![attribute],
            None => self.candidates.clone(),
        }
    }
}

/// The resource that was last given a finding. It may get one for each of its elements, so it is decoded only once.
pub(super) struct PlacedResource {
    address: Address,
    attrs: Value,
}

impl<'a> Inventory<'a> {
    /// Gives a finding about a part of an entity its address and its lines.
    pub fn place(&self, finding: Finding, entity: &Entity, path: &Path) -> Finding {
        let address = address_of_part(entity, path);
        let address = if address.is_empty() { None } else { Some(address) };
        let Argument { attribute, code, origin, .. } = self.argument_of(entity, path);
        let usage = match attribute {
            Some(attribute) if entity.kind == Kind::Module => {
                Usage::Variable { argument: attribute.value.span, declaration: code }
            }
            _ => Usage::Argument(code),
        };
        place::point(Finding { address, ..finding }, usage, origin, self.source())
    }

    pub(super) fn argument_of(&self, entity: &Entity, path: &Path) -> Argument<'a> {
        let argument = match &entity.backing {
            Backing::Stored(values) => self.argument_of_stored(values, path),
            _ => self.argument_of_resource(entity, path),
        };
        argument.unwrap_or_default()
    }

    /// The argument that sets a part of a resource's instance, or a root output. `path` leads into `value`.
    /// If the instance's module is not on disk, this is the argument of that name in the call.
    pub fn argument_at(&self, instance: &Address, value: &Value, path: &Path) -> Argument<'a> {
        let Some((_, block)) = self.block_of(instance) else { return Argument::default() };
        if let Addressed::Output(_) = instance.addressed() {
            return follow_path(block, value, None, &Path(vec![PathStep::Attribute("value".into())]));
        }
        follow_path(block, value, self.written_attributes(instance), path)
    }

    fn block_of(&self, instance: &Address) -> Option<(FoundItem, &'a Block)> {
        let config = self.source()?.config();
        let found = match self.written_instance(instance) {
            Some(written) => FoundItem::Itself(written.node),
            None => find_item(config, instance)?,
        };
        Some((found, config.item(found.node()).block()?))
    }

    fn argument_of_resource(&self, entity: &Entity, path: &Path) -> Option<Argument<'a>> {
        let (found, block) = self.block_of(&entity.address)?;
        if let FoundItem::CallToMissingModule(_) = found {
            return Some(Argument { code: block.header(), ..Argument::default() });
        }
        let resource = match self.last_placed.take() {
            Some(last) if last.address == entity.address => last,
            _ => PlacedResource { address: entity.address.clone(), attrs: self.attrs(entity, &Wanted::All) },
        };
        let mut argument = follow_path(block, &resource.attrs, self.written_attributes(&entity.address), path);
        // No argument sets an attribute such as `tags_all`, but its parts are written somewhere.
        if argument.attribute.is_none() && path.0.first().is_some_and(is_merged_tags) {
            argument.origin = innermost_origin(&resource.attrs, path);
        }
        self.last_placed.set(Some(resource));
        Some(argument)
    }

    fn argument_of_stored(&self, values: &StoredValues, path: &Path) -> Option<Argument<'a>> {
        let attrs = &values.attrs;
        let origin = innermost_origin(attrs, path);
        let declaration = match values.declared_at {
            DeclaredAt::Nowhere => return None,
            DeclaredAt::Mock(header) => return Some(Argument { code: header, ..Argument::default() }),
            DeclaredAt::RootModule => match path.0.first()? {
                _ if origin.is_in(Tier::Input) => origin,
                PathStep::Attribute(name) => self.source()?.config().root().variable(name)?.block.header(),
                _ => return None,
            },
            DeclaredAt::Item(node) => match self.source()?.config().item(node) {
                Item::Variable(variable) => variable.block.header(),
                other => return Some(follow_path(other.block()?, attrs, Some(attrs), path)),
            },
        };
        Some(Argument { code: declaration, origin, ..Argument::default() })
    }
}

/// A part of a module is named as its variable. A part of anything else but a variable has no address of its own.
fn address_of_part(entity: &Entity, path: &Path) -> Address {
    match (entity.kind, &path.0[..]) {
        (Kind::Module, [_, ..]) => entity.address.join(format_args!("var{path}")),
        // The first step is `value` or `default`.
        (Kind::Variable, [_, rest @ ..]) => format!("{}{}", entity.address, Path(rest.to_vec())).into(),
        _ => entity.address.clone(),
    }
}

/// The origin of the last part along a path that has one.
fn innermost_origin(whole: &Value, path: &Path) -> Span {
    let mut origin = Span::NONE;
    for part in whole.along(path).skip(1) {
        origin = part.origin.or(origin);
    }
    origin
}

/// Follows a path through three things side by side: the block, the value that a rule saw, and the value that the
/// source gives the block.
fn follow_path<'a>(block: &'a Block, seen: &Value, mut written: Option<&Value>, path: &Path) -> Argument<'a> {
    let mut argument = Argument { code: block.header(), ..Argument::default() };
    // The blocks that the path so far may lead to.
    let mut blocks = vec![block];
    for (seen, step) in seen.along(path).zip(&path.0) {
        written = written.and_then(|written| written_part(written, seen, step));
        let origin = written.map_or(Span::NONE, |written| written.origin);
        if argument.attribute.is_some() {
            argument.origin = origin.or(argument.origin);
            continue;
        }
        match (step, &blocks[..]) {
            (PathStep::Attribute(name), [only]) => {
                let body = only.generated_body();
                if let Some(attribute) = body.attribute(name) {
                    argument.attribute = Some(attribute);
                    argument.code = attribute.name.span.to(attribute.value.span);
                    argument.origin = origin;
                } else {
                    blocks = body.blocks.iter().filter(|inner| inner.generated_kind() == name).collect();
                    argument.code = blocks.first().map_or(argument.code, |first| first.header());
                }
            }
            // A nested block's value has its header for an origin.
            (PathStep::Index(_), _) if let Some(&own) = blocks.iter().find(|inner| inner.header() == origin) => {
                blocks = vec![own];
                argument.code = origin;
            }
            (PathStep::Index(_), [_]) => {}
            _ => break,
        }
    }
    if blocks.len() > 1 {
        argument.candidates = attributes_named_by(block, path);
    }
    argument
}

/// The arguments that the names in a path lead to, in whichever of the repeated nested blocks.
fn attributes_named_by<'a>(outermost: &'a Block, path: &Path) -> Vec<&'a Attribute> {
    let mut attributes = Vec::new();
    let mut blocks = vec![outermost];
    for step in &path.0 {
        let (PathStep::Attribute(name) | PathStep::Key(name)) = step else { continue };
        for block in std::mem::take(&mut blocks) {
            let body = block.generated_body();
            attributes.extend(body.attribute(name));
            blocks.extend(body.blocks.iter().filter(|inner| inner.generated_kind() == name));
        }
    }
    attributes
}

/// The part of the written value that a step leads to in the value that a rule saw.
fn written_part<'v>(written: &'v Value, seen: &Value, step: &PathStep) -> Option<&'v Value> {
    match step {
        // Only a plan's values have no origin, and only a plan reorders.
        PathStep::Index(at) if seen.origin.is_none() => symbols::written_counterpart(seen, *at, written),
        PathStep::Index(_) => written.part(step),
        PathStep::Attribute(name) | PathStep::Key(name) => symbols::single_block(written).get(name),
    }
}
