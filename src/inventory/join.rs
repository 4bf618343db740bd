//! Resources whose `id` is their name, so that a join works whichever of the two each side uses.

use super::{Inventory, Wanted, symbols};
use crate::value::{PathStep, Symbol, Value};

/// Each type, and the attribute that its `id` repeats.
const NAMED: [(&str, &str); 9] = [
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
    /// What a value is compared as in a join. For such a resource that is its name, or its id if it makes up the name.
    pub fn join_key(&self, value: &Value) -> Value {
        let mut key = value.clone();
        // One name may be taken from another, as the id of a bucket's policy is from the bucket's.
        for _ in 0..NAMED.len() {
            let Some(next) = key.comparable_symbol().and_then(|symbol| self.name_or_id(symbol)) else { break };
            let next = symbols::comparable(&next).within(&key);
            if next == key {
                break;
            }
            key = next;
        }
        key
    }

    fn name_or_id(&self, Symbol { instance, path, .. }: &Symbol) -> Option<Value> {
        let (_, attribute) = NAMED.into_iter().find(|(ty, _)| instance.first_name() == Some(ty))?;
        path.strip_prefix('.').filter(|step| ["id", attribute].contains(step))?;
        let wanted = Wanted::Only(vec![attribute.into()]);
        let attrs = match self.plan {
            Some(file) => self.planned_attrs(file.change(instance)?, &wanted),
            None => self.written_attrs(self.written_at(instance)?, &wanted),
        };
        let is_given = |name: &&Value| {
            name.as_str().is_some() || name.comparable_symbol().is_some_and(|symbol| symbol.instance != *instance)
        };
        let id = || symbols::standing_for(symbols::root(instance).then(PathStep::Attribute("id".into())));
        Some(attrs.get(attribute).filter(is_given).cloned().unwrap_or_else(id))
    }
}
