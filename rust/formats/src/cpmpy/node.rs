//! A CPMpy expression, copied out of Python.

use super::{Bounds, Declined, Result};

macro_rules! operators {
    ($($operator:ident = $($name:literal)|+,)*) => {
        /// The operators and global constraints that the writer knows.
        #[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
        #[allow(missing_docs)]
        pub enum Operator {
            $($operator,)*
            Other,
        }

        impl Operator {
            /// The operator of an expression with this `name`.
            pub fn named(name: &str) -> Self {
                match name {
                    $($($name)|+ => Self::$operator,)*
                    _ => Self::Other,
                }
            }
        }
    };
}

operators! {
    Eq = "==", Ne = "!=", Le = "<=", Lt = "<", Ge = ">=", Gt = ">",
    And = "and", Or = "or", Implies = "->", Not = "not", Xor = "xor", If = "ite", In = "indomain",
    Sum = "sum", WeightedSum = "wsum", Sub = "sub", Neg = "-",
    Mul = "mul", Div = "div", Mod = "mod", Pow = "pow", Abs = "abs", Min = "min", Max = "max",
    Element = "element", Count = "count", Among = "among",
    NValues = "nvalue", NValuesExcept = "nvalue_except",
    AllDifferent = "alldifferent",
    AllDifferentExcept = "alldifferent_except_n" | "alldifferent_except_0",
    AllEqual = "allequal", Circuit = "circuit", Inverse = "inverse", Precedence = "precedence",
    Table = "table" | "short_table", NegativeTable = "negative_table", Regular = "regular",
    Cumulative = "cumulative", NoOverlap = "no_overlap", Cardinality = "gcc",
    Increasing = "increasing", StrictlyIncreasing = "strictly_increasing",
    Decreasing = "decreasing", StrictlyDecreasing = "strictly_decreasing",
    LexLess = "lex_less" | "lex_chain_less", LexAtMost = "lex_lesseq" | "lex_chain_lesseq",
}

/// An expression or one of its arguments.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Node {
    /// An integer or a truth value.
    Int(i64),
    /// A variable, by the number that the writer gave it.
    Var(u32),
    /// An expression and its `args`. [`Operator::Cardinality`] has `closed` after them.
    Call(Operator, Vec<Node>),
    /// A list, tuple or array.
    List(Vec<Node>),
    /// Any other object as text, such as a state's name or a table's `*`.
    Text(Box<str>),
}

impl Node {
    pub(super) fn list(&self) -> Result<&[Self]> {
        if let Self::List(items) = self { Ok(items) } else { Err(Declined) }
    }

    pub(super) fn int(&self) -> Result<i64> {
        if let Self::Int(value) = self { Ok(*value) } else { Err(Declined) }
    }

    pub(super) fn for_each_variable(&self, visit: &mut impl FnMut(u32)) {
        match self {
            Self::Var(variable) => visit(*variable),
            Self::Call(_, parts) | Self::List(parts) => {
                parts.iter().for_each(|part| part.for_each_variable(visit));
            }
            _ => {}
        }
    }

