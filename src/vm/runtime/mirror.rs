//! `Class` objects, and preparation (JVMS 5.4.2), since they hold the static fields.

use super::{KEY_FIELD, OwnedKlass};
use crate::classfile::Constant;
use crate::link::{self, ClassRef, LoaderRef};
use crate::names::{Access, descriptor};
use crate::vm::{Klass, Obj, Shape, Throws, Value, Vm};

/// What a `Class` object stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Type {
    Class(Klass),
    /// By its descriptor, `void` included.
    Primitive(u8),
}

impl Type {
    pub fn klass(self) -> Option<Klass> {
        match self {
            Self::Class(klass) => Some(klass),
            Self::Primitive(_) => None,
        }
    }

    /// How its descriptor starts, taking any reference for `L`.
    pub fn letter(self) -> u8 {
        match self {
            Self::Class(_) => b'L',
            Self::Primitive(letter) => letter,
        }
    }

    pub fn descriptor(self) -> Vec<u8> {
        match self {
            Self::Class(klass) if klass.is_array() => klass.name().to_vec(),
            Self::Class(klass) => [b"L", &**klass.name(), b";"].concat(),
            Self::Primitive(letter) => vec![letter],
        }
    }

    /// What `Class.getModifiers` gives, which for a nested class is what its source declared.
    pub fn modifiers(self) -> u16 {
        let sealed_off = Access::ABSTRACT | Access::FINAL;
        let Self::Class(klass) = self else {
            return Access::PUBLIC | sealed_off;
        };
        if klass.is_array() {
            let visibility = Access::PUBLIC | Access::PRIVATE | Access::PROTECTED;
            return klass
                .component
                .map_or(Access::PUBLIC, |element| Self::Class(element).modifiers())
                & visibility
                | sealed_off;
        }
        let declared = klass
            .inner_class_row()
            .map_or(klass.access().0, |[.., flags]| {
                let implied = if Access(flags).is_interface() {
                    klass.access().0 & Access::ABSTRACT
                } else {
                    0
                };
                flags | implied
            });
        declared & !Access::SUPER & 0x761F
    }
}

impl Klass {
    /// The rows of `InnerClasses`: inner class, outer class, simple name and flags.
    /// The row of `InnerClasses` that describes this class.
    pub fn inner_class_row(self) -> Option<[u16; 4]> {
        self.file
            .inner_classes()
            .into_iter()
            .find(|&[inner, ..]| self.file.class_name(inner) == &**self.name())
    }
}

impl Obj {
    /// What this `Class` object stands for.
    #[inline]
    pub fn mirrored(self) -> Type {
        assert!(self.klass().shape == Shape::Mirror, "not a `Class` object");
        // SAFETY: that is the key of a `Class`.
        match unsafe { self.get::<u64>(KEY_FIELD) } {
            letter @ ..=0xFF => Type::Primitive(letter as u8),
            // SAFETY: only `new_mirror` writes the field, and a reachable mirror keeps its class.
            bits => Type::Class(unsafe { Klass::from_bits(bits) }),
        }
    }
}

impl Vm {
    /// Gives a new class its layout, its `Class` object and its constant statics.
    pub(super) fn prepare(&self, class: &ClassRef<Self>) -> Throws<()> {
        let owned = OwnedKlass::new(class, self.class_class.get().map_or(0, |class| class.size));
        let klass = owned.klass();
        class.data.klass.set(Some(klass));
        if klass.shape == Shape::Mirror {
            // Its supertypes have waited for this.
            self.class_class.set(Some(klass));
            let waiting: Vec<_> = self
                .classes
                .borrow()
                .iter()
                .map(OwnedKlass::klass)
                .collect();
            waiting
                .into_iter()
                .try_for_each(|earlier| self.attach_mirror(earlier))?;
        }
        if self.class_class.get().is_some() {
            self.attach_mirror(klass)?;
        }
        self.heap.add_pressure(klass.footprint());
        self.classes.borrow_mut().push(owned);
        if let Some(component) = klass.component {
            component.array.set(Some(klass));
        }
        self.set_constant_statics(klass)
    }

