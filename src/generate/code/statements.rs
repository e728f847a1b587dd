//! Code that leaves the stack as it found it.

use arbitrary::Result;

use super::builder::{Builder, slots};
use super::expressions::array_family_place;
use super::world::{self, INT, Value};
use crate::bytecode::effect::Effect;
use crate::bytecode::op;
use crate::classfile::model::{Code, Handler, Operand};

const OBJECT: Value = Value::Reference(world::OBJECT);

impl Builder<'_, '_> {
    /// The whole body of a method.
    pub fn method(mut self) -> Result<Code> {
        if self.is_before_super() {
            self.block()?;
            self.load(0)?;
            let holder = *self.u.choose(&[world::PARENT, world::SUBJECT])?;
            self.construct(holder, false)?;
            self.locals[0] = Value::Reference(world::SUBJECT);
        }
        if self.one_in(60)? {
            // From here on, new variables need `wide`.
            self.locals.extend([Value::Top; 256]);
            self.code.max_locals = self.code.max_locals.max(slots(&self.locals) as u16);
        }
        self.block()?;
        self.block()?;
        self.leave()?;
        Ok(self.code)
    }

    fn is_before_super(&self) -> bool {
        self.locals.first() == Some(&Value::UninitializedThis)
    }

    /// At least one instruction, in a scope of its own.
    pub fn block(&mut self) -> Result<()> {
        let scope = self.locals.len();
        for _ in 0..self.u.int_in_range(1..=3)? {
            self.statement()?;
        }
        self.digest_locals(scope)?;
        self.locals.truncate(scope);
        Ok(())
    }

    fn statement(&mut self) -> Result<()> {
        if !self.take_fuel() {
            self.op(op::NOP, 0, None);
            return Ok(());
        }
        match self.u.int_in_range(0..=17)? {
            0..=2 => self.declaration(),
            3 | 4 => self.assignment(),
            5 => self.call(None),
            6 => {
                let (opcode, value) = (
                    *self.u.choose(&[op::PUTSTATIC, op::PUTFIELD])?,
                    world::any_value(self.u)?,
                );
                self.access_field(opcode, value)
            }
            7 => self.array_store(),
            8 => self.shuffle(),
            9 => self.guarded_member(),
            10 | 11 => self.choice(),
            12 => self.repetition(),
            13 => self.switch(),
            14 => self.try_block(),
            15 => self.monitor(),
            _ if self.has_subroutines() && self.may_call_subroutine() => self.subroutine(),
            _ => self.try_block(),
        }
    }

    fn declaration(&mut self) -> Result<()> {
        let value = world::any_value(self.u)?;
        self.expression(value)?;
        self.declare().map(drop)
    }

    fn assignment(&mut self) -> Result<()> {
        let Some(position) = self.any_local(Value::is_initialized)? else {
            return self.declaration();
        };
        if self.locals[position] == INT && self.one_in(2)? {
            return self.with_local(op::IINC, position);
        }
        self.expression(self.locals[position])?;
        self.store(position)
    }

    fn array_store(&mut self) -> Result<()> {
        let array = *self.u.choose(&world::ARRAYS)?;
        self.expression(Value::Reference(array))?;
        self.small_int()?;
        self.expression(world::component(array).unwrap_or(INT))?;
        self.op(op::IASTORE + array_family_place(array), 3, None);
        Ok(())
    }

    fn monitor(&mut self) -> Result<()> {
        self.expression(OBJECT)?;
        let opcode = *self.u.choose(&[op::MONITORENTER, op::MONITOREXIT])?;
        self.op(opcode, 1, None);
        Ok(())
    }

