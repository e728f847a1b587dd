//! Turning a world into class files and steps.

use arbitrary::{Result, Unstructured};

use super::action::{INSTANCE_SCRIPT, STATIC_SCRIPT, Writer};
use super::kits::Theme;
use super::log::{self, LOG};
use super::world::{SHARED, World, odds};
use crate::bytecode::op;
use crate::classfile::model::{self, Attribute, Code, Value};
use crate::classfile::{AttributeKind, Constant};
use crate::generate::{Action, Case, Class, Step};
use crate::names::Access;

const OBJECT: &str = "java/lang/Object";
const PUBLIC_CLASS: u16 = Access::PUBLIC | Access::SUPER;
const FAILURES: [&str; 3] = [
    "java/lang/IllegalStateException",
    "java/lang/AssertionError",
    "java/lang/LinkageError",
];

impl World {
    pub fn into_case(self, u: &mut Unstructured<'_>) -> Result<Case> {
        let mut case = Case {
            loaders: self.loaders.clone(),
            steps: Vec::new(),
        };
        for number in 0..u.int_in_range(1..=2)? {
            // The last loader sees most.
            let loader = if odds(u, 6)? {
                u.choose_index(self.loaders.len())?
            } else {
                self.loaders.len() - 1
            };
            let name = format!("{}Driver{number}", u.choose(&["p/", "q/"])?);
            case.loaders[loader].classes.push(Class::new(
                name.as_str(),
                self.driver(u, &name, loader)?.write()?,
            ));
            case.steps.push(Step {
                action: Action::Run,
                loader,
                class: name.as_str().into(),
            });
        }
        // A second run shows which failures stick, and that no initialiser runs again.
        case.steps.push(case.steps[0].clone());

        for (position, planned) in self.types.iter().enumerate() {
            let class = Class::new(planned.name.as_str(), self.model(u, position)?.write()?);
            planned
                .twin_loader
                .iter()
                .for_each(|&loader| case.loaders[loader].classes.push(class.clone()));
            case.loaders[planned.loader].classes.push(class);
        }
        let shared = Class::new(
            SHARED,
            model::Class::new(52, PUBLIC_CLASS, SHARED, OBJECT).write()?,
        );
        case.loaders
            .iter_mut()
            .for_each(|loader| loader.classes.push(shared.clone()));
        case.loaders[0].classes.push(log::class());
        Ok(case)
    }

    /// Only some types have scripts, which in an interface are default methods and so change when it is initialised.
    pub fn has_scripts(&self, position: usize) -> bool {
        let planned = &self.types[position];
        !planned.access.is_interface()
            || (planned.methods.len() % 2 == 1 && !self.style.has_pure_interfaces)
    }

    fn driver(&self, u: &mut Unstructured<'_>, name: &str, loader: usize) -> Result<model::Class> {
        let mut class = model::Class::new(61, PUBLIC_CLASS, name, OBJECT);
        let mut code = Writer::new(self, &mut class, loader, None, false);
        (0..u.int_in_range(2..=8)?).try_for_each(|_| code.guarded_action(u))?;
        match self.style.theme {
            Some(Theme::Threads) => code.call_kit("ThreadKit", "joinRivals", "", ""),
            Some(_) => code.call_kit("LoaderKit", "requests", "", ""),
            None => {}
        }
        code.call(op::INVOKESTATIC, LOG, ("take", "()Ljava/lang/String;"));
        let code = code.finish(op::ARETURN);
        class.add_method(
            Access::PUBLIC | Access::STATIC,
            "run",
            "()Ljava/lang/String;",
            Some(code),
        );
        Ok(class)
    }

    fn model(&self, u: &mut Unstructured<'_>, position: usize) -> Result<model::Class> {
        let planned = &self.types[position];
        let superclass = planned
            .superclass
            .map_or(OBJECT, |above| &self.types[above].name);
        let mut class =
            model::Class::new(planned.major, planned.access.0, &planned.name, superclass);
        planned
            .interfaces
            .iter()
            .for_each(|&interface| class.add_interface(&self.types[interface].name));
        self.add_fields(u, &mut class, position)?;
        self.add_nest(u, &mut class, position)?;
        if self.style.theme == Some(Theme::Reflection) {
            self.add_relatives(u, &mut class)?;
        }
        for &(access, (name, descriptor)) in &planned.methods {
            let mut code = Writer::new(self, &mut class, planned.loader, Some(position), false);
            code.note(&format!("{}.{name}{descriptor}", planned.name));
            let returns_nothing = descriptor.ends_with('V');
            if !returns_nothing {
                code.op(op::ACONST_NULL);
            }
            let code = code.finish(if returns_nothing {
                op::RETURN
            } else {
                op::ARETURN
            });
            class.add_method(
                access.0,
                name,
                descriptor,
                (!access.is_abstract()).then_some(code),
            );
        }
        if !planned.access.is_interface() {
            let mut code = Writer::new(self, &mut class, planned.loader, Some(position), false);
            code.op(op::ALOAD_0);
            code.call(op::INVOKESPECIAL, superclass, ("<init>", "()V"));
            let code = code.finish(op::RETURN);
            class.add_method(Access::PUBLIC, "<init>", "()V", Some(code));
        }
        for (flags, name) in [(Access::STATIC, STATIC_SCRIPT), (0, INSTANCE_SCRIPT)] {
            if self.has_scripts(position) {
                let mut code =
                    Writer::new(self, &mut class, planned.loader, Some(position), flags == 0);
                (0..u.int_in_range(1..=3)?).try_for_each(|_| code.guarded_action(u))?;
                let code = code.finish(op::RETURN);
                class.add_method(Access::PUBLIC | flags, name, "()V", Some(code));
            }
        }
        if !odds(u, 2)? {
            let code = self.initialiser(u, &mut class, position)?;
            class.add_method(Access::STATIC, "<clinit>", "()V", Some(code));
        }
        Ok(class)
    }

