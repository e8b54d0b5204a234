//! The operators of XCSP's functional notation, such as `eq(add(x,1),y)`.

use votary_model::{Domain, Expr, Op};

use crate::error::{Result, fault};

pub(crate) type Relate = fn(Expr, Expr) -> Expr;

/// The comparison with this name.
pub(crate) fn relation(name: &str) -> Option<Relate> {
    Some(match name {
        "eq" => Expr::equals,
        "ne" => Expr::differs,
        "le" => Expr::at_most,
        "lt" => Expr::less,
        "ge" => Expr::at_least,
        "gt" => Expr::greater,
        _ => return None,
    })
}

/// Whether `expr` stands for a set of values, which only `in` and `notin` take.
pub(crate) fn is_set(expr: &Expr) -> bool {
    matches!(expr, Expr::Set(_) | Expr::Call(Op::Bag, _))
}

/// The set of `members`, which need not be constants.
pub(crate) fn set(members: Vec<Expr>) -> Expr {
    match members.iter().map(Expr::as_const).collect::<Option<Vec<_>>>() {
        Some(values) => Expr::Set(Domain::from_values(values).into()),
        None => Expr::call(Op::Bag, members),
    }
}

/// The operator `name` applied to `operands`; one that is not known keeps its variables.
pub(crate) fn apply(name: &str, mut operands: Vec<Expr>) -> Result<Expr> {
    let takes_set = |at| at == 1 && matches!(name, "in" | "notin");
    if operands.iter().enumerate().any(|(at, operand)| is_set(operand) && !takes_set(at)) {
        return Err(fault!("{name} cannot take a set"));
    }
    let count = operands.len();
    let miscounted = || fault!("{name} cannot take {count} operands");
    let op = match (name, count) {
        ("set", _) => return Ok(set(operands)),
        ("add", _) => return Ok(Expr::sum(operands)),
        ("iff", 3..) => {
            return Ok(Expr::call(Op::AllEqual, operands.into_iter().map(|operand| !operand)));
        }
        ("eq", 3..) => Op::AllEqual,
        ("ne", 3..) | ("allDifferent", _) => Op::AllDifferent,
        ("mul", _) => Op::Mul,
        ("and", _) => Op::And,
        ("or", _) => Op::Or,
        ("xor", _) => Op::Xor,
        ("min", 1..) => Op::Min,
        ("max", 1..) => Op::Max,
        ("abs", 1) => Op::Abs,
        ("not", 1) => Op::Not,
        ("div", 2) => Op::Div,
        ("mod", 2) => Op::Mod,
        ("pow", 2) => Op::Pow,
        ("if", 3) => Op::If,
        ("neg", 1) => return Ok(-operands.remove(0)),
        ("sqr", 1) => return Ok(Expr::call(Op::Pow, [operands.remove(0), 2.into()])),
        ("min" | "max" | "abs" | "not" | "div" | "mod" | "pow" | "if" | "neg" | "sqr", _) => {
            return Err(miscounted());
        }
        _ => {
            let Some(combine) = binary(name) else { return Ok(Expr::unknown(name, operands)) };
            let [first, second] = operands.try_into().map_err(|_| miscounted())?;
            return Ok(combine(first, second));
        }
    };
    Ok(Expr::call(op, operands))
}

fn binary(name: &str) -> Option<Relate> {
    Some(match name {
        "sub" => |a, b| a - b,
        "dist" => |a, b| Expr::call(Op::Abs, [a - b]),
        "imp" => Expr::implies,
        "iff" => Expr::iff,
        "in" => membership,
        "notin" => |item, set| !membership(item, set),
        _ => return relation(name),
    })
}

fn membership(item: Expr, set: Expr) -> Expr {
    match set {
        Expr::Set(set) => item.is_in(set),
        Expr::Call(Op::Bag, members) => Expr::count(members.into(), vec![item]).greater(0.into()),
        value => item.equals(value),
    }
}
