//! The normal form of conditions.

use super::{Normaliser, finish};
use crate::{Expr, Op, Relation};

impl Normaliser<'_> {
    /// The normal form of `expr` as a condition, whose value is 0 or 1.
    pub fn condition(&self, expr: Expr) -> Expr {
        match self.value(expr) {
            Expr::Const(value) => (value != 0).into(),
            normal if self.is_truth_value(&normal) => normal,
            number => self.relate(number.differs(0.into())),
        }
    }

    pub(super) fn is_truth_value(&self, expr: &Expr) -> bool {
        expr.is_condition() || expr.as_var().is_some_and(self.is_boolean)
    }

    /// The negation of a condition in normal form.
    pub(super) fn negate(&self, condition: Expr) -> Expr {
        match condition {
            Expr::Const(value) => (value == 0).into(),
            Expr::Compare(Relation::Equal, sum) => self.compare(Relation::Unequal, sum),
            Expr::Compare(Relation::Unequal, sum) => self.compare(Relation::Equal, sum),
            Expr::Compare(Relation::AtMost, sum) => self.relate(Expr::Sum(sum).greater(0.into())),
            Expr::Call(Op::Not, operand) => operand.into_vec().remove(0),
            Expr::Call(op @ (Op::And | Op::Or), operands) => {
                let negated = operands.into_iter().map(|operand| self.negate(operand));
                connect(if op == Op::And { Op::Or } else { Op::And }, negated.collect())
            }
            other => !other,
        }
    }
}

/// The conjunction or disjunction of conditions in normal form.
pub(super) fn connect(op: Op, operands: Vec<Expr>) -> Expr {
    let decisive = op == Op::Or;
    let mut flat = Vec::with_capacity(operands.len());
    for operand in operands {
        match operand {
            Expr::Const(value) if (value != 0) == decisive => return decisive.into(),
            Expr::Const(_) => {}
            Expr::Call(inner, nested) if inner == op => flat.extend(nested),
            other => flat.push(other),
        }
    }
    match flat.len() {
        0 => (!decisive).into(),
        1 => flat.remove(0),
        _ => finish(op, flat),
    }
}
