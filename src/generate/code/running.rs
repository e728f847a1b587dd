//! What changes when generated code is to be run: its members exist, its loops burn fuel, and its values are digested.

use std::sync::LazyLock;

use arbitrary::{Result, Unstructured};

use super::builder::Builder;
use super::world::{self, INT, Value};
use crate::bytecode::op;
use crate::bytecode::types::Type;
use crate::classfile::model::Operand;
use crate::classfile::text;
use crate::dialect::Dialect;
use crate::generate::{Action, Case, Class};
use crate::names::Access;

const METER: &str = "Meter";
/// How deep generated methods call each other.
const CALL_DEPTH: u8 = 2;

/// `run` calls the subject twice, since an interpreter may rewrite an instruction when it first runs it.
const METER_TEXT: &str = r#"
version 49
class public super Meter extends java/lang/Object
field static digest J
field static fuel I

method public static mix (J)V stack 4 locals 2 {
  getstatic Meter digest J, bipush 31, i2l, lmul, lload_0, ladd, putstatic Meter digest J, return
}
method public static mix (I)V stack 2 locals 1 {
  iload_0, i2l, invokestatic Meter mix (J)V, return
}
method public static mix (F)V stack 1 locals 1 {
  fload_0, invokestatic java/lang/Float floatToIntBits (F)I, invokestatic Meter mix (I)V, return
}
method public static mix (D)V stack 2 locals 2 {
  dload_0, invokestatic java/lang/Double doubleToLongBits (D)J, invokestatic Meter mix (J)V, return
}
method public static mix (Ljava/lang/Object;)V stack 1 locals 1 {
  aload_0, ifnull nothing
  aload_0, invokevirtual java/lang/Object getClass ()Ljava/lang/Class;
  invokevirtual java/lang/Class getName ()Ljava/lang/String;
  invokevirtual java/lang/String hashCode ()I, invokestatic Meter mix (I)V
  nothing: return
}

method public static burn ()V stack 3 locals 0 {
  getstatic Meter fuel I, iconst_1, isub, dup, putstatic Meter fuel I, ifge left
  new java/lang/Error, dup, ldc "out of fuel", invokespecial java/lang/Error <init> (Ljava/lang/String;)V, athrow
  left: return
}

method static once (I)Ljava/lang/String; stack 7 locals 1 {
  bipush 20, putstatic Meter fuel I
  start:
  iload_0, iload_0, i2l, iload_0, i2f, iload_0, i2d, invokestatic app/Subject go (IJFD)V
  end:
  ldc "returns", goto report
  thrown:
  invokevirtual java/lang/Throwable toString ()Ljava/lang/String;
  report:
  ldc "\n", invokevirtual java/lang/String concat (Ljava/lang/String;)Ljava/lang/String;
  getstatic Meter digest J, invokestatic java/lang/String valueOf (J)Ljava/lang/String;
  invokevirtual java/lang/String concat (Ljava/lang/String;)Ljava/lang/String;
  ldc "\n", invokevirtual java/lang/String concat (Ljava/lang/String;)Ljava/lang/String;
  areturn
  catch any from start to end using thrown
}

method public static run ()Ljava/lang/String; stack 2 locals 0 {
  iconst_2, invokestatic Meter once (I)Ljava/lang/String;
  bipush -77, invokestatic Meter once (I)Ljava/lang/String;
  invokevirtual java/lang/String concat (Ljava/lang/String;)Ljava/lang/String;
  areturn
}
"#;

/// Methods with every instruction, and a step that returns a digest of what they computed and threw.
pub fn generate(u: &mut Unstructured<'_>, dialect: Dialect) -> Result<Case> {
    static METER_CLASS: LazyLock<Class> = LazyLock::new(|| {
        Class::new(
            METER,
            text::assemble(METER_TEXT).expect("the text is fixed"),
        )
    });

    let mut class = world::subject(super::any_version(u, dialect)?);
    world::add_plain_constructor(&mut class, world::SUBJECT);
    let parameters = [Type::INT, Type::LONG, Type::FLOAT, Type::DOUBLE].map(Value::Primitive);
    let mut builder = Builder::new(u, &mut class, parameters.to_vec(), None)?;
    builder.calls_left = Some(CALL_DEPTH);
    let code = builder.method()?;
    class.add_method(Access::PUBLIC | Access::STATIC, "go", "(IJFD)V", Some(code));

    let subject = Class::new(world::SUBJECT, class.write()?);
    let mut case = Case::linking(
        METER_CLASS.clone(),
        world::runnable_support().chain([subject]),
    );
    case.steps[0].action = Action::Run;
    Ok(case)
}

impl Builder<'_, '_> {
    pub fn is_run(&self) -> bool {
        self.calls_left.is_some()
    }

