//! A method as the VM runs it.

use std::cell::{Cell, OnceCell};
use std::ops::Deref;
use std::ptr::NonNull;

use super::KEY_FIELD;
use crate::classfile;
use crate::link::{Declared, LoaderKind, Member};
use crate::names::{Access, descriptor};
use crate::vm::code::{Code, Op, stub};
use crate::vm::natives::NativeFn;
use crate::vm::{Klass, Obj, Ref, Vm};

/// A handle on a method, valid as long as its [`Klass`].
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Method(NonNull<MethodData>);

pub struct MethodData {
    /// Where a call starts: at a stub, until the method is translated or bound.
    pub(in crate::vm) entry: Cell<*const Op>,
    pub klass: Klass,
    pub index: usize,
    pub access: Access,
    /// The slots that the arguments take, the receiver included.
    pub argument_slots: usize,
    pub(in crate::vm) code: OnceCell<Code>,
    pub(in crate::vm) native: Cell<Option<NativeFn>>,
    marks: OnceCell<Marks>,
}

/// The annotations by which the JDK's own methods speak to the VM.
#[derive(Clone, Copy, Default)]
struct Marks {
    is_hidden: bool,
    is_caller_sensitive: bool,
    is_lambda_form: bool,
}

impl MethodData {
    pub(super) fn new(klass: Klass, index: usize) -> Self {
        let Member {
            name,
            descriptor,
            access,
        } = klass.methods().at(index);
        let parameter_slots: usize = descriptor::parameters(descriptor)
            .map(descriptor::slots)
            .sum();
        let is_invoke_basic =
            name == b"invokeBasic" && klass.is_boot_class("java/lang/invoke/MethodHandle");
        Self {
            entry: Cell::new(if is_invoke_basic {
                &stub::INVOKE_BASIC
            } else {
                &stub::PREPARE
            }),
            klass,
            index,
            access,
            argument_slots: parameter_slots + usize::from(!access.is_static()),
            code: OnceCell::new(),
            native: Cell::new(None),
            marks: OnceCell::new(),
        }
    }

    pub fn name(&self) -> &[u8] {
        self.klass.file.utf8(self.definition().name)
    }

    pub fn descriptor(&self) -> &[u8] {
        self.klass.file.utf8(self.definition().descriptor)
    }

    /// The method as its class file has it.
    pub fn definition(&self) -> &classfile::Member {
        &self.klass.file.methods[self.index]
    }

    pub fn declared(&self) -> Declared<'_, Vm> {
        self.klass.method_at(self.index)
    }

    /// Whether no subclass can override it.
    pub fn is_final(&self) -> bool {
        self.access.is_final() || self.access.is_private() || self.klass.access().is_final()
    }

    /// JVMS 2.9.3.
    pub fn is_signature_polymorphic(&self) -> bool {
        self.access.is_native()
            && self.declared().member.is_signature_polymorphic()
            && [
                "java/lang/invoke/MethodHandle",
                "java/lang/invoke/VarHandle",
            ]
            .iter()
            .any(|name| self.klass.is_boot_class(name))
    }

    /// Whether its code runs with the monitor of its receiver or its class.
    pub fn holds_monitor(&self) -> bool {
        self.access.is_synchronized() && !self.access.is_native() && self.name() != b"<clinit>"
    }

    /// The slots of the arguments that are references.
    pub fn reference_arguments(&self) -> impl Iterator<Item = usize> {
        let receiver = (!self.access.is_static()).then_some(&b"L;"[..]);
        let slots = receiver
            .into_iter()
            .chain(descriptor::parameters(self.descriptor()))
            .scan(0, |next, parameter| {
                let slot = *next;
                *next += descriptor::slots(parameter);
                Some((slot, parameter))
            });
        slots
            .filter(|(_, parameter)| parameter.len() > 1)
            .map(|(slot, _)| slot)
    }

    /// Whether stack traces leave it out.
    pub fn is_hidden(&self) -> bool {
        self.klass.is_hidden() || self.marks().is_hidden
    }

    pub fn is_caller_sensitive(&self) -> bool {
        self.marks().is_caller_sensitive
    }

    /// Whether it only passes on a call of reflection or of a method handle, and so is nobody's caller.
    pub fn is_plumbing(&self) -> bool {
        self.marks().is_lambda_form
            || (self.name() == b"invoke" && self.klass.is_boot_class("java/lang/reflect/Method"))
            || self
                .klass
                .extends("jdk/internal/reflect/MethodAccessorImpl")
    }

    fn marks(&self) -> Marks {
        *self.marks.get_or_init(|| {
            let file = &self.klass.file;
            let is_privileged = matches!(
                self.klass.loader().kind(),
                LoaderKind::Boot | LoaderKind::Platform
            );
            let annotations =
                file.attribute(self.definition().attributes, "RuntimeVisibleAnnotations");
            let mut marks = Marks::default();
            for type_index in
                annotation_types(annotations.filter(|_| is_privileged).unwrap_or_default())
            {
                match file.utf8(type_index) {
                    b"Ljdk/internal/vm/annotation/Hidden;" => marks.is_hidden = true,
                    b"Ljdk/internal/reflect/CallerSensitive;" => marks.is_caller_sensitive = true,
                    b"Ljava/lang/invoke/LambdaForm$Compiled;" => marks.is_lambda_form = true,
                    _ => {}
                }
            }
            marks
        })
    }
}

