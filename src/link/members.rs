//! The names, descriptors and flags of a class's fields or methods, which outlive its class file.

use std::hash::BuildHasher;

use bytes::Bytes;
use foldhash::fast::FixedState;
use wide::u8x16;

use crate::classfile::{self, ClassFile};
use crate::names::Access;

/// A field or a method.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Member<'a> {
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    pub access: Access,
}

impl Member<'_> {
    /// Whether this method takes part in overriding (JVMS 5.4.5).
    pub fn is_virtual(&self) -> bool {
        !self.access.is_static() && !self.access.is_private() && !self.name.starts_with(b"<")
    }

    /// Whether this method, if `MethodHandle` or `VarHandle` declares it, takes any descriptor (JVMS 2.9.3).
    pub fn is_signature_polymorphic(&self) -> bool {
        self.access.is_native()
            && self.access.is_varargs()
            && self.descriptor.starts_with(b"([Ljava/lang/Object;)")
    }
}

#[derive(Clone, Copy)]
struct Entry {
    name: u32,
    descriptor: u32,
    name_length: u16,
    descriptor_length: u16,
    access: Access,
}

/// Members in the order of the class file, so an index here is one there.
#[derive(Default)]
pub struct Members {
    text: Bytes,
    entries: Box<[Entry]>,
    /// A hash of each. Scanning these is faster than a hash table at the sizes that classes have.
    keys: Box<[[u8; LANES]]>,
    /// A [`bit`] for each key, and for those of final members. Most searches fail, and end here.
    all: u64,
    finals: u64,
}

const LANES: usize = 16;

fn bit(key: u8) -> u64 {
    1 << (key % 64)
}

/// A name and a descriptor with their key.
#[derive(Clone, Copy)]
pub(super) struct Sought<'a> {
    name: &'a [u8],
    descriptor: &'a [u8],
    key: u8,
}

impl<'a> Sought<'a> {
    #[inline]
    pub fn new(name: &'a [u8], descriptor: &'a [u8]) -> Self {
        // Descriptors are long, and those of overloads differ mostly in their last class, before `;)V`.
        let length = descriptor.len();
        let sample = [
            1,
            length / 2,
            length.wrapping_sub(4),
            length.wrapping_sub(9),
        ];
        let sample = u32::from_le_bytes(
            sample.map(|position| descriptor.get(position).copied().unwrap_or(0)),
        );
        let key =
            FixedState::with_seed(u64::from(sample) << 16 | length as u64).hash_one(name) as u8;
        Self {
            name,
            descriptor,
            key,
        }
    }
}

/// The members of one class.
#[derive(Default)]
pub(super) struct Tables {
    /// A copy of the methods' filter, so that a search which fails follows no pointer.
    any_method: u64,
    fields_and_methods: Box<[Members; 2]>,
}

impl Tables {
    /// With `share` the text stays in the file's bytes. Otherwise it is copied, so that those can be freed.
    pub fn new(file: &ClassFile, share: bool) -> Self {
        let lists = Box::new(
            [&file.fields, &file.methods].map(|members| Members::new(file, members, share)),
        );
        Self {
            any_method: lists[1].all,
            fields_and_methods: lists,
        }
    }

    pub fn fields(&self) -> &Members {
        &self.fields_and_methods[0]
    }

    pub fn methods(&self) -> &Members {
        &self.fields_and_methods[1]
    }

    #[inline]
    pub fn method_position(&self, sought: Sought<'_>) -> Option<usize> {
        if self.any_method & bit(sought.key) == 0 {
            None
        } else {
            self.methods().search(sought)
        }
    }
}

/// Copies the `size` bytes that `entries` point at, and points them at the copy.
fn copy_texts(bytes: &[u8], entries: &mut [Entry], size: usize) -> Vec<u8> {
    let mut copy = Vec::with_capacity(size);
    for entry in entries {
        for (start, length) in [
            (&mut entry.name, entry.name_length),
            (&mut entry.descriptor, entry.descriptor_length),
        ] {
            let text = &bytes[*start as usize..][..length.into()];
            *start = copy.len() as u32;
            copy.extend_from_slice(text);
        }
    }
    copy
}

