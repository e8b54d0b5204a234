//! A constraint read among others, where its pattern may be remembered, is as it is when alone.

use proptest::collection::vec;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;
use votary_formats::Format;
use votary_model::{Expr, VarId};

/// Numbered names take another path than the rest; `x01` must not be taken for `x1`.
const ATOMS: &[&str] = &["x1", "x2", "x01", "x1_", "p", "q", "0", "1"];

fn stated(format: Format, text: &str) -> Vec<(Expr, Vec<VarId>)> {
    let instance = format.parse(text.as_bytes()).unwrap();
    let model = instance.model();
    let describe = |constraint| {
        (model.form(model.form_of(constraint)).expr().clone(), model.scope(constraint).to_vec())
    };
    model.constraints().map(describe).collect()
}

fn declarations(declare: impl Fn(&str, u8) -> String) -> String {
    ATOMS[..6].iter().map(|name| declare(name, if name.starts_with('x') { 5 } else { 1 })).collect()
}

fn xcsp3(constraints: &str) -> String {
    let variables = declarations(|name, high| format!("<var id='{name}'>0..{high}</var>"));
    format!(
        "<instance><variables>{variables}</variables><constraints>{constraints}</constraints></instance>"
    )
}

fn flatzinc(constraints: &str) -> String {
    let variables = declarations(|name, high| format!("var 0..{high}: {name};"));
    format!("{variables} array [1..2] of var int: pair = [x2, q]; {constraints} solve satisfy;")
}

fn minion(constraints: &str) -> String {
    let variables = declarations(|name, high| format!("DISCRETE {name} {{0..{high}}}\n"));
    format!(
        "MINION 3 **VARIABLES** {variables} ALIAS pair[2] = [x2, !q] **CONSTRAINTS** {constraints} **EOF**"
    )
}

fn assert_same_together(
    format: Format,
    file: impl Fn(&str) -> String,
    template: &str,
    rows: &[[&str; 2]],
) {
    let constraints: Vec<_> =
        rows.iter().map(|[a, b]| template.replace('A', a).replace('B', b)).collect();
    let alone: Vec<_> =
        constraints.iter().flat_map(|constraint| stated(format, &file(constraint))).collect();
    assert_eq!(stated(format, &file(&constraints.concat())), alone);
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn remembered_patterns_change_nothing(rows in vec([select(ATOMS), select(ATOMS)], 40)) {
        assert_same_together(Format::Xcsp3, xcsp3, "<intension>le(add(A,p),B)</intension>", &rows);
        for template in ["<intension>le(add(%0,p),%1)</intension>", "<allEqual reifiedBy='q'>%... x1</allEqual>"] {
            let group = |rows: &str| xcsp3(&format!("<group>{template}{rows}</group>"));
            assert_same_together(Format::Xcsp3, group, "<args>A B</args>", &rows);
        }
        for template in ["constraint int_lin_le([1,-1],[A,pair[2]],B);", "constraint array_var_int_element(A,pair,B);"] {
            assert_same_together(Format::FlatZinc, flatzinc, template, &rows);
        }
        assert_same_together(Format::Minion, minion, "sumgeq([A,pair,!p],B)\n", &rows);
    }
}

#[test]
fn distinct_names_are_distinct_variables() {
    let constraints = ATOMS[..6].iter().map(|name| format!("constraint int_ne({name}, 1);"));
    let scopes = stated(Format::FlatZinc, &flatzinc(&constraints.collect::<String>()));
    assert!(scopes.into_iter().map(|(_, scope)| scope).eq((0..6).map(|var| vec![VarId(var)])));
}
