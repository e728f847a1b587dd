//! The interpreter.
//!
//! One loop runs the operations of [`crate::vm::code`]. A call from Java to Java pushes a frame and stays in the
//! loop; only a call from Rust, such as a class loader's or an initialiser's, nests another. The callee's first
//! registers are the caller's arguments, so nothing is copied. An operation that names a pool entry starts as
//! `Resolve`, and is rewritten to one that holds an offset or an address.
//!
//! The loop keeps its place to itself. Before anything that may throw, allocate, block or look at the stack, it
//! publishes that place to the thread's [`Stack`].

mod locking;
mod quicken;
mod run;
mod stack;
mod unwind;

pub(super) use quicken::Provisional;
pub use stack::Stack;

use crate::names::descriptor;
use crate::vm::code::{Code, Untranslatable, stub};
use crate::vm::{Exception, Method, Throws, Value, Vm, Word};

impl Vm {
    /// Runs a method to its end. Each argument is one value, whatever its width, and the receiver comes first.
    pub fn invoke(&self, method: Method, arguments: &[Value]) -> Throws<Value> {
        self.check_native_stack()?;
        let mut parameters = descriptor::parameters(method.descriptor());
        let receiver = std::iter::repeat_n(&b"L"[..], usize::from(!method.access.is_static()));
        let mut slots = smallvec::SmallVec::<Word, 8>::new();
        for (parameter, argument) in receiver.chain(parameters.by_ref()).zip(arguments) {
            let word = argument.word_for(parameter[0]);
            slots.extend(std::iter::repeat_n(word, descriptor::slots(parameter)));
        }
        assert_eq!(
            slots.len(),
            method.argument_slots,
            "the arguments do not fit the method"
        );

        let stack = &self.thread().stack;
        let frame = stack
            .push(method, &slots)
            .ok_or_else(|| self.stack_overflow())?;
        // SAFETY: the frame was just pushed with the method's arguments.
        let outcome = unsafe { run::run(self, stack, frame) };
        stack.top.set(frame.wrapping_sub(1));
        let word = outcome.inspect_err(|thrown| _ = self.keep(thrown.0))?;
        // SAFETY: verified code returns what its descriptor says.
        let result = unsafe { word.typed(parameters.return_type()[0]) };
        if let Some(object) = result.object() {
            self.keep(object);
        }
        Ok(result)
    }

    fn stray_jump(&self) -> Exception {
        self.throw("java/lang/VerifyError", "Illegal target of jump or branch")
    }

    /// Readies a method for its first call.
    #[cold]
    fn prepare_method(&self, method: Method) -> Throws<()> {
        if method.access.is_native() {
            method.native.set(Some(self.bind_native(method)?));
            method.entry.set(&stub::NATIVE);
        } else if method.access.is_abstract() {
            return Err(self.throw(
                "java/lang/AbstractMethodError",
                &format!("'{}'", method.declared().info().signature()),
            ));
        } else {
            let code = Code::of(method).map_err(|problem| match problem {
                Untranslatable::TooLarge => self.unsupported("a frame of more than 65,535 slots"),
                Untranslatable::StrayJump => self.stray_jump(),
            })?;
            method.entry.set(method.code.get_or_init(|| code).entry());
        }
        Ok(())
    }
}
