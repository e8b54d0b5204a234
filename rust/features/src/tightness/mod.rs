//! The share of tuples that each constraint disallows.

mod counting;

use std::ops::Range;

use votary_model::{ConstraintId, Kind, Model, Scratch};
use votary_simd::dispatch;

use crate::cases::Case;
use crate::columns::{Batch, Columns, LANES};
use crate::parallel::map_blocks;
use crate::random::Random;
use crate::summary::{share, summary};
use crate::{Group, Subject, effort};

pub const GROUP: Group =
    Group { name: "tightness", requires: &[], attributes: &["tightness_*"], measure };

/// The terms that may be evaluated one tuple at a time, over all constraints.
const BUDGET: usize = 100_000_000;
/// However long a constraint is, it gets this many tuples: a standard error of at most 0.07.
const LEAST_SAMPLES: usize = 50;

fn measure(subject: &Subject) -> Option<Vec<f64>> {
    let (model, seed) = (subject.model, subject.seed);
    let known = |case: &&Case| model.kind(case.example) != Kind::Unknown;
    let cases: Vec<Case> = subject.cases().distinct.iter().filter(known).copied().collect();
    let block = |columns: &mut _, range: Range<usize>| -> Vec<_> {
        cases[range].iter().map(|case| quickly(model, case.example, seed, columns)).collect()
    };
    let found = map_blocks(cases.len(), 256, || Columns::new(model), block);

    let (mut counted, mut slow) = (Vec::with_capacity(cases.len()), Vec::new());
    for (case, tightness) in cases.iter().zip(found.into_iter().flatten()) {
        match tightness {
            Some(tightness) => counted.push((tightness, case.n_constraints)),
            None => slow.push(case),
        }
    }
    let costs: Vec<_> = slow.iter().map(|case| cost_of_tuple(model, case.example)).collect();
    let allowance = allowance(&costs);
    counted.extend(map_blocks(slow.len(), 1, Scratch::default, |scratch, range| {
        let (case, samples) = (slow[range.start], samples(allowance, costs[range.start]));
        (tuple_by_tuple(model, case.example, samples, seed, scratch), case.n_constraints)
    }));
    Some(summary(counted).to_vec())
}

fn n_tuples(model: &Model, constraint: ConstraintId) -> u64 {
    let sizes = model.scope(constraint).iter().map(|&variable| model.domain(variable).size());
    sizes.fold(1, u64::saturating_mul)
}

/// The tightness by a formula or by columns, where one of them applies.
fn quickly<'a>(
    model: &'a Model,
    constraint: ConstraintId,
    seed: u64,
    columns: &mut Columns<'a>,
) -> Option<f64> {
    let batch = match n_tuples(model, constraint) {
        0 => return Some(0.0),
        count if count <= LANES as u64 => Batch::InOrder { first: 0, count: count as usize },
        _ => Batch::Drawn(seed),
    };
    counting::tightness(model, constraint).or_else(|| {
        let condition = model.form(model.form_of(constraint)).expr();
        let truths = columns.test(condition, model.scope(constraint), batch)?;
        let allowed = dispatch(
            #[inline(always)]
            || truths.iter().sum::<i32>(),
        );
        Some(share(truths.len() - allowed as usize, truths.len()))
    })
}

fn cost_of_tuple(model: &Model, constraint: ConstraintId) -> usize {
    let form = model.form(model.form_of(constraint));
    form.size() + form.arity() + effort::of_searching(form.expr())
}

fn samples(allowance: usize, cost: usize) -> usize {
    (allowance / cost).clamp(LEAST_SAMPLES, LANES)
}

/// The most work that each constraint may take, so that only the longest lose samples.
fn allowance(costs: &[usize]) -> usize {
    let total =
        |allowance| costs.iter().map(|&cost| cost * samples(allowance, cost)).sum::<usize>();
    let mut halvings = std::iter::successors(Some(BUDGET), |allowance| Some(allowance / 2));
    halvings.find(|&allowance| allowance == 0 || total(allowance) <= BUDGET).unwrap_or(0)
}

fn tuple_by_tuple(
    model: &Model,
    constraint: ConstraintId,
    samples: usize,
    seed: u64,
    scratch: &mut Scratch,
) -> f64 {
    let form = model.form(model.form_of(constraint));
    let domains: Vec<_> = model.scope(constraint).iter().map(|&v| model.domain(v)).collect();
    let all = n_tuples(model, constraint);
    let count = all.min(samples as u64) as usize;
    let (mut tuple, mut random) = (vec![0; domains.len()], Random::new(seed, 0));
    let disallowed = (0..count as u64).filter(|&number| {
        let mut digits = number;
        for (value, domain) in tuple.iter_mut().zip(&domains) {
            let size = domain.size();
            *value = domain.nth(if all > samples as u64 {
                random.below(size)
            } else {
                let rank = digits % size;
                digits /= size;
                rank
            });
        }
        !form.allows(&tuple, scratch)
    });
    share(disallowed.count(), count)
}
