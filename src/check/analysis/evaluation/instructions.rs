//! What each instruction does to what is known.

use std::cmp::Ordering;

use super::interpreter::Interpreter;
use super::run::{Action, Start};
use super::value::{Known, Type, Value};
use crate::bytecode::effect::{EFFECTS, Effect, Shuffle};
use crate::bytecode::flow::targets;
use crate::bytecode::instruction::Instruction;
use crate::bytecode::op;
use crate::bytecode::types;
use crate::check::analysis::lambdas::Lambda;
use crate::check::analysis::summary::EdgeKind;
use crate::classfile::Constant;
use crate::link;
use crate::names::descriptor;

/// The longest array whose elements are followed.
const LONGEST_LIST: usize = 16;

fn slots(value_type: types::Type) -> usize {
    match value_type {
        types::Type::VOID => 0,
        types::Type::LONG | types::Type::DOUBLE => 2,
        _ => 1,
    }
}

impl Interpreter<'_, '_, '_> {
    /// Runs one instruction, and tells whether the next can follow.
    pub fn step(&mut self, instruction: Instruction<'_>) -> bool {
        let opcode = instruction.opcode;
        match EFFECTS[usize::from(opcode)] {
            Effect::Nothing => {}
            Effect::Push(pushed) => self.frame.push(literal(instruction).into(), slots(pushed)),
            Effect::Unary(operand, result) => {
                let operands = [self.frame.pop(slots(operand))];
                self.push_derived(unary(opcode, &operands[0].known), &operands, slots(result));
            }
            Effect::Binary(left, right, result) => {
                let right = self.frame.pop(slots(right));
                let operands = [self.frame.pop(slots(left)), right];
                let known = binary(opcode, &operands[0].known, &operands[1].known);
                self.push_derived(known, &operands, slots(result));
            }
            Effect::Load(loaded) => self.load_local(instruction, slots(loaded)),
            Effect::LoadReference => self.load_local(instruction, 1),
            Effect::Store(stored) => self.store_local(instruction, slots(stored)),
            Effect::StoreReference => self.store_local(instruction, 1),
            Effect::Increment => {
                if let Some(local) = self.frame.locals.get_mut(usize::from(instruction.local())) {
                    local.known = Known::Nothing;
                }
            }
            Effect::ArrayLoad(element) => self.load_element(slots(element)),
            Effect::ArrayStore(element) => self.store_element(slots(element)),
            Effect::ArrayLength => {
                let array = [self.frame.pop(1)];
                let length = match &array[0].known {
                    Known::List(elements) => Known::Int(elements.len() as i32),
                    _ => Known::Nothing,
                };
                self.push_derived(length, &array, 1);
            }
            Effect::Shuffle(shuffle) => self.shuffle(shuffle),
            Effect::IfInts(_) | Effect::IfNull | Effect::IfSame => return self.branch(instruction),
            Effect::Goto => {
                self.jump(instruction.target() as usize);
                return false;
            }
            Effect::Switch => {
                self.switch(instruction);
                return false;
            }
            // We take it that a subroutine comes back, and that it may have changed anything.
            Effect::Jsr => {
                self.frame.push(Value::default(), 1);
                self.jump(instruction.target() as usize);
                self.frame.pop(1);
                self.frame.values().for_each(|it| it.known = Known::Nothing);
            }
            Effect::Ret | Effect::Undefined => return false,
            Effect::Return(returned) => {
                self.leave(slots(returned));
                return false;
            }
            Effect::Throw => {
                let thrown = self.frame.pop(1);
                self.throw(&thrown);
                return false;
            }
            Effect::NewPrimitiveArray => {
                self.frame.pop(1);
                self.frame.push(Known::Object.into(), 1);
            }
            Effect::Monitor => _ = self.frame.pop(1),
            Effect::CheckCast | Effect::InstanceOf => return self.cast(instruction),
            effect => return self.resolves(instruction) && self.refer(instruction, effect),
        }
        true
    }

    /// Runs an instruction that has resolved its constant.
    fn refer(&mut self, instruction: Instruction<'_>, effect: Effect) -> bool {
        match effect {
            Effect::Invoke if instruction.opcode == op::INVOKEDYNAMIC => {
                self.call_site(instruction);
            }
            Effect::Invoke => return self.invoke(instruction),
            Effect::Constant => {
                let size = if instruction.opcode == op::LDC2_W {
                    2
                } else {
                    1
                };
                let known = self.constant(instruction.pool_index());
                self.frame.push(known.into(), size);
            }
            Effect::New => {
                let known = match self.named_class(instruction.pool_index()) {
                    Some(class) if is_builder(class.name()) => Known::Builder("".into()),
                    Some(class) => Known::Instance(class),
                    None => Known::Object,
                };
                self.push_made(known.into());
            }
            Effect::NewReferenceArray => self.new_array(instruction),
            Effect::NewMultiArray => {
                (0..instruction.byte(3)).for_each(|_| _ = self.frame.pop(1));
                self.frame.push(Known::Object.into(), 1);
            }
            _ => self.access_field(instruction),
        }
        true
    }

    fn push_derived(&mut self, known: Known, operands: &[Value], slots: usize) {
        self.frame.push(Value::derived(known, operands), slots);
    }

    fn push_made(&mut self, mut value: Value) {
        value.origins.followed = *self.start == Start::Following(self.offset as u16);
        self.frame.push(value, 1);
    }

    /// Notes that a value goes where we do not follow it.
    pub fn lose_sight_of(&mut self, value: &Value) {
        if value.origins.followed {
            self.act(Action::Keeps, std::slice::from_ref(value), None);
        }
        if let Known::Builder(_) | Known::List(_) = value.known {
            self.frame.replace(&value.known, &Known::Object);
        }
    }

    fn named_class(&self, index: u16) -> Option<Type> {
        let (loader, name) = (
            self.body.summary.class.loader(),
            self.body.file.class_name(index),
        );
        link::load(self.program.host, loader, name).ok().map(Type)
    }

    pub fn constant(&self, index: u16) -> Known {
        match self.body.file.pool().get(index) {
            Some(Constant::Integer(value)) => Known::Int(value),
            Some(Constant::Float(bits)) => real(f32::from_bits(bits).into()),
            Some(Constant::Double(bits)) => Known::Real(bits),
            Some(Constant::String { text }) => Known::Text(self.body.file.utf8(text).into()),
            Some(Constant::Class { .. }) => {
                self.named_class(index).map_or(Known::Object, Known::Class)
            }
            _ => Known::Nothing,
        }
    }

    fn load_local(&mut self, instruction: Instruction<'_>, slots: usize) {
        let local = self.frame.locals.get(usize::from(instruction.local()));
        self.frame.push(local.cloned().unwrap_or_default(), slots);
    }

    fn store_local(&mut self, instruction: Instruction<'_>, slots: usize) {
        let value = self.frame.pop(slots);
        if let Some(local) = self.frame.locals.get_mut(usize::from(instruction.local())) {
            *local = value;
        }
    }

    fn new_array(&mut self, instruction: Instruction<'_>) {
        let length = self.frame.pop(1).known.int().map(|length| length as usize);
        let component = self.body.file.class_name(instruction.pool_index());
        let known = match (length, component) {
            (Some(length @ ..=LONGEST_LIST), b"java/lang/Class" | b"java/lang/String") => {
                Known::List(vec![Known::Nothing; length].into())
            }
            _ => Known::Object,
        };
        self.frame.push(known.into(), 1);
    }

    fn load_element(&mut self, slots: usize) {
        let operands = [self.frame.pop(1), self.frame.pop(1)];
        let element = match (&operands[1].known, operands[0].known.int()) {
            (Known::List(elements), Some(index)) => elements.get(index as usize).cloned(),
            _ => None,
        };
        self.push_derived(element.unwrap_or_default(), &operands, slots);
    }

    fn store_element(&mut self, slots: usize) {
        let (element, index, array) = (self.frame.pop(slots), self.frame.pop(1), self.frame.pop(1));
        self.lose_sight_of(&element);
        let Known::List(elements) = &array.known else {
            return;
        };
        let mut elements = elements.to_vec();
        let changed = match index
            .known
            .int()
            .and_then(|it| elements.get_mut(it as usize))
        {
            Some(slot) => {
                *slot = element.known;
                Known::List(elements.into())
            }
            None => Known::Object,
        };
        self.frame.replace(&array.known, &changed);
    }

    fn shuffle(&mut self, shuffle: &Shuffle) {
        let stack = &mut self.frame.stack;
        let first = stack.len().saturating_sub(shuffle.groups.iter().sum());
        let taken: smallvec::SmallVec<Value, 4> = stack.drain(first..).collect();
        stack.extend(
            shuffle
                .result
                .iter()
                .filter_map(|&it| taken.get(it).cloned()),
        );
    }

    fn branch(&mut self, instruction: Instruction<'_>) -> bool {
        let right = match instruction.opcode {
            op::IFEQ..=op::IFLE => Known::Int(0).into(),
            op::IFNULL | op::IFNONNULL => Known::Null.into(),
            _ => self.frame.pop(1),
        };
        let left = self.frame.pop(1);
        let is_taken = match instruction.opcode {
            op::IFNULL | op::IF_ACMPEQ => is_same(&left.known, &right.known),
            op::IFNONNULL | op::IF_ACMPNE => is_same(&left.known, &right.known).map(|same| !same),
            opcode => left
                .known
                .int()
                .zip(right.known.int())
                .map(|(left, right)| {
                    // Both families of comparisons come in this order.
                    let tests = [
                        Ordering::is_eq,
                        Ordering::is_ne,
                        Ordering::is_lt,
                        Ordering::is_ge,
                        Ordering::is_gt,
                        Ordering::is_le,
                    ];
                    tests[usize::from(opcode - op::IFEQ) % tests.len()](left.cmp(&right))
                }),
        };
        let origins = left.origins.with(right.origins);
        match is_taken {
            Some(_) => self.note_decision(origins),
            None => self.leave_undecided(origins),
        }
        let (goes_on, jumps) = self.run.ways.entry(self.offset).or_default();
        *goes_on |= is_taken != Some(true);
        *jumps |= is_taken != Some(false);
        if is_taken != Some(false) {
            self.jump(instruction.target() as usize);
        }
        is_taken != Some(true)
    }

    /// What follows from an answer is an answer too.
    fn note_decision(&mut self, origins: super::value::Origins) {
        self.has_asked |= origins.answer;
        self.run.failed_probes |= origins.doubt;
    }

    fn switch(&mut self, instruction: Instruction<'_>) {
        let key = self.frame.pop(1);
        if let Some(value) = key.known.int() {
            self.note_decision(key.origins);
            let case = instruction.cases().find(|case| case.0 == value);
            return self.jump(case.map_or(instruction.target(), |case| case.1) as usize);
        }
        self.leave_undecided(key.origins);
        targets(instruction).for_each(|target| self.jump(target));
    }

    fn leave(&mut self, slots: usize) {
        let returned = if slots > 0 {
            self.frame.pop(slots)
        } else {
            Value::default()
        };
        if returned.origins.followed && matches!(self.start, Start::Following(_)) {
            self.act(Action::Returns, std::slice::from_ref(&returned), None);
        } else if !matches!(self.start, Start::With(_)) {
            self.lose_sight_of(&returned);
        }
        let returned = self.leaving(returned);
        match &mut self.run.returns {
            Some(value) => _ = value.join(&returned, self.undecided),
            None => self.run.returns = Some(returned),
        }
        self.keep_fields();
    }

    /// `checkcast` and `instanceof` resolve nothing for `null` (JVMS 6.5).
    fn cast(&mut self, instruction: Instruction<'_>) -> bool {
        let operand = self.frame.pop(1);
        if operand.known != Known::Null && !self.resolves_for(instruction, &operand) {
            return false;
        }
        if instruction.opcode == op::CHECKCAST {
            self.frame.push(operand, 1);
            return true;
        }
        let known = match &operand.known {
            Known::Null => false.into(),
            Known::Instance(class) => self
                .named_class(instruction.pool_index())
                .map_or(Known::Nothing, |named| class.is_subtype_of(&named).into()),
            _ => Known::Nothing,
        };
        self.push_derived(known, &[operand], 1);
        true
    }

    /// Takes the arguments of a call off the stack, with the receiver first if it has one.
    pub fn pop_arguments(&mut self, signature: &[u8], has_receiver: bool) -> Vec<Value> {
        let sizes: Vec<usize> = descriptor::parameters(signature)
            .map(descriptor::slots)
            .collect();
        let sizes = sizes
            .into_iter()
            .rev()
            .chain(std::iter::repeat_n(1, has_receiver.into()));
        let mut arguments: Vec<Value> = sizes.map(|size| self.frame.pop(size)).collect();
        arguments.reverse();
        arguments
    }

    fn call_site(&mut self, instruction: Instruction<'_>) {
        let body = self.body;
        let signature = body
            .file
            .pool()
            .descriptor(instruction.pool_index())
            .unwrap_or(b"()V");
        let arguments = self.pop_arguments(signature, false);
        arguments.iter().for_each(|it| self.lose_sight_of(it));
        let mut edges = body.edges_of(instruction).iter();
        match (
            edges.rfind(|edge| edge.kind == EdgeKind::Refer),
            descriptor::return_type(signature),
        ) {
            (_, b"Ljava/lang/String;") => {
                let text = self.concatenation(instruction.pool_index(), &arguments);
                self.push_derived(text.unwrap_or_default(), &arguments, 1);
            }
            (edge, [b'L', ..]) => {
                let lambda = edge.and_then(|edge| self.program.method_of(edge));
                let other = Lambda::at(&body.file, instruction.pool_index()).map(|_| Known::Object);
                self.push_made(
                    lambda
                        .map(Known::Lambda)
                        .or(other)
                        .unwrap_or_default()
                        .into(),
                );
            }
            (_, result) => self.frame.push(Value::default(), descriptor::slots(result)),
        }
    }
}