    /// Adds `factor` times this to a list of terms and a constant, opening all sums.
    pub(super) fn linearise<'a>(
        &'a self,
        factor: i64,
        sum: &mut (Vec<(i64, &'a Self)>, i64),
    ) -> Result {
        let times = |other: i64| factor.checked_mul(other).ok_or(Declined);
        let Self::Call(operator, parts) = self else {
            match self {
                Self::Int(value) => sum.1 = sum.1.checked_add(times(*value)?).ok_or(Declined)?,
                _ => sum.0.push((factor, self)),
            }
            return Ok(());
        };
        match (operator, parts.as_slice()) {
            (Operator::Sum, _) => parts.iter().try_for_each(|part| part.linearise(factor, sum))?,
            (Operator::WeightedSum, [weights, items]) => {
                for (weight, item) in weights.list()?.iter().zip(items.list()?) {
                    item.linearise(times(weight.int()?)?, sum)?;
                }
            }
            (Operator::Sub, [first, second]) => {
                first.linearise(factor, sum)?;
                second.linearise(times(-1)?, sum)?;
            }
            (Operator::Neg, [item]) => item.linearise(times(-1)?, sum)?,
            (Operator::Mul, [Self::Int(weight), item] | [item, Self::Int(weight)]) => {
                item.linearise(times(*weight)?, sum)?;
            }
            _ => sum.0.push((factor, self)),
        }
        Ok(())
    }

    /// Bounds on its value, given those of the variables.
    pub(super) fn bounds(&self, variables: &[Bounds]) -> Result<Bounds> {
        use Operator::*;
        let (operator, parts) = match self {
            Self::Int(value) => return Ok((*value, *value)),
            Self::Var(variable) => return Ok(variables[*variable as usize]),
            Self::Call(operator, parts) => (*operator, parts.as_slice()),
            _ => return Err(Declined),
        };
        let of = |part: &Self| part.bounds(variables);
        let over = |items: &[Self], merge: fn(Bounds, Bounds) -> Bounds| {
            let (first, rest) = items.split_first().ok_or(Declined)?;
            rest.iter().try_fold(of(first)?, |bounds, item| Ok(merge(bounds, of(item)?)))
        };
        let reach = |(low, high): Bounds| high.max(low.saturating_neg());
        let bounds = match (operator, parts) {
            (Sum | WeightedSum | Sub | Neg, _) => {
                let mut sum = (Vec::new(), 0);
                self.linearise(1, &mut sum)?;
                sum.0.into_iter().try_fold((sum.1, sum.1), |(low, high), (factor, term)| {
                    let (least, most) = product(of(term)?, (factor, factor));
                    within_range((low + least, high + most))
                })?
            }
            (Mul, _) => over(parts, product)?,
            (Min, _) => over(parts, |a, b| (a.0.min(b.0), a.1.min(b.1)))?,
            (Max, _) => over(parts, |a, b| (a.0.max(b.0), a.1.max(b.1)))?,
            (Element, [items, _]) => over(items.list()?, |a, b| (a.0.min(b.0), a.1.max(b.1)))?,
            (Abs, [item]) => (0, reach(of(item)?)),
            (Div | Mod, [dividend, divisor]) => {
                let (dividend, divisor) = (of(dividend)?, of(divisor)?);
                let most =
                    reach(dividend).min(if operator == Mod { reach(divisor) } else { i64::MAX });
                (if dividend.0 >= 0 && divisor.0 >= 0 { 0 } else { -most }, most)
            }
            (Pow, [base, exponent]) => {
                let (base, exponent) =
                    (of(base)?, u32::try_from(exponent.int()?).or(Err(Declined))?);
                let most = reach(base).saturating_pow(exponent);
                (if base.0 >= 0 || exponent % 2 == 0 { 0 } else { -most }, most)
            }
            (Count | Among | NValuesExcept, [items, _]) => (0, items.list()?.len() as i64),
            (NValues, _) => (1, parts.len() as i64),
            _ => (0, 1),
        };
        within_range(bounds)
    }
}

/// Sums of two values within this stay within 64 bits.
const RANGE: i64 = 1 << 61;

fn within_range((low, high): Bounds) -> Result<Bounds> {
    if -RANGE < low && high < RANGE { Ok((low, high)) } else { Err(Declined) }
}

fn product(a: Bounds, b: Bounds) -> Bounds {
    let ends = [(a.0, b.0), (a.0, b.1), (a.1, b.0), (a.1, b.1)];
    let ends = ends.map(|(a, b)| a.saturating_mul(b).clamp(-2 * RANGE, 2 * RANGE));
    (ends.into_iter().fold(i64::MAX, i64::min), ends.into_iter().fold(i64::MIN, i64::max))
}
