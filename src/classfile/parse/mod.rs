//! The parsing walk, which checks the format as it goes (JVMS 4.8).
//!
//! A file may break many rules, and the JVM reports the first that it meets, so the order of the checks here is part
//! of their meaning. So is the point at which a file counts as truncated.

mod attributes;
mod class_attributes;
mod code;
mod constants;
mod flags;
mod groups;
mod header;
mod inner_classes;
mod members;
mod names;
mod syntax;
mod walk;

use bytes::Bytes;

use self::walk::{Mode, Walk};
use super::ClassFile;
use crate::dialect::Dialect;
use crate::fault::FormatFault;
use crate::names::Name;

#[derive(Clone, Copy, Debug)]
pub struct ParseOptions<'a> {
    pub dialect: Dialect,
    /// The name that the class was asked for by, if any.
    pub expected_name: Option<&'a [u8]>,
    /// Whether to spare the checks that the JVM spares classes of the boot loader.
    pub trusted: bool,
}

/// Parses a class file on its own.
pub fn parse(bytes: Bytes, options: ParseOptions<'_>) -> Result<ClassFile, FormatFault> {
    let mut walk = Walk::checking(&bytes, options);
    walk.up_to_interfaces()?;
    walk.interfaces(&mut |_, _| true)?;
    walk.after_interfaces()?;
    let file = walk.file;
    Ok(ClassFile { bytes, ..file })
}

/// Parses a class file for a loader. The JVM loads each direct superinterface when it meets it, so that error
/// comes before any later fault in the file: `load_interface` gets the class's name and the interface's, and
/// stops the walk by returning false, which gives `Err(None)`.
pub fn parse_with(
    bytes: Bytes,
    options: ParseOptions<'_>,
    load_interface: &mut dyn FnMut(&[u8], &[u8]) -> bool,
) -> Result<ClassFile, Option<FormatFault>> {
    let mut walk = Walk::checking(&bytes, options);
    walk.up_to_interfaces()?;
    if !walk.interfaces(load_interface)? {
        return Err(None);
    }
    walk.after_interfaces()?;
    let file = walk.file;
    Ok(ClassFile { bytes, ..file })
}

/// The name that a class file gives itself, if the file is readable that far. Nothing else is checked.
pub fn name_of(bytes: &[u8]) -> Option<Name> {
    let mut walk = Walk::lenient(bytes);
    walk.up_to_interfaces().ok()?;
    super::Pool::new(bytes, &walk.file.pool_entries)
        .class_name(walk.file.this_class)
        .map(Name::from)
}

/// The parts of a class file, in order.
#[derive(
    Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, strum::Display, strum::EnumString,
)]
#[strum(serialize_all = "lowercase")]
pub enum Section {
    /// Before the first byte.
    #[default]
    Start,
    /// The magic number and the version.
    Version,
    Pool,
    /// The class's flags, name, superclass and interfaces.
    Class,
    Fields,
    Methods,
    Attributes,
}

/// How far a walk has come.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Progress {
    /// The last section that was begun.
    pub section: Section,
    /// How many of the items that its count promises are still unread.
    pub missing: u16,
    /// The end of the last item or count.
    pub offset: usize,
}

impl Progress {
    pub fn read_every_section(self) -> bool {
        self.section == Section::Attributes && self.missing == 0
    }
}

/// Walks as much of a file as has the layout of a class file, checking nothing. Flags are left as they are written
/// and attributes are not looked into.
pub(super) fn outline(bytes: Bytes) -> (ClassFile, Progress) {
    let mut walk = Walk::lenient(&bytes);
    // The progress says where a fault stopped the walk.
    let _ = walk
        .up_to_interfaces()
        .and_then(|()| walk.interfaces(&mut |_, _| true))
        .and_then(|_| walk.after_interfaces());
    let Walk { file, progress, .. } = walk;
    (ClassFile { bytes, ..file }, progress)
}

impl Walk<'_> {
    fn up_to_interfaces(&mut self) -> Result<(), FormatFault> {
        self.version()?;
        self.constants()?;
        self.identity()
    }

    fn after_interfaces(&mut self) -> Result<(), FormatFault> {
        self.fields()?;
        self.methods()?;
        self.class_attributes()?;
        if self.mode == Mode::Lenient {
            Ok(())
        } else {
            self.finish()
        }
    }
}
