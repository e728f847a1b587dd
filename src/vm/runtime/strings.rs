//! Strings between Java and Rust, and the table of interned ones (JVMS 5.1).

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use super::Key;
use super::layout::STRING_CODER;
use crate::names::mutf8;
use crate::vm::{Elements, Klass, Obj, Ref, Throws, Vm};

const LATIN1: u8 = 0;
const UTF16: u8 = 1;

fn hash(bytes: &[u8]) -> u64 {
    FixedState::default().hash_one(bytes)
}

/// The coder and the bytes that the JDK's `String` would hold.
fn compact(units: &[u16]) -> (u8, Vec<u8>) {
    match units.iter().map(|&unit| u8::try_from(unit)).collect() {
        Ok(bytes) => (LATIN1, bytes),
        Err(_) => (
            UTF16,
            units.iter().flat_map(|unit| unit.to_ne_bytes()).collect(),
        ),
    }
}

impl Obj {
    /// The coder and the bytes of this `String`.
    fn string_parts(self) -> (u8, Elements<u8>) {
        let value = self.key(Key::Characters).get::<Ref>();
        // SAFETY: `key` has checked that it is a `String`.
        let coder = unsafe { self.get(STRING_CODER) };
        (coder, value.map(Self::elements).unwrap_or_default())
    }

    fn string_hash(self) -> u64 {
        self.string_parts().1.lend(|bytes| hash(bytes))
    }

    /// The characters of this `String`.
    pub fn units(self) -> Vec<u16> {
        let (coder, bytes) = self.string_parts();
        bytes.lend(|bytes| match coder {
            LATIN1 => bytes.iter().map(|&byte| byte.into()).collect(),
            _ => bytes
                .as_chunks()
                .0
                .iter()
                .map(|&pair| u16::from_ne_bytes(pair))
                .collect(),
        })
    }

    /// This `String`, with U+FFFD for each lone surrogate.
    pub fn text(self) -> String {
        match self.string_parts() {
            (LATIN1, bytes) => bytes.iter().map(char::from).collect(),
            _ => String::from_utf16_lossy(&self.units()),
        }
    }

    /// This `String` in modified UTF-8.
    pub fn mutf8(self) -> Vec<u8> {
        match self.string_parts() {
            (LATIN1, bytes) if bytes.iter().all(|byte| (1..0x80).contains(&byte)) => bytes.to_vec(),
            _ => mutf8::encode_units(self.units()),
        }
    }

    /// This `String` as the internal name of a class or a package.
    pub fn internal_name(self) -> Vec<u8> {
        let mut name = self.mutf8();
        name.iter_mut()
            .filter(|byte| **byte == b'.')
            .for_each(|byte| *byte = b'/');
        name
    }
}

impl Vm {
    fn string_class(&self) -> Throws<Klass> {
        if let Some(klass) = self.string_class.get() {
            return Ok(klass);
        }
        let klass = self.boot_class("java/lang/String")?;
        self.string_class.set(Some(klass));
        Ok(klass)
    }

    fn new_compact_string(&self, coder: u8, bytes: &[u8]) -> Throws<Obj> {
        let value = self.new_bytes(bytes)?;
        let string = self.new_object(self.string_class()?)?;
        string.key(Key::Characters).set(Some(value));
        // SAFETY: it is a `String`.
        unsafe { string.set(STRING_CODER, coder) };
        Ok(string)
    }

    pub fn new_string(&self, text: &str) -> Throws<Obj> {
        if text.is_ascii() {
            return self.new_compact_string(LATIN1, text.as_bytes());
        }
        self.new_string_from_units(&text.encode_utf16().collect::<Vec<_>>())
    }

    pub fn new_string_from_units(&self, units: &[u16]) -> Throws<Obj> {
        let (coder, bytes) = compact(units);
        self.new_compact_string(coder, &bytes)
    }

    /// A `String[]`.
    pub fn new_strings<S: AsRef<str>>(&self, texts: impl IntoIterator<Item = S>) -> Throws<Obj> {
        let strings = texts
            .into_iter()
            .map(|text| self.new_string(text.as_ref()).map(Some));
        self.new_references("java/lang/String", &strings.collect::<Throws<Vec<_>>>()?)
    }

    /// The interned string for modified UTF-8.
    pub fn intern_text(&self, text: &[u8]) -> Throws<Obj> {
        let converted =
            (!text.is_ascii()).then(|| compact(&mutf8::units(text).collect::<Vec<_>>()));
        let parts = converted
            .as_ref()
            .map_or((LATIN1, text), |(coder, bytes)| (*coder, bytes));
        let found = self
            .interned
            .borrow()
            .find(hash(parts.1), |string| {
                let (coder, bytes) = string.string_parts();
                coder == parts.0 && bytes.lend(|bytes| bytes == parts.1)
            })
            .copied();
        match found {
            Some(string) => Ok(self.keep(string)),
            None => Ok(self.intern(self.new_compact_string(parts.0, parts.1)?)),
        }
    }

    pub fn intern(&self, string: Obj) -> Obj {
        let (coder, bytes) = string.string_parts();
        let is_equal = |other: &Obj| {
            let (other_coder, other_bytes) = other.string_parts();
            coder == other_coder && bytes.has_bytes_of(other_bytes)
        };
        let mut table = self.interned.borrow_mut();
        let entry = table.entry(string.string_hash(), is_equal, |other| other.string_hash());
        self.keep(*entry.or_insert(string).get())
    }
}
