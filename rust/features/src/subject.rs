//! The instance being measured, with the structures that several groups share.

use std::cell::OnceCell;
use std::time::Instant;

use votary_model::{Form, Model};

use crate::cases::Cases;
use crate::graph::Graph;

/// The time, if any, after which the caller wants no values.
#[derive(Clone, Copy)]
pub struct Deadline(pub Option<Instant>);

impl Deadline {
    pub fn has_passed(self) -> bool {
        self.0.is_some_and(|deadline| Instant::now() >= deadline)
    }
}

/// Each structure is built when first asked for.
pub struct Subject<'a> {
    pub model: &'a Model,
    pub seed: u64,
    pub deadline: Deadline,
    form_counts: OnceCell<Vec<usize>>,
    cases: OnceCell<Cases>,
    graph: OnceCell<Option<Graph>>,
}

impl<'a> Subject<'a> {
    pub fn new(model: &'a Model, seed: u64, deadline: Deadline) -> Self {
        Self {
            model,
            seed,
            deadline,
            form_counts: OnceCell::new(),
            cases: OnceCell::new(),
            graph: OnceCell::new(),
        }
    }

    /// Each form, with the number of constraints that have it.
    pub fn counted_forms(&self) -> impl Iterator<Item = (&'a Form, usize)> + Clone {
        let counts = self.form_counts.get_or_init(|| {
            let mut counts = vec![0; self.model.forms().len()];
            self.model.constraints().for_each(|c| counts[self.model.form_of(c).index()] += 1);
            counts
        });
        self.model.forms().iter().zip(counts.iter().copied())
    }

    pub fn cases(&self) -> &Cases {
        self.cases.get_or_init(|| Cases::new(self.model))
    }

    /// The primal graph, or `None` if it is over budget.
    pub fn graph(&self) -> Option<&Graph> {
        self.graph.get_or_init(|| Graph::new(self.model)).as_ref()
    }
}
