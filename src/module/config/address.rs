//! The addresses in `moved`, `removed` and `import` blocks, and what can be said of those blocks from their text.

use rustc_hash::FxHashMap;

use super::declarations::Declaring;
use super::{Key, Space};
use crate::eval::Reference;
use crate::source::{Fault, Span, Str};
use crate::syntax::{Block, Expr, ExprKind, Step};
use crate::value::PathStep;

/// Some module calls, one inside the other, and perhaps a resource at the end. Each may have an instance's key.
pub struct Address<'a> {
    pub parts: Vec<(Key, Option<&'a Expr>)>,
    pub span: Span,
}

impl<'a> Address<'a> {
    pub fn of(expr: &'a Expr) -> Result<Address<'a>, Fault> {
        let help = "write it without quotes, as in aws_vpc.main or module.network[0]";
        let parts = Reference::of(expr).and_then(parts);
        let parts = parts.ok_or_else(|| Fault::new(expr.span, "this is not an address").help(help.to_string()))?;
        Ok(Address { parts, span: expr.span })
    }

    pub fn space(&self) -> Option<Space> {
        self.parts.last().map(|(key, _)| key.space)
    }

    pub fn names_an_instance(&self) -> bool {
        self.parts.last().is_some_and(|(_, key)| key.is_some())
    }

    /// As a plan would write it, given how to write each instance's key.
    pub fn text(&self, mut index: impl FnMut(&Expr) -> Option<String>) -> Option<String> {
        let parts =
            self.parts.iter().map(|(name, key)| Some(format!("{name}{}", key.map_or(Some("".into()), &mut index)?)));
        Some(parts.collect::<Option<Vec<_>>>()?.join("."))
    }

    /// `None` if a key is computed.
    pub fn literal(&self) -> Option<String> {
        self.text(|key| match &key.kind {
            ExprKind::Number(index) => Some(format!("[{index}]")),
            ExprKind::String(key) => Some(PathStep::Key(key.clone()).to_string()),
            _ => None,
        })
    }
}

fn parts(reference: Reference<'_>) -> Option<Vec<(Key, Option<&Expr>)>> {
    let word =
        |step: Option<&Step>| if let Some(Step::Attribute(name)) = step { Some(name.text.clone()) } else { None };
    let (mut steps, mut first, mut parts) = (reference.steps.iter().peekable(), reference.name.clone(), Vec::new());
    loop {
        let (space, kind) = match first.as_str() {
            "module" => (Space::Call, Str::default()),
            "data" => (Space::Data, word(steps.next())?),
            "resource" => (Space::Resource, word(steps.next())?),
            _ => (Space::Resource, first),
        };
        let name = word(steps.next())?;
        let index = steps.next_if(|step| matches!(step, Step::Index(_)));
        parts.push((Key { space, kind, name }, if let Some(Step::Index(key)) = index { Some(key) } else { None }));
        match steps.next() {
            None => return Some(parts),
            next => first = word(next).filter(|_| space == Space::Call)?,
        }
    }
}

impl Declaring<'_> {
    pub fn statements(&mut self, statements: &[Block]) {
        let (mut moves, mut sources, mut imports) = (FxHashMap::default(), FxHashMap::default(), FxHashMap::default());
        for block in statements {
            let [from, to] = ["from", "to"].map(|name| self.address(block, name));
            let [old, new] = [&from, &to].map(|address| address.as_ref().and_then(Address::literal));
            let is_call = |address: &Option<Address>| address.as_ref().and_then(Address::space) == Some(Space::Call);
            let problem = match (block.kind.text.as_str(), old, new) {
                ("moved", Some(old), Some(new)) => {
                    let differs =
                        |earlier: Option<String>, now: &String| earlier.is_some_and(|earlier| earlier != *now);
                    if is_call(&from) != is_call(&to) {
                        "a resource can move only to a resource, and a module to a module".into()
                    } else if differs(moves.insert(old.clone(), new.clone()), &new) {
                        format!("{old} is moved to two places")
                    } else if differs(sources.insert(new.clone(), old.clone()), &old) {
                        format!("two things are moved to {new}")
                    } else if std::iter::successors(Some(&new), |at| moves.get(*at))
                        .take(moves.len())
                        .any(|at| *at == old)
                    {
                        format!("this moves {old} back to where it was")
                    } else {
                        continue;
                    }
                }
                ("import", ..) if is_call(&to) => "only a resource can be imported".into(),
                ("import", ..) if block.body.expr("id").is_some() == block.body.expr("identity").is_some() => {
                    "an import block needs either \"id\" or \"identity\"".into()
                }
                ("import", _, Some(new)) if !block.is_repeated() && imports.insert(new.clone(), ()).is_some() => {
                    format!("{new} is imported twice")
                }
                _ => continue,
            };
            self.refuse(block.header(), problem);
        }
    }

    fn address<'b>(&mut self, block: &'b Block, name: &str) -> Option<Address<'b>> {
        let address = self.keep(Address::of(block.body.expr(name)?).map_err(|fault| vec![fault]))?;
        let problem = match block.kind.text.as_str() {
            "moved" if address.literal().is_none() => "the keys in a moved block must be written out",
            "removed" if address.parts.iter().any(|(_, key)| key.is_some()) => {
                "a removed block names a whole resource or module, not one instance"
            }
            "removed" | "import" if address.space() == Some(Space::Data) => "this cannot be a data source",
            _ => return Some(address),
        };
        self.refuse(address.span, problem.into());
        None
    }
}
