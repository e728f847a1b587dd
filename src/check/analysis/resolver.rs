//! Resolving the constants of one class, each as the instruction that uses it would.

use super::evaluation::{is_question, is_watchful_handler};
use super::summary::{Edge, EdgeKind, Use, class_named_by, is_answer_of_probe, is_library};
use crate::bytecode::op;
use crate::classfile::{ClassFile, Constant, MemberRef, tag};
use crate::fault::Derivation;
use crate::finding::explain::element_name;
use crate::link::{self, Call, Declared, FieldUse, Reference};
use crate::names::{Name, descriptor};
use crate::static_host::{Class, PredictedError, StaticHost};

/// Why a constant cannot be resolved.
#[derive(Clone)]
pub struct Unresolved {
    pub thrown: PredictedError,
    /// The class that exists but cannot be loaded, if that is why.
    pub broken_class: Option<Name>,
}

impl From<PredictedError> for Unresolved {
    fn from(thrown: PredictedError) -> Self {
        Self {
            thrown,
            broken_class: None,
        }
    }
}

impl Unresolved {
    fn of_class(thrown: PredictedError, name: &[u8]) -> Self {
        let name = element_name(name);
        let is_circular = matches!(thrown.derivation(), Some(Derivation::Circularity { .. }));
        let is_absent = thrown
            .missing_class()
            .is_some_and(|missing| **missing == *name)
            && !thrown.is_unreadable();
        Self {
            broken_class: (!is_absent && (thrown.culprit.is_some() || is_circular))
                .then(|| name.into()),
            thrown,
        }
    }
}

pub struct Resolver<'a> {
    host: &'a StaticHost,
    class: &'a Class,
    file: &'a ClassFile,
    /// By pool index, one more than the position in `classes`; 0 until it is resolved.
    positions: Vec<u16>,
    classes: Vec<Result<Class, Unresolved>>,
    /// What the constants that were resolved set in motion, without their uses.
    pub targets: Vec<Edge>,
    pub missing_names: Vec<Name>,
}

impl<'a> Resolver<'a> {
    pub fn new(host: &'a StaticHost, class: &'a Class, file: &'a ClassFile) -> Self {
        let entries = usize::from(file.pool().count());
        let positions = vec![0; entries];
        Self {
            host,
            class,
            file,
            positions,
            classes: Vec::with_capacity(entries / 8),
            targets: Vec::new(),
            missing_names: Vec::new(),
        }
    }

    /// Resolves the operand of an instruction in the method called `method`.
    pub fn resolve(&mut self, opcode: u8, index: u16, method: &[u8]) -> Result<(), Unresolved> {
        match opcode {
            op::LDC | op::LDC_W | op::LDC2_W | op::INVOKEDYNAMIC => self.constant(index),
            op::GETSTATIC..=op::PUTFIELD => {
                self.field(index, opcode, FieldUse::Instruction { opcode, method })
            }
            Use::CATCH => self.catch_type(index),
            op::NEW => self.instantiate(index),
            _ => match Call::of_opcode(opcode) {
                Some(call) => self.call(index, call, false),
                None => self.load(index),
            },
        }
    }

    /// The class at `index`, with the list that its edges go into.
    #[inline]
    fn class(&mut self, index: u16) -> Result<(&Class, &mut Vec<Edge>), Unresolved> {
        let position = &mut self.positions[usize::from(index)];
        if *position == 0 {
            let name = self.file.class_name(index);
            let class = link::resolve_class(self.host, self.class, name);
            self.classes
                .push(class.map_err(|thrown| Unresolved::of_class(thrown, name)));
            *position = self.classes.len() as u16;
        }
        Ok((
            self.classes[usize::from(*position) - 1]
                .as_ref()
                .map_err(Unresolved::clone)?,
            &mut self.targets,
        ))
    }

    fn load(&mut self, index: u16) -> Result<(), Unresolved> {
        let (class, targets) = self.class(index)?;
        add(targets, EdgeKind::Load, class.element(), 0);
        Ok(())
    }

