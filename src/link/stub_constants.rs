//! The constants that HotSpot appends to a class's pool for its throwing stubs (see [`super::prepare`]).
//!
//! It does so before it verifies the class, so an index just past the end of the file's own pool finds one of them.

use hashbrown::HashMap;

use super::select::Inherited;
use super::{ClassRef, Host, prepare};
use crate::classfile::{ClassFile, tag};

/// `file`, which is that of `class`, with those constants, if it gets any.
pub(super) fn extend<H: Host>(host: &H, class: &ClassRef<H>, file: &ClassFile) -> Option<ClassFile> {
    let mut pool = Appender { bytes: file.bytes.to_vec(), offsets: file.pool_offsets.clone(), known: HashMap::new() };
    if host.dialect().stubs_reuse_constants() {
        pool.index_existing(file);
    }
    for method in prepare::stubs(class) {
        let (error, message): (&[u8], _) = match Inherited::by(class, method.name, method.descriptor) {
            Inherited::Conflict(_) => {
                (b"java/lang/IncompatibleClassChangeError", [b"Conflict in ", method.name].concat())
            }
            _ => (b"java/lang/AbstractMethodError", [b"Abstract ", method.name, method.descriptor].concat()),
        };
        // The stub throws `new Error(message)`.
        let error = pool.text(error).and_then(|name| pool.add(tag::CLASS, &[name]))?;
        pool.text(&message).and_then(|text| pool.add(tag::STRING, &[text]))?;
        let constructor = [pool.text(b"<init>")?, pool.text(b"(Ljava/lang/String;)V")?];
        pool.add(tag::NAME_AND_TYPE, &constructor)
            .and_then(|constructor| pool.add(tag::METHOD, &[error, constructor]))?;
        pool.text(method.name).and(pool.text(method.descriptor))?;
    }
    let Appender { bytes, offsets, .. } = pool;
    (offsets.len() > file.pool_offsets.len()).then(|| ClassFile {
        bytes: bytes.into(),
        pool_offsets: offsets,
        ..file.clone()
    })
}

/// Adds entries after the end of a file, where a pool's offsets can point as well as anywhere.
struct Appender {
    bytes: Vec<u8>,
    offsets: Vec<u32>,
    /// The index of each encoded entry that may be used again.
    known: HashMap<Vec<u8>, u16>,
}

impl Appender {
    fn index_existing(&mut self, file: &ClassFile) {
        for (index, &offset) in (0..).zip(&file.pool_offsets).filter(|&(_, &offset)| offset != 0) {
            let entry = &file.bytes[offset as usize..];
            let length = match entry[0] {
                tag::UTF8 => 3 + file.utf8(index).len(),
                tag::CLASS => 3,
                tag::NAME_AND_TYPE | tag::METHOD => 5,
                _ => continue,
            };
            self.known.insert(entry[..length].to_vec(), index);
        }
    }

    fn text(&mut self, text: &[u8]) -> Option<u16> {
        self.intern([&[tag::UTF8], &u16::try_from(text.len()).ok()?.to_be_bytes()[..], text].concat())
    }

    fn add(&mut self, tag: u8, operands: &[u16]) -> Option<u16> {
        self.intern([tag].into_iter().chain(operands.iter().flat_map(|operand| operand.to_be_bytes())).collect())
    }

    fn intern(&mut self, entry: Vec<u8>) -> Option<u16> {
        if let Some(&index) = self.known.get(&entry) {
            return Some(index);
        }
        let index = u16::try_from(self.offsets.len()).ok().filter(|&index| index < u16::MAX)?;
        self.offsets.push(self.bytes.len() as u32);
        self.bytes.extend(&entry);
        self.known.insert(entry, index);
        Some(index)
    }
}
