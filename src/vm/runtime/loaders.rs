//! The VM as the linker's host: the boot loader, and loaders written in Java.

use std::cell::{Cell, RefCell};
use std::sync::Arc;

use bytes::Bytes;
use hashbrown::HashMap;

use crate::classfile::ClassFile;
use crate::dialect::Dialect;
use crate::fault::{Derivation, Fault, LinkFault, Rule};
use crate::link::{
    self, ClassRef, Constraints, Definition, Host, InProgress, Loader, LoaderKind, LoaderRef,
    Module,
};
use crate::names::{Name, descriptor, mutf8};
use crate::vm::{Exception, Klass, Obj, Ref, Throws, Vm};

#[derive(Default)]
pub struct ClassData {
    pub(super) klass: Cell<Option<Klass>>,
    /// The `Class` object keeps it alive.
    pub protection_domain: Ref,
    /// Where the bytes came from, as `-verbose:class` says it.
    pub source: Option<Arc<str>>,
}

impl ClassData {
    pub fn new(protection_domain: Ref, source: Option<Arc<str>>) -> Self {
        Self {
            klass: Cell::new(None),
            protection_domain,
            source,
        }
    }
}

#[derive(Default)]
pub struct LoaderData {
    /// The `ClassLoader`; null for the boot loader.
    pub object: Ref,
    /// Its `Module` objects, and the `Class` objects of its strong hidden classes.
    pub(in crate::vm) held: RefCell<Vec<Obj>>,
    modules: RefCell<HashMap<Obj, Arc<Module>>>,
    module_objects: RefCell<HashMap<u64, Obj>>,
}

impl LoaderData {
    pub fn add_module(&self, module: &Arc<Module>, object: Obj) {
        self.held.borrow_mut().push(object);
        self.modules.borrow_mut().insert(object, module.clone());
        self.module_objects.borrow_mut().insert(module.id(), object);
    }

    pub fn module(&self, object: Obj) -> Option<Arc<Module>> {
        self.modules.borrow().get(&object).cloned()
    }

    pub fn has_module_named(&self, name: &str) -> bool {
        self.modules
            .borrow()
            .values()
            .any(|module| module.name() == Some(name))
    }

    pub fn module_object(&self, module: &Module) -> Ref {
        self.module_objects.borrow().get(&module.id()).copied()
    }
}

impl Vm {
    /// The linker's loader for a `ClassLoader`.
    pub fn loader(&self, object: Ref) -> LoaderRef<Self> {
        let Some(object) = object else {
            return self.boot_loader.clone();
        };
        if let Some(loader) = self.loaders.borrow().get(&object) {
            return loader.clone();
        }
        // Only the parent's label matters, so a stand-in serves, and a long chain needs no recursion.
        let parent = object
            .field::<Ref>("parent")
            .map(|parent| new_loader(parent, None));
        let loader = new_loader(object, parent.as_deref());
        if let Some(unnamed) = object.field::<Ref>("unnamedModule") {
            loader.data.add_module(loader.unnamed_module(), unnamed);
        }
        self.heap.add_pressure(size_of::<Loader<Self>>());
        self.loaders.borrow_mut().insert(object, loader.clone());
        loader
    }

    /// Loads a class of the boot loader, without initialising it.
    pub fn boot_class(&self, name: &str) -> Throws<Klass> {
        Ok(Klass::of(&link::load(
            self,
            &self.boot_loader,
            name.as_bytes(),
        )?))
    }

    pub fn array_of(&self, component: Klass) -> Throws<Klass> {
        component
            .array
            .get()
            .map_or_else(|| Ok(Klass::of(&link::array_of(self, &component)?)), Ok)
    }

    /// The class of arrays of the primitive type `letter`.
    pub fn primitive_array(&self, letter: u8) -> Throws<Klass> {
        let cached = &self.primitive_arrays[usize::from(letter) % 32];
        if let Some(klass) = cached.get() {
            return Ok(klass);
        }
        let klass = Klass::of(&link::load(self, &self.boot_loader, &[b'[', letter])?);
        cached.set(Some(klass));
        Ok(klass)
    }

    /// Runs `action` with the loader's monitor, unless the loader is parallel-capable.
    pub(in crate::vm) fn with_loader_lock<T>(
        &self,
        loader: Ref,
        action: impl FnOnce() -> Throws<T>,
    ) -> Throws<T> {
        match loader.filter(|&loader| !is_parallel_capable(loader)) {
            Some(loader) => self.synchronized(loader, action),
            None => action(),
        }
    }

