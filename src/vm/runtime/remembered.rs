//! Throwing again what a resolution first failed with (JVMS 5.4.3).

use crate::classfile::Constant;
use crate::names::mutf8;
use crate::vm::{Exception, Klass, Obj, Vm};

/// Set in the key of a call site. The key of any other reference is its pool index.
pub(super) const CALL_SITE: u64 = 1 << 32;

/// The name of a throwable's class, and its message.
type Parts = (String, Option<String>);

/// What HotSpot keeps of an error, and of its cause.
#[derive(Clone)]
pub struct Remembered {
    error: Parts,
    cause: Option<Parts>,
}

impl Remembered {
    /// For the reference of `klass` with this key.
    pub(super) fn of(error: Exception, klass: Klass, key: u64) -> Self {
        let parts = |thrown: Exception| (thrown.0.klass().name().to_string(), thrown.message());
        let (class, message) = parts(error);
        if key & CALL_SITE != 0 {
            return Self {
                error: (class, message),
                cause: None,
            };
        }
        let message =
            message.or_else(|| Some(mutf8::decode(subject(&klass, key as u16)?).into_owned()));
        Self {
            error: (class, message),
            cause: error.cause().map(parts),
        }
    }
}

/// What stands for a constant in an error that has no message.
fn subject(klass: &Klass, index: u16) -> Option<&[u8]> {
    let pool = klass.file.pool();
    match pool.get(index)? {
        Constant::Class { name: text } | Constant::MethodType { descriptor: text } => {
            pool.utf8(text)
        }
        Constant::MethodHandle { reference, .. } => Some(pool.member(reference)?.name),
        Constant::Dynamic { name_and_type, .. } => Some(pool.name_and_type(name_and_type)?.0),
        _ => None,
    }
}

impl Vm {
    /// A new error like the remembered one. Its class is looked for by name, and by the boot loader alone.
    pub(super) fn repeat(&self, Remembered { error, cause }: &Remembered) -> Exception {
        let make = |(class, message): &Parts| {
            self.keep(self.throw_caused(class, message.as_deref(), None).0)
        };
        let (cause, error) = (cause.as_ref().map(make), make(error));
        let chain = |cause: Obj| {
            self.call_virtual(
                error,
                "initCause",
                "(Ljava/lang/Throwable;)Ljava/lang/Throwable;",
                &[cause.into()],
            )
        };
        cause
            .and_then(|cause| chain(cause).err())
            .unwrap_or(Exception(error))
    }
}
