//! The integer operations that the standard library lacks.

/// The product, undefined only if a factor is or the whole overflows, in whatever order.
pub fn product(mut factors: impl Iterator<Item = Option<i64>>) -> Option<i64> {
    let product =
        factors.try_fold(1i128, |product, factor| Some(product.saturating_mul(factor?.into())));
    product?.try_into().ok()
}

/// The quotient rounded down, and the remainder.
pub fn floor_divide(dividend: i64, divisor: i64) -> Option<(i64, i64)> {
    let (quotient, remainder) = (dividend.checked_div(divisor)?, dividend % divisor);
    let rounded_up = remainder != 0 && (remainder < 0) != (divisor < 0);
    Some(if rounded_up { (quotient - 1, remainder + divisor) } else { (quotient, remainder) })
}

pub fn power(base: i64, exponent: i64) -> Option<i64> {
    match base {
        1 | -1 => Some(if exponent % 2 == 0 { 1 } else { base }),
        0 => (exponent >= 0).then_some((exponent == 0).into()),
        _ if exponent < 0 => Some(0),
        _ => base.checked_pow(exponent.try_into().ok()?),
    }
}