    /// Tells the observer of a class that a loader has just defined.
    pub(in crate::vm) fn defined(&self, class: &ClassRef<Self>) -> Klass {
        let klass = Klass::of(class);
        if let Some(observer) = &self.observer {
            observer.defined(self, klass);
        }
        klass
    }

    fn load_boot_class(&self, name: &[u8]) -> Throws<Option<ClassRef<Self>>> {
        let unreadable =
            |error: std::io::Error| self.throw("java/lang/InternalError", &error.to_string());
        let Some((bytes, source)) = self.find_boot_bytes(name).map_err(unreadable)? else {
            return Ok(None);
        };
        let data = ClassData::new(None, Some(source));
        let class = link::define_or_find(
            self,
            &self.boot_loader,
            Definition {
                name: Some(name),
                bytes,
                keeps_file: true,
                data,
            },
        )?;
        self.defined(&class);
        Ok(Some(class))
    }

    /// A class in a package of one of the boot loader's modules comes from there, and any other from
    /// `-Xbootclasspath/a`.
    fn find_boot_bytes(&self, name: &[u8]) -> std::io::Result<Option<(Bytes, Arc<str>)>> {
        let package = descriptor::package(name);
        let mut module = self.boot_loader.module_of(package);
        let has_modules = self
            .boot_loader
            .data
            .module_object(&self.java_base)
            .is_some();
        if module.is_none() && !has_modules && self.image.class("java.base", name).is_some() {
            self.boot_loader
                .add_package(package.into(), &self.java_base);
            module = Some(self.java_base.clone());
        }
        let module = module.as_ref().and_then(|module| module.name());
        if let Some((bytes, location)) = self.boot_path.find(module, name).transpose()? {
            return Ok(Some((bytes, location.into())));
        }
        let Some(resource) = module.and_then(|module| self.image.class(module, name)) else {
            return Ok(None);
        };
        Ok(Some((
            resource.bytes()?,
            ["jrt:/", resource.module()].concat().into(),
        )))
    }

    /// If another thread is loading a supertype of the class, HotSpot loads that here too before it asks the loader. So
    /// threads that start at both ends of a cycle each get an error, and no deadlock.
    fn join_supertype_load(&self, loader: &LoaderRef<Self>, class: &(u64, Name)) -> Throws<()> {
        for thread in self.threads() {
            let awaited = thread.in_progress.borrow().awaited_by(class).cloned();
            if let Some(supertype) = awaited {
                return link::load_supertype(self, loader, &class.1, &supertype).map(drop);
            }
        }
        Ok(())
    }

    fn call_load_class(
        &self,
        loader: &LoaderRef<Self>,
        object: Obj,
        name: &[u8],
    ) -> Throws<Option<ClassRef<Self>>> {
        // Another thread may have loaded it while this one waited for the lock.
        if let Some(class) = loader.loaded(name) {
            return Ok(Some(class));
        }
        let dotted = mutf8::units(name).map(|unit| {
            if unit == u16::from(b'/') {
                b'.'.into()
            } else {
                unit
            }
        });
        let dotted = self.new_string_from_units(&dotted.collect::<Vec<_>>())?;
        // A loader may not make the JVM ask it for a class that waits for its supertypes. Unless it is
        // parallel-capable, the same goes for any class that it is loading.
        let (requests, request) = (&self.thread().requests, (loader.id(), Name::from(name)));
        let is_repeated = requests.borrow().contains(&request) && !is_parallel_capable(object);
        if is_repeated || self.in_progress(|waiting| waiting.awaited_by(&request).is_some()) {
            return Err(self.fail(Derivation::Circularity { name: request.1 }.into()));
        }
        if is_parallel_capable(object) {
            self.join_supertype_load(loader, &request)?;
            if let Some(class) = loader.loaded(name) {
                return Ok(Some(class));
            }
        }
        requests.borrow_mut().push(request);
        let loaded = self.call_virtual(
            object,
            "loadClass",
            "(Ljava/lang/String;)Ljava/lang/Class;",
            &[dotted.into()],
        );
        requests.borrow_mut().pop();
        let not_found = loaded
            .err()
            .filter(|thrown| thrown.is("java/lang/ClassNotFoundException"));
        self.thread().not_found.set(not_found);
        if not_found.is_some() {
            return Ok(None);
        }
        Ok(loaded?
            .object()
            .and_then(|mirror| mirror.mirrored().klass())
            .map(|klass| klass.class.clone()))
    }
}

