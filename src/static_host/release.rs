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
