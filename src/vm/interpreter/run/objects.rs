//! Operations on fields, arrays, types and monitors.

use super::{Machine, Step, Trap};
use crate::vm::heap::ARRAY_DATA;
use crate::vm::{Klass, Obj, Throws, Vm, Word};

impl Machine<'_> {
    #[inline(always)]
    pub unsafe fn load<T: Copy + Into<i64>>(&mut self, address: *mut T) -> Step {
        self.set(Into::<i64>::into(*address))
    }

    #[inline(always)]
    pub unsafe fn store<T: Copy>(&mut self, address: *mut T, value: T) -> Step {
        *address = value;
        self.next()
    }

    #[inline(always)]
    pub unsafe fn get_field<T: Copy + Into<i64>>(&mut self) -> Step {
        let object = self.subject()?;
        self.load(object.pointer::<T>(self.x().0 as usize))
    }

    #[inline(always)]
    pub unsafe fn put_field<T: Copy>(&mut self, value: T) -> Step {
        let object = self.subject()?;
        self.store(object.pointer(self.x().0 as usize), value)
    }

    /// The address of element `c` of array `b`.
    #[inline(always)]
    unsafe fn element<T>(&mut self) -> Step<*mut T> {
        let (array, index) = (self.subject()?, self.c().int());
        if index as u32 as usize >= array.length() {
            return self.raise(Trap::Index(index, array));
        }
        Ok(array
            .pointer::<T>(ARRAY_DATA as usize)
            .add(index as u32 as usize))
    }

    #[inline(always)]
    pub unsafe fn load_element<T: Copy + Into<i64>>(&mut self) -> Step {
        let address = self.element::<T>()?;
        self.load(address)
    }

    #[inline(always)]
    pub unsafe fn store_element<T: Copy>(&mut self, value: T) -> Step {
        let address = self.element()?;
        self.store(address, value)
    }

    #[inline(always)]
    pub unsafe fn store_byte_or_boolean(&mut self) -> Step {
        let byte = self.a().0 as u8;
        if self.subject()?.klass().element_letter == b'Z' {
            self.store_element(byte & 1)
        } else {
            self.store_element(byte)
        }
    }

    #[inline(always)]
    pub unsafe fn store_reference(&mut self) -> Step {
        let address = self.element()?;
        if let Some(value) = self.a().object() {
            let component = self.subject()?.klass().component.unwrap_unchecked();
            if !self.vm.is_subtype(value.klass(), component) {
                return self.raise(Trap::ArrayStore(value));
            }
        }
        self.store(address, self.a())
    }

    #[inline(always)]
    pub unsafe fn length(&mut self) -> Step {
        let array = self.subject()?;
        self.set(array.length() as i64)
    }

    #[inline(always)]
    unsafe fn class(&self) -> Klass {
        Klass::from_bits(self.x().0)
    }

    #[inline(always)]
    pub unsafe fn new_object(&mut self) -> Step {
        let klass = self.class();
        if let Some(memory) = self.vm.heap.bump(klass.size as usize) {
            return self.set(Obj::create(memory, klass, 0));
        }
        let object = self.outside(move |vm| vm.new_object(klass))?;
        self.set(object)
    }

    #[inline(always)]
    pub unsafe fn new_array(&mut self) -> Step {
        let (klass, length) = (self.class(), self.b().int());
        if length >= 0
            && let Some(memory) = self.vm.heap.bump(klass.array_size(length as usize))
        {
            return self.set(Obj::create(memory, klass, length as u32));
        }
        let array = self.outside(move |vm| vm.new_array(klass, length))?;
        self.set(array)
    }

    #[inline(always)]
    pub unsafe fn new_arrays(&mut self) -> Step {
        #[inline(never)]
        fn create(vm: &Vm, klass: Klass, lengths: &[Word]) -> Throws<Obj> {
            let lengths: Vec<_> = lengths.iter().map(|length| length.int()).collect();
            vm.new_arrays(klass, &lengths)
        }
        let (klass, op) = (self.class(), *self.pc);
        let lengths = std::slice::from_raw_parts(self.register(op.b), op.c.into());
        let array = self.outside(move |vm| create(vm, klass, lengths))?;
        self.set(array)
    }

    #[inline(always)]
    pub unsafe fn constructed(&mut self) -> Step {
        let object = self.subject()?;
        if object.klass().has_finalizer {
            self.outside(move |vm| vm.register_finalizer(object))?;
        }
        self.next()
    }

    #[inline(always)]
    pub unsafe fn check_cast(&mut self) -> Step {
        match (self.b().object(), self.class()) {
            (Some(object), target) if !self.vm.is_subtype(object.klass(), target) => {
                self.raise(Trap::Cast(object, target))
            }
            _ => self.next(),
        }
    }

    #[inline(always)]
    pub unsafe fn instance_of(&mut self) -> Step {
        match self.b().object() {
            Some(object) => self.set(self.vm.is_subtype(object.klass(), self.class())),
            None => self.set(false),
        }
    }

    #[inline(always)]
    pub unsafe fn null_check(&mut self) -> Step {
        self.subject()?;
        self.next()
    }

    #[inline(always)]
    pub unsafe fn throw(&mut self) -> Step {
        let throwable = self.subject()?;
        self.raise(Trap::Exception(throwable))
    }

    #[inline(always)]
    unsafe fn lock(&mut self, object: Obj) -> Step {
        if self.vm.try_lock(object) {
            return Ok(());
        }
        self.outside(move |vm| vm.lock(object))
    }

    #[inline(always)]
    pub unsafe fn enter_monitor(&mut self) -> Step {
        let object = self.subject()?;
        self.lock(object)?;
        let (stack, frame) = (self.stack, self.frame);
        self.away(move |_| stack.note_entry(&mut *frame, object));
        self.next()
    }

    #[inline(always)]
    pub unsafe fn exit_monitor(&mut self) -> Step {
        let (stack, frame, object) = (self.stack, self.frame, self.subject()?);
        if !self.away(move |vm| stack.note_exit(&mut *frame, object) && vm.release_if_held(object))
        {
            return self.raise(Trap::UnbalancedMonitors);
        }
        self.next()
    }

    /// The first operation of a synchronized method.
    #[inline(always)]
    pub unsafe fn lock_own_monitor(&mut self) -> Step {
        let method = (*self.frame).method;
        let object = if method.access.is_static() {
            method.klass.mirror()
        } else {
            // The call checked the receiver.
            (*self.registers).object().unwrap_unchecked()
        };
        (*self.frame).monitor = Some(object);
        self.lock(object)?;
        self.next()
    }

    #[inline(always)]
    pub unsafe fn unlock_own_monitor(&mut self) -> Step {
        match (*self.frame).monitor.take() {
            Some(own) if self.vm.release_if_held(own) => self.next(),
            _ => self.raise(Trap::UnbalancedMonitors),
        }
    }
}
