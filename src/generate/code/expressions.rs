//! Code that pushes one value of a given type.

use arbitrary::Result;

use super::builder::{Builder, slots};
use super::world::{self, INT, Value};
use crate::bytecode::effect::{EFFECTS, Effect};
use crate::bytecode::op;
use crate::bytecode::types::Type;
use crate::classfile::Constant;
use crate::classfile::model::{Label, Operand};

/// Values at which arithmetic and conversions have special cases.
#[rustfmt::skip]
const WHOLE_NUMBERS: &[i64] = &[7, -1, 0xFFFF, 0x7FFF_FFFF, 0x8000_0000, i64::MIN, i64::MAX, 0x1234_5678_9ABC_DEF1];
#[rustfmt::skip]
const REAL_NUMBERS: &[f64] = &[0.0, -0.0, 0.1, -2.5, 3e9, -1e19, 1e-310, f64::INFINITY, f64::NAN];

impl Builder<'_, '_> {
    pub fn expression(&mut self, wanted: Value) -> Result<()> {
        match (
            if self.take_fuel() {
                self.u.int_in_range(0..=11)?
            } else {
                0
            },
            wanted,
        ) {
            (0 | 1, _) => self.leaf(wanted)?,
            (2, _) => self.conditional(wanted)?,
            (3, _) => self.narrowed(wanted, |this, value| this.call(Some(value)))?,
            (4, _) => self.narrowed(wanted, Self::read_field)?,
            (5, _) => self.array_element(wanted)?,
            (6, _) => {
                self.expression(wanted)?;
                self.block()?;
            }
            (7, INT) => self.test_reference()?,
            (_, Value::Reference(target)) => self.new_reference(target)?,
            _ => self.computation(wanted)?,
        }
        self.stack.pop();
        self.push([wanted]);
        Ok(())
    }

    /// Builds a value of some subtype of `wanted`.
    fn narrowed(&mut self, wanted: Value, build: fn(&mut Self, Value) -> Result<()>) -> Result<()> {
        let Value::Reference(target) = wanted else {
            return build(self, wanted);
        };
        let subtype = world::any_subtype(self.u, target)?;
        build(self, Value::Reference(subtype))
    }

    /// One of the opcodes whose effect `select` accepts, with what it made of the effect.
    pub fn any_opcode<T>(
        &mut self,
        select: impl Fn(Effect) -> Option<T> + Clone,
    ) -> Result<(u8, T)> {
        world::pick(
            self.u,
            (0..=op::JSR_W)
                .filter_map(move |opcode| Some((opcode, select(EFFECTS[usize::from(opcode)])?))),
        )
    }

    fn leaf(&mut self, wanted: Value) -> Result<()> {
        if !self.one_in(3)?
            && let Some(position) = self.any_local(|local| local.fits(wanted))?
        {
            return self.load(position);
        }
        if let Value::Reference(class) = wanted
            && self.is_run()
            && !self.one_in(12)?
        {
            return self.fresh_object(class);
        }
        if self.one_in(3)?
            && let Some(index) = self.constant(wanted)?
        {
            let opcode = if wanted.slots() == 2 {
                op::LDC2_W
            } else {
                *self.u.choose(&[op::LDC, op::LDC_W])?
            };
            self.emit(opcode, Operand::Constant(index), 0, Some(wanted));
            return Ok(());
        }
        let pushed = if let Value::Primitive(primitive) = wanted {
            primitive
        } else {
            Type::NULL
        };
        let (opcode, ()) =
            self.any_opcode(|effect| (effect == Effect::Push(pushed)).then_some(()))?;
        let operand = if matches!(opcode, op::BIPUSH | op::SIPUSH) {
            Operand::Number(*self.u.choose(&[7, -1, 33, 65, -128])?)
        } else {
            Operand::None
        };
        self.emit(opcode, operand, 0, Some(wanted));
        Ok(())
    }

    /// A loadable constant of this type, if the class's version has one.
    fn constant(&mut self, wanted: Value) -> Result<Option<u16>> {
        let (major, is_object) = (self.major(), wanted == Value::Reference(world::OBJECT));
        let (whole, real) = (
            *self.u.choose(WHOLE_NUMBERS)?,
            *self.u.choose(REAL_NUMBERS)?,
        );
        Ok(Some(match (self.u.int_in_range(0..=4)?, wanted) {
            (1, _) if major >= 55 && !self.is_run() => {
                let (bootstrap, name_and_type) = (
                    self.bootstrap(),
                    self.class.pool.name_and_type("c", wanted.descriptor()),
                );
                self.class.pool.add(Constant::Dynamic {
                    bootstrap,
                    name_and_type,
                })
            }
            (2, _) if is_object && major >= 49 => self.class.pool.class(world::BASE),
            (3, _) if is_object && major >= 51 => self.class.pool.method_type("()V"),
            (4, _) if is_object && major >= 51 && !self.is_run() => self.method_handle(),
            (_, Value::Primitive(Type::INT)) => {
                self.class.pool.add(Constant::Integer(whole as i32))
            }
            (_, Value::Primitive(Type::FLOAT)) => self
                .class
                .pool
                .add(Constant::Float((real as f32).to_bits())),
            (_, Value::Primitive(Type::LONG)) => self.class.pool.add(Constant::Long(whole)),
            (_, Value::Primitive(Type::DOUBLE)) => {
                self.class.pool.add(Constant::Double(real.to_bits()))
            }
            _ if Value::Reference(world::STRING).fits(wanted) => self.class.pool.string("text"),
            _ => return Ok(None),
        }))
    }

