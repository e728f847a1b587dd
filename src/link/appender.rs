//! Adding constants to a parsed class file, as HotSpot adds them to its own copy of a pool.

use hashbrown::HashMap;

use crate::classfile::{ClassFile, PoolEntry, tag};

/// The entries go after the end of the file, where a pool's positions can point as well as anywhere.
pub(super) struct Appender {
    bytes: Vec<u8>,
    entries: Vec<PoolEntry>,
    /// The index of each encoded entry that may be used again.
    known: HashMap<Vec<u8>, u16>,
}

impl Appender {
    pub fn to(file: &ClassFile) -> Self {
        Self {
            bytes: file.bytes.to_vec(),
            entries: file.pool_entries.clone(),
            known: HashMap::new(),
        }
    }

    /// `file` with the longer pool.
    pub fn finish(self, file: ClassFile) -> ClassFile {
        ClassFile {
            bytes: self.bytes.into(),
            pool_entries: self.entries,
            ..file
        }
    }

    /// Makes the class constant at `index` name another class.
    pub fn rename_class(&mut self, index: u16, name: &[u8]) -> Option<()> {
        let (name, operand) = (
            self.text(name)?,
            self.entries[usize::from(index)].position as usize + 1,
        );
        self.bytes[operand..operand + 2].copy_from_slice(&name.to_be_bytes());
        self.entries[usize::from(index)].first = name;
        Some(())
    }

    pub fn index_existing(&mut self, file: &ClassFile) {
        for (entry, index) in file.pool_entries.iter().zip(0..) {
            let length = match entry.tag {
                tag::UTF8 => 3 + usize::from(entry.first),
                tag::CLASS => 3,
                tag::NAME_AND_TYPE | tag::METHOD => 5,
                _ => continue,
            };
            self.known.insert(
                file.bytes[entry.position as usize..][..length].to_vec(),
                index,
            );
        }
    }

    pub fn text(&mut self, text: &[u8]) -> Option<u16> {
        self.intern(
            [
                &[tag::UTF8],
                &u16::try_from(text.len()).ok()?.to_be_bytes()[..],
                text,
            ]
            .concat(),
        )
    }

    pub fn add(&mut self, tag: u8, operands: &[u16]) -> Option<u16> {
        self.intern(
            [tag]
                .into_iter()
                .chain(operands.iter().flat_map(|operand| operand.to_be_bytes()))
                .collect(),
        )
    }

    fn intern(&mut self, entry: Vec<u8>) -> Option<u16> {
        if let Some(&index) = self.known.get(&entry) {
            return Some(index);
        }
        let index = u16::try_from(self.entries.len())
            .ok()
            .filter(|&index| index < u16::MAX)?;
        self.bytes.extend(&entry);
        self.entries
            .push(PoolEntry::at(&self.bytes, self.bytes.len() - entry.len()));
        self.known.insert(entry, index);
        Some(index)
    }
}
