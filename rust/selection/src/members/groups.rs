//! Training instances in groups: the leaves of a tree, or those nearest to each landmark.

use borsh::{BorshDeserialize, BorshSerialize};

/// A larger group keeps an even sample, so that no pick is slow.
const MOST_IN_GROUP: usize = 24;

#[derive(Clone, Debug, BorshSerialize, BorshDeserialize)]
pub(super) struct Groups {
    /// Group `i` holds `instances[starts[i]..starts[i + 1]]`.
    starts: Vec<u32>,
    instances: Vec<u32>,
}

impl Groups {
    /// `turn`, between 0 and 1, decides which sample a large group keeps.
    pub fn new(group_of: &[u32], n_groups: usize, turn: f64) -> Self {
        let mut ends = vec![0; n_groups + 1];
        group_of.iter().for_each(|&group| ends[group as usize + 1] += 1);
        (1..n_groups).for_each(|group| ends[group + 1] += ends[group]);
        let mut by_group = vec![0; group_of.len()];
        for (&group, instance) in group_of.iter().zip(0..) {
            by_group[ends[group as usize]] = instance;
            ends[group as usize] += 1;
        }
        let (mut starts, mut instances, mut start) = (vec![0], Vec::new(), 0);
        for &end in &ends[..n_groups] {
            let all = &by_group[std::mem::replace(&mut start, end)..end];
            if all.len() <= MOST_IN_GROUP {
                instances.extend_from_slice(all);
            } else {
                let step = all.len() as f64 / MOST_IN_GROUP as f64;
                let places = (0..MOST_IN_GROUP).map(|at| ((at as f64 + turn) * step) as usize);
                instances.extend(places.map(|place| all[place]));
            }
            starts.push(instances.len() as u32);
        }
        Self { starts, instances }
    }

    pub fn of(&self, group: usize) -> &[u32] {
        &self.instances[self.starts[group] as usize..self.starts[group + 1] as usize]
    }

    pub fn is_sound(&self, n_groups: usize, n_instances: usize) -> bool {
        self.starts.len() == n_groups + 1
            && self.starts.is_sorted()
            && self.starts.last() == Some(&(self.instances.len() as u32))
            && self.instances.iter().max().is_none_or(|&most| (most as usize) < n_instances)
    }
}
