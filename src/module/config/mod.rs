//! What a configuration declares, before any input is applied.

mod declarations;
mod grammar;
mod graph;
mod manifest;
mod overrides;
mod read;
mod target;
mod tree;
mod variable;

pub use declarations::{Call, Item, Key, Module, Output, Provider, Requirement, Resource, Space};
pub use grammar::{is_meta_argument, is_meta_block};
pub use graph::{Graph, Node, undeclared};
pub use read::{Library, is_source_file, parse_variables_file};
pub use target::{Target, iterator_name};
pub use tree::{Child, Config, Site};
pub use variable::Variable;
