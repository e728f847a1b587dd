//! Emitting a method while keeping track of its frame.
//!
//! Code is built from nested statements and expressions. Each local variable and operand has a declared type, which
//! whatever is put there fits, so the frame at any label is known without analysis.

use arbitrary::{Result, Unstructured};

use super::world::Value;
use crate::bytecode::op;
use crate::bytecode::types::Type;
use crate::classfile::Constant;
use crate::classfile::model::{self, Class, Code, Frame, Item, Label, Op, Operand};

pub struct Builder<'b, 'u> {
    pub u: &'b mut Unstructured<'u>,
    pub class: &'b mut Class,
    pub code: Code,
    pub result: Option<Value>,
    /// One entry for each value, wide or not.
    pub locals: Vec<Value>,
    pub stack: Vec<Value>,
    /// The enclosing places that a jump may leave to, each with the height of its stack.
    pub exits: Vec<(Label, usize)>,
    /// The subroutine that may be called from here, and how many slots its callers have used.
    pub subroutine: Option<(Label, usize)>,
    /// For code that is to be run, how much deeper its calls may go.
    pub calls_left: Option<u8>,
    /// How many more compound statements and expressions there may be.
    fuel: u8,
    labels: u32,
    framed_locals: Vec<Value>,
}

pub fn slots(values: &[Value]) -> usize {
    values.iter().map(|value| value.slots()).sum()
}

impl<'b, 'u> Builder<'b, 'u> {
    pub fn new(
        u: &'b mut Unstructured<'u>,
        class: &'b mut Class,
        locals: Vec<Value>,
        result: Option<Value>,
    ) -> Result<Self> {
        Ok(Self {
            fuel: u.int_in_range(1..=24)?,
            u,
            class,
            code: Code::new(0, slots(&locals) as u16, Vec::new()),
            result,
            framed_locals: locals.clone(),
            locals,
            stack: Vec::new(),
            exits: Vec::new(),
            subroutine: None,
            calls_left: None,
            labels: 0,
        })
    }

    pub fn major(&self) -> u16 {
        self.class.version.major
    }

    /// Whether something compound may still be built, which it then counts.
    pub fn take_fuel(&mut self) -> bool {
        self.fuel
            .checked_sub(1)
            .inspect(|&left| self.fuel = left)
            .is_some()
    }

    /// True one time in `times`, and false once the input has run out.
    pub fn one_in(&mut self, times: u8) -> Result<bool> {
        Ok(self.u.int_in_range(1..=times)? == times)
    }

    /// Emits an instruction that replaces `popped` operands with `pushed`.
    pub fn emit(&mut self, opcode: u8, operand: Operand, popped: usize, pushed: Option<Value>) {
        self.code.items.push(Item::with(opcode, operand));
        self.stack.truncate(self.stack.len() - popped);
        self.push(pushed);
    }

    pub fn op(&mut self, opcode: u8, popped: usize, pushed: Option<Value>) {
        self.emit(opcode, Operand::None, popped, pushed);
    }

    pub fn with_class(&mut self, opcode: u8, class: &str, popped: usize, pushed: Value) {
        let index = self.class.pool.class(class);
        self.emit(opcode, Operand::Constant(index), popped, Some(pushed));
    }

    pub fn push(&mut self, values: impl IntoIterator<Item = Value>) {
        self.stack.extend(values);
        self.code.max_stack = self.code.max_stack.max(slots(&self.stack) as u16);
    }

    pub fn jump(&mut self, target: Label) -> Result<()> {
        let opcode = if self.one_in(8)? {
            op::GOTO_W
        } else {
            op::GOTO
        };
        self.emit(opcode, Operand::Branch(target), 0, None);
        Ok(())
    }

    /// Emits an instruction on the local variable at `position`, sometimes in its wide form.
    pub fn with_local(&mut self, opcode: u8, position: usize) -> Result<()> {
        let index = slots(&self.locals[..position]) as u16;
        let (wide, is_explicit) = (self.one_in(12)?, self.one_in(6)? || index > 3);
        let step = if opcode == op::IINC {
            *self.u.choose(&[1, -1, 127, -300])?
        } else {
            0
        };
        let implied = |explicit, first| Item::op(first + 4 * (opcode - explicit) + index as u8);
        self.code.items.push(match opcode {
            op::IINC => Item::Op(Op {
                opcode,
                operand: Operand::Increment(index, step),
                wide,
            }),
            op::ILOAD..=op::ALOAD if !wide && !is_explicit => implied(op::ILOAD, op::ILOAD_0),
            op::ISTORE..=op::ASTORE if !wide && !is_explicit => implied(op::ISTORE, op::ISTORE_0),
            _ => Item::Op(Op {
                opcode,
                operand: Operand::Local(index),
                wide,
            }),
        });
        Ok(())
    }