    /// One of the `dup` family on values of any fitting sizes. Its results are stored, which checks their types.
    fn shuffle(&mut self) -> Result<()> {
        let (opcode, shuffle) = self.any_opcode(|effect| {
            if let Effect::Shuffle(shuffle) = effect {
                Some(shuffle)
            } else {
                None
            }
        })?;
        let height = self.stack.len();
        let mut taken = Vec::new();
        for &size in shuffle.groups.iter().rev() {
            let end = taken.len() + size;
            while taken.len() < end {
                let value = Some(world::any_value(self.u)?)
                    .filter(|value| taken.len() + value.slots() <= end)
                    .unwrap_or(INT);
                self.expression(value)?;
                taken.extend(&[Some(value), None][..value.slots()]);
            }
        }
        self.op(opcode, self.stack.len() - height, None);
        self.push(shuffle.result.iter().filter_map(|&place| taken[place]));
        while self.stack.len() > height {
            self.declare()?;
        }
        Ok(())
    }

    /// A use of a member that only some receivers allow.
    fn guarded_member(&mut self) -> Result<()> {
        if self.is_before_super() {
            self.load(0)?;
            self.expression(OBJECT)?;
            let index =
                self.class
                    .pool
                    .field(world::SUBJECT, world::OWN_FIELD.0, world::OWN_FIELD.1);
            self.emit(op::PUTFIELD, Operand::Constant(index), 2, None);
            return Ok(());
        }
        let holder = *self.u.choose(&[world::BASE, world::PARENT])?;
        let (field, method) = (world::PROTECTED_FIELD, world::PROTECTED_METHOD);
        let (own, array) = (
            Value::Reference(world::SUBJECT),
            Value::Reference(self.u.choose(&world::ARRAYS)?),
        );
        let pool = &mut self.class.pool;
        let (opcode, index, operands, result): (_, _, &[_], _) = match self.u.int_in_range(0..=3)? {
            0 => (
                op::GETFIELD,
                pool.field(holder, field.0, field.1),
                &[own],
                Some(OBJECT),
            ),
            1 => (
                op::PUTFIELD,
                pool.field(holder, field.0, field.1),
                &[own, OBJECT],
                None,
            ),
            2 => (
                op::INVOKEVIRTUAL,
                pool.method(holder, method.0, method.1),
                &[own],
                None,
            ),
            _ => (
                op::INVOKEVIRTUAL,
                pool.method(world::OBJECT, "clone", "()Ljava/lang/Object;"),
                &[array],
                Some(OBJECT),
            ),
        };
        self.expressions(operands)?;
        self.emit(opcode, Operand::Constant(index), operands.len(), result);
        if result.is_some() {
            self.op(op::POP, 1, None);
        }
        Ok(())
    }

    /// Ends the current path, by a return, a throw or a jump out of an enclosing statement.
    fn leave(&mut self) -> Result<()> {
        if let Some(&(exit, height)) = self.exits.last()
            && height == self.stack.len()
            && self.one_in(2)?
        {
            return self.jump(exit);
        }
        self.digest_locals(0)?;
        let throws = self.is_before_super() || self.one_in(5)?;
        let (opcode, operand) = match self.result {
            _ if throws => (op::ATHROW, Some(Value::Reference(world::THROWABLE))),
            Some(result) => (op::IRETURN + result.family_place(), Some(result)),
            None => (op::RETURN, None),
        };
        self.expressions(operand.as_slice())?;
        self.op(opcode, operand.as_slice().len(), None);
        Ok(())
    }

    fn choice(&mut self) -> Result<()> {
        let (otherwise, end) = (self.new_label(), self.new_label());
        self.branch(otherwise)?;
        self.block()?;
        match self.u.int_in_range(0..=2)? {
            0 => self.land(otherwise),
            1 => self.leave().and_then(|()| self.land(otherwise)),
            _ => {
                self.jump(end)?;
                self.land(otherwise)?;
                self.block()?;
                self.land(end)
            }
        }
    }

    /// A loop, with its test at the bottom and perhaps entered there.
    fn repetition(&mut self) -> Result<()> {
        let (top, test) = (self.new_label(), self.new_label());
        if self.one_in(2)? {
            self.jump(test)?;
        }
        self.land(top)?;
        self.burn_fuel();
        self.exits
            .push((*self.u.choose(&[top, test])?, self.stack.len()));
        self.block()?;
        self.exits.pop();
        self.land(test)?;
        self.branch(top)
    }

