//! A preview as JSON.

use std::collections::BTreeMap;

use indexmap::IndexMap;
use serde::Serialize;

use super::views::ViewDocument;
use super::{Preview, attributes_of};
use crate::module::config::Space;
use crate::module::walk::BlockInstance;
use crate::report::Results;
use crate::secrets::Clean;

#[derive(Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct PreviewDocument {
    variables: Results,
    outputs: Results,
    /// By address, with the attributes that the source sets.
    resources: IndexMap<Clean, Results>,
    data: IndexMap<Clean, Results>,
    /// Resources whose number of instances is not known yet.
    unexpanded: IndexMap<Clean, Results>,
    missing_modules: Vec<Clean>,
    views: Vec<ViewDocument>,
}

impl Preview<'_> {
    pub fn document(&self) -> PreviewDocument {
        let missing_modules = self.evaluation.config().missing_modules();
        PreviewDocument {
            variables: Results::of(self.root_values(Space::Variable).into_iter(), self.secrets),
            outputs: Results::of(self.root_values(Space::Output).into_iter(), self.secrets),
            resources: self.blocks_by_address(Space::Resource, |block| !block.is_unexpanded),
            data: self.blocks_by_address(Space::Data, |block| !block.is_unexpanded),
            unexpanded: self.blocks_by_address(Space::Resource, |block| block.is_unexpanded),
            missing_modules: missing_modules.iter().map(|module| self.secrets.clean(module)).collect(),
            views: self.views().iter().map(|view| ViewDocument::of(view, self.secrets)).collect(),
        }
    }

    fn blocks_by_address(&self, space: Space, is_wanted: fn(&BlockInstance) -> bool) -> IndexMap<Clean, Results> {
        let mut by_address = IndexMap::new();
        let mut times_used = BTreeMap::<Clean, usize>::new();
        for block in self.evaluation.blocks.iter().filter(|block| self.space_of(block) == space && is_wanted(block)) {
            let mut address = self.secrets.clean_wholly(&block.address);
            // Addresses whose keys are hidden come out alike, so the later ones are numbered.
            let count = times_used.entry(address.clone()).or_default();
            *count += 1;
            if *count > 1 {
                address = self.secrets.clean(&format!("{} {count}", &*address));
            }
            by_address.insert(address, Results::of(attributes_of(&self.protected(block)), self.secrets));
        }
        by_address
    }
}
