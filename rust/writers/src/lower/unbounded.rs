//! Room for integers that have no bounds, in a model whose own numbers pass 32 bits.

use std::sync::Arc;

use votary_formats::Instance;
use votary_model::{ConstraintId, Domain, Expr, Op};

use super::{Lowering, UNBOUNDED};
use crate::Target;

/// How many times the largest number in its constraints such a variable may be.
const HEADROOM: u64 = 16;
/// The bounds to choose from. Narrower ones leave a solver more room for coefficients.
const WIDER: [i64; 3] = [1 << 40, 1 << 47, 1 << 60];
/// A value is at a bound if it is within this share of it.
const NEAR: f64 = 1e-4;

impl Lowering<'_> {
    /// Moves the readers' bounds out of the way, where they might cut off solutions.
    pub(super) fn widen_unbounded(&mut self, instance: &Instance) {
        let (model, is_unbounded) = (self.model, |var: &_| instance.is_unbounded(*var));
        let touching = model.constraints().filter(|&it| model.scope(it).iter().any(is_unbounded));
        let largest = touching.map(|it| largest_number(instance, it)).max().unwrap_or(0);
        if largest > UNBOUNDED as u64 {
            let is_enough = |bound: &i64| *bound as u64 / HEADROOM >= largest;
            self.open = WIDER.into_iter().find(is_enough).unwrap_or(WIDER[2]);
            let domain = Arc::new(Domain::range(-self.open, self.open));
            for var in model.variables().filter(is_unbounded) {
                self.domains[var.index()] = domain.clone();
            }
        }
    }

    /// Whether an upper bound stands for none.
    pub(super) fn is_open(&self, bound: i64) -> bool {
        bound == UNBOUNDED || bound == self.open
    }
}

/// Whether an objective that has no bounds has reached one that Votary or a solver gave it.
///
/// That a solver finds nothing better then proves nothing.
pub fn is_at_invented_bound(instance: &Instance, objective: f64) -> bool {
    let is_near = |bound: i64| (objective.abs() / bound as f64 - 1.0).abs() < NEAR;
    let mut is_unbounded = false;
    if Target::ALL.iter().map(|it| it.1.unbounded()).chain(WIDER).any(is_near)
        && let Some(goal) = instance.model().objective()
    {
        let is_open = |part: &Expr| part.as_var().is_some_and(|var| instance.is_unbounded(var));
        goal.expr.walk(&mut |part| is_unbounded |= is_open(part));
    }
    is_unbounded
}

/// The greatest magnitude of a constraint's constants and bounded variables, their sums and products.
fn largest_number(instance: &Instance, constraint: ConstraintId) -> u64 {
    let model = instance.model();
    let magnitude = |expr: &Expr| match expr {
        Expr::Const(value) => value.unsigned_abs(),
        Expr::Var(position) => {
            let var = model.scope(constraint)[position.index()];
            let bounds = model.domain(var).bounds().filter(|_| !instance.is_unbounded(var));
            bounds.map_or(0, |(low, high)| low.unsigned_abs().max(high.unsigned_abs()))
        }
        _ => 0,
    };
    let mut largest = 0;
    model.form(model.form_of(constraint)).expr().walk(&mut |part| {
        largest = largest.max(match part {
            Expr::Sum(sum) | Expr::Compare(_, sum) => {
                let term = |(factor, term): &(i64, _)| {
                    factor.unsigned_abs().saturating_mul(magnitude(term))
                };
                sum.terms.iter().map(term).fold(sum.constant.unsigned_abs(), u64::saturating_add)
            }
            Expr::Call(Op::Mul, factors) => {
                factors.iter().map(magnitude).fold(1, u64::saturating_mul)
            }
            _ => magnitude(part),
        });
    });
    largest
}
