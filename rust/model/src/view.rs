//! The structure of a form, for propagators that do better than testing tuples.

use crate::{Domain, Expr, Op, Relation, Sum, Table};

/// One conjunct of a form. A `usize` in it, like an `Expr::Var`, is a position in the scope.
#[derive(Clone, Debug, PartialEq)]
pub enum View<'a> {
    /// One of these distinct positions, whose values are 0 or 1, has the truth beside it.
    Clause(Vec<(usize, bool)>),
    /// A weighted sum of positions lies in a set. This covers comparisons and order.
    Linear {
        /// Each position, after its coefficient, which is not zero.
        terms: Vec<(i64, usize)>,
        /// The allowed totals. An end at `i64::MIN` or `i64::MAX` stands for no bound.
        allowed: Domain,
    },
    /// The columns match a row, or no row.
    Table {
        /// Mostly the positions in order, but constants, repeats and expressions do occur.
        columns: &'a [Expr],
        /// The rows.
        table: &'a Table,
        /// Whether the rows are allowed, as opposed to forbidden.
        supports: bool,
    },
    /// No two items are equal, unless they equal an exception.
    AllDifferent {
        /// Mostly positions, but constants, repeats and expressions do occur.
        items: &'a [Expr],
        /// The exceptions.
        except: &'a [Expr],
    },
    /// Any other condition.
    Other(&'a Expr),
}

impl<'a> View<'a> {
    pub(crate) fn collect(condition: &'a Expr, views: &mut Vec<Self>) {
        match condition {
            Expr::Call(Op::And | Op::Global(_), parts) => {
                parts.iter().for_each(|part| Self::collect(part, views));
            }
            Expr::Const(0) => views.push(Self::Clause(Vec::new())),
            Expr::Const(_) => {}
            _ => match literals(condition) {
                Some(literals) if literals.windows(2).any(|pair| pair[0].0 == pair[1].0) => {}
                Some(literals) => views.push(Self::Clause(literals)),
                None => views.push(Self::of(condition, true).unwrap_or(Self::Other(condition))),
            },
        }
    }

    fn of(condition: &'a Expr, truth: bool) -> Option<Self> {
        let Expr::Call(op, operands) = condition else {
            let Expr::Compare(relation, sum) = condition else { return None };
            let allowed = match relation {
                Relation::Equal => Domain::range(0, 0),
                Relation::Unequal => Domain::range(0, 0).complement(),
                Relation::AtMost => Domain::range(i64::MIN, 0),
            };
            return linear(sum, &allowed);
        };
        match (op, &**operands) {
            (Op::Not, [operand]) => Self::of(operand, !truth),
            (Op::InTable, [Expr::Call(_, columns), Expr::Table(table)]) => {
                Some(Self::Table { columns, table, supports: truth })
            }
            (Op::In, [item, Expr::Set(set)]) => {
                let allowed = if truth { Domain::clone(set) } else { set.complement() };
                match item {
                    Expr::Sum(sum) => linear(sum, &allowed),
                    _ => Some(Self::Linear { terms: vec![(1, item.as_var()?.index())], allowed }),
                }
            }
            (Op::AllDifferent, items) if truth => Some(Self::AllDifferent { items, except: &[] }),
            (Op::AllDifferentExcept, [Expr::Call(_, items), Expr::Call(_, except)]) if truth => {
                Some(Self::AllDifferent { items, except })
            }
            _ => None,
        }
    }
}

/// The distinct literals, sorted, if `condition` is a clause.
fn literals(condition: &Expr) -> Option<Vec<(usize, bool)>> {
    let operands = match condition {
        Expr::Call(Op::Or, operands) => operands,
        single => std::slice::from_ref(single),
    };
    let literals = operands
        .iter()
        .map(|operand| operand.as_literal().map(|(var, truth)| (var.index(), truth)));
    let mut literals = literals.collect::<Option<Vec<_>>>()?;
    literals.sort_unstable();
    literals.dedup();
    Some(literals)
}

fn linear<'a>(sum: &Sum, allowed: &Domain) -> Option<View<'a>> {
    let terms =
        sum.terms.iter().map(|(coefficient, term)| Some((*coefficient, term.as_var()?.index())));
    let is_bound = |end: &i64| ![i64::MIN, i64::MAX].contains(end);
    let shift = |end| {
        if is_bound(&end) { end.checked_sub(sum.constant).filter(is_bound) } else { Some(end) }
    };
    let intervals = allowed.intervals().iter().map(|&(low, high)| shift(low).zip(shift(high)));
    Some(View::Linear {
        terms: terms.collect::<Option<_>>()?,
        allowed: Domain::from_intervals(intervals.collect::<Option<Vec<_>>>()?),
    })
}
