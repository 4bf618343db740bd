//! What a configuration declares, before any input is applied.

mod address;
mod declarations;
mod doubt;
mod file;
mod grammar;
mod graph;
mod interface;
mod manifest;
mod meta;
mod module_source;
mod overrides;
mod read;
mod registry;
mod settings;
mod signs;
mod target;
mod tree;
mod unsupported;
mod variable;

pub use address::Address;
pub use declarations::{Call, Item, Key, Module, Output, Provider, Resource, Space};
pub use file::{parse_lock_file, parse_variables_file};
pub use grammar::{is_meta_argument, is_meta_block};
pub use graph::{Graph, Graphs, Node, undeclared};
pub use interface::{Interface, Releases};
pub use module_source::ModuleSource;
pub use read::{Library, is_source_file};
pub use registry::{Registry, normal_provider};
pub use settings::Requirement;
pub use signs::ModuleSigns;
pub use target::{Target, iterator_name};
pub use tree::{Child, Config};
pub use variable::Variable;