impl Members {
    fn new(file: &ClassFile, members: &[classfile::Member], share: bool) -> Self {
        let start = |index: u16| file.pool_entries[usize::from(index)].text_start() as u32;
        let mut keys = vec![[0; LANES]; members.len().div_ceil(LANES)];
        let (mut all, mut finals, mut size) = (0, 0, 0);
        let entries = members
            .iter()
            .zip(keys.as_flattened_mut())
            .map(|(member, own_key)| {
                let (name, descriptor) = (file.utf8(member.name), file.utf8(member.descriptor));
                *own_key = Sought::new(name, descriptor).key;
                all |= bit(*own_key);
                finals |= if member.access.is_final() {
                    bit(*own_key)
                } else {
                    0
                };
                size += name.len() + descriptor.len();
                Entry {
                    name: start(member.name),
                    descriptor: start(member.descriptor),
                    name_length: name.len() as u16,
                    descriptor_length: descriptor.len() as u16,
                    access: member.access,
                }
            });
        let mut entries: Box<[Entry]> = entries.collect();
        let text = if share {
            file.bytes.clone()
        } else {
            copy_texts(&file.bytes, &mut entries, size).into()
        };
        Self {
            text,
            entries,
            keys: keys.into(),
            all,
            finals,
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.entries.len()
    }

    /// The member at an index below [`Members::len`].
    #[inline]
    pub fn at(&self, index: usize) -> Member<'_> {
        let entry = self.entries[index];
        Member {
            name: &self.text[entry.name as usize..][..entry.name_length.into()],
            descriptor: &self.text[entry.descriptor as usize..][..entry.descriptor_length.into()],
            access: entry.access,
        }
    }

    pub fn iter(&self) -> impl ExactSizeIterator<Item = Member<'_>> {
        (0..self.len()).map(|index| self.at(index))
    }

    /// The members of one name, with their indices.
    #[inline]
    pub fn named(&self, name: &[u8]) -> impl Iterator<Item = (usize, Member<'_>)> {
        let alike = self
            .entries
            .iter()
            .enumerate()
            .filter(|(_, entry)| usize::from(entry.name_length) == name.len());
        alike
            .map(|(index, _)| (index, self.at(index)))
            .filter(move |(_, member)| member.name == name)
    }

    pub(super) fn flags(&self) -> impl Iterator<Item = Access> {
        self.entries.iter().map(|entry| entry.access)
    }

    #[inline]
    pub fn position(&self, name: &[u8], descriptor: &[u8]) -> Option<usize> {
        let sought = Sought::new(name, descriptor);
        if self.all & bit(sought.key) == 0 {
            None
        } else {
            self.search(sought)
        }
    }

    #[inline]
    pub(super) fn position_of_final(&self, sought: Sought<'_>) -> Option<usize> {
        let found = if self.finals & bit(sought.key) == 0 {
            None
        } else {
            self.search(sought)
        };
        found.filter(|&found| self.entries[found].access.is_final())
    }

    fn search(
        &self,
        Sought {
            name,
            descriptor,
            key,
        }: Sought<'_>,
    ) -> Option<usize> {
        for (block, &keys) in self.keys.iter().enumerate() {
            let mut hits = u8x16::from_array(keys)
                .simd_eq(u8x16::splat(key))
                .to_bitmask();
            while hits != 0 {
                let index = block * LANES + hits.trailing_zeros() as usize;
                let member = (index < self.len()).then(|| self.at(index))?;
                if member.descriptor == descriptor && member.name == name {
                    return Some(index);
                }
                hits &= hits - 1;
            }
        }
        None
    }
}
