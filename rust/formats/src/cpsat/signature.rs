//! A short constraint as a flat row, by which one that repeats an earlier form is recognised.

use votary_model::{Expr, VarId};

use super::messages::{Affine, Body, Constraint};

/// Longer rows seldom repeat, and remembering them costs more than it saves.
const LONGEST: usize = 32;
const LONGEST_WEIGHTED_SUM: usize = 3;

struct Row<'a> {
    items: &'a mut Vec<Expr>,
    n_variables: usize,
}

/// Sets `items` to all that the constraint says, and tells whether it is of a kind that repeats.
pub fn signature(constraint: &Constraint, n_variables: usize, items: &mut Vec<Expr>) -> bool {
    items.clear();
    Row { items, n_variables }.constraint(constraint).is_some()
}

impl Row<'_> {
    fn constraint(&mut self, constraint: &Constraint) -> Option<()> {
        self.references(&constraint.enforcement_literal)?;
        match constraint.body.as_ref()? {
            Body::Linear(linear) => {
                let is_unit = || linear.coeffs.iter().all(|factor| matches!(factor, -1 | 1));
                (linear.vars.len() <= LONGEST_WEIGHTED_SUM || is_unit()).then_some(())?;
                self.kind("linear").references(&linear.vars)?;
                self.numbers(&linear.coeffs)?;
                self.numbers(&linear.domain)
            }
            Body::And(all) => self.kind("and").references(&all.literals),
            Body::AtMostOne(some) => self.kind("most").references(&some.literals),
            Body::ExactlyOne(some) => self.kind("one").references(&some.literals),
            Body::AllDifferent(all) => self.kind("diff").affines(&all.exprs),
            Body::Product(it) => {
                self.kind("prod").affines(it.exprs.iter().chain([it.target.as_deref()?]))
            }
            Body::Maximum(it) => {
                self.kind("max").affines(it.exprs.iter().chain([it.target.as_deref()?]))
            }
            _ => None,
        }
    }

    fn kind(&mut self, name: &str) -> &mut Self {
        self.items
            .push(Expr::Const(name.bytes().fold(0, |code, byte| code << 8 | i64::from(byte))));
        self
    }

    /// Starts a list of `length` items, if they fit.
    fn open(&mut self, length: usize) -> Option<()> {
        (self.items.len() + length <= LONGEST).then(|| self.items.push(Expr::Const(length as i64)))
    }

    fn numbers(&mut self, numbers: &[i64]) -> Option<()> {
        self.open(numbers.len())
            .map(|()| self.items.extend(numbers.iter().copied().map(Expr::Const)))
    }

    /// A negated variable has a constant before it.
    fn references(&mut self, references: &[i32]) -> Option<()> {
        self.open(references.len())?;
        for &reference in references {
            let variable = VarId(reference.max(!reference) as u32);
            self.items.extend((reference < 0).then_some(Expr::Const(-1)));
            (variable.index() < self.n_variables).then(|| self.items.push(Expr::Var(variable)))?;
        }
        Some(())
    }

    fn affines<'a>(&mut self, affines: impl IntoIterator<Item = &'a Affine>) -> Option<()> {
        affines.into_iter().try_for_each(|affine| {
            self.references(&affine.vars)?;
            self.numbers(&affine.coeffs)?;
            self.items.push(Expr::Const(affine.offset));
            Some(())
        })
    }
}
