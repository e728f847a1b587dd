//! The first run of an instruction that names a pool entry: resolving it, and rewriting its operation.

use std::cell::Cell;

use crate::bytecode::op;
use crate::classfile::MemberRef;
use crate::link::{self, Call, FieldUse, Reference};
use crate::vm::code::{Kind, Op};
use crate::vm::{Klass, Method, Obj, Throws, Vm, Word};

/// An operation that was rewritten to use a class which the current thread is still initialising. It is put back
/// if that fails, and before any other thread runs, since that thread would have to wait.
pub struct Provisional {
    method: Method,
    index: usize,
    original: Op,
    needs: Klass,
}

impl Provisional {
    fn revert(&self) {
        self.method
            .code
            .get()
            .into_iter()
            .for_each(|code| code.ops[self.index].set(self.original));
    }
}

/// What the interpreter does after [`Vm::quicken`].
pub enum Next {
    /// The operation has been rewritten.
    Retry,
    /// The instruction has been carried out, with this result if it has one.
    Done(Option<Word>),
}

/// The operations for a type: `getfield`, `putfield`, `getstatic` and `putstatic`.
fn field_kinds(letter: u8) -> [Kind; 4] {
    use Kind::*;
    match letter {
        b'Z' => [GetI8, PutBoolean, GetStaticI8, PutStaticBoolean],
        b'B' => [GetI8, Put8, GetStaticI8, PutStatic8],
        b'S' => [GetI16, Put16, GetStaticI16, PutStatic16],
        b'C' => [GetU16, Put16, GetStaticU16, PutStatic16],
        b'I' | b'F' => [Get32, Put32, GetStatic32, PutStatic32],
        _ => [Get64, Put64, GetStatic64, PutStatic64],
    }
}

/// An operation that is being resolved.
struct Site<'a> {
    method: Method,
    index: usize,
    cell: &'a Cell<Op>,
    op: Op,
    opcode: u8,
    operand: u16,
}

fn reference<'a>(
    accessor: &'a Klass,
    named: &'a Klass,
    member: MemberRef<'a>,
) -> Reference<'a, 'a, Vm> {
    let MemberRef {
        name,
        descriptor,
        is_interface,
        ..
    } = member;
    Reference {
        accessor: Some(&accessor.class),
        class: &named.class,
        name,
        descriptor,
        is_interface,
    }
}

impl Vm {
    /// Resolves the operation at `pc` of `method`. `a` and `b` are the values of its registers.
    ///
    /// # Safety
    /// They hold what the instruction expects.
    #[cold]
    pub(super) unsafe fn quicken(
        &self,
        method: Method,
        pc: *const Op,
        a: Word,
        b: Word,
    ) -> Throws<Next> {
        let code = method
            .code
            .get()
            .expect("a method that is running has code");
        let index = code.index_of(pc).expect("a frame's place is in its method");
        let (cell, klass) = (&code.ops[index], method.klass);
        let op = cell.get();
        let site = Site {
            method,
            index,
            cell,
            op,
            opcode: op.x as u8,
            operand: (op.x >> 16) as u16,
        };
        if let Some(&(kind, x)) = klass.rewrites.borrow().get(&site.key()) {
            return Ok(site.rewrite_for_good(op.with(kind, x)));
        }
        let with_class = |kind, class: Klass| op.with(kind, class.to_bits());
        let quick = match site.opcode {
            // SAFETY: the caller's promise.
            op::GETSTATIC..=op::PUTFIELD => return unsafe { self.quicken_field(&site, a) },
            op::INVOKESTATIC => return self.quicken_call(&site, None),
            op::INVOKEVIRTUAL..=op::INVOKEINTERFACE => {
                // SAFETY: the first argument is the receiver.
                return self.quicken_call(&site, unsafe { b.object() });
            }
            op::INVOKEDYNAMIC => {
                let adapter = self.link_call_site(method, code.offset_of(index), site.operand)?;
                return Ok(site.rewrite(op.with(Kind::InvokeDynamic, klass.attach(adapter))));
            }
            op::NEW => {
                let class = self.class_at(klass, site.operand)?;
                link::check_instantiable(self, &class)?;
                self.initialise(class)?;
                return Ok(self.rewrite_once_initialised(
                    &site,
                    with_class(Kind::New, class),
                    class,
                ));
            }
            op::NEWARRAY => with_class(
                Kind::NewArray,
                self.primitive_array(b"ZCFDBSIJ"[usize::from(site.operand - 4) % 8])?,
            ),
            op::ANEWARRAY => with_class(
                Kind::NewArray,
                self.array_of(self.class_at(klass, site.operand)?)?,
            ),
            op::MULTIANEWARRAY => with_class(Kind::NewArrays, self.class_at(klass, site.operand)?),
            // Testing null resolves nothing.
            op::CHECKCAST if b == Word::NULL => return Ok(Next::Done(None)),
            op::INSTANCEOF if b == Word::NULL => return Ok(Next::Done(Some(false.into()))),
            op::CHECKCAST => with_class(Kind::CheckCast, self.class_at(klass, site.operand)?),
            op::INSTANCEOF => with_class(Kind::InstanceOf, self.class_at(klass, site.operand)?),
            _ => op.with(
                Kind::Const,
                self.constant_at(klass, site.operand)?.0.word().0,
            ),
        };
        Ok(site.rewrite_all(quick))
    }

