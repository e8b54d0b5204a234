//! Constraints on tasks in time and boxes in space.

/// `tasks` are triples (start, duration, height).
pub fn peak_load(tasks: &[i64], changes: &mut Vec<(i64, i64)>) -> Option<i64> {
    changes.clear();
    for &[start, duration, height] in tasks.as_chunks().0 {
        if duration > 0 {
            changes
                .extend([(start, height), (start.checked_add(duration)?, height.checked_neg()?)]);
        }
    }
    // At one time the falls sort before the rises, so no load in between exceeds a real one.
    changes.sort_unstable();
    let (mut load, mut peak) = (0i64, 0);
    for (_, change) in changes {
        load = load.checked_add(*change)?;
        peak = peak.max(load);
    }
    Some(peak)
}

/// Each block is its presence, then an origin and a length per dimension.
pub fn no_overlap(blocks: &[i64], dimensions: usize, order: &mut Vec<(i64, i64)>) -> bool {
    let width = 1 + 2 * dimensions;
    let sides = |index: i64| blocks[index as usize * width..][1..width].as_chunks::<2>().0;
    let ends_by = |[origin, length]: [i64; 2], time| origin.saturating_add(length) <= time;
    let present = blocks.chunks_exact(width).zip(0..).filter(|(block, _)| block[0] != 0);
    order.clear();
    order.extend(present.filter_map(|(block, index)| Some((*block.get(1)?, index))));
    order.sort_unstable();
    order.iter().enumerate().all(|(at, &(_, index))| {
        let block = sides(index);
        let mut rivals = order[at + 1..].iter().take_while(|later| !ends_by(block[0], later.0));
        rivals.all(|&(_, rival)| {
            block.iter().zip(sides(rival)).any(|(&a, &b)| ends_by(a, b[0]) || ends_by(b, a[0]))
        })
    })
}
