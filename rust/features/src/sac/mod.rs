//! The share of literals that singleton arc consistency removes.
//!
//! A literal is removed if assuming it makes propagation fail. Every rule is monotone, so the
//! fixpoint does not depend on the order of the probes or of the constraints.

mod filters;
mod network;
mod relations;
mod rules;
mod store;

use crate::random::Random;
use crate::summary::ratio;
use crate::{Group, Subject};
use network::Network;
use store::Stop;

pub const GROUP: Group = Group {
    name: "sac",
    requires: &[],
    attributes: &["sac_literals", "propagated_literals", "probe_reach", "sac_exact"],
    measure,
};

/// Steps of propagation: about a second.
const BUDGET: u64 = 300_000_000;
/// Each this many occurrences of variables make a step about as slow again, by missing the cache.
const CACHED_OCCURRENCES: u64 = 400_000;
const MOST_SLOWDOWN: u64 = 10;
/// This many probes give a standard error of at most 0.01.
const AMPLE_PROBES: u64 = 2_500;
/// With fewer, an estimate says too little.
const LEAST_PROBES: u64 = 10;

fn measure(subject: &Subject) -> Option<Vec<f64>> {
    let model = subject.model;
    let sizes = || model.variables().map(|variable| u128::from(model.domain(variable).size()));
    let refuted = Some(vec![1.0, 1.0, 0.0, 1.0]);
    if sizes().any(|size| size == 0) {
        return refuted;
    }
    let literals = sizes().sum::<u128>() as f64;
    let removed = |left: f64| ratio(literals - left, literals);
    let parts = rules::compile(subject);
    let mut network =
        Network::new(model, subject.cases(), &parts, budget(model.total_arity() as u64));
    match network.start() {
        Ok(()) => {}
        Err(Stop::Failed) => return refuted,
        Err(Stop::OverBudget) => return None,
    }
    let propagated = removed(network.store.n_literals());
    let reach = ratio(reach(&mut network, subject.seed), model.n_variables() as f64);
    let (left, exact) = fixpoint(&mut network, subject.seed);
    Some(vec![left.map_or(f64::NAN, removed), propagated, reach, exact.into()])
}

/// A large instance gets fewer steps, but always enough for its first propagation to visit it all.
fn budget(occurrences: u64) -> u64 {
    BUDGET / (1 + occurrences / CACHED_OCCURRENCES).min(MOST_SLOWDOWN) + 10 * occurrences
}

/// The mean number of other variables that a probe narrows, over a sample of undecided ones.
fn reach(network: &mut Network, seed: u64) -> f64 {
    const SAMPLES: usize = 100;
    let open: Vec<_> = network.store.undecided().collect();
    let limit = network.store.work + network.store.budget / 10;
    let (mut random, mut probes, mut narrowed) = (Random::new(seed, 1), 0, 0);
    while !open.is_empty() && probes < SAMPLES && network.store.work < limit {
        let variable = open[random.in_stratum(probes, SAMPLES, open.len())];
        let (low, high) = network.store.bounds(variable);
        let rank = network.store.next(variable, low + random.below(high - low + 1));
        narrowed += network.probe(variable, rank).1 - 1;
        probes += 1;
    }
    ratio(narrowed as f64, probes as f64)
}

/// The number of literals left, and whether that is exact rather than estimated.
fn fixpoint(network: &mut Network, seed: u64) -> (Option<f64>, bool) {
    let mut earlier = None;
    loop {
        let mut pass = Pass::default();
        let outcome = pass.run(network, seed);
        let left = (network.store.n_literals() - pass.unremovable as f64).max(0.0);
        match outcome {
            Ok(()) if pass.failed == pass.unremovable => return (Some(left), true),
            Ok(()) => earlier = Some(left),
            Err(Stop::Failed) => return (Some(0.0), true),
            Err(Stop::OverBudget) if pass.probes() < LEAST_PROBES => return (earlier, false),
            Err(Stop::OverBudget) => {
                let untested = (left - pass.held as f64).max(0.0);
                let doomed = untested * pass.failed as f64 / pass.probes() as f64;
                return (Some(left - doomed), false);
            }
        }
    }
}

/// One visit to every literal, in an order of which any prefix is an even sample.
#[derive(Default)]
struct Pass {
    held: u64,
    failed: u64,
    /// The failures inside domains that are kept only as bounds.
    unremovable: u64,
}

impl Pass {
    fn probes(&self) -> u64 {
        self.held + self.failed
    }

    fn run(&mut self, network: &mut Network, seed: u64) -> Result<(), Stop> {
        // Each undecided variable, with its least rank and the number of literals before it.
        let (mut open, mut total) = (Vec::new(), 0u128);
        for variable in network.store.undecided() {
            let (low, high) = network.store.bounds(variable);
            open.push((total, variable, low));
            total += u128::from(high - low) + 1;
        }
        network.store.forget_proofs();
        let (step, start) = (golden_step(total), network.store.work);
        let mut literal = u128::from(Random::new(seed, 0).word()) % total.max(1);
        for visited in 0..total {
            literal += step;
            literal -= if literal >= total { total } else { 0 };
            let (before, variable, low) = open[open.partition_point(|at| at.0 <= literal) - 1];
            self.test(network, variable, low + (literal - before) as u64)?;
            let projected = (network.store.work - start) as f64 * total as f64 / visited as f64;
            if self.probes() >= AMPLE_PROBES && projected > 2.0 * network.store.budget as f64 {
                return Err(Stop::OverBudget);
            }
        }
        Ok(())
    }

    fn test(&mut self, network: &mut Network, variable: u32, rank: u64) -> Result<(), Stop> {
        network.store.spend(10)?;
        if !network.store.has(variable, rank) {
            return Ok(());
        }
        let proven = network.store.is_proven(variable, rank);
        match if proven { Ok(()) } else { network.probe(variable, rank).0 } {
            Ok(()) => self.held += 1,
            Err(Stop::Failed) => {
                self.failed += 1;
                network.refute(variable, rank)?;
                self.unremovable += u64::from(network.store.has(variable, rank));
            }
            over_budget => return over_budget,
        }
        Ok(())
    }
}

/// A step near the golden section of `total` that reaches every number below it.
fn golden_step(total: u128) -> u128 {
    let is_coprime = |&step: &u128| {
        let (mut a, mut b) = (total, step);
        while b != 0 {
            (a, b) = (b, a % b);
        }
        a == 1
    };
    ((total as f64 * 0.618_033_988_749_895) as u128..total).find(is_coprime).unwrap_or(0)
}
