//! A method's code as a list of instructions, labels and frames.

use super::Attribute;

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Code {
    pub max_stack: u16,
    pub max_locals: u16,
    pub items: Vec<Item>,
    pub handlers: Vec<Handler>,
    pub attributes: Vec<Attribute>,
}

/// A name for a position in one method's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Label(pub u32);

#[derive(Clone, Debug, PartialEq)]
pub enum Item {
    Label(Label),
    /// Puts a label this many bytes from here, such as inside an instruction or outside the code.
    Astray(Label, i64),
    /// The stack map frame of the next instruction.
    Frame(Frame),
    Op(Op),
    /// Bytes that are no instruction.
    Bytes(Vec<u8>),
}

/// An instruction. One whose local, increment or `ldc` index does not fit is written in its wide form.
#[derive(Clone, Debug, PartialEq)]
pub struct Op {
    pub opcode: u8,
    pub operand: Operand,
    /// Whether `wide` precedes it even if its operands are small.
    pub wide: bool,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Operand {
    None,
    /// For `bipush`, `sipush` and `newarray`.
    Number(i16),
    Local(u16),
    Increment(u16, i16),
    Constant(u16),
    /// A pool index and the two bytes after it: the count and zero for `invokeinterface`, zeros for `invokedynamic`.
    Call(u16, [u8; 2]),
    /// A pool index and the dimensions of `multianewarray`.
    Array(u16, u8),
    Branch(Label),
    Switch(Box<Switch>),
}

/// Either kind of switch. A `tableswitch` counts up from its first key.
#[derive(Clone, Debug, PartialEq)]
pub struct Switch {
    pub default: Label,
    pub cases: Vec<(i32, Label)>,
    /// As many of these are written as it takes to align the operands.
    pub padding: [u8; 3],
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Handler {
    pub start: Label,
    pub end: Label,
    pub target: Label,
    /// A pool index, or zero for any throwable.
    pub catch_type: u16,
}

/// A stack map frame (JVMS 4.7.4), relative to the one before.
#[derive(Clone, Debug, PartialEq)]
pub enum Frame {
    Same,
    /// The same locals, and one value on the stack.
    SameLocals(Type),
    /// One to three locals fewer.
    Chop(u8),
    /// One to three locals more.
    Append(Vec<Type>),
    Full {
        locals: Vec<Type>,
        stack: Vec<Type>,
    },
}

/// A type in a frame. `Long` and `Double` stand for both of their slots.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Type {
    Top,
    Integer,
    Float,
    Double,
    Long,
    Null,
    UninitializedThis,
    /// A pool index.
    Object(u16),
    /// The label of the `new`.
    Uninitialized(Label),
}

impl Type {
    /// The types that have no operand, in the order of their tags.
    pub(crate) const PLAIN: [Self; 7] = [
        Self::Top,
        Self::Integer,
        Self::Float,
        Self::Double,
        Self::Long,
        Self::Null,
        Self::UninitializedThis,
    ];
}

impl Code {
    pub fn new(max_stack: u16, max_locals: u16, items: Vec<Item>) -> Self {
        Self {
            max_stack,
            max_locals,
            items,
            ..Self::default()
        }
    }

    /// A label above all that the items define.
    pub fn unused_label(&self) -> Label {
        let defined = self.items.iter().filter_map(|item| match item {
            Item::Label(label) | Item::Astray(label, _) => Some(label.0 + 1),
            _ => None,
        });
        Label(defined.max().unwrap_or(0))
    }
}

impl Item {
    /// An instruction without operands.
    pub fn op(opcode: u8) -> Self {
        Self::with(opcode, Operand::None)
    }

    pub fn with(opcode: u8, operand: Operand) -> Self {
        Self::Op(Op {
            opcode,
            operand,
            wide: false,
        })
    }
}

impl Operand {
    pub fn switch(default: Label, cases: Vec<(i32, Label)>) -> Self {
        Self::Switch(Box::new(Switch {
            default,
            cases,
            padding: [0; 3],
        }))
    }
}

impl Frame {
    pub fn types_mut(&mut self) -> impl Iterator<Item = &mut Type> {
        let (first, second): (&mut [Type], &mut [Type]) = match self {
            Self::Same | Self::Chop(_) => (&mut [], &mut []),
            Self::SameLocals(value) => (std::slice::from_mut(value), &mut []),
            Self::Append(locals) => (locals, &mut []),
            Self::Full { locals, stack } => (locals, stack),
        };
        first.iter_mut().chain(second)
    }
}
