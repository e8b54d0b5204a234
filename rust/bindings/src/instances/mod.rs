//! `votary._core.instances`.

mod solutions;
mod writing;

use std::fs::File;
use std::io::BufWriter;
use std::path::PathBuf;

use pyo3::exceptions::{PyOSError, PyValueError};
use pyo3::prelude::*;
use votary_formats::{COMPRESSION_SUFFIXES, Format, Instance, ReadError};
use votary_model::{Kind, Model, Sense};

use self::solutions::{NamedValues, PyCheck, PyOutput, unpack};

/// An instance, which `votary.Instance` holds as its `core`.
#[pyclass(frozen, name = "Instance", module = "votary._core.instances")]
pub struct PyInstance(Instance);

impl PyInstance {
    pub fn model(&self) -> &Model {
        self.0.model()
    }
}

impl From<Model> for PyInstance {
    fn from(model: Model) -> Self {
        Self(model.into())
    }
}

#[pymethods]
impl PyInstance {
    #[getter]
    fn n_variables(&self) -> usize {
        self.model().n_variables()
    }

    #[getter]
    fn n_constraints(&self) -> usize {
        self.model().n_constraints()
    }

    #[getter]
    fn goal(&self) -> &'static str {
        match self.model().objective().map(|objective| objective.sense) {
            None => "satisfy",
            Some(Sense::Minimize) => "minimize",
            Some(Sense::Maximize) => "maximize",
        }
    }

    fn variable_names(&self) -> Vec<String> {
        self.model().variables().map(|var| self.model().name(var)).collect()
    }

    fn domains(&self) -> (Vec<Vec<(i64, i64)>>, Vec<u32>) {
        let model = self.model();
        let distinct = model.domains().iter().map(|domain| domain.intervals().to_vec());
        (distinct.collect(), model.variables().map(|var| model.domain_id(var).0).collect())
    }

    fn scopes(&self) -> Vec<Vec<u32>> {
        let scope = |constraint| self.model().scope(constraint).iter().map(|var| var.0).collect();
        self.model().constraints().map(scope).collect()
    }

    fn kind_counts(&self) -> Vec<(&'static str, usize)> {
        let mut counts: Vec<_> = Kind::ALL.iter().map(|kind| (kind.name(), 0)).collect();
        for constraint in self.model().constraints() {
            counts[self.model().kind(constraint) as usize].1 += 1;
        }
        counts
    }

    fn unknown_kinds(&self) -> Vec<&str> {
        self.model().unknown_kinds().into_iter().collect()
    }

    /// Whether some variable is in no constraint.
    fn has_free_variable(&self) -> bool {
        let model = self.model();
        let mut used = vec![false; model.n_variables()];
        for var in model.constraints().flat_map(|constraint| model.scope(constraint)) {
            used[var.index()] = true;
        }
        used.contains(&false)
    }

    fn printed_values(&self, py: Python<'_>, output: &str) -> PyResult<Option<Vec<Option<i64>>>> {
        let values = py.detach(|| self.0.printed_values(output));
        values.map_err(|error| PyValueError::new_err(error.to_string()))
    }

    fn forced_values(&self, py: Python<'_>, values: NamedValues) -> PyResult<Vec<Option<i64>>> {
        let values = solutions::named(values);
        let forced = py.detach(|| self.0.forced_values(&values));
        forced.map_err(|error| PyValueError::new_err(error.to_string()))
    }

    fn outputs(&self, known: Vec<Option<i64>>) -> Vec<PyOutput<'_>> {
        self.0.outputs().iter().map(|output| solutions::output(output, &known)).collect()
    }

    fn print_solution(&self, values: Vec<i64>) -> PyResult<String> {
        if values.len() != self.n_variables() {
            return Err(PyValueError::new_err("expected one value for each variable"));
        }
        Ok(self.0.print_solution(&values))
    }

    fn check_output(&self, py: Python<'_>, output: &str) -> PyCheck {
        py.detach(|| unpack(self.0.check_output(output)))
    }

    fn check_values(&self, py: Python<'_>, values: NamedValues) -> PyCheck {
        let values = solutions::named(values);
        py.detach(|| unpack(self.0.check_values(&values)))
    }
}

