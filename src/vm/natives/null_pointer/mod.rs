//! The message of a NullPointerException that the VM threw, which says what failed and what was null (JEP 358).

mod origins;

use origins::Origins;

use crate::bytecode::instruction::Instruction;
use crate::bytecode::op;
use crate::classfile::{ClassFile, Code, MemberRef, counted_rows};
use crate::names::{descriptor, mutf8};
use crate::vm::natives::{Class, native};
use crate::vm::{Location, Method, Obj, Ref, Throws, Vm};

pub const CLASSES: &[Class] = &[(
    "java/lang/NullPointerException",
    &[native("getExtendedNPEMessage", message)],
)];

/// How many steps of an expression are spelt out.
const DETAIL: usize = 5;
/// In the order of the opcodes that load from arrays, and of those that store.
const ELEMENTS: [&str; 8] = [
    "int",
    "long",
    "float",
    "double",
    "object",
    "byte/boolean",
    "char",
    "short",
];

fn message(vm: &Vm, exception: Obj) -> Throws<Ref> {
    if !vm.flags.explains_null_pointers {
        return Ok(None);
    }
    Location::of_throw(exception)
        .and_then(explain)
        .map(|text| vm.new_string(&text))
        .transpose()
}

fn explain(Location { method, offset }: Location) -> Option<String> {
    let (file, code) = (&*method.klass.file, method.definition().code.as_ref()?);
    let failed = Instruction::at(file.slice(code.instructions), offset.into())?;
    let (action, depth) = action(file, failed)?;
    let describer = Describer {
        method,
        file,
        code,
        origins: Origins::up_to(file, code, failed.offset),
    };
    let cause = describer
        .producer(failed.offset, depth)
        .and_then(|producer| {
            let prefix = if is_call(producer.opcode) {
                "the return value of "
            } else {
                ""
            };
            Some(format!(
                " because {prefix}\"{}\" is null",
                describer.operand(failed.offset, depth, DETAIL)?
            ))
        });
    Some(action + &cause.unwrap_or_default())
}

fn is_call(opcode: u8) -> bool {
    (op::INVOKEVIRTUAL..=op::INVOKEINTERFACE).contains(&opcode)
}

/// What the instruction could not do, and how many slots lie above the null on the stack.
fn action(file: &ClassFile, failed: Instruction<'_>) -> Option<(String, usize)> {
    let member = || file.pool().member(failed.pool_index());
    Some(match failed.opcode {
        op::IALOAD..=op::SALOAD => (
            format!(
                "Cannot load from {} array",
                ELEMENTS[usize::from(failed.opcode - op::IALOAD)]
            ),
            1,
        ),
        op::IASTORE..=op::SASTORE => {
            let depth = if matches!(failed.opcode, op::LASTORE | op::DASTORE) {
                3
            } else {
                2
            };
            (
                format!(
                    "Cannot store to {} array",
                    ELEMENTS[usize::from(failed.opcode - op::IASTORE)]
                ),
                depth,
            )
        }
        op::ARRAYLENGTH => ("Cannot read the array length".into(), 0),
        op::ATHROW => ("Cannot throw exception".into(), 0),
        op::MONITORENTER => ("Cannot enter synchronized block".into(), 0),
        op::MONITOREXIT => ("Cannot exit synchronized block".into(), 0),
        op::GETFIELD => (format!("Cannot read field \"{}\"", text(member()?.name)), 0),
        op::PUTFIELD => (
            format!("Cannot assign field \"{}\"", text(member()?.name)),
            descriptor::slots(member()?.descriptor),
        ),
        op::INVOKEVIRTUAL | op::INVOKESPECIAL | op::INVOKEINTERFACE => {
            // A constructor on top of the trace is the exception's own, so the program made it.
            let called = member().filter(|called| called.name != b"<init>")?;
            (
                format!("Cannot invoke \"{}\"", signature(called)),
                origins::argument_slots(called.descriptor),
            )
        }
        _ => return None,
    })
}

