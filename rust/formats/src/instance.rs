//! A model, with what it takes to read solutions in its format's terms.

use votary_model::{Model, VarId};

use crate::{Output, xcsp3};

/// The bound given to an integer that a file leaves unbounded, as most solvers have it.
pub(crate) const UNBOUNDED: i64 = i32::MAX as i64;

/// An instance as read from a file.
#[derive(Debug)]
pub struct Instance {
    pub(crate) model: Model,
    pub(crate) notation: Notation,
}

/// How solvers print a solution.
#[derive(Debug)]
pub(crate) enum Notation {
    /// As `v` lines of one value per variable.
    Values,
    /// As `v` lines of signed variable numbers.
    Literals,
    /// As those, or as one string of bits, for this many of the first variables.
    Bits(usize),
    /// As `v` lines of names, with a minus sign before those that are false.
    SignedNames,
    Xcsp3(xcsp3::Variables),
    FlatZinc(Vec<Output>),
}

impl Instance {
    /// Its variables and constraints.
    pub fn model(&self) -> &Model {
        &self.model
    }

    /// What FlatZinc's solvers print, in order of declaration. Other formats have none.
    pub fn outputs(&self) -> &[Output] {
        if let Notation::FlatZinc(outputs) = &self.notation { outputs } else { &[] }
    }

    /// Whether the file gave a variable no bounds, so that those of its domain are Votary's own.
    pub fn is_unbounded(&self, var: VarId) -> bool {
        matches!(self.notation, Notation::FlatZinc(_) | Notation::Xcsp3(_))
            && self.model.domain(var).intervals() == [(-UNBOUNDED, UNBOUNDED)]
    }

    /// The names of the symbolic values by number, and the variables that take such values.
    pub fn symbols(&self) -> (Vec<&str>, Vec<u32>) {
        match &self.notation {
            Notation::Xcsp3(variables) => variables.symbols(),
            _ => Default::default(),
        }
    }
}

impl From<Model> for Instance {
    fn from(model: Model) -> Self {
        Self { model, notation: Notation::Values }
    }
}
