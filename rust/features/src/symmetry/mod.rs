//! The variables that colour refinement cannot tell apart.
//!
//! The graph joins each constraint to its variables. Variables start coloured by their domains,
//! constraints by their forms, and edges by the variable's role in the form.

mod partition;

use crate::lists::Lists;
use crate::summary::{pairs, ratio, share};
use crate::{Group, Subject};
use partition::Partition;

pub const GROUP: Group = Group {
    name: "symmetry",
    requires: &[],
    attributes: &["symmetric_variables", "variable_classes"],
    measure,
};

fn measure(subject: &Subject) -> Option<Vec<f64>> {
    let model = subject.model;
    let mut roles = Lists::with_capacity(model.forms().len(), 0);
    let mut colours = Vec::with_capacity(model.forms().len());
    for form in model.forms() {
        // Only roles within one form are compared, so half of the hash is plenty.
        roles.push(form.roles().into_iter().map(|role| (role >> 32) as u32));
        colours.push(form.fingerprint());
    }
    let mut to_variables = Lists::with_capacity(model.n_constraints(), model.total_arity());
    for constraint in model.constraints() {
        let variables = model.scope(constraint).iter().map(|variable| variable.0);
        to_variables.push(variables.zip(roles[model.form_of(constraint).index()].iter().copied()));
    }
    let reversed = to_variables.iter().zip(0..).flat_map(|(edges, constraint)| {
        edges.iter().map(move |&(variable, role)| (variable as usize, (constraint, role)))
    });
    let to_constraints = Lists::grouped(model.n_variables(), reversed);

    let mut variables = Partition::new(model.variables().map(|v| model.domain_id(v).0.into()));
    let mut constraints =
        Partition::new(model.constraints().map(|c| colours[model.form_of(c).index()]));
    while !variables.is_discrete() && (variables.has_news() || constraints.has_news()) {
        constraints.refine(&mut variables, &to_variables);
        if !variables.is_discrete() {
            variables.refine(&mut constraints, &to_constraints);
        }
    }
    let n = model.n_variables();
    let symmetric: u64 = variables.sizes().map(pairs).sum();
    Some(vec![ratio(symmetric as f64, pairs(n) as f64), share(variables.sizes().count(), n)])
}
