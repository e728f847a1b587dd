//! The class names that one class file mentions, each numbered once, and the classes loaded for them.

use std::hash::BuildHasher;

use hashbrown::HashTable;

use super::loaded::{ClassId, Classes};
use super::refusal::{Checked, Refusal, require};
use crate::bytecode::types::Type;
use crate::fault::{FrameSlot, FrameState, TypeMismatch, VerificationType, Verifier, VerifyRule};
use crate::names::Name;

pub struct Names<'a> {
    pub classes: &'a mut dyn Classes,
    pub verifier: Verifier,
    entries: Vec<Entry<'a>>,
    /// By [`bucket`], the number of the first entry that fell into it, or zero. It settles most searches.
    firsts: Vec<u32>,
    /// The other entries that have a name and are not well known.
    table: HashTable<u32>,
    hasher: foldhash::fast::RandomState,
    /// Classes that type inference met as common superclasses, which the loader may not know by their names.
    unnamed: Vec<(ClassId, Type)>,
}

#[derive(Clone, Copy)]
struct Entry<'a> {
    name: &'a [u8],
    class: Option<ClassId>,
    names_superclass: Option<bool>,
}

impl<'a> Names<'a> {
    pub fn new(classes: &'a mut dyn Classes, verifier: Verifier, capacity: usize) -> Self {
        let mut entries = Vec::with_capacity(Type::WELL_KNOWN.len() + capacity);
        entries.extend(Type::WELL_KNOWN.map(|name| Entry {
            name,
            class: None,
            names_superclass: None,
        }));
        let firsts = vec![0; BUCKETS];
        Self {
            classes,
            verifier,
            entries,
            firsts,
            table: HashTable::new(),
            hasher: Default::default(),
            unnamed: Vec::new(),
        }
    }

    /// The type of the class being verified, which needs no loading.
    pub fn intern_current(&mut self, name: &'a [u8]) -> Checked<Type> {
        let current = self.intern(name)?;
        self.entries[current.number()].class = Some(ClassId::CURRENT);
        Ok(current)
    }

    /// The type of the class that the current loader knows by `name`.
    #[inline(always)]
    pub fn intern(&mut self, name: &'a [u8]) -> Checked<Type> {
        match self.find(name) {
            Some(known) => Ok(known),
            None => self.add_named(name),
        }
    }

    #[inline(never)]
    fn add_named(&mut self, name: &'a [u8]) -> Checked<Type> {
        let mut entry = Entry {
            name,
            class: None,
            names_superclass: None,
        };
        let mut met = None;
        // Type inference tells classes apart by identity, so it asks the loader about any name that it has seen
        // on a class before.
        if self.verifier == Verifier::TypeInference && self.is_name_of_met_class(name) {
            let class = load(self.classes, name)?;
            entry.class = Some(class);
            met = self.find_unnamed(class);
        }
        let named = match met {
            Some(met) => {
                self.entries[met.number()] = entry;
                met
            }
            None => self.add(entry)?,
        };
        let rehash = |&number: &u32| self.hasher.hash_one(self.entries[number as usize].name);
        match &mut self.firsts[bucket(name)] {
            first @ 0 => *first = named.number() as u32,
            _ => {
                _ = self.table.insert_unique(
                    self.hasher.hash_one(name),
                    named.number() as u32,
                    rehash,
                )
            }
        }
        Ok(named)
    }

    /// The type of a class that was found without its name.
    pub fn type_of(&mut self, class: ClassId) -> Checked<Type> {
        let name = self.classes.name(class);
        if let Some(named) = self.find(name) {
            let known = self.class(named)?;
            if self.classes.is_same(known, class) {
                return Ok(named);
            }
        }
        if let Some(met) = self.find_unnamed(class) {
            return Ok(met);
        }
        let met = self.add(Entry {
            name: b"",
            class: Some(class),
            names_superclass: None,
        })?;
        self.unnamed.push((class, met));
        Ok(met)
    }

    #[inline(always)]
    fn find(&self, name: &[u8]) -> Option<Type> {
        well_known(name).or_else(|| match self.firsts[bucket(name)] as usize {
            0 => None,
            first if self.entries[first].name == name => Some(Type::class(first)),
            _ => self.find_in_table(name),
        })
    }

    #[inline(never)]
    fn find_in_table(&self, name: &[u8]) -> Option<Type> {
        let number = self.table.find(self.hasher.hash_one(name), |&number| {
            self.entries[number as usize].name == name
        })?;
        Some(Type::class(*number as usize))
    }

    fn find_unnamed(&self, class: ClassId) -> Option<Type> {
        self.unnamed
            .iter()
            .find(|&&(met, _)| self.classes.is_same(met, class))
            .map(|&(_, met)| met)
    }

    fn is_name_of_met_class(&self, name: &[u8]) -> bool {
        self.classes.has_superclass_named(name)
            || self
                .unnamed
                .iter()
                .any(|&(met, _)| self.classes.name(met) == name)
    }

    #[inline]
    fn add(&mut self, entry: Entry<'a>) -> Checked<Type> {
        require!(
            self.entries.len() < Type::MAX_CLASSES,
            VerifyRule::TooComplex
        );
        self.entries.push(entry);
        Ok(Type::class(self.entries.len() - 1))
    }

