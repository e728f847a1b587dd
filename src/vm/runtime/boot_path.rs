//! Where the boot loader looks besides the JDK's image.

use std::io;
use std::path::PathBuf;

use bytes::Bytes;

use crate::jdk::Launch;
use crate::source::{ClassPath, Element};

pub struct BootPath {
    /// `--patch-module`.
    patches: Vec<(String, ClassPath)>,
    /// `-Xbootclasspath/a`.
    appended: ClassPath,
}

impl BootPath {
    /// As on the JVM, an element that can't be opened is passed over.
    pub fn new(launch: &Launch) -> Self {
        let open = |paths: &[PathBuf]| {
            ClassPath::new(
                paths
                    .iter()
                    .filter_map(|path| Element::open(path, None, false).ok())
                    .collect(),
            )
        };
        Self {
            patches: launch
                .patch_module
                .iter()
                .map(|(module, paths)| (module.clone(), open(paths)))
                .collect(),
            appended: open(&launch.boot_append),
        }
    }

    /// A class's bytes and their location: from a patch of `module`, or without one from the appended path.
    pub fn find(&self, module: Option<&str>, name: &[u8]) -> Option<io::Result<(Bytes, &str)>> {
        let path = match module {
            Some(module) => &self.patches.iter().find(|patch| patch.0 == module)?.1,
            None => &self.appended,
        };
        let (element, bytes) = path.find(name)?;
        Some(bytes.map(|bytes| (bytes, path.elements()[element].location())))
    }
}
