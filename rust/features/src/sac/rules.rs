//! The choice of a way to propagate each case.

use votary_model::{ConstraintId, Domain, Expr, Form, Model, Table, VarId, View};

use super::matrix::Matrix;
use super::rows::Rows;
use super::store::largest_bitset;
use super::tuples::{Truths, Tuples};
use crate::columns::{Batch, Columns};
use crate::parallel::map_blocks;
use crate::{Subject, effort};

/// A constraint with this many tuples has few; a binary one may have 16 times as many.
const FEW_TUPLES: u64 = 1 << 12;
/// The most work on listing tuples in all. Past it, "few" is halved until they fit.
const MOST_LISTING: u64 = 1 << 25;
const TERMS_PER_STEP_IN_COLUMNS: u64 = 32;
/// The most words in the bitsets of all tables. Past it, the largest are only checked.
const MOST_TABLE_WORDS: u64 = 1 << 25;

/// A way to propagate a conjunct, over some positions of a scope.
pub struct Part<'a> {
    pub rule: Rule<'a>,
    pub positions: Vec<usize>,
}

/// Its vectors have an entry for each of the part's positions.
pub enum Rule<'a> {
    /// One variable has its value here.
    Clause(Vec<i64>),
    /// A sum may grow from its least value by at most the slack. The widest terms come first.
    AtMost {
        terms: Vec<Term>,
        slack: i64,
    },
    /// The sum with these coefficients is not the value.
    Differs(Vec<i64>, i64),
    /// The variables plus their offsets differ, unless they are one of the exceptions.
    Distinct {
        offsets: Vec<i64>,
        constants: Vec<i64>,
        except: Vec<i64>,
    },
    Matrix(Box<Matrix>),
    Rows(Box<Rows>),
    /// A condition that is tested once at most one of its variables is undecided.
    Check {
        condition: &'a Expr,
        cost: usize,
    },
}

/// A coefficient, and the most that its term can grow over the declared domain.
pub struct Term {
    pub factor: i64,
    pub width: i64,
}

struct Limits {
    bitset: u64,
    tuples: u64,
    table_words: u64,
}

/// The parts of each of the subject's distinct cases.
pub fn compile<'a>(subject: &Subject<'a>) -> Vec<Vec<Part<'a>>> {
    let (model, cases) = (subject.model, &subject.cases().distinct);
    let studies: Vec<_> = cases.iter().map(|case| Study::new(model, case.example)).collect();
    let mut columns = Columns::new(model);
    let listable = studies.iter().filter(|study| study.is_worth_listing(FEW_TUPLES));
    let costs: Vec<_> = listable.map(|it| (it, it.cost_of_listing(&mut columns))).collect();
    let listed = |few| {
        let chosen = costs.iter().filter(|(study, _)| study.has_few_tuples(few));
        chosen.map(|(_, cost)| cost).sum::<u64>()
    };
    let words =
        |most| studies.iter().map(Study::table_words).filter(|&words| words <= most).sum::<u64>();
    let halved = |from: u64, fits: &dyn Fn(u64) -> bool| {
        (0..from.ilog2()).map(|times| from >> times).find(|&limit| fits(limit)).unwrap_or(0)
    };
    let limits = Limits {
        bitset: largest_bitset(model),
        tuples: halved(FEW_TUPLES, &|few| listed(few) <= MOST_LISTING),
        table_words: halved(MOST_TABLE_WORDS, &|most| words(most) <= MOST_TABLE_WORDS),
    };
    let block = |columns: &mut _, range: std::ops::Range<usize>| -> Vec<_> {
        studies[range].iter().map(|study| study.parts(&limits, columns)).collect()
    };
    map_blocks(studies.len(), 64, || Columns::new(model), block).into_iter().flatten().collect()
}

struct Study<'a> {
    model: &'a Model,
    form: &'a Form,
    scope: &'a [VarId],
    views: Vec<View<'a>>,
}

impl<'a> Study<'a> {
    fn new(model: &'a Model, constraint: ConstraintId) -> Self {
        let (form, scope) = (model.form(model.form_of(constraint)), model.scope(constraint));
        Self { model, form, scope, views: form.views() }
    }

