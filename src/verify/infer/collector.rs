//! The second look that the JVM takes at a verified method with subroutines, on behalf of its garbage collector.
//!
//! That analysis knows only references, return addresses and other values. It is coarser than type inference in two
//! ways, and so refuses a few methods that have just been verified: a subroutine returns to every `jsr` that looks
//! reachable, and it hands all of them the same local variables, even those that it never used.

use std::iter::repeat_n;

use crate::bytecode::effect::{EFFECTS, Effect};
use crate::bytecode::flow::successors;
use crate::bytecode::instruction::{Instruction, instructions};
use crate::bytecode::op;
use crate::bytecode::types::Type;
use crate::classfile::{Code, Handler, Member};
use crate::fault::{Verifier, VerifyRule};
use crate::verify::MethodVerifier;
use crate::verify::context::Context;
use crate::verify::refusal::{Checked, require};

const VALUE: Type = Type::INT;
const REFERENCE: Type = Type::OBJECT;
/// The return address of one subroutine on one path, and of another on another.
const MIXED_ADDRESS: Type = Type::return_address(u16::MAX);
const REFUSED: VerifyRule = VerifyRule::SubroutineConfusesCollector;

pub struct CollectorCheck<'a>(Context<'a>);

pub fn has_subroutines(code: &[u8]) -> bool {
    memchr::memchr2(op::JSR, op::JSR_W, code).is_some() && instructions(code).any(is_jsr)
}

fn is_jsr(instruction: Instruction<'_>) -> bool {
    matches!(instruction.opcode, op::JSR | op::JSR_W)
}

impl<'a> MethodVerifier<'a> for CollectorCheck<'a> {
    const KIND: Verifier = Verifier::TypeInference;

    fn new(mut context: Context<'a>) -> Checked<Self> {
        // This analysis loads nothing, and only type inference loads a class for being mentioned.
        context.names.verifier = Verifier::TypeChecking;
        Ok(Self(context))
    }

    fn context(&mut self) -> &mut Context<'a> {
        &mut self.0
    }

    fn verify(&mut self, _: &Member, code: &Code) -> Checked {
        let file = self.0.file;
        let bytes = file.slice(code.instructions);
        if !has_subroutines(bytes) {
            return Ok(());
        }
        let is_bad_ending = |last: Instruction<'_>| match EFFECTS[usize::from(last.opcode)] {
            Effect::Jsr => self.0.dialect.refuses_final_jsr(),
            Effect::IfInts(_) | Effect::IfNull | Effect::IfSame => {
                self.0.dialect.refuses_final_branch_with_subroutines()
            }
            _ => false,
        };
        require!(
            !instructions(bytes).last().is_some_and(is_bad_ending),
            REFUSED
        );
        let handlers: Vec<_> = file.handlers(code).collect();
        let mut address_locals: Vec<_> = instructions(bytes)
            .filter(|ret| ret.opcode == op::RET)
            .map(|ret| ret.local())
            .collect();
        address_locals.sort_unstable();
        address_locals.dedup();
        let mut analysis = Analysis {
            context: &mut self.0,
            code: bytes,
            calls: plausible_calls(bytes, &handlers),
            handlers,
            // The JVM keeps one slot more than the method declares.
            capacity: address_locals.len() + usize::from(code.max_stack) + 1,
            slots: vec![Type::TOP; address_locals.len()],
            address_locals,
            states: vec![None; bytes.len()],
            pending: Vec::new(),
        };
        analysis.flow_into(0)?;
        while let Some(offset) = analysis.pending.pop() {
            analysis
                .visit(offset)
                .map_err(|refusal| refusal.at(offset))?;
        }
        Ok(())
    }
}

/// The `jsr`s that could be reached if every handler were entered and every subroutine returned.
fn plausible_calls<'a>(code: &'a [u8], handlers: &[Handler]) -> Vec<Instruction<'a>> {
    let mut is_seen = vec![false; code.len()];
    let mut pending: Vec<_> = handlers
        .iter()
        .map(|handler| usize::from(handler.target))
        .chain([0])
        .collect();
    while let Some(offset) = pending.pop() {
        if let Some(instruction) = Instruction::at(code, offset)
            && !std::mem::replace(&mut is_seen[offset], true)
        {
            pending.extend(successors(instruction));
            if is_jsr(instruction) {
                pending.push(instruction.end());
            }
        }
    }
    instructions(code)
        .filter(|&instruction| is_jsr(instruction) && is_seen[instruction.offset])
        .collect()
}