    fn switch(&mut self) -> Result<()> {
        let is_table = self.one_in(2)?;
        let (first, step) = (
            *self.u.choose(&[0, -1, i32::MIN, i32::MAX - 9])?,
            if is_table { 1 } else { 3 },
        );
        let count = self.u.int_in_range(is_table.into()..=3)?;
        let cases: Vec<_> = (0..count)
            .map(|case| (first + step * case, self.new_label()))
            .collect();
        let end = self.new_label();
        self.expression(INT)?;
        let opcode = if is_table {
            op::TABLESWITCH
        } else {
            op::LOOKUPSWITCH
        };
        self.emit(opcode, Operand::switch(end, cases.clone()), 1, None);
        for (_, label) in cases {
            self.land(label)?;
            self.block()?;
            if self.one_in(2)? {
                self.jump(end)?;
            }
        }
        self.land(end)
    }

    fn try_block(&mut self) -> Result<()> {
        let (start, after) = (self.here(), self.new_label());
        self.block()?;
        let end = self.here();
        self.jump(after)?;
        // A handler has lost the operands, so with any it cannot rejoin.
        let operands = std::mem::take(&mut self.stack);
        let exits = std::mem::take(&mut self.exits);
        for _ in 0..self.u.int_in_range(1..=2)? {
            let (target, caught) = (
                self.new_label(),
                world::any_subtype(self.u, world::THROWABLE)?,
            );
            let catch_type = if caught == world::THROWABLE && self.one_in(2)? {
                0
            } else {
                self.class.pool.class(caught)
            };
            self.code.handlers.push(Handler {
                start,
                end,
                target,
                catch_type,
            });
            self.push([Value::Reference(caught)]);
            self.land(target)?;
            let position = self.declare()?;
            self.block()?;
            self.locals.truncate(position);
            if operands.is_empty() {
                self.jump(after)?
            } else {
                self.leave()?
            }
        }
        (self.stack, self.exits) = (operands, exits);
        self.land(after)
    }

    /// In version 50 they make the type checker give up, after loads that depend on its order of methods. Only for a
    /// class that is not run can the comparison allow for that.
    fn has_subroutines(&self) -> bool {
        self.major() < 50 || self.major() == 50 && !self.is_run()
    }

    fn may_call_subroutine(&self) -> bool {
        self.stack.is_empty()
            && !self
                .locals
                .iter()
                .any(|local| matches!(local, Value::Uninitialized(_)))
    }

    /// A call of the subroutine that is open, or a new one with its callers.
    fn subroutine(&mut self) -> Result<()> {
        if self.subroutine.is_some() && !self.one_in(3)? {
            return self.call_subroutine();
        }
        let (entry, end) = (self.new_label(), self.new_label());
        let outer = self.subroutine.replace((entry, 0));
        self.block()?;
        self.call_subroutine()?;
        self.block()?;
        self.jump(end)?;

        // Its own variables lie beyond those of all its callers.
        let (scope, reserved) = (
            self.locals.len(),
            self.subroutine.take().map_or(0, |(_, used)| used),
        );
        self.locals.extend(std::iter::repeat_n(
            Value::Top,
            reserved - slots(&self.locals),
        ));
        let exits = std::mem::take(&mut self.exits);
        self.push([Value::Top]);
        self.land(entry)?;
        let address = self.declare()?;
        self.block()?;
        self.with_local(op::RET, address)?;
        self.locals.truncate(scope);
        (self.subroutine, self.exits) = (outer, exits);
        self.land(end)
    }

    fn call_subroutine(&mut self) -> Result<()> {
        let opcode = if self.one_in(6)? { op::JSR_W } else { op::JSR };
        if let Some((entry, used)) = self.subroutine {
            self.subroutine = Some((entry, used.max(slots(&self.locals))));
            self.emit(opcode, Operand::Branch(entry), 0, None);
        }
        Ok(())
    }
}
