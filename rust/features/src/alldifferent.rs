//! How much room the alldifferent constraints have, which decides what strong propagation gains.

use votary_model::{Domain, Expr, Op};

use crate::summary::{ratio, share, summary};
use crate::{Group, Subject};

pub const GROUP: Group = Group {
    name: "alldifferent",
    requires: &[],
    attributes: &[
        "alldifferent_*",
        "alldifferent_scope_*",
        "alldifferent_length",
        "alldifferent_permutations",
        "alldifferent_domain_fill",
        "alldifferent_coverage",
        "alldifferent_crossing",
    ],
    measure,
};

fn measure(subject: &Subject) -> Option<Vec<f64>> {
    let model = subject.model;
    let (mut room, mut lengths, mut fill) = (Vec::new(), Vec::new(), Vec::new());
    let (mut covered, mut occurrences) = (vec![false; model.n_variables()], 0);
    let is_alldifferent = |&constraint: &_| {
        let condition = model.form(model.form_of(constraint)).expr();
        matches!(condition, Expr::Call(Op::AllDifferent | Op::AllDifferentExcept, _))
    };
    for constraint in model.constraints().filter(is_alldifferent) {
        let scope = model.scope(constraint);
        let mut domains: Vec<_> = scope.iter().map(|&variable| model.domain_id(variable)).collect();
        let literals: u128 = scope.iter().map(|&v| u128::from(model.domain(v).size())).sum();
        domains.sort_unstable();
        domains.dedup();
        let intervals = domains.iter().flat_map(|id| model.domains()[id.index()].intervals());
        let values = Domain::from_intervals(intervals.copied()).size() as f64;
        room.push((ratio(values, scope.len() as f64), 1));
        fill.push((ratio(literals as f64, values * scope.len() as f64), 1));
        lengths.push((scope.len() as f64, 1));
        occurrences += scope.len();
        scope.iter().for_each(|variable| covered[variable.index()] = true);
    }
    let covered = covered.into_iter().filter(|&covered| covered).count();
    let permutations = share(room.iter().filter(|&&(room, _)| room == 1.0).count(), room.len());
    let lengths = summary(lengths);
    let mut values = summary(room).to_vec();
    values.extend(lengths.map(|length| ratio(length, model.n_variables() as f64)));
    values.extend([lengths[5], permutations, summary(fill)[5]]);
    values.extend([share(covered, model.n_variables()), share(occurrences, covered)]);
    Some(values)
}
