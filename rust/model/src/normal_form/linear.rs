//! The normal form of sums and comparisons.

use std::cmp::Reverse;

use rustc_hash::FxHashMap;

use super::{Normaliser, logic};
use crate::shape::{compare_with_negation, shape};
use crate::{Expr, Op, Relation, Sum};

/// Up to this many terms, a scan finds a repeated variable faster than a map.
const SCANNED_TERMS: usize = 16;

impl Normaliser<'_> {
    pub(super) fn sum(&self, sum: Box<Sum>) -> Expr {
        as_value(self.flatten(sum))
    }

    /// Brings the terms to normal form and merges them.
    pub(super) fn flatten(&self, mut sum: Box<Sum>) -> Box<Sum> {
        for (_, term) in &mut sum.terms {
            if !matches!(term, Expr::Var(_) | Expr::Const(_)) {
                *term = self.value(std::mem::replace(term, Expr::Const(0)));
            }
        }
        merge(sum)
    }

    /// The normal form of a sum or comparison whose terms are in normal form already.
    pub(super) fn relate(&self, expr: Expr) -> Expr {
        match expr {
            Expr::Compare(relation, sum) => self.compare(relation, merge(sum)),
            Expr::Sum(sum) => as_value(merge(sum)),
            other => other,
        }
    }

    /// The normal form of a comparison of a merged sum.
    pub(super) fn compare(&self, mut relation: Relation, mut sum: Box<Sum>) -> Expr {
        if sum.terms.is_empty() {
            return relation.holds(sum.constant.into()).into();
        }
        scale_down(relation, &mut sum);
        if sum.terms.iter().all(|(_, term)| self.is_truth_value(term)) {
            if let Some(truths) = forbidden_truths(relation, &sum) {
                let terms = sum.terms.into_iter().zip(truths);
                let literals =
                    terms.map(|((_, term), truth)| if truth { self.negate(term) } else { term });
                return logic::connect(Op::Or, literals.collect());
            }
            if let Some(equal) = equality_of_two_truths(relation, &sum) {
                (sum.terms[0].0, sum.terms[1].0, sum.constant) = (1, -1, 0);
                relation = if equal { Relation::Equal } else { Relation::Unequal };
            }
        }
        if relation == Relation::AtMost {
            sort(&mut sum);
        } else {
            orient(&mut sum);
        }
        Expr::Compare(relation, sum)
    }
}

/// Chooses between a sum and its negation, where either would do.
pub(super) fn orient(sum: &mut Sum) {
    let negatable = sum.constant != i64::MIN && sum.terms.iter().all(|term| term.0 != i64::MIN);
    if negatable && compare_with_negation(sum).is_lt() {
        sum.constant = -sum.constant;
        sum.terms.iter_mut().for_each(|term| term.0 = -term.0);
    }
    sort(sum);
}

fn sort(sum: &mut Sum) {
    let key = |(coefficient, term): &(i64, Expr)| (Reverse(*coefficient), shape(term));
    if sum.terms.iter().all(|(_, term)| term.as_var().is_some()) {
        sum.terms.sort_by_key(|term| Reverse(term.0));
    } else if !sum.terms.iter().map(key).is_sorted() {
        sum.terms.sort_by_cached_key(key);
    }
}

fn as_value(mut sum: Box<Sum>) -> Expr {
    match (sum.terms.as_slice(), sum.constant) {
        ([], constant) => constant.into(),
        ([(1, _)], 0) => sum.terms.remove(0).1,
        _ => {
            sort(&mut sum);
            Expr::Sum(sum)
        }
    }
}

