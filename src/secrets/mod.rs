//! What is secret in a run, and the only way to turn users' text into text that may be shown.
//!
//! A run first collects its secrets into a `Secrets` (`collect`). Whatever is shown then goes through it: a message
//! (`clean_text`), a value (`clean_value`), some lines of source (`redactor`) or a whole file (`whole_files`).
//! `conceal` decides which parts of a value are secret. The other files recognise a secret by its name or its text.

mod blanked_file;
mod clean_text;
mod clean_value;
mod collect;
mod conceal;
mod copies;
mod embedded;
mod encoded;
mod in_source;
mod invocation;
mod lists;
mod names;
mod parts;
mod redactor;
mod texts;
mod visible_names;
mod walk;
mod whole_files;
mod words;

use std::cell::RefCell;
use std::ops::Deref;

use rustc_hash::FxHashSet;
use serde::Serialize;

use crate::source::{Span, Str};
pub use blanked_file::Excerpt;
pub use clean_value::{CleanPart, CleanValue};
pub use conceal::{Declaration, conceal, conceal_every_part, conceal_from_policy, conceal_in_block, is_named_secret};
use copies::Copies;
pub use embedded::Embedded;
use embedded::Found;
pub use lists::List;
pub use names::{SECRET_ENDINGS, is_public_name, is_secret_name, may_name_secret, names_secret_itself};
pub use parts::{is_declared_secret, name_of_block, named_parts};
pub use redactor::{Place, Redactor};
pub use texts::{is_credential, is_stand_in, may_be_credential, reads_as_secret};
use visible_names::VisibleNames;
pub use walk::{Part, Walk};

/// What is shown in place of a secret.
pub const HIDDEN: &str = "(sensitive)";

/// Text with its secrets hidden. Only this module can make one.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Clean(String);

impl Clean {
    /// A path, an environment's name or a rule's id. These come from the project's layout and never from a value, and
    /// programs rely on them, so they are never changed.
    pub fn of_name(name: &str) -> Clean {
        Clean(name.into())
    }
}

impl Deref for Clean {
    type Target = str;

    fn deref(&self) -> &str {
        &self.0
    }
}

/// The secrets that a run has met so far.
#[derive(Clone, Default)]
pub struct Secrets {
    /// The texts that are hidden wherever they appear.
    copies: Copies,
    /// Those of them that are marked sensitive and could be nothing but a secret, also in a plan's JSON spelling.
    credentials: Copies,
    /// The places in source that are blanked, whatever they hold.
    hidden_spans: FxHashSet<Span>,
    /// Where the strings and numbers were written that go to an argument which a provider calls sensitive. They have no
    /// mark on their way there.
    sensitive_origins: FxHashSet<Span>,
    /// The names of the variables whose values are blanked in source.
    hidden_variables: FxHashSet<Str>,
    visible_names: VisibleNames,
    /// Remembers the large values that have been added, so that each is searched once.
    walk: Walk,
    /// Set by `trust_text`.
    trusts_text: bool,
    /// A cache of short texts that hold no secret. The same keys, rules and messages come again and again.
    harmless_texts: RefCell<FxHashSet<Str>>,
}

impl Secrets {
    /// For results of an expression that the user has just typed. From now on a URL or a script is shown as it is,
    /// unless it holds a copy of a secret or a token of a known shape.
    pub fn trust_text(&mut self) {
        self.trusts_text = true;
    }

    /// Keeps a path, an environment's name or a rule's id whole in messages.
    pub fn keep_name_visible(&mut self, name: &str) {
        self.visible_names.add(name);
    }

    /// Call this before going on to other sources, in which the same spans and names mean other things.
    pub fn forget_places(&mut self) {
        self.hidden_spans.clear();
        self.sensitive_origins.clear();
        self.hidden_variables.clear();
    }

    /// Adds all the secrets that another has collected.
    pub fn absorb(&mut self, other: Secrets) {
        self.harmless_texts.take();
        self.copies.absorb(other.copies);
        self.credentials.absorb(other.credentials);
        self.hidden_spans.extend(other.hidden_spans);
        self.sensitive_origins.extend(other.sensitive_origins);
        self.hidden_variables.extend(other.hidden_variables);
    }

    fn embedded_in(&self, text: &[u8]) -> Vec<Found> {
        if self.trusts_text { embedded::find_by_shape(text) } else { embedded::find(text) }
    }
}

#[cfg(test)]
mod tests;