    fn call_meter(&mut self, name: &str, parameters: &[Value]) {
        let descriptor = world::method_descriptor(parameters, None);
        let index = self.class.pool.method(METER, name, descriptor);
        self.emit(
            op::INVOKESTATIC,
            Operand::Constant(index),
            parameters.len(),
            None,
        );
    }

    /// Every backward jump leads here.
    pub fn burn_fuel(&mut self) {
        if self.is_run() {
            self.call_meter("burn", &[]);
        }
    }

    /// Digests the variables from this position on, which are about to go out of scope.
    pub fn digest_locals(&mut self, first: usize) -> Result<()> {
        if !self.is_run() {
            return Ok(());
        }
        for position in first..self.locals.len() {
            let digested = match self.locals[position] {
                Value::Reference(_) => Value::Reference(world::OBJECT),
                primitive @ Value::Primitive(_) => primitive,
                _ => continue,
            };
            self.load(position)?;
            self.call_meter("mix", &[digested]);
        }
        Ok(())
    }

    /// An index or a length. If it is run it lies between -2 and 2, so that most are in range and no array is large.
    pub fn small_int(&mut self) -> Result<()> {
        self.expression(INT)?;
        if self.is_run() {
            let (operand, opcode) = if self.one_in(8)? {
                (op::ICONST_3, op::IREM)
            } else {
                (op::ICONST_1, op::IAND)
            };
            self.op(operand, 0, Some(INT));
            self.op(opcode, 2, Some(INT));
        }
        Ok(())
    }

    /// A new object or array, for which a leaf would otherwise have only null.
    pub fn fresh_object(&mut self, wanted: &'static str) -> Result<()> {
        let is_concrete =
            |name: &&'static str| !world::is_interface(name) && world::is_subtype(name, wanted);
        let name = world::pick(self.u, world::references().filter(is_concrete))?;
        let value = Value::Reference(name);
        if name.starts_with('[') {
            self.op(op::ICONST_2, 0, Some(INT));
            let index = self.class.pool.class(name);
            self.emit(op::MULTIANEWARRAY, Operand::Array(index, 1), 1, Some(value));
        } else {
            self.with_class(op::NEW, name, 0, value);
            self.op(op::DUP, 0, Some(value));
            let index = self.class.pool.method(name, "<init>", "()V");
            self.emit(op::INVOKESPECIAL, Operand::Constant(index), 1, None);
        }
        Ok(())
    }

    /// Calls a method that is generated for the purpose, unless calls are too deep already.
    pub fn call_new_method(&mut self, calls_left: u8, result: Option<Value>) -> Result<()> {
        let Some(calls_left) = calls_left.checked_sub(1) else {
            self.op(op::NOP, 0, None);
            return result.map_or(Ok(()), |result| self.expression(result));
        };
        let (opcode, access) = *self.u.choose(&[
            (op::INVOKESTATIC, Access::STATIC),
            (op::INVOKEVIRTUAL, Access::PUBLIC),
            (op::INVOKESPECIAL, Access::PRIVATE),
        ])?;
        let mut locals = Vec::new();
        if opcode != op::INVOKESTATIC {
            locals.push(Value::Reference(world::SUBJECT));
            self.expressions(&locals)?;
        }
        let parameters = self.arguments(0)?;
        locals.extend(&parameters);
        let popped = locals.len();

        let mut callee = Builder::new(self.u, self.class, locals, result)?;
        callee.calls_left = Some(calls_left);
        let code = callee.method()?;
        let name = format!("m{}", self.class.methods.len());
        let descriptor = world::method_descriptor(&parameters, result);
        self.class
            .add_method(access, &name, &descriptor, Some(code));
        let index = self.class.pool.method(world::SUBJECT, name, descriptor);
        self.emit(opcode, Operand::Constant(index), popped, result);
        Ok(())
    }

    /// The reference to a field of the subject, which is declared at its first use. An `int` may go into a narrower one.
    pub fn own_field(&mut self, opcode: u8, value: Value) -> Result<u16> {
        let is_static = matches!(opcode, op::GETSTATIC | op::PUTSTATIC);
        let (access, name) = if is_static {
            (Access::STATIC, "shared")
        } else {
            (0, "kept")
        };
        let descriptor = match value {
            INT => (*self.u.choose(&["I", "I", "Z", "B", "C", "S"])?).to_owned(),
            _ => value.descriptor(),
        };
        let wanted = (
            self.class.pool.utf8(name),
            self.class.pool.utf8(&descriptor),
        );
        if !self
            .class
            .fields
            .iter()
            .any(|field| (field.name, field.descriptor) == wanted)
        {
            self.class.add_field(access, name, &descriptor);
        }
        Ok(self.class.pool.field(world::SUBJECT, name, descriptor))
    }
}
