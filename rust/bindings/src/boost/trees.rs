//! A fitted model.

use numpy::{PyArray1, PyArray2, PyArrayMethods, PyReadonlyArray2, PyUntypedArrayMethods};
use pyo3::exceptions::{PyIndexError, PyValueError};
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyType};
use rayon::prelude::*;
use votary_boost::{Model, Value, loss};

use super::{Array, table, to_python};
use crate::pool;

/// Below this many rows, letting go of the GIL costs more than it frees.
const BRIEF_ROWS: usize = 16;

#[pyclass(frozen, module = "votary._core.boost")]
pub struct Trees(pub Model);

#[pymethods]
impl Trees {
    #[new]
    fn from_bytes(bytes: &[u8]) -> PyResult<Self> {
        Model::from_bytes(bytes).map(Self).map_err(to_python)
    }

    fn to_bytes<'py>(&self, py: Python<'py>) -> Bound<'py, PyBytes> {
        PyBytes::new(py, &self.0.to_bytes())
    }

    fn __reduce__<'py>(&self, py: Python<'py>) -> (Bound<'py, PyType>, (Bound<'py, PyBytes>,)) {
        (py.get_type::<Self>(), (self.to_bytes(py),))
    }

    #[getter]
    fn n_columns(&self) -> usize {
        self.0.n_columns()
    }

    #[getter]
    fn n_rounds(&self) -> usize {
        self.0.n_rounds()
    }

    #[getter]
    fn baseline<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, self.0.baseline())
    }

    #[getter]
    fn importances<'py>(&self, py: Python<'py>) -> Bound<'py, PyArray1<f64>> {
        PyArray1::from_slice(py, self.0.importances())
    }

    fn shifted(&self, offsets: Vec<f64>) -> Self {
        Self(self.0.clone().shifted(&offsets))
    }

    fn round(&self, round: usize) -> PyResult<Self> {
        let model = (round < self.0.n_rounds()).then(|| Self(self.0.round(round)));
        model.ok_or_else(|| PyIndexError::new_err("no such round"))
    }

    fn predict<'py>(
        &self,
        table: &Bound<'py, PyAny>,
        threads: Option<usize>,
    ) -> PyResult<Option<Bound<'py, PyArray2<f64>>>> {
        match Array::new(table) {
            Some(Array::Single(array)) => self.predict_array(&array, threads),
            Some(Array::Double(array)) => self.predict_array(&array, threads),
            None => Ok(None),
        }
    }

    /// Flat: for each row and output, a number for each player and then the baseline.
    fn contributions<'py>(
        &self,
        table: &Bound<'py, PyAny>,
        players: Vec<usize>,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray1<f64>>> {
        let shares = match Array::new(table) {
            Some(Array::Single(array)) => self.contributions_to(&array, &players, threads),
            Some(Array::Double(array)) => self.contributions_to(&array, &players, threads),
            None => Err(PyValueError::new_err("the table must be a 2-D array of floats")),
        };
        Ok(PyArray1::from_vec(table.py(), shares?))
    }

    /// The scores of more than two classes are overwritten.
    #[staticmethod]
    fn probabilities<'py>(
        scores: Bound<'py, PyArray2<f64>>,
        threads: Option<usize>,
    ) -> PyResult<Bound<'py, PyArray2<f64>>> {
        const TASK_ROWS: usize = 4096;
        let (py, n_rows, width) = (scores.py(), scores.shape()[0], scores.shape()[1]);
        let mut writer = scores.try_readwrite()?;
        let values = writer.as_slice_mut()?;
        if width > 1 {
            let convert = |scores: &mut [f64]| loss::into_probabilities(scores, width);
            match n_rows {
                ..=TASK_ROWS => convert(values),
                _ => pool::run(py, threads, || {
                    values.par_chunks_mut(TASK_ROWS * width).for_each(convert)
                })?,
            }
            return Ok(scores.clone());
        }
        let result = PyArray2::zeros(py, [n_rows, 2], false);
        let mut writer = result.readwrite();
        let pairs = writer.as_slice_mut()?;
        match n_rows {
            ..=TASK_ROWS => loss::two_probabilities(values, pairs),
            _ => pool::run(py, threads, || {
                let tasks = values.par_chunks(TASK_ROWS).zip(pairs.par_chunks_mut(2 * TASK_ROWS));
                tasks.for_each(|(scores, pairs)| loss::two_probabilities(scores, pairs))
            })?,
        }
        Ok(result.clone())
    }
}

impl Trees {
    fn contributions_to<T: Value + numpy::Element>(
        &self,
        array: &PyReadonlyArray2<T>,
        players: &[usize],
        threads: Option<usize>,
    ) -> PyResult<Vec<f64>> {
        let table = table(array).ok_or_else(|| PyValueError::new_err("the table has gaps"))?;
        pool::run(array.py(), threads, || self.0.contributions(table, players))?.map_err(to_python)
    }

    fn predict_array<'py, T: Value + numpy::Element>(
        &self,
        array: &PyReadonlyArray2<'py, T>,
        threads: Option<usize>,
    ) -> PyResult<Option<Bound<'py, PyArray2<f64>>>> {
        let (py, n_rows) = (array.py(), array.shape()[0]);
        let fits = n_rows > 0 && array.shape()[1] == self.0.n_columns();
        let Some(table) = table(array).filter(|_| fits) else { return Ok(None) };
        let result = PyArray2::zeros(py, [n_rows, self.0.n_outputs()], false);
        // SAFETY: the array was made just above, so nothing else refers to its memory.
        let outputs = unsafe { result.as_slice_mut() }?;
        let mut predict = || self.0.predict_into(table, outputs);
        match n_rows {
            ..BRIEF_ROWS => predict(),
            BRIEF_ROWS..=Model::SERIAL_ROWS => py.detach(predict),
            _ => pool::run(py, threads, predict)?,
        }
        Ok(Some(result))
    }
}
