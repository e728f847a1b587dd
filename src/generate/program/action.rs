//! The code of one method: a straight line of actions, each of which leaves the operand stack empty.
//!
//! The JVM verifies methods in no fixed order, so this code never gives the verifier a reason to refuse it.

use arbitrary::{Result, Unstructured};

use super::log::LOG;
use super::world::{
    FIELDS, FIRST_WITH_DEFAULTS, FIRST_WITH_HANDLES, SHARED, Signature, World, odds,
};
use crate::bytecode::op;
use crate::classfile::Constant;
use crate::classfile::model::{
    Class, Code, Frame, Handler, Item, Label, Operand, Type as FrameType,
};
use crate::names::Access;

/// The methods in which a type acts with its own rights. Only drivers call them.
pub const STATIC_SCRIPT: &str = "staticScript";
pub const INSTANCE_SCRIPT: &str = "script";

const ABSENT: &str = "p/Absent";
pub(super) const STRING: &str = "Ljava/lang/String;";

/// The instructions that a method handle can stand for, in the order of their kinds from 1 on (JVMS 5.4.3.5).
const HANDLE_KINDS: [u8; 9] = [
    op::GETFIELD,
    op::GETSTATIC,
    op::PUTFIELD,
    op::PUTSTATIC,
    op::INVOKEVIRTUAL,
    op::INVOKESTATIC,
    op::INVOKESPECIAL,
    op::NEW,
    op::INVOKEINTERFACE,
];

pub struct Writer<'a> {
    world: &'a World,
    pub(super) class: &'a mut Class,
    /// The type whose method this is, unless it is a driver's.
    pub(super) owner: Option<usize>,
    has_this: bool,
    visible: Vec<usize>,
    pub(super) code: Code,
}

/// A symbolic reference, with the flags of the member that it aims at.
#[derive(Clone, Copy)]
pub(super) struct Target {
    pub holder: usize,
    pub access: Access,
    pub signature: Signature,
}

impl<'a> Writer<'a> {
    pub fn new(
        world: &'a World,
        class: &'a mut Class,
        loader: usize,
        owner: Option<usize>,
        has_this: bool,
    ) -> Self {
        Self {
            world,
            class,
            owner,
            has_this,
            visible: world.visible_from(loader),
            code: Code::new(5, 2, Vec::new()),
        }
    }

    pub fn finish(mut self, last_opcode: u8) -> Code {
        self.op(last_opcode);
        self.code
    }

    pub fn op(&mut self, opcode: u8) {
        self.code.items.push(Item::op(opcode));
    }

    pub(super) fn with_constant(&mut self, opcode: u8, index: u16) {
        let operand = match opcode {
            // The count is that of the receiver and of one reference, if the method takes one.
            op::INVOKEINTERFACE => {
                let takes_one = self
                    .class
                    .pool
                    .view()
                    .member(index)
                    .is_some_and(|member| member.descriptor[1] != b')');
                Operand::Call(index, [1 + u8::from(takes_one), 0])
            }
            _ => Operand::Constant(index),
        };
        self.code.items.push(Item::with(opcode, operand));
    }

    fn with_class(&mut self, opcode: u8, class: &str) {
        let index = self.class.pool.class(class);
        self.with_constant(opcode, index);
    }

    pub fn call(&mut self, opcode: u8, class: &str, (name, descriptor): (&str, &str)) {
        let index = self.class.pool.method(class, name, descriptor);
        self.with_constant(opcode, index);
    }

    pub(super) fn push_text(&mut self, text: &str) {
        let index = self.class.pool.string(text);
        self.with_constant(op::LDC, index);
    }

    pub fn note(&mut self, text: &str) {
        self.push_text(text);
        self.note_value(STRING);
    }

    pub(super) fn note_value(&mut self, descriptor: &str) {
        match descriptor {
            "I" | STRING | "Ljava/lang/Throwable;" => {
                self.call(op::INVOKESTATIC, LOG, ("note", &format!("({descriptor})V")))
            }
            "V" => {}
            _ => self.op(op::POP),
        }
    }

    fn push_value(&mut self, u: &mut Unstructured<'_>, descriptor: &str) -> Result<()> {
        let number = u.int_in_range(1..=99)?;
        match descriptor {
            "I" => self
                .code
                .items
                .push(Item::with(op::BIPUSH, Operand::Number(number))),
            STRING => self.push_text(&format!("text {number}")),
            _ => self.op(op::ACONST_NULL),
        }
        Ok(())
    }

