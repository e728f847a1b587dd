//! What the VM adds to a loaded class: its layout, its methods and what it has resolved.

use std::any::Any;
use std::cell::{Cell, OnceCell, RefCell};
use std::ops::Deref;
use std::ptr::NonNull;
use std::rc::Rc;
use std::sync::Arc;

use hashbrown::HashMap;

use super::constants::Resolved;
use super::layout::{KEY_FIELD, Key, Layout, size_of_type};
use super::method::MethodData;
use super::remembered::Remembered;
use crate::classfile::{ClassFile, Span};
use crate::link::{Call, ClassRef, LoaderKind};
use crate::names::mutf8;
use crate::vm::code::Kind;
use crate::vm::heap::{ARRAY_DATA, FIELDS_START};
use crate::vm::{Method, Obj, Ref, Vm};

/// A handle on a class. It is valid while the class's `Class` object is reachable, which every instance, frame,
/// subclass and initiating loader ensures.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[repr(transparent)]
pub struct Klass(NonNull<KlassData>);

/// What the collector must know of a class's instances beyond their fields.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Shape {
    Instance,
    Primitives,
    References,
    Mirror,
    Loader,
    Reference(Strength),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Strength {
    Soft,
    Weak,
    Final,
    Phantom,
}

pub struct KlassData {
    /// Of an instance that is no array, in bytes.
    pub size: u32,
    pub shape: Shape,
    pub(in crate::vm) key: Option<Key>,
    /// For an array, how its elements' descriptor starts, and the logarithm of their size.
    pub element_letter: u8,
    pub element_shift: u8,
    pub has_finalizer: bool,
    pub is_initialised: Cell<bool>,
    pub component: Option<Klass>,
    pub array: Cell<Option<Klass>>,
    pub(super) mirror: Cell<Ref>,
    pub class: ClassRef<Vm>,
    /// Empty for an array.
    pub file: Arc<ClassFile>,
    /// The offsets of the strong references in an instance, and of those among the statics.
    pub references: Box<[u32]>,
    pub static_references: Box<[u32]>,
    /// By the field's index.
    pub offsets: Box<[u32]>,
    added_fields: Vec<(&'static str, u32, u8)>,
    fields_end: u32,
    statics_size: u32,
    methods: Box<[OnceCell<Box<MethodData>>]>,
    /// The objects that its code or its pool point at.
    pub held: RefCell<Vec<Obj>>,
    pub(super) resolved: RefCell<HashMap<u16, Resolved>>,
    /// What its instructions are rewritten to, by operand and opcode.
    pub(in crate::vm) rewrites: RefCell<HashMap<u32, (Kind, u64)>>,
    pub(super) failures: RefCell<HashMap<u64, Remembered>>,
    /// What `select` gave for instances of this class, by call, named class and resolved method.
    pub(super) selections: RefCell<HashMap<(Call, Klass, Method), Method>>,
    pub(super) initialisation_failure: Cell<Ref>,
    /// What its operations point at.
    attachments: RefCell<Vec<Rc<dyn Any>>>,
}

/// Frees its class when it is dropped.
pub struct OwnedKlass(Klass);

impl OwnedKlass {
    /// `statics_start` is the size of a plain `Class` object, unless that is the class being created.
    pub fn new(class: &ClassRef<Vm>, statics_start: u32) -> Self {
        let superclass = class.superclass().map(Klass::of);
        let boot_name = (class.loader().kind() == LoaderKind::Boot).then(|| &**class.name());
        let mut layout = Layout::new(
            class.fields(),
            boot_name,
            superclass.map_or(FIELDS_START, |above| above.fields_end),
        );
        let size = layout.end.next_multiple_of(8);
        let shape = shape(class, boot_name, superclass);
        let statics_size = layout.place_statics(if shape == Shape::Mirror {
            size
        } else {
            statics_start
        });
        let references = |statics| {
            let own = layout
                .slots
                .iter()
                .filter(move |slot| slot.is_static == statics && slot.is_reference());
            own.map(|slot| slot.offset)
        };
        let is_strong =
            |&offset: &u32| !matches!(shape, Shape::Reference(_)) || offset != KEY_FIELD;
        let inherited = superclass
            .iter()
            .flat_map(|above| above.references.iter().copied());
        let element_letter = if class.is_array() { class.name()[1] } else { 0 };
        let file = class.file().unwrap_or_default();
        let finalizer = class
            .methods()
            .position(b"finalize", b"()V")
            .map(|index| &file.methods[index]);
        let data = KlassData {
            size,
            shape,
            key: boot_name.and_then(Key::of).or_else(|| superclass?.key),
            element_letter,
            element_shift: size_of_type(element_letter).ilog2() as u8,
            has_finalizer: match finalizer {
                Some(method) => method.code.is_some_and(|code| code.instructions.length > 1),
                None => superclass.is_some_and(|above| above.has_finalizer),
            },
            is_initialised: Cell::new(class.is_array()),
            component: class.component().map(Klass::of),
            array: Cell::new(None),
            mirror: Cell::new(None),
            class: class.clone(),
            references: inherited
                .chain(references(false))
                .filter(is_strong)
                .collect(),
            static_references: references(true).collect(),
            offsets: layout.slots.iter().map(|slot| slot.offset).collect(),
            added_fields: layout.added,
            fields_end: layout.end,
            statics_size,
            methods: file.methods.iter().map(|_| OnceCell::new()).collect(),
            file,
            held: RefCell::default(),
            resolved: RefCell::default(),
            rewrites: RefCell::default(),
            failures: RefCell::default(),
            selections: RefCell::default(),
            initialisation_failure: Cell::new(None),
            attachments: RefCell::default(),
        };
        Self(Klass(NonNull::from(Box::leak(Box::new(data)))))
    }

