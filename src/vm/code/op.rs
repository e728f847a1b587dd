//! The operations that the interpreter runs.

/// Unless its kind says otherwise, an operation computes register `a` from registers `b` and `c`.
#[derive(Clone, Copy, Debug)]
#[repr(C)]
pub struct Op {
    pub kind: Kind,
    pub a: u16,
    pub b: u16,
    pub c: u16,
    /// A constant, an offset or an address. A branch has its distance in bytes in the upper half.
    pub x: u64,
}

impl Op {
    pub const fn new(kind: Kind) -> Self {
        Self {
            kind,
            a: 0,
            b: 0,
            c: 0,
            x: 0,
        }
    }

    pub const fn with(self, kind: Kind, x: u64) -> Self {
        Self { kind, x, ..self }
    }
}

/// An arm of a switch. The default comes last.
#[derive(Clone, Copy)]
pub struct Case {
    pub key: i32,
    /// In bytes, from the switch.
    pub distance: i32,
}

/// Kinds that end in `K` take their second operand from `x`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(u16)]
#[rustfmt::skip]
pub enum Kind {
    Move, Const,

    IAdd, ISub, IMul, IDiv, IRem, IAnd, IOr, IXor, IShl, IShr, IUshr, INeg,
    IAddK, IMulK, IDivK, IRemK, IAndK, IOrK, IXorK, IShlK, IShrK, IUshrK,
    LAdd, LSub, LMul, LDiv, LRem, LAnd, LOr, LXor, LShl, LShr, LUshr, LNeg,
    LAddK, LMulK, LDivK, LRemK, LAndK, LOrK, LXorK, LShlK, LShrK, LUshrK,
    FAdd, FSub, FMul, FDiv, FRem, FNeg,
    DAdd, DSub, DMul, DDiv, DRem, DNeg, DSqrt,
    I2L, I2F, I2D, L2F, L2D, F2I, F2L, F2D, D2I, D2L, D2F, I2B, I2C, I2S,
    LCmp, FCmpL, FCmpG, DCmpL, DCmpG,

    IfEq, IfNe, IfLt, IfGe, IfGt, IfLe,
    IfEqK, IfNeK, IfLtK, IfGeK, IfGtK, IfLeK,
    IfSame, IfNotSame, IfNull, IfNonNull, Goto,
    /// Goes to the bytecode offset in `b`.
    Ret,
    /// On `b`, with `c` [`Case`]s and the default at `x`.
    TableSwitch, LookupSwitch,

    /// Element `c` of array `b`, into or from `a`.
    LoadI8, LoadI16, LoadU16, Load32, Load64, Store8, Store16, Store32, Store64, StoreReference, Length,
    /// The field at offset `x` of object `b`, into or from `a`.
    GetI8, GetI16, GetU16, Get32, Get64, PutBoolean, Put8, Put16, Put32, Put64,
    /// The static field at address `x`, into or from `a`.
    GetStaticI8, GetStaticI16, GetStaticU16, GetStatic32, GetStatic64,
    PutStaticBoolean, PutStatic8, PutStatic16, PutStatic32, PutStatic64,

    /// With the class in `x`. `NewArrays` has `c` lengths from `b` on.
    New, NewArray, NewArrays, CheckCast, InstanceOf,
    /// What the constructor of `Object` does to `b`: it makes it finalizable.
    Constructed,
    NullCheck, Throw, MonitorEnter, MonitorExit,
    /// Take and release the monitor of a synchronized method.
    Lock, Unlock,
    /// Comes before each return of a method that has a `monitorenter`.
    CheckUnlocked,

    /// Calls have their arguments from `b` on, which become the callee's first registers. `x` is the method.
    InvokeStatic, InvokeDirect, InvokeVirtual,
    /// `x` points at the kind of call, the interface that the receiver must have, and the resolved method.
    InvokeInterface,
    /// `x` points at an adapter, whose appendix follows the `c` slots of arguments.
    InvokeDynamic, InvokeHandle,
    /// The last of the `c` slots is a `MemberName` that says what to call with the others.
    LinkToDirect, LinkToVirtual, LinkToInterface,
    Return,

    /// See [`Kind::followed_by`].
    MoveThenMove, MoveThenInvokeDirect, MoveThenInvokeStatic, MoveThenMoveThenInvokeDirect,
    MoveThenMoveThenInvokeStatic, ConstThenReturn, IAddKThenGoto,

    /// The instruction with opcode `x & 0xFF` and operand `x >> 16`, before its first run.
    Resolve,
    /// Stands where a jump or the end of the code leads to no instruction.
    Stray,
    /// The kinds of [`stub`].
    Prepare, Native, InvokeBasic, Unwind, Leave,
}

impl Kind {
    /// A kind that also runs the next operation, for the commonest pairs. That operation stays, since a jump may go
    /// to it, and must never change its meaning.
    pub fn followed_by(self, next: Self) -> Self {
        use Kind::*;
        match (self, next) {
            (Move | MoveThenMove, MoveThenInvokeDirect) => MoveThenMoveThenInvokeDirect,
            (Move | MoveThenMove, MoveThenInvokeStatic) => MoveThenMoveThenInvokeStatic,
            (Move, Move | MoveThenMove) => MoveThenMove,
            (Move, InvokeDirect) => MoveThenInvokeDirect,
            (Move, InvokeStatic) => MoveThenInvokeStatic,
            (Const, Return) => ConstThenReturn,
            (IAddK, Goto) => IAddKThenGoto,
            _ => self,
        }
    }
}

/// Entry points of methods that have no code or none yet, and the ways out of a method.
pub mod stub {
    use super::{Kind, Op};

    /// Translates the method, or binds its native.
    pub static PREPARE: Op = Op::new(Kind::Prepare);
    pub static NATIVE: Op = Op::new(Kind::Native);
    /// Becomes the method that the receiver's `LambdaForm` was compiled to.
    pub static INVOKE_BASIC: Op = Op::new(Kind::InvokeBasic);
    /// Looks for the handler of the exception that was just thrown.
    pub static UNWIND: Op = Op::new(Kind::Unwind);
    /// Ends the interpreter's loop with the result that was just returned.
    pub static LEAVE: Op = Op::new(Kind::Leave);
}
