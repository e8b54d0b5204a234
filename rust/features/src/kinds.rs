//! The share of the constraints that each kind has.

use votary_model::Kind;

use crate::summary::share;
use crate::{Group, Subject};

/// In the order of [`Kind::ALL`], and then the share of occurrences of variables in globals.
pub const GROUP: Group = Group {
    name: "kinds",
    requires: &[],
    attributes: &[
        "share_constant",
        "share_clause",
        "share_comparison",
        "share_linear",
        "share_arithmetic",
        "share_reified",
        "share_logic",
        "share_table",
        "share_automaton",
        "share_alldifferent",
        "share_allequal",
        "share_ordered",
        "share_lex",
        "share_precedence",
        "share_count",
        "share_nvalues",
        "share_cardinality",
        "share_extremum",
        "share_element",
        "share_channel",
        "share_circuit",
        "share_cumulative",
        "share_nooverlap",
        "share_packing",
        "share_set",
        "share_unknown",
        "global_occurrences",
    ],
    measure,
};

fn measure(subject: &Subject) -> Option<Vec<f64>> {
    let (mut counts, mut in_globals) = (vec![0; Kind::ALL.len()], 0);
    for (form, count) in subject.counted_forms() {
        counts[form.kind() as usize] += count;
        if form.kind() > Kind::Table {
            in_globals += count * form.arity();
        }
    }
    let shares = counts.into_iter().map(|count| share(count, subject.model.n_constraints()));
    Some(shares.chain([share(in_globals, subject.model.total_arity())]).collect())
}

#[test]
fn there_is_a_share_for_every_kind() {
    let expected: Vec<_> = Kind::ALL.iter().map(|kind| format!("share_{}", kind.name())).collect();
    assert_eq!(GROUP.names()[..GROUP.names().len() - 1], expected);
}
