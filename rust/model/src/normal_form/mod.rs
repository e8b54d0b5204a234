//! Rewrites an expression so that different ways to state a constraint come out equal.
//!
//! Sums are flattened and scaled down, negation is pushed inwards, a sum that forbids one
//! assignment of Booleans becomes a clause, and commutative operands are sorted by shape.

mod linear;
mod logic;

use crate::shape::shape;
use crate::{Domain, Expr, Kind, Op, Scratch, VarId};

/// A product with a larger constant stays a product, so that it overflows as written.
const LARGEST_FOLDED_FACTOR: u64 = 1 << 31;

/// The rules, given which variables take no values but 0 and 1.
pub struct Normaliser<'a> {
    pub is_boolean: &'a dyn Fn(VarId) -> bool,
}

impl Normaliser<'_> {
    /// The normal form of `expr` as a number.
    pub fn value(&self, expr: Expr) -> Expr {
        match expr {
            Expr::Sum(sum) => self.sum(sum),
            Expr::Compare(relation, sum) => self.compare(relation, self.flatten(sum)),
            Expr::Call(op, operands) => self.call(op, operands.into_vec()),
            leaf => leaf,
        }
    }

    fn call(&self, op: Op, mut operands: Vec<Expr>) -> Expr {
        let logical =
            matches!(op, Op::Not | Op::And | Op::Or | Op::Xor | Op::Holds | Op::Global(_));
        for operand in &mut operands {
            let raw = std::mem::replace(operand, Expr::Const(0));
            *operand = if logical { self.condition(raw) } else { self.value(raw) };
        }
        if matches!(op, Op::Global(_)) && operands.len() > 1 {
            operands.retain(|part| *part != Expr::Const(1));
        }
        match (op, operands.as_mut_slice()) {
            (Op::Not, [_]) => self.negate(operands.remove(0)),
            (Op::Global(kind), [only]) if Kind::of(only) == kind => operands.remove(0),
            (Op::And | Op::Or, _) => logic::connect(op, operands),
            (Op::Xor, [_, _]) | (Op::AllEqual, [_, _]) => {
                let (second, first) = (operands.remove(1), operands.remove(0));
                let relate = if op == Op::Xor { Expr::differs } else { Expr::equals };
                self.relate(relate(first, second))
            }
            (Op::Holds, [operand]) if is_total(operand) => operands.remove(0),
            (Op::Mul, [Expr::Const(factor), term] | [term, Expr::Const(factor)])
                if factor.unsigned_abs() <= LARGEST_FOLDED_FACTOR =>
            {
                let term = std::mem::replace(term, Expr::Const(0));
                self.relate(Expr::weighted_sum([(*factor, term)]))
            }
            (Op::In, [item, Expr::Set(set)]) => match as_comparison(set) {
                Some((relate, bound)) => {
                    self.relate(relate(std::mem::replace(item, Expr::Const(0)), bound.into()))
                }
                None => finish(op, operands),
            },
            (Op::Abs, [Expr::Sum(sum)]) => {
                linear::orient(sum);
                finish(op, operands)
            }
            _ => finish(op, operands),
        }
    }
}

/// Sorts the operands where their order is free, and works out a call on constants.
fn finish(op: Op, mut operands: Vec<Expr>) -> Expr {
    if op.is_commutative() && !operands.iter().map(shape).is_sorted() {
        operands.sort_by_cached_key(shape);
    }
    let constant = !op.is_commutative() || matches!(op, Op::Mul | Op::Min | Op::Max);
    let constant = constant && operands.iter().all(|operand| operand.as_const().is_some());
    let call = Expr::Call(op, operands.into());
    let folded = (constant && op != Op::List).then(|| call.evaluate(&[], &mut Scratch::default()));
    folded.flatten().map_or(call, Expr::Const)
}

/// Whether `expr` is plainly defined everywhere.
fn is_total(expr: &Expr) -> bool {
    let mut total = true;
    expr.walk(&mut |part| {
        use Op::*;
        total &= !matches!(
            part,
            Expr::Call(Mul | Div | Mod | FloorDiv | FloorMod | Pow | Element | Position, _)
        );
    });
    total
}

type Relate = fn(Expr, Expr) -> Expr;

fn as_comparison(set: &Domain) -> Option<(Relate, i64)> {
    match *set.intervals() {
        [(low, high)] if low == high => Some((Expr::equals, low)),
        [(i64::MIN, high)] => Some((Expr::at_most, high)),
        [(low, i64::MAX)] => Some((Expr::at_least, low)),
        [(i64::MIN, below), (above, i64::MAX)] if above.abs_diff(below) == 2 => {
            Some((Expr::differs, below + 1))
        }
        _ => None,
    }
}
