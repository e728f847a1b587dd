//! A method's code and tables, as HotSpot lists them in a VerifyError.

use super::layout::{FIRST_RESERVED, FIRST_SHARED_ARCHIVE_OPCODE};
use crate::bytecode::op;
use crate::classfile::{ClassFile, Code};
use crate::dialect::Dialect;

/// What HotSpot calls the opcodes that it keeps for itself.
#[rustfmt::skip]
const RESERVED_NAMES: &[&str] = &[
    "breakpoint", "fast_agetfield", "fast_bgetfield", "fast_cgetfield", "fast_dgetfield", "fast_fgetfield",
    "fast_igetfield", "fast_lgetfield", "fast_sgetfield", "fast_aputfield", "fast_bputfield", "fast_zputfield",
    "fast_cputfield", "fast_dputfield", "fast_fputfield", "fast_iputfield", "fast_lputfield", "fast_sputfield",
    "fast_aload_0", "fast_iaccess_0", "fast_aaccess_0", "fast_faccess_0", "fast_iload", "fast_iload2", "fast_icaload",
    "fast_invokevfinal", "fast_linearswitch", "fast_binaryswitch", "fast_aldc", "fast_aldc_w",
    "return_register_finalizer", "invokehandle", "nofast_getfield", "nofast_putfield", "nofast_aload_0", "nofast_iload",
    LAST_RESERVED_NAME,
];
const LAST_RESERVED_NAME: &str = "_shouldnotreachhere";

pub fn instruction_name(code: &[u8], offset: usize, dialect: Dialect) -> &'static str {
    let name = match code.get(offset).copied() {
        None => Some("<invalid>"),
        Some(FIRST_SHARED_ARCHIVE_OPCODE) if !dialect.has_shared_archive_opcodes() => {
            Some(LAST_RESERVED_NAME)
        }
        Some(FIRST_SHARED_ARCHIVE_OPCODE..) if !dialect.has_shared_archive_opcodes() => None,
        Some(opcode @ FIRST_RESERVED..) => RESERVED_NAMES
            .get(usize::from(opcode - FIRST_RESERVED))
            .copied(),
        Some(opcode) => op::mnemonic(opcode),
    };
    name.unwrap_or("<illegal>")
}

pub fn of_method(file: &ClassFile, code: &Code, dialect: Dialect) -> String {
    let mut text = format!(
        "  Bytecode:\n{}",
        hex_dump(file.slice(code.instructions), dialect)
    );
    for (number, row) in file.handlers(code).enumerate() {
        if number == 0 {
            text += "  Exception Handler Table:\n";
        }
        text += &format!(
            "    bci [{}, {}] => handler: {}\n",
            row.start, row.end, row.target
        );
    }
    let rest = code.stack_map.map_or(&[][..], |span| file.slice(span));
    if !rest.is_empty() {
        text += &Table {
            rest,
            is_overrun: false,
        }
        .listing(dialect);
    }
    text
}

fn hex_dump(bytes: &[u8], dialect: Dialect) -> String {
    let prefix = if dialect.prefixes_listed_offsets() {
        "0x"
    } else {
        ""
    };
    let mut text = String::new();
    // A full last row is followed by an empty one.
    for start in (0..=bytes.len()).step_by(16) {
        text += &format!("    {prefix}{start:07x}:");
        for column in 0..16 {
            if column % 2 == 0 {
                text += " ";
            }
            match bytes.get(start + column) {
                Some(byte) => text += &format!("{byte:02x}"),
                None => text += "  ",
            }
        }
        text += "\n";
    }
    text
}

/// What is left of a `StackMapTable` (JVMS 4.7.4). It is listed entry by entry as it is written, and may be damaged.
struct Table<'a> {
    rest: &'a [u8],
    /// Whether reading has gone past the end. HotSpot's does too, and mostly finds zeros there.
    is_overrun: bool,
}

impl Table<'_> {
    fn listing(mut self, dialect: Dialect) -> String {
        let mut text = "  Stackmap Table:\n".to_owned();
        let mut offset = -1;
        for _ in 0..self.short() {
            let Some(frame) = self.frame(&mut offset) else {
                return text
                    + if dialect.indents_unlisted_frames() {
                        "    "
                    } else {
                        ""
                    };
            };
            text += &format!("    {frame}");
            if self.is_overrun {
                break;
            }
            text += "\n";
        }
        text
    }

    /// `None` for a reserved kind.
    fn frame(&mut self, offset: &mut i64) -> Option<String> {
        let kind = self.byte();
        let delta = if kind < 128 {
            u16::from(kind % 64)
        } else {
            self.short()
        };
        *offset += i64::from(delta) + 1;
        let (name, types) = match kind {
            0..64 => return Some(format!("same_frame(@{offset})")),
            128..247 => return None,
            248..251 => return Some(format!("chop_frame(@{offset},{})", 251 - kind)),
            251 => return Some(format!("same_frame_extended(@{offset})")),
            64..128 => ("same_locals_1_stack_item_frame", self.types(1)),
            247 => ("same_locals_1_stack_item_extended", self.types(1)),
            252..255 => ("append_frame", self.types((kind - 251).into())),
            255 => {
                let [locals, stack] = [(); 2].map(|()| {
                    let count = self.short();
                    self.types(count)
                });
                ("full_frame", format!("{{{locals}}},{{{stack}}}"))
            }
        };
        Some(if self.is_overrun {
            format!("{name}(@{offset}), output truncated, Stackmap exceeds table size.")
        } else {
            format!("{name}(@{offset},{types})")
        })
    }

    fn types(&mut self, count: u16) -> String {
        const SIMPLE: [&str; 7] = [
            "Top",
            "Integer",
            "Float",
            "Double",
            "Long",
            "Null",
            "UninitializedThis",
        ];
        let mut types = Vec::new();
        while types.len() < count.into() && !self.is_overrun {
            types.push(match self.byte() {
                tag @ 0..7 => SIMPLE[usize::from(tag)].to_owned(),
                7 => format!("Object[#{}]", self.short()),
                8 => format!("Uninitialized[#{}]", self.short()),
                tag => format!("BAD:{tag}"),
            });
        }
        types.join(",")
    }

    fn byte(&mut self) -> u8 {
        self.is_overrun |= self.rest.is_empty();
        self.rest.split_off_first().copied().unwrap_or(0)
    }

    fn short(&mut self) -> u16 {
        u16::from_be_bytes([self.byte(), self.byte()])
    }
}