    fn catch_type(&mut self, index: u16) -> Result<(), Unresolved> {
        if is_watchful_handler(self.class(index)?.0) {
            self.ask();
        }
        self.load(index)
    }

    /// Notes that the method is worth reading.
    pub fn ask(&mut self) {
        add(&mut self.targets, EdgeKind::Ask, self.class, 0);
    }

    /// A string may be the name of a class that reflection will be given.
    pub fn string(&mut self, text: &[u8]) {
        let Some(name) = class_named_by(text) else {
            return;
        };
        match link::find(self.host, self.class.loader(), &name) {
            Ok(Some(class)) => add(&mut self.targets, EdgeKind::Mention, &class, 0),
            Ok(None) => {
                self.missing_names.push(name);
                self.ask();
            }
            Err(_) => self.ask(),
        }
    }

    fn instantiate(&mut self, index: u16) -> Result<(), Unresolved> {
        let host = self.host;
        let (class, targets) = self.class(index)?;
        link::check_instantiable(host, class)?;
        add(targets, EdgeKind::Instantiate, class, 0);
        Ok(())
    }

    fn field(&mut self, index: u16, opcode: u8, usage: FieldUse<'_>) -> Result<(), Unresolved> {
        let (host, accessor, file) = (self.host, self.class, self.file);
        let Some(member) = file.pool().member(index) else {
            return Ok(());
        };
        let (class, targets) = self.class(member.class_index)?;
        let field = link::resolve_field(host, &reference(accessor, class, member), usage)?;
        match opcode {
            op::GETSTATIC => add(targets, EdgeKind::GetStatic, field.class, field.index),
            op::PUTSTATIC => add(targets, EdgeKind::PutStatic, field.class, field.index),
            op::PUTFIELD if is_answer_of_probe(member.descriptor) => {
                add(targets, EdgeKind::PutField, field.class, field.index)
            }
            op::GETFIELD if is_answer_of_probe(member.descriptor) => {
                add(targets, EdgeKind::GetField, field.class, field.index)
            }
            _ => {}
        }
        Ok(())
    }

    fn call(&mut self, index: u16, call: Call, is_handle: bool) -> Result<(), Unresolved> {
        let (host, accessor, file) = (self.host, self.class, self.file);
        let Some(member) = file.pool().member(index) else {
            return Ok(());
        };
        let (class, targets) = self.class(member.class_index)?;
        let mut method = link::resolve_call(host, &reference(accessor, class, member), call)?;
        if call == Call::Special {
            method = link::select_special(host, accessor, class, method)?;
        }
        if !is_handle && is_library(method.class) && is_question(method.class.name(), member.name) {
            add(targets, EdgeKind::Ask, accessor, 0);
        }
        let access = method.member.access;
        let is_fixed = call == Call::Special || access.is_private() || access.is_final();
        match call {
            Call::Static if is_handle => {
                add(targets, EdgeKind::Load, method.class, 0);
                add(targets, EdgeKind::Refer, method.class, method.index);
            }
            Call::Static => add(targets, EdgeKind::CallStatic, method.class, method.index),
            _ if is_fixed => add(
                targets,
                if is_handle {
                    EdgeKind::Refer
                } else {
                    EdgeKind::Call
                },
                method.class,
                method.index,
            ),
            _ => dispatch(targets, call, class, method),
        }
        if method.member.is_signature_polymorphic() && is_library(method.class) {
            self.types(member.descriptor)?;
        }
        Ok(())
    }

    /// Resolves the classes of a descriptor, and gives the last.
    fn types(&mut self, text: &[u8]) -> Result<Option<Class>, Unresolved> {
        let mut last = None;
        for name in link::types(text).map(descriptor::class_name) {
            let resolve = |name| {
                link::resolve_class(self.host, self.class, name)
                    .map_err(|it| Unresolved::of_class(it, name))
            };
            last = name.map(resolve).transpose()?;
            last.iter()
                .for_each(|class| add(&mut self.targets, EdgeKind::Load, class.element(), 0));
        }
        Ok(last)
    }

