//! Resources whose `id` is their name, so that a join works whichever of the two each side uses.

use super::{Inventory, Wanted, symbols};
use crate::address::Address;
use crate::value::{PathStep, Symbol, Value};

/// Each type, and the attribute that its `id` repeats.
const NAME_ATTRIBUTES: [(&str, &str); 9] = [
    ("aws_iam_group", "name"),
    ("aws_iam_role", "name"),
    ("aws_iam_user", "name"),
    ("aws_s3_bucket", "bucket"),
    ("aws_s3_bucket_ownership_controls", "bucket"),
    ("aws_s3_bucket_policy", "bucket"),
    ("aws_s3_bucket_public_access_block", "bucket"),
    ("aws_s3_bucket_server_side_encryption_configuration", "bucket"),
    ("aws_s3_bucket_versioning", "bucket"),
];

impl Inventory<'_> {
    /// What a value is compared as in a join. The id and the name of such a resource both give its name, or its id
    /// if the provider makes up the name.
    pub fn join_key(&self, value: &Value) -> Value {
        let mut key = value.clone();
        // One name may be taken from another, as the id of a bucket's policy is from the bucket's.
        for _ in 0..NAME_ATTRIBUTES.len() {
            let Some(next) = key.comparable_symbol().and_then(|symbol| self.name_or_id(symbol)) else { break };
            let next = symbols::comparable(&next).within(&key);
            if next == key {
                break;
            }
            key = next;
        }
        key
    }

    /// `None` unless the symbol is the id or the name of such a resource.
    fn name_or_id(&self, symbol: &Symbol) -> Option<Value> {
        let instance = &symbol.instance;
        let (_, name_attribute) = NAME_ATTRIBUTES.into_iter().find(|(ty, _)| instance.first_name() == Some(ty))?;
        let attribute = symbol.path.strip_prefix('.')?;
        if attribute != "id" && attribute != name_attribute {
            return None;
        }
        let wanted = Wanted::Only(vec![name_attribute.into()]);
        let attrs = match self.plan() {
            Some(file) => self.planned_attrs(file.change(instance)?, &wanted),
            None => self.written_attrs(self.written_instance(instance)?, &wanted),
        };
        match attrs.get(name_attribute) {
            Some(name) if is_given(name, instance) => Some(name.clone()),
            _ => Some(symbols::unknown_for(symbols::of_instance(instance).then(PathStep::Attribute("id".into())))),
        }
    }
}

/// True if an instance's name is known, or is taken from another instance.
fn is_given(name: &Value, instance: &Address) -> bool {
    name.as_str().is_some() || name.comparable_symbol().is_some_and(|symbol| symbol.instance != *instance)
}
