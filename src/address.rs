//! Addresses such as `module.a["x.y"].aws_vpc.b[0]`, whose keys may hold dots, brackets and quotes.
//!
//! This is the only code that takes an address's text apart. Everything else asks an `Address`.

use std::borrow::Borrow;
use std::cell::OnceCell;
use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::ops::Deref;
use std::rc::Rc;

use serde::{Deserialize, Deserializer};

use crate::source::Str;

/// The address of a module, a block, an instance, or a part of one. The root module's is empty.
///
/// It is cheap to clone. It is parsed when it is first asked something, since most addresses in a plan never are.
#[derive(Clone, Default)]
pub struct Address(Rc<Parsed>);

#[derive(Default)]
struct Parsed {
    text: Box<str>,
    words: OnceCell<Box<[Word]>>,
}

/// The offsets of one name between dots, such as `b[0]`.
#[derive(Clone, Copy)]
struct Word {
    start: usize,
    /// Where its keys start. This is its end if it has none.
    keys: usize,
    end: usize,
}

/// What an address names within its module. A name means what its place says, so a resource may be called `data`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Addressed<'a> {
    /// The module itself.
    Module,
    Resource {
        ty: &'a str,
        name: &'a str,
    },
    Data {
        ty: &'a str,
        name: &'a str,
    },
    Ephemeral {
        ty: &'a str,
        name: &'a str,
    },
    Action {
        ty: &'a str,
        name: &'a str,
    },
    Output(&'a str),
    Check(&'a str),
    /// A variable, or a part of one.
    Variable(&'a str),
    /// A provider's configuration, or a part of one. The alias may be empty.
    Provider {
        name: &'a str,
        alias: &'a str,
    },
    /// Anything else, such as an attribute of a resource.
    Other,
}

impl Address {
    pub fn as_str(&self) -> &str {
        &self.0.text
    }

    /// The address of something within this module, such as `var.size`.
    pub fn join(&self, inner: impl fmt::Display) -> Address {
        if self.is_empty() { inner.to_string().into() } else { format!("{self}.{inner}").into() }
    }

    pub fn addressed(&self) -> Addressed<'_> {
        match self.names()[..] {
            [] => Addressed::Module,
            ["data", ty, name] => Addressed::Data { ty, name },
            ["ephemeral", ty, name] => Addressed::Ephemeral { ty, name },
            ["action", ty, name] => Addressed::Action { ty, name },
            ["var", name, ..] => Addressed::Variable(name),
            ["output", name] => Addressed::Output(name),
            ["check", name] => Addressed::Check(name),
            ["provider", name] => Addressed::Provider { name, alias: "" },
            ["provider", name, alias, ..] => Addressed::Provider { name, alias },
            [ty, name] => Addressed::Resource { ty, name },
            _ => Addressed::Other,
        }
    }

    /// The names of the module calls that lead to it, outermost first.
    pub fn calls(&self) -> Vec<&str> {
        self.call_words().chunks_exact(2).map(|pair| self.name_of(pair[1])).collect()
    }

    /// For each of those calls, the address of the module that makes it.
    pub fn callers(&self) -> Vec<&str> {
        (0..self.call_words().len()).step_by(2).map(|count| self.first_words(count)).collect()
    }

    /// The names after the module calls, without their keys.
    pub fn names(&self) -> Vec<&str> {
        self.words()[self.call_words().len()..].iter().map(|word| self.name_of(*word)).collect()
    }

    /// The first name after the module calls: a resource's type, or a word such as `data` or `var`.
    pub fn first_name(&self) -> Option<&str> {
        self.words().get(self.call_words().len()).map(|word| self.name_of(*word))
    }

    pub fn is_data(&self) -> bool {
        self.first_name() == Some("data")
    }

    pub fn is_ephemeral(&self) -> bool {
        self.first_name() == Some("ephemeral")
    }

    /// True for a variable, or a part of one.
    pub fn is_variable(&self) -> bool {
        self.first_name() == Some("var")
    }

    pub fn is_in_root_module(&self) -> bool {
        self.call_words().is_empty()
    }

    /// The address of the block, given that of one of its instances.
    pub fn without_keys(&self) -> Address {
        if self.words().iter().all(|word| word.keys == word.end) {
            return self.clone();
        }
        let names: Vec<&str> = self.words().iter().map(|word| self.name_of(*word)).collect();
        names.join(".").into()
    }

    /// The address of a resource within one instance of its module, given that of one of its instances.
    pub fn without_last_key(&self) -> &str {
        &self[..self.words().last().map_or(0, |word| word.keys)]
    }

    /// This address, and the addresses of everything that it is an instance or a part of. The shortest comes first.
    pub fn with_its_parents(&self) -> Vec<&str> {
        let mut all = Vec::new();
        for word in self.words() {
            let mut end = word.keys;
            while end < word.end {
                all.push(&self[..end]);
                end += 1 + length_until(b'[', &self[end + 1..word.end]);
            }
            all.push(&self[..word.end]);
        }
        all
    }

    /// True if it is the other address, or an instance or a part of it.
    pub fn is_within(&self, other: &str) -> bool {
        self.strip_prefix(other).is_some_and(|rest| rest.is_empty() || rest.starts_with(['.', '[']))
    }

    /// The instance of a resource, and the path into it, such as `.id`.
    pub fn instance_and_path(&self) -> (&str, &str) {
        let own_words = if self.is_data() || self.is_ephemeral() { 3 } else { 2 };
        // Whatever it names, the last word is part of the path.
        let most_words = self.words().len().saturating_sub(1).max(1);
        let instance = self.first_words(most_words.min(self.call_words().len() + own_words));
        self.split_at(instance.len())
    }

    /// The address up to the last key that is not known, which is written `[*]`.
    pub fn up_to_unknown_key(&self) -> Option<&str> {
        let word = self.words().iter().rfind(|word| &self[word.keys..word.end] == "[*]")?;
        Some(&self[..word.end])
    }

    fn words(&self) -> &[Word] {
        self.0.words.get_or_init(|| split_into_words(self))
    }

    /// The words that name module calls, as `module` and `a` do.
    fn call_words(&self) -> &[Word] {
        let calls = self.words().chunks_exact(2).take_while(|pair| self.name_of(pair[0]) == "module").count();
        &self.words()[..2 * calls]
    }

    fn name_of(&self, word: Word) -> &str {
        &self[word.start..word.keys]
    }

    /// Its start, up to the end of this many names with their keys.
    pub fn first_words(&self, count: usize) -> &str {
        let end = self.words().iter().take(count).next_back().map_or(0, |word| word.end);
        &self[..end]
    }
}

fn split_into_words(text: &str) -> Box<[Word]> {
    let mut words = Vec::new();
    let mut start = 0;
    while start < text.len() {
        let end = start + length_until(b'.', &text[start..]);
        let keys = start + length_until(b'[', &text[start..end]);
        words.push(Word { start, keys, end });
        start = end + 1;
    }
    words.into()
}

/// How far it is to the first such byte that is not in quotes, or else to the end.
fn length_until(wanted: u8, text: &str) -> usize {
    let mut is_quoted = false;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'"' => is_quoted = !is_quoted,
            b'\\' => _ = bytes.next(),
            _ if byte == wanted && !is_quoted => return at,
            _ => {}
        }
    }
    text.len()
}

