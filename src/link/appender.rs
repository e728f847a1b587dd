//! Adding constants to a parsed class file, as HotSpot adds them to its own copy of a pool.

use hashbrown::HashMap;

use crate::classfile::{ClassFile, tag};

/// The entries go after the end of the file, where a pool's offsets can point as well as anywhere.
pub(super) struct Appender {
    bytes: Vec<u8>,
    offsets: Vec<u32>,
    /// The index of each encoded entry that may be used again.
    known: HashMap<Vec<u8>, u16>,
}

impl Appender {
    pub fn to(file: &ClassFile) -> Self {
        Self { bytes: file.bytes.to_vec(), offsets: file.pool_offsets.clone(), known: HashMap::new() }
    }

    /// `file` with the longer pool.
    pub fn finish(self, file: ClassFile) -> ClassFile {
        ClassFile { bytes: self.bytes.into(), pool_offsets: self.offsets, ..file }
    }

    /// Makes the class constant at `index` name another class.
    pub fn rename_class(&mut self, index: u16, name: &[u8]) -> Option<()> {
        let (name, operand) = (self.text(name)?, self.offsets[usize::from(index)] as usize + 1);
        self.bytes[operand..operand + 2].copy_from_slice(&name.to_be_bytes());
        Some(())
    }

    pub fn index_existing(&mut self, file: &ClassFile) {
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

    pub fn text(&mut self, text: &[u8]) -> Option<u16> {
        self.intern([&[tag::UTF8], &u16::try_from(text.len()).ok()?.to_be_bytes()[..], text].concat())
    }

    pub fn add(&mut self, tag: u8, operands: &[u16]) -> Option<u16> {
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
