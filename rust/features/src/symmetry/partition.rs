//! A partition that is refined in time proportional to the nodes touched.

use crate::lists::Lists;
use crate::random::mix;

/// An edge to a node of the other side, and the role that the variable has in the constraint.
pub type Edge = (u32, u32);

const ALONE: u32 = u32::MAX;

/// A range of `Partition::nodes`, whose last `touched` nodes await a split.
#[derive(Clone, Copy)]
struct Class {
    start: u32,
    end: u32,
    touched: u32,
}

#[derive(Clone, Copy)]
struct Place {
    /// [`ALONE`] once the class has only this node, which saves looking the class up.
    class: u32,
    position: u32,
}

/// The classes of one side of a bipartite graph.
pub struct Partition {
    /// Each node, after the sum of what it has been told since its class was last split.
    nodes: Vec<(u64, u32)>,
    places: Vec<Place>,
    classes: Vec<Class>,
    touched: Vec<u32>,
    /// The classes that the other side has yet to be told of.
    news: Vec<u32>,
}

impl Partition {
    /// Nodes of equal colour start in one class.
    pub fn new(colours: impl Iterator<Item = u64>) -> Self {
        let nodes: Vec<_> = colours.zip(0..).collect();
        let count = nodes.len() as u32;
        let mut partition = Self {
            places: (0..count).map(|position| Place { class: 0, position }).collect(),
            classes: vec![Class { start: 0, end: count, touched: count }],
            touched: vec![0],
            news: Vec::new(),
            nodes,
        };
        partition.split_touched();
        partition.news.push(0);
        partition
    }

    pub fn sizes(&self) -> impl Iterator<Item = usize> {
        self.classes.iter().map(|class| (class.end - class.start) as usize)
    }

    pub fn is_discrete(&self) -> bool {
        self.classes.len() >= self.nodes.len()
    }

    pub fn has_news(&self) -> bool {
        !self.news.is_empty()
    }

    /// Splits the classes of `other` by their edges into the new classes of this side.
    pub fn refine(&mut self, other: &mut Self, edges: &Lists<Edge>) {
        for class in self.news.drain(..) {
            let Class { start, end, .. } = self.classes[class as usize];
            for &(_, node) in &self.nodes[start as usize..end as usize] {
                for &(neighbour, role) in &edges[node as usize] {
                    other.tell(neighbour, u64::from(class) << 32 | u64::from(role));
                }
            }
        }
        other.split_touched();
    }

    #[inline(always)]
    fn tell(&mut self, node: u32, message: u64) {
        let Place { class: number, mut position } = self.places[node as usize];
        if number == ALONE {
            return;
        }
        let class = &mut self.classes[number as usize];
        if position < class.end - class.touched {
            if class.touched == 0 {
                self.touched.push(number);
            }
            class.touched += 1;
            let target = class.end - class.touched;
            let displaced = self.nodes[target as usize].1;
            self.nodes[position as usize].1 = displaced;
            self.places[displaced as usize].position = position;
            self.nodes[target as usize] = (0, node);
            self.places[node as usize].position = target;
            position = target;
        }
        let sum = &mut self.nodes[position as usize].0;
        *sum = sum.wrapping_add(mix(0, message));
    }

    /// The largest part of a class keeps its number and is no news, since the other parts imply it.
    /// So a node is news only when its class at least halves.
    fn split_touched(&mut self) {
        let mut parts = Vec::new();
        while let Some(number) = self.touched.pop() {
            let Class { start, end, touched } = self.classes[number as usize];
            let mut position = end - touched;
            parts.extend((start < position).then_some((start, position)));
            let told = &mut self.nodes[position as usize..end as usize];
            told.sort_unstable_by_key(|&(sum, _)| sum);
            for run in told.chunk_by(|a, b| a.0 == b.0) {
                parts.push((position, position + run.len() as u32));
                for &(_, node) in run {
                    self.places[node as usize].position = position;
                    position += 1;
                }
            }
            let largest = parts.iter().copied().max_by_key(|(start, end)| end - start);
            for (start, end) in parts.drain(..) {
                let class = Class { start, end, touched: 0 };
                let nodes = &self.nodes[start as usize..end as usize];
                if Some((start, end)) == largest {
                    self.classes[number as usize] = class;
                } else {
                    let new = self.classes.len() as u32;
                    nodes.iter().for_each(|&(_, node)| self.places[node as usize].class = new);
                    self.news.push(new);
                    self.classes.push(class);
                }
                if let [(_, node)] = *nodes {
                    self.places[node as usize].class = ALONE;
                }
            }
        }
    }
}