impl From<String> for Address {
    fn from(text: String) -> Address {
        Address(Rc::new(Parsed { text: text.into(), words: OnceCell::new() }))
    }
}

impl From<&str> for Address {
    fn from(text: &str) -> Address {
        text.to_string().into()
    }
}

impl From<&Address> for Address {
    fn from(address: &Address) -> Address {
        address.clone()
    }
}

impl From<&Address> for Str {
    fn from(address: &Address) -> Str {
        address.as_str().into()
    }
}

impl<'de> Deserialize<'de> for Address {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Address, D::Error> {
        Ok(String::deserialize(deserializer)?.into())
    }
}

impl Deref for Address {
    type Target = str;

    fn deref(&self) -> &str {
        self.as_str()
    }
}

impl Borrow<str> for Address {
    fn borrow(&self) -> &str {
        self
    }
}

impl PartialEq for Address {
    fn eq(&self, other: &Address) -> bool {
        self.as_str() == other.as_str()
    }
}

impl Eq for Address {}

impl PartialOrd for Address {
    fn partial_cmp(&self, other: &Address) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Ord for Address {
    fn cmp(&self, other: &Address) -> Ordering {
        self.as_str().cmp(other)
    }
}

impl Hash for Address {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.as_str().hash(state);
    }
}

impl fmt::Display for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self)
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.as_str().fmt(f)
    }
}

#[cfg(test)]
mod tests {
    use super::{Address, Addressed};

    #[test]
    fn a_name_means_what_its_place_says() {
        let address = Address::from(r#"module.data["a\".data.[*]"].module.module[0].data.var["\\"].id"#);
        assert_eq!(address.calls(), ["data", "module"]);
        assert_eq!(address.callers(), ["", r#"module.data["a\".data.[*]"]"#]);
        assert_eq!(address.addressed(), Addressed::Data { ty: "var", name: "id" });
        assert_eq!(address.up_to_unknown_key(), None);
        assert_eq!(address.without_keys().as_str(), "module.data.module.module.data.var.id");
        assert!(!Address::from(r#"module.data.aws_vpc.data["x.data.y"]"#).is_data());
    }

    #[test]
    fn a_key_is_no_parent_of_what_it_holds() {
        let address = Address::from(r#"var.a["x.y[0]"][1].b"#);
        let parents = ["var", "var.a", r#"var.a["x.y[0]"]"#, r#"var.a["x.y[0]"][1]"#, address.as_str()];
        assert_eq!(address.with_its_parents(), parents);
        assert!(address.is_within("var.a") && !Address::from("var.ab").is_within("var.a"));
    }

    #[test]
    fn an_instance_ends_where_its_path_starts() {
        for (text, instance, path) in [
            (r#"a.b["x.y"].tags["p.q"]"#, r#"a.b["x.y"]"#, r#".tags["p.q"]"#),
            ("module.m.data.a.b.owner.id", "module.m.data.a.b", ".owner.id"),
            ("module.m.out", "module.m", ".out"),
            ("word", "word", ""),
            ("", "", ""),
        ] {
            assert_eq!(Address::from(text).instance_and_path(), (instance, path));
        }
    }
}