fn text(name: &[u8]) -> String {
    mutf8::decode(name).into_owned()
}

fn class_name(name: &[u8]) -> String {
    match name {
        b"java/lang/Object" => "Object".into(),
        b"java/lang/String" => "String".into(),
        _ => text(name).replace('/', "."),
    }
}

/// In parameters, HotSpot shortens every name that starts as those of `Object` and `String` do.
fn signature(method: MemberRef<'_>) -> String {
    let parameters = descriptor::parameters(method.descriptor)
        .map(descriptor::source_name)
        .map(|name| {
            let short = name
                .strip_prefix("java.lang.")
                .filter(|short| short.starts_with("Object") || short.starts_with("String"));
            short.unwrap_or(&name).to_owned()
        });
    format!(
        "{}.{}({})",
        class_name(method.class),
        text(method.name),
        parameters.collect::<Vec<_>>().join(", ")
    )
}

struct Describer<'a> {
    method: Method,
    file: &'a ClassFile,
    code: &'a Code,
    origins: Origins,
}

impl<'a> Describer<'a> {
    fn producer(&self, consumer: usize, depth: usize) -> Option<Instruction<'a>> {
        Instruction::at(
            self.file.slice(self.code.instructions),
            self.origins.producer(consumer, depth)?,
        )
    }

    /// The source text of the value `depth` slots down the stack of the instruction at `consumer`.
    fn operand(&self, consumer: usize, depth: usize, detail: usize) -> Option<String> {
        let inner = detail.checked_sub(1)?;
        let producer = self.producer(consumer, depth)?;
        let member = || self.file.pool().member(producer.pool_index());
        Some(match producer.opcode {
            op::ILOAD | op::ALOAD | op::ILOAD_0..=op::ILOAD_3 | op::ALOAD_0..=op::ALOAD_3 => self
                .local(
                    producer,
                    self.origins.is_written(consumer, producer.local()),
                ),
            op::ACONST_NULL => "null".into(),
            op::ICONST_M1..=op::ICONST_5 => {
                (i32::from(producer.opcode) - i32::from(op::ICONST_0)).to_string()
            }
            op::BIPUSH => (producer.byte(1) as i8).to_string(),
            op::SIPUSH => (producer.short(1) as i16).to_string(),
            op::IALOAD | op::AALOAD => {
                let array = self
                    .operand(producer.offset, 1, inner)
                    .unwrap_or_else(|| "<array>".into());
                format!(
                    "{array}[{}]",
                    self.operand(producer.offset, 0, detail)
                        .as_deref()
                        .unwrap_or("...")
                )
            }
            op::GETSTATIC => format!("{}.{}", class_name(member()?.class), text(member()?.name)),
            op::GETFIELD => {
                let owner = self
                    .operand(producer.offset, 0, inner)
                    .map(|owner| owner + ".");
                owner.unwrap_or_default() + &text(member()?.name)
            }
            opcode if is_call(opcode) => signature(member()?),
            _ => return None,
        })
    }

    fn local(&self, load: Instruction<'_>, is_written: bool) -> String {
        let local = load.local();
        let mut variables = self
            .file
            .attributes_named(self.code.attributes, "LocalVariableTable")
            .flat_map(counted_rows);
        let is_live = |start: u16, length: u16| {
            (usize::from(start)..=usize::from(start) + usize::from(length)).contains(&load.offset)
        };
        if let Some([_, _, name, _, _]) =
            variables.find(|&[start, length, _, _, slot]| slot == local && is_live(start, length))
        {
            return text(self.file.utf8(name));
        }
        let mut end = usize::from(!self.method.access.is_static());
        if usize::from(local) < end && !is_written {
            return "this".into();
        }
        let parameter = descriptor::parameters(self.method.descriptor()).position(|parameter| {
            end += descriptor::slots(parameter);
            usize::from(local) < end
        });
        match parameter {
            Some(index) if !is_written => format!("<parameter{}>", index + 1),
            _ => format!("<local{local}>"),
        }
    }
}
