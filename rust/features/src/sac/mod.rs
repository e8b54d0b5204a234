//! The share of literals that singleton arc consistency removes.
//!
//! A literal is removed if assuming it makes propagation fail. Every rule is monotone, so the
//! fixpoint does not depend on the order of the probes or of the constraints.

mod budget;
mod filters;
mod matrix;
mod network;
mod probing;
mod rows;
mod rules;
mod store;
mod tuples;
mod watchers;

use crate::summary::ratio;
use crate::{Group, Subject};
use budget::Budget;
use network::Network;
use probing::{Left, Prober};
use store::Stop;

pub const GROUP: Group = Group {
    name: "sac",
    requires: &[],
    attributes: &["sac_literals", "propagated_literals", "probe_reach", "sac_exact"],
    measure,
};

fn measure(subject: &Subject) -> Option<Vec<f64>> {
    let model = subject.model;
    let refuted = Some(vec![1.0, 1.0, 0.0, 1.0]);
    if model.variables().any(|variable| model.domain(variable).size() == 0) {
        return refuted;
    }
    let budget = Budget::new(model.total_arity() + model.n_variables());
    let parts = rules::compile(subject);
    let mut network = Network::new(model, subject.cases(), &parts, budget.hard_limit());
    let literals = network.store.n_literals();
    let removed = |left: f64| ratio(literals - left, literals);
    match network.start() {
        Ok(()) => {}
        Err(Stop::Failed) => return refuted,
        Err(Stop::OverBudget) => return None,
    }
    let propagated = removed(network.store.n_literals());
    let mut prober = Prober::new(network, budget, literals, subject.seed, subject.deadline);
    let reach = ratio(prober.reach(), model.n_variables() as f64);
    let (left, exact) = match prober.fixpoint() {
        Left::Exactly(left) => (left, 1.0),
        Left::About(left) => (left, 0.0),
        Left::Unknown => (f64::NAN, 0.0),
    };
    Some(vec![removed(left), propagated, reach, exact])
}
