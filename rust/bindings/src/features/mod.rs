//! `votary._core.features`.

mod cpmpy;

use std::time::{Duration, Instant};

use numpy::{IntoPyArray, PyArray1};
use pyo3::exceptions::{PyTimeoutError, PyValueError};
use pyo3::prelude::*;
use votary_features::{GROUPS, VERSION, is_worth_threads};
use votary_model::Model;

use crate::instances::PyInstance;
use crate::pool;

/// Runs `work` without the GIL: on this thread if `model` is small, and otherwise in the pool.
fn run<T: Send>(
    py: Python<'_>,
    model: &Model,
    threads: Option<usize>,
    work: impl FnOnce() -> T + Send,
) -> PyResult<T> {
    if threads != Some(1) && is_worth_threads(model) {
        pool::run(py, threads, work)
    } else {
        Ok(py.detach(work))
    }
}

#[pyfunction]
fn groups() -> Vec<(&'static str, Vec<String>, &'static [&'static str])> {
    GROUPS.iter().map(|group| (group.name, group.names(), group.requires)).collect()
}

#[pyfunction]
fn measure(
    py: Python<'_>,
    instance: &PyInstance,
    groups: Vec<String>,
    seed: u64,
    threads: Option<usize>,
    seconds: f64,
) -> PyResult<Vec<(&'static str, Vec<f64>, f64)>> {
    let span = Duration::try_from_secs_f64(seconds.max(0.0)).ok();
    let deadline = span.and_then(|span| Instant::now().checked_add(span));
    let model = instance.model();
    let chosen: Vec<_> =
        GROUPS.iter().filter(|group| groups.iter().any(|name| name == group.name)).collect();
    let measure = || votary_features::measure(model, &chosen, seed, deadline);
    let measured = run(py, model, threads, measure)?;
    let measured = measured.ok_or_else(|| PyTimeoutError::new_err("the time is up"))?;
    let named = chosen.iter().zip(measured);
    Ok(named.map(|(group, found)| (group.name, found.values, found.seconds)).collect())
}

#[pyfunction]
fn primal_edges<'py>(
    py: Python<'py>,
    instance: &PyInstance,
    limit: u64,
) -> PyResult<Bound<'py, PyArray1<u32>>> {
    let model = instance.model();
    match run(py, model, None, || votary_features::primal_edges(model, limit))? {
        Some(edges) => Ok(edges.into_flattened().into_pyarray(py)),
        None => Err(PyValueError::new_err(format!(
            "the primal graph is too large to list (the limit is {limit} edges); \
             votary.features measures it without listing them"
        ))),
    }
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("VERSION", VERSION)?;
    module.add_class::<cpmpy::CpmpyDocument>()?;
    module.add_function(wrap_pyfunction!(groups, module)?)?;
    module.add_function(wrap_pyfunction!(measure, module)?)?;
    module.add_function(wrap_pyfunction!(primal_edges, module)?)
}
