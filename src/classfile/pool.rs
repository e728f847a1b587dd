//! Reading the constant pool (JVMS 4.4) in place.

use super::tag::*;
use super::{AttributeKind, Padded};

/// One entry, with its indices unresolved and its floating-point values as bits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Constant<'a> {
    Utf8(&'a [u8]),
    Integer(i32),
    Float(u32),
    Long(i64),
    Double(u64),
    Class { name: u16 },
    String { text: u16 },
    Field { class: u16, name_and_type: u16 },
    Method { class: u16, name_and_type: u16 },
    InterfaceMethod { class: u16, name_and_type: u16 },
    NameAndType { name: u16, descriptor: u16 },
    MethodHandle { kind: u8, reference: u16 },
    MethodType { descriptor: u16 },
    Dynamic { bootstrap: u16, name_and_type: u16 },
    InvokeDynamic { bootstrap: u16, name_and_type: u16 },
    Module { name: u16 },
    Package { name: u16 },
}

/// A field, method or interface-method reference with its indices followed.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct MemberRef<'a> {
    pub class_index: u16,
    pub class: &'a [u8],
    pub name: &'a [u8],
    pub descriptor: &'a [u8],
    /// Whether it is a `CONSTANT_InterfaceMethodref`.
    pub is_interface: bool,
}

/// Where a constant is, with as much of it as following a reference takes.
#[derive(Clone, Copy, Debug)]
pub struct PoolEntry {
    /// The position of its tag.
    pub position: u32,
    /// The first operand, or the length of a string.
    pub first: u16,
    /// The second operand if there is one, or the slots of a checked method descriptor's parameters.
    pub second: u16,
    /// Zero where an index holds no constant.
    pub tag: u8,
    /// The first byte of a string that has one.
    pub lead: u8,
    /// The roles in which the parser has checked a string.
    pub(super) proven: u8,
    /// The attribute that a string names, once the parser has seen it used so.
    pub(super) attribute: Option<AttributeKind>,
}

impl PoolEntry {
    pub const NONE: Self = Self {
        position: 0,
        first: 0,
        second: 0,
        tag: 0,
        lead: 0,
        proven: 0,
        attribute: None,
    };

    /// The entry for the whole constant at `position`.
    #[inline]
    pub fn at(bytes: &[u8], position: usize) -> Self {
        let rest = &bytes[position..];
        let head: [u8; 5] = match rest.first_chunk() {
            Some(&head) => head,
            None => std::array::from_fn(|distance| rest.get(distance).copied().unwrap_or(0)),
        };
        let short = |distance: usize| u16::from_be_bytes([head[distance], head[distance + 1]]);
        let (first, second) = if head[0] == METHOD_HANDLE {
            (head[1].into(), short(2))
        } else {
            (short(1), short(3))
        };
        let lead = if first > 0 { head[3] } else { 0 };
        Self {
            position: position as u32,
            first,
            second,
            tag: head[0],
            lead,
            ..Self::NONE
        }
    }

    /// The string that this is, in the file whose `bytes` hold it.
    #[inline]
    pub(super) fn string_in<'a>(&self, bytes: &'a [u8]) -> Option<Padded<'a>> {
        if self.tag != UTF8 {
            return None;
        }
        Some(Padded {
            rest: bytes.get(self.text_start()..)?,
            length: self.first.into(),
        })
    }

    /// Where a string's text starts, after the tag and the length.
    #[inline]
    pub fn text_start(&self) -> usize {
        self.position as usize + 3
    }
}

/// A view of a pool. Each accessor gives `None` for an index that is out of range or of another kind.
#[derive(Clone, Copy)]
pub struct Pool<'a> {
    bytes: &'a [u8],
    entries: &'a [PoolEntry],
}

impl<'a> Pool<'a> {
    pub fn new(bytes: &'a [u8], entries: &'a [PoolEntry]) -> Self {
        Self { bytes, entries }
    }

    /// `constant_pool_count`: one more than the highest index.
    pub fn count(self) -> u16 {
        self.entries.len() as u16
    }

