//! Showing a place in the code, and what the verifier made of it.

use crate::bytecode::instruction::{Instruction, instructions};
use crate::bytecode::op::{self, Operands};
use crate::classfile::{ClassFile, Constant};
use crate::fault::{
    FrameSlot, FrameState, TypeMismatch, VerificationType, VerifyFault, VerifyRule,
};
use crate::finding::{Finding, Frame, ListedInstruction, Site};
use crate::names::mutf8::decode;

const LINES_BEFORE: usize = 4;
const LINES_AFTER: usize = 1;
const LONGEST_STRING: usize = 40;

/// The place of the instruction at `offset` in the method with this index.
pub fn site(file: &ClassFile, method: usize, offset: Option<u16>) -> Site {
    let method = &file.methods[method];
    Site {
        method: decode(file.utf8(method.name)).into(),
        descriptor: decode(file.utf8(method.descriptor)).into(),
        offset,
        file: file
            .text_attribute(file.attributes, "SourceFile")
            .map(|name| decode(name).into()),
        line: method
            .code
            .and_then(|code| file.line_number(&code, offset.unwrap_or(0))),
    }
}

/// The instructions around `offset`.
pub fn listing(file: &ClassFile, method: usize, offset: u16) -> Vec<ListedInstruction> {
    let code = file.methods[method]
        .code
        .map(|code| file.slice(code.instructions))
        .unwrap_or_default();
    let before = instructions(code)
        .take_while(|instruction| instruction.offset < offset.into())
        .count();
    let shown = instructions(code)
        .take(before + 1 + LINES_AFTER)
        .skip(before.saturating_sub(LINES_BEFORE));
    shown
        .map(|it| ListedInstruction {
            offset: it.offset as u16,
            text: instruction_text(file, &it),
        })
        .collect()
}

pub fn instruction_text(file: &ClassFile, instruction: &Instruction<'_>) -> String {
    let (mnemonic, operands) = op::TABLE[usize::from(instruction.opcode)];
    let operand = match operands {
        Operands::None | Operands::Wide => return mnemonic.to_owned(),
        Operands::Byte | Operands::ArrayType => (instruction.byte(1) as i8).to_string(),
        Operands::Short => (instruction.short(1) as i16).to_string(),
        Operands::Local => instruction.local().to_string(),
        Operands::Increment => format!("{} {}", instruction.local(), instruction.increment()),
        Operands::Branch | Operands::WideBranch => instruction.target().to_string(),
        Operands::TableSwitch | Operands::LookupSwitch => {
            format!(
                "({} cases) default {}",
                instruction.cases().len(),
                instruction.target()
            )
        }
        _ => constant_text(file, instruction.pool_index())
            .unwrap_or_else(|| format!("#{}", instruction.pool_index())),
    };
    format!("{mnemonic} {operand}")
}

pub fn constant_text(file: &ClassFile, index: u16) -> Option<String> {
    let typed = |name: &[u8], descriptor: &[u8]| {
        format!(
            "{}{}{}",
            decode(name),
            if descriptor.starts_with(b"(") {
                ""
            } else {
                " "
            },
            decode(descriptor)
        )
    };
    Some(match file.pool().get(index)? {
        Constant::Integer(value) => value.to_string(),
        Constant::Long(value) => format!("{value}L"),
        Constant::Float(bits) => format!("{:?}f", f32::from_bits(bits)),
        Constant::Double(bits) => format!("{:?}", f64::from_bits(bits)),
        Constant::Class { name } | Constant::MethodType { descriptor: name } => {
            decode(file.utf8(name)).into()
        }
        Constant::String { text } => {
            format!(
                "{:?}",
                decode(file.utf8(text))
                    .chars()
                    .take(LONGEST_STRING)
                    .collect::<String>()
            )
        }
        Constant::Dynamic { name_and_type, .. } | Constant::InvokeDynamic { name_and_type, .. } => {
            let (name, descriptor) = file.pool().name_and_type(name_and_type)?;
            typed(name, descriptor)
        }
        _ => {
            let member = file.pool().member(index)?;
            format!(
                "{}.{}",
                decode(member.class),
                typed(member.name, member.descriptor)
            )
        }
    })
}

