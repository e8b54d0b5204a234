//! The kinds of constraint, told from the normal form and never from a format's own name.

use crate::{Expr, Op, Relation, Sum};

macro_rules! kinds {
    ($($(#[$doc:meta])* $kind:ident = $name:literal,)*) => {
        /// A kind of constraint.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub enum Kind {
            $($(#[$doc])* $kind,)*
        }

        impl Kind {
            /// Every kind, in the order of `kind as usize`.
            pub const ALL: &[Self] = &[$(Self::$kind,)*];

            /// Its name in lower case.
            pub fn name(self) -> &'static str {
                match self {
                    $(Self::$kind => $name,)*
                }
            }
        }
    };
}

kinds! {
    /// Always true or always false.
    Constant = "constant",
    /// A disjunction of Boolean variables and their negations.
    Clause = "clause",
    /// A variable, or the difference of two, against constants: `x ≠ y`, `x + 3 ≤ y`, `x ∈ S`.
    Comparison = "comparison",
    /// Any other weighted sum of variables against constants.
    Linear = "linear",
    /// A comparison with products, quotients, absolute values and the like.
    Arithmetic = "arithmetic",
    /// A constraint that Boolean variables stand for or switch on.
    Reified = "reified",
    /// Any other logical combination.
    Logic = "logic",
    /// Allowed or forbidden tuples.
    Table = "table",
    /// A regular language or a decision diagram.
    Automaton = "automaton",
    /// All different, with or without exceptions, of values or of rows.
    AllDifferent = "alldifferent",
    /// All equal.
    AllEqual = "allequal",
    /// A monotone sequence.
    Ordered = "ordered",
    /// Lexicographic order.
    Lex = "lex",
    /// Values that first occur in a given order.
    Precedence = "precedence",
    /// The number of occurrences of some values.
    Count = "count",
    /// The number of distinct values.
    NValues = "nvalues",
    /// The number of occurrences of each value.
    Cardinality = "cardinality",
    /// A minimum or maximum, or its position.
    Extremum = "extremum",
    /// An entry of a list at a variable index.
    Element = "element",
    /// Two views of one assignment, such as inverse permutations.
    Channel = "channel",
    /// A circuit or routes.
    Circuit = "circuit",
    /// Tasks that share a resource.
    Cumulative = "cumulative",
    /// Intervals or boxes that do not overlap.
    NoOverlap = "nooverlap",
    /// Bin packing or a knapsack.
    Packing = "packing",
    /// A constraint on set variables.
    Set = "set",
    /// A constraint whose scope is known, but not its meaning.
    Unknown = "unknown",
}

impl Kind {
    /// The kind of a condition in normal form with nothing unknown in it.
    pub(crate) fn of(condition: &Expr) -> Self {
        match condition {
            _ if condition.as_literal().is_some() => Self::Clause,
            Expr::Compare(relation, sum) => Self::of_sum(sum, *relation),
            Expr::Call(Op::Not | Op::Holds, operand) => Self::of(&operand[0]),
            Expr::Call(Op::Or, operands) => {
                match operands.iter().filter(|operand| operand.as_literal().is_none()).count() {
                    0 => Self::Clause,
                    1 => Self::Reified,
                    _ => Self::Logic,
                }
            }
            Expr::Call(Op::In, operands) => match &operands[0] {
                Expr::Sum(sum) => Self::of_sum(sum, Relation::AtMost),
                Expr::Call(op, _) => Self::of_op(*op),
                _ => Self::Comparison,
            },
            Expr::Call(op, _) => Self::of_op(*op),
            _ => Self::Constant,
        }
    }

    fn of_sum(sum: &Sum, relation: Relation) -> Self {
        let mut compound =
            sum.terms.iter().map(|term| &term.1).filter(|term| term.as_var().is_none());
        let equates_two = sum.terms.len() == 2 && relation != Relation::AtMost;
        match (compound.next(), compound.next()) {
            (None, _) => match sum.terms[..] {
                [_] | [(1, _), (-1, _)] => Self::Comparison,
                _ => Self::Linear,
            },
            (Some(term), None) if equates_two && term.is_condition() => Self::Reified,
            (Some(a), Some(b)) if equates_two && a.is_condition() && b.is_condition() => {
                Self::Logic
            }
            (Some(term @ Expr::Call(op, _)), None) if !term.is_condition() => Self::of_op(*op),
            _ => Self::Arithmetic,
        }
    }

    fn of_op(op: Op) -> Self {
        match op {
            Op::Global(kind) => kind,
            Op::Not | Op::And | Op::Or | Op::Xor | Op::Holds => Self::Logic,
            Op::Min | Op::Max => Self::Extremum,
            Op::InTable => Self::Table,
            Op::Accepts => Self::Automaton,
            Op::AllDifferent | Op::AllDifferentExcept | Op::DistinctRows => Self::AllDifferent,
            Op::AllEqual => Self::AllEqual,
            Op::Lex => Self::Lex,
            Op::Precedence => Self::Precedence,
            Op::Count => Self::Count,
            Op::NValues => Self::NValues,
            Op::Permutation => Self::Cardinality,
            Op::Loads => Self::Packing,
            Op::Element | Op::Position => Self::Element,
            Op::Inverse => Self::Channel,
            Op::CircuitLength | Op::ArcCircuit => Self::Circuit,
            Op::PeakLoad => Self::Cumulative,
            Op::NoOverlap => Self::NoOverlap,
            _ => Self::Arithmetic,
        }
    }
}
