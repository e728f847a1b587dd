//! Reading the constant pool (JVMS 4.4) in place.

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

/// A view of a pool. Each accessor gives `None` for an index that is out of range or of another kind.
#[derive(Clone, Copy)]
pub struct Pool<'a> {
    bytes: &'a [u8],
    offsets: &'a [u32],
}

impl<'a> Pool<'a> {
    /// `offsets` has the position of each entry's tag in `bytes`, and 0 for an index that holds no entry.
    pub fn new(bytes: &'a [u8], offsets: &'a [u32]) -> Self {
        Self { bytes, offsets }
    }

    /// `constant_pool_count`: one more than the highest index.
    pub fn count(self) -> u16 {
        self.offsets.len() as u16
    }

    #[inline]
    fn entry(self, index: u16) -> Option<&'a [u8]> {
        let offset = *self.offsets.get(usize::from(index)).filter(|&&offset| offset != 0)?;
        self.bytes.get(offset as usize..)
    }

    #[inline]
    pub fn get(self, index: u16) -> Option<Constant<'a>> {
        let pair = u16::from_be_bytes;
        let (&tag, body) = self.entry(index)?.split_first()?;
        Some(match (tag, body) {
            (1, _) => Constant::Utf8(self.utf8(index)?),
            (3, _) => Constant::Integer(i32::from_be_bytes(*body.first_chunk()?)),
            (4, _) => Constant::Float(u32::from_be_bytes(*body.first_chunk()?)),
            (5, _) => Constant::Long(i64::from_be_bytes(*body.first_chunk()?)),
            (6, _) => Constant::Double(u64::from_be_bytes(*body.first_chunk()?)),
            (7, &[a, b, ..]) => Constant::Class { name: pair([a, b]) },
            (8, &[a, b, ..]) => Constant::String { text: pair([a, b]) },
            (9, &[a, b, c, d, ..]) => Constant::Field { class: pair([a, b]), name_and_type: pair([c, d]) },
            (10, &[a, b, c, d, ..]) => Constant::Method { class: pair([a, b]), name_and_type: pair([c, d]) },
            (11, &[a, b, c, d, ..]) => Constant::InterfaceMethod { class: pair([a, b]), name_and_type: pair([c, d]) },
            (12, &[a, b, c, d, ..]) => Constant::NameAndType { name: pair([a, b]), descriptor: pair([c, d]) },
            (15, &[kind, a, b, ..]) => Constant::MethodHandle { kind, reference: pair([a, b]) },
            (16, &[a, b, ..]) => Constant::MethodType { descriptor: pair([a, b]) },
            (17, &[a, b, c, d, ..]) => Constant::Dynamic { bootstrap: pair([a, b]), name_and_type: pair([c, d]) },
            (18, &[a, b, c, d, ..]) => Constant::InvokeDynamic { bootstrap: pair([a, b]), name_and_type: pair([c, d]) },
            (19, &[a, b, ..]) => Constant::Module { name: pair([a, b]) },
            (20, &[a, b, ..]) => Constant::Package { name: pair([a, b]) },
            _ => return None,
        })
    }

    #[inline]
    pub fn tag(self, index: u16) -> Option<u8> {
        self.entry(index)?.first().copied()
    }

    /// The tag and the next two numbers, which are the operands if the tag is that of a constant with two.
    #[inline]
    pub fn pair(self, index: u16) -> Option<(u8, u16, u16)> {
        let &[tag, a, b, c, d, ..] = self.entry(index)? else { return None };
        Some((tag, u16::from_be_bytes([a, b]), u16::from_be_bytes([c, d])))
    }

    #[inline]
    pub fn utf8(self, index: u16) -> Option<&'a [u8]> {
        let &[1, high, low, ref text @ ..] = self.entry(index)? else { return None };
        text.get(..usize::from(u16::from_be_bytes([high, low])))
    }

    #[inline]
    pub fn class_name(self, index: u16) -> Option<&'a [u8]> {
        let &[7, high, low, ..] = self.entry(index)? else { return None };
        self.utf8(u16::from_be_bytes([high, low]))
    }

    /// The name and the descriptor.
    #[inline]
    pub fn name_and_type(self, index: u16) -> Option<(&'a [u8], &'a [u8])> {
        let (12, name, descriptor) = self.pair(index)? else { return None };
        Some((self.utf8(name)?, self.utf8(descriptor)?))
    }

    /// The descriptor of a reference to a member, a call site or a dynamic constant.
    #[inline(always)]
    pub fn descriptor(self, index: u16) -> Option<&'a [u8]> {
        let (9..=11 | 17 | 18, _, name_and_type) = self.pair(index)? else { return None };
        let (12, _, descriptor) = self.pair(name_and_type)? else { return None };
        self.utf8(descriptor)
    }

    #[inline]
    pub fn member(self, index: u16) -> Option<MemberRef<'a>> {
        let (tag @ 9..=11, class_index, name_and_type) = self.pair(index)? else { return None };
        let (name, descriptor) = self.name_and_type(name_and_type)?;
        Some(MemberRef { class_index, class: self.class_name(class_index)?, name, descriptor, is_interface: tag == 11 })
    }
}
