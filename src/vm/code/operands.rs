//! The operand stack during translation, where a value is not copied to its own register until it must be.

use super::{Kind, Op};

/// What the collector and `ret` need to know of a slot.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Holds {
    Number,
    /// The second slot of a `long` or a `double`, which is never read.
    Padding,
    Reference,
    /// For the subroutine at this offset.
    ReturnAddress(u16),
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// The slot's own register, a lower one of the stack, or a local variable.
    Register(u16),
    Constant(u64),
}

#[derive(Clone, Copy)]
pub struct Operand {
    pub holds: Holds,
    pub place: Place,
}

/// The operations emitted so far, and the stack after them.
#[derive(Default)]
pub struct Emitter {
    pub ops: Vec<Op>,
    pub offsets: Vec<u16>,
    /// Of the instruction being translated.
    pub offset: u16,
    pub stack_base: usize,
    pub registers: usize,
    stack: Vec<Operand>,
    /// The last operation, while its result is on top of the stack and nothing else has read it.
    producer: Option<usize>,
    /// The stack registers with references that the current instruction has popped.
    popped: Vec<u16>,
    /// The operation whose references are wanted.
    pub probe: Option<usize>,
    pub probed: Vec<u16>,
}

impl Emitter {
    pub fn new(stack_base: usize, probe: Option<usize>, size_hint: usize) -> Self {
        let (ops, offsets) = (Vec::with_capacity(size_hint), Vec::with_capacity(size_hint));
        Self {
            ops,
            offsets,
            stack: Vec::with_capacity(16),
            stack_base,
            registers: stack_base,
            probe,
            ..Self::default()
        }
    }

    /// The register of the slot at `depth`. Translation fails afterwards if any was too high.
    fn own(&self, depth: usize) -> u16 {
        (self.stack_base + depth) as u16
    }

    /// The register of the next slot to be pushed.
    pub fn next_register(&self) -> u16 {
        self.own(self.stack.len())
    }

    #[inline]
    pub fn begin_instruction(&mut self, offset: u16) {
        self.offset = offset;
        self.popped.clear();
    }

    /// Starts a block, where every slot is in its own register.
    pub fn begin_block(&mut self, stack: &[Holds]) {
        self.stack.clear();
        self.producer = None;
        stack
            .iter()
            .for_each(|&holds| self.push(holds, Place::Register(self.next_register())));
    }

    pub fn shape(&self) -> impl Iterator<Item = Holds> {
        self.stack.iter().map(|operand| operand.holds)
    }

    #[inline(always)]
    pub fn emit(&mut self, op: Op) {
        if self.probe.is_some() {
            self.answer_probe();
        }
        self.ops.push(op);
        self.offsets.push(self.offset);
        self.producer = None;
    }

    #[cold]
    fn answer_probe(&mut self) {
        if self.probe == Some(self.ops.len()) {
            self.probed = [self.references_from(0), self.popped.clone()].concat();
        }
    }

    #[cold]
    fn note_popped(&mut self, depth: usize) {
        self.popped.extend(self.references_from(depth));
    }

    /// The slots from `depth` up that have a reference in their own register.
    fn references_from(&self, depth: usize) -> Vec<u16> {
        let slots = self
            .stack
            .iter()
            .enumerate()
            .skip(depth)
            .map(|(depth, operand)| (self.own(depth), operand));
        let held = slots.filter(|&(own, operand)| {
            operand.holds == Holds::Reference && operand.place == Place::Register(own)
        });
        held.map(|(own, _)| own).collect()
    }

    /// Emits an operation whose result, of the type that `letter` starts a descriptor of, goes on the stack.
    #[inline]
    pub fn produce(&mut self, letter: u8, op: Op) {
        let a = self.next_register();
        self.emit(Op { a, ..op });
        self.push_typed(letter, Place::Register(a));
        self.producer = (letter != b'V').then(|| self.ops.len() - 1);
    }

    #[inline(always)]
    pub fn push(&mut self, holds: Holds, place: Place) {
        self.stack.push(Operand { holds, place });
        self.registers = self.registers.max(self.stack_base + self.stack.len());
        self.producer = None;
    }

    #[inline(always)]
    pub fn push_typed(&mut self, letter: u8, place: Place) {
        match letter {
            b'V' => {}
            b'L' | b'[' => self.push(Holds::Reference, place),
            _ => self.push(Holds::Number, place),
        }
        if matches!(letter, b'J' | b'D') {
            self.push(Holds::Padding, Place::Constant(0));
        }
    }

