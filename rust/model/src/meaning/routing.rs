//! Constraints on variables that point at one another.

fn follow(pointers: &[i64], node: i64) -> Option<i64> {
    pointers.get(usize::try_from(node).ok()?).copied()
}

pub fn is_inverse(forward: &[i64], backward: &[i64]) -> bool {
    (0..).zip(forward).all(|(node, &target)| follow(backward, target) == Some(node))
}

pub fn circuit_length(successors: &[i64]) -> i64 {
    let mut visited = (0..).zip(successors).filter(|&(node, &next)| node != next);
    let Some((start, &second)) = visited.next() else { return 0 };
    let length = 1 + visited.count();
    let tour = std::iter::successors(Some(second), |&node| follow(successors, node));
    let steps_back = tour.take(length).position(|node| node == start);
    if steps_back == Some(length - 1) { length as i64 } else { -1 }
}

/// `arcs` are triples (tail, head, chosen).
pub fn arc_circuit(
    arcs: &[i64],
    depot: bool,
    chosen: &mut Vec<(i64, i64)>,
    heads: &mut Vec<i64>,
) -> bool {
    let arcs = arcs.as_chunks::<3>().0;
    chosen.clear();
    chosen.extend(arcs.iter().filter(|arc| arc[2] != 0).map(|arc| (arc[0], arc[1])));
    chosen.sort_unstable();
    heads.clear();
    heads.extend(chosen.iter().map(|arc| arc.1));
    heads.sort_unstable();
    let is_depot = |node| depot && node == 0;
    let next = |node| Some(chosen[chosen.binary_search_by_key(&node, |arc| arc.0).ok()?].1);
    let each_node_once = chosen.iter().map(|arc| arc.0).eq(heads.iter().copied())
        && heads.windows(2).all(|pair| pair[0] != pair[1] || is_depot(pair[0]))
        && arcs
            .iter()
            .flat_map(|arc| &arc[..2])
            .all(|&node| is_depot(node) || next(node).is_some());
    if !each_node_once {
        return false;
    }
    let moves = || chosen.iter().filter(|(tail, head)| tail != head);
    let start = if depot { 0 } else { moves().next().map_or(0, |arc| arc.0) };
    let tour =
        |second| std::iter::successors(Some(second), |&node| next(node).filter(|_| node != start));
    let toured: usize = moves().filter(|arc| arc.0 == start).map(|arc| tour(arc.1).count()).sum();
    toured == moves().count()
}