    #[inline]
    pub fn entry(self, index: u16) -> Option<&'a PoolEntry> {
        self.entries.get(usize::from(index))
    }

    #[inline]
    pub fn get(self, index: u16) -> Option<Constant<'a>> {
        let &PoolEntry {
            position,
            first,
            second,
            tag,
            ..
        } = self.entry(index)?;
        let body = || self.bytes.get(position as usize + 1..);
        Some(match tag {
            UTF8 => Constant::Utf8(self.utf8(index)?),
            INTEGER => Constant::Integer(i32::from_be_bytes(*body()?.first_chunk()?)),
            FLOAT => Constant::Float(u32::from_be_bytes(*body()?.first_chunk()?)),
            LONG => Constant::Long(i64::from_be_bytes(*body()?.first_chunk()?)),
            DOUBLE => Constant::Double(u64::from_be_bytes(*body()?.first_chunk()?)),
            CLASS => Constant::Class { name: first },
            STRING => Constant::String { text: first },
            FIELD => Constant::Field {
                class: first,
                name_and_type: second,
            },
            METHOD => Constant::Method {
                class: first,
                name_and_type: second,
            },
            INTERFACE_METHOD => Constant::InterfaceMethod {
                class: first,
                name_and_type: second,
            },
            NAME_AND_TYPE => Constant::NameAndType {
                name: first,
                descriptor: second,
            },
            METHOD_HANDLE => Constant::MethodHandle {
                kind: first as u8,
                reference: second,
            },
            METHOD_TYPE => Constant::MethodType { descriptor: first },
            DYNAMIC => Constant::Dynamic {
                bootstrap: first,
                name_and_type: second,
            },
            INVOKE_DYNAMIC => Constant::InvokeDynamic {
                bootstrap: first,
                name_and_type: second,
            },
            MODULE => Constant::Module { name: first },
            PACKAGE => Constant::Package { name: first },
            _ => return None,
        })
    }

    #[inline]
    pub fn tag(self, index: u16) -> Option<u8> {
        Some(self.entry(index)?.tag).filter(|&tag| tag != 0)
    }

    /// The tag and the two operands, which mean something only if the tag is that of a constant with two.
    #[inline]
    pub fn pair(self, index: u16) -> Option<(u8, u16, u16)> {
        self.entry(index)
            .map(|entry| (entry.tag, entry.first, entry.second))
    }

    #[inline]
    pub fn utf8(self, index: u16) -> Option<&'a [u8]> {
        self.padded(index).map(Padded::text)
    }

    #[inline]
    pub(crate) fn padded(self, index: u16) -> Option<Padded<'a>> {
        self.entry(index)?.string_in(self.bytes)
    }

    #[inline]
    pub fn class_name(self, index: u16) -> Option<&'a [u8]> {
        self.utf8(self.entry(index).filter(|entry| entry.tag == CLASS)?.first)
    }

    /// The name and the descriptor.
    #[inline]
    pub fn name_and_type(self, index: u16) -> Option<(&'a [u8], &'a [u8])> {
        let (NAME_AND_TYPE, name, descriptor) = self.pair(index)? else {
            return None;
        };
        Some((self.utf8(name)?, self.utf8(descriptor)?))
    }

    /// The descriptor of a reference to a member, a call site or a dynamic constant.
    #[inline(always)]
    pub fn descriptor(self, index: u16) -> Option<&'a [u8]> {
        let (FIELD..=INTERFACE_METHOD | DYNAMIC | INVOKE_DYNAMIC, _, name_and_type) =
            self.pair(index)?
        else {
            return None;
        };
        let (NAME_AND_TYPE, _, descriptor) = self.pair(name_and_type)? else {
            return None;
        };
        self.utf8(descriptor)
    }

    #[inline]
    pub fn member(self, index: u16) -> Option<MemberRef<'a>> {
        let (tag @ FIELD..=INTERFACE_METHOD, class_index, name_and_type) = self.pair(index)? else {
            return None;
        };
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Some(MemberRef {
            class_index,
            class: self.class_name(class_index)?,
            name,
            descriptor,
            is_interface: tag == INTERFACE_METHOD,
        })
    }
}
