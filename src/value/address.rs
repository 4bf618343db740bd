//! Reading addresses such as `module.a["x.y"].aws_vpc.b[0]`, whose keys may hold dots, brackets and quotes.

/// An address, taken apart by the place of each name. A module or a resource may itself be called `data` or `module`.
pub struct Address<'a> {
    text: &'a str,
    words: Vec<Word<'a>>,
    /// How many of the words name module calls, as `module` and `a` do.
    call_words: usize,
}

/// A name between dots.
struct Word<'a> {
    name: &'a str,
    /// Such as `[0]`, or nothing.
    keys: &'a str,
    /// Where it ends in the address, with its keys.
    end: usize,
}

impl<'a> Address<'a> {
    pub fn parse(text: &'a str) -> Address<'a> {
        let mut words = Vec::new();
        let mut start = 0;
        while start < text.len() {
            let end = start + word_length(&text[start..]);
            let word = &text[start..end];
            let (name, keys) = word.split_at(word.find('[').unwrap_or(word.len()));
            words.push(Word { name, keys, end });
            start = end + 1;
        }
        let calls = words.chunks_exact(2).take_while(|pair| pair[0].name == "module").count();
        Address { text, words, call_words: 2 * calls }
    }

    /// The names of the module calls that lead to it, outermost first.
    pub fn calls(&self) -> Vec<&'a str> {
        self.words[..self.call_words].chunks_exact(2).map(|pair| pair[1].name).collect()
    }

    /// For each of those calls, the address of the module that makes it. The root's is empty.
    pub fn callers(&self) -> Vec<&'a str> {
        (0..self.call_words).step_by(2).map(|count| self.first_words(count)).collect()
    }

    /// The names after the module calls, without their keys.
    pub fn names(&self) -> Vec<&'a str> {
        self.words[self.call_words..].iter().map(|word| word.name).collect()
    }

    /// The first name after the module calls: a resource's type, or a word such as `data` or `var`.
    pub fn first_name(&self) -> Option<&'a str> {
        self.words.get(self.call_words).map(|word| word.name)
    }

    /// True for a data source or an ephemeral resource.
    pub fn is_only_read(&self) -> bool {
        matches!(self.first_name(), Some("data" | "ephemeral"))
    }

    /// The instance of a resource, and the path into it, such as `.id`.
    pub fn instance_and_path(&self) -> (&'a str, &'a str) {
        let instance_words = self.call_words + if self.is_only_read() { 3 } else { 2 };
        // Whatever it names, the last word is part of the path.
        let instance = self.first_words(instance_words.min(self.words.len().saturating_sub(1)).max(1));
        self.text.split_at(instance.len())
    }

    /// The address up to the last key that is not known, which is written `[*]`.
    pub fn up_to_unknown_key(&self) -> Option<&'a str> {
        let word = self.words.iter().rfind(|word| word.keys == "[*]")?;
        Some(&self.text[..word.end])
    }

    fn first_words(&self, count: usize) -> &'a str {
        let end = self.words.iter().take(count).next_back().map_or(0, |word| word.end);
        &self.text[..end]
    }
}

/// How far it is to the first dot that is not in quotes.
fn word_length(text: &str) -> usize {
    let mut is_quoted = false;
    let mut bytes = text.bytes().enumerate();
    while let Some((at, byte)) = bytes.next() {
        match byte {
            b'.' if !is_quoted => return at,
            b'"' => is_quoted = !is_quoted,
            b'\\' => _ = bytes.next(),
            _ => {}
        }
    }
    text.len()
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn a_name_means_what_its_place_says() {
        let address = Address::parse(r#"module.data["a\".data.[*]"].module.module[0].data.var["\\"].id"#);
        assert_eq!(address.calls(), ["data", "module"]);
        assert_eq!(address.callers(), ["", r#"module.data["a\".data.[*]"]"#]);
        assert_eq!(address.names(), ["data", "var", "id"]);
        assert_eq!(address.up_to_unknown_key(), None);
        assert!(!Address::parse(r#"module.data.aws_vpc.data["x.data.y"]"#).is_only_read());
    }

    #[test]
    fn an_instance_ends_where_its_path_starts() {
        let split = |text| Address::parse(text).instance_and_path();
        assert_eq!(split(r#"a.b["x.y"].tags["p.q"]"#), (r#"a.b["x.y"]"#, r#".tags["p.q"]"#));
        assert_eq!(split("module.m.data.a.b.owner.id"), ("module.m.data.a.b", ".owner.id"));
        assert_eq!(split("module.m.out"), ("module.m", ".out"));
        assert_eq!(split("word"), ("word", ""));
        assert_eq!(split(""), ("", ""));
    }
}
