//! The reflection that can be followed: a constant name, handed straight to whatever loads it.

use crate::bytecode::instruction::Instruction;
use crate::bytecode::op;
use crate::classfile::{ClassFile, Constant};
use crate::link::Call;
use crate::names::{Name, descriptor};

/// How many instructions may stand between a name and the call that takes it.
const REACH: usize = 8;

/// A class that is looked up by its name.
pub struct Lookup {
    pub class: Name,
    /// The offset of the call.
    pub call: usize,
    pub kind: LookupKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum LookupKind {
    Loads,
    Initialises,
    /// It answers without throwing: `getResource` for the class file, or a helper such as `isPresent`.
    Asks,
}

pub fn string_of<'a>(file: &'a ClassFile, instruction: Instruction<'_>) -> Option<&'a [u8]> {
    match (
        instruction.opcode,
        file.pool().get(instruction.pool_index())?,
    ) {
        (op::LDC | op::LDC_W, Constant::String { text }) => Some(file.utf8(text)),
        _ => None,
    }
}

/// The look-up that `instruction` supplies the name for.
pub fn lookup(file: &ClassFile, code: &[u8], instruction: Instruction<'_>) -> Option<Lookup> {
    let text = string_of(file, instruction)?;
    let resource = text
        .strip_suffix(b".class")
        .map(|path| path.strip_prefix(b"/").unwrap_or(path));
    let separator = if resource.is_some() { b'/' } else { b'.' };
    let text = resource.unwrap_or(text);
    let is_name_part = |&byte: &u8| {
        byte.is_ascii_alphanumeric() || matches!(byte, b'$' | b'_' | 0x80..) || byte == separator
    };
    if text.is_empty() || !text.iter().all(is_name_part) {
        return None;
    }
    let mut following =
        std::iter::successors(Some(instruction), |it| Instruction::at(code, it.end()))
            .skip(1)
            .take(REACH);
    let (call, callee) = following.find_map(|next| {
        if string_of(file, next).is_some() {
            return Some(None);
        }
        let callee = file
            .pool()
            .member(Call::of_opcode(next.opcode).map(|_| next.pool_index())?)?;
        descriptor::parameters(callee.descriptor)
            .any(|it| it == b"Ljava/lang/String;")
            .then_some(Some((next, callee)))
    })??;
    let simple_name = text.rsplit(|&byte| byte == b'.').next()?;
    let looks_like_class =
        simple_name.len() < text.len() && simple_name.first()?.is_ascii_uppercase();
    let kind = match (
        callee.class,
        callee.name,
        descriptor::return_type(callee.descriptor),
    ) {
        (_, b"getResource" | b"getResourceAsStream" | b"getSystemResource", _)
            if resource.is_some() && text.contains(&b'/') =>
        {
            LookupKind::Asks
        }
        _ if resource.is_some() => return None,
        (b"java/lang/Class", b"forName", _) => {
            let spares = code.get(instruction.end()) == Some(&op::ICONST_0)
                || callee.descriptor.starts_with(b"(Ljava/lang/Module;");
            if spares {
                LookupKind::Loads
            } else {
                LookupKind::Initialises
            }
        }
        (_, b"loadClass" | b"findClass", b"Ljava/lang/Class;") => LookupKind::Loads,
        (class, _, b"Z" | b"Ljava/lang/Class;")
            if looks_like_class && !class.starts_with(b"java/") =>
        {
            LookupKind::Asks
        }
        _ => return None,
    };
    let class = text
        .iter()
        .map(|&byte| if byte == b'.' { b'/' } else { byte })
        .collect::<Vec<_>>()
        .into();
    Some(Lookup {
        class,
        call: call.offset,
        kind,
    })
}

/// Whether a class refers to a method of this name in `java.lang.Class` or `java.lang.reflect`.
pub fn uses(file: &ClassFile, method: &[u8]) -> bool {
    let mut members = (1..file.pool().count()).filter_map(|index| file.pool().member(index));
    members.any(|it| {
        it.name == method
            && (it.class == b"java/lang/Class" || it.class.starts_with(b"java/lang/reflect/"))
    })
}

/// The string constants of a class.
pub fn strings(file: &ClassFile) -> impl Iterator<Item = &[u8]> {
    (1..file.pool().count()).filter_map(|index| match file.pool().get(index)? {
        Constant::String { text } => Some(file.utf8(text)),
        _ => None,
    })
}