    pub fn assign_static(
        &mut self,
        u: &mut Unstructured<'_>,
        class: &str,
        (name, descriptor): Signature,
    ) -> Result<()> {
        self.push_value(u, descriptor)?;
        let index = self.class.pool.field(class, name, descriptor);
        self.with_constant(op::PUTSTATIC, index);
        Ok(())
    }

    pub fn create(&mut self, class: &str) {
        self.with_class(op::NEW, class);
        self.op(op::DUP);
        self.call(op::INVOKESPECIAL, class, ("<init>", "()V"));
    }

    /// An action whose failure is noted, after which the method goes on.
    pub fn guarded_action(&mut self, u: &mut Unstructured<'_>) -> Result<()> {
        let first = self.code.unused_label().0;
        let [start, end, target, after] = [0, 1, 2, 3].map(|step| Label(first + step));
        self.code.items.push(Item::Label(start));
        self.action(u)?;
        let caught = Frame::SameLocals(FrameType::Object(
            self.class.pool.class("java/lang/Throwable"),
        ));
        let leave = Item::with(op::GOTO, Operand::Branch(after));
        self.code.items.extend([
            Item::Label(end),
            leave,
            Item::Label(target),
            Item::Frame(caught),
        ]);
        self.note_value("Ljava/lang/Throwable;");
        self.code
            .items
            .extend([Item::Label(after), Item::Frame(Frame::Same)]);
        self.code.handlers.push(Handler {
            start,
            end,
            target,
            catch_type: 0,
        });
        Ok(())
    }

    pub fn action(&mut self, u: &mut Unstructured<'_>) -> Result<()> {
        if let Some(theme) = self.world.style.theme
            && odds(u, if self.owner.is_none() { 7 } else { 3 })?
        {
            return self.themed_action(u, theme);
        }
        match u.int_in_range(0..=15)? {
            0..=3 if self.owner.is_none() => self.call_script(u),
            0..=7 if self.has_this => self.call_special(u),
            13 => self.mention_class(u),
            14 => {
                // Only a loader that has its own, and has loaded it, can break a constraint.
                self.with_class(op::LDC, SHARED);
                self.op(op::POP);
                Ok(())
            }
            15 if self.class.version.major >= FIRST_WITH_HANDLES && odds(u, 4)? => {
                self.use_handle(u)
            }
            _ if odds(u, self.world.style.field_access)? => self.use_field(u),
            _ => self.call_method(u),
        }
    }

