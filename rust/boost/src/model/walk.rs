//! Following rows from the root to a leaf, several walks at a time.

use crate::tree::{BinSet, Rule, Tree};

/// Walks in flight. Each step waits for memory, so a lone walk leaves the CPU idle.
const ABREAST: usize = 8;

#[derive(Clone, Copy, Debug)]
struct Node {
    /// The left child, with the right one after it. A leaf leads back to itself.
    left: u32,
    column: u32,
    /// The number of a leaf, or of a split's set.
    index: u32,
    shift: u8,
    limit: u8,
    has_set: bool,
}

#[derive(Clone, Debug)]
pub(super) struct Walker {
    nodes: Vec<Node>,
    roots: Vec<u32>,
    sets: Vec<BinSet>,
}

impl Walker {
    pub fn new(trees: &[Tree]) -> Self {
        let n_nodes = trees.iter().map(|tree| 2 * tree.n_leaves() - 1).sum();
        let (mut nodes, mut sets) = (Vec::with_capacity(n_nodes), Vec::new());
        let push_leaf = |nodes: &mut Vec<Node>, index| {
            let left = nodes.len() as u32;
            nodes.push(Node { left, column: 0, index, shift: 0, limit: u8::MAX, has_set: false });
            left
        };
        let (mut roots, mut node_of_leaf) = (Vec::new(), Vec::new());
        for tree in trees {
            roots.push(push_leaf(&mut nodes, 0));
            node_of_leaf.clear();
            node_of_leaf.extend(roots.last());
            for (split, new_leaf) in tree.splits.iter().zip(1..) {
                let left = push_leaf(&mut nodes, split.leaf);
                node_of_leaf.push(push_leaf(&mut nodes, new_leaf));
                let parent = std::mem::replace(&mut node_of_leaf[split.leaf as usize], left);
                let node = &mut nodes[parent as usize];
                (node.left, node.column) = (left, split.column);
                match &split.rule {
                    &Rule::Above { cut, missing_left } => {
                        (node.shift, node.limit) = Rule::comparison(cut, missing_left);
                    }
                    Rule::Among(set) => {
                        (node.index, node.has_set) = (sets.len() as u32, true);
                        sets.push(**set);
                    }
                }
            }
        }
        Self { nodes, roots, sets }
    }

    /// Walk `i` of `count` goes down `tree(i)`, reads `bin(i, column)`, and ends with
    /// `arrive(i, leaf)`. They arrive in order.
    #[inline(always)]
    pub fn walk(
        &self,
        count: usize,
        tree: impl Fn(usize) -> usize,
        bin: impl Fn(usize, usize) -> u8,
        mut arrive: impl FnMut(usize, usize),
    ) {
        for first in (0..count).step_by(ABREAST) {
            let walks: [usize; ABREAST] = std::array::from_fn(|lane| (first + lane).min(count - 1));
            let mut places = walks.map(|walk| self.roots[tree(walk)]);
            let mut moved = 1;
            while moved != 0 {
                moved = 0;
                for (place, &walk) in places.iter_mut().zip(&walks) {
                    let node = &self.nodes[*place as usize];
                    let bin = bin(walk, node.column as usize);
                    let goes_right = if node.has_set {
                        self.sets[node.index as usize].contains(bin)
                    } else {
                        bin.wrapping_add(node.shift) > node.limit
                    };
                    moved |= node.left ^ *place;
                    *place = node.left + u32::from(goes_right);
                }
            }
            for (walk, place) in (first..count).zip(places) {
                arrive(walk, self.nodes[place as usize].index as usize);
            }
        }
    }
}