    fn domain(&self, position: usize) -> &'a Domain {
        self.model.domain(self.scope[position])
    }

    fn sizes(&self) -> impl ExactSizeIterator<Item = u64> + Clone {
        self.scope.iter().map(|&variable| self.model.domain(variable).size())
    }

    fn has_few_tuples(&self, few: u64) -> bool {
        let few = if self.scope.len() == 2 { 16 * few } else { few };
        self.sizes().fold(1, u64::saturating_mul) <= few
    }

    fn is_worth_listing(&self, few: u64) -> bool {
        self.scope.len() >= 2 && self.has_few_tuples(few) && !self.views_suffice()
    }

    /// Whether the views' own rules are as strong as listing the tuples.
    fn views_suffice(&self) -> bool {
        match self.views.as_slice() {
            [] | [View::Clause(_)] => true,
            [View::Linear { terms, allowed }] => {
                let is_unit = |&(factor, at): &(i64, usize)| {
                    factor.unsigned_abs() == 1 && self.domain(at).is_boolean()
                };
                let complete = match *allowed.intervals() {
                    [(low, high)] => {
                        low == i64::MIN || high == i64::MAX || terms.iter().all(is_unit)
                    }
                    _ => sole_gap(allowed).is_some(),
                };
                complete && self.fits_64_bits(terms, allowed)
            }
            [View::Table { columns, table, supports }] => is_plain(columns, table, *supports),
            _ => false,
        }
    }

    /// The work of testing its few tuples or the words to keep, whichever is more.
    fn cost_of_listing(&self, columns: &mut Columns<'a>) -> u64 {
        let (tuples, terms) = (self.sizes().product::<u64>(), self.form.size() as u64);
        let one = Batch::InOrder { first: 0, count: 1 };
        let in_columns = columns.test(self.form.expr(), self.scope, one).is_some();
        let per_tuple = if in_columns { 1 + terms / TERMS_PER_STEP_IN_COLUMNS } else { terms };
        (tuples * per_tuple).max(relation_words(self.sizes(), tuples))
    }

    fn table_words(&self) -> u64 {
        let words = self.views.iter().map(|view| {
            let View::Table { columns, table, .. } = view else { return 0 };
            let positions = positions_in(*columns);
            let sizes = positions.iter().map(|&position| self.domain(position).size());
            let rows = table.rows().len() as u64;
            // Filling the bitsets takes as long for two cells as for a word.
            relation_words(sizes, rows).max(rows * table.arity() as u64 / 2)
        });
        words.fold(0, u64::saturating_add)
    }

    fn parts(&self, limits: &Limits, columns: &mut Columns<'a>) -> Vec<Part<'a>> {
        let all = 0..self.scope.len();
        let is_listed = |position| self.domain(position).size() <= limits.bitset;
        if self.is_worth_listing(limits.tuples) && all.clone().all(is_listed) {
            let truths = Truths::new(self.model, self.form, self.scope, columns);
            let rule = match self.scope.len() {
                2 => Rule::Matrix(Matrix::of_truths(&truths).into()),
                _ => Rule::Rows(Rows::new(&Tuples::of_truths(truths)).into()),
            };
            return vec![Part { rule, positions: all.collect() }];
        }
        let (mut parts, mut complete) = (Vec::new(), true);
        let affordable = self.table_words() <= limits.table_words;
        for view in &self.views {
            match view {
                View::Clause(literals) => parts.push(Part {
                    rule: Rule::Clause(literals.iter().map(|literal| literal.1.into()).collect()),
                    positions: literals.iter().map(|literal| literal.0).collect(),
                }),
                View::Linear { terms, allowed } => {
                    complete &= self.linear(terms, allowed, &mut parts)
                }
                View::AllDifferent { items, except } => {
                    complete &= distinct(items, except, &mut parts)
                }
                View::Table { columns, table, supports } => {
                    let part = affordable.then(|| self.table(columns, table, *supports, is_listed));
                    let part = part.flatten();
                    complete &= part.is_some();
                    parts.extend(part);
                }
                View::Other(condition) => parts.push(check(condition)),
            }
        }
        parts.extend((!complete).then(|| check(self.form.expr())));
        parts
    }

    /// Whether no partial sum, nor its distance from a bound, can overflow.
    fn fits_64_bits(&self, terms: &[(i64, usize)], allowed: &Domain) -> bool {
        let ends = allowed.intervals().iter().flat_map(|&(low, high)| [low, high]);
        let ends = ends.filter(|end| ![i64::MIN, i64::MAX].contains(end)).map(i64::unsigned_abs);
        let extremes = terms.iter().map(|&(factor, position)| {
            let (low, high) = self.domain(position).bounds().unwrap_or_default();
            factor.unsigned_abs().saturating_mul(low.unsigned_abs().max(high.unsigned_abs()).max(1))
        });
        extremes.chain(ends.max()).fold(0, u64::saturating_add) < 1 << 62
    }

    /// Adds the bounds of a sum, and tells whether they are all that it says.
    fn linear(&self, terms: &[(i64, usize)], allowed: &Domain, parts: &mut Vec<Part<'a>>) -> bool {
        let Some((low, high)) = allowed.bounds().filter(|_| self.fits_64_bits(terms, allowed))
        else {
            return false;
        };
        parts.extend((high != i64::MAX).then(|| self.at_most(terms, 1, high)).flatten());
        parts.extend((low != i64::MIN).then(|| self.at_most(terms, -1, -low)).flatten());
        parts.extend(sole_gap(allowed).map(|gap| {
            let (factors, positions) = terms.iter().copied().unzip();
            Part { rule: Rule::Differs(factors, gap), positions }
        }));
        allowed.intervals().len() == 1 || sole_gap(allowed).is_some()
    }

    /// The sum times `sign` is at most `bound`; `None` if that always holds.
    fn at_most(&self, terms: &[(i64, usize)], sign: i64, bound: i64) -> Option<Part<'a>> {
        let (mut slack, mut widths) = (bound, 0);
        let term = |&(factor, position): &(i64, usize)| {
            let (low, high) = self.domain(position).bounds().unwrap_or_default();
            let term = Term { factor: sign * factor, width: factor.abs() * (high - low) };
            slack -= (term.factor * low).min(term.factor * high);
            widths += term.width;
            (term, position)
        };
        let mut terms: Vec<_> = terms.iter().map(term).collect();
        terms.sort_by_key(|(term, _)| -term.width);
        let (terms, positions) = terms.into_iter().unzip();
        (widths > slack).then_some(Part { rule: Rule::AtMost { terms, slack }, positions })
    }

    /// A table whose columns are listed variables, which may repeat, and constants.
    fn table(
        &self,
        columns: &[Expr],
        table: &Table,
        supports: bool,
        is_listed: impl Fn(usize) -> bool,
    ) -> Option<Part<'a>> {
        let positions = positions_in(columns);
        let listed = !positions.is_empty() && positions.iter().all(|&at| is_listed(at));
        if !listed || !is_plain(columns, table, supports) {
            return None;
        }
        let domains: Vec<_> = positions.iter().map(|&position| self.domain(position)).collect();
        let tuples = Tuples::of_table((columns, table, supports), &positions, &domains);
        let rule = match positions.len() {
            2 => Rule::Matrix(Matrix::of_tuples(&tuples).into()),
            _ => Rule::Rows(Rows::new(&tuples).into()),
        };
        Some(Part { rule, positions })
    }
}

