//! The loop's place, its registers, arithmetic and jumps.

use std::cell::Cell;

use super::{Frame, Stack, Trap};
use crate::vm::code::{Case, Op, stub};
use crate::vm::{Exception, Obj, Throws, Vm, Word};

/// An operation has thrown, and must do nothing more.
pub struct Threw;

pub type Step<T = ()> = Result<T, Threw>;

pub struct Machine<'a> {
    pub vm: &'a Vm,
    pub stack: &'a Stack,
    /// The frame that the loop started with.
    pub entry: *mut Frame,
    /// The exception for `Unwind`, or the result for `Leave`.
    pub outcome: &'a Cell<Word>,
    pub frame: *mut Frame,
    pub pc: *const Op,
    pub registers: *mut Word,
}

impl<'a> Machine<'a> {
    #[inline(always)]
    pub unsafe fn at(
        vm: &'a Vm,
        stack: &'a Stack,
        entry: *mut Frame,
        outcome: &'a Cell<Word>,
    ) -> Self {
        Self {
            vm,
            stack,
            entry,
            outcome,
            frame: entry,
            pc: (*entry).pc,
            registers: (*entry).registers,
        }
    }

    /// Takes up the place that `frame` has.
    #[inline(always)]
    pub unsafe fn resume(&mut self, frame: *mut Frame) {
        (self.frame, self.pc, self.registers) = (frame, (*frame).pc, (*frame).registers);
    }

    /// Lets code outside the loop see the place.
    #[inline(always)]
    unsafe fn publish(&self) {
        (*self.frame).pc = self.pc;
        self.stack.top.set(self.frame);
    }

    /// Runs code outside the loop. Reading the place back, rather than keeping it across the call, lets the
    /// compiler leave it in the processor's registers everywhere else.
    #[inline(always)]
    pub unsafe fn away<R>(&mut self, action: impl FnOnce(&Vm) -> R) -> R {
        self.publish();
        let result = action(self.vm);
        self.resume(self.stack.top.get());
        result
    }

    /// Runs code outside the loop that may allocate or throw.
    #[inline(always)]
    pub unsafe fn outside<T>(&mut self, action: impl FnOnce(&Vm) -> Throws<T>) -> Step<T> {
        let vm = self.vm;
        self.publish();
        let outcome = vm.scoped(move || action(vm));
        self.resume(self.stack.top.get());
        self.unless_thrown(outcome)
    }

    #[inline(always)]
    fn unless_thrown<T>(&mut self, outcome: Throws<T>) -> Step<T> {
        match outcome {
            Ok(value) => Ok(value),
            Err(Exception(thrown)) => {
                self.outcome.set(thrown.into());
                self.pc = &stub::UNWIND;
                Err(Threw)
            }
        }
    }

    #[inline(always)]
    pub unsafe fn raise<T>(&mut self, trap: Trap) -> Step<T> {
        let vm = self.vm;
        self.publish();
        let thrown = trap.raise(vm);
        self.resume(self.stack.top.get());
        self.unless_thrown(Err(thrown))
    }

    #[inline(always)]
    pub unsafe fn register(&self, number: u16) -> *mut Word {
        self.registers.add(usize::from(number))
    }

    #[inline(always)]
    pub unsafe fn a(&self) -> Word {
        *self.register((*self.pc).a)
    }

    #[inline(always)]
    pub unsafe fn b(&self) -> Word {
        *self.register((*self.pc).b)
    }

    #[inline(always)]
    pub unsafe fn c(&self) -> Word {
        *self.register((*self.pc).c)
    }

    #[inline(always)]
    pub unsafe fn x(&self) -> Word {
        Word((*self.pc).x)
    }

    /// What `x` points at.
    #[inline(always)]
    pub unsafe fn attached<T>(&self) -> *mut T {
        std::ptr::with_exposed_provenance_mut((*self.pc).x as usize)
    }

