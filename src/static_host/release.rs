//! Freeing a class's file, and reading it again if it is wanted after all.
//!
//! A file that cannot be had again, byte for byte, spoils the whole judgement.

use std::io;
use std::sync::Arc;

use super::{Class, Culprit, Defect, PredictedError, StaticHost};
use crate::classfile::{self, ClassFile, ParseOptions};
use crate::fault::Derivation;
use crate::link::{Host, LoaderKind};
use crate::source::{SourceError, damaged};

impl StaticHost {
    /// Frees the file of a class in such a way that [`Host::class_file`] can still give it.
    pub fn put_away(class: &Class) {
        if let Some(file) = class.file() {
            class
                .data
                .checksum
                .get_or_init(|| crc32fast::hash(&file.bytes));
            class.release_file();
        }
    }

    /// The file of a class, or `None` for an array class and for a file that is lost. Whoever asks must end with
    /// [`StaticHost::confirm_files`].
    pub fn file_of(&self, class: &Class) -> Option<Arc<ClassFile>> {
        if class.is_array() {
            None
        } else {
            self.class_file(class).ok()
        }
    }

    /// Fails if some file could not be read again, so that what has been found cannot be trusted.
    pub fn confirm_files(&self) -> Result<(), SourceError> {
        self.lost_file.lock().take().map_or(Ok(()), Err)
    }

    pub(super) fn read_again(&self, class: &Class) -> Result<Arc<ClassFile>, PredictedError> {
        self.same_file(class).map(Arc::new).map_err(|cause| {
            let source = self.location(class.loader(), class.data.origin);
            let culprit = Culprit {
                class: class.name().clone(),
                loader: class.loader().data.name().clone(),
                source: source.clone(),
                failure: Defect::Unreadable(cause.kind().into()),
            };
            self.lost_file
                .lock()
                .get_or_insert(SourceError::new(source, cause));
            let name = class.name().clone();
            PredictedError {
                culprit: Some(Arc::new(culprit)),
                ..PredictedError::new(Derivation::ClassNotFound { name })
            }
        })
    }

    fn same_file(&self, class: &Class) -> io::Result<ClassFile> {
        let changed = || {
            damaged(format!(
                "{} changed while it was being read",
                class.name().dotted()
            ))
        };
        let element = self
            .element(class.loader(), class.data.origin)
            .ok_or_else(changed)?;
        let bytes = element.source().class(class.name())?.ok_or_else(changed)?;
        if class.data.checksum.get() != Some(&crc32fast::hash(&bytes)) {
            return Err(changed());
        }
        let options = ParseOptions {
            dialect: self.dialect,
            expected_name: None,
            trusted: class.loader().kind() == LoaderKind::Boot,
        };
        classfile::parse(bytes, options).map_err(|_| changed())
    }
}

#[cfg(test)]
mod tests {
    use std::fs;

    use super::*;
    use crate::classfile::text::assemble;
    use crate::jdk::{Jdk, Launch};
    use crate::link;
    use crate::source::ClassPathBuilder;

    fn class_with(code: &str) -> Vec<u8> {
        let text =
            format!("version 52, class A, method static f ()V stack 1 locals 0 {{ {code} }}");
        assemble(&text).unwrap()
    }

    /// Loads a good class, frees its file, puts `later` in its place, and tells whether it links and is confirmed.
    fn passes_after(later: Option<Vec<u8>>) -> (bool, bool) {
        let (jdk, folder) = (Jdk::find(None).unwrap(), tempfile::tempdir().unwrap());
        let path = folder.path().join("A.class");
        fs::write(&path, class_with("nop, return")).unwrap();
        let mut class_path = ClassPathBuilder::new(jdk.dialect());
        class_path.add_listed(folder.path()).unwrap();
        let host = StaticHost::new(&jdk, &Launch::default(), class_path.build().into()).unwrap();
        let class = link::load(&host, host.application_loader(), b"A").unwrap();

        StaticHost::put_away(&class);
        match later {
            Some(bytes) => fs::write(path, bytes).unwrap(),
            None => fs::remove_file(path).unwrap(),
        }
        assert_eq!(class.methods().len(), 1);
        (
            link::link(&host, &class).is_ok(),
            host.confirm_files().is_ok(),
        )
    }

    #[test]
    fn only_the_same_bytes_stand_in_for_a_freed_file() {
        assert_eq!(passes_after(Some(class_with("nop, return"))), (true, true));
        assert_eq!(
            passes_after(Some(class_with("return, return"))),
            (false, false)
        );
        assert_eq!(passes_after(None), (false, false));
    }
}
