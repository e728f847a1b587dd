//! Which instruction produced each slot of the operand stack.

use crate::bytecode::effect::{EFFECTS, Effect};
use crate::bytecode::flow::successors;
use crate::bytecode::instruction::{Instruction, instructions};
use crate::bytecode::op;
use crate::bytecode::types::Type;
use crate::classfile::{ClassFile, Code, Constant};
use crate::names::descriptor;
use crate::vm::code::liveness::stored_type;

/// The work after which a message goes without its cause, in slots copied.
const BUDGET: usize = 1_000_000;

#[derive(Clone, Default)]
struct State {
    /// The offset of each slot's producer, unless paths disagree.
    stack: Vec<Option<u16>>,
    /// A bit for each of the first locals that has been stored to.
    written: u64,
}

/// The state before each instruction that the search reached.
pub struct Origins(Vec<Option<State>>);

pub fn argument_slots(method: &[u8]) -> usize {
    descriptor::parameters(method).map(descriptor::slots).sum()
}

impl Origins {
    /// As HotSpot does, this goes through the code in order until it comes to `wanted`, so a later store does not
    /// count even in a loop.
    pub fn up_to(file: &ClassFile, code: &Code, wanted: usize) -> Self {
        let bytecode = file.slice(code.instructions);
        let mut origins = Self(vec![None; bytecode.len()]);
        origins.merge(0, &State::default());
        for handler in file.handlers(code) {
            origins.merge(
                handler.target.into(),
                &State {
                    stack: vec![Some(handler.target)],
                    written: 0,
                },
            );
        }
        let (mut work, mut grew) = (0, true);
        while std::mem::take(&mut grew) {
            for instruction in instructions(bytecode) {
                let Some(mut state) = origins.0[instruction.offset].clone() else {
                    continue;
                };
                work += state.stack.len();
                if instruction.offset == wanted || work > BUDGET {
                    return origins;
                }
                state.execute(file, instruction);
                successors(instruction)
                    .for_each(|successor| grew |= origins.merge(successor, &state));
            }
        }
        origins
    }

    /// Says whether the instruction was reached for the first time.
    fn merge(&mut self, offset: usize, incoming: &State) -> bool {
        match self.0.get_mut(offset) {
            Some(Some(known)) => {
                known.written |= incoming.written;
                known
                    .stack
                    .iter_mut()
                    .zip(&incoming.stack)
                    .filter(|(old, new)| old != new)
                    .for_each(|(old, _)| *old = None);
                false
            }
            Some(vacant) => vacant.replace(incoming.clone()).is_none(),
            None => false,
        }
    }

    pub fn producer(&self, consumer: usize, depth: usize) -> Option<usize> {
        self.0[consumer]
            .as_ref()?
            .stack
            .iter()
            .nth_back(depth)?
            .map(usize::from)
    }

    pub fn is_written(&self, before: usize, local: u16) -> bool {
        self.0[before]
            .as_ref()
            .and_then(|state| state.written.checked_shr(local.into()))
            .is_none_or(|bits| bits & 1 != 0)
    }
}

impl State {
    fn execute(&mut self, file: &ClassFile, instruction: Instruction<'_>) {
        if let Some(letter) = stored_type(instruction.opcode) {
            let slots = if descriptor::slots(&[letter]) == 2 {
                0b11u64
            } else {
                1
            };
            self.written |= slots.checked_shl(instruction.local().into()).unwrap_or(0);
        }
        let (popped, pushed) = slots(file, instruction);
        let taken = self
            .stack
            .split_off(self.stack.len().saturating_sub(popped));
        match EFFECTS[usize::from(instruction.opcode)] {
            Effect::Shuffle(shuffle) => self
                .stack
                .extend(shuffle.result.iter().filter_map(|&place| taken.get(place))),
            _ => self
                .stack
                .extend(std::iter::repeat_n(Some(instruction.offset as u16), pushed)),
        }
    }
}

/// How many slots an instruction takes, and how many new ones it gives. A cast leaves its operand in place.
fn slots(file: &ClassFile, instruction: Instruction<'_>) -> (usize, usize) {
    let size = Type::slots;
    let member = || match file.pool().get(instruction.pool_index()) {
        Some(Constant::InvokeDynamic { name_and_type, .. }) => file
            .pool()
            .name_and_type(name_and_type)
            .map(|(_, descriptor)| descriptor),
        _ => file
            .pool()
            .member(instruction.pool_index())
            .map(|member| member.descriptor),
    };
    let field = || member().map_or(1, descriptor::slots);
    match EFFECTS[usize::from(instruction.opcode)] {
        Effect::Nothing | Effect::Increment | Effect::Goto | Effect::Ret | Effect::CheckCast => {
            (0, 0)
        }
        Effect::Return(_) | Effect::Throw | Effect::Undefined => (0, 0),
        Effect::Push(result) | Effect::Load(result) => (0, size(result)),
        Effect::Constant => (0, 1 + usize::from(instruction.opcode == op::LDC2_W)),
        Effect::LoadReference | Effect::Jsr | Effect::New => (0, 1),
        Effect::Unary(operand, result) => (size(operand), size(result)),
        Effect::Binary(left, right, result) => (size(left) + size(right), size(result)),
        Effect::Store(operand) => (size(operand), 0),
        Effect::StoreReference | Effect::IfNull | Effect::Switch | Effect::Monitor => (1, 0),
        Effect::ArrayLoad(element) => (2, size(element)),
        Effect::ArrayStore(element) => (2 + size(element), 0),
        Effect::ArrayLength
        | Effect::NewPrimitiveArray
        | Effect::NewReferenceArray
        | Effect::InstanceOf => (1, 1),
        Effect::NewMultiArray => (instruction.byte(3).into(), 1),
        Effect::Shuffle(shuffle) => (shuffle.groups.iter().sum(), 0),
        Effect::IfInts(count) => (count.into(), 0),
        Effect::IfSame => (2, 0),
        Effect::GetStatic => (0, field()),
        Effect::PutStatic => (field(), 0),
        Effect::GetField => (1, field()),
        Effect::PutField => (1 + field(), 0),
        Effect::Invoke => {
            let method = member().unwrap_or(b"()V");
            let receiver = usize::from(!matches!(
                instruction.opcode,
                op::INVOKESTATIC | op::INVOKEDYNAMIC
            ));
            (
                receiver + argument_slots(method),
                descriptor::slots(descriptor::return_type(method)),
            )
        }
    }
}
