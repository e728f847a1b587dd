//! Where fields lie: instance fields in the object, and static ones at the end of the `Class` object.

use crate::link::Members;
use crate::vm::heap::{FIELDS_START, is_reference};

/// In a few classes, the field that the VM reads most is always here.
pub const KEY_FIELD: u32 = 16;
/// Where `String.coder` always is.
pub const STRING_CODER: u32 = FIELDS_START;

/// The type letter of a field that holds an address of the VM's own. No checked accessor reads or writes it.
const ADDRESS: u8 = b'*';

/// What a class has at [`KEY_FIELD`], as have its subclasses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Key {
    /// Of a `String`.
    Characters,
    /// Of a `Class`.
    Mirrored,
    /// Of a `Reference`.
    Referent,
    /// Of a `MethodHandle`.
    Form,
    /// Of a `LambdaForm`.
    Entry,
    /// Of a `MemberName`.
    ResolvedName,
    /// Of a `ResolvedMethodName`.
    Method,
}

impl Key {
    pub fn of(boot_name: &[u8]) -> Option<Self> {
        Some(match boot_name {
            b"java/lang/String" => Self::Characters,
            b"java/lang/Class" => Self::Mirrored,
            b"java/lang/ref/Reference" => Self::Referent,
            b"java/lang/invoke/MethodHandle" => Self::Form,
            b"java/lang/invoke/LambdaForm" => Self::Entry,
            b"java/lang/invoke/MemberName" => Self::ResolvedName,
            b"java/lang/invoke/ResolvedMethodName" => Self::Method,
            _ => return None,
        })
    }

    fn name(self) -> &'static str {
        match self {
            Self::Characters => "value",
            Self::Mirrored => "vm.type",
            Self::Referent => "referent",
            Self::Form => "form",
            Self::Entry => "vmentry",
            Self::ResolvedName => "method",
            Self::Method => "vm.method",
        }
    }

    #[inline(always)]
    pub fn letter(self) -> u8 {
        match self {
            Self::Mirrored | Self::Method => ADDRESS,
            _ => b'L',
        }
    }
}

/// The fields that the VM adds to a boot class, unless that release declares them: name and type letter.
fn added_fields(boot_name: &[u8]) -> &'static [(&'static str, u8)] {
    match boot_name {
        b"java/lang/Class" => &[
            ("vm.type", ADDRESS),
            ("protectionDomain", b'L'),
            ("signers", b'L'),
        ],
        b"java/lang/Module" => &[("vm.version", b'L')],
        b"java/lang/invoke/MemberName" => &[("vm.offset", b'J')],
        b"java/lang/invoke/ResolvedMethodName" => &[("vm.method", ADDRESS), ("vmholder", b'L')],
        _ => &[],
    }
}

#[inline(always)]
pub fn size_of_type(letter: u8) -> u32 {
    match letter {
        b'Z' | b'B' => 1,
        b'C' | b'S' => 2,
        b'I' | b'F' => 4,
        _ => 8,
    }
}

pub struct Slot<'a> {
    pub name: &'a [u8],
    pub letter: u8,
    pub is_static: bool,
    pub offset: u32,
}

impl Slot<'_> {
    pub fn is_reference(&self) -> bool {
        is_reference(self.letter)
    }
}

/// The fields of one class: those that it declares, in order, then those that the VM adds.
pub struct Layout<'a> {
    pub slots: Vec<Slot<'a>>,
    pub added: Vec<(&'static str, u32, u8)>,
    /// Where a subclass's fields start.
    pub end: u32,
}

impl<'a> Layout<'a> {
    /// Places the instance fields from `start` on. `boot_name` is the name of a class of the boot loader.
    pub fn new(fields: &'a Members, boot_name: Option<&[u8]>, start: u32) -> Self {
        let boot_name = boot_name.unwrap_or_default();
        let key = Key::of(boot_name).map_or("", Key::name);
        let added: Vec<_> = added_fields(boot_name)
            .iter()
            .filter(|(name, _)| fields.iter().all(|f| f.name != name.as_bytes()))
            .collect();
        let declared = fields
            .iter()
            .map(|field| (field.name, field.descriptor[0], field.access.is_static()));
        let all = declared.chain(
            added
                .iter()
                .map(|(name, letter)| (name.as_bytes(), *letter, false)),
        );
        let mut slots: Vec<_> = all
            .map(|(name, letter, is_static)| Slot {
                name,
                letter,
                is_static,
                offset: 0,
            })
            .collect();
        if !key.is_empty() {
            for slot in slots.iter_mut().filter(|slot| !slot.is_static) {
                if slot.name == key.as_bytes() {
                    slot.offset = KEY_FIELD;
                } else if slot.name == b"coder" {
                    slot.offset = STRING_CODER;
                }
            }
        }
        let end = place(
            &mut slots,
            false,
            if key.is_empty() { start } else { KEY_FIELD + 8 },
        );
        let added = added
            .iter()
            .zip(&slots[fields.len()..])
            .map(|((name, _), slot)| (*name, slot.offset, slot.letter));
        Self {
            added: added.collect(),
            slots,
            end,
        }
    }

    /// Places the static fields from `start` on, and gives the bytes that they take.
    pub fn place_statics(&mut self, start: u32) -> u32 {
        place(&mut self.slots, true, start).next_multiple_of(8) - start
    }
}

/// Always takes the largest field that is aligned at the next free offset, so little is lost to padding.
fn place(slots: &mut [Slot<'_>], statics: bool, mut offset: u32) -> u32 {
    let mut by_size: [Vec<&mut Slot<'_>>; 4] = Default::default();
    for slot in slots
        .iter_mut()
        .rev()
        .filter(|slot| slot.is_static == statics && slot.offset == 0)
    {
        by_size[size_of_type(slot.letter).ilog2() as usize].push(slot);
    }
    while by_size.iter().any(|slots| !slots.is_empty()) {
        let aligned = &mut by_size[..=offset.trailing_zeros().min(3) as usize];
        match aligned.iter_mut().rev().find_map(Vec::pop) {
            Some(slot) => {
                slot.offset = offset;
                offset += size_of_type(slot.letter);
            }
            None => offset += 1,
        }
    }
    offset
}
