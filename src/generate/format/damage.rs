//! Damage that knows nothing of the format.

use arbitrary::{Result, Unstructured};

use crate::generate::Mutator;

type Damage = fn(&mut Unstructured<'_>, &mut Vec<u8>, usize) -> Result<()>;

/// Each gets a position inside the file.
const DAMAGES: &[(&str, Damage)] = &[
    ("flip-bit", |u, bytes, at| {
        u.int_in_range(0..=7).map(|bit| bytes[at] ^= 1 << bit)
    }),
    ("overwrite-byte", |u, bytes, at| {
        u.arbitrary().map(|byte| bytes[at] = byte)
    }),
    ("nudge-byte", |u, bytes, at| {
        u.choose(&[1, 2, 254, 255])
            .map(|&step| bytes[at] = bytes[at].wrapping_add(step))
    }),
    ("insert-byte", |u, bytes, at| {
        u.choose(&[0, 1, 0xFF]).map(|&byte| bytes.insert(at, byte))
    }),
    ("delete-bytes", |u, bytes, at| {
        u.int_in_range(at + 1..=bytes.len().min(at + 8))
            .map(|end| _ = bytes.drain(at..end))
    }),
    ("copy-bytes", |u, bytes, at| {
        let from = u.choose_index(bytes.len())?;
        let length = u.int_in_range(1..=8)?.min(bytes.len() - from.max(at));
        bytes.copy_within(from..from + length, at);
        Ok(())
    }),
    ("truncate", |_, bytes, at| {
        bytes.truncate(at);
        Ok(())
    }),
    ("append-byte", |u, bytes, _| {
        u.arbitrary().map(|byte| bytes.push(byte))
    }),
];

pub fn mutators() -> impl Iterator<Item = Mutator> {
    DAMAGES.iter().map(|&(name, damage)| {
        Mutator::new(name, move |u, case, _| {
            let subject = case.choose_subject(u)?;
            let mut bytes = subject.bytes.to_vec();
            let position = u.choose_index(bytes.len())?;
            damage(u, &mut bytes, position)?;
            subject.bytes = bytes.into();
            Ok(true)
        })
    })
}