    /// The value on top, and its depth. Only unverified code can find none.
    #[inline]
    fn top(&self) -> (Operand, usize) {
        match self.stack[..] {
            [
                ..,
                value,
                Operand {
                    holds: Holds::Padding,
                    ..
                },
            ] => (value, self.stack.len() - 2),
            [.., value] => (value, self.stack.len() - 1),
            [] => (
                Operand {
                    holds: Holds::Number,
                    place: Place::Constant(0),
                },
                0,
            ),
        }
    }

    #[inline]
    pub fn peek(&self) -> Operand {
        self.top().0
    }

    /// Pops one value of either width.
    #[inline]
    pub fn pop(&mut self) -> Operand {
        let (operand, depth) = self.top();
        self.truncate(depth);
        operand
    }

    #[inline]
    pub fn discard(&mut self, slots: usize) {
        self.truncate(self.stack.len().saturating_sub(slots));
    }

    #[inline]
    fn truncate(&mut self, depth: usize) {
        if self.probe.is_some() {
            self.note_popped(depth);
        }
        self.stack.truncate(depth);
        self.producer = None;
    }

    /// A register that holds the value on top.
    #[inline(always)]
    pub fn top_register(&mut self) -> u16 {
        match self.top() {
            (
                Operand {
                    place: Place::Register(register),
                    ..
                },
                _,
            ) => register,
            (_, depth) => {
                self.settle_top(self.stack.len() - depth);
                self.own(depth)
            }
        }
    }

    #[inline(always)]
    pub fn pop_register(&mut self) -> u16 {
        let register = self.top_register();
        self.pop();
        register
    }

    /// Pops the value on top if it is a constant that `fits`.
    pub fn pop_constant(&mut self, fits: impl Fn(u64) -> bool) -> Option<u64> {
        let Place::Constant(bits) = self.peek().place else {
            return None;
        };
        if !fits(bits) {
            return None;
        }
        self.pop();
        Some(bits)
    }

    /// Pops slots as the arguments of a call, and gives the first of their consecutive registers.
    pub fn pop_arguments(&mut self, slots: usize) -> u16 {
        self.settle_top(slots);
        self.discard(slots);
        self.next_register()
    }

    #[inline]
    fn copy(&mut self, a: u16, from: Place) {
        match from {
            Place::Register(b) if a == b => {}
            Place::Register(b) => self.emit(Op {
                a,
                b,
                ..Op::new(Kind::Move)
            }),
            Place::Constant(x) => self.emit(Op {
                a,
                x,
                ..Op::new(Kind::Const)
            }),
        }
    }

    /// Copies a slot's value to its own register.
    #[inline]
    fn settle(&mut self, depth: usize) {
        let own = self.own(depth);
        if let Some(operand) = self
            .stack
            .get(depth)
            .copied()
            .filter(|operand| operand.holds != Holds::Padding)
        {
            self.copy(own, operand.place);
            self.stack[depth].place = Place::Register(own);
        }
    }

    fn settle_top(&mut self, slots: usize) {
        (self.stack.len().saturating_sub(slots)..self.stack.len())
            .for_each(|depth| self.settle(depth));
    }

    /// Puts every slot in its own register, as the start of a block expects.
    #[inline]
    pub fn settle_all(&mut self) {
        if !self.stack.is_empty() {
            self.settle_top(self.stack.len());
        }
    }

    /// Copies out the slots that stand for a local variable, which is about to change.
    pub fn release_local(&mut self, register: u16) {
        for depth in 0..self.stack.len() {
            if self.stack[depth].place == Place::Register(register) {
                self.settle(depth);
            }
        }
    }

    /// Pops the value on top into a local variable. `overwritten` are the registers of all that the store ends.
    pub fn store(&mut self, register: u16, overwritten: impl Iterator<Item = u16>) {
        let producer = self.producer;
        let value = self.pop();
        overwritten.for_each(|local| self.release_local(local));
        match producer.filter(|&index| index + 1 == self.ops.len()) {
            Some(index) => self.ops[index].a = register,
            None => self.copy(register, value.place),
        }
    }

    /// Copies the top `count` slots to below the `under` slots beneath them, as the `dup` family does.
    pub fn duplicate(&mut self, count: usize, under: usize) {
        let Some(bottom) = self.stack.len().checked_sub(count + under) else {
            return;
        };
        if under == 0 {
            return (bottom..bottom + count)
                .for_each(|depth| self.push(self.stack[depth].holds, self.stack[depth].place));
        }
        self.settle_top(count + under);
        let end = self.stack.len();
        (0..count).for_each(|_| self.push(Holds::Padding, Place::Constant(0)));
        let moves = (bottom..end).rev().map(|from| (from + count, from));
        for (to, from) in moves.chain((0..count).map(|index| (bottom + index, end + index))) {
            self.stack[to] = self.stack[from];
            self.settle(to);
        }
    }
}
