//! What each instruction (JVMS 6.5) translates to.

use super::Kind::{self, *};
use super::Op;
use super::liveness::stored_type;
use super::operands::{Holds, Place};
use super::translate::Translator;
use crate::bytecode::instruction::Instruction;
use crate::bytecode::op;
use crate::link::LoaderKind;
use crate::names::descriptor;
use crate::vm::Value;
use crate::vm::runtime::{constant_letter, number};

const TYPES: &[u8; 8] = b"IJFDLBCS";

/// From `iadd` to `drem`, and from `ishl` to `lxor`: each operation, and its form for a constant.
#[rustfmt::skip]
const ARITHMETIC: [(Kind, Option<Kind>); 20] = [
    (IAdd, Some(IAddK)), (LAdd, Some(LAddK)), (FAdd, None), (DAdd, None),
    (ISub, Some(IAddK)), (LSub, Some(LAddK)), (FSub, None), (DSub, None),
    (IMul, Some(IMulK)), (LMul, Some(LMulK)), (FMul, None), (DMul, None),
    (IDiv, Some(IDivK)), (LDiv, Some(LDivK)), (FDiv, None), (DDiv, None),
    (IRem, Some(IRemK)), (LRem, Some(LRemK)), (FRem, None), (DRem, None),
];
#[rustfmt::skip]
const BITWISE: [(Kind, Kind); 12] = [
    (IShl, IShlK), (LShl, LShlK), (IShr, IShrK), (LShr, LShrK), (IUshr, IUshrK), (LUshr, LUshrK),
    (IAnd, IAndK), (LAnd, LAndK), (IOr, IOrK), (LOr, LOrK), (IXor, IXorK), (LXor, LXorK),
];
/// From `i2l` to `i2s`. An `int` is the low half of its slot, so `l2i` is a move.
#[rustfmt::skip]
const CONVERSIONS: [(Kind, u8); 15] = [
    (I2L, b'J'), (I2F, b'F'), (I2D, b'D'), (Move, b'I'), (L2F, b'F'), (L2D, b'D'), (F2I, b'I'), (F2L, b'J'),
    (F2D, b'D'), (D2I, b'I'), (D2L, b'J'), (D2F, b'F'), (I2B, b'I'), (I2C, b'I'), (I2S, b'I'),
];
const COMPARISONS: [(Kind, Kind); 6] = [
    (IfEq, IfEqK),
    (IfNe, IfNeK),
    (IfLt, IfLtK),
    (IfGe, IfGeK),
    (IfGt, IfGtK),
    (IfLe, IfLeK),
];

fn holds(letter: u8) -> Holds {
    if letter == b'L' {
        Holds::Reference
    } else {
        Holds::Number
    }
}

/// An instruction that waits for its pool entry.
#[inline]
fn unresolved(instruction: Instruction<'_>) -> Op {
    let operand = if instruction.opcode == op::NEWARRAY {
        instruction.byte(1).into()
    } else {
        instruction.pool_index()
    };
    Op {
        x: u64::from(operand) << 16 | u64::from(instruction.opcode),
        ..Op::new(Resolve)
    }
}