    fn add_fields(
        &self,
        u: &mut Unstructured<'_>,
        class: &mut model::Class,
        position: usize,
    ) -> Result<()> {
        for &(access, (name, descriptor)) in &self.types[position].fields {
            let constant = match descriptor {
                _ if !odds(u, 5)? => None,
                "I" => Some(class.pool.add(Constant::Integer(100 + position as i32))),
                "Ljava/lang/String;" => Some(class.pool.string(&self.types[position].name)),
                _ => None,
            };
            let attribute = |index| {
                Attribute::new(
                    &mut class.pool,
                    AttributeKind::ConstantValue,
                    vec![Value::Index(index)],
                )
            };
            let attribute = constant.map(attribute);
            class
                .add_field(access.0, name, descriptor)
                .attributes
                .extend(attribute);
        }
        Ok(())
    }

    fn add_nest(
        &self,
        u: &mut Unstructured<'_>,
        class: &mut model::Class,
        position: usize,
    ) -> Result<()> {
        if let Some(host) = self.types[position].nest_host {
            let host = class.pool.class(&self.types[host].name);
            class.add_attribute(AttributeKind::NestHost, vec![Value::Index(host)]);
        }
        let members = self
            .types
            .iter()
            .filter(|other| other.nest_host == Some(position));
        let members: Vec<_> = members
            .map(|member| class.pool.class(&member.name))
            .collect();
        if !members.is_empty() && !odds(u, 2)? {
            class.add_attribute(AttributeKind::NestMembers, vec![Value::indices(&members)]);
        }
        Ok(())
    }

    /// Attributes that only reflection reads. Every type lists the same members, unless it is to disagree.
    fn add_relatives(&self, u: &mut Unstructured<'_>, class: &mut model::Class) -> Result<()> {
        for (inner, outer) in self.types.iter().skip(1).zip(&self.types).step_by(2) {
            if odds(u, 3)? {
                continue;
            }
            let outer = if odds(u, 1)? {
                u.choose(&self.types)?
            } else {
                outer
            };
            if outer.name == inner.name {
                continue;
            }
            let [inner_index, outer_index] = [inner, outer].map(|it| class.pool.class(&it.name));
            let flags = inner.access.0 & !Access::SUPER | Access::STATIC;
            let indices = [inner_index, outer_index, class.pool.utf8("Member")];
            let row = indices
                .map(Value::Index)
                .into_iter()
                .chain([Value::Number(flags)]);
            class.add_row(AttributeKind::InnerClasses, row.collect());
        }
        Ok(())
    }

    /// It sets its statics between two runs of actions, so that a cycle sees them either unset or set.
    fn initialiser(
        &self,
        u: &mut Unstructured<'_>,
        class: &mut model::Class,
        position: usize,
    ) -> Result<Code> {
        let planned = &self.types[position];
        let mut code = Writer::new(self, class, planned.loader, Some(position), false);
        let act = |u: &mut Unstructured<'_>, code: &mut Writer<'_>| match odds(
            u,
            self.style.busy_initialiser,
        )? {
            true if odds(u, 3)? => code.action(u),
            true => code.guarded_action(u),
            false => Ok(()),
        };
        code.note(&format!("init {}", planned.name));
        let has_rival = self.style.theme == Some(Theme::Threads) && odds(u, 8)?;
        if has_rival {
            code.call_kit(
                "ThreadKit",
                "startRival",
                "",
                u.choose(&["patient", "interrupted"])?,
            );
        }
        act(u, &mut code)?;
        for &(_, signature) in planned
            .fields
            .iter()
            .filter(|(access, _)| access.is_static())
        {
            if !odds(u, 4)? {
                code.assign_static(u, &planned.name, signature)?;
            }
        }
        act(u, &mut code)?;
        if odds(u, self.style.failing_initialiser)? {
            code.create(u.choose(&FAILURES)?);
            return Ok(code.finish(op::ATHROW));
        }
        if has_rival {
            code.call_kit("ThreadKit", "endInitialiser", "", "");
        }
        code.note(&format!("done {}", planned.name));
        Ok(code.finish(op::RETURN))
    }
}
