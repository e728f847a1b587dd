//! The exceptions that operations throw.

use crate::vm::{Exception, Klass, Obj, Vm};

/// Why an operation throws. Making the exception is kept out of the loop.
pub enum Trap {
    Null,
    DivisionByZero,
    Index(i32, Obj),
    ArrayStore(Obj),
    Cast(Obj, Klass),
    UnbalancedMonitors,
    StackOverflow,
    Stray,
    Exception(Obj),
}

impl Trap {
    #[cold]
    #[inline(never)]
    pub fn raise(self, vm: &Vm) -> Exception {
        vm.scoped(|| match self {
            Self::Null => vm.null_pointer(),
            Self::DivisionByZero => vm.throw("java/lang/ArithmeticException", "/ by zero"),
            Self::Index(index, array) => vm.index_out_of_bounds(index, array.length()),
            Self::ArrayStore(value) => {
                vm.throw("java/lang/ArrayStoreException", &value.klass().java_name())
            }
            Self::Cast(object, target) => vm.bad_cast(object.klass(), target),
            Self::UnbalancedMonitors => vm.unbalanced_monitors(),
            Self::StackOverflow => vm.stack_overflow(),
            Self::Stray => vm.stray_jump(),
            Self::Exception(object) => Exception(object),
        })
    }
}
