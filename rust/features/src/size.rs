//! Counts: variables, domains, constraints, arities and the objective.

use votary_model::{Domain, Expr, Model};

use crate::summary::{count_summary, ratio, share, summary};
use crate::{Group, Subject};

pub const GROUP: Group = Group {
    name: "size",
    requires: &[],
    attributes: &[
        "domain_*",
        "arity_*",
        "constraints_per_variable",
        "auxiliary_ratio",
        "variables",
        "constraints",
        "total_arity",
        "constraint_ratio",
        "search_space_bits",
        "boolean_variables",
        "sparse_domains",
        "mean_arity",
        "longest_scope",
        "unary_constraints",
        "binary_constraints",
        "ternary_constraints",
        "has_objective",
        "objective_variables",
        "objective_bits",
    ],
    measure,
};

fn measure(subject: &Subject) -> Option<Vec<f64>> {
    let model = subject.model;
    let (n, m, total_arity) = (model.n_variables(), model.n_constraints(), model.total_arity());
    let mut counts = vec![0; model.domains().len()];
    model.variables().for_each(|variable| counts[model.domain_id(variable).index()] += 1);
    let domains = || model.domains().iter().zip(counts.iter().copied());
    let variables_where = |test: fn(&Domain) -> bool| {
        share(domains().filter(|(domain, _)| test(domain)).map(|(_, count)| count).sum(), n)
    };
    let bits = domains().map(|(domain, count)| ((domain.size().max(1) as f64).log2(), count));
    let arities = || model.constraints().map(|constraint| model.scope(constraint).len());
    let of_arity = |arity| share(arities().filter(|&other| other == arity).count(), m);
    let (arity, _) = count_summary(arities());
    let auxiliary = model.variables().filter(|&variable| model.is_auxiliary(variable)).count();

    let mut values =
        summary(domains().map(|(domain, count)| (domain.size() as f64, count))).to_vec();
    values.extend(arity.map(|part| ratio(part, m as f64)));
    values.extend([
        ratio(share(total_arity, n), m as f64),
        share(auxiliary, n - auxiliary),
        n as f64,
        m as f64,
        total_arity as f64,
        share(m, n),
        summary(bits)[5] * n as f64,
        variables_where(Domain::is_boolean),
        variables_where(|domain| domain.intervals().len() > 1),
        arity[5],
        arity[4],
        of_arity(1),
        of_arity(2),
        of_arity(3),
    ]);
    values.extend(objective(model));
    Some(values)
}

/// Whether there is one, the share of variables in it, and the bits in the span of its values.
fn objective(model: &Model) -> [f64; 3] {
    let Some(objective) = model.objective() else { return [0.0; 3] };
    let mut occurs = vec![false; model.n_variables()];
    objective.expr.walk(&mut |part| {
        if let Some(variable) = part.as_var() {
            occurs[variable.index()] = true;
        }
    });
    let variables = share(occurs.iter().filter(|&&occurs| occurs).count(), occurs.len());
    [1.0, variables, (1.0 + span(&objective.expr, model) as f64).log2()]
}

/// The distance between the extremes: exact for a weighted sum, and otherwise only a scale.
fn span(expr: &Expr, model: &Model) -> u128 {
    match expr {
        Expr::Var(variable) => {
            model.domain(*variable).bounds().map_or(0, |(low, high)| high.abs_diff(low).into())
        }
        Expr::Sum(sum) => {
            let spans = sum.terms.iter().map(|(coefficient, term)| {
                span(term, model).saturating_mul(coefficient.unsigned_abs().into())
            });
            spans.fold(0, u128::saturating_add)
        }
        Expr::Compare(..) => 1,
        Expr::Call(_, operands) => {
            operands.iter().map(|operand| span(operand, model)).max().unwrap_or(0)
        }
        _ => 0,
    }
}
