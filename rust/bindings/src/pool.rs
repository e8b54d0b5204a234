//! Votary's own worker threads.
//!
//! Rayon's global pool deadlocks in a forked child, whose threads did not survive the fork, so
//! all parallel work is installed in a pool from here. None starts before it is needed.

use std::num::NonZero;
use std::sync::{Arc, Mutex, PoisonError};

use pyo3::exceptions::PyOSError;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

/// Room for the deepest expression that the readers accept.
const STACK_BYTES: usize = 16 << 20;

/// Pools of other sizes are dropped past this many, so idle threads cannot pile up.
const POOLS_KEPT: usize = 3;

struct Pools {
    process: u32,
    least_recent_first: Vec<Arc<ThreadPool>>,
}

static POOLS: Mutex<Pools> = Mutex::new(Pools { process: 0, least_recent_first: Vec::new() });

/// The pool with `threads` workers; `None` means one per available core.
///
/// Holding the GIL means that Python cannot fork while the lock is taken.
pub fn get(_gil: Python<'_>, threads: Option<usize>) -> PyResult<Arc<ThreadPool>> {
    let threads = threads.unwrap_or_else(available_cores).max(1);
    let mut pools = POOLS.lock().unwrap_or_else(PoisonError::into_inner);
    if pools.process != std::process::id() {
        // Dropping an inherited pool would signal threads that no longer exist.
        std::mem::forget(std::mem::take(&mut pools.least_recent_first));
        pools.process = std::process::id();
    }
    let kept = &mut pools.least_recent_first;
    let pool = match kept.iter().position(|pool| pool.current_num_threads() == threads) {
        Some(index) => kept.remove(index),
        None => Arc::new(start(threads)?),
    };
    if kept.len() == POOLS_KEPT {
        kept.remove(0);
    }
    kept.push(Arc::clone(&pool));
    Ok(pool)
}

/// Runs `work` in the pool with `threads` workers, with the GIL released.
pub fn run<T: Send>(
    py: Python<'_>,
    threads: Option<usize>,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    let pool = get(py, threads)?;
    Ok(py.detach(|| pool.install(work)))
}

/// Counted once: on Linux the count reads the cgroup files, which costs more than a small job.
fn available_cores() -> usize {
    static CORES: std::sync::OnceLock<usize> = std::sync::OnceLock::new();
    *CORES.get_or_init(|| std::thread::available_parallelism().map_or(1, NonZero::get))
}

fn start(threads: usize) -> PyResult<ThreadPool> {
    ThreadPoolBuilder::new()
        .num_threads(threads)
        .stack_size(STACK_BYTES)
        .thread_name(|index| format!("votary-{index}"))
        .build()
        .map_err(|error| PyOSError::new_err(format!("cannot start {threads} threads: {error}")))
}
