//! Which variables each constraint is on, and the reverse.

use std::sync::OnceLock;

use votary_model::Model;

use crate::lists::Lists;

/// The scopes of an instance, with variables numbered in their search order.
pub struct Hypergraph {
    pub n_variables: usize,
    pub scopes: Lists<u32>,
    constraints_on: OnceLock<Lists<u32>>,
}

impl Hypergraph {
    pub fn new(model: &Model) -> Self {
        let mut numbers = vec![0; model.n_variables()];
        for (variable, number) in model.search_order().into_iter().zip(0..) {
            numbers[variable.index()] = number;
        }
        let mut scopes = Lists::with_capacity(model.n_constraints(), model.total_arity());
        for constraint in model.constraints() {
            scopes.push(model.scope(constraint).iter().map(|variable| numbers[variable.index()]));
        }
        Self { n_variables: numbers.len(), scopes, constraints_on: OnceLock::new() }
    }

    /// The constraints on each variable, in increasing order.
    pub fn constraints_on(&self) -> &Lists<u32> {
        self.constraints_on.get_or_init(|| {
            let pairs = self.scopes.iter().zip(0..).flat_map(|(scope, constraint)| {
                scope.iter().map(move |&variable| (variable as usize, constraint))
            });
            Lists::grouped(self.n_variables, pairs)
        })
    }
}
