//! The value of an expression: the one place where a constraint's meaning lives.
//!
//! `None` stands for undefined: overflow, division by zero, or an index outside its list.

mod arithmetic;
mod counting;
mod routing;
mod scheduling;
mod sequences;

use crate::{Expr, Op, Relation, Sum};

/// Working memory. Once it has grown, testing a tuple allocates nothing.
#[derive(Debug, Default)]
pub struct Scratch {
    /// The values of the operands under way.
    stack: Vec<i64>,
    spare: Vec<i64>,
    pairs: Vec<(i64, i64)>,
}

impl Expr {
    /// The value when variable `i` is `values[i]`, or `None` where undefined or unknown.
    #[inline]
    pub fn evaluate(&self, values: &[i64], scratch: &mut Scratch) -> Option<i64> {
        match self {
            Self::Var(var) => Some(values[var.index()]),
            Self::Const(value) => Some(*value),
            _ => self.evaluate_compound(values, scratch),
        }
    }

    fn evaluate_compound(&self, values: &[i64], scratch: &mut Scratch) -> Option<i64> {
        match self {
            Self::Sum(sum) => total(sum, values, scratch)?.try_into().ok(),
            Self::Compare(relation, sum) => {
                Some(relation.holds(total(sum, values, scratch)?).into())
            }
            Self::Call(op, operands) => call(*op, operands, values, scratch),
            _ => None,
        }
    }
}

impl Relation {
    pub(crate) fn holds(self, total: i128) -> bool {
        match self {
            Self::Equal => total == 0,
            Self::Unequal => total != 0,
            Self::AtMost => total <= 0,
        }
    }
}

#[inline]
fn total(sum: &Sum, values: &[i64], scratch: &mut Scratch) -> Option<i128> {
    sum.terms.iter().try_fold(i128::from(sum.constant), |total, (coefficient, term)| {
        total.checked_add(i128::from(*coefficient) * i128::from(term.evaluate(values, scratch)?))
    })
}

/// Applies the operators that need not see all their operands at once.
fn call(op: Op, operands: &[Expr], values: &[i64], scratch: &mut Scratch) -> Option<i64> {
    let mut value = |operand: &Expr| operand.evaluate(values, scratch);
    match (op, operands) {
        (Op::Not, [operand]) => Some((value(operand)? == 0).into()),
        (Op::Holds, [operand]) => Some(value(operand).is_some_and(|value| value != 0).into()),
        (Op::Or, _) => decide(true, operands.iter().map(value)),
        (Op::And | Op::Global(_), _) => decide(false, operands.iter().map(value)),
        (Op::Xor, _) => {
            operands.iter().try_fold(0, |odd, operand| Some(odd ^ i64::from(value(operand)? != 0)))
        }
        (Op::If, [test, then, otherwise]) => {
            let branch = if value(test)? != 0 { then } else { otherwise };
            value(branch)
        }
        (Op::Abs, [operand]) => value(operand)?.checked_abs(),
        (Op::Mul, _) => arithmetic::product(operands.iter().map(value)),
        (Op::Min, [first, rest @ ..]) => {
            rest.iter().try_fold(value(first)?, |least, next| Some(least.min(value(next)?)))
        }
        (Op::Max, [first, rest @ ..]) => {
            rest.iter().try_fold(value(first)?, |most, next| Some(most.max(value(next)?)))
        }
        (Op::Div, [a, b]) => value(a)?.checked_div(value(b)?),
        (Op::Mod, [a, b]) => value(a)?.checked_rem(value(b)?),
        (Op::FloorDiv, [a, b]) => Some(arithmetic::floor_divide(value(a)?, value(b)?)?.0),
        (Op::FloorMod, [a, b]) => Some(arithmetic::floor_divide(value(a)?, value(b)?)?.1),
        (Op::Pow, [a, b]) => arithmetic::power(value(a)?, value(b)?),
        (Op::Bit, [a, b]) => Some(value(a)?.checked_shr(value(b)?.try_into().ok()?)? & 1),
        (Op::In, [item, Expr::Set(set)]) => Some(set.contains(value(item)?).into()),
        (Op::Element, [Expr::Call(Op::List, items), index]) => {
            let item = items.get(usize::try_from(value(index)?).ok()?)?;
            value(item)
        }
        _ => {
            let base = scratch.stack.len();
            let result = call_global(op, operands, values, scratch);
            scratch.stack.truncate(base);
            result
        }
    }
}