pub(super) fn is_builder(class: &[u8]) -> bool {
    matches!(
        class,
        b"java/lang/StringBuilder" | b"java/lang/StringBuffer"
    )
}

pub(super) fn real(value: f64) -> Known {
    Known::Real(value.to_bits())
}

fn literal(instruction: Instruction<'_>) -> Known {
    match instruction.opcode {
        op::ACONST_NULL => Known::Null,
        opcode @ op::ICONST_M1..=op::ICONST_5 => {
            Known::Int(i32::from(opcode) - i32::from(op::ICONST_0))
        }
        op::BIPUSH => Known::Int((instruction.byte(1) as i8).into()),
        op::SIPUSH => Known::Int((instruction.short(1) as i16).into()),
        _ => Known::Nothing,
    }
}

fn unary(opcode: u8, operand: &Known) -> Known {
    match (opcode, operand) {
        (op::F2I | op::D2I, &Known::Real(bits)) => Known::Int(f64::from_bits(bits) as i32),
        (op::F2D, &Known::Real(bits)) => Known::Real(bits),
        _ => Known::Nothing,
    }
}

fn binary(opcode: u8, left: &Known, right: &Known) -> Known {
    match (opcode, left, right) {
        (op::IADD, &Known::Int(left), &Known::Int(right)) => Known::Int(left.wrapping_add(right)),
        (op::ISUB, &Known::Int(left), &Known::Int(right)) => Known::Int(left.wrapping_sub(right)),
        (op::IXOR, Known::Int(left), Known::Int(right)) => Known::Int(left ^ right),
        (op::IOR, Known::Int(left), Known::Int(right)) => Known::Int(left | right),
        (op::IAND, Known::Int(left), Known::Int(right)) => Known::Int(left & right),
        (op::IAND, Known::Int(0), _) | (op::IAND, _, Known::Int(0)) => Known::Int(0),
        (op::FCMPL..=op::DCMPG, &Known::Real(left), &Known::Real(right)) => {
            let order = f64::from_bits(left).partial_cmp(&f64::from_bits(right));
            order.map_or(Known::Nothing, |order| Known::Int(order as i32))
        }
        _ => Known::Nothing,
    }
}

/// Whether two references are the same, if that is known.
fn is_same(left: &Known, right: &Known) -> Option<bool> {
    match (left, right) {
        (Known::Nothing, _) | (_, Known::Nothing) => None,
        (Known::Null, _) | (_, Known::Null) | (Known::Class(_), Known::Class(_)) => {
            Some(left == right)
        }
        _ => None,
    }
}
