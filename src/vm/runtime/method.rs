//! A method as the VM runs it.

use std::cell::{Cell, OnceCell};
use std::ops::Deref;
use std::ptr::NonNull;

use super::{KEY_FIELD, Key};
use crate::classfile;
use crate::link::{Declared, LoaderKind, Member};
use crate::names::{Access, descriptor};
use crate::vm::code::{Code, Op, stub};
use crate::vm::natives::NativeFn;
use crate::vm::{Klass, Obj, Ref, Throws, Vm};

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

    pub fn is_object_constructor(&self) -> bool {
        self.klass.superclass().is_none() && self.name() == b"<init>"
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
            let mut marks = Marks::default();
            if !matches!(
                self.klass.loader().kind(),
                LoaderKind::Boot | LoaderKind::Platform
            ) {
                return marks;
            }
            let annotations =
                file.attribute(self.definition().attributes, "RuntimeVisibleAnnotations");
            for type_index in annotation_types(annotations.unwrap_or_default()) {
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
        // For each annotation or array that is open: the values that it has left, and whether they have names.
        let mut open = vec![(short(rest)?, true)];
        while let Some((left, has_names)) = open.pop() {
            if left == 0 {
                continue;
            }
            open.push((left - 1, has_names));
            if has_names {
                short(rest)?;
            }
            match (rest.split_off_first()?, short(rest)?) {
                (b'@', _) => open.push((short(rest)?, true)),
                (b'[', count) => open.push((count, false)),
                (b'e', _) => _ = short(rest)?,
                _ => {}
            }
        }
        Some(type_index)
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
    pub fn of_member_name(member: Obj) -> Option<Self> {
        Self::of_resolved_name(member.key(Key::ResolvedName).get::<Ref>()?)
    }

    /// The method that an object stands for, if it is a `ResolvedMethodName` that the VM made.
    pub fn of_resolved_name(resolved: Obj) -> Option<Self> {
        if resolved.klass().key != Some(Key::Method) {
            return None;
        }
        // SAFETY: only `resolved_name` writes the field, and the object holds the method's class too.
        unsafe {
            let bits: u64 = resolved.get(KEY_FIELD);
            if bits == 0 {
                None
            } else {
                Some(Self::from_bits(bits))
            }
        }
    }

    /// A new `ResolvedMethodName`.
    pub fn resolved_name(self, vm: &Vm) -> Throws<Obj> {
        let resolved = vm.new_object(vm.boot_class("java/lang/invoke/ResolvedMethodName")?)?;
        // SAFETY: that is this class's key.
        unsafe { resolved.set(KEY_FIELD, self.to_bits()) };
        resolved.set_field("vmholder", Some(self.klass.mirror()));
        Ok(resolved)
    }
}
