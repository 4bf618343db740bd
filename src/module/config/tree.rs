//! The tree of module calls.

use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::{Call, Item, Key, Module, ModuleSource, Package, Space};
use crate::address::Address;
use crate::eval::Reference;
use crate::finding::Finding;
use crate::source::{Span, Str};

/// The position of the root module among the sites.
pub const ROOT_SITE: usize = 0;

/// A root module and everything that it calls.
pub struct Config {
    /// The root comes first, and each site before its children.
    pub sites: Vec<Site>,
    /// What is wrong with the calls.
    pub findings: Vec<Finding>,
}

/// A module at one place in the tree. Two calls to one folder make two sites.
pub struct Site {
    pub module: Rc<Module>,
    /// The call that leads here. The root has none.
    pub call: Option<Node>,
    /// Such as `module.a.module.b`, and empty for the root.
    pub address: Address,
    /// What each of the module's calls leads to, by the position of the call among its items.
    pub children: FxHashMap<usize, Child>,
    /// It is someone else's code, which `init` or `tfgate fetch` downloaded.
    pub is_installed: bool,
    /// Its files are in the cache of `tfgate fetch`.
    pub is_fetched: bool,
}

/// What a call leads to.
#[derive(Default)]
pub struct Child {
    /// `None` if the module is not on disk, and has no built-in interface.
    pub site: Option<usize>,
    pub source: ModuleSource,
    pub version_constraint: Option<Str>,
    pub installed_version: Option<Str>,
    /// What `tfgate fetch` gets for it. There is none for a local module, or if its source or version is not known.
    pub package: Option<Package>,
}

/// An item of the module at one site. It stands for all the instances there.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub site: usize,
    pub item: usize,
}

/// The output that a reference such as `module.a[0].id` reads.
pub struct NamedOutput {
    pub node: Node,
    /// The reference has an instance's key before the output's name.
    pub has_key: bool,
}

impl Config {
    /// A module by itself, without those that it calls.
    pub fn of(module: Rc<Module>) -> Config {
        let root = Site {
            module,
            call: None,
            address: Address::default(),
            children: FxHashMap::default(),
            is_installed: false,
            is_fetched: false,
        };
        Config { sites: vec![root], findings: Vec::new() }
    }

    pub fn root(&self) -> &Module {
        &self.sites[ROOT_SITE].module
    }

    /// Every item of every site.
    pub fn nodes(&self) -> impl Iterator<Item = Node> {
        let item_counts = self.sites.iter().map(|site| site.module.items.len());
        item_counts.enumerate().flat_map(|(site, count)| (0..count).map(move |item| Node { site, item }))
    }

    pub fn item(&self, node: Node) -> &Item {
        &self.sites[node.site].module.items[node.item]
    }

    /// The item with this key in the module at a site.
    pub fn find(&self, site: usize, key: &Key) -> Option<Node> {
        let (item, _) = self.sites[site].module.find(key)?;
        Some(Node { site, item })
    }

    /// Such as `module.a.local.b`.
    pub fn address(&self, node: Node) -> Address {
        self.sites[node.site].address.join(self.item(node).key())
    }

    /// The call that made a site.
    pub fn call_of(&self, site: usize) -> Option<&Call> {
        match self.item(self.sites[site].call?) {
            Item::Call(call) => Some(call),
            _ => None,
        }
    }

    /// The `source` of a call. For a call in a fetched module, that of the user's own call which leads there.
    pub fn source_in_project(&self, mut call: Node) -> Span {
        while self.sites[call.site].is_fetched
            && let Some(outer_call) = self.sites[call.site].call
        {
            call = outer_call;
        }
        match self.item(call) {
            Item::Call(call) => call.argument("source").map_or(call.block.header(), |source| source.span),
            other => other.header(),
        }
    }

    /// The site that a call leads to.
    pub fn child_site(&self, site: usize, item: usize) -> Option<usize> {
        self.sites[site].children.get(&item)?.site
    }

    /// As `child_site`, but `None` if only a built-in interface stands there.
    pub fn child_on_disk(&self, site: usize, item: usize) -> Option<usize> {
        let child = self.child_site(site, item)?;
        if self.sites[child].module.is_interface { None } else { Some(child) }
    }

    /// The addresses of the calls whose module is not on disk, in order.
    pub fn missing_modules(&self) -> Vec<Address> {
        let mut addresses = Vec::new();
        for (site, Site { children, .. }) in self.sites.iter().enumerate() {
            for &item in children.keys() {
                if self.child_on_disk(site, item).is_none() {
                    addresses.push(self.address(Node { site, item }));
                }
            }
        }
        addresses.sort();
        addresses
    }

    /// The output of the module at `child` that a reference to its call names, if it names one.
    pub fn named_output(&self, child: usize, reference: Reference) -> Option<NamedOutput> {
        let has_key = self.call_of(child).is_some_and(Call::is_repeated);
        if has_key && !reference.steps.get(1)?.is_literal_index() {
            return None;
        }
        let name = reference.attribute(if has_key { 2 } else { 1 })?;
        Some(NamedOutput { node: self.find(child, &Key::new(Space::Output, name))?, has_key })
    }
}