/// Whether the rows can be turned into ranks of the variables, and counted if they are conflicts.
fn is_plain(columns: &[Expr], table: &Table, supports: bool) -> bool {
    let is_leaf = |column: &Expr| matches!(column, Expr::Var(_) | Expr::Const(_));
    columns.iter().all(is_leaf) && (supports || !table.has_wildcards())
}

/// About the memory that a [`Matrix`] or [`Rows`] takes.
fn relation_words(sizes: impl ExactSizeIterator<Item = u64> + Clone, rows: u64) -> u64 {
    let ranks = sizes.clone().fold(0, u64::saturating_add);
    match sizes.len() {
        2 => ranks.saturating_add(sizes.fold(1, u64::saturating_mul) / 32),
        _ => ranks.saturating_mul(rows.div_ceil(64)),
    }
}

/// The one value that `allowed` lacks, if it is all the others.
fn sole_gap(allowed: &Domain) -> Option<i64> {
    match *allowed.intervals() {
        [(i64::MIN, below), (above, i64::MAX)] if above.abs_diff(below) == 2 => Some(below + 1),
        _ => None,
    }
}

/// Adds the rule for the items that are constants or shifted variables; true if all are.
fn distinct(items: &[Expr], except: &[Expr], parts: &mut Vec<Part>) -> bool {
    let Some(except) = except.iter().map(Expr::as_const).collect() else { return false };
    let shifted = items.iter().filter_map(|item| match item {
        Expr::Sum(sum) => match sum.terms.as_slice() {
            [(1, term)] => Some((term.as_var()?.index(), sum.constant)),
            _ => None,
        },
        _ => Some((item.as_var()?.index(), 0)),
    });
    let (positions, offsets): (Vec<_>, Vec<_>) = shifted.unzip();
    let constants: Vec<_> = items.iter().filter_map(Expr::as_const).collect();
    let complete = positions.len() + constants.len().min(1) == items.len();
    parts.push(Part { rule: Rule::Distinct { offsets, constants, except }, positions });
    complete
}

fn check(condition: &Expr) -> Part<'_> {
    let mut cost = 2 * effort::of_searching(condition);
    condition.walk(&mut |_| cost += 2);
    Part { rule: Rule::Check { condition, cost }, positions: positions_in([condition]) }
}

fn positions_in<'e>(exprs: impl IntoIterator<Item = &'e Expr>) -> Vec<usize> {
    let mut positions = Vec::new();
    for expr in exprs {
        expr.walk(&mut |part| positions.extend(part.as_var().map(VarId::index)));
    }
    positions.sort_unstable();
    positions.dedup();
    positions
}
