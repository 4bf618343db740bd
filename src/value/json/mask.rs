//! What a plan says is unknown or sensitive in a value: JSON of the value's shape, which is `true` where it applies.

use std::borrow::Cow;

use super::{Raw, Reader};

#[derive(Default)]
pub enum Mask<'a> {
    #[default]
    Nothing,
    All,
    /// The items that it covers some of, in order.
    Items(Vec<(usize, Mask<'a>)>),
    /// The attributes that it covers some of, in order.
    Attributes(Vec<(Cow<'a, str>, Mask<'a>)>),
}

impl<'a> Mask<'a> {
    /// Given names, it leaves out the other attributes. `None` if it is too deep.
    pub fn read(raw: Raw<'a>, only: Option<&[&str]>) -> Option<Mask<'a>> {
        Mask::next(&mut Reader::new(raw.text()), only)
    }

    fn next(reader: &mut Reader<'a>, only: Option<&[&str]>) -> Option<Mask<'a>> {
        Some(match reader.peek()? {
            b'[' => {
                let (mut items, mut index) = (Vec::new(), 0);
                reader.enter()?;
                while reader.has_part(b']')? {
                    match Mask::next(reader, None)? {
                        Mask::Nothing => {}
                        mask => items.push((index, mask)),
                    }
                    index += 1;
                }
                if items.is_empty() { Mask::Nothing } else { Mask::Items(items) }
            }
            b'{' => {
                let mut attributes = Vec::new();
                reader.enter()?;
                while let Some(name) = reader.next_member(only)? {
                    match Mask::next(reader, None)? {
                        Mask::Nothing => {}
                        mask => attributes.push((name, mask)),
                    }
                }
                attributes.sort_by(|a, b| a.0.cmp(&b.0));
                if attributes.is_empty() { Mask::Nothing } else { Mask::Attributes(attributes) }
            }
            first => reader.raw().map(|_| if first == b't' { Mask::All } else { Mask::Nothing })?,
        })
    }

    /// Whether it covers the whole of a value that starts with this byte. A mask for parts that the value lacks does.
    pub(super) fn covers(&self, first: u8) -> bool {
        !matches!((self, first), (Mask::Nothing, _) | (Mask::Items(_), b'[') | (Mask::Attributes(_), b'{'))
    }

    pub(super) fn item(&self, index: usize) -> &Mask<'a> {
        let Mask::Items(items) = self else { return &Mask::Nothing };
        items.binary_search_by_key(&index, |(at, _)| *at).map_or(&Mask::Nothing, |at| &items[at].1)
    }

    #[inline(always)]
    pub fn attribute(&self, name: &str) -> &Mask<'a> {
        if let Mask::Attributes(attributes) = self { named(attributes, name) } else { &Mask::Nothing }
    }
}

fn named<'m, 'a>(attributes: &'m [(Cow<'a, str>, Mask<'a>)], name: &str) -> &'m Mask<'a> {
    attributes.binary_search_by(|(own, _)| (**own).cmp(name)).map_or(&Mask::Nothing, |at| &attributes[at].1)
}
