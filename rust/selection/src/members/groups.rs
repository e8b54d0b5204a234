//! Training instances in groups: the leaves of a tree, or those nearest to each landmark.

use std::io;

use borsh::{BorshDeserialize, BorshSerialize};

/// A larger group keeps an even sample, so that no pick is slow.
const MOST_IN_GROUP: usize = 24;

/// Begins the packed form. The plain one begins with the length of `starts`, which is never zero.
const PACKED: u32 = 0;

#[derive(Clone, Debug, PartialEq)]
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

/// Packs each group as its size and the steps between its instances, which mostly fit a byte.
impl BorshSerialize for Groups {
    fn serialize<W: io::Write>(&self, writer: &mut W) -> io::Result<()> {
        let (mut sizes, mut steps) = (Vec::new(), Vec::new());
        for group in (0..self.starts.len() - 1).map(|group| self.of(group)) {
            push_number(&mut sizes, group.len() as u32);
            for (&instance, &before) in group.iter().zip([0].iter().chain(group)) {
                push_number(&mut steps, instance.wrapping_sub(before));
            }
        }
        (PACKED, sizes, steps).serialize(writer)
    }
}

impl BorshDeserialize for Groups {
    fn deserialize_reader<R: io::Read>(reader: &mut R) -> io::Result<Self> {
        let length = u32::deserialize_reader(reader)?;
        if length != PACKED {
            let starts = (0..length).map(|_| u32::deserialize_reader(reader));
            let starts = starts.collect::<io::Result<_>>()?;
            return Ok(Self { starts, instances: Vec::deserialize_reader(reader)? });
        }
        let (sizes, steps) = <(Vec<u8>, Vec<u8>)>::deserialize_reader(reader)?;
        let (mut starts, mut instances) = (vec![0], Vec::with_capacity(steps.len()));
        let mut steps = numbers(&steps);
        for size in numbers(&sizes) {
            let mut instance = 0u32;
            for _ in 0..size {
                instance = instance.wrapping_add(steps.next().ok_or(io::ErrorKind::InvalidData)?);
                instances.push(instance);
            }
            starts.push(instances.len() as u32);
        }
        Ok(Self { starts, instances })
    }
}

/// Seven bits to a byte, the lowest first, with the eighth set in all but the last.
fn push_number(bytes: &mut Vec<u8>, mut number: u32) {
    while number >= 0x80 {
        bytes.push(number as u8 | 0x80);
        number >>= 7;
    }
    bytes.push(number as u8);
}

fn numbers(bytes: &[u8]) -> impl Iterator<Item = u32> {
    let number =
        |bytes: &[u8]| bytes.iter().rfold(0, |high, low| high << 7 | u32::from(low & 0x7f));
    bytes.split_inclusive(|&byte| byte < 0x80).map(number)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #[test]
        fn both_stored_forms_give_back_the_groups(
            lists in prop::collection::vec(prop::collection::vec(any::<u32>(), 0..200), 0..5)
        ) {
            let mut starts = vec![0];
            lists.iter().for_each(|list| starts.push(starts[starts.len() - 1] + list.len() as u32));
            let groups = Groups { starts, instances: lists.concat() };
            let plain = borsh::to_vec(&(&groups.starts, &groups.instances))?;
            for bytes in [plain, borsh::to_vec(&groups)?] {
                prop_assert_eq!(&borsh::from_slice::<Groups>(&bytes)?, &groups);
            }
        }
    }
}
