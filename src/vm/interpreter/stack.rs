//! A thread's Java frames.

use std::cell::{Cell, RefCell};
use std::io;

use memmap2::{MmapMut, MmapOptions};

use crate::vm::code::Op;
use crate::vm::runtime::Location;
use crate::vm::{Method, Obj, Ref, Word};

/// Room past the limit for the largest frame, so that a call need only check where its frame starts.
const SPARE_SLOTS: usize = 1 << 16;

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Frame {
    pub method: Method,
    /// The operation that is running, which in every frame but the top one is a call or has made one.
    pub pc: *const Op,
    pub registers: *mut Word,
    /// Set in a method that holds a monitor, by its first operation, and until it leaves that.
    pub monitor: Ref,
}

impl Frame {
    /// The index of the running operation; `None` in a native method, or one that has not started.
    pub fn op_index(&self) -> Option<usize> {
        self.method.code.get()?.index_of(self.pc)
    }

    pub fn location(&self) -> Location {
        let offset = self
            .method
            .code
            .get()
            .zip(self.op_index())
            .map_or(0, |(code, index)| code.offset_of(index));
        Location {
            method: self.method,
            offset,
        }
    }

    fn end(&self) -> *mut Word {
        let size = self
            .method
            .code
            .get()
            .map_or(self.method.argument_slots, |code| code.registers);
        self.registers.wrapping_add(size)
    }
}

pub struct Stack {
    /// The frames, then the registers. The first frame is never used, so that `top` can point at it.
    _memory: MmapMut,
    frames: *mut Frame,
    registers: *mut Word,
    pub(super) top: Cell<*mut Frame>,
    pub(super) last_frame: *mut Frame,
    pub(super) last_register: *mut Word,
    /// What `monitorenter` has locked, in order, and in which frame.
    pub(super) entered: RefCell<Vec<(*const Frame, Obj)>>,
}

impl Stack {
    /// A stack at least as deep as one of `size` bytes is on HotSpot, whose compiled frames are small.
    pub fn new(size: usize) -> io::Result<Self> {
        let (frame_count, register_count) = (size / 24, size / 2);
        let length = (frame_count + 1) * size_of::<Frame>()
            + (register_count + SPARE_SLOTS) * size_of::<Word>();
        let mut memory = MmapOptions::new()
            .len(length)
            .no_reserve_swap()
            .map_anon()?;
        let frames = memory.as_mut_ptr().cast::<Frame>();
        let registers = frames.wrapping_add(frame_count + 1).cast::<Word>();
        Ok(Self {
            _memory: memory,
            frames,
            registers,
            top: Cell::new(frames),
            last_frame: frames.wrapping_add(frame_count),
            last_register: registers.wrapping_add(register_count),
            entered: RefCell::default(),
        })
    }

    /// Pushes a frame above all that the top one may use, unless the stack is full.
    pub(super) fn push(&self, method: Method, arguments: &[Word]) -> Option<*mut Frame> {
        let registers = self.frames().next().map_or(self.registers, |top| top.end());
        if self.top.get() >= self.last_frame || registers > self.last_register {
            return None;
        }
        let frame = self.top.get().wrapping_add(1);
        // SAFETY: both were just checked to be within the mapping, and arguments take at most 256 slots.
        unsafe {
            registers.copy_from_nonoverlapping(arguments.as_ptr(), arguments.len());
            frame.write(Frame {
                method,
                pc: method.entry.get(),
                registers,
                monitor: None,
            });
        }
        self.top.set(frame);
        Some(frame)
    }

    pub fn depth(&self) -> usize {
        (self.top.get().addr() - self.frames.addr()) / size_of::<Frame>()
    }

    /// The frames, innermost first.
    fn frames(&self) -> impl Iterator<Item = Frame> {
        (1..=self.depth())
            .rev()
            .map_while(|depth| self.frame_at(depth))
    }

    /// The outermost frame is at depth 1.
    fn frame_at(&self, depth: usize) -> Option<Frame> {
        if depth == 0 || depth > self.depth() {
            return None;
        }
        // SAFETY: the frames up to `top` are filled in whenever code outside the interpreter's loop runs.
        Some(unsafe { self.frames.add(depth).read() })
    }

    pub fn location_at(&self, depth: usize) -> Option<Location> {
        self.frame_at(depth).map(|frame| frame.location())
    }

    /// Where each frame is, innermost first.
    pub fn locations(&self) -> impl Iterator<Item = Location> {
        self.frames().map(|frame| frame.location())
    }

    /// The arguments that are references, of the innermost frame that `is_wanted`.
    ///
    /// # Safety
    /// Its method never assigns to them.
    pub unsafe fn reference_arguments_of(
        &self,
        is_wanted: impl Fn(Method) -> bool,
    ) -> Option<Vec<Ref>> {
        let frame = self.frames().find(|frame| is_wanted(frame.method))?;
        // SAFETY: a frame starts with its arguments.
        let read = |slot| unsafe { frame.registers.add(slot).read().object() };
        Some(frame.method.reference_arguments().map(read).collect())
    }

    /// Visits the objects that each frame keeps alive.
    pub fn for_each_reference(&self, mut visit: impl FnMut(Method, Obj)) {
        // SAFETY: an entry goes when its frame does.
        self.entered
            .borrow()
            .iter()
            .for_each(|&(frame, object)| visit(unsafe { (*frame).method }, object));
        // From here up the registers are the callee's, even those that were the caller's arguments.
        let mut callee_registers = self.last_register.wrapping_add(SPARE_SLOTS);
        for frame in self.frames() {
            let method = frame.method;
            visit(method, method.klass.mirror());
            let mut visit_register = |register: usize| {
                let slot = frame.registers.wrapping_add(register);
                if slot >= callee_registers {
                    return;
                }
                // SAFETY: the register is within its frame, and holds a reference at this point.
                if let Some(object) = unsafe { slot.read().object() } {
                    visit(method, object);
                }
            };
            match method.code.get().zip(frame.op_index()) {
                Some((code, index)) => {
                    code.references_at(method, index)
                        .iter()
                        .for_each(|&register| visit_register(register.into()));
                    if method.holds_monitor()
                        && let Some(object) = frame.monitor
                    {
                        visit(method, object);
                    }
                }
                None => method.reference_arguments().for_each(visit_register),
            }
            callee_registers = frame.registers;
        }
    }
}
