//! Objects.
//!
//! An object starts with its class and a lock word. An array goes on with its length and its elements, and an
//! instance with its fields. Objects never move, so a reference is an address.
//!
//! Safe code reaches an object's contents through a [`Place`](super::Place) or its
//! [`Elements`](super::Elements), which check bounds and types against the object's class. The unchecked forms
//! here are for the interpreter and the collector, whose offsets come from verified code or from the class.

use std::ptr::NonNull;

use super::Plain;
use crate::vm::{Klass, Shape};

const LOCK: u32 = 8;
const LENGTH: u32 = 12;
pub const FIELDS_START: u32 = 12;
pub const ARRAY_DATA: u32 = 16;

/// A handle on an object, which is valid while a root keeps the object alive; see [`crate::vm::Vm::keep`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Obj(NonNull<u8>);

/// A reference that may be null.
pub type Ref = Option<Obj>;

impl Obj {
    /// # Safety
    /// `address` is zero or that of a live object.
    #[inline(always)]
    pub(super) unsafe fn at(address: usize) -> Ref {
        NonNull::new(std::ptr::with_exposed_provenance_mut(address)).map(Self)
    }

    /// Makes an object by writing its header.
    ///
    /// # Safety
    /// `memory` is fresh from the space, and large enough for an object of this class and length.
    #[inline(always)]
    pub(in crate::vm) unsafe fn create(memory: NonNull<u8>, klass: Klass, length: u32) -> Self {
        let object = Self(memory);
        // SAFETY: every object has room for a header.
        unsafe {
            object.pointer::<Klass>(0).write(klass);
            object.set(LENGTH, length);
        }
        object
    }

    #[inline(always)]
    pub fn address(self) -> usize {
        self.0.as_ptr().expose_provenance()
    }

    #[inline(always)]
    pub(in crate::vm) fn pointer<T>(self, offset: usize) -> *mut T {
        self.0.as_ptr().wrapping_add(offset).cast()
    }

    #[inline(always)]
    pub fn klass(self) -> Klass {
        // SAFETY: `create` wrote the class, which an object keeps alive.
        unsafe { self.pointer::<Klass>(0).read() }
    }

    /// # Safety
    /// The object has a field of this type at `offset`.
    #[inline(always)]
    pub(in crate::vm) unsafe fn get<T: Plain>(self, offset: u32) -> T {
        // SAFETY: fields are aligned.
        unsafe { self.pointer::<T>(offset as usize).read() }
    }

    /// # Safety
    /// As for [`Obj::get`].
    #[inline(always)]
    pub(in crate::vm) unsafe fn set<T: Plain>(self, offset: u32, value: T) {
        // SAFETY: fields are aligned, and no Rust reference points into an object.
        unsafe { self.pointer::<T>(offset as usize).write(value) }
    }

    #[inline(always)]
    pub(in crate::vm) fn lock_word(self) -> u32 {
        // SAFETY: every object has one.
        unsafe { self.get(LOCK) }
    }

    #[inline(always)]
    pub(in crate::vm) fn set_lock_word(self, word: u32) {
        // SAFETY: every object has one.
        unsafe { self.set(LOCK, word) }
    }

    /// The length of an array. For any other object it is a number without meaning.
    #[inline(always)]
    pub fn length(self) -> usize {
        // SAFETY: no object is smaller than an empty array, and these four bytes never hold a reference.
        unsafe { self.get::<u32>(LENGTH) as usize }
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
