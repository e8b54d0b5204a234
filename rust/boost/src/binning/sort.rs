//! Sorting a column's sample, which is much of a short fit.

use crate::weighted::{key, value};

const DIGIT_BITS: u32 = 11;
const DIGITS: u32 = 3;

/// Fewer values are sorted faster by comparing them.
const LEAST_BY_DIGITS: usize = 1500;

/// Sorts numbers that are not NaN, as integers.
pub(super) fn sorted(values: Vec<f64>) -> Vec<f64> {
    let mut keys: Vec<i64> = values.into_iter().map(key).collect();
    if keys.len() < LEAST_BY_DIGITS {
        keys.sort_unstable();
    } else {
        sort_by_digits(&mut keys);
    }
    keys.into_iter().map(value).collect()
}

/// A radix sort of the leading bits in which the keys differ; it leaves few ties to be compared.
fn sort_by_digits(keys: &mut Vec<i64>) {
    let ends = |(low, high): (i64, i64), &key: &i64| (low.min(key), high.max(key));
    let (low, high) = keys.iter().fold((i64::MAX, i64::MIN), ends);
    let n_bits = u64::BITS - high.abs_diff(low).leading_zeros();
    let dropped = n_bits.saturating_sub(DIGITS * DIGIT_BITS);
    let leading = |key: i64| key.wrapping_sub(low) as u64 >> dropped;
    let digit = |key, place| (leading(key) >> (place * DIGIT_BITS)) as usize % (1 << DIGIT_BITS);
    let mut counts = [[0u32; 1 << DIGIT_BITS]; DIGITS as usize];
    for &key in keys.iter() {
        (0..DIGITS).for_each(|place| counts[place as usize][digit(key, place)] += 1);
    }
    let mut spare = vec![0; keys.len()];
    for (place, starts) in (0..DIGITS).zip(&mut counts) {
        if starts[digit(low, place)] as usize == keys.len() {
            continue;
        }
        starts.iter_mut().fold(0, |before, start| before + std::mem::replace(start, before));
        for &key in keys.iter() {
            let start = &mut starts[digit(key, place)];
            spare[*start as usize] = key;
            *start += 1;
        }
        std::mem::swap(keys, &mut spare);
    }
    if !keys.is_sorted() {
        let ties = keys.chunk_by_mut(|&first, &second| leading(first) == leading(second));
        ties.filter(|tied| tied.len() > 1).for_each(<[i64]>::sort_unstable);
    }
}

#[cfg(test)]
mod tests {
    use crate::random::Random;

    #[test]
    fn values_of_any_spread_come_out_as_comparison_orders_them() {
        let shapes: [fn(f64) -> f64; 5] =
            [|x| x, |x| 1.0 / (x * 9.0).round(), |x| 1e9 + x * 1e-3, |x| (x * 1e3).exp(), |_| 2.0];
        for shape in shapes {
            let mut random = Random::new(1);
            let mut values = Vec::from_iter((0..20_000).map(|_| shape(random.unit() - 0.5)));
            let found = super::sorted(values.clone());
            values.sort_by(f64::total_cmp);
            assert_eq!(found, values);
        }
    }
}
