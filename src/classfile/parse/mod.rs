//! The parsing walk, which checks the format as it goes (JVMS 4.8).

use bytes::Bytes;

use super::ClassFile;
use crate::outcome::{Dialect, FormatFault};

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
    parse_with(bytes, options, &mut |_, _| true).map_err(|fault| fault.expect("placeholder"))
}

/// Parses a class file for a loader. The JVM loads each direct superinterface when it meets it, so that error
/// comes before any later fault in the file: `load_interface` gets the class's name and the interface's, and
/// stops the walk by returning false, which gives `Err(None)`.
pub fn parse_with(
    _bytes: Bytes,
    _options: ParseOptions<'_>,
    _load_interface: &mut dyn FnMut(&[u8], &[u8]) -> bool,
) -> Result<ClassFile, Option<FormatFault>> {
    unimplemented!("placeholder")
}
