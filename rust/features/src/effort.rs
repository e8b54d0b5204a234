//! What testing a tuple costs beyond a visit to each term of the constraint.

use votary_model::{Expr, Op};

/// Sorting this few values costs no more than fetching them.
const SHORT: usize = 16;

/// The work of the sorts and searches in one evaluation, in units of a visit to a term.
pub fn of_searching(condition: &Expr) -> usize {
    let mut effort = 0usize;
    condition.walk(&mut |part| {
        if let Expr::Call(op, operands) = part {
            effort = effort.saturating_add(of_call(*op, operands));
        }
    });
    effort
}

fn of_call(op: Op, operands: &[Expr]) -> usize {
    let members = |at: usize| match operands.get(at) {
        Some(Expr::Call(Op::List | Op::Bag, members)) => members.len(),
        _ => 1,
    };
    let depth = |count: usize| (count / SHORT).checked_ilog2().map_or(0, |log| log as usize + 1);
    let sorting = |count: usize| count * depth(count);
    match (op, operands) {
        (Op::AllDifferent, _) => sorting(operands.len()),
        (Op::AllDifferentExcept | Op::NValues | Op::DistinctRows, _) => sorting(members(0)),
        (Op::PeakLoad | Op::NoOverlap | Op::Permutation | Op::ArcCircuit, _) => {
            2 * sorting(members(0))
        }
        (Op::Loads | Op::Count, _) => (members(0) + members(1)) * depth(members(1)),
        (Op::Precedence, _) => members(0) * (members(1) / SHORT),
        (Op::Accepts, [_, Expr::Table(table), ..]) => 2 * members(0) * depth(table.rows().len()),
        (Op::InTable, [_, Expr::Table(table)]) if table.has_wildcards() => {
            2 * members(0) * depth(table.rows().len())
        }
        _ => 0,
    }
}
