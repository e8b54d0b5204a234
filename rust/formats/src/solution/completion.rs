//! Works out the values that a solver left unprinted, where the printed ones force them.
//!
//! FlatZinc solvers print only the output variables, and nearly all the others are functions of
//! those. Only forced values are filled in, so a violation that follows is a real one.

use votary_model::{ConstraintId, Expr, Kind, Model, Relation, Scratch, VarId};

/// The most work spent on trying one variable's values against one constraint.
const MAX_TRIAL_TERMS: u64 = 1 << 16;

pub(super) fn complete(model: &Model, known: &mut [Option<i64>]) {
    for var in model.variables().filter(|&var| model.domain(var).size() == 1) {
        known[var.index()].get_or_insert(model.domain(var).nth(0));
    }
    let mut open = vec![0u32; model.n_constraints()];
    let mut watchers = Vec::new();
    for constraint in
        model.constraints().filter(|&constraint| model.kind(constraint) != Kind::Unknown)
    {
        for &var in model.scope(constraint).iter().filter(|var| known[var.index()].is_none()) {
            open[constraint.index()] += 1;
            watchers.push((var, constraint));
        }
    }
    watchers.sort_unstable();
    let mut ready: Vec<_> =
        model.constraints().filter(|constraint| open[constraint.index()] == 1).collect();
    let mut scratch = Scratch::default();
    while let Some(constraint) = ready.pop() {
        let Some((var, value)) = forced(model, constraint, known, &mut scratch) else { continue };
        known[var.index()] = Some(value);
        let first = watchers.partition_point(|watcher| watcher.0 < var);
        for &(_, watcher) in watchers[first..].iter().take_while(|watcher| watcher.0 == var) {
            open[watcher.index()] -= 1;
            if open[watcher.index()] == 1 {
                ready.push(watcher);
            }
        }
    }
}

/// The one value left to a constraint's last variable; if none is left, one that shows it.
fn forced(
    model: &Model,
    constraint: ConstraintId,
    known: &[Option<i64>],
    scratch: &mut Scratch,
) -> Option<(VarId, i64)> {
    let (scope, form) = (model.scope(constraint), model.form(model.form_of(constraint)));
    let position = scope.iter().position(|var| known[var.index()].is_none())?;
    let mut tuple: Vec<_> = scope.iter().map(|var| known[var.index()].unwrap_or(0)).collect();
    if let Some(value) = solve(form.expr(), VarId(position as u32), &tuple, scratch) {
        return Some((scope[position], value));
    }
    let domain = model.domain(scope[position]);
    if domain.size().saturating_mul(form.size() as u64) > MAX_TRIAL_TERMS {
        return None;
    }
    let mut allowed = domain.values().filter(|&value| {
        tuple[position] = value;
        form.allows(&tuple, scratch)
    });
    let value = allowed.next().or(domain.values().next())?;
    allowed.next().is_none().then_some((scope[position], value))
}

/// Solves an equation in which `unknown` is a term by itself, given `tuple` with it at zero.
fn solve(equation: &Expr, unknown: VarId, tuple: &[i64], scratch: &mut Scratch) -> Option<i64> {
    let Expr::Compare(Relation::Equal, sum) = equation else { return None };
    let coefficient = sum.terms.iter().find(|term| term.1.as_var() == Some(unknown))?.0;
    let mut occurrences = 0;
    equation.walk(&mut |part| occurrences += usize::from(part.as_var() == Some(unknown)));
    let rest = Expr::Sum(sum.clone()).evaluate(tuple, scratch).filter(|_| occurrences == 1)?;
    rest.checked_neg()?.checked_div(coefficient)
}