    /// # Safety
    /// For a `putstatic`, `value` has the field's type.
    unsafe fn quicken_field(&self, site: &Site<'_>, value: Word) -> Throws<Next> {
        let klass = site.method.klass;
        let (named, member) = self.member_at(&klass, site.operand)?;
        let usage = FieldUse::Instruction {
            opcode: site.opcode,
            method: site.method.name(),
        };
        let initialise = |holder: &_| self.initialise(Klass::of(holder));
        let field = link::resolve_field_for_use(
            self,
            &reference(&klass, &named, member),
            usage,
            initialise,
        )?;
        let holder = Klass::of(field.class);
        let (offset, letter) = (holder.offsets[field.index], member.descriptor[0]);
        let [get_field, put_field, get_static, put_static] = field_kinds(letter);
        let kind = match site.opcode {
            op::GETFIELD => return Ok(site.rewrite_all(site.op.with(get_field, offset.into()))),
            op::PUTFIELD => return Ok(site.rewrite(site.op.with(put_field, offset.into()))),
            op::GETSTATIC => get_static,
            _ => put_static,
        };
        if let Some(observer) = &self.observer
            && !holder.is_initialised.get()
            && observer.watches_statics(holder)
            && let Some(place) = holder.static_place(field.index)
        {
            observer.early_static_access(self, holder, field.index, kind == put_static);
            if kind == get_static {
                return Ok(Next::Done(Some(place.read().word())));
            }
            // SAFETY: the caller's promise.
            place.write(unsafe { value.typed(letter) });
            return Ok(Next::Done(None));
        }
        let address = holder.mirror().address() as u64 + u64::from(offset);
        Ok(self.rewrite_once_initialised(site, site.op.with(kind, address), holder))
    }

    fn quicken_call(&self, site: &Site<'_>, receiver: Option<Obj>) -> Throws<Next> {
        let (klass, op) = (site.method.klass, site.op);
        let call = Call::of_opcode(site.opcode).unwrap_or(Call::Static);
        let (named, member) = self.member_at(&klass, site.operand)?;
        let resolved = link::resolve_call(self, &reference(&klass, &named, member), call)?;
        let method = Method::from(resolved);
        if method.is_signature_polymorphic() {
            return Ok(site.rewrite_all(self.polymorphic_call(site, method, member.descriptor)?));
        }
        if let (Call::Virtual | Call::Interface, Some(receiver)) = (call, receiver)
            && (!method.is_final() || call == Call::Interface)
        {
            self.select_first(call, named, method, receiver.klass())?;
        }
        Ok(site.rewrite_all(match call {
            // IEEE 754 fixes the result, which from JDK 21 on the library works out bit by bit.
            Call::Static
                if member.name == b"sqrt" && method.klass.is_boot_class("java/lang/StrictMath") =>
            {
                op.with(Kind::DSqrt, 0)
            }
            Call::Static => {
                self.initialise(method.klass)?;
                let quick = op.with(Kind::InvokeStatic, method.to_bits());
                return Ok(self.rewrite_once_initialised(site, quick, method.klass));
            }
            Call::Special => {
                match Method::from(link::select_special(self, &klass, &named, resolved)?) {
                    // The verifier takes any object for an interface, so the receiver is checked at each call.
                    selected if klass.is_interface() && member.name != b"<init>" => {
                        op.with(Kind::InvokeInterface, klass.attach((call, klass, selected)))
                    }
                    selected => direct_call(op, selected),
                }
            }
            Call::Virtual if method.is_final() && !method.access.is_abstract() => {
                direct_call(op, method)
            }
            Call::Virtual => op.with(Kind::InvokeVirtual, method.to_bits()),
            Call::Interface => op.with(Kind::InvokeInterface, klass.attach((call, named, method))),
        }))
    }

