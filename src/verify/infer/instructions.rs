//! What each instruction needs of its frame and makes of it, members aside.

use super::Inferrer;
use super::assign::is_assignable;
use crate::bytecode::effect::{Effect, Shuffle, is_array_of};
use crate::bytecode::instruction::Instruction;
use crate::bytecode::types::Type;
use crate::fault::{FrameSlot, VerifyRule};
use crate::verify::names::Expected;
use crate::verify::refusal::{Checked, Refusal, require};

impl Inferrer<'_> {
    #[inline]
    pub(super) fn apply(
        &mut self,
        effect: &Effect,
        number: usize,
        instruction: Instruction<'_>,
    ) -> Checked {
        match *effect {
            Effect::Nothing | Effect::Goto | Effect::Undefined => Ok(()),
            Effect::Push(value) => self.push(value),
            Effect::Constant => self
                .constant(instruction)
                .and_then(|value| self.push(value)),
            Effect::Unary(operand, result) => self.pop(operand).and_then(|_| self.push(result)),
            Effect::Binary(left, right, result) => {
                self.pop(right)?;
                self.pop(left)?;
                self.push(result)
            }
            Effect::Load(value) => self
                .load(instruction.local(), value)
                .and_then(|()| self.push(value)),
            Effect::LoadReference => {
                let value = self.load_any(
                    instruction.local(),
                    Type::is_reference_or_uninitialized,
                    Expected::REFERENCE,
                )?;
                self.push(value)
            }
            Effect::Increment => self.load(instruction.local(), Type::INT),
            Effect::Ret => self
                .load_any(
                    instruction.local(),
                    Type::is_return_address,
                    Expected::Any("a return address"),
                )
                .map(drop),
            Effect::Store(value) => self
                .pop(value)
                .and_then(|_| self.store(instruction.local(), value)),
            Effect::StoreReference => {
                let value = self.pop_reference_or(|value| {
                    value.is_uninitialized() || value.is_return_address()
                })?;
                self.store(instruction.local(), value)
            }
            Effect::ArrayLoad(element) => {
                let array = self.pop_array_and_index(element)?;
                self.push(if element == Type::OBJECT {
                    array.component()
                } else {
                    element.widened()
                })
            }
            Effect::ArrayStore(element) => self
                .pop(element.widened())
                .and_then(|_| self.pop_array_and_index(element))
                .map(drop),
            Effect::ArrayLength => match self.pop_slot()? {
                array if array.is_array() || array == Type::NULL => self.push(Type::INT),
                other => {
                    Err(self.bad_operand(VerifyRule::OldArrayOperand(""), Expected::ARRAY, other))
                }
            },
            Effect::Shuffle(shuffle) => self.shuffle(shuffle),
            Effect::IfInts(count) => self.pop_ints(count),
            Effect::Switch => self.pop_ints(1),
            Effect::IfNull => self.pop_reference_or(Type::is_uninitialized).map(drop),
            Effect::IfSame => self
                .pop(Type::OBJECT)
                .and_then(|_| self.pop(Type::OBJECT))
                .map(drop),
            Effect::Monitor => self.pop(Type::OBJECT).map(drop),
            Effect::Jsr => {
                let subroutine = instruction.target() as u16;
                self.enter_subroutine(subroutine)?;
                self.push(Type::return_address(subroutine))
            }
            Effect::Return(kind) => self.check_return(kind),
            Effect::Throw => match self.pop_slot()? {
                thrown if thrown.is_reference() && !thrown.is_array() => {
                    self.require_assignable(thrown, Type::THROWABLE, VerifyRule::OldThrownType)
                }
                other => Err(self.bad_operand(
                    VerifyRule::OldOperandType("object"),
                    Expected::Exactly(Type::THROWABLE),
                    other,
                )),
            },
            Effect::GetStatic | Effect::PutStatic | Effect::GetField | Effect::PutField => {
                self.access_field(number, instruction)
            }
            Effect::Invoke => self.invoke(number, instruction),
            // No earlier object of this `new` can be in the frame: the path that first reached it had none.
            Effect::New => self.push(Type::uninitialized(instruction.offset as u16)),
            Effect::NewPrimitiveArray | Effect::NewReferenceArray | Effect::NewMultiArray => {
                let (array, lengths) = self.new_array(instruction)?;
                self.pop_ints(lengths)?;
                self.push(array)
            }
            Effect::CheckCast => {
                self.pop(Type::OBJECT)?;
                self.class_operand(instruction)
                    .and_then(|class| self.push(class))
            }
            Effect::InstanceOf => self.pop(Type::OBJECT).and_then(|_| self.push(Type::INT)),
        }
    }

    #[inline]
    fn push_slot(&mut self, value: Type) -> Checked {
        require!(
            self.frame.stack.depth < self.max_stack,
            VerifyRule::OldStackOverflow
        );
        self.frames.push(&mut self.frame.stack, value);
        self.context.budget.keep(2)
    }

    #[inline]
    pub(super) fn push(&mut self, value: Type) -> Checked {
        self.push_slot(value)?;
        if value.is_wide() {
            self.push_slot(value.second_half())
        } else {
            Ok(())
        }
    }

    #[inline]
    pub(super) fn pop_slot(&mut self) -> Checked<Type> {
        self.frames
            .pop(&mut self.frame.stack)
            .ok_or_else(|| VerifyRule::OldStackUnderflow.into())
    }

    /// Pops a primitive of this type, or any reference for a reference type.
    #[inline]
    pub(super) fn pop(&mut self, expected: Type) -> Checked<Type> {
        if expected.is_reference() {
            return self.pop_reference_or(|_| false);
        }
        match self.pop_slot()? {
            top if top == expected => Ok(top),
            top if expected.is_wide() && top == expected.second_half() => self.pop_slot(),
            top => Err(self.bad_operand(
                VerifyRule::OldOperandType(words(expected).0),
                Expected::Exactly(expected),
                top,
            )),
        }
    }

    #[inline]
    pub(super) fn pop_reference_or(&mut self, is_allowed: impl Fn(Type) -> bool) -> Checked<Type> {
        match self.pop_slot()? {
            top if top.is_reference() || is_allowed(top) => Ok(top),
            top => Err(self.bad_operand(
                VerifyRule::OldOperandType("object/array"),
                Expected::REFERENCE,
                top,
            )),
        }
    }

    fn pop_ints(&mut self, count: u8) -> Checked {
        (0..count).try_for_each(|_| self.pop(Type::INT).map(drop))
    }

    fn pop_array_and_index(&mut self, element: Type) -> Checked<Type> {
        self.pop(Type::INT)?;
        let array = self.pop_slot()?;
        if is_array_of(array, element) {
            return Ok(array);
        }
        let is_any_byte_array =
            element == Type::BYTE && self.context.element(Type::BOOLEAN) == Type::BYTE;
        let contents = if is_any_byte_array {
            " of bytes"
        } else {
            words(element).1
        };
        Err(self.bad_operand(
            VerifyRule::OldArrayOperand(contents),
            Expected::Exactly(element.array(1)),
            array,
        ))
    }

    /// The refusal for the slot that was just popped.
    #[cold]
    pub(super) fn bad_operand(
        &self,
        rule: VerifyRule,
        expected: Expected,
        actual: Type,
    ) -> Box<Refusal> {
        self.context.names.mismatch(
            rule,
            expected,
            actual,
            Some(FrameSlot::Stack(self.frame.stack.depth as u16)),
        )
    }

    #[inline]
    pub(super) fn require_assignable(
        &mut self,
        value: Type,
        target: Type,
        rule: VerifyRule,
    ) -> Checked {
        let names = &mut self.context.names;
        if is_assignable(names, value, target)? {
            Ok(())
        } else {
            Err(names.mismatch(rule, Expected::Exactly(target), value, None))
        }
    }

    fn shuffle(&mut self, shuffle: &Shuffle) -> Checked {
        for &size in shuffle.groups {
            let mut lowest = Type::TOP;
            for _ in 0..size {
                lowest = self.pop_slot()?;
                self.popped.push(lowest);
            }
            if lowest.is_second_half() {
                return Err(self.bad_operand(
                    VerifyRule::OldSplitWideValue,
                    Expected::NARROW,
                    lowest,
                ));
            }
        }
        shuffle
            .result
            .iter()
            .try_for_each(|&place| self.push_slot(self.popped[self.popped.len() - 1 - place]))
    }

    fn check_return(&mut self, kind: Type) -> Checked {
        require!(
            kind != Type::VOID || !self.frame.this_uninitialized,
            VerifyRule::OldReturnBeforeSuper
        );
        require!(
            !self.frame.super_call_failed,
            VerifyRule::OldReturnAfterFailedSuper
        );
        let value = if kind == Type::VOID {
            kind
        } else {
            self.pop(kind)?
        };
        self.require_assignable(value, self.result, VerifyRule::OldReturnType)
    }

    /// Checks that a local variable holds a primitive type.
    fn load(&mut self, index: u16, expected: Type) -> Checked {
        if !expected.is_wide() {
            return self
                .load_any(
                    index,
                    |value| value == expected,
                    Expected::Exactly(expected),
                )
                .map(drop);
        }
        let [first, second] = [0, 1].map(|half| {
            self.frames
                .local(self.frame.locals, usize::from(index) + half)
        });
        let rule = match second {
            None => VerifyRule::OldWideLocalUnset(index),
            Some(second) if first != Some(expected) || second != expected.second_half() => {
                VerifyRule::OldWideLocalType(index)
            }
            Some(_) => return self.note_use(index.into(), 2),
        };
        let actual = first.filter(|&first| first != expected);
        Err(self.bad_local(rule, Expected::Exactly(expected), actual, index))
    }

    #[inline]
    fn load_any(
        &mut self,
        index: u16,
        is_expected: impl Fn(Type) -> bool,
        expected: Expected,
    ) -> Checked<Type> {
        let value = self.frames.local(self.frame.locals, index.into());
        let rule = match value {
            Some(value) if is_expected(value) => {
                return self.note_use(index.into(), 1).map(|()| value);
            }
            Some(value) if value.is_return_address() => VerifyRule::OldLoadOfReturnAddress(index),
            Some(_) => VerifyRule::OldLocalType(index),
            None => VerifyRule::OldLocalUnset(index),
        };
        Err(self.bad_local(rule, expected, value, index))
    }

    #[cold]
    fn bad_local(
        &self,
        rule: VerifyRule,
        expected: Expected,
        actual: Option<Type>,
        index: u16,
    ) -> Box<Refusal> {
        self.context.names.mismatch(
            rule,
            expected,
            actual.unwrap_or(Type::TOP),
            Some(FrameSlot::Local(index)),
        )
    }

    /// The other half of a wide value that is overwritten stays; loads look at both.
    fn store(&mut self, index: u16, value: Type) -> Checked {
        let index = usize::from(index);
        let slots = if value.is_wide() {
            &[value, value.second_half()][..]
        } else {
            &[value]
        };
        let place = index..index + slots.len();
        if self.frames.locals[self.frame.locals.range()].get(place.clone()) != Some(slots) {
            self.frames
                .copy_locals(&mut self.frame.locals, place.end, &mut self.context.budget)?[place]
                .copy_from_slice(slots);
        }
        self.note_use(index, slots.len())
    }
}

/// How the JVM's messages name a value of this type, and the contents of an array of them.
fn words(value: Type) -> (&'static str, &'static str) {
    match value {
        Type::LONG => ("long", " of longs"),
        Type::FLOAT => ("float", " of floats"),
        Type::DOUBLE => ("double", " of doubles"),
        Type::BYTE => ("integer", " of bytes or Booleans"),
        Type::CHAR => ("integer", " of chars"),
        Type::SHORT => ("integer", " of shorts"),
        Type::INT => ("integer", " of ints"),
        _ => ("object/array", " of objects or arrays"),
    }
}