    fn computation(&mut self, wanted: Value) -> Result<()> {
        let (opcode, operands) = self.any_opcode(|effect| match effect {
            Effect::Unary(operand, result) if Value::of(result) == wanted => {
                Some([Some(operand), None])
            }
            Effect::Binary(left, right, result) if Value::of(result) == wanted => {
                Some([Some(left), Some(right)])
            }
            _ => None,
        })?;
        let operands: Vec<_> = operands.into_iter().flatten().map(Value::of).collect();
        self.expressions(&operands)?;
        self.op(opcode, operands.len(), Some(wanted));
        Ok(())
    }

    pub fn expressions(&mut self, values: &[Value]) -> Result<()> {
        values.iter().try_for_each(|&value| self.expression(value))
    }

    /// Jumps to `target` on some condition.
    pub fn branch(&mut self, target: Label) -> Result<()> {
        let object = Value::Reference(world::OBJECT);
        let (opcode, (operand, count)) = self.any_opcode(|effect| match effect {
            Effect::IfInts(count) => Some((INT, count.into())),
            Effect::IfNull => Some((object, 1)),
            Effect::IfSame => Some((object, 2)),
            _ => None,
        })?;
        self.expressions(&[operand; 2][..count])?;
        self.emit(opcode, Operand::Branch(target), count, None);
        Ok(())
    }

    fn conditional(&mut self, wanted: Value) -> Result<()> {
        let (otherwise, end) = (self.new_label(), self.new_label());
        self.branch(otherwise)?;
        self.expression(wanted)?;
        self.jump(end)?;
        self.stack.pop();
        self.land(otherwise)?;
        self.expression(wanted)?;
        self.land(end)
    }

    fn test_reference(&mut self) -> Result<()> {
        let class = world::any_subtype(self.u, world::OBJECT)?;
        self.expression(Value::Reference(class))?;
        if class.starts_with('[') {
            self.op(op::ARRAYLENGTH, 1, Some(INT));
        } else {
            self.with_class(op::INSTANCEOF, class, 1, INT);
        }
        Ok(())
    }

    fn array_element(&mut self, wanted: Value) -> Result<()> {
        let holds_wanted =
            |array: &&'static str| world::component(array).is_some_and(|inner| inner.fits(wanted));
        let Ok(array) = world::pick(self.u, world::ARRAYS.into_iter().filter(holds_wanted)) else {
            return self.leaf(wanted);
        };
        self.expression(Value::Reference(array))?;
        self.small_int()?;
        self.op(op::IALOAD + array_family_place(array), 2, Some(wanted));
        Ok(())
    }

    fn new_reference(&mut self, target: &'static str) -> Result<()> {
        let name = world::any_subtype(self.u, target)?;
        let value = Value::Reference(name);
        if world::is_interface(name) || self.one_in(4)? {
            self.expression(Value::Reference(world::OBJECT))?;
            self.with_class(op::CHECKCAST, name, 1, value);
            return Ok(());
        }
        let Some(component) = world::component(name) else {
            return self.new_object(name);
        };
        if self.one_in(3)? {
            let count = self
                .u
                .int_in_range(1..=name.bytes().take_while(|&byte| byte == b'[').count())?;
            (0..count).try_for_each(|_| self.small_int())?;
            let index = self.class.pool.class(name);
            self.emit(
                op::MULTIANEWARRAY,
                Operand::Array(index, count as u8),
                count,
                Some(value),
            );
            return Ok(());
        }
        self.small_int()?;
        if let Value::Reference(component) = component {
            self.with_class(op::ANEWARRAY, component, 1, value);
        } else {
            let code = 4 + world::ARRAYS
                .iter()
                .take_while(|&&array| array != name)
                .count();
            self.emit(op::NEWARRAY, Operand::Number(code as i16), 1, Some(value));
        }
        Ok(())
    }

    /// The object waits for its constructor on the stack, or in a local variable too.
    fn new_object(&mut self, class: &'static str) -> Result<()> {
        let object = Value::Uninitialized(self.here());
        self.with_class(op::NEW, class, 0, object);
        self.op(op::DUP, 0, Some(object));
        let position = if self.one_in(3)? {
            Some(self.declare()?)
        } else {
            None
        };
        self.construct(class, [world::BASE, world::PARENT].contains(&class))?;
        match position {
            Some(position) => {
                self.locals[position] = Value::Reference(class);
                self.load(position)?;
                self.locals.truncate(position);
            }
            None => {
                *self.stack.last_mut().expect("the object was duplicated") = Value::Reference(class)
            }
        }
        Ok(())
    }

