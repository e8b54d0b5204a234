//! Constraints of one form over the same domains allow the same tuples, so are studied once.

use std::hash::Hasher;

use rustc_hash::{FxHashMap, FxHasher};
use votary_model::{ConstraintId, Model};

/// A form with a domain for each position.
#[derive(Clone, Copy)]
pub struct Case {
    /// Its first constraint.
    pub example: ConstraintId,
    pub n_constraints: usize,
}

/// The distinct cases of an instance.
pub struct Cases {
    pub distinct: Vec<Case>,
    /// Each constraint's index in `distinct`.
    pub case_of: Vec<u32>,
}

impl Cases {
    pub fn new(model: &Model) -> Self {
        let domains = |c| model.scope(c).iter().map(|&variable| model.domain_id(variable));
        let mut distinct: Vec<Case> = Vec::with_capacity(model.forms().len());
        // Most forms have only one case, which then needs no hashing.
        let mut first_of_form = vec![None; model.forms().len()];
        // The later cases, keyed by a hash or after a collision by the next free number.
        let mut by_hash = FxHashMap::default();
        let key_of = |c| {
            let mut hasher = FxHasher::with_seed(model.form_of(c).index());
            domains(c).for_each(|domain| hasher.write_u32(domain.0));
            hasher.finish()
        };
        let mut case_of = Vec::with_capacity(model.n_constraints());
        for constraint in model.constraints() {
            let form = model.form_of(constraint);
            let fits = |&case: &u32| {
                let example = distinct[case as usize].example;
                model.form_of(example) == form && domains(example).eq(domains(constraint))
            };
            let new = distinct.len() as u32;
            let first = *first_of_form[form.index()].get_or_insert(new);
            let case = if first == new || fits(&first) {
                first
            } else {
                let mut key = key_of(constraint);
                while by_hash.get(&key).is_some_and(|case| !fits(case)) {
                    key = key.wrapping_add(1);
                }
                *by_hash.entry(key).or_insert(new)
            };
            if case == new {
                distinct.push(Case { example: constraint, n_constraints: 0 });
            }
            distinct[case as usize].n_constraints += 1;
            case_of.push(case);
        }
        Self { distinct, case_of }
    }
}
