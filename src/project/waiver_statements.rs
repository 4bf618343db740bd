//! Finding the `moved`, `removed` and `import` blocks that name an address, so that a comment on one can cover it.

use rustc_hash::FxHashMap;

use crate::address::Address;
use crate::module::config::StatementAddress;
use crate::source::Span;
use crate::syntax::Block;

#[derive(Default)]
pub struct StatementsByAddress {
    /// By the whole address that they name, without its keys.
    statements: FxHashMap<Address, Vec<Statement>>,
}

struct Statement {
    header: Span,
    /// How many module calls lead to the block's own module.
    depth: usize,
    /// What it names within that module, if it picks instances by keys that are written out.
    instance: Option<Address>,
}

impl StatementsByAddress {
    /// Adds a block of the module at this address.
    pub fn add(&mut self, module: &Address, block: &Block) {
        for name in ["from", "to"] {
            let Some(Ok(named)) = block.body.expr(name).map(StatementAddress::of) else { continue };
            let Some(without_keys) = named.evaluate(|_| Some(String::new())) else { continue };
            let instance = named.literal().filter(|literal| *literal != without_keys);
            let statement = Statement { header: block.header(), depth: module.calls().len(), instance };
            self.statements.entry(module.join(without_keys)).or_default().push(statement);
        }
    }

    /// The headers of the blocks that name this address, or something that it is an instance or a part of.
    pub fn headers_naming(&self, address: &Address) -> Vec<Span> {
        let mut headers = Vec::new();
        if self.statements.is_empty() {
            return headers;
        }
        for parent in address.without_keys().with_its_parents() {
            for statement in self.statements.get(parent).into_iter().flatten() {
                if statement.has_keys_of(address) {
                    headers.push(statement.header);
                }
            }
        }
        headers
    }
}

impl Statement {
    fn has_keys_of(&self, address: &Address) -> bool {
        let Some(instance) = &self.instance else { return true };
        let module_instance = Address::from(address.first_words(2 * self.depth));
        address.is_within(&module_instance.join(instance))
    }
}
