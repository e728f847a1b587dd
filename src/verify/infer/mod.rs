//! Verification by type inference (JVMS 4.10.2): data flow over the instructions until no frame changes.
//!
//! Every instruction keeps a frame of its own, and they are revisited in sweeps from the first to the last. Merging
//! loads classes, so that order decides which classes are loaded and which error comes first.

mod assign;
mod collector;
mod flow;
mod frames;
mod instructions;
mod members;
mod operands;
mod subroutines;

pub use collector::{CollectorCheck, has_subroutines};
use frames::{Frame, Frames};

use super::MethodVerifier;
use super::context::Context;
use super::refusal::{Checked, Refusal, require};
use crate::bytecode::effect::EFFECTS;
use crate::bytecode::instruction::Instruction;
use crate::bytecode::types::Type;
use crate::classfile::{Code, Member};
use crate::fault::{Verifier, VerifyRule};

/// What one visit to an instruction costs, in the budget's slots.
const VISIT_COST: usize = 16;

pub struct Inferrer<'a> {
    context: Context<'a>,
    nodes: Vec<Node<'a>>,
    /// By offset, the number of the node that starts there.
    node_at: Vec<u16>,
    handlers: Vec<Handler>,
    frames: Frames,
    /// A bit for each node whose frame has changed since it was last visited.
    pending: Vec<u64>,
    max_stack: u32,
    result: Type,
    /// The frame that the current instruction is changing.
    frame: Frame,
    /// The values that it has popped, from the top down.
    popped: Vec<Type>,
}

struct Node<'a> {
    instruction: Instruction<'a>,
    /// What holds before it, once it has been reached.
    frame: Option<Frame>,
    /// Whether its member may only be used on objects of the current class.
    is_protected: bool,
    /// For a `jsr`, the `ret` that returns to it.
    returns_by: Option<u16>,
}

/// Its range and its target are numbers of nodes.
#[derive(Clone, Copy)]
struct Handler {
    start: usize,
    end: usize,
    target: usize,
    stack: frames::Stack,
}

impl<'a> MethodVerifier<'a> for Inferrer<'a> {
    const KIND: Verifier = Verifier::TypeInference;

    fn new(mut context: Context<'a>) -> Checked<Self> {
        // The JVM has these names from the start, and asks the loader for those that a superclass has.
        for known in [Type::THROWABLE, Type::OBJECT] {
            context.as_superclass(known)?;
        }
        Ok(Self {
            context,
            nodes: Vec::new(),
            node_at: Vec::new(),
            handlers: Vec::new(),
            frames: Frames::default(),
            pending: Vec::new(),
            max_stack: 0,
            result: Type::VOID,
            frame: Frame::default(),
            popped: Vec::new(),
        })
    }

    fn context(&mut self) -> &mut Context<'a> {
        &mut self.context
    }

    fn verify(&mut self, method: &Member, code: &Code) -> Checked {
        require!(
            !method.access.is_public()
                || !(method.access.is_private() || method.access.is_protected()),
            VerifyRule::OldAccessFlags
        );
        self.max_stack = code.max_stack.into();
        self.frames.reset(code.max_locals);
        self.find_instructions(self.context.file.slice(code.instructions))?;
        for number in 0..self.nodes.len() {
            let instruction = self.nodes[number].instruction;
            self.nodes[number].is_protected = self
                .check_operands(instruction, code.max_locals)
                .map_err(|refusal| refusal.at(instruction.offset))?;
        }
        self.read_handlers(code)?;

        let signature = self.context.signature(method.descriptor)?;
        self.frames.locals.extend(self.context.receiver(method));
        self.frames
            .locals
            .extend(self.context.parameter_slots(signature).types());
        self.result = signature.result;
        self.pending.clear();
        self.pending.resize(self.nodes.len().div_ceil(64), 0);
        if !self.nodes.is_empty() {
            self.update(0, self.frames.initial());
        }
        while self.sweep()? {}
        Ok(())
    }
}

impl Inferrer<'_> {
    /// Visits the pending nodes in order, and tells whether there were any.
    fn sweep(&mut self) -> Checked<bool> {
        self.context.budget.spend(self.pending.len())?;
        let mut any = false;
        for word in 0..self.pending.len() {
            let mut ahead = u64::MAX;
            while self.pending[word] & ahead != 0 {
                let bit = (self.pending[word] & ahead).trailing_zeros();
                self.pending[word] &= !(1 << bit);
                ahead = (u64::MAX << bit) << 1;
                any = true;
                self.visit(64 * word + bit as usize)?;
            }
        }
        Ok(any)
    }

    #[inline]
    fn visit(&mut self, number: usize) -> Checked {
        let Node {
            instruction,
            frame: Some(before),
            ..
        } = self.nodes[number]
        else {
            return Ok(());
        };
        self.context
            .budget
            .spend(VISIT_COST + self.handlers.len())?;
        self.frame = before;
        self.popped.clear();
        let effect = &EFFECTS[usize::from(instruction.opcode)];
        self.apply(effect, number, instruction)
            .and_then(|()| self.propagate(effect, number, instruction))
            .map_err(|refusal| self.locate(refusal, instruction.offset, before))
    }

    /// Gives a node a new frame, so that it is visited again.
    #[inline]
    fn update(&mut self, number: usize, frame: Frame) {
        self.nodes[number].frame = Some(frame);
        self.revisit(number);
    }

    #[inline]
    fn revisit(&mut self, number: usize) {
        self.pending[number / 64] |= 1 << (number % 64);
    }

    #[cold]
    fn locate(&self, mut refusal: Box<Refusal>, offset: usize, before: Frame) -> Box<Refusal> {
        refusal
            .frame
            .get_or_insert_with(|| self.frames.describe(&self.context.names, offset, before))
            .offset = offset as u16;
        refusal.at(offset)
    }
}
