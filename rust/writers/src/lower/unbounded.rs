//! Room for integers that have no bounds, in a model whose own numbers pass 32 bits.

use std::sync::Arc;

use votary_formats::Instance;
use votary_model::{ConstraintId, Domain, Expr};

use super::{Lowering, UNBOUNDED};

/// How many times the largest number in its constraints such a variable may be.
const HEADROOM: u64 = 16;
const WIDEST: u64 = 1 << 60;

impl Lowering<'_> {
    /// Moves the readers' bounds out of the way, where they might cut off solutions.
    pub(super) fn widen_unbounded(&mut self, instance: &Instance) {
        let (model, is_unbounded) = (self.model, |var: &_| instance.is_unbounded(*var));
        let touching = model.constraints().filter(|&it| model.scope(it).iter().any(is_unbounded));
        let largest = touching.map(|it| largest_number(instance, it)).max().unwrap_or(0);
        if largest > UNBOUNDED as u64 {
            self.open = largest.saturating_mul(HEADROOM).min(WIDEST) as i64;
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

/// The greatest magnitude of a constraint's constants, bounded variables, and sums of those.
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
            _ => magnitude(part),
        });
    });
    largest
}