    /// Loads the class of a class type, once.
    #[inline]
    pub fn class(&mut self, class_type: Type) -> Checked<ClassId> {
        let entry = &mut self.entries[class_type.number()];
        match entry.class {
            Some(class) => Ok(class),
            None => Ok(*entry.class.insert(load(self.classes, entry.name)?)),
        }
    }

    /// Whether a superclass of the current class has the name of this type. It loads nothing.
    #[inline]
    pub fn names_superclass(&mut self, class_type: Type) -> bool {
        if !class_type.is_class() {
            return false;
        }
        let entry = &mut self.entries[class_type.number()];
        *entry
            .names_superclass
            .get_or_insert_with(|| self.classes.has_superclass_named(entry.name))
    }

    /// Whether a class type comes from the descriptor `L;`, which the oldest parser lets through.
    pub fn is_empty(&self, class_type: Type) -> bool {
        self.entries[class_type.number()].name.is_empty()
    }

    /// The name of a class, or the descriptor of an array.
    pub fn name(&self, reference: Type) -> Name {
        let element = reference.element();
        let mut name = b"[".repeat(reference.dimensions() as usize);
        if element.is_class() {
            let entry = self.entries[element.number()];
            let class = match entry.class {
                Some(met) if entry.name.is_empty() => self.classes.name(met),
                _ => entry.name,
            };
            name = if reference.is_array() {
                [&name, &b"L"[..], class, b";"].concat()
            } else {
                class.to_vec()
            };
        } else {
            name.extend(element.letter());
        }
        name.into()
    }

    pub fn describe(&self, value: Type) -> VerificationType {
        match value {
            Type::INT => VerificationType::Int,
            Type::FLOAT => VerificationType::Float,
            Type::LONG => VerificationType::Long,
            Type::DOUBLE => VerificationType::Double,
            Type::VOID => VerificationType::Described("no value"),
            Type::NULL => VerificationType::Null,
            Type::UNINITIALIZED_THIS => VerificationType::UninitializedThis,
            _ if value.is_second_half() => VerificationType::SecondHalf,
            _ if value.is_uninitialized() => VerificationType::Uninitialized(value.offset()),
            _ if value.is_return_address() => VerificationType::ReturnAddress(value.offset()),
            _ if value.is_reference() => VerificationType::Reference(self.name(value)),
            _ => VerificationType::Top,
        }
    }

    #[cold]
    pub fn describe_frame(
        &self,
        offset: usize,
        locals: &[Type],
        stack: &[Type],
        this_uninitialized: bool,
    ) -> FrameState {
        let describe = |types: &[Type]| types.iter().map(|&value| self.describe(value)).collect();
        FrameState {
            offset: offset as u16,
            locals: describe(locals),
            stack: describe(stack),
            this_uninitialized,
        }
    }

    /// The refusal of `rule` over a value of the wrong type.
    #[cold]
    pub fn mismatch(
        &self,
        rule: VerifyRule,
        expected: Expected,
        actual: Type,
        slot: Option<FrameSlot>,
    ) -> Box<Refusal> {
        let types = Some((actual, expected));
        let expected = match expected {
            Expected::Exactly(half) if half.is_second_half() => self.describe(half.first_half()),
            Expected::Exactly(value) => self.describe(value),
            Expected::Any(family) => VerificationType::Described(family),
        };
        let actual = self.describe(if actual.is_second_half() {
            actual.first_half()
        } else {
            actual
        });
        let mut refusal = Box::<Refusal>::from(rule);
        refusal.types = types;
        refusal.mismatch = Some(TypeMismatch {
            expected,
            actual,
            slot,
        });
        refusal
    }
}

/// What an instruction wanted in place of a wrong value.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Expected {
    Exactly(Type),
    Any(&'static str),
}

impl Expected {
    pub const REFERENCE: Self = Self::Any("a reference");
    pub const ARRAY: Self = Self::Any("an array");
    pub const UNINITIALIZED: Self = Self::Any("an uninitialized object");
    pub const NARROW: Self = Self::Any("a value of one slot");
}

const BUCKETS: usize = 512;

/// A hash that takes a few cycles, since it looks only at the end of a name, where most differ.
#[inline(always)]
fn bucket(name: &[u8]) -> usize {
    let end = match name.last_chunk() {
        Some(&end) => u64::from_le_bytes(end),
        None => name.iter().fold(0, |end, &byte| end << 8 | u64::from(byte)),
    };
    (end.wrapping_add(name.len() as u64)
        .wrapping_mul(0x9E37_79B9_7F4A_7C15)
        >> (u64::BITS - BUCKETS.ilog2())) as usize
}

#[inline(always)]
fn well_known(name: &[u8]) -> Option<Type> {
    Type::WELL_KNOWN
        .iter()
        .position(|&known| known == name)
        .map(Type::class)
}

fn load(classes: &mut dyn Classes, name: &[u8]) -> Checked<ClassId> {
    classes
        .load(name)
        .map_err(|error| Refusal::of_load(name, error))
}