    /// JVMS 2.9.3. The JDK builds the public methods out of the others.
    fn polymorphic_call(&self, site: &Site<'_>, method: Method, descriptor: &[u8]) -> Throws<Op> {
        let (klass, op) = (site.method.klass, site.op);
        Ok(match method.name() {
            b"invokeBasic" => op.with(Kind::InvokeDirect, method.to_bits()),
            b"linkToStatic" | b"linkToSpecial" => op.with(Kind::LinkToDirect, 0),
            b"linkToVirtual" => op.with(Kind::LinkToVirtual, 0),
            b"linkToInterface" => op.with(Kind::LinkToInterface, 0),
            b"linkToNative" => return Err(self.unsupported("calls to foreign functions")),
            _ => op.with(
                Kind::InvokeHandle,
                klass.attach(self.link_polymorphic(klass, method, descriptor)?),
            ),
        })
    }

    fn rewrite_once_initialised(&self, site: &Site<'_>, quick: Op, needs: Klass) -> Next {
        // Whether a final field may be written depends on the method.
        if needs.is_initialised.get() && site.opcode != op::PUTSTATIC {
            return site.rewrite_all(quick);
        }
        // Only the initialising thread ever runs the initialiser itself.
        if !needs.is_initialised.get()
            && (site.method.klass != needs || site.method.name() != b"<clinit>")
        {
            let (method, index, original) = (site.method, site.index, site.op);
            self.provisional.borrow_mut().push(Provisional {
                method,
                index,
                original,
                needs,
            });
        }
        site.rewrite(quick)
    }

    /// `klass`'s initialisation has ended, one way or the other.
    pub(in crate::vm) fn settle_provisional(&self, klass: Klass) {
        let mut provisional = self.provisional.borrow_mut();
        for rewrite in provisional.extract_if(.., |rewrite| rewrite.needs == klass) {
            if !klass.is_initialised.get() {
                rewrite.revert();
            }
        }
    }

    /// Called before another thread runs, and before classes are unloaded.
    pub(in crate::vm) fn revert_provisional(&self) {
        self.provisional
            .borrow_mut()
            .drain(..)
            .for_each(|rewrite| rewrite.revert());
    }
}

impl Site<'_> {
    /// The same for each instruction of the class with this opcode and operand.
    fn key(&self) -> u32 {
        self.op.x as u32
    }

    /// Rewrites this operation, and the like of it in the whole class as each is reached.
    fn rewrite_all(&self, quick: Op) -> Next {
        self.method
            .klass
            .rewrites
            .borrow_mut()
            .insert(self.key(), (quick.kind, quick.x));
        self.rewrite_for_good(quick)
    }

    fn rewrite_for_good(&self, quick: Op) -> Next {
        // An earlier outcome may be provisional.
        if self.cell.get().kind == Kind::Resolve {
            self.cell.set(quick);
            self.method
                .code
                .get()
                .into_iter()
                .for_each(|code| code.join_up_to(self.index));
        }
        Next::Retry
    }

    /// A recursive call or another thread may have linked the site meanwhile, and the first outcome stands.
    fn rewrite(&self, quick: Op) -> Next {
        if self.cell.get().kind == Kind::Resolve {
            self.cell.set(quick);
        }
        Next::Retry
    }
}

/// A call whose target does not depend on the receiver. Every constructor ends in one of `Object`'s, and many others
/// only return or read a field.
fn direct_call(op: Op, method: Method) -> Op {
    let instructions = match method.definition().code {
        Some(code) if !method.holds_monitor() => method.klass.file.slice(code.instructions),
        _ => &[],
    };
    let inlined = match *instructions {
        [op::RETURN] if method.is_object_constructor() => Some(op.with(Kind::Constructed, 0)),
        [op::RETURN] => Some(op.with(Kind::NullCheck, 0)),
        [
            op::ALOAD_0,
            op::GETFIELD,
            high,
            low,
            op::IRETURN..=op::ARETURN,
        ] => read_own_field(op, method, u16::from_be_bytes([high, low])),
        _ => None,
    };
    inlined.unwrap_or(op.with(Kind::InvokeDirect, method.to_bits()))
}

/// What a getter does, if resolving its field can neither fail nor load a class, and returning it narrows nothing.
fn read_own_field(op: Op, getter: Method, index: u16) -> Option<Op> {
    let klass = getter.klass;
    let member = klass.file.pool().member(index)?;
    let field = klass.declared_field(member.name, member.descriptor)?;
    if member.class_index != klass.file.this_class
        || field.member.access.is_static()
        || getter.descriptor().strip_prefix(b"()") != Some(member.descriptor)
    {
        return None;
    }
    let [get_field, ..] = field_kinds(member.descriptor[0]);
    Some(op.with(get_field, klass.offsets[field.index].into()))
}