fn new_loader(object: Obj, parent: Option<&Loader<Vm>>) -> LoaderRef<Vm> {
    let klass = object.klass();
    let kind = match &**klass.name() {
        _ if klass.loader().kind() != LoaderKind::Boot => LoaderKind::Custom,
        b"jdk/internal/loader/ClassLoaders$PlatformClassLoader" => LoaderKind::Platform,
        b"jdk/internal/loader/ClassLoaders$AppClassLoader" => LoaderKind::Application,
        b"jdk/internal/reflect/DelegatingClassLoader" => LoaderKind::Reflection,
        _ => LoaderKind::Custom,
    };
    let label = object
        .field::<Ref>("nameAndId")
        .map_or_else(|| klass.java_name(), Obj::text);

    Loader::new(
        kind,
        &label,
        parent,
        LoaderData {
            object: Some(object),
            ..LoaderData::default()
        },
    )
}

fn is_parallel_capable(loader: Obj) -> bool {
    loader.field::<Ref>("parallelLockMap").is_some()
}

impl Host for Vm {
    type ClassData = ClassData;
    type LoaderData = LoaderData;
    type Error = Exception;

    fn dialect(&self) -> Dialect {
        self.dialect
    }

    fn boot_loader(&self) -> &LoaderRef<Self> {
        &self.boot_loader
    }

    fn load_class(&self, loader: &LoaderRef<Self>, name: &[u8]) -> Throws<Option<ClassRef<Self>>> {
        self.check_native_stack()?;
        self.thread().not_found.set(None);
        match loader.data.object {
            // An accessor must see the classes that its method's loader has recorded, without asking that again.
            Some(object) if loader.kind() == LoaderKind::Reflection => {
                link::find(self, &self.loader(object.field("parent")), name)
            }
            Some(object) => {
                self.with_loader_lock(Some(object), || self.call_load_class(loader, object, name))
            }
            None => self.load_boot_class(name),
        }
    }

    fn fail(&self, fault: Fault) -> Exception {
        let is_not_found = matches!(&fault, Fault::Link(LinkFault::Derivation(fault)) if matches!(**fault, Derivation::ClassNotFound { .. }));
        let not_found = self.thread().not_found.take();
        let cause = if is_not_found { not_found } else { None };
        let class = fault.error_class(self.dialect).name().replace('.', "/");
        let message = fault.whole_message(self.dialect);
        self.throw_caused(
            &class,
            Some(&*message).filter(|message| !message.is_empty()),
            cause,
        )
    }

    fn summarise(&self, error: &Exception) -> Option<String> {
        if error.is("java/lang/VirtualMachineError") {
            return None;
        }
        Some(error.summary())
    }

    fn in_progress<R>(&self, action: impl FnOnce(&mut InProgress) -> R) -> R {
        action(&mut self.thread().in_progress.borrow_mut())
    }

    fn constraints(&self) -> Option<&Constraints<Self>> {
        Some(&self.constraints)
    }

    fn verify(&self, class: &ClassRef<Self>) -> Throws<()> {
        if !self.verifies {
            return Ok(());
        }
        self.observer
            .iter()
            .for_each(|observer| observer.verifying(self, Klass::of(class)));
        let verdict = link::verify_class(self, class);
        self.observer
            .iter()
            .for_each(|observer| observer.verified(self, Klass::of(class), verdict.is_ok()));
        verdict
    }

    fn class_file(&self, class: &ClassRef<Self>) -> Throws<Arc<ClassFile>> {
        Ok(Klass::of(class).file.clone())
    }

    fn linked(&self, class: &ClassRef<Self>) {
        self.observer
            .iter()
            .for_each(|observer| observer.linked(self, Klass::of(class)));
    }

    fn created(&self, class: &ClassRef<Self>) -> Throws<()> {
        self.prepare(class)
    }

    fn same_protection_domain(&self, one: &ClassRef<Self>, other: &ClassRef<Self>) -> bool {
        one.data.protection_domain == other.data.protection_domain
    }
}
