//! From a part of something in the inventory to the line that sets it.

use super::planned::is_constant;
use super::wiring::Position;
use super::{Backing, Entity, Home, Inventory, Kind, Wanted, find_item, symbols};
use crate::eval::references;
use crate::files::path;
use crate::finding::Finding;
use crate::module::config::{Item, Node};
use crate::source::{Span, Tier};
use crate::syntax::{Block, Expr};
use crate::value::{Path, PathStep, Value};

/// Where the source sets something.
#[derive(Default)]
struct Setting<'a> {
    /// The argument, or the nearest block around it that is written.
    code: Span,
    expr: Option<&'a Expr>,
    /// Where its value comes from.
    origin: Span,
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
        let Setting { code, origin, .. } = self.setting(entity, path);
        let file = self.plan.filter(|_| code.is_none()).map(|plan| plan.name.clone());
        let finding =
            Finding { span: code, file, address: Some(address).filter(|address| !address.is_empty()), ..finding };
        match origin {
            _ if origin.is_none() || code.is_none() || origin.contains(code) => finding,
            _ if code.contains(origin) => Finding { span: origin, ..finding },
            _ if origin.is_in(Tier::Input) || self.folder_of(origin) != self.folder_of(code) => {
                Finding { span: origin, ..finding }.related(code, "used here")
            }
            _ => finding.related(origin, "the value comes from here"),
        }
    }

    fn folder_of(&self, span: Span) -> Option<String> {
        let source = self.source?.setup.runtime.files.sources.find(span)?;
        Some(path::join(".", &format!("{}/..", source.name)))
    }

    /// Whether a part is written out, with no reference in it. `None` if we cannot see how it is written.
    pub fn is_literal(&self, entity: &Entity, path: &Path) -> Option<bool> {
        if self.is_mocked {
            return Some(self.attrs(entity, &Wanted::All).along(path).last()?.is_wholly_known());
        }
        if !self.has_source() {
            return self.is_constant_in_plan(entity, path);
        }
        let Setting { expr, origin, .. } = self.setting(entity, path);
        let part = expr.map(|expr| expr.walk().find(|part| part.span == origin).unwrap_or(expr));
        Some(part.is_some_and(|part| references(part).is_empty()))
    }

    fn is_constant_in_plan(&self, entity: &Entity, path: &Path) -> Option<bool> {
        let (_, block) = Position::of(self.plan?, &entity.address)?;
        let (mut body, mut steps) = (block.expressions, path.0.iter());
        while let Some(PathStep::Attribute(name)) = steps.next() {
            if let Some(expression) = body.attributes().ok()?.get(name) {
                // A function call on literals leaves no trace, and a collection's references may be for another part.
                return if is_constant(expression) {
                    Some(true)
                } else {
                    (!expression.references.is_empty() && steps.len() == 0).then_some(false)
                };
            }
            let blocks = body.blocks().ok()?.remove(name)?;
            body = *blocks.first().filter(|_| blocks.len() == 1)?;
            if let Some(PathStep::Index(_)) = steps.clone().next() {
                steps.next();
            }
        }
        None
    }

    fn setting(&self, entity: &Entity, path: &Path) -> Setting<'a> {
        let in_block = |node: Node, written: Option<&Value>| match self
            .source
            .map(|source| source.setup.config.item(node).block())
        {
            Some(Ok(block)) => setting_in(block, &self.attrs(entity, &Wanted::All), written, path),
            _ => Setting::default(),
        };
        let (ready, source) = match (&entity.backing, self.source) {
            (Backing::Ready(ready), source) => (ready, source),
            (_, None) => return Setting::default(),
            (_, Some(source)) => {
                return match (self.written_at(&entity.address), find_item(source.setup.config, &entity.address)) {
                    (Some(block), _) => in_block(block.node, Some(&block.attributes).filter(|_| !self.is_stale)),
                    (None, Some((node, true))) => in_block(node, None),
                    (None, Some((call, false))) => {
                        Setting { code: source.setup.config.item(call).header(), ..Setting::default() }
                    }
                    (None, None) => Setting::default(),
                };
            }
        };
        let origin = ready.attrs.along(path).skip(1).fold(Span::NONE, |outer, part| part.origin.or(outer));
        let declared = |item: &Item| Setting { code: item.header(), expr: None, origin };
        match (ready.home, source.map(|source| source.setup.config), path.0.first()) {
            (Home::At(code), ..) => Setting { code, ..Setting::default() },
            (Home::Item(node), Some(config), _) if entity.kind == Kind::Variable => declared(config.item(node)),
            (Home::Item(node), ..) => in_block(node, Some(&ready.attrs)),
            (Home::RootModule, Some(config), Some(PathStep::Attribute(name))) => Setting {
                code: config.root().variable(name).map_or(Span::NONE, |variable| variable.block.header()),
                expr: None,
                origin,
            },
            _ => Setting::default(),
        }
    }
}

/// Follows a path through the value that a rule saw, the value that the source gives, and the blocks, side by side.
fn setting_in<'a>(mut block: &'a Block, seen: &Value, mut written: Option<&Value>, path: &Path) -> Setting<'a> {
    let mut setting = Setting { code: block.header(), ..Setting::default() };
    for (seen, step) in seen.along(path).zip(&path.0) {
        written = written.and_then(|written| match step {
            PathStep::Index(_) if !seen.origin.is_none() => written.part(step),
            PathStep::Index(at) => symbols::counterpart(seen, *at, written),
            PathStep::Attribute(name) | PathStep::Key(name) => {
                written.as_items().and_then(|items| items.first()).unwrap_or(written).get(name)
            }
        });
        let body = block
            .body
            .blocks_of("content")
            .next()
            .filter(|_| block.kind.text == "dynamic")
            .map_or(&block.body, |content| &content.body);
        match step {
            _ if setting.expr.is_some() => {}
            PathStep::Attribute(name) if let Some(attribute) = body.attribute(name) => {
                setting = Setting {
                    code: attribute.name.span.to(attribute.value.span),
                    expr: Some(&attribute.value),
                    origin: Span::NONE,
                };
            }
            PathStep::Attribute(name) => {
                let mut alike = body.blocks.iter().filter(|inner| inner.generated_kind() == name);
                let (first, is_only) = (alike.next(), alike.next().is_none());
                setting.code = first.map_or(setting.code, Block::header);
                block = first.filter(|_| is_only).unwrap_or(block);
            }
            // A nested block's value has its header for an origin.
            _ => {
                if let Some(inner) =
                    body.blocks.iter().find(|inner| written.is_some_and(|written| written.origin == inner.header()))
                {
                    (block, setting.code) = (inner, inner.header());
                }
            }
        }
        if setting.expr.is_some() {
            setting.origin = written.map_or(setting.origin, |written| written.origin.or(setting.origin));
        }
    }
    setting
}