/// Opens inner sums, gathers the constants and gives each variable one term.
///
/// Whatever would overflow a coefficient is left as it is.
fn merge(mut sum: Box<Sum>) -> Box<Sum> {
    if sum.terms.iter().any(|(_, term)| term.as_var().is_none()) {
        let room = Vec::with_capacity(sum.terms.len());
        for (coefficient, term) in std::mem::replace(&mut sum.terms, room) {
            absorb(&mut sum, coefficient, term);
        }
    }
    let terms = &mut sum.terms;
    let mut first_terms = FxHashMap::default();
    for at in 0..terms.len() {
        let Some(var) = terms[at].1.as_var() else { continue };
        let first = if terms.len() <= SCANNED_TERMS {
            terms.iter().position(|(_, term)| term.as_var() == Some(var)).unwrap_or(at)
        } else {
            *first_terms.entry(var).or_insert(at)
        };
        if let Some(merged) = terms[first].0.checked_add(terms[at].0).filter(|_| first != at) {
            (terms[first].0, terms[at].0) = (merged, 0);
        }
    }
    // Other terms stay even when they count for nothing, since they may be undefined.
    terms.retain(|(coefficient, term)| *coefficient != 0 || term.as_var().is_none());
    sum
}

fn absorb(sum: &mut Sum, coefficient: i64, term: Expr) {
    let shifted = |constant: i64| constant.checked_mul(coefficient)?.checked_add(sum.constant);
    let scales =
        |inner: &Sum| inner.terms.iter().all(|term| term.0.checked_mul(coefficient).is_some());
    let constant = match &term {
        Expr::Const(value) => shifted(*value),
        Expr::Sum(inner) if scales(inner) => shifted(inner.constant),
        Expr::Call(Op::Not, _) if coefficient != i64::MIN => shifted(1),
        _ => None,
    };
    let Some(constant) = constant else { return sum.terms.push((coefficient, term)) };
    sum.constant = constant;
    match term {
        Expr::Sum(inner) => {
            sum.terms
                .extend(inner.terms.into_iter().map(|(factor, term)| (factor * coefficient, term)));
        }
        Expr::Call(_, negated) => {
            sum.terms.extend(negated.into_iter().map(|term| (-coefficient, term)))
        }
        _ => {}
    }
}

/// Divides by the coefficients' greatest common divisor.
fn scale_down(relation: Relation, sum: &mut Sum) {
    let mut divisor = 0;
    for (coefficient, _) in &sum.terms {
        let mut other = coefficient.unsigned_abs();
        while other != 0 {
            (divisor, other) = (other, divisor % other);
        }
        if divisor == 1 {
            return;
        }
    }
    let Ok(divisor @ 2..) = i64::try_from(divisor) else { return };
    let inexact = sum.constant.rem_euclid(divisor) != 0;
    if relation == Relation::AtMost || !inexact {
        sum.constant = sum.constant.div_euclid(divisor) + i64::from(inexact);
        sum.terms.iter_mut().for_each(|term| term.0 /= divisor);
    }
}

/// The one assignment of truth values to the terms that a comparison forbids, if it is a clause.
fn forbidden_truths(relation: Relation, sum: &Sum) -> Option<Vec<bool>> {
    let constant = i128::from(sum.constant);
    if let [(coefficient, _)] = sum.terms[..] {
        let if_false = relation.holds(constant);
        let if_true = relation.holds(constant + i128::from(coefficient));
        return (if_false != if_true).then(|| vec![if_false]);
    }
    // A disjunction may hold with an undefined operand, which a sum may not.
    if relation != Relation::AtMost || !sum.terms.iter().all(|(_, term)| super::is_total(term)) {
        return None;
    }
    let coefficients = || sum.terms.iter().map(|term| i128::from(term.0));
    let greatest = constant + coefficients().filter(|&coefficient| coefficient > 0).sum::<i128>();
    let is_clause = greatest > 0 && coefficients().all(|coefficient| coefficient.abs() >= greatest);
    is_clause.then(|| coefficients().map(|coefficient| coefficient > 0).collect())
}

/// Whether a comparison of two truth values says that they are equal, or that they differ.
fn equality_of_two_truths(relation: Relation, sum: &Sum) -> Option<bool> {
    let [(first, _), (second, _)] = sum.terms[..] else { return None };
    let (first, second) = (i128::from(first), i128::from(second));
    match [0, first, second, first + second]
        .map(|total| relation.holds(total + i128::from(sum.constant)))
    {
        [true, false, false, true] => Some(true),
        [false, true, true, false] => Some(false),
        _ => None,
    }
}
