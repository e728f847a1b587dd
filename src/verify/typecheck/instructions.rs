//! The type rule of each instruction (JVMS 4.10.1.9), members aside.

use super::TypeChecker;
use crate::bytecode::effect::{Effect, is_array_of, primitive_array_element};
use crate::bytecode::instruction::Instruction;
use crate::bytecode::op;
use crate::bytecode::types::Type;
use crate::fault::VerifyRule;
use crate::verify::names::Expected;
use crate::verify::refusal::{Checked, Refusal, require};

impl TypeChecker<'_> {
    #[inline(always)]
    pub(super) fn apply(&mut self, effect: &Effect, instruction: Instruction<'_>) -> Checked {
        let opcode = instruction.opcode;
        match *effect {
            Effect::Nothing => Ok(()),
            Effect::Push(value) => self.push(value),
            Effect::Constant => {
                let index = instruction.pool_index();
                let value = self
                    .context
                    .constant(opcode, index)?
                    .ok_or_else(|| self.bad_pool_operand(index))?;
                self.push(value)
            }
            Effect::Unary(operand, result) => {
                self.pop_operand(operand).and_then(|()| self.push(result))
            }
            Effect::Binary(left, right, result) => {
                self.pop_operand(right)?;
                self.pop_operand(left)?;
                self.push(result)
            }
            Effect::Load(value) => self
                .require_local(instruction.local(), value)
                .and_then(|()| self.push(value)),
            Effect::LoadReference => self.load_reference(instruction.local()),
            Effect::Store(value) => self
                .pop_operand(value)
                .and_then(|()| self.store(instruction.local(), value)),
            Effect::StoreReference => self
                .pop_reference()
                .and_then(|value| self.store(instruction.local(), value)),
            Effect::Increment => self.require_local(instruction.local(), Type::INT),
            Effect::ArrayLoad(element) => {
                let array = self.pop_array_and_index(element, opcode)?;
                self.push(if element == Type::OBJECT {
                    array.component()
                } else {
                    element.widened()
                })
            }
            Effect::ArrayStore(element) => {
                self.pop_operand(element.widened())?;
                self.pop_array_and_index(element, opcode).map(drop)
            }
            Effect::ArrayLength => match self.pop_reference()? {
                array if array.is_array() || array == Type::NULL => self.push(Type::INT),
                other => Err(self.bad_operand(
                    VerifyRule::ArrayOperand("arraylength"),
                    Expected::ARRAY,
                    other,
                )),
            },
            Effect::Shuffle(shuffle) => self.shuffle(shuffle, opcode),
            Effect::IfInts(count) => {
                self.pop_ints(count)?;
                self.jump(instruction.offset, instruction.target())
            }
            Effect::IfNull | Effect::IfSame => {
                self.pop_reference()?;
                if matches!(effect, Effect::IfSame) {
                    self.pop_reference()?;
                }
                self.jump(instruction.offset, instruction.target())
            }
            Effect::Goto => {
                self.falls_through = false;
                self.jump(instruction.offset, instruction.target())
            }
            Effect::Switch => {
                self.falls_through = false;
                self.switch(instruction)
            }
            Effect::Return(value) => {
                self.falls_through = false;
                self.check_return(value)
            }
            Effect::Throw => {
                self.falls_through = false;
                self.pop(Type::THROWABLE).map(drop)
            }
            Effect::GetStatic | Effect::PutStatic | Effect::GetField | Effect::PutField => {
                self.access_field(opcode, instruction.short(1))
            }
            Effect::Invoke => self.invoke(instruction),
            Effect::New => {
                require!(
                    self.class_operand(instruction)?.is_class(),
                    VerifyRule::NewOfArray
                );
                self.push(Type::uninitialized(instruction.offset as u16))
            }
            Effect::NewPrimitiveArray | Effect::NewReferenceArray | Effect::NewMultiArray => {
                self.new_array(instruction)
            }
            Effect::CheckCast | Effect::InstanceOf => {
                let class = self.class_operand(instruction)?;
                self.pop(Type::OBJECT)?;
                self.push(if opcode == op::CHECKCAST {
                    class
                } else {
                    Type::INT
                })
            }
            Effect::Monitor => self.pop_reference().map(drop),
            Effect::Ret if instruction.is_wide() => Err(VerifyRule::WideRet.into()),
            Effect::Jsr | Effect::Ret | Effect::Undefined => {
                Err(VerifyRule::ForbiddenOpcode(opcode).into())
            }
        }
    }

    #[inline(always)]
    pub(super) fn load_reference(&mut self, index: u16) -> Checked {
        match self.local(index) {
            value if value.is_reference_or_uninitialized() => self.push(value),
            _ => Err(self.bad_local(index, Expected::REFERENCE)),
        }
    }

    fn pop_ints(&mut self, count: u8) -> Checked {
        (0..count).try_for_each(|_| self.pop(Type::INT).map(drop))
    }

    fn pop_array_and_index(&mut self, element: Type, opcode: u8) -> Checked<Type> {
        self.pop(Type::INT)?;
        let array = self.pop_reference()?;
        if !is_array_of(array, element) {
            let rule = VerifyRule::ArrayOperand(op::mnemonic(opcode).unwrap_or_default());
            return Err(self.bad_operand(rule, Expected::Exactly(element.array(1)), array));
        }
        Ok(array)
    }

    fn check_return(&mut self, kind: Type) -> Checked {
        let value = match kind {
            Type::VOID => {
                require!(self.result == Type::VOID, VerifyRule::ReturnValueMissing);
                require!(
                    !(self.is_constructor && self.this_uninitialized),
                    VerifyRule::ReturnBeforeSuper
                );
                return Ok(());
            }
            Type::OBJECT => self.pop_reference()?,
            primitive => self.pop(primitive)?,
        };
        require!(self.result != Type::VOID, VerifyRule::ReturnValueUnwanted);
        self.require_assignable(value, self.result, &VerifyRule::ReturnType)
    }

    fn new_array(&mut self, instruction: Instruction<'_>) -> Checked {
        let array = match instruction.opcode {
            op::NEWARRAY => {
                let element =
                    primitive_array_element(instruction.byte(1)).ok_or(VerifyRule::NewarrayType)?;
                self.pop(Type::INT)?;
                element.array(1)
            }
            op::ANEWARRAY => {
                let component = self.class_operand(instruction)?;
                self.pop(Type::INT)?;
                let is_bounded = self.context.dialect.bounds_anewarray_dimensions();
                require!(
                    component.dimensions() < 255 || !is_bounded,
                    VerifyRule::ArrayDimensions
                );
                component.array(1)
            }
            _ => {
                let (array, count) = (self.class_operand(instruction)?, instruction.byte(3));
                require!(array.is_array(), VerifyRule::MultianewarrayType);
                require!(
                    (1..=array.dimensions()).contains(&count.into()),
                    VerifyRule::MultianewarrayDimensions(count)
                );
                self.pop_ints(count)?;
                array
            }
        };
        self.push(array)
    }

    #[inline]
    pub(super) fn class_operand(&mut self, instruction: Instruction<'_>) -> Checked<Type> {
        let index = instruction.short(1);
        if self.context.is_class_index(index) {
            self.context.class(index)
        } else {
            Err(self.bad_pool_operand(index))
        }
    }

    #[cold]
    pub(super) fn bad_pool_operand(&self, index: u16) -> Box<Refusal> {
        let class = self.context.file.name().into();
        if self.context.is_pool_index(index) {
            VerifyRule::PoolKind { index, class }.into()
        } else {
            VerifyRule::PoolIndex { index, class }.into()
        }
    }
}
