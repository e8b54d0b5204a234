//! A loss written in Python, by way of `votary.boosting.bridge.Bridge`.

use numpy::{PyArray1, PyArrayMethods, PyReadonlyArray1};
use pyo3::prelude::*;
use votary_boost::loss::{Leaves, Rows, State};
use votary_boost::{Error, Loss, Result};

pub struct PythonLoss {
    bridge: Py<PyAny>,
    has_curvature: bool,
    fits_leaves: bool,
    n_rows: usize,
    /// Of all outputs, from one call a round.
    gradients: Vec<f64>,
    hessians: Vec<f64>,
}

impl PythonLoss {
    pub fn new(bridge: &Bound<'_, PyAny>) -> PyResult<Self> {
        let has_curvature = bridge.getattr("has_curvature")?.extract()?;
        let fits_leaves = bridge.getattr("fits_leaves")?.extract()?;
        let (bridge, gradients, hessians) = (bridge.clone().unbind(), Vec::new(), Vec::new());
        Ok(Self { bridge, has_curvature, fits_leaves, n_rows: 0, gradients, hessians })
    }

    /// Calls a method that takes flat arrays and returns one.
    fn call(&self, method: &str, arrays: &[Option<&[f64]>]) -> Result<Vec<f64>> {
        self.attached(|py, bridge| {
            let arrays = arrays.iter().map(|values| values.map(|it| PyArray1::from_slice(py, it)));
            bridge.call_method1(method, pyo3::types::PyTuple::new(py, arrays)?)
        })
    }

    fn attached(
        &self,
        call: impl for<'py> FnOnce(Python<'py>, &Bound<'py, PyAny>) -> PyResult<Bound<'py, PyAny>>,
    ) -> Result<Vec<f64>> {
        let result = Python::attach(|py| -> PyResult<_> {
            let array: PyReadonlyArray1<f64> = call(py, self.bridge.bind(py))?.extract()?;
            Ok(array.to_vec()?)
        });
        result.map_err(|error| Error::Loss(Box::new(error)))
    }
}

impl Loss for PythonLoss {
    fn baseline(&self, state: State) -> Result<Vec<f64>> {
        self.call("baseline", &[Some(state.targets), state.weights])
    }

    fn has_curvature(&self) -> bool {
        self.has_curvature
    }

    fn prepare(&mut self, state: State) -> Result<()> {
        self.n_rows = state.n_rows;
        self.gradients = self.call("gradients", &[Some(state.scores)])?;
        if self.has_curvature {
            self.hessians = self.call("hessians", &[])?;
        }
        Ok(())
    }

    fn derivatives(&self, rows: Rows, gradients: &mut [f64], hessians: &mut [f64]) {
        let start = rows.output * self.n_rows + rows.first;
        gradients.copy_from_slice(&self.gradients[start..][..rows.scores.len()]);
        if self.has_curvature {
            hessians.copy_from_slice(&self.hessians[start..][..rows.scores.len()]);
        }
    }

    fn mean(&self, state: State) -> Result<f64> {
        let means =
            self.call("means", &[Some(state.targets), Some(state.scores), state.weights])?;
        Ok(means.iter().sum())
    }

    fn leaf_values(&self, leaves: &mut Leaves) -> Result<Option<Vec<f64>>> {
        if !self.fits_leaves {
            return Ok(None);
        }
        let (output, rows) = (leaves.output(), leaves.rows());
        let values = self.attached(|py, bridge| {
            let rows: Vec<_> = rows.into_iter().map(|rows| PyArray1::from_vec(py, rows)).collect();
            bridge.call_method1("leaf_values", (output, rows))
        });
        values.map(Some)
    }
}
