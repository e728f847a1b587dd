//! The indices of a pool's constants, sorted by tag.

use crate::classfile::tag::*;

const COUNT: usize = 7;

/// By tag. The rarer tags share a group, and so do the constants that refer to no other.
const GROUPS: [u8; 32] = {
    let mut groups = [0; 32];
    let mut tag = 0;
    while tag < groups.len() {
        groups[tag] = match tag as u8 {
            UTF8..=DOUBLE => 0,
            CLASS => 1,
            STRING => 2,
            FIELD => 3,
            METHOD => 4,
            NAME_AND_TYPE => 5,
            _ => 6,
        };
        tag += 1;
    }
    groups
};

pub(super) struct Groups {
    /// Each group has `room` of them.
    indices: Vec<u16>,
    room: usize,
    ends: [usize; COUNT],
}

fn group(tag: u8) -> usize {
    usize::from(GROUPS[usize::from(tag) % GROUPS.len()])
}

impl Groups {
    pub fn new(room: usize) -> Self {
        Self {
            indices: vec![0; COUNT * room],
            room,
            ends: std::array::from_fn(|group| group * room),
        }
    }

    /// What adds an index, given its constant's tag.
    #[inline(always)]
    pub fn filler(&mut self) -> impl FnMut(u8, u16) {
        let (indices, ends) = (self.indices.as_mut_slice(), &mut self.ends);
        move |tag, index| {
            indices[ends[group(tag)]] = index;
            ends[group(tag)] += 1;
        }
    }

    /// The group that has the constants with this tag, in the order of the file.
    #[inline]
    pub fn of(&self, tag: u8) -> &[u16] {
        &self.indices[group(tag) * self.room..self.ends[group(tag)]]
    }
}