    /// The object in `b`.
    #[inline(always)]
    pub unsafe fn subject(&mut self) -> Step<Obj> {
        match self.b().object() {
            Some(object) => Ok(object),
            None => self.raise(Trap::Null),
        }
    }

    #[inline(always)]
    pub unsafe fn next(&mut self) -> Step {
        self.pc = self.pc.add(1);
        Ok(())
    }

    /// Ends an operation with its result.
    #[inline(always)]
    pub unsafe fn set(&mut self, result: impl Into<Word>) -> Step {
        self.then(result);
        Ok(())
    }

    /// Ends the first operation of a pair. The kind of the second is known, so it needs no dispatch.
    #[inline(always)]
    pub unsafe fn then(&mut self, result: impl Into<Word>) -> &mut Self {
        *self.register((*self.pc).a) = result.into();
        self.pc = self.pc.add(1);
        self
    }

    #[inline(always)]
    pub unsafe fn move_then(&mut self) -> &mut Self {
        self.then(self.b())
    }

    #[inline(always)]
    pub unsafe fn copy(&mut self) -> Step {
        self.set(self.b())
    }

    #[inline(always)]
    pub unsafe fn unary<T, R: Into<Word>>(
        &mut self,
        read: impl Fn(Word) -> T,
        compute: impl Fn(T) -> R,
    ) -> Step {
        self.set(compute(read(self.b())))
    }

    #[inline(always)]
    pub unsafe fn binary<T, R: Into<Word>>(
        &mut self,
        read: impl Fn(Word) -> T,
        compute: impl Fn(T, T) -> R,
    ) -> Step {
        self.set(compute(read(self.b()), read(self.c())))
    }

    #[inline(always)]
    pub unsafe fn with_constant<T: Into<Word>>(
        &mut self,
        read: impl Fn(Word) -> T,
        compute: impl Fn(T, T) -> T,
    ) -> Step {
        self.set(compute(read(self.b()), read(self.x())))
    }

    #[inline(always)]
    pub unsafe fn divide<T: Into<Word> + Into<i64>>(
        &mut self,
        read: impl Fn(Word) -> T,
        compute: impl Fn(T, T) -> T,
    ) -> Step {
        if Into::<i64>::into(read(self.c())) == 0 {
            return self.raise(Trap::DivisionByZero);
        }
        self.binary(read, compute)
    }

    /// Only a jump can start a loop, so only jumps use up a thread's time.
    #[inline(always)]
    unsafe fn jump(&mut self, target: *const Op) -> Step {
        if self.vm.scheduler.tick() {
            let outcome = self.away(Vm::give_way);
            self.unless_thrown(outcome)?;
        }
        self.pc = target;
        Ok(())
    }

    #[inline(always)]
    pub unsafe fn branch(&mut self, is_taken: bool) -> Step {
        if is_taken {
            self.jump(self.pc.byte_offset((self.x().long() >> 32) as isize))
        } else {
            self.next()
        }
    }

    #[inline(always)]
    pub unsafe fn return_from_subroutine(&mut self) -> Step {
        let method = (*self.frame).method;
        let code = method.code.get().unwrap_unchecked();
        let target = code.block_at(self.b().0 as u16);
        self.jump(target.expect("the code after a `jsr` is a block"))
    }

    #[inline(always)]
    unsafe fn take_case(&mut self, index: usize) -> Step {
        let case = self.attached::<Case>().add(index);
        self.jump(self.pc.byte_offset((*case).distance as isize))
    }

    #[inline(always)]
    pub unsafe fn table_switch(&mut self) -> Step {
        let lowest = (*self.attached::<Case>()).key;
        let index = (self.b().int().wrapping_sub(lowest) as u32).min((*self.pc).c.into());
        self.take_case(index as usize)
    }

    #[inline(always)]
    pub unsafe fn lookup_switch(&mut self) -> Step {
        let cases = std::slice::from_raw_parts(self.attached::<Case>(), (*self.pc).c.into());
        let found = cases.binary_search_by_key(&self.b().int(), |case| case.key);
        self.take_case(found.unwrap_or(cases.len()))
    }
}