struct Analysis<'c, 'a> {
    context: &'c mut Context<'a>,
    code: &'a [u8],
    calls: Vec<Instruction<'a>>,
    handlers: Vec<Handler>,
    /// The local variables that some `ret` reads. What the others hold cannot go wrong.
    address_locals: Vec<u16>,
    /// Those variables, then the stack.
    slots: Vec<Type>,
    capacity: usize,
    /// By offset, the slots before each instruction that has been reached.
    states: Vec<Option<Vec<Type>>>,
    pending: Vec<usize>,
}

impl Analysis<'_, '_> {
    fn visit(&mut self, offset: usize) -> Checked {
        let instruction = Instruction::at(self.code, offset).ok_or(REFUSED)?;
        self.slots = self.states[offset].clone().unwrap_or_default();
        if can_throw(instruction.opcode) {
            self.flow_into_handlers(offset as u16)?;
        }
        self.apply(instruction)?;
        require!(self.slots.len() <= self.capacity, REFUSED);
        if instruction.opcode != op::RET {
            return successors(instruction).try_for_each(|next| self.flow_into(next));
        }
        let address = self.slots[self
            .address_locals
            .binary_search(&instruction.local())
            .map_err(|_| REFUSED)?];
        require!(
            address.is_return_address() && address != MIXED_ADDRESS,
            REFUSED
        );
        self.context.budget.spend(self.calls.len())?;
        for position in 0..self.calls.len() {
            if self.calls[position].target() == i64::from(address.offset()) {
                self.flow_into(self.calls[position].end())?;
            }
        }
        Ok(())
    }

    fn flow_into_handlers(&mut self, offset: u16) -> Checked {
        self.context.budget.spend(self.handlers.len())?;
        let stack = self.slots.split_off(self.address_locals.len());
        self.slots.push(REFERENCE);
        for position in 0..self.handlers.len() {
            let handler = self.handlers[position];
            if (handler.start..handler.end).contains(&offset) {
                self.flow_into(handler.target.into())?;
                if handler.catch_type == 0 {
                    break;
                }
            }
        }
        self.slots.pop();
        self.slots.extend(stack);
        Ok(())
    }

    fn flow_into(&mut self, offset: usize) -> Checked {
        self.context.budget.spend(16 + self.slots.len())?;
        let Some(known) = self.states.get_mut(offset).ok_or(REFUSED)? else {
            self.states[offset] = Some(self.slots.clone());
            self.pending.push(offset);
            return self.context.budget.keep(self.slots.len());
        };
        require!(known.len() == self.slots.len(), REFUSED);
        let mut has_changed = false;
        for (slot, &arriving) in known
            .iter_mut()
            .zip(&self.slots)
            .filter(|(slot, arriving)| *slot != *arriving)
        {
            let merged = if slot.is_return_address() && arriving.is_return_address() {
                MIXED_ADDRESS
            } else {
                Type::TOP
            };
            has_changed |= std::mem::replace(slot, merged) != merged;
        }
        if has_changed {
            self.pending.push(offset);
        }
        Ok(())
    }

