//! A loaded class, and a member of one.

use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, OnceLock, Weak};

use hashbrown::HashSet;
use parking_lot::Mutex;

use super::access::Nest;
use super::members::{Sought, Tables};
use super::{Host, InitState, LoaderRef, Member, Members, Module};
use crate::classfile::{ClassFile, Version};
use crate::fault::{ClassInfo, MemberInfo};
use crate::names::{Access, Name, descriptor};

pub type ClassRef<H> = Arc<Class<H>>;

/// A class, an interface or an array class. It equals only itself.
pub struct Class<H: Host> {
    pub(super) name: Name,
    pub(super) access: Access,
    pub(super) version: Version,
    pub(super) loader: LoaderRef<H>,
    /// `None` for its loader's unnamed module.
    pub(super) named_module: Option<Arc<Module>>,
    pub(super) superclass: Option<ClassRef<H>>,
    pub(super) interfaces: Box<[ClassRef<H>]>,
    /// `None` for an array of primitives too.
    pub(super) component: Option<ClassRef<H>>,
    pub(super) members: Tables,
    /// `None` if it names none, as most classes don't.
    pub(super) relatives: Option<Box<Relatives>>,
    pub(super) is_hidden: bool,
    /// Whether verification is spared.
    pub(super) is_trusted: bool,
    /// Whether this class or a supertype is an interface with a non-abstract instance method.
    pub(super) has_default_methods: bool,
    pub(super) has_final_methods: bool,
    /// The nearest superclass that has final methods, unless that is the direct one, as `Object` is for most classes.
    pub(super) finals_further_up: Option<ClassRef<H>>,
    /// More than that of any supertype.
    pub(super) depth: u32,
    pub(super) state: State<H>,
    pub data: H::ClassData,
}

/// The classes that a class's attributes name.
#[derive(Default, PartialEq)]
pub(super) struct Relatives {
    pub permitted_subclasses: Option<Box<[Name]>>,
    pub nest_host: Option<Name>,
    pub nest_members: Box<[Name]>,
}

/// What changes in a class after its creation.
pub(super) struct State<H: Host> {
    pub file: Mutex<Option<Arc<ClassFile>>>,
    pub is_linked: AtomicBool,
    pub init: Mutex<InitState>,
    pub array: Mutex<Option<ClassRef<H>>>,
    pub nest: OnceLock<Nest<Weak<Class<H>>>>,
    all_interfaces: OnceLock<Box<[ClassRef<H>]>>,
}

impl<H: Host> State<H> {
    /// An array class has no file, and needs neither linking nor initialising.
    pub fn new(file: Option<Arc<ClassFile>>) -> Self {
        Self {
            is_linked: AtomicBool::new(file.is_none()),
            init: Mutex::new(if file.is_none() {
                InitState::Done
            } else {
                InitState::NotStarted
            }),
            file: Mutex::new(file),
            array: Mutex::default(),
            nest: OnceLock::new(),
            all_interfaces: OnceLock::new(),
        }
    }
}

impl<H: Host> PartialEq for Class<H> {
    fn eq(&self, other: &Self) -> bool {
        std::ptr::eq(self, other)
    }
}

impl<H: Host> Eq for Class<H> {}

impl<H: Host> Class<H> {
    /// The internal name; for an array, the descriptor.
    pub fn name(&self) -> &Name {
        &self.name
    }

    pub fn package(&self) -> &[u8] {
        descriptor::package(&self.name)
    }

    pub fn access(&self) -> Access {
        self.access
    }

    pub fn version(&self) -> Version {
        self.version
    }

    /// The defining loader.
    pub fn loader(&self) -> &LoaderRef<H> {
        &self.loader
    }

    pub fn module(&self) -> &Arc<Module> {
        self.named_module
            .as_ref()
            .unwrap_or(self.loader.unnamed_module())
    }

    pub fn superclass(&self) -> Option<&ClassRef<H>> {
        self.superclass.as_ref()
    }

    /// The direct superinterfaces.
    pub fn interfaces(&self) -> &[ClassRef<H>] {
        &self.interfaces
    }

    /// The component type of an array of references.
    pub fn component(&self) -> Option<&ClassRef<H>> {
        self.component.as_ref()
    }

    pub fn fields(&self) -> &Members {
        self.members.fields()
    }

    pub fn methods(&self) -> &Members {
        self.members.methods()
    }

    pub fn is_interface(&self) -> bool {
        self.access.is_interface()
    }

    pub fn is_array(&self) -> bool {
        self.name.starts_with(b"[")
    }

    /// Whether the JVM spares it verification.
    pub fn is_trusted(&self) -> bool {
        self.is_trusted
    }

    pub fn is_hidden(&self) -> bool {
        self.is_hidden
    }

    pub fn is_linked(&self) -> bool {
        self.state.is_linked.load(Ordering::Acquire)
    }

    pub fn init_state(&self) -> InitState {
        *self.state.init.lock()
    }

    /// The class file, unless this is an array or it has been released. [`Host::class_file`] gives it even then.
    pub fn file(&self) -> Option<Arc<ClassFile>> {
        self.state.file.lock().clone()
    }

    /// Frees the class file, but for its members' names. The linker needs the rest only until the class is verified.
    pub fn release_file(&self) {
        self.state.file.lock().take();
    }

    /// The class of arrays of this one, if anyone has asked for it.
    pub fn array(&self) -> Option<ClassRef<H>> {
        self.state.array.lock().clone()
    }

    /// Breaks the cycles between a class that is being unloaded and its array classes.
    pub fn drop_arrays(&self) {
        let mut array = self.state.array.lock().take();
        while let Some(class) = array {
            array = class.state.array.lock().take();
        }
    }

