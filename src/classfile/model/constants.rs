//! An editable constant pool.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

use crate::classfile::{Constant, Pool, PoolEntry, tag};

/// A pool that grows. The methods named after a kind of constant give the index of the first equal one, which they
/// add if there is none.
#[derive(Clone, Debug)]
pub struct Constants {
    /// Encoded entries in any order, some perhaps out of use.
    arena: Vec<u8>,
    entries: Vec<PoolEntry>,
    /// The first index of each distinct constant below `indexed`.
    first_indices: HashTable<u16>,
    indexed: usize,
}

impl Default for Constants {
    fn default() -> Self {
        Self::from_file(&[], vec![PoolEntry::NONE])
    }
}

fn hash(constant: Option<Constant<'_>>) -> u64 {
    FixedState::default().hash_one(constant)
}

impl Constants {
    pub(super) fn from_file(bytes: &[u8], entries: Vec<PoolEntry>) -> Self {
        Self {
            arena: bytes.to_vec(),
            entries,
            first_indices: HashTable::new(),
            indexed: 0,
        }
    }

    pub fn view(&self) -> Pool<'_> {
        Pool::new(&self.arena, &self.entries)
    }

    /// One more than the highest index. A class cannot be written once this is past 65,535.
    pub fn count(&self) -> usize {
        self.entries.len()
    }

    /// The constants with their indices.
    pub fn iter(&self) -> impl Iterator<Item = (u16, Constant<'_>)> {
        (0..=u16::MAX)
            .take(self.count())
            .filter_map(|index| Some((index, self.view().get(index)?)))
    }

    /// The index of the first constant that equals this one.
    pub fn find(&mut self, constant: Constant<'_>) -> Option<u16> {
        let pool = Pool::new(&self.arena, &self.entries);
        let end = self.entries.len().min(usize::from(u16::MAX));
        for index in self.indexed as u16..end as u16 {
            let entry = pool.get(index);
            let is_equal = |&other: &u16| pool.get(other) == entry;
            self.first_indices
                .entry(hash(entry), is_equal, |&other| hash(pool.get(other)))
                .or_insert(index);
        }
        self.indexed = end;
        self.first_indices
            .find(hash(Some(constant)), |&index| {
                pool.get(index) == Some(constant)
            })
            .copied()
    }

    pub fn add(&mut self, constant: Constant<'_>) -> u16 {
        self.find(constant).unwrap_or_else(|| self.push(constant))
    }

    /// Adds a constant even if there is an equal one.
    pub fn push(&mut self, constant: Constant<'_>) -> u16 {
        let index = self.entries.len() as u16;
        self.entries.push(constant.append_to(&mut self.arena));
        if constant.is_wide() {
            self.entries.push(PoolEntry::NONE);
        }
        index
    }

    /// Replaces the constant at `index`, unless there is none or only one of the two takes two indices.
    pub fn set(&mut self, index: u16, constant: Constant<'_>) -> bool {
        let fits = self
            .view()
            .get(index)
            .is_some_and(|old| old.is_wide() == constant.is_wide());
        if fits {
            self.entries[usize::from(index)] = constant.append_to(&mut self.arena);
            self.first_indices.clear();
            self.indexed = 0;
        }
        fits
    }

    /// Text in modified UTF-8, of which the first 65,535 bytes are kept.
    pub fn utf8(&mut self, text: impl AsRef<[u8]>) -> u16 {
        self.add(Constant::Utf8(text.as_ref()))
    }

    pub fn class(&mut self, name: impl AsRef<[u8]>) -> u16 {
        let name = self.utf8(name);
        self.add(Constant::Class { name })
    }

    pub fn string(&mut self, text: impl AsRef<[u8]>) -> u16 {
        let text = self.utf8(text);
        self.add(Constant::String { text })
    }

    pub fn method_type(&mut self, descriptor: impl AsRef<[u8]>) -> u16 {
        let descriptor = self.utf8(descriptor);
        self.add(Constant::MethodType { descriptor })
    }

    pub fn name_and_type(&mut self, name: impl AsRef<[u8]>, descriptor: impl AsRef<[u8]>) -> u16 {
        let (name, descriptor) = (self.utf8(name), self.utf8(descriptor));
        self.add(Constant::NameAndType { name, descriptor })
    }

    pub fn field(
        &mut self,
        class: impl AsRef<[u8]>,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
    ) -> u16 {
        let (class, name_and_type) = (self.class(class), self.name_and_type(name, descriptor));
        self.add(Constant::Field {
            class,
            name_and_type,
        })
    }

    pub fn method(
        &mut self,
        class: impl AsRef<[u8]>,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
    ) -> u16 {
        let (class, name_and_type) = (self.class(class), self.name_and_type(name, descriptor));
        self.add(Constant::Method {
            class,
            name_and_type,
        })
    }

    pub fn interface_method(
        &mut self,
        class: impl AsRef<[u8]>,
        name: impl AsRef<[u8]>,
        descriptor: impl AsRef<[u8]>,
    ) -> u16 {
        let (class, name_and_type) = (self.class(class), self.name_and_type(name, descriptor));
        self.add(Constant::InterfaceMethod {
            class,
            name_and_type,
        })
    }
}