impl Translator<'_> {
    #[inline(always)]
    pub fn translate_instruction(&mut self, instruction: Instruction<'_>) {
        let opcode = instruction.opcode;
        let from = |first: u8| usize::from(opcode - first);
        match opcode {
            op::ACONST_NULL => self.constant(b'L', Value::NULL),
            op::ICONST_M1..=op::ICONST_5 => {
                self.constant(b'I', (from(op::ICONST_M1) as i32 - 1).into())
            }
            op::LCONST_0 | op::LCONST_1 => self.constant(b'J', (from(op::LCONST_0) as i64).into()),
            op::FCONST_0..=op::FCONST_2 => self.constant(b'F', (from(op::FCONST_0) as f32).into()),
            op::DCONST_0 | op::DCONST_1 => self.constant(b'D', (from(op::DCONST_0) as f64).into()),
            op::BIPUSH => self.constant(b'I', i32::from(instruction.byte(1) as i8).into()),
            op::SIPUSH => self.constant(b'I', i32::from(instruction.short(1) as i16).into()),
            op::LDC..=op::LDC2_W => self.load_constant(instruction),
            op::ILOAD..=op::ALOAD => self.load(TYPES[from(op::ILOAD)], instruction.local()),
            op::ILOAD_0..=op::ALOAD_3 => {
                self.load(TYPES[from(op::ILOAD_0) / 4], instruction.local())
            }
            op::IALOAD..=op::SALOAD => {
                let kind = [
                    Load32, Load64, Load32, Load64, Load64, LoadI8, LoadU16, LoadI16,
                ][from(op::IALOAD)];
                self.binary(TYPES[from(op::IALOAD)], kind);
            }
            op::ISTORE..=op::ASTORE_3 => self.store(instruction),
            op::IASTORE..=op::SASTORE => {
                let kind = [
                    Store32,
                    Store64,
                    Store32,
                    Store64,
                    StoreReference,
                    Store8,
                    Store16,
                    Store16,
                ][from(op::IASTORE)];
                let (a, c, b) = (
                    self.out.pop_register(),
                    self.out.pop_register(),
                    self.out.pop_register(),
                );
                self.out.emit(Op {
                    kind,
                    a,
                    b,
                    c,
                    x: 0,
                });
            }
            op::POP | op::POP2 => self.out.discard(from(op::POP) + 1),
            op::DUP..=op::DUP2_X2 => self.out.duplicate(from(op::DUP) / 3 + 1, from(op::DUP) % 3),
            op::SWAP => {
                self.out.duplicate(1, 1);
                self.out.discard(1);
            }
            op::IADD..=op::DREM => {
                self.arithmetic(TYPES[from(op::IADD) % 4], ARITHMETIC[from(op::IADD)])
            }
            op::INEG..=op::DNEG => self.unary(
                TYPES[from(op::INEG)],
                Op::new([INeg, LNeg, FNeg, DNeg][from(op::INEG)]),
            ),
            op::ISHL..=op::LXOR => {
                let (kind, with_constant) = BITWISE[from(op::ISHL)];
                self.arithmetic(TYPES[from(op::ISHL) % 2], (kind, Some(with_constant)));
            }
            op::IINC => {
                let local = instruction.local();
                self.out.release_local(local);
                self.out.emit(Op {
                    a: local,
                    b: local,
                    x: i64::from(instruction.increment()) as u64,
                    ..Op::new(IAddK)
                });
            }
            op::I2L..=op::I2S => self.unary(
                CONVERSIONS[from(op::I2L)].1,
                Op::new(CONVERSIONS[from(op::I2L)].0),
            ),
            op::LCMP..=op::DCMPG => {
                self.binary(b'I', [LCmp, FCmpL, FCmpG, DCmpL, DCmpG][from(op::LCMP)])
            }
            op::IFEQ..=op::IFLE => self.test(Op::new(COMPARISONS[from(op::IFEQ)].1), instruction),
            op::IF_ICMPEQ..=op::IF_ICMPLE => {
                let (kind, with_constant) = COMPARISONS[from(op::IF_ICMPEQ)];
                let op = match self.out.pop_constant(|_| true) {
                    Some(x) => Op {
                        x,
                        ..Op::new(with_constant)
                    },
                    None => Op {
                        c: self.out.pop_register(),
                        ..Op::new(kind)
                    },
                };
                self.test(op, instruction);
            }
            op::IF_ACMPEQ | op::IF_ACMPNE => {
                let c = self.out.pop_register();
                self.test(
                    Op {
                        c,
                        ..Op::new([IfSame, IfNotSame][from(op::IF_ACMPEQ)])
                    },
                    instruction,
                );
            }
            op::IFNULL | op::IFNONNULL => {
                self.test(Op::new([IfNull, IfNonNull][from(op::IFNULL)]), instruction)
            }
            op::GOTO | op::GOTO_W => self.branch(Op::new(Goto), instruction.target()),
            op::JSR | op::JSR_W => self.jump_to_subroutine(instruction),
            op::RET => self.return_from_subroutine(instruction.local()),
            op::TABLESWITCH | op::LOOKUPSWITCH => self.switch(instruction),
            op::IRETURN..=op::RETURN => self.leave(opcode),
            op::GETSTATIC..=op::PUTFIELD => self.field(instruction),
            op::INVOKEVIRTUAL..=op::INVOKEDYNAMIC => self.call(instruction),
            op::NEW => self.out.produce(b'L', unresolved(instruction)),
            op::NEWARRAY | op::ANEWARRAY => self.unary(b'L', unresolved(instruction)),
            op::MULTIANEWARRAY => {
                let c = instruction.byte(3).into();
                let b = self.out.pop_arguments(usize::from(c));
                self.out.produce(
                    b'L',
                    Op {
                        b,
                        c,
                        ..unresolved(instruction)
                    },
                );
            }
            op::ARRAYLENGTH => self.unary(b'I', Op::new(Length)),
            op::CHECKCAST => {
                let b = self.out.top_register();
                self.out.emit(Op {
                    b,
                    ..unresolved(instruction)
                });
            }
            op::INSTANCEOF => self.unary(b'I', unresolved(instruction)),
            op::ATHROW => self.unary(b'V', Op::new(Throw)),
            op::MONITORENTER => self.unary(b'V', Op::new(MonitorEnter)),
            op::MONITOREXIT => self.unary(b'V', Op::new(MonitorExit)),
            _ => {}
        }
    }

    fn constant(&mut self, letter: u8, value: Value) {
        self.out.push_typed(letter, Place::Constant(value.word().0));
    }

    fn load_constant(&mut self, instruction: Instruction<'_>) {
        let letter = constant_letter(self.file, instruction.pool_index());
        match self
            .file
            .pool()
            .get(instruction.pool_index())
            .and_then(number)
        {
            Some(value) => self.constant(letter, value),
            None => self.out.produce(letter, unresolved(instruction)),
        }
    }

    fn load(&mut self, letter: u8, local: u16) {
        self.out
            .push_typed(letter, Place::Register(self.local(local, holds(letter))));
    }

    fn store(&mut self, instruction: Instruction<'_>) {
        let (local, holds) = (instruction.local(), self.out.peek().holds);
        self.note_store(local, holds);
        let register = self.local(local, holds);
        // The collector stops seeing a reference in the second half too.
        let second = matches!(stored_type(instruction.opcode), Some(b'J' | b'D'))
            .then(|| local.wrapping_add(1));
        self.out
            .store(register, second.into_iter().chain([register]));
    }

    fn unary(&mut self, result: u8, op: Op) {
        let b = self.out.pop_register();
        self.out.produce(result, Op { b, ..op });
    }

    fn binary(&mut self, result: u8, kind: Kind) {
        let c = self.out.pop_register();
        self.unary(result, Op { c, ..Op::new(kind) });
    }

    fn arithmetic(&mut self, result: u8, (kind, with_constant): (Kind, Option<Kind>)) {
        // Division by a constant needs no test for zero or for overflow.
        let fits = |bits: u64| {
            !matches!(kind, IDiv | IRem | LDiv | LRem) || (1..=i32::MAX as u64).contains(&bits)
        };
        match with_constant
            .and_then(|with_constant| Some((with_constant, self.out.pop_constant(fits)?)))
        {
            Some((with_constant, bits)) => {
                let x = if matches!(kind, ISub | LSub) {
                    bits.wrapping_neg()
                } else {
                    bits
                };
                self.unary(
                    result,
                    Op {
                        x,
                        ..Op::new(with_constant)
                    },
                );
            }
            None => self.binary(result, kind),
        }
    }

    fn test(&mut self, op: Op, instruction: Instruction<'_>) {
        let b = self.out.pop_register();
        self.branch(Op { b, ..op }, instruction.target());
    }

    fn leave(&mut self, opcode: u8) {
        // `ireturn` narrows, which javac's output, and so the JDK's, never needs.
        if opcode == op::IRETURN && self.method.klass.loader().kind() != LoaderKind::Boot {
            match descriptor::return_type(self.method.descriptor()) {
                b"Z" if !matches!(self.out.peek().place, Place::Constant(0 | 1)) => {
                    self.unary(
                        b'I',
                        Op {
                            x: 1,
                            ..Op::new(IAndK)
                        },
                    );
                }
                b"B" => self.unary(b'I', Op::new(I2B)),
                b"C" => self.unary(b'I', Op::new(I2C)),
                b"S" => self.unary(b'I', Op::new(I2S)),
                _ => {}
            }
        }
        let b = if opcode == op::RETURN {
            0
        } else {
            self.out.pop_register()
        };
        if self.method.holds_monitor() {
            self.out.emit(Op::new(Unlock));
        }
        if self.enters_monitors {
            self.out.emit(Op::new(CheckUnlocked));
        }
        self.out.emit(Op {
            b,
            ..Op::new(Return)
        });
    }

    fn field(&mut self, instruction: Instruction<'_>) {
        let letter = self
            .file
            .pool()
            .descriptor(instruction.short(1))
            .map_or(b'I', |descriptor| descriptor[0]);
        let op = unresolved(instruction);
        match instruction.opcode {
            op::GETSTATIC => self.out.produce(letter, op),
            op::GETFIELD => self.unary(letter, op),
            opcode => {
                let a = self.out.pop_register();
                let b = if opcode == op::PUTFIELD {
                    self.out.pop_register()
                } else {
                    0
                };
                self.out.emit(Op { a, b, ..op });
            }
        }
    }

    fn call(&mut self, instruction: Instruction<'_>) {
        let mut parameters = descriptor::parameters(
            self.file
                .pool()
                .descriptor(instruction.short(1))
                .unwrap_or(b"()V"),
        );
        let has_receiver = !matches!(instruction.opcode, op::INVOKESTATIC | op::INVOKEDYNAMIC);
        let slots =
            parameters.by_ref().map(descriptor::slots).sum::<usize>() + usize::from(has_receiver);
        let b = self.out.pop_arguments(slots);
        let result = parameters.return_type().first().copied().unwrap_or(b'V');
        self.out.produce(
            result,
            Op {
                b,
                c: slots as u16,
                ..unresolved(instruction)
            },
        );
    }
}