/// `decisive` if any operand has that truth, else its opposite if all are defined.
fn decide(decisive: bool, operands: impl Iterator<Item = Option<i64>>) -> Option<i64> {
    let mut defined = true;
    for operand in operands {
        match operand {
            Some(value) if (value != 0) == decisive => return Some(decisive.into()),
            Some(_) => {}
            None => defined = false,
        }
    }
    defined.then_some((!decisive).into())
}

/// Lays each operand's values out flat on the stack, and applies `op` to those slices.
fn call_global(op: Op, operands: &[Expr], values: &[i64], scratch: &mut Scratch) -> Option<i64> {
    let base = scratch.stack.len();
    let mut ends = [0; 3];
    if op.is_commutative() {
        push(operands, values, scratch)?;
        ends.fill(scratch.stack.len() - base);
    } else {
        for (at, end) in ends.iter_mut().enumerate() {
            push(operands.get(at..=at).unwrap_or_default(), values, scratch)?;
            *end = scratch.stack.len() - base;
        }
    }
    let Scratch { stack, spare, pairs } = scratch;
    let (first, rest) = stack[base..].split_at_mut(ends[0]);
    let (second, third) = rest.split_at_mut(ends[1] - ends[0]);
    let flag = |operand: &[i64]| operand != [0];
    let number = |operand: &[i64]| usize::try_from(*operand.first()?).ok();
    let truth = match (op, operands) {
        (Op::Count, _) => return Some(counting::count(first, second)),
        (Op::Position, _) => {
            return (0..).zip(first).find(|item| [*item.1] == *second).map(|item| item.0);
        }
        (Op::NValues, _) => return Some(counting::n_values(first, second)),
        (Op::CircuitLength, _) => return Some(routing::circuit_length(first)),
        (Op::PeakLoad, _) => return scheduling::peak_load(first, pairs),
        (Op::InTable, [_, Expr::Table(table)]) => table.contains(first),
        (Op::Accepts, [_, Expr::Table(transitions), Expr::Const(start), Expr::Set(finals)]) => {
            sequences::accepts(first, transitions, *start, finals, spare)
        }
        (Op::AllDifferent | Op::AllDifferentExcept, _) => counting::all_different(first, second),
        (Op::AllEqual, _) => first.windows(2).all(|pair| pair[0] == pair[1]),
        (Op::DistinctRows, _) => counting::distinct_rows(first, second, number(third)?, spare),
        (Op::Loads, _) => counting::loads_fit(first, second, flag(third), spare)?,
        (Op::Permutation, _) => counting::is_permutation(first, second),
        (Op::Lex, _) => first < second || (!flag(third) && first == second),
        (Op::Precedence, _) => sequences::precedence(first, second, flag(third)),
        (Op::Inverse, _) => routing::is_inverse(first, second),
        (Op::ArcCircuit, _) => routing::arc_circuit(first, flag(second), pairs, spare),
        (Op::NoOverlap, _) => scheduling::no_overlap(first, number(second)?, pairs),
        _ => return None,
    };
    Some(truth.into())
}

fn push(operands: &[Expr], values: &[i64], scratch: &mut Scratch) -> Option<()> {
    for operand in operands {
        match operand {
            Expr::Call(Op::List | Op::Bag, items) => push(items, values, scratch)?,
            Expr::Table(_) | Expr::Set(_) => {}
            _ => {
                let value = operand.evaluate(values, scratch)?;
                scratch.stack.push(value);
            }
        }
    }
    Some(())
}
