//! The "Exception Details" with which HotSpot follows the first line of a VerifyError. No specification has them, so
//! all of this is as observed.

use super::stack_map::Frame;
use super::{TypeChecker, listing};
use crate::bytecode::effect::{EFFECTS, Effect};
use crate::bytecode::types::Type;
use crate::classfile::{Code, Member};
use crate::fault::{FrameSlot, VerificationType, VerifyRule};
use crate::names::{descriptor, mutf8};
use crate::verify::names::Expected;
use crate::verify::refusal::Refusal;

const BAD_CODE: &str = "Error exists in the bytecode";

/// What the details say of one fault.
#[derive(Default)]
struct Account {
    offset: usize,
    reason: String,
    current_frame: Option<String>,
    target_frame: Option<String>,
}

impl TypeChecker<'_> {
    /// The rest of the message for a refusal that has just been made. It is empty where HotSpot has only one line.
    #[cold]
    pub(super) fn details(&self, refusal: &Refusal, method: &Member, code: &Code) -> String {
        let Some(account) = self.account(refusal, method, code) else {
            return String::new();
        };
        let file = self.context.file;
        let [class, name, descriptor] = [
            file.name(),
            file.utf8(method.name),
            file.utf8(method.descriptor),
        ]
        .map(mutf8::decode);
        let offset = account.offset;
        let instruction = listing::instruction_name(self.layout.code, offset, self.context.dialect);
        let mut text = format!(
            "\nException Details:\n  Location:\n    {class}.{name}{descriptor} @{offset}: {instruction}\n  Reason:\n    {}\n",
            account.reason
        );
        if let Some(frame) = account.current_frame {
            text += &format!("  Current Frame:\n{frame}");
        }
        if let Some(frame) = account.target_frame {
            text += &format!("  Stackmap Frame:\n{frame}");
        }
        text + &listing::of_method(file, code, self.context.dialect)
    }

    fn account(&self, refusal: &Refusal, method: &Member, code: &Code) -> Option<Account> {
        use VerifyRule::*;
        let rule = refusal.rule()?;
        if let Some((offset, frame)) = self.stack_map.misplaced {
            return Some(Account {
                reason: "Invalid stackmap specification.".to_owned(),
                current_frame: Some(self.declared_frame(offset, &frame)),
                ..Account::default()
            });
        }
        let offset = usize::from(refusal.offset?);
        let plain = |reason: String| Account {
            offset,
            reason,
            ..Account::default()
        };
        let with_frame = |reason: String| Account {
            current_frame: Some(self.current_frame(refusal, offset)),
            ..plain(reason)
        };
        Some(match *rule {
            TooComplex | MethodDescriptor { .. } | FieldDescriptor { .. } => return None,
            FrameMismatch | BranchFrameMismatch(_) | HandlerFrameMismatch(_) => {
                self.misfit(refusal, offset)?
            }
            FallsOffEnd => Account {
                offset: self.layout.code.len(),
                ..plain(BAD_CODE.to_owned())
            },
            NoFrameAfterJump if !self.has_frame_after(offset) => plain(BAD_CODE.to_owned()),
            NoFrameAfterJump | NoFrameAtTarget(_) => {
                plain("Expected stackmap frame at this location.".to_owned())
            }
            JumpTooFar { .. } => Account {
                offset: 0,
                ..with_frame("Invalid stackmap specification.".to_owned())
            },
            StackOverflow => with_frame("Exceeded max stack size.".to_owned()),
            StackUnderflow => with_frame("Attempt to pop empty stack.".to_owned()),
            LocalIndex | WideLocalIndex => {
                let index = self.layout.instruction(offset).local();
                plain(format!("Local index {index} is invalid"))
            }
            PoolIndex { index, .. } | PoolKind { index, .. } => {
                plain(format!("Constant pool index {index} is invalid"))
            }
            LocalType | OperandType | ArrayOperand(_) | ShuffledOperand(_) | PutfieldReceiver
            | ReturnType | ReturnValueUnwanted | ConstructorReceiver | ProtectedField(_)
            | ProtectedMethod => with_frame(self.wrong_value(rule, refusal, method, offset)?),
            CatchType(_)
            | FieldOfArray { .. }
            | NewOfArray
            | MultianewarrayType
            | SuperConstructorClass
            | ConstructorClass
            | ProtectedConstructor => plain(self.wrong_class(rule, refusal, code, offset)?),
            _ => plain(BAD_CODE.to_owned()),
        })
    }

    fn has_frame_after(&self, offset: usize) -> bool {
        let last = self.stack_map.frames.last();
        last.is_some_and(|frame| usize::from(frame.offset) > offset)
    }

    /// Arithmetic and stores look at both halves of a wide operand, and blame the lower if both are wrong.
    fn wrong_lower_half(&self, expected: Type, opcode: u8) -> Option<String> {
        let takes_both = matches!(
            EFFECTS[usize::from(opcode)],
            Effect::Unary(..) | Effect::Binary(..) | Effect::Store(_) | Effect::ArrayStore(_)
        );
        let index = self.depth.checked_sub(1)?;
        if !takes_both || !expected.is_wide() || self.stack[index] == expected {
            return None;
        }
        let actual = self.in_slot(
            self.stack[index],
            "current frame",
            FrameSlot::Stack(index as u16),
        );
        Some(not_assignable(&actual, &self.spell(expected)))
    }

    /// The reason for a value in the frame that an instruction cannot take.
    fn wrong_value(
        &self,
        rule: &VerifyRule,
        refusal: &Refusal,
        method: &Member,
        offset: usize,
    ) -> Option<String> {
        use VerifyRule::*;
        let instruction = self.layout.instruction(offset);
        if let (OperandType, Some((_, Expected::Exactly(expected)))) = (rule, refusal.types)
            && let Some(reason) = self.wrong_lower_half(expected, instruction.opcode)
        {
            return Some(reason);
        }
        let actual = if *rule == LocalType {
            let index = instruction.local();
            self.in_slot(self.local(index), "current frame", FrameSlot::Local(index))
        } else {
            let slot = FrameSlot::Stack(self.depth as u16);
            self.in_slot(*self.stack.get(self.depth)?, "current frame", slot)
        };
        let expected = match (rule, refusal.types.map(|(_, expected)| expected)) {
            (ReturnType | ReturnValueUnwanted, _) => {
                let result = descriptor::return_type(self.context.file.utf8(method.descriptor));
                let spelled = match result {
                    b"B" | b"C" | b"S" | b"Z" => descriptor::source_name(result),
                    _ => self.spell(self.result),
                };
                format!("{spelled} (from method signature)")
            }
            (ShuffledOperand(_) | ConstructorReceiver, _)
            | (ArrayOperand("arraylength" | "baload" | "bastore"), _) => {
                return Some(format!("Invalid type: {actual}"));
            }
            (ArrayOperand("aaload" | "aastore"), _) => "reference type".to_owned(),
            (PutfieldReceiver, Some(Expected::Exactly(holder))) => {
                in_pool(self.spell(holder), instruction.short(1))
            }
            (OperandType, Some(Expected::Exactly(wide))) if wide.is_wide() => {
                self.spell(wide.second_half())
            }
            (_, Some(Expected::Exactly(expected))) => self.spell(expected),
            (_, Some(Expected::NARROW)) => "category1 type".to_owned(),
            _ => "reference type".to_owned(),
        };
        Some(not_assignable(&actual, &expected))
    }

    /// The reason for a class in the constant pool that does not suit its use.
    fn wrong_class(
        &self,
        rule: &VerifyRule,
        refusal: &Refusal,
        code: &Code,
        offset: usize,
    ) -> Option<String> {
        use VerifyRule::*;
        let file = self.context.file;
        let operand = |offset| self.layout.instruction(offset).short(1);
        let named = |class| format!("'{}'", mutf8::decode(file.class_name(class)));
        let created = || {
            let index = operand(self.stack[self.depth].offset().into());
            in_pool(named(index), index)
        };
        let this = self.spell(self.context.this);
        Some(match (rule, refusal.types) {
            (CatchType(_), _) => {
                let index = file.handlers(code).nth(self.handlers.len())?.catch_type;
                not_assignable(&in_pool(named(index), index), "'java/lang/Throwable'")
            }
            (&FieldOfArray { index, .. }, _) => {
                let opcode = self.layout.code[offset];
                let holder = self.context.reference(opcode, index)?.class;
                format!("Invalid type: {}", in_pool(named(holder), index))
            }
            (SuperConstructorClass, Some((holder, _))) => {
                not_assignable(&self.spell(holder), &this)
            }
            (ConstructorClass, Some((_, Expected::Exactly(holder)))) => {
                not_assignable(&created(), &in_pool(self.spell(holder), operand(offset)))
            }
            (ProtectedConstructor, _) => not_assignable(&created(), &this),
            _ => {
                let index = operand(offset);
                format!("Invalid type: {}", in_pool(named(index), index))
            }
        })
    }

    /// A frame that does not fit the stack map's is blamed on the place of that one.
    fn misfit(&self, refusal: &Refusal, offset: usize) -> Option<Account> {
        let target = refusal.target_frame.as_ref()?;
        let frame = &self.stack_map.frames[self.stack_map.number_at(target.offset.into())?];
        let slot = refusal.mismatch.as_ref().and_then(|mismatch| mismatch.slot);
        let is_other_size = refusal.frame.as_ref()?.stack.len() != target.stack.len();
        let reason = match (slot, refusal.types) {
            (Some(slot), Some((actual, Expected::Exactly(expected)))) => not_assignable(
                &self.in_slot(actual, "current frame", slot),
                &self.in_slot(expected, "stack map", slot),
            ),
            _ if is_other_size => "Current frame's stack size doesn't match stackmap.".to_owned(),
            _ => "Current frame's flags are not assignable to stack map frame's.".to_owned(),
        };
        let current_frame = match refusal.thrown {
            Some(thrown) => self.frame(offset, self.this_uninitialized, &self.locals, &[thrown]),
            None => self.current_frame(refusal, offset),
        };
        Some(Account {
            offset: if slot.is_none() && is_other_size {
                offset
            } else {
                target.offset.into()
            },
            reason,
            current_frame: Some(current_frame),
            target_frame: Some(self.declared_frame(frame.offset.into(), frame)),
        })
    }

    /// The stack is as deep as the instruction found it, and holds what the instruction has pushed so far.
    fn current_frame(&self, refusal: &Refusal, offset: usize) -> String {
        let mut stack = self.stack[..self.depth_before].to_vec();
        for (slot, &pushed) in stack.iter_mut().skip(self.depth).zip(&refusal.pushed) {
            *slot = pushed;
        }
        self.frame(offset, self.this_uninitialized, &self.locals, &stack)
    }

    fn declared_frame(&self, offset: usize, frame: &Frame) -> String {
        let (locals, stack) = (self.stack_map.locals(frame), self.stack_map.stack(frame));
        self.frame(
            offset,
            frame.this_uninitialized,
            locals.types(),
            stack.types(),
        )
    }

    fn frame(
        &self,
        offset: usize,
        is_uninitialized: bool,
        locals: &[Type],
        stack: &[Type],
    ) -> String {
        let flags = if is_uninitialized {
            " flagThisUninit"
        } else {
            ""
        };
        let [locals, stack] = [locals, stack].map(|types| {
            let spelled: Vec<_> = types
                .iter()
                .map(|&it| format!(" {}", self.spell(it)))
                .collect();
            spelled.join(",")
        });
        format!(
            "    bci: @{offset}\n    flags: {{{flags} }}\n    locals: {{{locals} }}\n    stack: {{{stack} }}\n"
        )
    }

    fn in_slot(&self, value: Type, frame: &str, slot: FrameSlot) -> String {
        let value = self.spell(value);
        match slot {
            FrameSlot::Local(index) => format!("{value} ({frame}, locals[{index}])"),
            FrameSlot::Stack(index) => format!("{value} ({frame}, stack[{index}])"),
        }
    }

    fn spell(&self, value: Type) -> String {
        if value == Type::VOID {
            return "top".to_owned();
        }
        match self.context.names.describe(value) {
            VerificationType::Int => "integer".to_owned(),
            VerificationType::SecondHalf => format!("{}_2nd", self.spell(value.first_half())),
            VerificationType::Uninitialized(offset) => format!("uninitialized {offset}"),
            VerificationType::Reference(name) => format!("'{name}'"),
            other => other.to_string(),
        }
    }
}

fn in_pool(spelled: String, index: u16) -> String {
    format!("{spelled} (constant pool {index})")
}

fn not_assignable(actual: &str, expected: &str) -> String {
    format!("Type {actual} is not assignable to {expected}")
}