impl Constant<'_> {
    fn append_to(self, arena: &mut Vec<u8>) -> PoolEntry {
        let position = arena.len();
        self.encode(arena);
        PoolEntry::at(arena, position)
    }

    pub fn tag(self) -> u8 {
        match self {
            Self::Utf8(_) => tag::UTF8,
            Self::Integer(_) => tag::INTEGER,
            Self::Float(_) => tag::FLOAT,
            Self::Long(_) => tag::LONG,
            Self::Double(_) => tag::DOUBLE,
            Self::Class { .. } => tag::CLASS,
            Self::String { .. } => tag::STRING,
            Self::Field { .. } => tag::FIELD,
            Self::Method { .. } => tag::METHOD,
            Self::InterfaceMethod { .. } => tag::INTERFACE_METHOD,
            Self::NameAndType { .. } => tag::NAME_AND_TYPE,
            Self::MethodHandle { .. } => tag::METHOD_HANDLE,
            Self::MethodType { .. } => tag::METHOD_TYPE,
            Self::Dynamic { .. } => tag::DYNAMIC,
            Self::InvokeDynamic { .. } => tag::INVOKE_DYNAMIC,
            Self::Module { .. } => tag::MODULE,
            Self::Package { .. } => tag::PACKAGE,
        }
    }

    /// Whether it takes two indices.
    pub fn is_wide(self) -> bool {
        matches!(self, Self::Long(_) | Self::Double(_))
    }

    /// The pool indices among its operands.
    pub fn indices_mut(&mut self) -> impl Iterator<Item = &mut u16> {
        let indices = match self {
            Self::Utf8(_) | Self::Integer(_) | Self::Float(_) | Self::Long(_) | Self::Double(_) => {
                [None, None]
            }
            Self::Class { name: only }
            | Self::String { text: only }
            | Self::MethodHandle {
                reference: only, ..
            }
            | Self::MethodType { descriptor: only }
            | Self::Dynamic {
                name_and_type: only,
                ..
            }
            | Self::InvokeDynamic {
                name_and_type: only,
                ..
            }
            | Self::Module { name: only }
            | Self::Package { name: only } => [Some(only), None],
            Self::Field {
                class: first,
                name_and_type: second,
            }
            | Self::Method {
                class: first,
                name_and_type: second,
            }
            | Self::InterfaceMethod {
                class: first,
                name_and_type: second,
            }
            | Self::NameAndType {
                name: first,
                descriptor: second,
            } => [Some(first), Some(second)],
        };
        indices.into_iter().flatten()
    }

    pub(super) fn encode(mut self, out: &mut Vec<u8>) {
        out.push(self.tag());
        match self {
            Self::Utf8(text) => {
                let length = u16::try_from(text.len()).unwrap_or(u16::MAX);
                out.extend(length.to_be_bytes());
                out.extend_from_slice(&text[..usize::from(length)]);
            }
            Self::Integer(value) => out.extend(value.to_be_bytes()),
            Self::Float(bits) => out.extend(bits.to_be_bytes()),
            Self::Long(value) => out.extend(value.to_be_bytes()),
            Self::Double(bits) => out.extend(bits.to_be_bytes()),
            Self::MethodHandle { kind, .. } => out.push(kind),
            Self::Dynamic { bootstrap, .. } | Self::InvokeDynamic { bootstrap, .. } => {
                out.extend(bootstrap.to_be_bytes());
            }
            _ => {}
        }
        self.indices_mut()
            .for_each(|index| out.extend(index.to_be_bytes()));
    }
}
