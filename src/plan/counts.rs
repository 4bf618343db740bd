//! How much a plan changes.

use serde::Serialize;

use super::{Action, Plan};

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Counts {
    pub create: usize,
    pub update: usize,
    pub replace: usize,
    pub destroy: usize,
    pub forget: usize,
    pub read: usize,
    pub no_op: usize,
    /// An import or a move comes on top of one of the actions above.
    pub import: usize,
    #[serde(rename = "move")]
    pub moved: usize,
    /// By a destroy or by a replace.
    pub objects_destroyed: usize,
}

impl Plan<'_> {
    pub fn counts(&self) -> Counts {
        let mut counts = Counts::default();
        for resource in &self.resource_changes {
            let action = resource.change.action;
            match action {
                Action::NoOp => counts.no_op += 1,
                Action::Create => counts.create += 1,
                Action::Read => counts.read += 1,
                Action::Update => counts.update += 1,
                Action::Delete => counts.destroy += 1,
                Action::Forget => counts.forget += 1,
                Action::DeleteThenCreate
                | Action::CreateThenDelete
                | Action::CreateThenForget
                | Action::ForgetThenCreate => counts.replace += 1,
                Action::Open | Action::Unrecognised => {}
            }
            counts.import += usize::from(resource.change.is_import());
            counts.moved += usize::from(resource.previous_address.as_ref().is_some_and(|old| *old != resource.address));
            counts.objects_destroyed += usize::from(action.destroys());
        }
        counts
    }
}

/// For adding up several plans.
impl std::ops::Add for Counts {
    type Output = Counts;

    fn add(self, other: Counts) -> Counts {
        Counts {
            create: self.create + other.create,
            update: self.update + other.update,
            replace: self.replace + other.replace,
            destroy: self.destroy + other.destroy,
            forget: self.forget + other.forget,
            read: self.read + other.read,
            no_op: self.no_op + other.no_op,
            import: self.import + other.import,
            moved: self.moved + other.moved,
            objects_destroyed: self.objects_destroyed + other.objects_destroyed,
        }
    }
}
