//! The mean edge density among a vertex's neighbours.

use super::Graph;
use crate::bits::Set;
use crate::cpu::tuned;
use crate::parallel::map_blocks;
use crate::random::Random;
use crate::summary::ratio;
use crate::{Group, Subject};

pub const GROUP: Group = Group {
    name: "clustering",
    requires: &["graph"],
    attributes: &["clustering_coefficient"],
    measure,
};

/// The word operations that the exact count may take.
const BUDGET: usize = 6_000_000;
/// The standard error is at most 0.0025, a quarter of the promised 0.01.
const SAMPLES: usize = 40_000;
/// Shares are summed as integers in units of 2^-90, so that their order changes no bit.
const ONE: u128 = 1 << 90;

fn measure(subject: &Subject) -> Option<Vec<f64>> {
    let graph = subject.graph()?;
    let words = graph.degrees.len().div_ceil(64);
    // An edge costs the words of its end of lower degree: at most the average over its two ends.
    let doubled = graph.degrees.iter().map(|&degree| degree as usize * words.min(degree as usize));
    let affordable = doubled.fold(0, usize::saturating_add) <= 2 * BUDGET;
    Some(vec![if affordable { exact(graph) } else { sampled(graph, subject.seed) }])
}

/// Counts the triangles on each edge once, and credits them to both its ends.
fn exact(graph: &Graph) -> f64 {
    let (n, degrees) = (graph.degrees.len(), &graph.degrees);
    let shares: Vec<u128> = (0..=degrees.iter().max().map_or(0, |&most| u128::from(most)))
        .map(|degree| if degree < 2 { 0 } else { ONE / (degree * (degree - 1)) })
        .collect();
    let fresh = || vec![0u64; n.div_ceil(64)];
    let sums = map_blocks(n, 512, fresh, |marked, vertices| {
        tuned(
            #[inline(always)]
            || {
                let mut sum = 0;
                for vertex in vertices {
                    let degree = degrees[vertex];
                    graph.for_each_word(vertex, |word| marked[word.index as usize] |= word.bits);
                    for word in graph.around(vertex).into_iter().flatten() {
                        for other in word.members_in(!0) {
                            if (degrees[other], other) < (degree, vertex) {
                                let [shared, own] = graph.around(other);
                                let triangles = shared.count_in(marked) + own.count_in(marked) - 2;
                                let share =
                                    shares[degree as usize] + shares[degrees[other] as usize];
                                sum += triangles as u128 * share;
                            }
                        }
                    }
                    graph.for_each_word(vertex, |word| marked[word.index as usize] = 0);
                }
                sum
            },
        )
    });
    ratio(sums.iter().sum::<u128>() as f64 / ONE as f64, n as f64)
}

/// The share of random pairs of neighbours that are joined, over vertices taken evenly.
fn sampled(graph: &Graph, seed: u64) -> f64 {
    let block = |(): &mut (), samples: std::ops::Range<usize>| {
        let mut random = Random::new(seed, samples.start as u64);
        tuned(
            #[inline(always)]
            || {
                let mut joined = 0;
                for sample in samples {
                    let vertex = random.in_stratum(sample, SAMPLES, graph.degrees.len());
                    joined += usize::from(joins_random_neighbours(graph, vertex, &mut random));
                }
                joined
            },
        )
    };
    map_blocks(SAMPLES, 2048, || (), block).iter().sum::<usize>() as f64 / SAMPLES as f64
}

#[inline(always)]
fn joins_random_neighbours(graph: &Graph, vertex: usize, random: &mut Random) -> bool {
    let degree = u64::from(graph.degrees[vertex]);
    if degree < 2 {
        return false;
    }
    let [shared, own] = graph.around(vertex);
    let n_shared = shared.size();
    loop {
        let mut ends = [0; 2];
        for end in &mut ends {
            let rank = random.below(degree + 1) as usize;
            *end = if rank < n_shared { shared.select(rank) } else { own.select(rank - n_shared) };
        }
        if ends[0] != ends[1] && !ends.contains(&vertex) {
            let [shared, own] = graph.around(ends[0]);
            return shared.has(ends[1]) || own.has(ends[1]);
        }
    }
}