    /// Resolves a loadable constant or a call site, with all that its bootstrap method is given (JVMS 5.4.3.6).
    fn constant(&mut self, index: u16) -> Result<(), Unresolved> {
        let file = self.file;
        let (mut pending, mut expanded) = (
            smallvec::SmallVec::<u16, 8>::from([index]),
            hashbrown::HashSet::new(),
        );
        while let Some(index) = pending.pop() {
            match file.pool().get(index) {
                Some(Constant::Class { .. }) => self.load(index)?,
                Some(Constant::MethodType { descriptor }) => {
                    _ = self.types(file.utf8(descriptor))?
                }
                Some(Constant::MethodHandle { kind, reference }) => self.handle(kind, reference)?,
                Some(
                    constant @ (Constant::Dynamic {
                        bootstrap,
                        name_and_type,
                    }
                    | Constant::InvokeDynamic {
                        bootstrap,
                        name_and_type,
                    }),
                ) if expanded.insert(index) => {
                    let Some((handle, arguments)) = file.bootstrap_method(bootstrap) else {
                        continue;
                    };
                    if let Some(Constant::MethodHandle { kind, reference }) =
                        file.pool().get(handle)
                    {
                        self.handle(kind, reference)?;
                    }
                    let made = self.types(
                        file.pool()
                            .name_and_type(name_and_type)
                            .unwrap_or_default()
                            .1,
                    )?;
                    if let Some(made) = made.filter(|it| {
                        it.is_interface() && matches!(constant, Constant::InvokeDynamic { .. })
                    }) {
                        add(&mut self.targets, EdgeKind::Instantiate, &made, 0);
                    }
                    let first = pending.len();
                    pending.extend(arguments);
                    pending[first..].reverse();
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// JVMS 5.4.3.5. HotSpot resolves the class, then the type, then the member.
    fn handle(&mut self, kind: u8, index: u16) -> Result<(), Unresolved> {
        let file = self.file;
        let Some(member) = file.pool().member(index) else {
            return Ok(());
        };
        self.class(member.class_index)?;
        self.types(member.descriptor)?;
        let opcode = match kind {
            tag::REF_GET_FIELD => op::GETFIELD,
            tag::REF_GET_STATIC => op::GETSTATIC,
            tag::REF_PUT_FIELD => op::PUTFIELD,
            tag::REF_PUT_STATIC => op::PUTSTATIC,
            _ => {
                self.call(index, Call::of_handle(kind).unwrap_or(Call::Static), true)?;
                if kind == tag::REF_NEW_INVOKE_SPECIAL {
                    let (class, targets) = self.class(member.class_index)?;
                    add(targets, EdgeKind::Instantiate, class, 0);
                }
                return Ok(());
            }
        };
        self.field(index, opcode, FieldUse::Handle)
    }
}

fn reference<'a, 'n>(
    accessor: &'n Class,
    class: &'a Class,
    member: MemberRef<'n>,
) -> Reference<'a, 'n, StaticHost> {
    let MemberRef {
        name,
        descriptor,
        is_interface,
        ..
    } = member;
    Reference {
        accessor: Some(accessor),
        class,
        name,
        descriptor,
        is_interface,
    }
}

fn add(targets: &mut Vec<Edge>, kind: EdgeKind, class: &Class, member: usize) {
    if !is_library(class) {
        targets.push(Edge {
            kind,
            class: class.data.number,
            named: 0,
            member: member as u16,
            used: Use::default(),
        });
    }
}

/// Whatever overrides a method of the JDK counts as called, so such a call matters only if selection can fail.
fn dispatch(targets: &mut Vec<Edge>, call: Call, named: &Class, method: Declared<'_, StaticHost>) {
    if !is_library(method.class)
        || method.member.access.is_abstract()
        || method.class.is_interface()
    {
        let (class, named, member) = (
            method.class.data.number,
            named.data.number,
            method.index as u16,
        );
        targets.push(Edge {
            kind: EdgeKind::Dispatch(call),
            class,
            named,
            member,
            used: Use::default(),
        });
    }
}