    pub(super) fn name(&self, position: usize) -> &'a str {
        &self.world.types[position].name
    }

    fn is_interface(&self, position: usize) -> bool {
        self.world.types[position].access.is_interface()
    }

    pub(super) fn is_wrong(&self, u: &mut Unstructured<'_>) -> Result<bool> {
        odds(u, self.world.style.wrong_reference)
    }

    /// Whether this class may call an interface's own static and default methods.
    fn knows_default_methods(&self) -> bool {
        self.class.version.major >= FIRST_WITH_DEFAULTS
    }

    pub(super) fn any_class(&self, u: &mut Unstructured<'_>) -> Result<&'a str> {
        if self.is_wrong(u)? {
            return Ok(ABSENT);
        }
        Ok(self.name(self.choose_type(u, |_| true)?))
    }

    /// A visible type that suits, if there is one and the reference is not to be wrong.
    fn choose_type(
        &self,
        u: &mut Unstructured<'_>,
        suits: impl Fn(usize) -> bool,
    ) -> Result<usize> {
        let suitable: Vec<_> = self
            .visible
            .iter()
            .copied()
            .filter(|&position| suits(position))
            .collect();
        if suitable.is_empty() || self.is_wrong(u)? {
            return u.choose_index(self.world.types.len());
        }
        u.choose(&suitable).copied()
    }

    /// A member that `holder` declares or inherits, if it has any and the reference is not to be wrong.
    fn choose_member(
        &self,
        u: &mut Unstructured<'_>,
        holder: usize,
        is_field: bool,
    ) -> Result<Target> {
        let above = (0..=holder)
            .filter(|&above| self.world.is_subtype(holder, above))
            .map(|at| &self.world.types[at]);
        let members: Vec<_> = above
            .flat_map(|above| {
                if is_field {
                    &above.fields
                } else {
                    &above.methods
                }
            })
            .collect();
        let (access, signature) = if members.is_empty() || self.is_wrong(u)? {
            (
                Access(*u.choose(&[0, Access::STATIC])?),
                *u.choose(if is_field { FIELDS } else { self.world.methods })?,
            )
        } else {
            **u.choose(&members)?
        };
        Ok(Target {
            holder,
            access,
            signature,
        })
    }

    pub(super) fn choose_target(&self, u: &mut Unstructured<'_>, is_field: bool) -> Result<Target> {
        let holder = self.choose_type(u, |_| true)?;
        self.choose_member(u, holder, is_field)
    }

    /// Pushes an instance that the verifier takes for a `holder`, which for an interface it need not be.
    fn push_receiver(&mut self, u: &mut Unstructured<'_>, holder: usize) -> Result<()> {
        // The verifier lets a class reach a superclass's protected member only through its own kind (JVMS 4.10.1.8).
        let is_below =
            |&owner: &usize| !self.is_interface(holder) && self.world.is_subtype(owner, holder);
        let seen_as = self.owner.filter(is_below).unwrap_or(holder);
        let is_concrete = |position: usize| !self.world.types[position].access.is_abstract();
        let class = self.choose_type(u, |class| {
            is_concrete(class) && self.world.is_subtype(class, seen_as)
        })?;
        self.create(self.name(class));
        // Without the cast the verifier loads the interface, and may fail to. A driver has only one method to fail in.
        if !self.is_interface(seen_as) || self.owner.is_some() {
            self.with_class(op::CHECKCAST, self.name(seen_as));
        }
        Ok(())
    }

    fn field_opcode(u: &mut Unstructured<'_>, access: Access) -> Result<u8> {
        let [get, put] = if access.is_static() {
            [op::GETSTATIC, op::PUTSTATIC]
        } else {
            [op::GETFIELD, op::PUTFIELD]
        };
        Ok(if odds(u, 5)? { put } else { get })
    }

    fn use_field(&mut self, u: &mut Unstructured<'_>) -> Result<()> {
        let Target {
            holder,
            access,
            signature: (name, descriptor),
        } = self.choose_target(u, true)?;
        let opcode = Self::field_opcode(u, access)?;
        let is_write = matches!(opcode, op::PUTSTATIC | op::PUTFIELD);
        if !access.is_static() {
            self.push_receiver(u, holder)?;
        }
        if is_write {
            self.push_value(u, descriptor)?;
        }
        let index = self.class.pool.field(self.name(holder), name, descriptor);
        self.with_constant(opcode, index);
        self.note_value(if is_write { "V" } else { descriptor });
        Ok(())
    }

    /// The instruction that suits a target, and the constant for it. Now and then both mistake the holder's kind.
    fn method_reference(&mut self, u: &mut Unstructured<'_>, target: Target) -> Result<(u8, u16)> {
        let as_interface =
            self.is_interface(target.holder) ^ odds(u, self.world.style.wrong_reference / 2)?;
        let as_interface =
            as_interface && (!target.access.is_static() || self.knows_default_methods());
        let opcode = match (target.access.is_static(), as_interface) {
            (true, _) => op::INVOKESTATIC,
            (false, true) => op::INVOKEINTERFACE,
            (false, false) => op::INVOKEVIRTUAL,
        };
        Ok((opcode, self.method_constant(target, as_interface)))
    }

    fn method_constant(&mut self, target: Target, as_interface: bool) -> u16 {
        let (class, (name, descriptor)) = (self.name(target.holder), target.signature);
        if as_interface {
            self.class.pool.interface_method(class, name, descriptor)
        } else {
            self.class.pool.method(class, name, descriptor)
        }
    }

    /// The receiver, if any, is on the stack.
    fn invoke(&mut self, opcode: u8, index: u16, (_, descriptor): Signature) {
        if !descriptor.starts_with("()") {
            self.op(op::ACONST_NULL);
        }
        self.with_constant(opcode, index);
        self.note_value(descriptor.rsplit(')').next().unwrap_or_default());
    }

    fn call_method(&mut self, u: &mut Unstructured<'_>) -> Result<()> {
        let target = self.choose_target(u, false)?;
        self.call_target(u, target)
    }

    fn call_target(&mut self, u: &mut Unstructured<'_>, target: Target) -> Result<()> {
        let (opcode, index) = self.method_reference(u, target)?;
        if opcode != op::INVOKESTATIC {
            self.push_receiver(u, target.holder)?;
        }
        self.invoke(opcode, index, target.signature);
        Ok(())
    }

    fn call_script(&mut self, u: &mut Unstructured<'_>) -> Result<()> {
        let holder = self.choose_type(u, |position| self.world.has_scripts(position))?;
        let (flags, name) = *u.choose(&[(Access::STATIC, STATIC_SCRIPT), (0, INSTANCE_SCRIPT)])?;
        self.call_target(
            u,
            Target {
                holder,
                access: Access(flags),
                signature: (name, "()V"),
            },
        )
    }

    /// `invokespecial` may name this type, a direct superinterface or any superclass.
    fn call_special(&mut self, u: &mut Unstructured<'_>) -> Result<()> {
        let superclasses =
            std::iter::successors(self.owner, |&class| self.world.types[class].superclass);
        let interfaces = self
            .owner
            .iter()
            .filter(|_| self.knows_default_methods())
            .flat_map(|&owner| &self.world.types[owner].interfaces)
            .copied();
        let holder = *u.choose(&superclasses.chain(interfaces).collect::<Vec<_>>())?;
        let target = self.choose_member(u, holder, false)?;
        let index = self.method_constant(target, self.is_interface(holder));
        self.op(op::ALOAD_0);
        self.invoke(op::INVOKESPECIAL, index, target.signature);
        Ok(())
    }

    /// Uses a class without using a member, which may or may not initialise it.
    pub(super) fn mention_class(&mut self, u: &mut Unstructured<'_>) -> Result<()> {
        let class = self.any_class(u)?;
        match u.int_in_range(0..=7)? {
            0 => self.create(class),
            1 => self.with_class(op::LDC, class),
            2 => {
                self.op(op::ICONST_1);
                self.with_class(op::ANEWARRAY, class);
            }
            3 => {
                self.push_text("");
                self.with_class(op::INSTANCEOF, class);
            }
            6 => self.with_class(op::LDC, &format!("[[L{class};")),
            7 => {
                self.op(op::ACONST_NULL);
                self.with_class(op::CHECKCAST, &format!("[L{class};"));
            }
            4 if self.class.version.major >= FIRST_WITH_HANDLES => {
                let index = self
                    .class
                    .pool
                    .method_type(format!("(L{class};)L{SHARED};"));
                self.with_constant(op::LDC, index);
            }
            _ => {
                self.push_text(&class.replace('/', "."));
                self.call(
                    op::INVOKESTATIC,
                    "java/lang/Class",
                    ("forName", "(Ljava/lang/String;)Ljava/lang/Class;"),
                );
            }
        }
        self.op(op::POP);
        Ok(())
    }

    /// The index of a method handle, with the instruction that it stands for and its member's descriptor.
    pub(super) fn handle_constant(
        &mut self,
        u: &mut Unstructured<'_>,
    ) -> Result<(u16, u8, &'static str)> {
        let is_field = u.arbitrary()?;
        let target = self.choose_target(u, is_field)?;
        let (name, descriptor) = target.signature;
        let (opcode, reference) = match is_field {
            true => (
                Self::field_opcode(u, target.access)?,
                self.class
                    .pool
                    .field(self.name(target.holder), name, descriptor),
            ),
            false => self.method_reference(u, target)?,
        };
        let kind = 1 + HANDLE_KINDS
            .iter()
            .take_while(|&&other| other != opcode)
            .count() as u8;
        let handle = self
            .class
            .pool
            .add(Constant::MethodHandle { kind, reference });
        Ok((handle, opcode, descriptor))
    }

    /// Resolves a method handle, and invokes it if it needs no arguments.
    fn use_handle(&mut self, u: &mut Unstructured<'_>) -> Result<()> {
        let (handle, opcode, descriptor) = self.handle_constant(u)?;
        self.with_constant(op::LDC, handle);
        let result = match (opcode, descriptor) {
            (op::GETSTATIC, "I" | STRING) => descriptor,
            (op::INVOKESTATIC, "()V") => "V",
            _ => {
                self.op(op::POP);
                return Ok(());
            }
        };
        self.note("resolved");
        self.call(
            op::INVOKEVIRTUAL,
            "java/lang/invoke/MethodHandle",
            ("invokeExact", &format!("(){result}")),
        );
        self.note_value(result);
        Ok(())
    }
}
