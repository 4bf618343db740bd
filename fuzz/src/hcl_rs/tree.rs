//! A tree that holds what both parsers keep, so that their results can be compared.

#[derive(Clone, Debug, PartialEq)]
pub enum Node {
    Text(String),
    /// What it is, and its parts.
    Branch(String, Vec<Node>),
}

pub fn text(text: &str) -> Node {
    Node::Text(text.into())
}

pub fn branch(label: &str, parts: impl IntoIterator<Item = Node>) -> Node {
    Node::Branch(label.into(), parts.into_iter().collect())
}

pub fn leaf(label: &str) -> Node {
    branch(label, [])
}

/// Neighbouring texts are joined, and a template of one part is that part.
pub fn template(parts: impl IntoIterator<Item = Node>) -> Node {
    let mut joined = Vec::new();
    for part in parts {
        match (joined.last_mut(), part) {
            (_, Node::Text(more)) if more.is_empty() => {}
            (Some(Node::Text(last)), Node::Text(more)) => last.push_str(&more),
            (_, part) => joined.push(part),
        }
    }
    match joined.len() {
        0 => text(""),
        1 => joined.remove(0),
        _ => branch("template", joined),
    }
}

impl Node {
    /// The same tree, with no white space in its texts.
    pub fn without_space(&self) -> Node {
        match self {
            Node::Text(text) => Node::Text(text.split_whitespace().collect()),
            Node::Branch(label, parts) if label == "template" => template(parts.iter().map(Node::without_space)),
            Node::Branch(label, parts) => branch(label, parts.iter().map(Node::without_space)),
        }
    }
}