/// As Python's own file functions would raise it.
pub fn read_error(error: ReadError) -> PyErr {
    match error {
        ReadError::Io { path, source } => {
            let message = source.to_string();
            let reason = message.split(" (os error").next().unwrap_or_default().to_owned();
            PyOSError::new_err((source.raw_os_error(), reason, path.into_os_string()))
        }
        invalid => PyValueError::new_err(invalid.to_string()),
    }
}

#[pyfunction]
fn read(py: Python<'_>, path: PathBuf) -> PyResult<PyInstance> {
    py.detach(|| votary_formats::read(&path)).map(PyInstance).map_err(read_error)
}

#[pyfunction]
fn parse_xcsp3(py: Python<'_>, text: &str) -> PyResult<PyInstance> {
    parse(py, Format::Xcsp3, text.as_bytes())
}

#[pyfunction]
fn parse_cpsat(py: Python<'_>, content: &[u8]) -> PyResult<PyInstance> {
    parse(py, Format::CpSat, content)
}

/// The content was never a file, so an error leaves out the line.
pub fn parse(py: Python<'_>, format: Format, content: &[u8]) -> PyResult<PyInstance> {
    let instance = py.detach(|| format.parse(content));
    instance.map(PyInstance).map_err(|error| PyValueError::new_err(error.message))
}

#[pyfunction]
fn format_of(py: Python<'_>, path: PathBuf) -> PyResult<&'static str> {
    py.detach(|| Format::of_file(&path)).map(Format::name).map_err(read_error)
}

#[pyfunction]
fn decompress(py: Python<'_>, path: PathBuf, target: PathBuf) -> PyResult<()> {
    let file = File::create(&target)
        .map_err(|source| read_error(ReadError::Io { path: target, source }))?;
    let mut file = BufWriter::with_capacity(1 << 18, file);
    py.detach(|| votary_formats::decompress(&path, &mut file)).map_err(read_error)
}

/// Writes a CNF to `target` as strict solvers need it, and says whether that was necessary.
#[pyfunction]
fn tidy_cnf(py: Python<'_>, path: PathBuf, target: PathBuf) -> PyResult<bool> {
    let tidy = py.detach(|| votary_formats::tidy_cnf(&path)).map_err(read_error)?;
    let written = tidy.map(|text| std::fs::write(&target, text)).transpose();
    Ok(written.map_err(|source| read_error(ReadError::Io { path: target, source }))?.is_some())
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_class::<PyInstance>()?;
    module.add("COMPRESSION_SUFFIXES", COMPRESSION_SUFFIXES)?;
    module.add("FLATZINC_MARK", votary_formats::FLATZINC_MARK)?;
    module.add("SUFFIXES", Format::SUFFIXES.iter().map(|entry| entry.0).collect::<Vec<_>>())?;
    module.add_function(wrap_pyfunction!(read, module)?)?;
    module.add_function(wrap_pyfunction!(writing::check_written, module)?)?;
    module.add_function(wrap_pyfunction!(writing::write, module)?)?;
    module.add_function(wrap_pyfunction!(writing::n_shown, module)?)?;
    module.add_function(wrap_pyfunction!(writing::is_at_invented_bound, module)?)?;
    module.add_function(wrap_pyfunction!(writing::restate, module)?)?;
    module.add_function(wrap_pyfunction!(parse_xcsp3, module)?)?;
    module.add_function(wrap_pyfunction!(parse_cpsat, module)?)?;
    module.add_function(wrap_pyfunction!(tidy_cnf, module)?)?;
    module.add_function(wrap_pyfunction!(format_of, module)?)?;
    module.add_function(wrap_pyfunction!(decompress, module)?)
}
