//! Objects, and the values that slots hold.
//!
//! An object starts with its class and a lock word. An array goes on with its length and its elements, and an
//! instance with its fields. Objects never move, so a reference is an address.
//!
//! The accessors are safe to call only in the sense that `sun.misc.Unsafe` is. They rest on two invariants of the
//! VM: an [`Obj`] in use is reachable from a root, and offsets and element types come from the object's own class,
//! as verification and the binding of natives by descriptor ensure.

use std::num::NonZeroUsize;

use crate::vm::{Klass, Shape};

pub const LOCK: u32 = 8;
const LENGTH: u32 = 12;
pub const FIELDS_START: u32 = 12;
pub const ARRAY_DATA: u32 = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Obj(NonZeroUsize);

/// A reference that may be null.
pub type Ref = Option<Obj>;

/// Types that fields and elements have, for which any bits are a value. A `boolean` is a `u8`.
pub trait Plain: Copy {}

macro_rules! plain {
    ($($type:ty),*) => { $(impl Plain for $type {})* };
}

plain!(i8, u8, i16, u16, i32, u32, i64, u64, f32, f64, Ref);

impl Obj {
    #[inline(always)]
    pub fn at(address: usize) -> Ref {
        NonZeroUsize::new(address).map(Self)
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.get()
    }

    #[inline(always)]
    pub fn pointer<T>(self, offset: usize) -> *mut T {
        std::ptr::with_exposed_provenance_mut(self.address() + offset)
    }

    #[inline(always)]
    pub fn klass(self) -> Klass {
        // SAFETY: allocation writes the class, which an object keeps alive.
        unsafe { self.pointer::<Klass>(0).read() }
    }

    #[inline(always)]
    pub(in crate::vm) fn set_header(self, klass: Klass, length: u32) {
        // SAFETY: every object has room for a header.
        unsafe { self.pointer::<Klass>(0).write(klass) };
        self.set(LENGTH, length);
    }

    #[inline(always)]
    pub fn get<T: Plain>(self, offset: u32) -> T {
        // SAFETY: the offset is that of an aligned field of this type, as the module's invariants say.
        unsafe { self.pointer::<T>(offset as usize).read() }
    }

    #[inline(always)]
    pub fn set<T: Plain>(self, offset: u32, value: T) {
        // SAFETY: as in `get`.
        unsafe { self.pointer::<T>(offset as usize).write(value) }
    }

    /// Reads a field of the type that `letter` starts a descriptor of.
    pub fn read(self, offset: u32, letter: u8) -> Value {
        match letter {
            b'Z' | b'B' => i32::from(self.get::<i8>(offset)).into(),
            b'C' => i32::from(self.get::<u16>(offset)).into(),
            b'S' => i32::from(self.get::<i16>(offset)).into(),
            b'I' | b'F' => self.get::<i32>(offset).into(),
            _ => Value(self.get(offset)),
        }
    }

    /// Writes a field of the type that `letter` starts a descriptor of.
    pub fn write(self, offset: u32, letter: u8, Value(bits): Value) {
        match letter {
            b'Z' => self.set(offset, bits as u8 & 1),
            b'B' => self.set(offset, bits as u8),
            b'C' | b'S' => self.set(offset, bits as u16),
            b'I' | b'F' => self.set(offset, bits as u32),
            _ => self.set(offset, bits),
        }
    }

    /// Reads an instance field that the JDK declares.
    pub fn field<T: Plain>(self, name: &str) -> T {
        self.get(self.klass().jdk_field(name, size_of::<T>()))
    }

    /// Writes an instance field that the JDK declares.
    pub fn set_field<T: Plain>(self, name: &str, value: T) {
        self.set(self.klass().jdk_field(name, size_of::<T>()), value);
    }

    /// The length of an array.
    #[inline(always)]
    pub fn length(self) -> usize {
        self.get::<u32>(LENGTH) as usize
    }

    /// The elements of an array. Don't keep the slice across a call that may run Java code.
    pub fn elements<'a, T: Plain>(self) -> &'a [T] {
        // SAFETY: `raw_elements` is in bounds, and no Java code writes to it while the slice is in use.
        unsafe { &*self.raw_elements() }
    }

    /// As [`Obj::elements`]. Keep no other slice of the same array meanwhile.
    pub fn elements_mut<'a, T: Plain>(self) -> &'a mut [T] {
        // SAFETY: as in `elements`, and the caller holds no second slice.
        unsafe { &mut *self.raw_elements() }
    }

    fn raw_elements<T>(self) -> *mut [T] {
        let klass = self.klass();
        assert!(
            klass.is_array() && size_of::<T>() == 1 << klass.element_shift,
            "an array of another type"
        );
        std::ptr::slice_from_raw_parts_mut(self.pointer(ARRAY_DATA as usize), self.length())
    }

    /// The offset of an array's element, for [`Obj::read`] and [`Obj::write`], if the index is in range.
    pub fn element_offset(self, index: i32) -> Option<usize> {
        let index = usize::try_from(index)
            .ok()
            .filter(|&index| index < self.length())?;
        Some(ARRAY_DATA as usize + (index << self.klass().element_shift))
    }

    /// A handle on an address inside this object, whose offset may not fit 32 bits.
    pub fn offset_by(self, offset: usize) -> Self {
        Self(self.0.saturating_add(offset))
    }

    /// Copies bytes from another object or this one. The ranges may overlap.
    pub fn copy_from(self, offset: usize, source: Self, source_offset: usize, length: usize) {
        // SAFETY: callers have checked both ranges against the objects' sizes.
        unsafe {
            std::ptr::copy(
                source.pointer::<u8>(source_offset),
                self.pointer(offset),
                length,
            )
        }
    }

    /// The bytes that the object takes.
    pub fn size(self) -> usize {
        let klass = self.klass();
        match klass.shape {
            Shape::Primitives | Shape::References => klass.array_size(self.length()),
            Shape::Mirror => self
                .mirrored()
                .klass()
                .map_or(klass.size, |mirrored| mirrored.mirror_size(klass))
                as usize,
            _ => klass.size as usize,
        }
    }
}

/// The contents of a local variable or a stack slot. A `long` or a `double` is all in the first of its two.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(transparent)]
pub struct Value(pub u64);

impl Value {
    pub const NULL: Self = Self(0);

    #[inline(always)]
    pub fn int(self) -> i32 {
        self.0 as i32
    }

    #[inline(always)]
    pub fn long(self) -> i64 {
        self.0 as i64
    }

    #[inline(always)]
    pub fn float(self) -> f32 {
        f32::from_bits(self.0 as u32)
    }

    #[inline(always)]
    pub fn double(self) -> f64 {
        f64::from_bits(self.0)
    }

    #[inline(always)]
    pub fn object(self) -> Ref {
        Obj::at(self.0 as usize)
    }
}

macro_rules! into_value {
    ($($type:ty => |$value:ident| $bits:expr,)*) => {
        $(impl From<$type> for Value {
            #[inline(always)]
            fn from($value: $type) -> Self {
                Self($bits)
            }
        })*
    };
}

into_value! {
    bool => |value| value.into(),
    i32 => |value| u64::from(value as u32),
    i64 => |value| value as u64,
    f32 => |value| value.to_bits().into(),
    f64 => |value| value.to_bits(),
    Obj => |value| value.address() as u64,
    Ref => |value| value.map_or(0, Obj::address) as u64,
}
