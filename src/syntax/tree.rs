//! The syntax tree. Both syntaxes give the same one, never deeper than `limits::NESTING` allows.

use crate::source::{Span, Str};

#[derive(Clone, Debug, PartialEq)]
pub struct Name {
    pub text: Str,
    pub span: Span,
}

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Body {
    /// In the order written, each name once.
    pub attributes: Vec<Attribute>,
    pub blocks: Vec<Block>,
}

impl Body {
    pub fn attribute(&self, name: &str) -> Option<&Attribute> {
        self.attributes.iter().find(|attribute| attribute.name.text == name)
    }

    pub fn expr(&self, name: &str) -> Option<&Expr> {
        self.attribute(name).map(|attribute| &attribute.value)
    }

    /// The value of every attribute, in nested blocks too.
    pub fn roots(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        let bodies = std::iter::from_fn(move || {
            pending.pop().inspect(|body| pending.extend(body.blocks.iter().map(|block| &block.body)))
        });
        bodies.flat_map(|body| &body.attributes).map(|attribute| &attribute.value)
    }

    /// Every expression in it, at any depth.
    pub fn expressions(&self) -> impl Iterator<Item = &Expr> {
        self.roots().flat_map(Expr::walk)
    }

    pub fn blocks_of<'a>(&'a self, kind: &'a str) -> impl Iterator<Item = &'a Block> {
        self.blocks.iter().filter(move |block| block.kind.text == kind)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Attribute {
    pub name: Name,
    pub value: Expr,
}

#[derive(Clone, Debug, PartialEq)]
pub struct Block {
    pub kind: Name,
    pub labels: Vec<Name>,
    pub body: Body,
    /// From its kind to its closing brace.
    pub span: Span,
}

impl Block {
    /// The kind and the labels.
    pub fn header(&self) -> Span {
        self.labels.last().map_or(self.kind.span, |last| self.kind.span.to(last.span))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Expr {
    pub kind: ExprKind,
    pub span: Span,
}

impl Expr {
    /// The expressions directly inside this one, in the order written.
    pub fn children(&self) -> Vec<&Expr> {
        use std::iter::once;
        match &self.kind {
            ExprKind::Null | ExprKind::Bool(_) | ExprKind::Number(_) | ExprKind::String(_) => Vec::new(),
            ExprKind::Variable(_) | ExprKind::Invalid => Vec::new(),
            ExprKind::Group(inner) | ExprKind::Not(inner) | ExprKind::Negate(inner) => vec![inner],
            ExprKind::Template(items) | ExprKind::Tuple(items) => items.iter().collect(),
            ExprKind::Call(call) => call.arguments.iter().collect(),
            ExprKind::Conditional(parts) => parts.iter().collect(),
            ExprKind::Object(entries) => entries.iter().flat_map(|(key, value)| [key, value]).collect(),
            ExprKind::Binary(first, rest) => once(&**first).chain(rest.iter().map(|(_, operand)| operand)).collect(),
            ExprKind::For(each) | ExprKind::TemplateFor(each) => {
                once(&each.collection).chain(&each.key).chain([&each.value]).chain(&each.condition).collect()
            }
            ExprKind::Traversal(source, steps) => {
                let keys = steps.iter().filter_map(|step| if let Step::Index(key) = step { Some(key) } else { None });
                once(&**source).chain(keys).collect()
            }
        }
    }

    /// This expression and all those within it, outer ones first.
    pub fn walk(&self) -> impl Iterator<Item = &Expr> {
        let mut pending = vec![self];
        std::iter::from_fn(move || {
            let next = pending.pop()?;
            pending.extend(next.children().into_iter().rev());
            Some(next)
        })
    }
}

#[derive(Clone, Debug, PartialEq)]
pub enum ExprKind {
    Null,
    Bool(bool),
    /// The digits as written. Only JSON puts a sign here.
    Number(Str),
    /// Text without interpolation: escapes decoded, indentation and `~` applied.
    String(Str),
    /// Parts that are converted to strings and joined. `%{ if }` is a `Conditional` between two templates or strings.
    Template(Vec<Expr>),
    /// `%{ for }`: the strings that the loop gives, joined.
    TemplateFor(Box<For>),
    /// `(x)`, or a template that is one interpolation and nothing else: the value passes unchanged.
    Group(Box<Expr>),
    Variable(Str),
    /// Never without a step, and never directly on another traversal, except after a `.*` splat.
    Traversal(Box<Expr>, Vec<Step>),
    Call(Box<Call>),
    Tuple(Vec<Expr>),
    /// A key that is a bare name is a `String`. Repeated keys are kept.
    Object(Vec<(Expr, Expr)>),
    For(Box<For>),
    Not(Box<Expr>),
    Negate(Box<Expr>),
    /// Operators of one precedence, applied from the left. A long chain adds no depth.
    Binary(Box<Expr>, Vec<(Operator, Expr)>),
    /// The condition, then the two results.
    Conditional(Box<[Expr; 3]>),
    /// What did not parse. Its fault has been reported, unless it may be a comment in JSON.
    Invalid,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Step {
    Attribute(Name),
    /// `[key]`, or the older `.0`.
    Index(Expr),
    /// All later steps apply to each element. `a.*.b[0]` is a traversal `[0]` on the traversal `a[*].b`.
    Splat(Span),
    /// Ends a `.*` that is inside another splat, as before the index in `a[*].b.*.c[0]`.
    Gather,
}

impl Step {
    pub fn is_literal_index(&self) -> bool {
        matches!(self, Step::Index(Expr { kind: ExprKind::Number(_) | ExprKind::String(_), .. }))
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Call {
    /// With its namespace, as in `provider::aws::arn_parse`.
    pub name: Name,
    pub arguments: Vec<Expr>,
    /// The last argument is followed by `...`.
    pub expands: bool,
}

impl Call {
    /// The function's name, without the `core::` that any built-in one may have.
    pub fn function(&self) -> &str {
        self.name.text.strip_prefix("core::").unwrap_or(&self.name.text)
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct For {
    pub key_name: Option<Name>,
    pub value_name: Name,
    pub collection: Expr,
    /// Present when the loop makes an object.
    pub key: Option<Expr>,
    pub value: Expr,
    /// The value is followed by `...`.
    pub groups: bool,
    pub condition: Option<Expr>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Operator {
    Or,
    And,
    Equal,
    NotEqual,
    Less,
    LessOrEqual,
    Greater,
    GreaterOrEqual,
    Add,
    Subtract,
    Multiply,
    Divide,
    Remainder,
}
