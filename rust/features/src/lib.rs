//! The attributes of a constraint instance.
//!
//! They come in [`GROUPS`], and only the groups asked for are computed. Every budget is counted in
//! work, so the same model and seed give the same values under any load and on any number of
//! threads. Called from a Rayon pool, measuring uses that pool; otherwise it stays on its thread.
//!
//! ```
//! use votary_features::{GROUPS, measure};
//! use votary_model::{Builder, Domain, Expr};
//!
//! let mut builder = Builder::new();
//! let digits = builder.domain(Domain::range(0, 9));
//! let (x, y) = (builder.variable("x", digits)?, builder.variable("y", digits)?);
//! builder.add(Expr::Var(x).differs(Expr::Var(y)))?;
//!
//! let tightness = GROUPS.iter().find(|group| group.name == "tightness").unwrap();
//! let measured = measure(&builder.finish(), &[tightness], 0, None).unwrap();
//! assert_eq!(measured[0].values[0], 0.1);
//! # Ok::<(), votary_model::LimitError>(())
//! ```

mod alldifferent;
mod bits;
mod cases;
mod columns;
mod effort;
mod graph;
mod kinds;
mod lists;
mod overlap;
mod parallel;
mod random;
mod sac;
mod size;
mod subject;
mod summary;
mod symmetry;
mod terms;
mod tightness;

use std::time::Instant;

use votary_model::Model;

use crate::subject::{Deadline, Subject};

/// The version of the definitions. Raise it whenever a name changes its meaning.
pub const VERSION: u32 = 1;

/// Every group, in running order.
pub const GROUPS: &[Group] = &[
    size::GROUP,
    kinds::GROUP,
    terms::GROUP,
    alldifferent::GROUP,
    graph::GROUP,
    graph::clustering::GROUP,
    overlap::GROUP,
    tightness::GROUP,
    symmetry::GROUP,
    sac::GROUP,
];

/// Attributes that are measured together.
#[derive(Debug)]
pub struct Group {
    /// Its name.
    pub name: &'static str,
    /// The earlier groups that do most of the work that it builds on.
    pub requires: &'static [&'static str],
    /// Names, in which a final `*` stands for the six parts of a summary.
    attributes: &'static [&'static str],
    /// The values in the order of the names, or `None` if over budget.
    measure: fn(&Subject) -> Option<Vec<f64>>,
}

impl Group {
    /// The names of its attributes.
    pub fn names(&self) -> Vec<String> {
        let expand = |name: &&str| match name.strip_suffix('*') {
            Some(stem) => summary::PARTS.iter().map(|part| format!("{stem}{part}")).collect(),
            None => vec![name.to_string()],
        };
        self.attributes.iter().flat_map(expand).collect()
    }
}

/// What measuring one group gave.
#[derive(Clone, Debug)]
pub struct Measured {
    /// A value for each of [`Group::names`]; NaN where over budget.
    pub values: Vec<f64>,
    /// The wall time that it took.
    pub seconds: f64,
}

/// Measures `groups` one after another, sharing the work that they have in common.
///
/// Soon after a `deadline` it gives up and returns `None`, so no value depends on the clock.
pub fn measure(
    model: &Model,
    groups: &[&Group],
    seed: u64,
    deadline: Option<Instant>,
) -> Option<Vec<Measured>> {
    let subject = Subject::new(model, seed, Deadline(deadline));
    let run = |group: &&Group| {
        let start = Instant::now();
        let values = (group.measure)(&subject);
        let values = values.unwrap_or_else(|| vec![f64::NAN; group.names().len()]);
        let measured = Measured { values, seconds: start.elapsed().as_secs_f64() };
        (!subject.deadline.has_passed()).then_some(measured)
    };
    groups.iter().map(run).collect()
}

/// Whether `model` is large enough to gain from more threads.
pub fn is_worth_threads(model: &Model) -> bool {
    model.total_arity() + model.n_variables() >= 20_000
}

/// Each edge of the primal graph once, as two variables' indices; `None` if there are over `limit`.
pub fn primal_edges(model: &Model, limit: u64) -> Option<Vec<[u32; 2]>> {
    let subject = Subject::new(model, 0, Deadline(None));
    let mut edges = subject.graph().filter(|graph| graph.n_edges() <= limit)?.edges();
    let variables = model.search_order();
    edges.as_flattened_mut().iter_mut().for_each(|end| *end = variables[*end as usize].0);
    Some(edges)
}
