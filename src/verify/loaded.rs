//! The classes that verification has loaded, behind small numbers so that the verifiers are compiled only once.

use std::iter::successors;

use smallvec::SmallVec;

use super::Hierarchy;

#[derive(Clone, Copy, Debug)]
pub struct ClassId(u32);

impl ClassId {
    /// The class being verified.
    pub const CURRENT: Self = Self(0);
}

/// What is looked for in a class and its superclasses.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Search {
    Method,
    Field,
    /// As resolution does (JVMS 5.4.3.2).
    FieldOrInterfaceConstant,
}

pub trait Classes {
    /// On refusal, gives the number of the error.
    fn load(&mut self, name: &[u8]) -> Result<ClassId, usize>;
    fn name(&self, class: ClassId) -> &[u8];
    fn is_interface(&self, class: ClassId) -> bool;
    fn is_same(&self, one: ClassId, other: ClassId) -> bool;
    /// Whether `ancestor` is `class` or one of its superclasses.
    fn descends_from(&self, class: ClassId, ancestor: ClassId) -> bool;
    /// Whether a superclass of the current class has this name.
    fn has_superclass_named(&self, name: &[u8]) -> bool;
    fn common_superclass(&mut self, one: ClassId, other: ClassId) -> ClassId;
    /// Whether the member that `class` declares or inherits is protected and in another package than the current class.
    fn is_protected_elsewhere(
        &self,
        class: ClassId,
        search: Search,
        name: &[u8],
        descriptor: &[u8],
    ) -> bool;
    /// Whether the current class declares this field.
    fn declares_field(&self, name: &[u8], descriptor: &[u8]) -> bool;
}

pub struct Loaded<'h, H: Hierarchy> {
    hierarchy: &'h H,
    classes: SmallVec<H::Class, 16>,
    errors: Vec<Option<H::Error>>,
}

impl<'h, H: Hierarchy> Loaded<'h, H> {
    pub fn new(hierarchy: &'h H) -> Self {
        Self {
            hierarchy,
            classes: SmallVec::new(),
            errors: Vec::new(),
        }
    }

    pub fn take_error(&mut self, number: usize) -> H::Error {
        self.errors[number]
            .take()
            .expect("each failed load is reported once")
    }

    fn class(&self, id: ClassId) -> &H::Class {
        self.classes
            .get((id.0 as usize).wrapping_sub(1))
            .unwrap_or(self.hierarchy.current())
    }

    fn add(&mut self, class: H::Class) -> ClassId {
        self.classes.push(class);
        ClassId(self.classes.len() as u32)
    }

    /// The class, then its superclasses.
    fn ancestry(&self, id: ClassId) -> impl Iterator<Item = &H::Class> {
        successors(Some(self.class(id)), |class| {
            self.hierarchy.superclass(class)
        })
    }

    fn inherits_constant(&self, class: &H::Class, name: &[u8], descriptor: &[u8]) -> bool {
        let mut found: Vec<_> = self.hierarchy.interfaces(class).iter().collect();
        let mut next = 0;
        while let Some(&interface) = found.get(next) {
            if self
                .hierarchy
                .declared_field(interface, name, descriptor)
                .is_some()
            {
                return true;
            }
            for parent in self.hierarchy.interfaces(interface) {
                if !found.contains(&parent) {
                    found.push(parent);
                }
            }
            next += 1;
        }
        false
    }
}

impl<H: Hierarchy> Classes for Loaded<'_, H> {
    fn load(&mut self, name: &[u8]) -> Result<ClassId, usize> {
        match self.hierarchy.load(name) {
            Ok(class) => Ok(self.add(class)),
            Err(error) => {
                self.errors.push(Some(error));
                Err(self.errors.len() - 1)
            }
        }
    }

    fn name(&self, class: ClassId) -> &[u8] {
        self.hierarchy.name(self.class(class))
    }

    fn is_interface(&self, class: ClassId) -> bool {
        self.hierarchy.access(self.class(class)).is_interface()
    }

    fn is_same(&self, one: ClassId, other: ClassId) -> bool {
        self.class(one) == self.class(other)
    }

    fn descends_from(&self, class: ClassId, ancestor: ClassId) -> bool {
        let ancestor = self.class(ancestor);
        self.ancestry(class).any(|class| class == ancestor)
    }

    fn has_superclass_named(&self, name: &[u8]) -> bool {
        self.ancestry(ClassId::CURRENT)
            .skip(1)
            .any(|class| self.hierarchy.name(class) == name)
    }

    fn common_superclass(&mut self, one: ClassId, other: ClassId) -> ClassId {
        let depths = [one, other].map(|class| self.ancestry(class).count());
        let shared = depths[0].min(depths[1]);
        let mut pairs = self
            .ancestry(one)
            .skip(depths[0] - shared)
            .zip(self.ancestry(other).skip(depths[1] - shared));
        let common = pairs
            .find(|(one, other)| one == other)
            .map_or(self.class(one), |(common, _)| common);
        drop(pairs);
        match self.classes.iter().position(|class| class == common) {
            Some(position) => ClassId(position as u32 + 1),
            None => self.add(common.clone()),
        }
    }

    fn is_protected_elsewhere(
        &self,
        class: ClassId,
        search: Search,
        name: &[u8],
        descriptor: &[u8],
    ) -> bool {
        let declared = |holder| match search {
            Search::Method => self.hierarchy.declared_method(holder, name, descriptor),
            _ => self.hierarchy.declared_field(holder, name, descriptor),
        };
        let found = self
            .ancestry(class)
            .find_map(|holder| Some((holder, declared(holder)?)));
        let Some((holder, access)) = found else {
            return false;
        };
        let is_hidden_by_constant = || {
            let mut below = self.ancestry(class).take_while(|&class| class != holder);
            below.any(|class| self.inherits_constant(class, name, descriptor))
        };
        access.is_protected()
            && !self
                .hierarchy
                .same_runtime_package(holder, self.hierarchy.current())
            && !(search == Search::FieldOrInterfaceConstant && is_hidden_by_constant())
    }

    fn declares_field(&self, name: &[u8], descriptor: &[u8]) -> bool {
        self.hierarchy
            .declared_field(self.hierarchy.current(), name, descriptor)
            .is_some()
    }
}
