//! The constants that HotSpot appends to a class's pool for its throwing stubs (see [`super::prepare`]).
//!
//! It does so before it verifies the class, so an index just past the end of the file's own pool finds one of them.

use super::appender::Appender;
use super::select::Inherited;
use super::{ClassRef, Host, prepare};
use crate::classfile::{ClassFile, tag};

/// `file`, which is that of `class`, with those constants, if it gets any.
pub(super) fn extend<H: Host>(
    host: &H,
    class: &ClassRef<H>,
    file: &ClassFile,
) -> Option<ClassFile> {
    let mut pool = Appender::to(file);
    if host.dialect().stubs_reuse_constants() {
        pool.index_existing(file);
    }
    for method in prepare::stubs(class) {
        let (error, message): (&[u8], _) =
            match Inherited::by(class, method.name, method.descriptor) {
                Inherited::Conflict(_) => (
                    b"java/lang/IncompatibleClassChangeError",
                    [b"Conflict in ", method.name].concat(),
                ),
                _ => (
                    b"java/lang/AbstractMethodError",
                    [b"Abstract ", method.name, method.descriptor].concat(),
                ),
            };
        // The stub throws `new Error(message)`.
        let error = pool
            .text(error)
            .and_then(|name| pool.add(tag::CLASS, &[name]))?;
        pool.text(&message)
            .and_then(|text| pool.add(tag::STRING, &[text]))?;
        let constructor = [pool.text(b"<init>")?, pool.text(b"(Ljava/lang/String;)V")?];
        pool.add(tag::NAME_AND_TYPE, &constructor)
            .and_then(|constructor| pool.add(tag::METHOD, &[error, constructor]))?;
        pool.text(method.name).and(pool.text(method.descriptor))?;
    }
    Some(pool.finish(file.clone())).filter(|extended| extended.pool().count() > file.pool().count())
}
