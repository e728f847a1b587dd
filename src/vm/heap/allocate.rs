//! Creating objects, and keeping alive those that Rust code holds.
//!
//! Every object that Rust code allocates, or gets from a call into Java, is a root of its thread until the
//! enclosing [`Vm::scoped`] ends. Each native method runs in such a scope.

use std::ptr::NonNull;

use super::{Obj, Plain, Ref};
use crate::vm::{Klass, Shape, Throws, Vm};

impl Vm {
    /// Keeps an object alive until the current scope ends.
    pub fn keep(&self, object: Obj) -> Obj {
        self.thread().roots.borrow_mut().push(object);
        object
    }

    /// Runs `action`, then lets go of the objects that it kept, its result included.
    #[inline]
    pub fn scoped<R>(&self, action: impl FnOnce() -> R) -> R {
        let roots = &self.thread().roots;
        let depth = roots.borrow().len();
        let result = action();
        roots.borrow_mut().truncate(depth);
        result
    }

    /// # Safety
    /// `size` is that of an object of this class and length.
    pub(in crate::vm) unsafe fn allocate(
        &self,
        klass: Klass,
        size: usize,
        length: u32,
    ) -> Throws<Obj> {
        let memory = match self.heap.bump(size) {
            Some(memory) => memory,
            None => self.allocate_slowly(klass, size)?,
        };
        // SAFETY: the memory is fresh, and by the caller's promise large enough.
        Ok(self.keep(unsafe { Obj::create(memory, klass, length) }))
    }

    #[cold]
    fn allocate_slowly(&self, klass: Klass, size: usize) -> Throws<NonNull<u8>> {
        let stress = self.collects_always.get();
        if !self.is_out_of_memory.get() {
            let is_due = stress && self.stress.is_due(self.thread(), klass);
            if is_due || self.heap.wants_collection(size) {
                self.collect(false);
            }
            // A heap that stays all but full would otherwise be collected for every few objects.
            let size = size.saturating_add(self.heap.maximum / 64);
            if !self.heap.has_room(size) {
                self.collect(true);
                if !self.heap.has_room(size) {
                    return Err(self.out_of_memory("Java heap space"));
                }
            }
        }
        if let Some(memory) = self.heap.take(size, stress) {
            return Ok(memory);
        }
        // The addresses, or the memory that the system allows, have run out before the heap's own limit.
        if !self.is_out_of_memory.get() {
            self.collect(true);
        }
        self.heap
            .take(size, stress)
            .ok_or_else(|| self.out_of_memory("Java heap space"))
    }

    /// An instance with its fields at their defaults. The class must be initialised, or about to be.
    pub fn new_object(&self, klass: Klass) -> Throws<Obj> {
        assert!(klass.shape != Shape::Mirror, "only the VM makes a `Class`");
        // SAFETY: that is the size of any other instance, and of an empty array.
        unsafe { self.allocate(klass, klass.size as usize, 0) }
    }

    /// An object is finalizable once the constructor of `Object` has run on it (JLS 12.6.1).
    pub(in crate::vm) fn register_finalizer(&self, object: Obj) -> Throws<()> {
        let (class, arguments) = ("java/lang/ref/Finalizer", [self.keep(object).into()]);
        self.call_static(class, "register", "(Ljava/lang/Object;)V", &arguments)
            .map(drop)
    }

    /// An array of the array class `klass`.
    pub fn new_array(&self, klass: Klass, length: i32) -> Throws<Obj> {
        assert!(klass.is_array(), "not the class of an array");
        let Ok(length) = u32::try_from(length) else {
            return Err(self.throw("java/lang/NegativeArraySizeException", &length.to_string()));
        };
        if length > i32::MAX as u32 - 2 {
            return Err(self.out_of_memory("Requested array size exceeds VM limit"));
        }
        // SAFETY: that is the size of such an array.
        unsafe { self.allocate(klass, klass.array_size(length as usize), length) }
    }

    /// Nested arrays of the array class `klass`, with one length for each level to create.
    pub fn new_arrays(&self, klass: Klass, lengths: &[i32]) -> Throws<Obj> {
        let negative = lengths.iter().find(|&&length| length < 0);
        let array = self.new_array(klass, negative.or(lengths.first()).copied().unwrap_or(0))?;
        if let Some(component) = klass.component
            && lengths.len() > 1
        {
            for index in 0..array.length() {
                let element = self.scoped(|| self.new_arrays(component, &lengths[1..]))?;
                array.elements().set(index, Some(element));
            }
        }
        Ok(array)
    }

    /// An array of the primitive type `letter`.
    pub fn new_primitives<T: Plain>(&self, letter: u8, elements: &[T]) -> Throws<Obj> {
        let array = self.new_array(
            self.primitive_array(letter)?,
            elements.len().try_into().unwrap_or(i32::MAX),
        )?;
        array.elements().copy_from_slice(elements);
        Ok(array)
    }

    pub fn new_bytes(&self, bytes: &[u8]) -> Throws<Obj> {
        self.new_primitives(b'B', bytes)
    }

    /// An array of the boot loader's class `component`.
    pub fn new_references(&self, component: &str, elements: &[Ref]) -> Throws<Obj> {
        let klass = self.array_of(self.boot_class(component)?)?;
        let array = self.new_array(klass, elements.len().try_into().unwrap_or(i32::MAX))?;
        array.elements().copy_from_slice(elements);
        Ok(array)
    }

    /// What `Object.clone` does.
    pub fn shallow_copy(&self, original: Obj) -> Throws<Obj> {
        let (start, size) = (super::FIELDS_START as usize, original.size());
        // SAFETY: the copy has the original's class and size, and gets its length with the rest.
        let copy = unsafe {
            let copy = self.allocate(original.klass(), size, 0)?;
            copy.pointer::<u8>(start)
                .copy_from(original.pointer(start), size - start);
            copy
        };
        if copy.klass().has_finalizer {
            self.register_finalizer(copy)?;
        }
        Ok(copy)
    }
}
