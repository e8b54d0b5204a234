//! An instance in a solver's own language, and the way back from that solver's solutions.

use pyo3::exceptions::{PyMemoryError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::PyBytes;
use votary_writers::{Purpose, Target};

use super::PyInstance;
use super::solutions::{PyCheck, unpack};

/// `purpose` is `"binary"` or `"text"` for a user's file, and `"run"` for one of Votary's own.
#[pyfunction]
#[pyo3(signature = (instance, target, purpose, memory=None))]
pub fn write<'py>(
    py: Python<'py>,
    instance: &PyInstance,
    target: &str,
    purpose: &str,
    memory: Option<u64>,
) -> PyResult<Bound<'py, PyBytes>> {
    let target = Target::ALL.iter().find(|entry| entry.0 == target);
    let target = target.ok_or_else(|| PyValueError::new_err("unknown target"))?.1;
    let purpose = match purpose {
        "binary" => Purpose::Saving,
        "text" => Purpose::SavingAsText,
        _ => Purpose::Running,
    };
    let memory = memory.unwrap_or(u64::MAX);
    let content = py.detach(|| votary_writers::write_within(&instance.0, target, purpose, memory));
    let content = content.map_err(|refusal| match refusal.is_for_memory {
        true => PyMemoryError::new_err(refusal.to_string()),
        false => PyValueError::new_err(refusal.to_string()),
    })?;
    Ok(PyBytes::new(py, &content))
}

#[pyfunction]
pub fn n_shown(py: Python<'_>, instance: &PyInstance) -> usize {
    py.detach(|| votary_writers::n_shown(&instance.0))
}

#[pyfunction]
pub fn is_at_invented_bound(instance: &PyInstance, objective: f64) -> bool {
    votary_writers::is_at_invented_bound(&instance.0, objective)
}

/// The solution of a written model, as a solver would print it for the instance's own format.
#[pyfunction]
pub fn restate(py: Python<'_>, instance: &PyInstance, printed: &str) -> Option<String> {
    let instance = &instance.0;
    py.detach(|| Some(instance.print_solution(&votary_writers::read_solution(instance, printed)?)))
}

/// Checks the solution of a written model against the instance, if it holds every value.
#[pyfunction]
pub fn check_written(py: Python<'_>, instance: &PyInstance, printed: &str) -> Option<PyCheck> {
    let values = py.detach(|| votary_writers::read_solution(&instance.0, printed))?;
    Some(unpack(py.detach(|| instance.0.check_assignment(&values))))
}
