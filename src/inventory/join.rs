//! Resources whose `id` is their name, so that a join works whichever of the two each side uses.

use super::{Inventory, Wanted, symbols};
use crate::value::{Address, PathStep, Symbol, Value};

/// Each type, and the attribute that its `id` repeats.
const NAMED: [(&str, &str); 4] =
    [("aws_s3_bucket", "bucket"), ("aws_iam_group", "name"), ("aws_iam_role", "name"), ("aws_iam_user", "name")];

impl Inventory<'_> {
    /// What a value is compared as in a join. For such a resource that is its name, or its id if it makes up the name.
    pub fn join_key(&self, value: &Value) -> Value {
        let key = value.comparable_symbol().and_then(|symbol| self.name_or_id(symbol));
        key.map_or_else(|| value.clone(), |key| symbols::comparable(&key).within(value))
    }

    fn name_or_id(&self, Symbol { instance, path, .. }: &Symbol) -> Option<Value> {
        // The first test spares parsing most addresses.
        let is_of = |ty: &str| instance.contains(ty) && Address::parse(instance).first_name() == Some(ty);
        let (_, attribute) = NAMED.into_iter().find(|(ty, _)| is_of(ty))?;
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
