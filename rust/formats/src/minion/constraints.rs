//! What each of Minion's constraints means. Most come in several propagators, under as many names.

use votary_model::{Bin, Domain, Expr, Kind, Op, Table};

use super::{Argument, ShortTuple};
use crate::array::Expansion;
use crate::error::{Fault, Result, fault, same_length};
use crate::functional::Relate;

/// The arguments of a constraint, taken from left to right.
struct Arguments<'a> {
    name: &'a str,
    rest: std::vec::IntoIter<Argument>,
}

pub(super) fn condition(
    name: &str,
    arguments: Vec<Argument>,
    expansion: &mut Expansion,
) -> Result<Expr> {
    let mut arguments = Arguments { name, rest: arguments.into_iter() };
    let condition = meaning(name, &mut arguments, expansion)?;
    if arguments.rest.len() == 0 { Ok(condition) } else { Err(arguments.misfit()) }
}

fn meaning(name: &str, next: &mut Arguments, expansion: &mut Expansion) -> Result<Expr> {
    let bounded: Relate = if name.ends_with("geq") { Expr::at_least } else { Expr::at_most };
    Ok(match name {
        "true" | "false" => (name == "true").into(),
        "eq" | "gaceq" | "w-literal" => next.one()?.equals(next.one()?),
        "diseq" | "watchneq" | "w-notliteral" => next.one()?.differs(next.one()?),
        "minuseq" => next.one()?.equals(-next.one()?),
        "watchless" => next.one()?.less(next.one()?),
        "ineq" => next.one()?.at_most(next.one()? + next.one()?),
        "w-inset" => next.one()?.is_in(Domain::from_values(next.constants()?)),
        "w-notinset" => !next.one()?.is_in(Domain::from_values(next.constants()?)),
        "w-inrange" | "w-inintervalset" => next.one()?.is_in(next.intervals()?),
        "w-notinrange" => !next.one()?.is_in(next.intervals()?),

        "abs" => next.one()?.equals(Expr::call(Op::Abs, [next.one()?])),
        "difference" => Expr::call(Op::Abs, [next.one()? - next.one()?]).equals(next.one()?),
        "product" => (next.one()? * next.one()?).equals(next.one()?),
        "pow" => Expr::call(Op::Pow, [next.one()?, next.one()?]).equals(next.one()?),
        "div" | "modulo" | "div_undefzero" | "modulo_undefzero" | "mod_undefzero" => {
            let op = if name.starts_with("div") { Op::FloorDiv } else { Op::FloorMod };
            let (dividend, divisor) = (next.one()?, next.one()?);
            let defined = divisor.clone();
            let value = Expr::call(op, [dividend, divisor]);
            let value = if name.ends_with("undefzero") {
                Expr::call(Op::If, [defined, value, 0.into()])
            } else {
                value
            };
            value.equals(next.one()?)
        }
        "min" => Expr::call(Op::Min, next.many()?).equals(next.one()?),
        "max" => Expr::call(Op::Max, next.many()?).equals(next.one()?),

        "sumleq" | "sumgeq" | "watchsumleq" | "watchsumgeq" => {
            bounded(Expr::sum(next.many()?), next.one()?)
        }
        "weightedsumleq" | "weightedsumgeq" => {
            let (coefficients, items) = (next.constants()?, next.many()?);
            same_length(coefficients.len(), items.len(), "variables, one for each weight")?;
            bounded(Expr::weighted_sum(coefficients.into_iter().zip(items)), next.one()?)
        }
        "litsumgeq" => Expr::sum(next.pairs(Expr::equals)?).at_least(next.one()?),
        "hamming" => Expr::sum(next.pairs(Expr::differs)?).at_least(next.one()?),
        "not-hamming" => Expr::sum(next.pairs(Expr::differs)?).less(next.one()?),
        "watchvecneq" => Expr::call(Op::Or, next.pairs(Expr::differs)?),
        "watchvecexists_less" => Expr::call(Op::Or, next.pairs(Expr::less)?),
        "lexleq" | "lexless" => {
            Expr::lex_increasing(&[next.many()?, next.many()?], name == "lexless")
        }

        "alldiff" | "gacalldiff" => Expr::call(Op::AllDifferent, next.many()?),
        "alldiffmatrix" => {
            once_in_each_line(&next.many()?, &next.one()?).ok_or_else(|| next.misfit())?
        }
        "occurrence" => Expr::count(next.many()?, vec![next.one()?]).equals(next.one()?),
        "occurrenceleq" | "occurrencegeq" => {
            bounded(Expr::count(next.many()?, vec![next.one()?]), next.one()?)
        }
        "nvalueleq" | "nvaluegeq" => bounded(Expr::n_values(next.many()?, vec![]), next.one()?),
        "gcc" | "gccweak" => {
            let (items, values, counts) = (next.many()?, next.many()?, next.many()?);
            same_length(values.len(), counts.len(), "capacities, one for each value")?;
            let bin = |(value, count): (_, Expr)| Bin { value, low: count.clone(), high: count };
            Expr::cardinality(items, values.into_iter().zip(counts).map(bin).collect(), false)
        }
        "element"
        | "element_one"
        | "element_undefzero"
        | "watchelement"
        | "watchelement_one"
        | "watchelement_undefzero"
        | "watchelement_one_undefzero"
        | "gacelement-deprecated" => {
            let (items, index) = (next.many()?, next.one()? - name.contains("_one").into());
            if name.ends_with("undefzero") {
                let inside = index.clone().is_in(Domain::range(0, items.len() as i64 - 1));
                let value = Expr::call(Op::If, [inside, Expr::element(items, index), 0.into()]);
                Expr::global(Kind::Element, [value.equals(next.one()?)])
            } else {
                Expr::element(items, index).equals(next.one()?)
            }
        }

        "table" | "lighttable" | "gacschema" | "mddc" | "str2plus" | "haggisgac"
        | "haggisgac-stable" | "shortstr2" | "shortctuplestr2" => next.table(expansion)?,
        "negativetable" | "negativemddc" => !next.table(expansion)?,

        "watched-and" | "check" | "forwardchecking" => next.nested(Op::And)?,
        "watched-or" => next.nested(Op::Or)?,
        "reify" => next.nested(Op::And)?.iff(next.one()?),
        "reifyimply" | "reifyimply-quick" => {
            Expr::call(Op::Or, [next.nested(Op::And)?, !next.one()?])
        }
        _ => Expr::unknown(name, next.rest.by_ref().flat_map(Argument::into_terms).flatten()),
    })
}

