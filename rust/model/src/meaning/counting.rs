//! Constraints on how often values occur. They may reorder the slices that they are given.

pub fn count(items: &[i64], values: &mut [i64]) -> i64 {
    if let [value] = *values {
        return items.iter().filter(|&&item| item == value).count() as i64;
    }
    values.sort_unstable();
    items.iter().filter(|item| values.binary_search(item).is_ok()).count() as i64
}

pub fn n_values(items: &mut [i64], except: &mut [i64]) -> i64 {
    runs(items, except).count() as i64
}

pub fn all_different(items: &mut [i64], except: &mut [i64]) -> bool {
    // Drawn at random, a repeat mostly comes early, and is found without sorting everything.
    let mut prefix = 8;
    loop {
        let length = prefix.min(items.len());
        if runs(&mut items[..length], except).any(|run| run.len() > 1) {
            return false;
        }
        if length == items.len() {
            return true;
        }
        prefix *= 4;
    }
}

pub fn is_permutation(items: &mut [i64], others: &mut [i64]) -> bool {
    items.sort_unstable();
    others.sort_unstable();
    items == others
}

pub fn distinct_rows(cells: &[i64], except: &[i64], width: usize, order: &mut Vec<i64>) -> bool {
    let row = |index: &i64| &cells[*index as usize * width..][..width];
    order.clear();
    order.extend(0..cells.len().checked_div(width).unwrap_or(0) as i64);
    order.sort_unstable_by_key(row);
    order.windows(2).all(|pair| {
        row(&pair[0]) != row(&pair[1]) || except.chunks(width).any(|free| free == row(&pair[0]))
    })
}

/// `items` are pairs (value, weight), and `bins` triples (value, least load, greatest load).
pub fn loads_fit(
    items: &[i64],
    bins: &mut [i64],
    closed: bool,
    loads: &mut Vec<i64>,
) -> Option<bool> {
    let bins = bins.as_chunks_mut::<3>().0;
    bins.sort_unstable();
    let first_bin = |value| bins.partition_point(|bin| bin[0] < value);
    loads.clear();
    loads.resize(bins.len(), 0);
    for &[value, weight] in items.as_chunks().0 {
        let at = first_bin(value);
        if bins.get(at).is_some_and(|bin| bin[0] == value) {
            loads[at] = loads[at].checked_add(weight)?;
        } else if closed {
            return Some(false);
        }
    }
    Some(bins.iter().all(|&[value, low, high]| (low..=high).contains(&loads[first_bin(value)])))
}

/// The runs of equal items, apart from those in `except`.
fn runs<'a>(items: &'a mut [i64], except: &'a mut [i64]) -> impl Iterator<Item = &'a [i64]> {
    items.sort_unstable();
    except.sort_unstable();
    items.chunk_by(|a, b| a == b).filter(|run| except.binary_search(&run[0]).is_err())
}