    fn apply(&mut self, instruction: Instruction<'_>) -> Checked {
        use Type as T;
        let index = instruction.pool_index();
        let (operands, result): (&[Type], _) = match EFFECTS[usize::from(instruction.opcode)] {
            Effect::Nothing | Effect::Goto | Effect::Ret | Effect::Throw | Effect::Undefined => {
                (&[], T::VOID)
            }
            Effect::Push(value) | Effect::Load(value) => (&[], value),
            Effect::LoadReference | Effect::New => (&[], REFERENCE),
            Effect::Constant => (
                &[],
                self.context
                    .constant(instruction.opcode, index)?
                    .unwrap_or(VALUE),
            ),
            Effect::Unary(operand, result) => (&[operand], result),
            Effect::Binary(left, right, result) => (&[left, right], result),
            Effect::Store(value) => {
                (0..value.slots() as u16)
                    .for_each(|half| self.store(instruction.local().wrapping_add(half), VALUE));
                (&[value], T::VOID)
            }
            Effect::StoreReference => {
                let value = self.pop()?;
                require!(value == REFERENCE || value.is_return_address(), REFUSED);
                self.store(instruction.local(), value);
                (&[], T::VOID)
            }
            Effect::Increment => {
                require!(self.slots.len() < self.capacity, REFUSED);
                self.store(instruction.local(), VALUE);
                (&[], T::VOID)
            }
            Effect::ArrayLoad(element) => (&[REFERENCE, VALUE], element),
            Effect::ArrayStore(element) => (&[REFERENCE, VALUE, element], T::VOID),
            Effect::ArrayLength | Effect::InstanceOf => (&[REFERENCE], VALUE),
            Effect::Shuffle(shuffle) => {
                let taken: Vec<_> = (0..shuffle.groups.iter().sum())
                    .map(|_| self.pop())
                    .collect::<Checked<_>>()?;
                self.slots.extend(
                    shuffle
                        .result
                        .iter()
                        .map(|&place| taken[taken.len() - 1 - place]),
                );
                (&[], T::VOID)
            }
            Effect::IfInts(count) => (&[VALUE; 2][..count.into()], T::VOID),
            Effect::Switch => (&[VALUE], T::VOID),
            Effect::IfNull | Effect::Monitor => (&[REFERENCE], T::VOID),
            Effect::IfSame => (&[REFERENCE; 2], T::VOID),
            Effect::Jsr => {
                self.slots
                    .push(T::return_address(instruction.target() as u16));
                (&[], T::VOID)
            }
            Effect::Return(value) => (&[value], T::VOID),
            Effect::NewPrimitiveArray | Effect::NewReferenceArray => (&[VALUE], REFERENCE),
            Effect::NewMultiArray => (&[VALUE; 255][..instruction.byte(3).into()], REFERENCE),
            Effect::CheckCast => (&[REFERENCE], REFERENCE),
            Effect::GetStatic
            | Effect::PutStatic
            | Effect::GetField
            | Effect::PutField
            | Effect::Invoke => {
                return self.use_member(instruction.opcode, index);
            }
        };
        self.replace(operands, result)
    }

    fn use_member(&mut self, opcode: u8, index: u16) -> Checked {
        let member = self.context.reference(opcode, index).ok_or(REFUSED)?;
        let signature = self.context.signature(member.descriptor)?;
        let has_receiver = !matches!(opcode, op::GETSTATIC | op::PUTSTATIC | op::INVOKESTATIC);
        let parameters = self.context.parameters(signature);
        let mut operands = Vec::new();
        if has_receiver {
            operands.push(REFERENCE);
        }
        operands.extend(parameters);
        let is_put = matches!(opcode, op::PUTSTATIC | op::PUTFIELD);
        if is_put {
            operands.push(signature.result);
        }
        self.replace(
            &operands,
            if is_put { Type::VOID } else { signature.result },
        )
    }

    fn replace(&mut self, operands: &[Type], result: Type) -> Checked {
        for expected in operands.iter().rev().flat_map(|&operand| kinds(operand)) {
            require!(self.pop()? == expected, REFUSED);
        }
        self.slots.extend(kinds(result));
        Ok(())
    }

    fn pop(&mut self) -> Checked<Type> {
        require!(self.slots.len() > self.address_locals.len(), REFUSED);
        Ok(self.slots.pop().unwrap_or_default())
    }

    fn store(&mut self, local: u16, kind: Type) {
        if let Ok(place) = self.address_locals.binary_search(&local) {
            self.slots[place] = kind;
        }
    }
}

/// The slots that a value of this type takes.
fn kinds(value: Type) -> impl Iterator<Item = Type> {
    repeat_n(
        if value.is_reference() {
            REFERENCE
        } else {
            VALUE
        },
        if value == Type::VOID {
            0
        } else {
            value.slots()
        },
    )
}

fn can_throw(opcode: u8) -> bool {
    use op::*;
    matches!(
        opcode,
        LDC..=LDC2_W | IALOAD..=SALOAD | IASTORE..=SASTORE | IDIV | LDIV | IREM | LREM | GETSTATIC..=MONITORENTER | MULTIANEWARRAY
    )
}
