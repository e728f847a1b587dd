//! Turning a plan into class files and steps.

use arbitrary::{Result, Unstructured};

use super::plan::{OBJECT, Plan, SHARED, Supertype, Type};
use crate::bytecode::op;
use crate::classfile::AttributeKind;
use crate::classfile::model::{self, Code, Item, Value};
use crate::generate::{Action, Case, Class, Step};
use crate::names::{Access, descriptor};

impl Plan {
    pub fn into_case(self, u: &mut Unstructured<'_>) -> Result<Case> {
        let mut loaders = self.loaders.clone();
        for (position, planned) in self.types.iter().enumerate() {
            loaders[planned.loader].classes.push(Class::new(
                planned.name.as_str(),
                self.model(position).write()?,
            ));
        }
        let mut case = Case::linking_all(loaders);
        shuffle(u, &mut case.steps)?;
        for step in &mut case.steps {
            if u.ratio(1, 8)? {
                let array = [b"[L", &*step.class, b";"].concat();
                *step = Step {
                    action: Action::Load,
                    class: array.into(),
                    ..*step
                };
            }
        }
        // No step loads it, so the loaders are never seen to disagree.
        if case.loaders.len() > 1 {
            let shared = Class::new(SHARED, empty_class(SHARED.as_bytes())?);
            case.loaders
                .iter_mut()
                .for_each(|loader| loader.classes.push(shared.clone()));
        }
        Ok(case)
    }

    fn name_of(&self, supertype: Supertype) -> &str {
        match supertype {
            Supertype::Jdk(name) => name,
            Supertype::Planned(position) => &self.types[position].name,
        }
    }

    fn model(&self, position: usize) -> model::Class {
        let planned = &self.types[position];
        let superclass = self.name_of(planned.superclass);
        let mut class =
            model::Class::new(planned.major, planned.access.0, &planned.name, superclass);
        planned
            .interfaces
            .iter()
            .for_each(|&interface| class.add_interface(self.name_of(interface)));
        for &(access, (name, descriptor)) in &planned.methods {
            add_method(&mut class, access, name.as_bytes(), descriptor.as_bytes());
        }
        if !planned.access.is_interface() {
            self.add_upcast(&mut class, planned);
        }

        let mut list = |kind, belongs: &dyn Fn(&Type) -> bool| {
            let listed: Vec<_> = self
                .types
                .iter()
                .filter(|other| belongs(other))
                .map(|other| class.pool.class(&other.name))
                .collect();
            class.add_attribute(kind, vec![Value::indices(&listed)]);
        };
        let this = Supertype::Planned(position);
        if planned.is_sealed {
            list(AttributeKind::PermittedSubclasses, &|other| {
                other.superclass == this || other.interfaces.contains(&this)
            });
        }
        if self
            .types
            .iter()
            .any(|other| other.nest_host == Some(position))
        {
            list(AttributeKind::NestMembers, &|other| {
                other.nest_host == Some(position)
            });
        }
        if let Some(host) = planned.nest_host {
            let host = class.pool.class(&self.types[host].name);
            class.add_attribute(AttributeKind::NestHost, vec![Value::Index(host)]);
        }
        if superclass == "java/lang/Record" {
            let [name, descriptor] = ["size", "I"].map(|text| Value::Index(class.pool.utf8(text)));
            class.add_field(Access::PRIVATE | Access::FINAL, "size", "I");
            class.add_row(
                AttributeKind::Record,
                vec![name, descriptor, Value::Attributes(Vec::new())],
            );
        }
        class
    }

    /// Adds a method that makes the verifier ask the class's loader for a supertype.
    fn add_upcast(&self, class: &mut model::Class, planned: &Type) {
        let supertype = planned
            .interfaces
            .first()
            .copied()
            .unwrap_or(planned.superclass);
        if let Supertype::Planned(_) = supertype {
            let code = Code::new(1, 1, vec![Item::op(op::ALOAD_0), Item::op(op::ARETURN)]);
            class.add_method(
                Access::PRIVATE,
                "up",
                format!("()L{};", self.name_of(supertype)),
                Some(code),
            );
        }
    }
}

/// Adds a method that throws, or has no code if its flags say so.
pub fn add_method(class: &mut model::Class, access: Access, name: &[u8], descriptor: &[u8]) {
    let locals = 1 + descriptor::parameters(descriptor)
        .map(descriptor::slots)
        .sum::<usize>();
    let code = Code::new(
        1,
        locals as u16,
        vec![Item::op(op::ACONST_NULL), Item::op(op::ATHROW)],
    );
    class.add_method(
        access.0,
        name,
        descriptor,
        (!access.is_abstract() && !access.is_native()).then_some(code),
    );
}

pub fn empty_class(name: &[u8]) -> Result<Vec<u8>> {
    Ok(model::Class::new(52, Access::PUBLIC | Access::SUPER, name, OBJECT).write()?)
}

pub fn shuffle<T>(u: &mut Unstructured<'_>, items: &mut [T]) -> Result<()> {
    (1..items.len()).try_for_each(|last| {
        u.int_in_range(0..=last)
            .map(|other| items.swap(last, other))
    })
}