    pub fn klass(&self) -> Klass {
        self.0
    }
}

impl Drop for OwnedKlass {
    fn drop(&mut self) {
        self.0.class.drop_arrays();
        // SAFETY: the pointer came from a box in `new`, and the collector found no one who could still use it.
        drop(unsafe { Box::from_raw(self.0.0.as_ptr()) });
    }
}

fn shape(class: &ClassRef<Vm>, boot_name: Option<&[u8]>, superclass: Option<Klass>) -> Shape {
    match boot_name.unwrap_or_default() {
        _ if class.component().is_some() => Shape::References,
        _ if class.is_array() => Shape::Primitives,
        b"java/lang/Class" => Shape::Mirror,
        b"java/lang/ClassLoader" => Shape::Loader,
        b"java/lang/ref/SoftReference" => Shape::Reference(Strength::Soft),
        b"java/lang/ref/WeakReference" => Shape::Reference(Strength::Weak),
        b"java/lang/ref/FinalReference" => Shape::Reference(Strength::Final),
        b"java/lang/ref/PhantomReference" => Shape::Reference(Strength::Phantom),
        _ => superclass.map_or(Shape::Instance, |above| above.shape),
    }
}

impl Deref for Klass {
    type Target = KlassData;

    #[inline(always)]
    fn deref(&self) -> &KlassData {
        // SAFETY: a handle is used only while its class is reachable, and the data is never borrowed mutably.
        unsafe { self.0.as_ref() }
    }
}

impl Deref for KlassData {
    type Target = ClassRef<Vm>;

    fn deref(&self) -> &ClassRef<Vm> {
        &self.class
    }
}

impl Klass {
    pub fn of(class: &ClassRef<Vm>) -> Self {
        class
            .data
            .klass
            .get()
            .expect("the linker hands out no class before `Host::created`")
    }

    #[inline(always)]
    pub fn to_bits(self) -> u64 {
        self.0.as_ptr().expose_provenance() as u64
    }

    /// # Safety
    /// `bits` came from [`Klass::to_bits`], and that class is still reachable.
    #[inline(always)]
    pub unsafe fn from_bits(bits: u64) -> Self {
        // SAFETY: a handle's address is not null.
        Self(unsafe {
            NonNull::new_unchecked(std::ptr::with_exposed_provenance_mut(bits as usize))
        })
    }

    /// The `Class` object.
    pub fn mirror(self) -> Obj {
        self.mirror
            .get()
            .expect("only the supertypes of `Class` are ever without a mirror")
    }

    #[inline]
    pub fn mirror_if_made(self) -> Ref {
        self.mirror.get()
    }

    /// The size of this class's `Class` object, given the class of those.
    pub fn mirror_size(self, class_class: Self) -> u32 {
        class_class.size + self.statics_size
    }

    #[inline(always)]
    pub fn array_size(self, length: usize) -> usize {
        (ARRAY_DATA as usize + (length << self.element_shift) + 7) & !7
    }

    /// Roughly the bytes that the class takes outside the heap.
    pub fn footprint(self) -> usize {
        2048 + 2 * self.file.bytes.len()
    }

    /// The name as `Class.getName` gives it, in modified UTF-8.
    pub fn external_name(self) -> Vec<u8> {
        self.name().external(self.element().is_hidden())
    }

    pub fn java_name(self) -> String {
        mutf8::decode(&self.external_name()).into_owned()
    }

    /// A table of attributes for finding signatures and annotations in, which is empty before version 49.
    pub fn modern(self, attributes: Span) -> Span {
        if self.version().major >= 49 {
            attributes
        } else {
            Span::default()
        }
    }

    pub fn is_boot_class(self, name: &str) -> bool {
        **self.name() == *name.as_bytes() && self.loader().kind() == LoaderKind::Boot
    }

    /// Whether this is the boot loader's class of that name, or a subclass of it.
    pub fn extends(self, name: &str) -> bool {
        self.ancestry()
            .any(|class| Self::of(class).is_boot_class(name))
    }

    /// Gives `value` an address that is valid as long as the class.
    pub(in crate::vm) fn attach(self, value: impl Any) -> u64 {
        let value = Rc::new(value);
        let address = Rc::as_ptr(&value).expose_provenance();
        self.attachments.borrow_mut().push(value);
        address as u64
    }

    pub fn method(self, index: usize) -> Method {
        Method::from(&**self.methods[index].get_or_init(|| Box::new(MethodData::new(self, index))))
    }

    /// The offset and the type letter of an instance field, from the topmost class that has one of that name, so
    /// that no subclass can hide a field of the JDK.
    pub(in crate::vm) fn instance_field(self, name: &str) -> Option<(u32, u8)> {
        self.ancestry()
            .filter_map(|class| Self::of(class).own_instance_field(name))
            .last()
    }

    fn own_instance_field(self, name: &str) -> Option<(u32, u8)> {
        let mut declared = self.fields().named(name.as_bytes());
        if let Some((index, field)) = declared.find(|(_, field)| !field.access.is_static()) {
            return Some((self.offsets[index], field.descriptor[0]));
        }
        let &(_, offset, letter) = self.added_fields.iter().find(|field| field.0 == name)?;
        Some((offset, letter))
    }
}
