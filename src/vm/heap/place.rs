//! Checked access to single fields and elements.

use super::{ARRAY_DATA, Obj, Plain, Ref, Value, Word};
use crate::vm::Klass;
use crate::vm::runtime::{KEY_FIELD, Key};

/// A field or an element of an object. Only the object's own class says where one is and what it holds.
#[derive(Clone, Copy)]
pub struct Place {
    address: *mut u8,
    letter: u8,
}

impl Place {
    /// How the descriptor of its type starts.
    pub fn letter(self) -> u8 {
        self.letter
    }

    #[inline]
    fn pointer<T: Plain>(self) -> *mut T {
        assert!(T::stands_for(self.letter), "a field of another type");
        self.address.cast()
    }

    #[inline]
    pub fn get<T: Plain>(self) -> T {
        // SAFETY: a place is aligned and within its object, and `pointer` checks its type.
        unsafe { self.pointer::<T>().read() }
    }

    #[inline]
    pub fn set<T: Plain>(self, value: T) {
        // SAFETY: as in `get`.
        unsafe { self.pointer::<T>().write(value) }
    }

    pub fn read(self) -> Value {
        match self.letter {
            b'Z' | b'B' => i32::from(self.get::<i8>()).into(),
            b'C' => i32::from(self.get::<u16>()).into(),
            b'S' => i32::from(self.get::<i16>()).into(),
            b'I' | b'F' => self.get::<i32>().into(),
            b'J' | b'D' => self.get::<i64>().into(),
            _ => self.get::<Ref>().into(),
        }
    }

    pub fn write(self, value: Value) {
        let Word(bits) = value.word_for(self.letter);
        match self.letter {
            b'Z' => self.set(bits as u8 & 1),
            b'B' => self.set(bits as u8),
            b'C' | b'S' => self.set(bits as u16),
            b'I' | b'F' => self.set(bits as u32),
            b'J' | b'D' => self.set(bits),
            _ => self.set(value.object()),
        }
    }
}

impl Obj {
    fn place_at(self, offset: usize, letter: u8) -> Place {
        Place {
            address: self.pointer(offset),
            letter,
        }
    }

    /// The instance field of this name, if the object has one.
    pub fn place(self, name: &str) -> Option<Place> {
        let (offset, letter) = self.klass().instance_field(name)?;
        Some(self.place_at(offset as usize, letter))
    }

    /// An instance field that every supported JDK which reaches this call has.
    pub fn jdk_place(self, name: &str) -> Place {
        self.place(name)
            .unwrap_or_else(|| panic!("{} has no field {name}", self.klass().name()))
    }

    /// Reads an instance field that the JDK declares.
    pub fn field<T: Plain>(self, name: &str) -> T {
        self.jdk_place(name).get()
    }

    /// Writes an instance field that the JDK declares.
    pub fn set_field<T: Plain>(self, name: &str, value: T) {
        self.jdk_place(name).set(value);
    }

    /// The field that the VM reads most in an object of this kind, which takes no search.
    #[inline(always)]
    pub(in crate::vm) fn key(self, key: Key) -> Place {
        assert!(self.klass().key == Some(key), "an object of another class");
        self.place_at(KEY_FIELD as usize, key.letter())
    }

    /// An array's element, if this is an array and the index is in range.
    pub fn element(self, index: i32) -> Option<Place> {
        let (klass, index) = (self.klass(), usize::try_from(index).ok()?);
        if !klass.is_array() || index >= self.length() {
            return None;
        }
        let offset = ARRAY_DATA as usize + (index << klass.element_shift);
        Some(self.place_at(offset, klass.element_letter))
    }
}

impl Klass {
    /// The field at this index among those that the class declares, if it is static.
    pub fn static_place(self, index: usize) -> Option<Place> {
        let field = self.fields().at(index);
        if !field.access.is_static() {
            return None;
        }
        let offset = self.offsets[index] as usize;
        Some(self.mirror().place_at(offset, field.descriptor[0]))
    }

    /// The static field of this name, if the class declares one.
    pub fn static_named(self, name: &str) -> Option<Place> {
        self.fields()
            .named(name.as_bytes())
            .find_map(|(index, _)| self.static_place(index))
    }
}
