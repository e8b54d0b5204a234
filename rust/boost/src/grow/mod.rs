//! Growing a boosted tree from histograms of the gradient.
//!
//! The rows are cut into shards and the columns into groups of up to eight. Every shard sends
//! its own rows to the daughters, and every group builds and searches its own histograms, so no
//! loop over the rows is serial. Histograms hold integers, whose sums do not depend on order.

#[cfg(target_arch = "x86_64")]
mod avx2;
mod categories;
mod cells;
mod group;
mod grower;
mod histogram;
mod leaves;
mod partition;
mod search;
mod shard;
mod sharpen;
#[cfg(target_arch = "x86_64")]
mod sides;
mod symmetric;
mod view;

pub(crate) use self::cells::{Sums, Units};
pub(crate) use self::grower::Grower;
pub use self::leaves::Leaves;
pub(crate) use self::shard::Shards;
pub(crate) use self::view::Views;
