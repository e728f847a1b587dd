//! Calls and returns, and the operations that stand in for what is not yet resolved or has no code.

use super::{Machine, Step, Trap};
use crate::link::Call;
use crate::vm::code::stub;
use crate::vm::interpreter::quicken::Next;
use crate::vm::natives::Registers;
use crate::vm::runtime::{Adapter, KEY_FIELD};
use crate::vm::{Klass, Method, Obj, Ref, Word};

/// [`Method::of_member_name`] without its checks.
#[inline(always)]
unsafe fn method_of(member: Ref) -> Option<Method> {
    let resolved = key_of(member)?;
    Some(Method::from_bits(resolved.get(KEY_FIELD)))
}

#[inline(always)]
unsafe fn key_of(object: Ref) -> Option<Obj> {
    object?.get(KEY_FIELD)
}

impl Machine<'_> {
    #[inline(always)]
    unsafe fn call(&mut self, method: Method) -> Step {
        let registers = self.register((*self.pc).b);
        if self.frame >= self.stack.last_frame || registers > self.stack.last_register {
            return self.raise(Trap::StackOverflow);
        }
        (*self.frame).pc = self.pc;
        self.frame = self.frame.add(1);
        self.registers = registers;
        (*self.frame).registers = registers;
        self.start(method)
    }

    /// Makes the top frame one of `method`, at its start.
    #[inline(always)]
    unsafe fn start(&mut self, method: Method) -> Step {
        (*self.frame).method = method;
        self.pc = method.entry.get();
        Ok(())
    }

    #[inline(always)]
    pub unsafe fn call_static(&mut self) -> Step {
        self.call(Method::from_bits(self.x().0))
    }

    #[inline(always)]
    pub unsafe fn call_direct(&mut self) -> Step {
        self.subject()?;
        self.call_static()
    }

    /// Calls the method that receiver `b` selects. `key` stands for what `target` gives: the kind of call, the class
    /// that it names, and the resolved method.
    #[inline(always)]
    unsafe fn call_selected(
        &mut self,
        key: u64,
        target: impl FnOnce() -> (Call, Klass, Method),
    ) -> Step {
        let receiver = self.subject()?.klass();
        let method = match self.vm.dispatch.selected(receiver, key) {
            Some(method) => method,
            None => {
                let (call, named, resolved) = target();
                self.outside(move |vm| vm.select(key, call, named, resolved, receiver))?
            }
        };
        self.call(method)
    }

    #[inline(always)]
    pub unsafe fn call_virtual(&mut self) -> Step {
        let method = Method::from_bits(self.x().0);
        self.call_selected(self.x().0, move || (Call::Virtual, method.klass, method))
    }

    #[inline(always)]
    pub unsafe fn call_interface(&mut self) -> Step {
        let target = self.attached::<(Call, Klass, Method)>();
        self.call_selected(self.x().0, move || *target)
    }

    /// The register after a call's `c` slots of arguments.
    #[inline(always)]
    unsafe fn after_arguments(&self) -> *mut Word {
        self.register((*self.pc).b).add(usize::from((*self.pc).c))
    }

    #[inline(always)]
    pub unsafe fn call_adapter(&mut self) -> Step {
        let Adapter { method, appendix } = *self.attached();
        *self.after_arguments() = appendix.into();
        self.call(method)
    }

    #[inline(always)]
    pub unsafe fn call_handle(&mut self) -> Step {
        self.subject()?;
        self.call_adapter()
    }

    /// The method that a `MemberName` stands for.
    #[inline(always)]
    unsafe fn member(&mut self, member: Ref) -> Step<Method> {
        match method_of(member) {
            Some(method) => Ok(method),
            None => self.raise(Trap::Null),
        }
    }

    #[inline(always)]
    pub unsafe fn link_to_direct(&mut self) -> Step {
        let method = self.member((*self.after_arguments().sub(1)).object())?;
        if !method.access.is_static() {
            self.subject()?;
        }
        self.call(method)
    }

    #[inline(always)]
    pub unsafe fn link_to_selected(&mut self, call: Call) -> Step {
        let method = self.member((*self.after_arguments().sub(1)).object())?;
        self.call_selected(method.selection_key(call), move || {
            (call, method.klass, method)
        })
    }

    /// Becomes the method that the receiver's `LambdaForm` was compiled to.
    #[inline(always)]
    pub unsafe fn invoke_basic(&mut self) -> Step {
        let form = key_of(self.b().object());
        let method = self.member(key_of(form))?;
        self.start(method)
    }

    #[inline(always)]
    unsafe fn finish(&mut self, result: Word) -> Step {
        if self.frame == self.entry {
            self.outcome.set(result);
            self.pc = &stub::LEAVE;
            return Ok(());
        }
        self.resume(self.frame.sub(1));
        self.set(result)
    }

    #[inline(always)]
    pub unsafe fn return_register(&mut self) -> Step {
        self.finish(self.b())
    }

    #[inline(always)]
    pub unsafe fn run_native(&mut self) -> Step {
        let (method, registers) = ((*self.frame).method, Registers::at(self.registers));
        let native = method.native.get().unwrap_unchecked();
        let result = self.outside(move |vm| native(vm, registers))?;
        self.finish(result)
    }

    #[inline(always)]
    pub unsafe fn prepare(&mut self) -> Step {
        let method = (*self.frame).method;
        self.outside(move |vm| vm.prepare_method(method))?;
        self.start(method)
    }

    #[inline(always)]
    pub unsafe fn resolve(&mut self) -> Step {
        let (method, pc, a, b) = ((*self.frame).method, self.pc, self.a(), self.b());
        match self.outside(move |vm| vm.quicken(method, pc, a, b))? {
            Next::Retry => Ok(()),
            Next::Done(Some(result)) => self.set(result),
            Next::Done(None) => self.next(),
        }
    }
}
