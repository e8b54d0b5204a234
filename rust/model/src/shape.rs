//! Hashes of an expression's structure that ignore which variables it holds.

use std::hash::{BuildHasher, Hash};

use rustc_hash::FxBuildHasher;

use crate::{Expr, Op, Relation, Sum};

/// A variable has the least shape, so it sorts before any other operand.
pub fn shape(expr: &Expr) -> u64 {
    match expr {
        Expr::Var(_) => 0,
        Expr::Sum(sum) => sum_shape(1, sum),
        Expr::Compare(relation, sum) => sum_shape(mix(2, relation), sum),
        Expr::Call(op, operands) => operands.iter().map(shape).fold(mix(3, op), mix),
        data => mix(4, data),
    }
}

/// Adds to each variable's role a hash of every path that leads to it.
///
/// A path does not tell apart the operands of a commutative operator if they have one shape.
pub fn add_roles(expr: &Expr, path: u64, roles: &mut [u64]) {
    match expr {
        Expr::Var(var) => roles[var.index()] = roles[var.index()].wrapping_add(path),
        Expr::Compare(relation, sum) => {
            add_sum_roles(sum, *relation != Relation::AtMost, path, roles)
        }
        Expr::Sum(sum) => add_sum_roles(sum, false, path, roles),
        Expr::Call(op, operands) => match (op, &**operands) {
            (Op::Abs, [Expr::Sum(sum)]) => add_sum_roles(sum, true, path, roles),
            _ => {
                for (at, operand) in (0..).zip(operands) {
                    let step = if op.is_commutative() { shape(operand) } else { at };
                    add_roles(operand, mix(path, step), roles);
                }
            }
        },
        _ => {}
    }
}

/// How a sum compares with its own negation, to choose between the two where either would do.
pub fn compare_with_negation(sum: &Sum) -> std::cmp::Ordering {
    let digest = |sign: i64| {
        let terms =
            sum.terms.iter().map(|(factor, term)| mix(shape(term), factor.wrapping_mul(sign)));
        terms.fold(0, u64::wrapping_add)
    };
    let lean: i128 = sum.terms.iter().map(|term| i128::from(term.0)).sum();
    lean.cmp(&0).then(0.cmp(&sum.constant)).then_with(|| digest(1).cmp(&digest(-1)))
}

fn add_sum_roles(sum: &Sum, sign_is_free: bool, path: u64, roles: &mut [u64]) {
    // In `x - y ≠ 0` and `|x - y|`, the two sides can be exchanged.
    let mirrored = sign_is_free && compare_with_negation(sum).is_eq();
    for (coefficient, term) in &sum.terms {
        let coefficient = if mirrored { coefficient.wrapping_abs() } else { *coefficient };
        add_roles(term, mix(mix(path, coefficient), shape(term)), roles);
    }
}

fn sum_shape(seed: u64, sum: &Sum) -> u64 {
    let terms = sum.terms.iter().map(|(coefficient, term)| (coefficient, shape(term)));
    terms.fold(mix(seed, sum.constant), mix)
}

/// Fx alone is nearly linear, and these hashes are added together, so a finaliser follows it.
fn mix(state: u64, item: impl Hash) -> u64 {
    let hash = FxBuildHasher.hash_one((state, item, 1u8));
    let hash = (hash ^ (hash >> 31)).wrapping_mul(0x9e37_79b9_7f4a_7c15);
    hash ^ (hash >> 29)
}