    /// Calls a constructor of `class` on the top operand. The one without parameters may be protected.
    pub fn construct(&mut self, class: &str, needs_parameter: bool) -> Result<()> {
        let parameters = if self.is_run() {
            Vec::new()
        } else {
            self.arguments(needs_parameter.into())?
        };
        let index =
            self.class
                .pool
                .method(class, "<init>", world::method_descriptor(&parameters, None));
        self.emit(
            op::INVOKESPECIAL,
            Operand::Constant(index),
            1 + parameters.len(),
            None,
        );
        Ok(())
    }

    pub fn arguments(&mut self, fewest: u8) -> Result<Vec<Value>> {
        let count = self.u.int_in_range(fewest..=2)?;
        let parameters = (0..count)
            .map(|_| world::any_value(self.u))
            .collect::<Result<Vec<_>>>()?;
        self.expressions(&parameters)?;
        Ok(parameters)
    }

    /// Unless the code is run, the method need not exist, since verification resolves nothing.
    pub fn call(&mut self, result: Option<Value>) -> Result<()> {
        if let Some(calls_left) = self.calls_left {
            return self.call_new_method(calls_left, result);
        }
        let last = if self.major() >= 51 {
            op::INVOKEDYNAMIC
        } else {
            op::INVOKEINTERFACE
        };
        let opcode = self.u.int_in_range(op::INVOKEVIRTUAL..=last)?;
        let on_interface = opcode == op::INVOKEINTERFACE
            || (opcode != op::INVOKEVIRTUAL && self.major() >= 52 && self.one_in(3)?);
        let holder = match (opcode, on_interface) {
            (op::INVOKESPECIAL, true) => world::FACE,
            (op::INVOKESPECIAL, false) => {
                self.u
                    .choose(&[world::SUBJECT, world::PARENT, world::BASE, world::OBJECT])?
            }
            (_, true) => world::any_interface(self.u)?,
            (_, false) => world::any_class(self.u)?,
        };
        let has_receiver = !matches!(opcode, op::INVOKESTATIC | op::INVOKEDYNAMIC);
        if has_receiver {
            self.expression(Value::Reference(if opcode == op::INVOKESPECIAL {
                world::SUBJECT
            } else {
                holder
            }))?;
        }
        let parameters = self.arguments(0)?;
        let descriptor = world::method_descriptor(&parameters, result);
        let operand = match opcode {
            op::INVOKEDYNAMIC => {
                let (bootstrap, name_and_type) = (
                    self.bootstrap(),
                    self.class.pool.name_and_type("m", descriptor),
                );
                Operand::Call(
                    self.class.pool.add(Constant::InvokeDynamic {
                        bootstrap,
                        name_and_type,
                    }),
                    [0, 0],
                )
            }
            op::INVOKEINTERFACE => Operand::Call(
                self.class.pool.interface_method(holder, "m", descriptor),
                [1 + slots(&parameters) as u8, 0],
            ),
            _ if on_interface => {
                Operand::Constant(self.class.pool.interface_method(holder, "m", descriptor))
            }
            _ => Operand::Constant(self.class.pool.method(holder, "m", descriptor)),
        };
        self.emit(
            opcode,
            operand,
            usize::from(has_receiver) + parameters.len(),
            result,
        );
        Ok(())
    }

    fn read_field(&mut self, value: Value) -> Result<()> {
        let opcode = *self.u.choose(&[op::GETSTATIC, op::GETFIELD])?;
        self.access_field(opcode, value)
    }

    pub fn access_field(&mut self, opcode: u8, value: Value) -> Result<()> {
        let holder = if self.is_run() {
            world::SUBJECT
        } else {
            world::any_class(self.u)?
        };
        let height = self.stack.len();
        if matches!(opcode, op::GETFIELD | op::PUTFIELD) {
            self.expression(Value::Reference(holder))?;
        }
        let is_put = matches!(opcode, op::PUTSTATIC | op::PUTFIELD);
        if is_put {
            self.expression(value)?;
        }
        let index = if self.is_run() {
            self.own_field(opcode, value)?
        } else {
            self.class.pool.field(holder, "f", value.descriptor())
        };
        self.emit(
            opcode,
            Operand::Constant(index),
            self.stack.len() - height,
            (!is_put).then_some(value),
        );
        Ok(())
    }
}

/// The place of an array's instruction among the loads, or among the stores.
pub fn array_family_place(array: &'static str) -> u8 {
    match array {
        "[Z" | "[B" => 5,
        "[C" => 6,
        "[S" => 7,
        _ => world::component(array).map_or(0, Value::family_place),
    }
}