/// Adds the verifier's frames to a finding, and the type that did not fit.
pub fn add_types(finding: &mut Finding, fault: &VerifyFault) {
    finding.actual_frame = fault.frame.as_ref().map(frame);
    finding.expected_frame = fault.target_frame.as_ref().map(frame);
    if let Some(TypeMismatch {
        expected,
        actual,
        slot,
    }) = &fault.mismatch
    {
        let place = match slot {
            Some(FrameSlot::Local(index)) => format!(" in local {index}"),
            Some(FrameSlot::Stack(index)) => format!(" in stack slot {index}"),
            None => String::new(),
        };
        finding
            .explanation
            .push(format!("expected {expected}{place}, found {actual}"));
    }
    if let Some(second) = &fault.fallback {
        let method = &second.declaration;
        finding.explanation.push(format!(
            "the old verifier, tried next for version 50, refuses {method}: {}",
            second.broken
        ));
    }
}

fn frame(state: &FrameState) -> Frame {
    let names = |types: &[VerificationType]| types.iter().map(ToString::to_string).collect();
    let used = state
        .locals
        .iter()
        .rposition(|local| *local != VerificationType::Top)
        .map_or(0, |last| last + 1);
    Frame {
        offset: state.offset,
        locals: names(&state.locals[..used]),
        stack: names(&state.stack),
    }
}

/// What usually lies behind a verifier's fault.
pub fn hint(fault: &VerifyFault) -> Option<&'static str> {
    let found_object = fault.mismatch.as_ref().is_some_and(
        |mismatch| matches!(&mismatch.actual, VerificationType::Reference(name) if **name == *b"java/lang/Object"),
    );
    Some(match fault.broken {
        VerifyRule::TooComplex => {
            "this is a limit of classproof's, so the JVM's own verdict is unknown"
        }
        VerifyRule::NoFrameAfterJump | VerifyRule::NoFrameAtTarget(_) => {
            "a tool changed or made this code without writing stack map frames; with ASM, use ClassWriter.COMPUTE_FRAMES"
        }
        VerifyRule::FrameMismatch
        | VerifyRule::BranchFrameMismatch(_)
        | VerifyRule::HandlerFrameMismatch(_)
        | VerifyRule::StackMapOffset => {
            "the stack map frames are out of step with the code; have the tool that changed it compute them anew"
        }
        VerifyRule::StackOverflow | VerifyRule::LocalIndex | VerifyRule::WideLocalIndex => {
            "max_stack or max_locals is too small for the code; with ASM, use ClassWriter.COMPUTE_MAXS"
        }
        VerifyRule::ForbiddenOpcode(op::JSR | op::JSR_W | op::RET) => {
            "jsr and ret are forbidden from version 51 on; inline the subroutines (ASM's JSRInlinerAdapter) or keep the old version"
        }
        VerifyRule::ReturnBeforeSuper | VerifyRule::ConstructorReceiver => {
            "a constructor must call super() or this() exactly once, before it uses `this`"
        }
        VerifyRule::OperandType | VerifyRule::ReturnType if found_object => {
            "a checkcast is missing, or frames were computed with a getCommonSuperClass that answers Object"
        }
        VerifyRule::OperandType | VerifyRule::ReturnType if is_between_classes(fault) => {
            "if the code is a compiler's, one of these classes had another superclass when it was compiled; look for mixed versions of a library"
        }
        _ => return None,
    })
}

fn is_between_classes(fault: &VerifyFault) -> bool {
    use VerificationType::Reference;
    matches!(
        fault.mismatch,
        Some(TypeMismatch {
            expected: Reference(_),
            actual: Reference(_),
            ..
        })
    )
}