    pub fn load(&mut self, position: usize) -> Result<()> {
        self.push([self.locals[position]]);
        self.with_local(op::ILOAD + self.locals[position].family_place(), position)
    }

    pub fn store(&mut self, position: usize) -> Result<()> {
        self.stack.pop();
        self.with_local(op::ISTORE + self.locals[position].family_place(), position)
    }

    /// Moves the top operand into a new local variable, and gives its position.
    pub fn declare(&mut self) -> Result<usize> {
        self.locals.extend(self.stack.last());
        self.code.max_locals = self.code.max_locals.max(slots(&self.locals) as u16);
        self.store(self.locals.len() - 1)?;
        Ok(self.locals.len() - 1)
    }

    /// One of the local variables for which the condition holds.
    pub fn any_local(&mut self, is_wanted: impl Fn(Value) -> bool) -> Result<Option<usize>> {
        let wanted: Vec<_> = (0..self.locals.len())
            .filter(|&position| is_wanted(self.locals[position]))
            .collect();
        Ok(self.u.choose(&wanted).ok().copied())
    }

    pub fn new_label(&mut self) -> Label {
        self.labels += 1;
        Label(self.labels)
    }

    /// A label for the next instruction, to which nothing jumps.
    pub fn here(&mut self) -> Label {
        let label = self.new_label();
        self.code.items.push(Item::Label(label));
        label
    }

    /// Places the target of a jump, with its frame.
    pub fn land(&mut self, label: Label) -> Result<()> {
        if matches!(
            self.code
                .items
                .iter()
                .rfind(|item| !matches!(item, Item::Label(_))),
            Some(Item::Frame(_))
        ) {
            self.op(op::NOP, 0, None);
        }
        self.code.items.push(Item::Label(label));
        if self.major() >= 50 {
            let frame = self.frame()?;
            self.code.items.push(Item::Frame(frame));
            self.framed_locals.clone_from(&self.locals);
        }
        Ok(())
    }

    fn frame(&mut self) -> Result<Frame> {
        let may_abbreviate = !self.one_in(8)?;
        let (old, new) = (&self.framed_locals, &self.locals);
        let mut types = |values: &[Value]| -> Vec<_> {
            values
                .iter()
                .map(|&value| frame_type(self.class, value))
                .collect()
        };
        let is_extension = may_abbreviate && old.iter().zip(new).all(|(old, new)| old == new);
        Ok(
            match (
                is_extension,
                new.len() as isize - old.len() as isize,
                self.stack.len(),
            ) {
                (true, 0, 0) => Frame::Same,
                (true, 0, 1) => Frame::SameLocals(types(&self.stack)[0]),
                (true, fewer @ -3..0, 0) => Frame::Chop(-fewer as u8),
                (true, 1..=3, 0) => Frame::Append(types(&new[old.len()..])),
                _ => Frame::Full {
                    locals: types(new),
                    stack: types(&self.stack),
                },
            },
        )
    }

    /// The number of a bootstrap method, which is never called.
    pub fn bootstrap(&mut self) -> u16 {
        let handle = self.method_handle();
        self.class.add_bootstrap(handle, &[])
    }

    pub fn method_handle(&mut self) -> u16 {
        const REF_INVOKE_STATIC: u8 = 6;
        let reference = self
            .class
            .pool
            .method(super::world::BASE, "bootstrap", "()V");
        self.class.pool.add(Constant::MethodHandle {
            kind: REF_INVOKE_STATIC,
            reference,
        })
    }
}

pub fn frame_type(class: &mut Class, value: Value) -> model::Type {
    match value {
        Value::Top => model::Type::Top,
        Value::Primitive(Type::LONG) => model::Type::Long,
        Value::Primitive(Type::FLOAT) => model::Type::Float,
        Value::Primitive(Type::DOUBLE) => model::Type::Double,
        Value::Primitive(_) => model::Type::Integer,
        Value::Reference(name) => model::Type::Object(class.pool.class(name)),
        Value::UninitializedThis => model::Type::UninitializedThis,
        Value::Uninitialized(creation) => model::Type::Uninitialized(creation),
    }
}
