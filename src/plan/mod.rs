//! The JSON that `terraform show -json PLANFILE` prints.

mod counts;

pub use counts::Counts;