    /// This class, then its superclasses.
    pub fn ancestry(self: &Arc<Self>) -> impl Iterator<Item = &ClassRef<H>> {
        std::iter::successors(Some(self), |class| class.superclass())
    }

    /// The nearest superclass that has final methods.
    pub(super) fn finals_above(&self) -> Option<&ClassRef<H>> {
        self.finals_further_up.as_ref().or(self.superclass())
    }

    /// The innermost class of an array of references, and otherwise this one.
    pub fn element(self: &Arc<Self>) -> &ClassRef<H> {
        std::iter::successors(Some(self), |class| class.component())
            .last()
            .unwrap_or(self)
    }

    /// Every superinterface once: those of the superclass first, and each after its own.
    pub fn all_interfaces(&self) -> &[ClassRef<H>] {
        self.state.all_interfaces.get_or_init(|| {
            let mut found = Vec::new();
            let mut seen = HashSet::new();
            let ancestry = std::iter::successors(Some(self), |class| class.superclass.as_deref());
            let direct = ancestry.flat_map(|class| class.interfaces.iter().rev());
            let mut pending: Vec<_> = direct.map(|interface| (interface, false)).collect();
            while let Some((class, expanded)) = pending.pop() {
                if expanded {
                    found.push(class.clone());
                } else if seen.insert(Arc::as_ptr(class)) {
                    pending.push((class, true));
                    pending.extend(class.interfaces.iter().rev().map(|class| (class, false)));
                }
            }
            found.into()
        })
    }

    /// Each direct superinterface, followed by its own superinterfaces. Some may come twice.
    pub(super) fn implemented(&self) -> impl Iterator<Item = &ClassRef<H>> {
        self.interfaces
            .iter()
            .flat_map(|direct| std::iter::once(direct).chain(direct.all_interfaces()))
    }

    /// The superclass, then the direct superinterfaces.
    pub fn supertypes(&self) -> impl DoubleEndedIterator<Item = &ClassRef<H>> {
        self.superclass.iter().chain(&self.interfaces)
    }

    /// Whether `other` is this class or one of its superclasses.
    pub fn is_subclass_of(&self, other: &Self) -> bool {
        std::iter::successors(Some(self), |class| class.superclass.as_deref())
            .any(|class| class == other)
    }

    /// Whether `checkcast` to `other` passes an instance of this class (JVMS 6.5).
    pub fn is_subtype_of(&self, other: &Self) -> bool {
        match (&self.component, &other.component) {
            (Some(component), Some(other)) => component.is_subtype_of(other),
            _ if other.is_interface() => {
                self == other || self.all_interfaces().iter().any(|found| **found == *other)
            }
            _ => self.is_subclass_of(other),
        }
    }

    /// A run-time package is a name and a defining loader (JVMS 5.3).
    pub fn shares_package_with(&self, other: &Self) -> bool {
        Arc::ptr_eq(&self.loader, &other.loader)
            && self.declared_package() == other.declared_package()
    }

    /// An array's package is its element's.
    fn declared_package(&self) -> &[u8] {
        match &self.component {
            Some(component) => component.declared_package(),
            None => self.package(),
        }
    }

    pub fn declared_field<'a>(
        self: &'a Arc<Self>,
        name: &[u8],
        descriptor: &[u8],
    ) -> Option<Declared<'a, H>> {
        let index = self.fields().position(name, descriptor)?;
        Some(Declared {
            class: self,
            index,
            member: self.fields().at(index),
        })
    }

    pub fn declared_method<'a>(
        self: &'a Arc<Self>,
        name: &[u8],
        descriptor: &[u8],
    ) -> Option<Declared<'a, H>> {
        self.find_method(Sought::new(name, descriptor))
    }

    /// As [`Class::declared_method`], for a search through many classes.
    #[inline(always)]
    pub(super) fn find_method<'a>(
        self: &'a Arc<Self>,
        sought: Sought<'_>,
    ) -> Option<Declared<'a, H>> {
        Some(self.method_at(self.members.method_position(sought)?))
    }

    #[inline]
    pub fn method_at<'a>(self: &'a Arc<Self>, index: usize) -> Declared<'a, H> {
        Declared {
            class: self,
            index,
            member: self.methods().at(index),
        }
    }

    pub fn info(&self) -> ClassInfo {
        ClassInfo {
            name: self.name.clone(),
            is_hidden: std::iter::successors(Some(self), |class| class.component.as_deref())
                .any(Self::is_hidden),
            access: self.access,
            module: self.module().info().clone(),
            loader: self.loader.label().clone(),
            parent_loader: self.loader.parent_label.clone(),
        }
    }

    pub fn member_info(&self, member: Member<'_>) -> MemberInfo {
        let Member {
            name,
            descriptor,
            access,
        } = member;
        MemberInfo {
            class: self.info(),
            name: name.into(),
            descriptor: descriptor.into(),
            access,
        }
    }
}

/// A field or a method with the class that declares it.
pub struct Declared<'a, H: Host> {
    pub class: &'a ClassRef<H>,
    /// Among the class's fields, or its methods.
    pub index: usize,
    pub member: Member<'a>,
}

impl<H: Host> Clone for Declared<'_, H> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<H: Host> Copy for Declared<'_, H> {}

impl<H: Host> Declared<'_, H> {
    pub fn info(&self) -> MemberInfo {
        self.class.member_info(self.member)
    }

    pub fn is(&self, other: Declared<'_, H>) -> bool {
        self.class == other.class && self.index == other.index
    }
}
