//! From a part of something in the inventory to the line that sets it.

use super::{Backing, Entity, Home, Inventory, Kind, Ready, Wanted, find_item, symbols};
use crate::finding::Finding;
use crate::module::config::Item;
use crate::module::place::{self, Usage};
use crate::source::{Span, Tier};
use crate::syntax::{Block, Body, Expr};
use crate::value::{Path, PathStep, Value};

/// Where the source sets something.
#[derive(Default)]
pub struct Setting<'a> {
    /// The argument, or the nearest block around it that is written.
    code: Span,
    pub expr: Option<&'a Expr>,
    /// Where its value comes from.
    pub origin: Span,
}

impl<'a> Inventory<'a> {
    /// Gives a finding about a part of something its address and its lines.
    pub fn place(&self, finding: Finding, entity: &Entity, path: &Path) -> Finding {
        let address = match (entity.kind, &path.0[..]) {
            (Kind::Module, [_, ..]) if entity.address.is_empty() => format!("var{path}"),
            (Kind::Module, [_, ..]) => format!("{}.var{path}", entity.address),
            (Kind::Variable, [_, rest @ ..]) => format!("{}{}", entity.address, Path(rest.to_vec())),
            _ => entity.address.to_string(),
        };
        let address = if address.is_empty() { None } else { Some(address.into()) };
        let Setting { code, expr, origin } = self.setting(entity, path);
        let usage = match expr {
            Some(argument) if entity.kind == Kind::Module => {
                Usage::Variable { argument: argument.span, declaration: code }
            }
            _ => Usage::Argument(code),
        };
        place::point(Finding { address, ..finding }, usage, origin, self.source)
    }

    pub(super) fn setting(&self, entity: &Entity, path: &Path) -> Setting<'a> {
        match &entity.backing {
            Backing::Ready(ready) => self.setting_at_home(ready, path),
            _ => self.setting_in_resource(entity, path),
        }
        .unwrap_or_default()
    }

    fn setting_in_resource(&self, entity: &Entity, path: &Path) -> Option<Setting<'a>> {
        let config = self.source?.config();
        let instance = self.written_at(&entity.address);
        let (node, is_on_disk) = instance.map(|at| (at.node, true)).or_else(|| find_item(config, &entity.address))?;
        let block = config.item(node).block()?;
        let written = instance.map(|instance| &instance.attributes).filter(|_| !self.is_stale);
        let path = if is_on_disk { path } else { &Path::default() };
        let kept = self.last_placed.take().filter(|(address, _)| *address == entity.address);
        let (address, attrs) = kept.unwrap_or_else(|| (entity.address.clone(), self.attrs(entity, &Wanted::All)));
        let setting = setting_in(block, &attrs, written, path);
        self.last_placed.set(Some((address, attrs)));
        Some(setting)
    }

    fn setting_at_home(&self, Ready { attrs, home, .. }: &Ready, path: &Path) -> Option<Setting<'a>> {
        let config = || Some(self.source?.config());
        let origin = attrs.along(path).skip(1).fold(Span::NONE, |outer, part| part.origin.or(outer));
        let declaration = match (*home, path.0.first()) {
            (Home::At(code), _) => return Some(Setting { code, ..Setting::default() }),
            (Home::RootModule, Some(_)) if origin.is_in(Tier::Input) => origin,
            (Home::RootModule, Some(PathStep::Attribute(name))) => config()?.root().variable(name)?.block.header(),
            (Home::RootModule | Home::Nowhere, _) => return None,
            (Home::Item(node), _) => match config()?.item(node) {
                variable @ Item::Variable(_) => variable.header(),
                other => return Some(setting_in(other.block()?, attrs, Some(attrs), path)),
            },
        };
        Some(Setting { code: declaration, expr: None, origin })
    }
}

/// Follows a path through the value that a rule saw, the value that the source gives, and the blocks, side by side.
fn setting_in<'a>(block: &'a Block, seen: &Value, mut written: Option<&Value>, path: &Path) -> Setting<'a> {
    let mut setting = Setting { code: block.header(), ..Setting::default() };
    // Those that the path so far may lead to.
    let mut blocks = vec![block];
    for (seen, step) in seen.along(path).zip(&path.0) {
        written = written.and_then(|written| written_part(written, seen, step));
        let origin = written.map_or(Span::NONE, |written| written.origin);
        match (step, &blocks[..]) {
            _ if setting.expr.is_some() => setting.origin = origin.or(setting.origin),
            (PathStep::Attribute(name), [only]) if let Some(attribute) = content(only).attribute(name) => {
                let expr = &attribute.value;
                setting = Setting { code: attribute.name.span.to(expr.span), expr: Some(expr), origin };
            }
            (PathStep::Attribute(name), [only]) => {
                blocks = content(only).blocks.iter().filter(|inner| inner.generated_kind() == name).collect();
                setting.code = blocks.first().map_or(setting.code, |first| first.header());
            }
            // A nested block's value has its header for an origin.
            (PathStep::Index(_), _) if let Some(&own) = blocks.iter().find(|inner| inner.header() == origin) => {
                (blocks, setting.code) = (vec![own], origin);
            }
            (PathStep::Index(_), [_]) => {}
            _ => break,
        }
    }
    setting
}

fn written_part<'v>(written: &'v Value, seen: &Value, step: &PathStep) -> Option<&'v Value> {
    match step {
        // Only a plan's values have no origin, and only a plan reorders.
        PathStep::Index(at) if seen.origin.is_none() => symbols::counterpart(seen, *at, written),
        PathStep::Index(_) => written.part(step),
        PathStep::Attribute(name) | PathStep::Key(name) => symbols::single_block(written).get(name),
    }
}

fn content(block: &Block) -> &Body {
    let content = block.body.blocks_of("content").next().filter(|_| block.kind.text == "dynamic");
    &content.unwrap_or(block).body
}
