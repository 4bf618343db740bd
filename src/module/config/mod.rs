//! What a configuration declares, before any input is applied.
//!
//! 1. `read.rs` parses the files of one folder and holds them to the grammar.
//! 2. `declare.rs` turns their blocks into the items of a `Module`.
//! 3. `load.rs` follows the module calls, and builds the tree of sites that is a `Config`.
//! 4. `graph/` checks the references between all items, and puts the items in order.

mod action_triggers;
mod attribute_path;
mod blocks;
mod call_checks;
mod call_providers;
mod checker;
mod declare;
mod declare_variable;
mod early_scope;
mod faulty_declarations;
pub mod feature_uses;
mod fetched;
mod file;
mod file_names;
mod grammar;
mod grammar_check;
mod graph;
mod interface;
mod item;
mod json_comments;
mod key;
mod library;
mod load;
mod load_fetched;
mod load_local;
mod manifest;
mod meta_arguments;
mod module;
mod module_source;
mod needed_values;
mod normalize;
mod overrides;
mod provider_names;
mod provider_reference;
mod provider_table;
mod read;
mod registry;
mod release_signs;
mod signs;
mod statement_address;
mod statements;
mod target;
mod terraform_block;
mod tree;
mod unsupported;
mod variable;

pub use action_triggers::ActionTrigger;
pub use attribute_path::{AttributePath, PathFault};
pub use blocks::{is_meta_argument, is_meta_block, iterator_name};
pub use feature_uses::FeatureUse;
pub use fetched::{FetchRecord, FetchedPackages, RECORD_ENDING};
pub use file::{parse_lock_file, parse_variables_file};
pub use file_names::{is_only_for_opentofu, is_source_file};
pub use graph::{Deferral, DeferredFinding, Graph, Graphs};
pub use interface::{Interface, Releases};
pub use item::{Call, Item, Output, Provider, Resource};
pub use json_comments::{PossibleComment, blank_comments};
pub use key::{Key, Space};
pub use library::Library;
pub use load::Lookup;
pub use module::Module;
pub use module_source::{ModuleSource, Package, SourceKind, sha256_in_hex};
pub use provider_reference::{PassedProvider, ProviderReference, provider_instance_keys};
pub use provider_table::ProviderTable;
pub use registry::{Registry, normal_provider};
pub use signs::ModuleSigns;
pub use statement_address::StatementAddress;
pub use target::{Target, undeclared};
pub use terraform_block::{RequiredVersion, Requirement};
pub use tree::{Child, Config, Node, ROOT_SITE, Site};
pub use variable::Variable;
