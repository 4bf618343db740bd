//! The one place that answers for a provider, its version and a type.

use std::cell::{OnceCell, RefCell};
use std::rc::Rc;

use rustc_hash::FxHashMap;

use super::combine::Witnesses;
use super::learnt::LearntProvider;
use super::{
    Block, Doubt, LearntFile, PrintedSchemas, Schemas, Subject, TypeSchema, UnreadableFile, lineage, without_host,
};
use crate::knowledge::built_in;
use crate::release::{Release, feature};
use crate::source::Str;
use crate::version::Constraint;

/// The provider of `terraform_data`, which is a part of Terraform.
pub const TERRAFORMS_OWN: &str = "terraform.io/builtin/terraform";

/// A type that a root or its plan uses.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct UsedType {
    pub subject: Subject,
    /// A source address in lower case, with no public registry's host.
    pub provider: Str,
    pub name: Str,
}

impl UsedType {
    pub fn new(subject: Subject, provider: &str, name: &str) -> UsedType {
        UsedType { subject, provider: lineage::without_public_host(provider).to_lowercase().into(), name: name.into() }
    }

    pub fn can_be_learnt(&self) -> bool {
        self.provider != TERRAFORMS_OWN
    }
}

#[derive(Default)]
pub struct Store {
    pub printed: PrintedSchemas,
    /// The files that `tfgate learn` wrote. They are read once some root uses a provider.
    pub users_files: OnceCell<Vec<Rc<LearntFile>>>,
    /// The built-in files that the program which embeds tfgate does not have.
    pub files_not_shipped: RefCell<Vec<&'static str>>,
    providers: ByAdmittedVersions<Str, Option<Rc<LearntProvider>>>,
    types: ByAdmittedVersions<UsedType, Rc<TypeSchema>>,
    /// By the type and the name of the release.
    own_types: RefCell<FxHashMap<(UsedType, String), Rc<TypeSchema>>>,
}

/// A cache that roots share if they admit the same versions of a provider.
type ByAdmittedVersions<Key, Cached> = RefCell<FxHashMap<(Key, Constraint), Cached>>;

/// The files that have what is learnt of one provider.
struct ProviderFiles {
    built_in: Option<&'static str>,
    users: Vec<Rc<LearntFile>>,
    /// They are those of another provider, which is only like it.
    is_borrowed: bool,
}

impl Store {
    /// The built-in file that must be opened before `schemas` is asked about this provider. Set `users_files` first.
    pub fn missing_built_in_file(&self, provider: &str) -> Option<&'static str> {
        let file_name = self.files_of(provider).built_in?;
        if LearntFile::built_in(file_name).is_none() && !self.is_not_shipped(provider) { Some(file_name) } else { None }
    }

    /// True if a provider has a built-in file, and loading has found that the program does not have it.
    pub fn is_not_shipped(&self, provider: &str) -> bool {
        let files = self.files_not_shipped.borrow();
        !files.is_empty() && self.files_of(provider).built_in.is_some_and(|file_name| files.contains(&file_name))
    }

    /// `admitted` gives the versions of a provider that may run, and `describe` what a pack says of a type in those.
    pub fn schemas(
        &self,
        used_types: &[UsedType],
        admitted: &dyn Fn(&str) -> Constraint,
        describe: &dyn Fn(&UsedType, &Constraint) -> Option<Block>,
        release: &Release,
    ) -> Result<Schemas, UnreadableFile> {
        let mut schemas = Schemas::default();
        let mut admitted_by_provider = FxHashMap::default();
        for used in used_types {
            if !used.can_be_learnt() {
                schemas.add(used, self.terraforms_own(used, release)?);
                continue;
            }
            let admitted = admitted_by_provider.entry(&used.provider).or_insert_with(|| admitted(&used.provider));
            let key = (used.clone(), admitted.clone());
            if let Some(schema) = self.types.borrow().get(&key) {
                schemas.add(used, schema.clone());
                continue;
            }
            let learnt = self.learnt_provider(&used.provider, admitted);
            let described = describe(used, admitted).map(Rc::new);
            let witnesses = Witnesses { used, learnt: learnt.as_deref(), printed: &self.printed, described };
            let schema = Rc::new(witnesses.combine()?);
            self.types.borrow_mut().insert(key, schema.clone());
            schemas.add(used, schema);
        }
        Ok(schemas)
    }

    /// A type of the provider that is a part of the program, and so has the program's version.
    fn terraforms_own(&self, used: &UsedType, release: &Release) -> Result<Rc<TypeSchema>, UnreadableFile> {
        let key = (used.clone(), release.to_string());
        if let Some(schema) = self.own_types.borrow().get(&key) {
            return Ok(schema.clone());
        }
        let mut schema = Witnesses { used, learnt: None, printed: &self.printed, described: None }.combine()?;
        if !release.has(feature::STORE)
            && let Some(block) = &mut schema.block
        {
            Rc::make_mut(block).blocks.remove("store");
        }
        if release.is_newer_than_known() {
            let doubt = Doubt { help: release.reason_for_doubt(), may_have_other_names: false };
            schema.doubt_of_schema = Some(Rc::new(doubt));
        }
        Ok(self.own_types.borrow_mut().entry(key).or_insert(Rc::new(schema)).clone())
    }

    fn learnt_provider(&self, provider: &Str, admitted: &Constraint) -> Option<Rc<LearntProvider>> {
        let mut providers = self.providers.borrow_mut();
        let learnt = providers.entry((provider.clone(), admitted.clone())).or_insert_with(|| {
            let ProviderFiles { built_in, users, is_borrowed } = self.files_of(provider);
            let files: Vec<_> = built_in.and_then(LearntFile::built_in).into_iter().chain(users).collect();
            LearntProvider::new(provider, &files, is_borrowed, admitted).map(Rc::new)
        });
        learnt.clone()
    }

    fn files_of(&self, provider: &str) -> ProviderFiles {
        let original = lineage::original(provider);
        // A file does not say which registry its provider came from, but the built-in ones are all public.
        let is_own = |learnt: &str| learnt == original || learnt == without_host(provider);
        let users = self.users_files_where(is_own);
        let built_in = built_in::file_name(&original);
        if built_in.is_some() || !users.is_empty() {
            return ProviderFiles { built_in, users, is_borrowed: false };
        }
        let users_providers = self.users_files_where(|_| true).into_iter().map(|file| file.knowledge.provider.clone());
        let mut known_providers = users_providers.chain(built_in::providers().map(Str::from));
        let Some(lender) = known_providers.find(|known| lineage::resembles(&original, known)) else {
            return ProviderFiles { built_in: None, users, is_borrowed: false };
        };
        let users = self.users_files_where(|learnt| learnt == lender);
        ProviderFiles { built_in: built_in::file_name(&lender), users, is_borrowed: true }
    }

    fn users_files_where(&self, is_wanted_provider: impl Fn(&str) -> bool) -> Vec<Rc<LearntFile>> {
        let files = self.users_files.get().into_iter().flatten();
        files.filter(|file| is_wanted_provider(&file.knowledge.provider)).cloned().collect()
    }
}
