//! What each instruction does to the types in a frame (JVMS 6.5). Both verifiers and the generator read this table.

use super::types::Type;
use crate::bytecode::op::*;

/// Operands are listed from the bottom of the stack up.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    Nothing,
    Push(Type),
    /// `ldc` and its kin.
    Constant,
    /// An operand and the result.
    Unary(Type, Type),
    /// Two operands and the result.
    Binary(Type, Type, Type),
    Load(Type),
    LoadReference,
    Store(Type),
    StoreReference,
    Increment,
    /// By element type, where `Object` stands for any reference and `byte` for `boolean` too.
    ArrayLoad(Type),
    ArrayStore(Type),
    ArrayLength,
    Shuffle(&'static Shuffle),
    /// A branch on so many `int`s.
    IfInts(u8),
    IfNull,
    IfSame,
    Goto,
    Switch,
    Jsr,
    Ret,
    /// `Object` stands for any reference.
    Return(Type),
    Throw,
    GetStatic,
    PutStatic,
    GetField,
    PutField,
    Invoke,
    New,
    NewPrimitiveArray,
    NewReferenceArray,
    NewMultiArray,
    CheckCast,
    InstanceOf,
    Monitor,
    /// Not an instruction.
    Undefined,
}

/// A rearrangement of up to four slots at the top of the stack.
#[derive(Debug, PartialEq, Eq)]
pub struct Shuffle {
    /// The sizes of the groups of slots that it takes, from the top down. A group holds whole values.
    pub groups: &'static [usize],
    /// The slots that it puts back, each by its place among those taken, from the bottom up.
    pub result: &'static [usize],
}

pub static EFFECTS: [Effect; 256] = {
    let mut effects = [Effect::Undefined; 256];
    let mut opcode = 0;
    while opcode < effects.len() {
        effects[opcode] = effect(opcode as u8);
        opcode += 1;
    }
    effects
};

const fn effect(opcode: u8) -> Effect {
    use Effect::*;
    const I: Type = Type::INT;
    const L: Type = Type::LONG;
    const F: Type = Type::FLOAT;
    const D: Type = Type::DOUBLE;
    /// The type of the instruction at `place` in a family; all families share this order.
    const fn of(place: u8) -> Type {
        [
            I,
            L,
            F,
            D,
            Type::OBJECT,
            Type::BYTE,
            Type::CHAR,
            Type::SHORT,
        ][place as usize]
    }
    match opcode {
        NOP => Nothing,
        ACONST_NULL => Push(Type::NULL),
        ICONST_M1..=ICONST_5 | BIPUSH | SIPUSH => Push(I),
        LCONST_0 | LCONST_1 => Push(L),
        FCONST_0..=FCONST_2 => Push(F),
        DCONST_0 | DCONST_1 => Push(D),
        LDC..=LDC2_W => Constant,
        ILOAD..=DLOAD => Load(of(opcode - ILOAD)),
        ILOAD_0..=DLOAD_3 => Load(of((opcode - ILOAD_0) / 4)),
        ALOAD | ALOAD_0..=ALOAD_3 => LoadReference,
        IALOAD..=SALOAD => ArrayLoad(of(opcode - IALOAD)),
        ISTORE..=DSTORE => Store(of(opcode - ISTORE)),
        ISTORE_0..=DSTORE_3 => Store(of((opcode - ISTORE_0) / 4)),
        ASTORE | ASTORE_0..=ASTORE_3 => StoreReference,
        IASTORE..=SASTORE => ArrayStore(of(opcode - IASTORE)),
        POP => Shuffle(&self::Shuffle {
            groups: &[1],
            result: &[],
        }),
        POP2 => Shuffle(&self::Shuffle {
            groups: &[2],
            result: &[],
        }),
        DUP => Shuffle(&self::Shuffle {
            groups: &[1],
            result: &[0, 0],
        }),
        DUP_X1 => Shuffle(&self::Shuffle {
            groups: &[1, 1],
            result: &[1, 0, 1],
        }),
        DUP_X2 => Shuffle(&self::Shuffle {
            groups: &[1, 2],
            result: &[2, 0, 1, 2],
        }),
        DUP2 => Shuffle(&self::Shuffle {
            groups: &[2],
            result: &[0, 1, 0, 1],
        }),
        DUP2_X1 => Shuffle(&self::Shuffle {
            groups: &[2, 1],
            result: &[1, 2, 0, 1, 2],
        }),
        DUP2_X2 => Shuffle(&self::Shuffle {
            groups: &[2, 2],
            result: &[2, 3, 0, 1, 2, 3],
        }),
        SWAP => Shuffle(&self::Shuffle {
            groups: &[1, 1],
            result: &[1, 0],
        }),
        IADD..=DREM => Binary(of(opcode % 4), of(opcode % 4), of(opcode % 4)),
        INEG..=DNEG => Unary(of(opcode % 4), of(opcode % 4)),
        ISHL..=LUSHR => Binary(of(opcode % 2), I, of(opcode % 2)),
        IAND..=LXOR => Binary(of(opcode % 2), of(opcode % 2), of(opcode % 2)),
        IINC => Increment,
        I2L..=D2F => {
            let (from, other) = ((opcode - I2L) / 3, (opcode - I2L) % 3);
            Unary(of(from), of(other + (other >= from) as u8))
        }
        I2B..=I2S => Unary(I, I),
        LCMP => Binary(L, L, I),
        FCMPL | FCMPG => Binary(F, F, I),
        DCMPL | DCMPG => Binary(D, D, I),
        IFEQ..=IFLE => IfInts(1),
        IF_ICMPEQ..=IF_ICMPLE => IfInts(2),
        IF_ACMPEQ | IF_ACMPNE => IfSame,
        IFNULL | IFNONNULL => IfNull,
        GOTO | GOTO_W => Goto,
        JSR | JSR_W => Jsr,
        RET => Ret,
        TABLESWITCH | LOOKUPSWITCH => Switch,
        IRETURN..=ARETURN => Return(of(opcode - IRETURN)),
        RETURN => Return(Type::VOID),
        GETSTATIC => GetStatic,
        PUTSTATIC => PutStatic,
        GETFIELD => GetField,
        PUTFIELD => PutField,
        INVOKEVIRTUAL..=INVOKEDYNAMIC => Invoke,
        NEW => New,
        NEWARRAY => NewPrimitiveArray,
        ANEWARRAY => NewReferenceArray,
        MULTIANEWARRAY => NewMultiArray,
        ARRAYLENGTH => ArrayLength,
        ATHROW => Throw,
        CHECKCAST => CheckCast,
        INSTANCEOF => InstanceOf,
        MONITORENTER | MONITOREXIT => Monitor,
        _ => Undefined,
    }
}

/// The element type that the operand of `newarray` stands for.
pub fn primitive_array_element(code: u8) -> Option<Type> {
    b"ZCFDBSIJ"
        .get(usize::from(code).wrapping_sub(4))
        .map(|&letter| Type::primitive(letter))
}

/// Whether an instruction for arrays of `element` can take `array`.
pub fn is_array_of(array: Type, element: Type) -> bool {
    let component = array.component();
    let fits = match element {
        Type::OBJECT => component.is_reference(),
        Type::BYTE => component == Type::BYTE || component == Type::BOOLEAN,
        _ => component == element,
    };
    array == Type::NULL || (array.is_array() && fits)
}
