//! Work in fixed blocks, so that no result depends on the number of threads.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;

/// Maps `0..count` in blocks of `size`, lending each call a scratch value that `fresh` made.
///
/// Runs on the calling thread unless that is a Rayon worker, so no global pool ever starts.
pub fn map_blocks<S: Send, T: Send>(
    count: usize,
    size: usize,
    fresh: impl Fn() -> S + Sync,
    work: impl Fn(&mut S, Range<usize>) -> T + Sync,
) -> Vec<T> {
    let spare = Mutex::new(Vec::new());
    let spare = || spare.lock().unwrap_or_else(PoisonError::into_inner);
    let run = |block: usize| {
        let reused = spare().pop();
        let mut scratch = reused.unwrap_or_else(&fresh);
        let result = work(&mut scratch, block * size..count.min((block + 1) * size));
        spare().push(scratch);
        result
    };
    let blocks = 0..count.div_ceil(size);
    match rayon::current_thread_index() {
        Some(_) => blocks.into_par_iter().map(run).collect(),
        None => blocks.map(run).collect(),
    }
}
