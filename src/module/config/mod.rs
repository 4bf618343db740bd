//! What a configuration declares, before any input is applied.

mod address;
mod call_checks;
mod declarations;
mod doubt;
mod early_scope;
mod file;
mod grammar;
mod graph;
mod interface;
mod load;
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
pub use graph::{Graph, Graphs, undeclared};
pub use interface::{Interface, Releases};
pub use module_source::{ModuleSource, SourceKind};
pub use read::{Library, is_source_file};
pub use registry::{Registry, normal_provider};
pub use settings::Requirement;
pub use signs::ModuleSigns;
pub use target::{Target, iterator_name};
pub use tree::{Child, Config, Node, ROOT_SITE, Site};
pub use variable::Variable;
