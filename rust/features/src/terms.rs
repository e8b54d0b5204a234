//! What clauses, sums and tables look like: the structure that clause learning and LPs feed on.

use votary_model::{Expr, Form, Kind, Model, Op, Relation, Sum};

use crate::summary::share;
use crate::{Group, Subject};

pub const GROUP: Group = Group {
    name: "terms",
    requires: &[],
    attributes: &[
        "clause_length",
        "horn_clauses",
        "binary_clauses",
        "sum_length",
        "sum_equalities",
        "sum_disequalities",
        "unit_sums",
        "boolean_sums",
        "coefficient_bits",
        "nonlinear_terms",
        "table_rows",
        "terms_per_occurrence",
        "literals",
        "nonlinear_literals",
        "table_cells",
        "total_terms",
        "encoding_size",
    ],
    measure,
};

#[derive(Default)]
struct Tally {
    clauses: usize,
    literals: usize,
    horn: usize,
    binary: usize,
    sums: usize,
    terms: usize,
    equalities: usize,
    disequalities: usize,
    unit: usize,
    largest_coefficient: u64,
    nonlinear: usize,
    tables: usize,
    rows: usize,
    cells: usize,
    size: usize,
}

fn measure(subject: &Subject) -> Option<Vec<f64>> {
    let model = subject.model;
    let mut tally = Tally::default();
    subject.counted_forms().for_each(|(form, count)| tally.add(form, count));
    let (mut linear, mut boolean) = (0, 0);
    for constraint in model.constraints().filter(|&c| model.kind(c) == Kind::Linear) {
        linear += 1;
        boolean +=
            usize::from(model.scope(constraint).iter().all(|&v| model.domain(v).is_boolean()));
    }
    let (literals, nonlinear_literals) = count_literals(model);
    Some(vec![
        share(tally.literals, tally.clauses),
        share(tally.horn, tally.clauses),
        share(tally.binary, tally.clauses),
        share(tally.terms, tally.sums),
        share(tally.equalities, tally.sums),
        share(tally.disequalities, tally.sums),
        share(tally.unit, tally.sums),
        share(boolean, linear),
        (tally.largest_coefficient.max(1) as f64).log2(),
        share(tally.nonlinear, model.n_constraints()),
        share(tally.rows, tally.tables),
        share(tally.size, model.total_arity()),
        literals,
        nonlinear_literals,
        tally.cells as f64,
        tally.size as f64,
        nonlinear_literals + tally.cells as f64 + tally.size as f64,
    ])
}

/// The (variable, value) pairs in all, and summed over the constraints that bounds do not capture.
///
/// A solver that learns clauses needs a Boolean for each of the latter before it can search.
fn count_literals(model: &Model) -> (f64, f64) {
    let sizes: Vec<u128> = model.domains().iter().map(|domain| domain.size().into()).collect();
    let size = |variable| sizes[model.domain_id(variable).index()];
    let nonlinear = model
        .constraints()
        .filter(|&c| !matches!(model.kind(c), Kind::Clause | Kind::Comparison | Kind::Linear))
        .flat_map(|constraint| model.scope(constraint).iter().copied());
    (model.variables().map(size).sum::<u128>() as f64, nonlinear.map(size).sum::<u128>() as f64)
}

impl Tally {
    fn add(&mut self, form: &Form, count: usize) {
        self.size += count * form.size();
        if form.kind() == Kind::Clause {
            return self.add_clause(form.expr(), count);
        }
        form.expr().walk(&mut |part| match part {
            Expr::Compare(relation, sum) => {
                self.add_sum(sum, count);
                self.equalities += count * usize::from(*relation == Relation::Equal);
                self.disequalities += count * usize::from(*relation == Relation::Unequal);
            }
            Expr::Call(Op::In, operands) => {
                if let Expr::Sum(sum) = &operands[0] {
                    self.add_sum(sum, count);
                }
            }
            Expr::Call(Op::Mul | Op::Div | Op::Mod | Op::FloorDiv | Op::FloorMod | Op::Pow, _) => {
                self.nonlinear += count;
            }
            Expr::Table(table) => {
                self.tables += count;
                self.rows += count * table.rows().len();
                self.cells += count * table.rows().len() * table.arity();
            }
            _ => {}
        });
    }

    fn add_clause(&mut self, clause: &Expr, count: usize) {
        let literals = match clause {
            Expr::Call(Op::Or, literals) => literals,
            unit => std::slice::from_ref(unit),
        };
        let positive = literals.iter().filter(|literal| literal.as_var().is_some()).count();
        self.clauses += count;
        self.literals += count * literals.len();
        self.horn += count * usize::from(positive <= 1);
        self.binary += count * usize::from(literals.len() == 2);
    }

    fn add_sum(&mut self, sum: &Sum, count: usize) {
        let largest = sum.terms.iter().map(|term| term.0.unsigned_abs()).max().unwrap_or(0);
        self.sums += count;
        self.terms += count * sum.terms.len();
        self.unit += count * usize::from(largest <= 1);
        self.largest_coefficient = self.largest_coefficient.max(largest);
    }
}
