//! From formulas to clauses and linear constraints.

use votary_model::{Domain, Relation};

use super::{Formula, Linear, Lowering};
use crate::flat::{Allowed, Literal, Primitive, Switch, Test};
use crate::target::Feature;

impl Lowering<'_> {
    /// Makes a formula hold.
    pub(super) fn post(&mut self, formula: Formula) {
        self.post_unless(Vec::new(), formula);
    }

    /// Makes a formula hold unless one of `literals` does.
    fn post_unless(&mut self, mut literals: Vec<Literal>, formula: Formula) {
        match formula {
            Formula::Const(true) => {}
            Formula::Const(false) => self.post_clause(literals),
            Formula::Test(test) if literals.is_empty() => self.post_test(test),
            Formula::Test(test)
                if literals.len() <= self.target.enforcers() && self.known(&test).is_none() =>
            {
                if let Some(other) = self.reifiable(&test) {
                    return self.post_unless(literals, other);
                }
                literals.iter_mut().for_each(|literal| *literal = !*literal);
                self.emit(Primitive::Linear(Switch::If(literals), test));
            }
            Formula::All(parts) if literals.len() <= 2 || parts.len() <= 2 => {
                parts.into_iter().for_each(|part| self.post_unless(literals.clone(), part));
            }
            Formula::Any(mut parts) => {
                // One part can do without a literal of its own, as the others switch it on.
                let mut compound = (0..parts.len()).filter(|&at| !is_literal(&parts[at]));
                let spared = match (compound.next(), compound.next(), compound.next()) {
                    (Some(only), None, _) => Some(only),
                    (_, Some(second), None) if !is_unary(&parts[second]) => Some(second),
                    _ => None,
                };
                let spared = spared.map_or(Formula::Const(false), |at| parts.remove(at));
                literals.extend(parts.into_iter().map(|part| self.enforcer(part)));
                self.post_unless(literals, spared);
            }
            other => {
                literals.push(self.enforcer(other));
                self.post_clause(literals);
            }
        }
    }

    fn post_clause(&mut self, mut literals: Vec<Literal>) {
        let mut holds = false;
        literals.retain(|&literal| match self.literal(literal) {
            Formula::Const(truth) => {
                holds |= truth;
                false
            }
            _ => true,
        });
        literals.sort_unstable();
        literals.dedup();
        match literals[..] {
            _ if holds || literals.windows(2).any(|pair| pair[0].var == pair[1].var) => {}
            [Literal { var, positive }] => {
                self.restrict(var, &Domain::from_values([positive.into()]));
            }
            _ => self.emit(Primitive::Clause(literals)),
        }
    }

    fn post_test(&mut self, test: Test) {
        match test.terms[..] {
            [(1, var)] => self.restrict(var, &test.allowed.to_domain()),
            [(_, var)] => self.restrict(var, &(!test).allowed.to_domain().complement()),
            _ => {
                self.bound_unbounded(&test);
                self.emit(Primitive::Linear(Switch::If(Vec::new()), test));
            }
        }
    }

    /// Gives an unbounded variable the bounds of the sum that it is said to equal.
    fn bound_unbounded(&mut self, test: &Test) {
        let Allowed::Compared(Relation::Equal, bound) = test.allowed else { return };
        let unbounded = test.terms.iter().find(|&&(factor, var)| {
            let (low, high) = self.range(var);
            factor.abs() == 1 && (self.is_open(low.saturating_neg()) || self.is_open(high))
        });
        let Some(&(sign, var)) = unbounded else { return };
        let others = test.terms.iter().filter(|term| term.1 != var);
        let others: Linear = others.map(|&(factor, other)| Linear::from(other) * factor).sum();
        let (low, high) = self.bounds(&((Linear::from(bound) - others) * sign));
        if let (Ok(low), Ok(high)) = (low.try_into(), high.try_into()) {
            self.restrict(var, &Domain::range(low, high));
        }
    }

    /// A literal that implies a formula, and can be true whenever that is.
    pub(super) fn enforcer(&mut self, formula: Formula) -> Literal {
        // Solvers with literals for `x = v` and `x ≤ v` know them only if they go both ways.
        if self.target.enforcers() == 0 || is_literal(&formula) || is_unary(&formula) {
            return self.reify(formula);
        }
        let test = if let Formula::Test(test) = &formula { Some(test.clone()) } else { None };
        let known = test
            .as_ref()
            .and_then(|test| self.known(test).or_else(|| self.shared.enforcers.get(test).copied()));
        known.unwrap_or_else(|| {
            let literal = self.fresh_literal();
            self.post_unless(vec![!literal], formula);
            self.shared.enforcers.extend(test.map(|test| (test, literal)));
            literal
        })
    }

    fn known(&self, test: &Test) -> Option<Literal> {
        if is_canonical(test) {
            self.shared.equivalents.get(test).copied()
        } else {
            self.shared.equivalents.get(&!test.clone()).map(|&literal| !literal)
        }
    }

    /// A literal that is true exactly if a formula holds.
    pub(super) fn reify(&mut self, formula: Formula) -> Literal {
        self.define(formula, None)
    }

    /// The same condition as a constant or a literal, so that it is cheap to use again.
    pub(super) fn named(&mut self, formula: Formula) -> Formula {
        match formula {
            Formula::Const(_) => formula,
            _ => {
                let literal = self.reify(formula);
                self.literal(literal)
            }
        }
    }

    /// 1 where a formula holds, and 0 elsewhere.
    pub(super) fn indicator(&mut self, formula: Formula) -> Linear {
        match formula {
            Formula::Const(truth) => i64::from(truth).into(),
            _ => self.reify(formula).into(),
        }
    }

    /// Makes both hold or neither.
    pub(super) fn equate(&mut self, a: Formula, b: Formula) {
        let (a, b) = if is_literal(&b) { (b, a) } else { (a, b) };
        match (self.named(a), b) {
            (Formula::Const(truth), other) | (other, Formula::Const(truth)) => {
                self.post(if truth { other } else { !other });
            }
            (a, b) => {
                let wanted = self.reify(a);
                let literal = self.define(b, Some(wanted));
                self.post_clause(vec![!literal, wanted]);
                self.post_clause(vec![literal, !wanted]);
            }
        }
    }

    /// As [`Lowering::reify`], with the literal to use if the formula has none yet.
    fn define(&mut self, formula: Formula, wanted: Option<Literal>) -> Literal {
        let opposite = wanted.map(|literal| !literal);
        match formula {
            Formula::Const(truth) => Literal { var: self.variable(1), positive: truth },
            Formula::Literal(literal) => literal,
            Formula::All(_) => !self.define(!formula, opposite),
            Formula::Test(test) if !is_canonical(&test) => {
                !self.define(Formula::Test(!test), opposite)
            }
            Formula::Test(test) => self.known(&test).unwrap_or_else(|| {
                let literal = match self.reifiable(&test) {
                    Some(other) => self.define(other, wanted),
                    None => {
                        let free =
                            |literal: &Literal| test.terms.iter().all(|term| term.1 != literal.var);
                        let literal = wanted.filter(free).unwrap_or_else(|| self.fresh_literal());
                        self.emit(Primitive::Linear(Switch::Iff(literal), test.clone()));
                        literal
                    }
                };
                self.shared.equivalents.insert(test, literal);
                literal
            }),
            Formula::Any(parts) => {
                let literals = parts.into_iter().map(|part| self.reify(part)).collect();
                self.disjunction(literals, wanted)
            }
        }
    }

    fn disjunction(&mut self, mut literals: Vec<Literal>, wanted: Option<Literal>) -> Literal {
        literals.sort_unstable();
        literals.dedup();
        if let [only] = literals[..] {
            return only;
        } else if literals.windows(2).any(|pair| pair[0].var == pair[1].var) {
            return self.reify(Formula::Const(true));
        } else if let Some(&known) = self.shared.disjunctions.get(&literals) {
            return known;
        }
        let free = |wanted: &Literal| literals.iter().all(|literal| literal.var != wanted.var);
        let literal = wanted.filter(free).unwrap_or_else(|| self.fresh_literal());
        self.emit(Primitive::Disjunction(literal, literals.clone()));
        self.shared.disjunctions.insert(literals, literal);
        literal
    }

    /// Makes an odd number of formulas hold.
    pub(super) fn post_odd(&mut self, parts: Vec<Formula>) {
        let (mut odd, mut literals) = (true, Vec::new());
        for part in parts {
            match self.named(part) {
                Formula::Literal(literal) => {
                    odd ^= !literal.positive;
                    literals.push(Literal::from(literal.var));
                }
                constant => odd ^= constant.is_true(),
            }
        }
        // A variable that comes twice cancels out.
        literals.sort_unstable();
        let runs = literals.chunk_by(|a, b| a == b).filter(|run| run.len() % 2 == 1);
        let mut literals: Vec<_> = runs.map(|run| run[0]).collect();
        let Some(first) = literals.first_mut() else { return self.post(Formula::Const(!odd)) };
        first.positive = odd;
        match literals[..] {
            [only] => self.post_clause(vec![only]),
            [a, b] => self.equate(self.literal(a), self.literal(!b)),
            _ if self.has(Feature::Xor) => self.emit(Primitive::Xor(literals)),
            _ => {
                let half = self.fresh(Domain::range(0, literals.len() as i64 / 2));
                let total: Linear = literals.into_iter().map(Linear::from).sum();
                let is_odd = self.equal(total, Linear::from(half) * 2 + 1);
                self.post(is_odd);
            }
        }
    }
}

fn is_literal(formula: &Formula) -> bool {
    matches!(formula, Formula::Literal(_) | Formula::Const(_))
}

fn is_unary(formula: &Formula) -> bool {
    matches!(formula, Formula::Test(test) if test.terms.len() == 1)
}

/// Of a test and its negation, just one is canonical.
fn is_canonical(test: &Test) -> bool {
    match &test.allowed {
        Allowed::Compared(Relation::AtMost, _) => test.terms[0].0 > 0,
        Allowed::Compared(relation, _) => *relation == Relation::Equal,
        Allowed::In(set) => !set.contains(i64::MIN),
    }
}