    fn new_mirror(&self, mirrored: Type) -> Throws<Obj> {
        let class_class = self
            .class_class
            .get()
            .expect("mirrors are made once `Class` is loaded");
        let size = mirrored
            .klass()
            .map_or(class_class.size, |klass| klass.mirror_size(class_class));
        let bits = mirrored
            .klass()
            .map_or(mirrored.letter().into(), Klass::to_bits);
        // SAFETY: the size has room for the statics, and the field is the key of a `Class`.
        let mirror = unsafe {
            let mirror = self.allocate(class_class, size as usize, 0)?;
            mirror.set::<u64>(KEY_FIELD, bits);
            mirror
        };
        if self.dialect.class_objects_hold_modifiers() {
            mirror.set_field("modifiers", mirrored.modifiers());
            mirror.set_field("primitive", u8::from(mirrored.klass().is_none()));
        }
        Ok(mirror)
    }

    fn attach_mirror(&self, klass: Klass) -> Throws<()> {
        let component = match klass.component {
            None if klass.is_array() => Some(self.primitive_mirror(klass.element_letter)?),
            component => component.map(Klass::mirror),
        };
        let mirror = self.new_mirror(Type::Class(klass))?;
        klass.mirror.set(Some(mirror));
        let loader = &klass.loader().data;
        let fields = [
            ("classLoader", loader.object),
            ("module", loader.module_object(klass.module())),
            ("componentType", component),
            ("protectionDomain", klass.element().data.protection_domain),
        ];
        fields
            .into_iter()
            .filter(|(_, value)| value.is_some())
            .for_each(|(name, value)| mirror.set_field(name, value));
        Ok(())
    }

    /// HotSpot applies `ConstantValue` while loading, where JVMS 5.5 would wait for initialisation.
    fn set_constant_statics(&self, klass: Klass) -> Throws<()> {
        let file = &klass.file;
        for (index, field) in file.fields.iter().enumerate() {
            let value = match file.pool().get(field.constant_value) {
                Some(Constant::String { text }) => Some(self.intern_text(file.utf8(text))?.into()),
                constant => constant.and_then(number),
            };
            if let Some(value) = value
                && let Some(place) = klass.static_place(index)
            {
                place.write(value);
            }
        }
        Ok(())
    }

    pub fn primitive_mirror(&self, letter: u8) -> Throws<Obj> {
        let cached = &self.primitive_mirrors[usize::from(letter) % 32];
        if let Some(mirror) = cached.get() {
            return Ok(mirror);
        }
        let mirror = self.keep_for_ever(self.new_mirror(Type::Primitive(letter))?);
        mirror.set_field(
            "module",
            self.boot_loader.data.module_object(&self.java_base),
        );
        cached.set(Some(mirror));
        Ok(mirror)
    }

    /// The `Class` object for a field descriptor or `V`, loaded through `loader`.
    pub fn mirror_of_descriptor(&self, loader: &LoaderRef<Self>, field_type: &[u8]) -> Throws<Obj> {
        match descriptor::class_name(field_type) {
            Some(name) => Ok(Klass::of(&link::load(self, loader, name)?).mirror()),
            None => self.primitive_mirror(field_type[0]),
        }
    }

    /// Fills in the module of the `Class` objects that were made before the boot loader's modules were.
    pub(in crate::vm) fn attach_early_modules(&self) {
        let boot = &self.boot_loader.data;
        let classes = self.classes.borrow();
        let classes = classes.iter().map(|owned| {
            (
                owned.klass().mirror(),
                boot.module_object(owned.klass().module()),
            )
        });
        let primitives = self
            .primitive_mirrors
            .iter()
            .filter_map(|mirror| mirror.get());
        let all =
            classes.chain(primitives.map(|mirror| (mirror, boot.module_object(&self.java_base))));

        all.filter(|(_, module)| module.is_some())
            .for_each(|(mirror, module)| mirror.set_field("module", module));
    }
}

/// The value of a numeric constant.
pub(in crate::vm) fn number(constant: Constant<'_>) -> Option<Value> {
    match constant {
        Constant::Integer(value) => Some(value.into()),
        Constant::Float(bits) => Some((bits as i32).into()),
        Constant::Long(value) => Some(value.into()),
        Constant::Double(bits) => Some((bits as i64).into()),
        _ => None,
    }
}
