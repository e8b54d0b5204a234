//! Local search for the schedule of least expected PAR10.

use std::cell::OnceCell;

use super::cases::Cases;
use super::{Slice, TIMEOUT};
use crate::matrix::{LANES, total};

/// The time is shared out in this many units.
const UNITS: usize = 32;

/// The unused algorithms that are tried in a round.
const NEWCOMERS: usize = 3;

/// A move must lower the cost by this share; smaller gains are noise.
const LEAST_GAIN: f32 = 0.005;

/// An algorithm and its units.
type Share = (usize, usize);

/// What one share does to a block of cases.
struct Effect {
    /// The chance that the case is still unsolved.
    unsolved: [f32; LANES],
    /// The time that it takes.
    spent: [f32; LANES],
}

struct Judge<'a> {
    cases: &'a Cases,
    unit: f32,
    /// By algorithm and units, worked out when first needed.
    effects: Vec<[OnceCell<Vec<Effect>>; UNITS]>,
}

impl Judge<'_> {
    /// Run times scatter round those of the case: in time `t`, a run that took `r` fails with
    /// the chance `1 / (1 + (t / r)^4)`.
    fn effect(&self, (algorithm, units): Share) -> &[Effect] {
        let time = self.unit * units as f32;
        let of_block = |speeds: &[f32; LANES]| {
            let unsolved = speeds.map(|speed| {
                let ratio = (time * speed).min(1e4);
                1.0 / (1.0 + (ratio * ratio) * (ratio * ratio))
            });
            // The floor keeps products of chances away from slow subnormal numbers.
            let spent = unsolved.map(|chance| time * chance.sqrt().sqrt());
            Effect { unsolved: unsolved.map(|chance| chance.max(1e-4)), spent }
        };
        let compute = || self.cases.speeds[algorithm].iter().map(of_block).collect();
        self.effects[algorithm][units - 1].get_or_init(compute)
    }

    fn cost(&self, shares: &[Share]) -> f32 {
        let mut effects = [&[][..]; UNITS + 1];
        effects.iter_mut().zip(shares).for_each(|(effect, &share)| *effect = self.effect(share));
        let mut costs = [0.0; LANES];
        for (block, &weights) in self.cases.weights.iter().enumerate() {
            let mut open = weights;
            for effect in &effects[..shares.len()] {
                let Effect { unsolved, spent } = &effect[block];
                costs = std::array::from_fn(|lane| costs[lane] + open[lane] * spent[lane]);
                open = std::array::from_fn(|lane| open[lane] * unsolved[lane]);
            }
            costs = std::array::from_fn(|lane| costs[lane] + (TIMEOUT - 1.0) * open[lane]);
        }
        total(costs)
    }

    /// The unused algorithms that would help most if they got some time for nothing.
    fn newcomers(&self, shares: &[Share]) -> Vec<usize> {
        let unused = (0..self.effects.len()).filter(|&x| shares.iter().all(|share| share.0 != x));
        let promise =
            |algorithm| (self.cost(&[shares, &[(algorithm, UNITS / 4)]].concat()), algorithm);
        let mut ranked: Vec<_> = unused.map(promise).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        ranked.iter().take(NEWCOMERS).map(|ranked| ranked.1).collect()
    }
}

/// Starts with all the time on one algorithm, and makes the best move while one helps.
pub(super) fn best_schedule(cases: &Cases, single_best: usize, time: f64) -> Vec<Slice> {
    let effects = cases.speeds.iter().map(|_| std::array::from_fn(|_| OnceCell::new())).collect();
    let unit = time / UNITS as f64;
    let judge = Judge { cases, unit: unit.min(1e3) as f32, effects };
    let mut best = (judge.cost(&[(single_best, UNITS)]), vec![(single_best, UNITS)]);
    for algorithm in 0..cases.speeds.len() {
        let cost = judge.cost(&[(algorithm, UNITS)]);
        if cost < best.0 {
            best = (cost, vec![(algorithm, UNITS)]);
        }
    }
    loop {
        let current = best.1.clone();
        best.0 *= 1.0 - LEAST_GAIN;
        visit_moves(&current, &judge.newcomers(&current), |shares| {
            let cost = judge.cost(shares);
            if cost < best.0 {
                best = (cost, shares.to_vec());
            }
        });
        if best.1 == current {
            break;
        }
    }
    let slice = |&(algorithm, units): &Share| Slice {
        algorithm: algorithm as u32,
        time: unit * units as f64,
    };
    best.1.iter().map(slice).collect()
}

/// Visits the schedules that move one share to another place, or some of its units to another
/// algorithm. A newcomer goes first or last.
fn visit_moves(current: &[Share], newcomers: &[usize], mut visit: impl FnMut(&[Share])) {
    let mut shares = Vec::with_capacity(current.len() + 1);
    let mut attempt = |change: &dyn Fn(&mut Vec<Share>)| {
        current.clone_into(&mut shares);
        change(&mut shares);
        shares.retain(|share| share.1 > 0);
        visit(&shares);
    };
    for (from, &(_, held)) in current.iter().enumerate() {
        let others = (0..current.len()).filter(|&to| to != from);
        for to in others.clone() {
            attempt(&|shares| {
                let moved = shares.remove(from);
                shares.insert(to, moved);
            });
        }
        let powers = (0..).map(|power| 1 << power).take_while(|&units| units < held);
        for units in powers.chain([held]) {
            for to in others.clone() {
                attempt(&|shares| {
                    shares[from].1 -= units;
                    shares[to].1 += units;
                });
            }
            for (&algorithm, place) in newcomers.iter().flat_map(|x| [(x, 0), (x, current.len())]) {
                attempt(&|shares| {
                    shares[from].1 -= units;
                    shares.insert(place, (algorithm, units));
                });
            }
        }
    }
}
