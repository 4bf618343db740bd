//! What can be wrong with `moved`, `removed` and `import` blocks, going by their text alone.

use rustc_hash::{FxHashMap, FxHashSet};

use super::checker::DeclarationChecker;
use super::{Space, StatementAddress};
use crate::address::Address;
use crate::syntax::Block;

pub fn check(statements: &[Block], checker: &mut DeclarationChecker) {
    let mut earlier = EarlierStatements::default();
    for block in statements {
        let from = checked_address(block, "from", checker);
        let to = checked_address(block, "to", checker);
        let problem = match (block.kind.text.as_str(), &from, &to) {
            ("moved", Some(from), Some(to)) => earlier.add_move(from, to),
            ("import", ..) => earlier.add_import(block, to.as_ref()),
            _ => None,
        };
        if let Some(problem) = problem {
            checker.refuse(block.header(), problem);
        }
    }
}

/// The address in an argument, unless it is missing or is refused.
fn checked_address<'b>(block: &'b Block, name: &str, checker: &mut DeclarationChecker) -> Option<StatementAddress<'b>> {
    let address = checker.or_report(StatementAddress::of(block.body.expr(name)?))?;
    let problem = match block.kind.text.as_str() {
        "moved" if address.literal().is_none() => "the keys in a moved block must be written out",
        "removed" if address.parts.iter().any(|part| part.instance_key.is_some()) => {
            "a removed block names a whole resource or module, not one instance"
        }
        "removed" | "import" if address.names_a(Space::Data) => "this cannot be a data source",
        _ => return Some(address),
    };
    checker.refuse(address.span, problem);
    None
}

/// What the blocks so far have moved and imported. Each method adds one more, and says what is wrong with it.
#[derive(Default)]
struct EarlierStatements {
    new_by_old: FxHashMap<Address, Address>,
    old_by_new: FxHashMap<Address, Address>,
    imported: FxHashSet<Address>,
}

impl EarlierStatements {
    fn add_move(&mut self, from: &StatementAddress, to: &StatementAddress) -> Option<String> {
        if from.names_a(Space::Call) != to.names_a(Space::Call) {
            return Some("a resource can move only to a resource, and a module to a module".into());
        }
        let old = from.literal()?;
        let new = to.literal()?;
        if self.new_by_old.insert(old.clone(), new.clone()).is_some_and(|other_new| other_new != new) {
            return Some(format!("{old} is moved to two places"));
        }
        if self.old_by_new.insert(new.clone(), old.clone()).is_some_and(|other_old| other_old != old) {
            return Some(format!("two things are moved to {new}"));
        }
        if self.moves_lead(&new, &old) {
            return Some(format!("this moves {old} back to where it was"));
        }
        None
    }

    /// True if following the moves from `start` comes to `goal`.
    fn moves_lead(&self, start: &Address, goal: &Address) -> bool {
        let mut current = start;
        // The moves may hold a circle, so the number of steps is bounded.
        for _ in 0..self.new_by_old.len() {
            if current == goal {
                return true;
            }
            let Some(next) = self.new_by_old.get(current) else { break };
            current = next;
        }
        false
    }

    fn add_import(&mut self, block: &Block, to: Option<&StatementAddress>) -> Option<String> {
        if to.is_some_and(|to| to.names_a(Space::Call)) {
            return Some("only a resource can be imported".into());
        }
        if block.body.expr("id").is_some() == block.body.expr("identity").is_some() {
            return Some("an import block needs either \"id\" or \"identity\"".into());
        }
        let target = to?.literal()?;
        if !block.is_repeated() && !self.imported.insert(target.clone()) {
            return Some(format!("{target} is imported twice"));
        }
        None
    }
}
