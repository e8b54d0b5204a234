//! Votes, presolvers and schedules over a portfolio of algorithms.
//!
//! Attributes go through one `scale` to bytes, and scores become `targets`. The `members`
//! learn one from the other and `vote`. The training instances that the forests find
//! similar to a new one decide its `schedule`. Both count as far as `trust` allows.

mod error;
mod matrix;
mod members;
mod memory;
mod probe;
mod scale;
mod schedule;
mod selector;
mod targets;
mod trust;
mod vote;

pub use error::{Error, Result};
pub use matrix::Matrix;
pub use members::{MEMBERS, Member};
pub use probe::Probe;
pub use schedule::{Slice, Timing};
pub use selector::Selector;
pub use targets::Measure;
pub use trust::Setting;
pub use vote::Vote;
