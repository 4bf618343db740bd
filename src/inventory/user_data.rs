//! The scripts that machines boot with, and the secrets in them.

use memchr::memmem::Finder;
use rustc_hash::{FxHashMap, FxHashSet};

use super::printed::{visit_value, visit_written_resources};
use super::{Inventory, PlanFile, PrintedPart};
use crate::address::Address;
use crate::secrets::{Embedded, Walk};
use crate::source::{Span, Str};
use crate::value::Path;

/// Each may have `_base64` after it.
const NAMES: [&str; 6] =
    ["user_data", "user-data", "userdata", "custom_data", "metadata_startup_script", "startup-script"];

/// Each of the names ends with one of these.
const NAME_ENDINGS: [&str; 2] = ["data", "script"];

pub fn is_user_data(name: &str) -> bool {
    NAMES.contains(&name.strip_suffix("_base64").unwrap_or(name))
}

/// User data that holds a secret, in some instance of a resource.
pub struct UserDataSecret {
    /// The resource's address, without keys.
    pub block: Address,
    pub path: Path,
    pub kind: Embedded,
    /// The name of its argument, if there is a source.
    pub span: Span,
    /// The expressions that may give it its value.
    pub(super) value_spans: Vec<Span>,
}

impl Inventory<'_> {
    /// There is one for each place in a block, however many instances the block has.
    pub fn user_data_secrets(&self) -> &[UserDataSecret] {
        self.user_data_secrets.get_or_init(|| self.find_user_data_secrets())
    }

    fn find_user_data_secrets(&self) -> Vec<UserDataSecret> {
        let mut secrets = Vec::new();
        let mut known_places = FxHashSet::default();
        // Instances often share their user data.
        let mut kind_by_text = FxHashMap::<Str, Option<Embedded>>::default();
        self.visit_possible_user_data(&mut |&PrintedPart { instance, part, .. }| {
            if let Some(text) = part.value.as_str()
                && is_user_data(part.name)
                && let Some(kind) = *kind_by_text.entry(text.clone()).or_insert_with(|| Embedded::of(text))
            {
                let block = instance.without_keys();
                let path = part.path();
                if known_places.insert(format!("{block}{path}")) {
                    let argument = self.argument_at(instance, part.whole, &path);
                    secrets.push(UserDataSecret {
                        block,
                        path,
                        kind,
                        span: argument.name_or_header(),
                        value_spans: argument.possible_attributes().iter().map(|it| it.value.span).collect(),
                    });
                }
            }
        });
        secrets
    }

    fn visit_possible_user_data(&self, visitor: &mut dyn FnMut(&PrintedPart)) {
        if let Some(file) = self.plan() {
            visit_planned_user_data(file, visitor);
        } else if let Some(source) = self.source() {
            visit_written_resources(source, visitor);
        }
    }
}

/// It decodes only the attributes that are user data, or have some inside.
fn visit_planned_user_data(file: &PlanFile, visitor: &mut dyn FnMut(&PrintedPart)) {
    let search = JsonSearch { endings: NAME_ENDINGS.map(Finder::new) };
    for resource in &file.plan.resource_changes {
        if !search.has_user_data(resource.change.after_text()) {
            continue;
        }
        let decoded = resource.change.after_where(&|name, json| is_user_data(name) || search.has_user_data(json));
        if let Some(attributes) = file.or_record_error(decoded) {
            visit_value(&resource.address, &attributes, &mut Walk::default(), visitor);
        }
    }
}

struct JsonSearch {
    endings: [Finder<'static>; 2],
}

impl JsonSearch {
    /// True if the JSON gives a string to one of the names of user data.
    fn has_user_data(&self, json: &str) -> bool {
        for ending in &self.endings {
            for at in ending.find_iter(json.as_bytes()) {
                let (up_to_name_end, rest) = json.split_at(at + ending.needle().len());
                if is_key_end_before_string(rest) && NAMES.iter().any(|name| up_to_name_end.ends_with(name)) {
                    return true;
                }
            }
        }
        false
    }
}

/// True if the JSON starts with `":"` or `_base64":"`, with any spaces between.
fn is_key_end_before_string(json: &str) -> bool {
    let mut rest = json.strip_prefix("_base64").unwrap_or(json);
    for expected in ['"', ':', '"'] {
        let Some(after) = rest.trim_ascii_start().strip_prefix(expected) else { return false };
        rest = after;
    }
    true
}
