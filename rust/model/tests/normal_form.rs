//! The normal form keeps a constraint's meaning, and is the same for equal constraints.

use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use votary_model::{Builder, Domain, Expr, Kind, Model, Op, Scratch, VarId, View};

/// Variables 0 to 2 are Boolean.
const DOMAINS: [(i64, i64); 5] = [(0, 1), (0, 1), (0, 1), (-2, 2), (0, 3)];

fn var(index: u32) -> Expr {
    Expr::Var(VarId(index))
}

fn model_of(conditions: impl IntoIterator<Item = Expr>) -> Model {
    let mut builder = Builder::new();
    for (low, high) in DOMAINS {
        let domain = builder.domain(Domain::range(low, high));
        builder.variable("v", domain).unwrap();
    }
    for condition in conditions {
        builder.add(condition).unwrap();
    }
    builder.finish()
}

fn assignments() -> Vec<Vec<i64>> {
    DOMAINS.iter().fold(vec![vec![]], |rows, &(low, high)| {
        let extend = |row: &Vec<i64>| {
            (low..=high).map(|value| [row, &[value][..]].concat()).collect::<Vec<_>>()
        };
        rows.iter().flat_map(extend).collect()
    })
}

fn expressions() -> impl Strategy<Value = Expr> {
    let leaf = prop_oneof![3 => (0..5u32).prop_map(var), 1 => (-3..4i64).prop_map(Expr::Const)];
    leaf.prop_recursive(4, 20, 3, |inner| {
        use Op::*;
        let relations = [Expr::equals, Expr::differs, Expr::at_most, Expr::less, Expr::implies, Expr::iff];
        let pair = || [inner.clone(), inner.clone()];
        let pick = |ops: &'static [Op]| prop::sample::select(ops);
        prop_oneof![
            4 => (prop::sample::select(relations.to_vec()), pair()).prop_map(|(relate, [a, b])| relate(a, b)),
            3 => prop::collection::vec((-4..5i64, inner.clone()), 0..4).prop_map(Expr::weighted_sum),
            2 => (pick(&[Not, Not, Abs, Holds]), inner.clone()).prop_map(|(op, a)| Expr::call(op, [a])),
            1 => (pick(&[Div, Mod, FloorDiv, FloorMod]), pair()).prop_map(|(op, pair)| Expr::call(op, pair)),
            3 => (pick(&[And, Or, Xor, Mul, Min, Max, AllEqual, AllDifferent]), prop::collection::vec(inner.clone(), 1..4))
                .prop_map(|(op, operands)| Expr::call(op, operands)),
            1 => (inner.clone(), pair()).prop_map(|(test, [a, b])| Expr::call(If, [test, a, b])),
            1 => (inner.clone(), pair()).prop_map(|(index, items)| Expr::element(items.into(), index)),
            1 => (inner.clone(), prop::collection::vec(-2..3i64, 0..3), any::<bool>()).prop_map(|(item, values, outside)| {
                let set = Domain::from_values(values);
                item.is_in(if outside { set.complement() } else { set })
            }),
        ]
    })
}

fn holds(view: &View, tuple: &[i64]) -> bool {
    let value = |expr: &Expr| expr.evaluate(tuple, &mut Scratch::default());
    match view {
        View::Clause(literals) => literals.iter().any(|&(at, truth)| (tuple[at] == 1) == truth),
        View::Linear { terms, allowed } => {
            allowed.contains(terms.iter().map(|&(factor, at)| factor * tuple[at]).sum())
        }
        View::AllDifferent { items, .. } => {
            let values = items.iter().map(value).collect::<Option<Vec<_>>>();
            values.is_some_and(|values| Domain::from_values(values).size() == items.len() as u64)
        }
        View::Other(condition) => value(condition) == Some(1),
        View::Table { .. } => unreachable!("no table is generated"),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 3000, rng_seed: RngSeed::Fixed(0), failure_persistence: None, ..Default::default() })]

    #[test]
    fn a_form_and_its_views_allow_what_the_expression_does(condition in expressions()) {
        let model = model_of([condition.clone()]);
        let (form, scope) = (&model.forms()[0], model.scope(model.constraints().next().unwrap()));
        let mut mentioned = std::collections::BTreeSet::new();
        condition.walk(&mut |part| mentioned.extend(part.as_var()));
        prop_assert!(mentioned.len() == scope.len() && scope.iter().all(|var| mentioned.contains(var)));

        let (views, scratch) = (form.views(), &mut Scratch::default());
        for values in assignments() {
            let expected = condition.evaluate(&values, scratch).is_some_and(|value| value != 0);
            let tuple: Vec<_> = scope.iter().map(|var| values[var.index()]).collect();
            prop_assert_eq!(form.allows(&tuple, scratch), expected, "{:?} at {:?}", form, values);
            prop_assert_eq!(views.iter().all(|view| holds(view, &tuple)), expected);
        }
    }
}

#[test]
fn equal_constraints_share_a_form() {
    let ([p, q, r, x, y], number) = ([0, 1, 2, 3, 4].map(|index| move || var(index)), Expr::Const);
    let groups = [
        (
            Kind::Comparison,
            vec![
                x().differs(y()),
                !y().equals(x()),
                (x() * number(2) - y() - y()).differs(number(0)),
            ],
        ),
        (Kind::Comparison, vec![x().less(y()), (x() + number(1)).at_most(y()), !x().at_least(y())]),
        (
            Kind::Linear,
            vec![
                (x() + y()).equals(number(3)),
                (number(3) - y()).equals(x()),
                (y() + x()).is_in(Domain::range(3, 3)),
            ],
        ),
        (
            Kind::Clause,
            vec![
                Expr::call(Op::Or, [p(), !q(), r()]),
                (p() - q() + r()).at_least(number(0)),
                Expr::call(Op::And, [q(), p().equals(number(0))]).implies(r()),
            ],
        ),
        (Kind::Reified, vec![p().iff(x().less(y())), x().less(y()).equals(p())]),
    ];
    for (kind, conditions) in groups {
        let model = model_of(conditions);
        assert_eq!(model.forms().iter().map(|form| form.kind()).collect::<Vec<_>>(), [kind]);
    }
}

#[test]
fn positions_share_a_role_only_if_they_can_be_exchanged() {
    let distinct_roles = |condition| {
        let roles = model_of([condition]).forms()[0].roles();
        Domain::from_values(roles.into_iter().map(|role| role as i64)).size()
    };
    let [p, x, y] = [0, 3, 4].map(|index| move || var(index));
    assert_eq!(distinct_roles(x().differs(y())), 1);
    assert_eq!(distinct_roles(x().less(y())), 2);
    assert_eq!(distinct_roles((x() + 1.into()).differs(y())), 2);
    assert_eq!(distinct_roles(Expr::call(Op::Abs, [x() - y()]).equals(p())), 2);
    assert_eq!(distinct_roles(Expr::all_different(vec![p(), x(), y()], vec![])), 1);
    assert_eq!(distinct_roles(Expr::increasing(&[p(), x(), y()], true)), 3);
}
