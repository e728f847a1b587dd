//! The stack trace that a `Throwable` carries.
//!
//! `Throwable.backtrace` is an `Object[]`. Its first element is a `long[]` with a method and a bytecode offset
//! for each frame, and the rest are the `Class` objects that keep those methods loaded.

use std::hash::BuildHasher;

use foldhash::fast::FixedState;

use crate::link::LoaderKind;
use crate::vm::{Elements, Method, Obj, Ref, Throws, Vm};

/// A frame is one word: the offset above the method's address, whose lowest bit is set in the first frame when a
/// hidden one was on top of it.
const OFFSET_SHIFT: u32 = 48;
const BELOW_HIDDEN: u64 = 1;

/// A place in a method.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Location {
    pub method: Method,
    /// In the bytecode.
    pub offset: u16,
}

impl Location {
    pub fn line(self) -> Option<u16> {
        self.method
            .klass
            .file
            .line_number(self.method.definition().code.as_ref()?, self.offset)
    }

    pub fn source_file(&self) -> Option<&[u8]> {
        let file = &self.method.klass.file;
        file.text_attribute(file.attributes, "SourceFile")
    }

    /// The frames that a `Throwable` recorded, innermost first.
    pub fn all_of(throwable: Obj) -> impl Iterator<Item = Self> {
        // SAFETY: the field is private, and the class library never writes to it.
        unsafe { Self::all_in(throwable.field("backtrace")) }
    }

    /// # Safety
    /// `backtrace` is null, or as the VM made it.
    pub unsafe fn all_in(backtrace: Ref) -> impl Iterator<Item = Self> {
        packed(backtrace).iter().map(|frame| {
            let address = frame & ((1 << OFFSET_SHIFT) - 1) & !BELOW_HIDDEN;
            Self {
                // SAFETY: `fill_in_backtrace` stored these bits, beside the method's class.
                method: unsafe { Method::from_bits(address) },
                offset: (frame >> OFFSET_SHIFT) as u16,
            }
        })
    }

    /// The instruction that threw, unless it is in a hidden method.
    pub fn of_throw(throwable: Obj) -> Option<Self> {
        if packed(throwable.field("backtrace")).iter().next()? & BELOW_HIDDEN != 0 {
            return None;
        }
        Self::all_of(throwable).next()
    }
}

fn packed(backtrace: Ref) -> Elements<u64> {
    let frames = backtrace.and_then(|backtrace| backtrace.elements::<Ref>().get(0));
    frames.map(Obj::elements).unwrap_or_default()
}

fn hash(frames: &[u64]) -> u64 {
    FixedState::default().hash_one(frames)
}

impl Vm {
    /// Records the current stack in `throwable`, without the frames that are constructing it.
    pub fn fill_in_backtrace(&self, throwable: Obj) -> Throws<()> {
        let klass = throwable.klass();
        let is_own = |name: &[u8], at: &Location| {
            at.method.name() == name && klass.is_subclass_of(&at.method.klass)
        };
        let frames = self
            .thread()
            .stack
            .locations()
            .skip_while(|at| is_own(b"fillInStackTrace", at));
        let mut frames = frames.skip_while(|at| is_own(b"<init>", at)).peekable();
        let mut flag = if frames.peek().is_some_and(|at| at.method.is_hidden()) {
            BELOW_HIDDEN
        } else {
            0
        };
        let (mut packed, mut held) = (Vec::new(), vec![None]);
        for Location { method, offset } in frames
            .filter(|at| !at.method.is_hidden())
            .take(self.flags.stack_trace_depth)
        {
            packed.push(
                u64::from(offset) << OFFSET_SHIFT | method.to_bits() | std::mem::take(&mut flag),
            );
            let mirror = Some(method.klass.mirror());
            if method.klass.loader().kind() != LoaderKind::Boot && held.last() != Some(&mirror) {
                held.push(mirror);
            }
        }
        let backtrace = if packed.len() < self.flags.stack_trace_depth {
            self.new_backtrace(&packed, held)?
        } else {
            self.shared_backtrace(&packed, held)?
        };
        throwable.set_field("backtrace", Some(backtrace));
        throwable.set_field("depth", packed.len() as i32);
        Ok(())
    }

    fn new_backtrace(&self, frames: &[u64], mut held: Vec<Ref>) -> Throws<Obj> {
        held[0] = Some(self.new_primitives(b'J', frames)?);
        self.new_references("java/lang/Object", &held)
    }

    /// A recursion that wraps its exception at each level, as one through reflection does, sees the same frames each
    /// time. Stacks are deeper here than on HotSpot, so a copy for each level could fill the heap.
    fn shared_backtrace(&self, frames: &[u64], held: Vec<Ref>) -> Throws<Obj> {
        let is_same = |&known: &Obj| packed(Some(known)).lend(|known| known == frames);
        if let Some(&known) = self.deep_backtraces.borrow().find(hash(frames), is_same) {
            return Ok(self.keep(known));
        }
        let backtrace = self.new_backtrace(frames, held)?;
        let hash_of = |&known: &Obj| packed(Some(known)).lend(|known| hash(known));
        self.deep_backtraces
            .borrow_mut()
            .insert_unique(hash(frames), backtrace, hash_of);
        Ok(backtrace)
    }
}