/// The pool indices of the types of the annotations in an attribute (JVMS 4.7.16).
fn annotation_types(body: &[u8]) -> impl Iterator<Item = u16> {
    fn short(rest: &mut &[u8]) -> Option<u16> {
        Some(u16::from_be_bytes(*rest.split_off(..2)?.first_chunk()?))
    }
    fn annotation(rest: &mut &[u8]) -> Option<u16> {
        let type_index = short(rest)?;
        (0..short(rest)?).try_for_each(|_| short(rest).and_then(|_| skip_value(rest)))?;
        Some(type_index)
    }
    fn skip_value(rest: &mut &[u8]) -> Option<()> {
        match rest.split_off_first()? {
            b'@' => annotation(rest).map(drop),
            b'[' => (0..short(rest)?).try_for_each(|_| skip_value(rest)),
            b'e' => rest.split_off(..4).map(drop),
            _ => short(rest).map(drop),
        }
    }
    let mut rest = body.get(2..).unwrap_or_default();
    std::iter::from_fn(move || annotation(&mut rest))
}

impl From<&MethodData> for Method {
    fn from(data: &MethodData) -> Self {
        Self(data.into())
    }
}

impl From<Declared<'_, Vm>> for Method {
    fn from(declared: Declared<'_, Vm>) -> Self {
        Klass::of(declared.class).method(declared.index)
    }
}

impl Deref for Method {
    type Target = MethodData;

    #[inline(always)]
    fn deref(&self) -> &MethodData {
        // SAFETY: the class boxes its methods and never drops one, and a handle is used only while the class lives.
        unsafe { self.0.as_ref() }
    }
}

impl Method {
    #[inline(always)]
    pub fn to_bits(self) -> u64 {
        self.0.as_ptr().expose_provenance() as u64
    }

    /// # Safety
    /// `bits` came from [`Method::to_bits`], and that method's class is still reachable.
    #[inline(always)]
    pub unsafe fn from_bits(bits: u64) -> Self {
        // SAFETY: a handle's address is not null.
        Self(unsafe {
            NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(bits as usize))
        })
    }

    /// The method that a resolved `MemberName` stands for.
    #[inline(always)]
    pub fn of_member_name(member: Obj) -> Option<Self> {
        member.get::<Ref>(KEY_FIELD).map(Self::of_resolved_name)
    }

    /// The method that a `ResolvedMethodName` stands for.
    #[inline(always)]
    pub fn of_resolved_name(resolved: Obj) -> Self {
        // SAFETY: only the VM fills such an object, which holds the method's class too.
        unsafe { Self::from_bits(resolved.get(KEY_FIELD)) }
    }
}
