//! The state of a walk, and the reading and refusing that all its steps share.

use hashbrown::HashSet;

use super::code::Variable;
use super::{ParseOptions, Progress, Section};
use crate::classfile::cursor::Cursor;
use crate::classfile::{AttributeKind, ClassFile, Span};
use crate::dialect::Dialect;
use crate::fault::{FormatFault, FormatRule, Subject};

pub(super) type Result<T = ()> = std::result::Result<T, FormatFault>;

/// How much a walk checks.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Mode {
    /// Only that the file has the layout of a class file.
    Lenient,
    /// What is needed to use the class.
    Trusted,
    Strict,
}

pub(super) struct Walk<'a> {
    pub bytes: &'a [u8],
    pub input: Cursor<'a>,
    pub mode: Mode,
    pub dialect: Dialect,
    /// The class's name as far as it is known.
    pub name: Option<&'a [u8]>,
    /// The result so far, without its bytes.
    pub file: ClassFile,
    pub progress: Progress,
    /// The position of the item under check, for faults.
    pub item: usize,
    /// The position of the superclass's index.
    pub supertypes_at: usize,
    /// The tag of the first module or package constant.
    pub module_tag: Option<u8>,
    /// How many bootstrap methods the pool's constants need.
    pub bootstraps_needed: u32,
    /// The local variables of the current method, and the generic types of some.
    pub variables: Vec<Variable>,
    pub variable_types: Vec<Variable>,
}

/// Leaves the function with a fault unless the condition holds.
macro_rules! require {
    ($walk:expr, $condition:expr, $rule:expr $(, $subject:expr)*) => {
        let holds: bool = $condition;
        if !holds {
            return Err($walk.fault($rule, &[$($crate::classfile::parse::walk::Mention::from($subject)),*]));
        }
    };
}
pub(super) use require;

/// A [`Subject`] that costs nothing until there is a fault.
#[derive(Clone, Copy)]
pub(super) enum Mention<'a> {
    Number(u32),
    Flags(u16),
    Text(&'a [u8]),
}

impl From<u32> for Mention<'_> {
    fn from(number: u32) -> Self {
        Self::Number(number)
    }
}

impl From<u16> for Mention<'_> {
    fn from(number: u16) -> Self {
        Self::Number(number.into())
    }
}

impl<'a> From<&'a [u8]> for Mention<'a> {
    fn from(text: &'a [u8]) -> Self {
        Self::Text(text)
    }
}

impl From<AttributeKind> for Mention<'_> {
    fn from(kind: AttributeKind) -> Self {
        Self::Text(kind.name().as_bytes())
    }
}

impl<'a> Walk<'a> {
    pub fn checking(bytes: &'a [u8], options: ParseOptions<'a>) -> Self {
        // Spans are 32 bits wide, and no Java array holds more, so the rest of such a file counts as missing.
        let bytes = &bytes[..bytes.len().min(i32::MAX as usize)];
        Self {
            bytes,
            input: Cursor::new(bytes),
            mode: if options.trusted {
                Mode::Trusted
            } else {
                Mode::Strict
            },
            dialect: options.dialect,
            name: options.expected_name,
            file: ClassFile::default(),
            progress: Progress::default(),
            item: 0,
            supertypes_at: 0,
            module_tag: None,
            bootstraps_needed: 0,
            variables: Vec::new(),
            variable_types: Vec::new(),
        }
    }

    pub fn lenient(bytes: &'a [u8]) -> Self {
        let options = ParseOptions {
            dialect: Dialect::NEWEST,
            expected_name: None,
            trusted: true,
        };
        Self {
            mode: Mode::Lenient,
            ..Self::checking(bytes, options)
        }
    }

    #[inline]
    pub fn is_strict(&self) -> bool {
        self.mode == Mode::Strict
    }

    #[inline]
    pub fn major(&self) -> u16 {
        self.file.version.major
    }

    #[cold]
    #[inline(never)]
    pub fn fault(&self, rule: FormatRule, mentions: &[Mention<'_>]) -> FormatFault {
        let subjects = mentions.iter().map(|&mention| match mention {
            Mention::Number(number) => Subject::Number(number),
            Mention::Flags(flags) => Subject::Flags(flags),
            Mention::Text(text) => Subject::Text(text.into()),
        });
        FormatFault::new(
            rule,
            self.item,
            self.name.unwrap_or(b"<Unknown>").into(),
            subjects.collect(),
        )
    }

    #[cold]
    pub fn truncated(&self) -> FormatFault {
        self.fault(FormatRule::Truncated, &[])
    }

    /// Notes that the next item starts here.
    #[inline]
    pub fn begin_item(&mut self) {
        self.item = self.input.position;
    }

    /// Notes that all before this point was read, and how many items of the section are to come.
    #[inline]
    pub fn reached(&mut self, section: Section, missing: u16) {
        self.progress = Progress {
            section,
            missing,
            offset: self.input.position,
        };
    }

    /// Makes sure that there are `length` more bytes, without reading them.
    #[inline]
    pub fn need(&self, length: usize) -> Result {
        if self.input.rest().len() < length {
            Err(self.truncated())
        } else {
            Ok(())
        }
    }

    #[inline]
    pub fn u16(&mut self) -> Result<u16> {
        self.input.u16().ok_or_else(|| self.truncated())
    }

    #[inline]
    pub fn u32(&mut self) -> Result<u32> {
        self.input.u32().ok_or_else(|| self.truncated())
    }

    /// Reads several numbers, with one check of the length.
    #[inline(always)]
    pub fn shorts<const N: usize>(&mut self) -> Result<[u16; N]> {
        let bytes = self.take(2 * N)?;
        Ok(std::array::from_fn(|at| {
            u16::from_be_bytes([bytes[2 * at], bytes[2 * at + 1]])
        }))
    }

    #[inline]
    pub fn take(&mut self, length: usize) -> Result<&'a [u8]> {
        self.input.take(length).ok_or_else(|| self.truncated())
    }

    #[inline]
    pub fn skip(&mut self, length: usize) -> Result<Span> {
        let start = self.input.position;
        self.take(length)?;
        Ok(self.span_from(start))
    }

    /// Reads `count` rows of `N` numbers, and gives each with its position.
    #[inline]
    pub fn rows<const N: usize>(
        &mut self,
        count: u16,
    ) -> Result<impl Iterator<Item = (usize, [u16; N])> + use<'a, N>> {
        let start = self.input.position;
        let rows = crate::classfile::rows(self.take(2 * N * usize::from(count))?);
        Ok(rows
            .enumerate()
            .map(move |(row, values)| (start + 2 * N * row, values)))
    }

    #[inline]
    pub fn span_from(&self, start: usize) -> Span {
        Span {
            start: start as u32,
            length: (self.input.position - start) as u32,
        }
    }
}

/// The first of `items` that equals an earlier one.
pub(super) fn first_repeated<T: Copy + Eq + std::hash::Hash>(
    items: impl ExactSizeIterator<Item = T>,
) -> Option<(usize, T)> {
    /// Up to here, comparing all pairs is quicker than hashing.
    const FEW: usize = 12;
    if items.len() <= FEW {
        let items: smallvec::SmallVec<T, FEW> = items.collect();
        return items
            .iter()
            .copied()
            .enumerate()
            .find(|(position, item)| items[..*position].contains(item));
    }
    let mut seen = HashSet::with_capacity(items.len());
    items.enumerate().find(|&(_, item)| !seen.insert(item))
}