impl Argument {
    fn into_terms(self) -> Option<Vec<Expr>> {
        match self {
            Self::Terms(terms) | Self::Constraints(terms) => Some(terms),
            _ => None,
        }
    }
}

impl Arguments<'_> {
    fn one(&mut self) -> Result<Expr> {
        let [term] = self.many()?.try_into().map_err(|_| self.misfit())?;
        Ok(term)
    }

    fn many(&mut self) -> Result<Vec<Expr>> {
        let Some(Argument::Terms(terms)) = self.rest.next() else { return Err(self.misfit()) };
        Ok(terms)
    }

    /// The constraints of the next argument, joined by `op`.
    fn nested(&mut self, op: Op) -> Result<Expr> {
        let Some(Argument::Constraints(parts)) = self.rest.next() else {
            return Err(self.misfit());
        };
        Ok(Expr::call(op, parts))
    }

    fn constants(&mut self) -> Result<Vec<i64>> {
        self.many()?.iter().map(Expr::as_const).collect::<Option<_>>().ok_or_else(|| self.misfit())
    }

    fn intervals(&mut self) -> Result<Domain> {
        match self.constants()?.as_chunks() {
            (intervals, []) => {
                Ok(Domain::from_intervals(intervals.iter().map(|&[low, high]| (low, high))))
            }
            _ => Err(self.misfit()),
        }
    }

    /// Two vectors, related position by position.
    fn pairs(&mut self, relate: Relate) -> Result<Vec<Expr>> {
        let (first, second) = (self.many()?, self.many()?);
        same_length(first.len(), second.len(), "items in the second vector")?;
        Ok(first.into_iter().zip(second).map(|(a, b)| relate(a, b)).collect())
    }

    fn table(&mut self, expansion: &mut Expansion) -> Result<Expr> {
        let columns = self.many()?;
        let table = match self.rest.next() {
            Some(Argument::Tuples(table)) => table,
            Some(Argument::NoValues { has_tuple }) => {
                return Ok(Expr::from(has_tuple).over(columns));
            }
            Some(Argument::Constraints(tuples)) if tuples.is_empty() => {
                return Ok(Expr::from(false).over(columns));
            }
            Some(Argument::ShortTuples(tuples)) if columns.is_empty() => {
                return Ok((!tuples.is_empty()).into());
            }
            Some(Argument::ShortTuples(tuples)) => {
                with_wildcards(&tuples, columns.len(), expansion)?.into()
            }
            _ => return Err(self.misfit()),
        };
        same_length(table.arity(), columns.len(), "variables, one for each value of a tuple")?;
        Ok(Expr::in_table(columns, table))
    }

    fn misfit(&self) -> Fault {
        fault!("these are not the arguments of {}", self.name)
    }
}

/// A short tuple that gives a position several values stands for a row with each.
fn with_wildcards(tuples: &[ShortTuple], arity: usize, expansion: &mut Expansion) -> Result<Table> {
    let mut cells = Vec::new();
    for tuple in tuples {
        let mut pairs = tuple.clone();
        pairs.sort_unstable();
        if let Some((position, _)) = pairs.last().filter(|last| last.0 >= arity) {
            return Err(fault!(
                "a short tuple has position {position}, but there are {arity} variables"
            ));
        }
        let choices = || pairs.chunk_by(|a, b| a.0 == b.0);
        let rows = choices().fold(1usize, |rows, choice| rows.saturating_mul(choice.len()));
        expansion.grow(rows.saturating_mul(arity))?;
        for mut rank in 0..rows {
            let start = cells.len();
            cells.resize(start + arity, Table::ANY);
            for choice in choices() {
                let (position, value) = choice[rank % choice.len()];
                cells[start + position] = value;
                rank /= choice.len();
            }
        }
    }
    Ok(Table::new(arity, cells))
}

/// `value` occurs once in each row and each column of a square matrix.
fn once_in_each_line(cells: &[Expr], value: &Expr) -> Option<Expr> {
    let side = Some(cells.len().isqrt()).filter(|side| side * side == cells.len())?;
    value.as_const()?;
    let lines = (0..side).flat_map(|at| [(at * side, 1), (at, side)]).map(|(first, step)| {
        let line = cells[first..].iter().step_by(step).take(side).cloned().collect();
        Expr::count(line, vec![value.clone()]).equals(1.into())
    });
    Some(Expr::global(Kind::Count, lines))
}
