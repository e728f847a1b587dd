//! Every reference of a class, found apart from `check` so that one which it overlooks shows as missed.

use std::collections::{BTreeMap, BTreeSet};

use foldhash::HashSet;

use crate::bytecode::instruction::instructions;
use crate::bytecode::op;
use crate::classfile::{ClassFile, Constant, tag};
use crate::dialect::Dialect;
use crate::link::{self, Host};
use crate::names::{Name, descriptor};
use crate::oracle::{MemberProbe, Probe};
use crate::static_host::{Class, StaticHost};

/// From this version on, a final field may be written only by an initialiser (JVMS 6.5, `putfield`).
const STRICT_FINALS_VERSION: u16 = 53;

pub struct Question {
    pub topic: Topic,
    pub probes: Vec<Probe>,
}

pub enum Topic {
    /// The first use of a pool entry by an opcode, or by a handler, in the methods where that can come to the same.
    Use {
        method: usize,
        opcode: Option<u8>,
        index: u16,
    },
    /// A method that a concrete class inherits a duty to answer.
    Selection { name: Name, descriptor: Name },
    /// An abstract method of a lambda's interface other than the lambda's own, by the pool index of the call site.
    Gap {
        index: u16,
        name: Name,
        descriptor: Name,
    },
}

pub fn of(host: &StaticHost, class: &Class, file: &ClassFile) -> Vec<Question> {
    let prober = Prober {
        file,
        dialect: host.dialect(),
    };
    let mut questions = prober.uses();
    let call_sites = questions
        .iter()
        .filter_map(|question| match question.topic {
            Topic::Use {
                opcode: Some(op::INVOKEDYNAMIC),
                index,
                ..
            } => Some(index),
            _ => None,
        });
    let gaps = call_sites.filter_map(|index| prober.gaps(host, class, index));
    questions.extend(gaps.flatten().collect::<Vec<_>>());
    if !class.access().is_abstract() && !class.is_interface() {
        questions.extend(selections(class));
    }
    questions
}

impl Topic {
    /// For a report, such as `invokestatic a/B.c()V in main`.
    pub fn describe(&self, file: &ClassFile) -> String {
        match *self {
            Self::Selection {
                ref name,
                ref descriptor,
            } => format!("select {name}{descriptor}"),
            Self::Gap {
                index,
                ref name,
                ref descriptor,
            } => format!("select {name}{descriptor} on the lambda #{index}"),
            Self::Use {
                method,
                opcode,
                index,
            } => {
                let member = file
                    .pool()
                    .member(index)
                    .map(|it| [it.class, b".", it.name, b" ", it.descriptor].concat());
                let target = member
                    .map(Name::from)
                    .or_else(|| file.pool().class_name(index).map(Name::from));
                let target =
                    target.map_or_else(|| format!("#{index}"), |target| target.to_string());
                let verb = opcode.and_then(op::mnemonic).unwrap_or("catch");
                format!(
                    "{verb} {target} in {}",
                    Name::from(file.utf8(file.methods[method].name))
                )
            }
        }
    }
}

struct Prober<'a> {
    file: &'a ClassFile,
    dialect: Dialect,
}

impl Prober<'_> {
    fn uses(&self) -> Vec<Question> {
        let (file, mut asked, mut questions) = (self.file, HashSet::default(), Vec::new());
        for (method, member) in file.methods.iter().enumerate() {
            let Some(code) = &member.code else { continue };
            let operands = instructions(file.slice(code.instructions))
                .map(|it| (Some(it.opcode), it.pool_index()));
            let catch_types = file
                .handlers(code)
                .filter(|it| it.catch_type != 0)
                .map(|it| (None, it.catch_type));
            for (opcode, index) in operands.chain(catch_types) {
                let may_write_final = match opcode {
                    Some(op::PUTFIELD) => file.utf8(member.name) == b"<init>",
                    Some(op::PUTSTATIC) => file.utf8(member.name) == b"<clinit>",
                    _ => false,
                } || file.version.major < STRICT_FINALS_VERSION;
                if asked.insert((opcode, index, may_write_final)) {
                    let probes =
                        self.probes(opcode.unwrap_or(op::CHECKCAST), index, may_write_final);
                    let topic = Topic::Use {
                        method,
                        opcode,
                        index,
                    };
                    questions.extend((!probes.is_empty()).then_some(Question { topic, probes }));
                }
            }
        }
        questions
    }

    fn probes(&self, opcode: u8, index: u16, may_write_final: bool) -> Vec<Probe> {
        let kind = match opcode {
            op::GETFIELD => tag::REF_GET_FIELD,
            op::GETSTATIC => tag::REF_GET_STATIC,
            op::PUTFIELD => tag::REF_PUT_FIELD,
            op::PUTSTATIC => tag::REF_PUT_STATIC,
            op::INVOKEVIRTUAL => tag::REF_INVOKE_VIRTUAL,
            op::INVOKESTATIC => tag::REF_INVOKE_STATIC,
            op::INVOKESPECIAL => tag::REF_INVOKE_SPECIAL,
            op::INVOKEINTERFACE => tag::REF_INVOKE_INTERFACE,
            op::NEW => return vec![Probe::New(index)],
            op::ANEWARRAY | op::MULTIANEWARRAY | op::CHECKCAST | op::INSTANCEOF => {
                return vec![Probe::Class(index)];
            }
            op::LDC | op::LDC_W | op::LDC2_W | op::INVOKEDYNAMIC => {
                let mut probes = self.constant(index);
                probes.extend(self.lambda(index));
                return probes;
            }
            _ => return Vec::new(),
        };
        Vec::from_iter(self.member(kind, index).map(|member| {
            Probe::Member(MemberProbe {
                may_write_final,
                ..member
            })
        }))
    }

    fn member(&self, kind: u8, index: u16) -> Option<MemberProbe> {
        let member = self.file.pool().member(index)?;
        let has_either_tag = matches!(
            kind,
            tag::REF_INVOKE_STATIC | tag::REF_INVOKE_SPECIAL | tag::REF_NEW_INVOKE_SPECIAL
        );
        Some(MemberProbe {
            class: member.class_index,
            kind,
            needs_interface: (has_either_tag && !self.dialect.ignores_method_reference_tags())
                .then_some(member.is_interface),
            may_write_final: false,
            name: member.name.into(),
            descriptor: member.descriptor.into(),
        })
    }

    fn lambda(&self, index: u16) -> Option<Probe> {
        let pool = self.file.pool();
        let Constant::InvokeDynamic {
            bootstrap,
            name_and_type,
        } = pool.get(index)?
        else {
            return None;
        };
        let (factory, arguments) = self.file.bootstrap_method(bootstrap)?;
        let parts: Option<Vec<_>> = std::iter::once(factory)
            .chain(arguments)
            .take(4)
            .map(|it| pool.get(it))
            .collect();
        let [
            Constant::MethodHandle {
                reference: factory, ..
            },
            Constant::MethodType { descriptor: erased },
            Constant::MethodHandle { kind, reference },
            Constant::MethodType {
                descriptor: dynamic,
            },
        ] = parts?[..]
        else {
            return None;
        };
        if pool.member(factory)?.class != b"java/lang/invoke/LambdaMetafactory" {
            return None;
        }
        let (name, site_type) = pool.name_and_type(name_and_type)?;
        Some(Probe::Lambda {
            target: self.member(kind, reference)?,
            name: name.into(),
            types: [site_type, self.file.utf8(erased), self.file.utf8(dynamic)].map(Name::from),
        })
    }

    /// For a call site that makes a lambda, a question on each abstract method of another name in its interface.
    fn gaps(&self, host: &StaticHost, class: &Class, index: u16) -> Option<Vec<Question>> {
        let Probe::Lambda {
            name: own,
            types: [site_type, ..],
            ..
        } = self.lambda(index)?
        else {
            return None;
        };
        let made = descriptor::class_name(descriptor::return_type(&site_type))?;
        let made = link::resolve_class(host, class, made).ok()?;
        let holders = std::iter::once(&made).chain(made.all_interfaces());
        let methods = holders.flat_map(|it| it.methods().iter());
        let object = made.superclass()?;
        let others = methods.filter(|it| {
            it.access.is_abstract()
                && *it.name != *own
                && object.declared_method(it.name, it.descriptor).is_none()
        });
        let others: BTreeSet<_> = others.map(|it| (it.name, it.descriptor)).collect();
        let questions = others.into_iter().map(|(name, descriptor)| {
            let mut probes = self.probes(op::INVOKEDYNAMIC, index, false);
            probes.push(Probe::Body {
                site_type: site_type.clone(),
                name: name.into(),
                descriptor: descriptor.into(),
            });
            Question {
                topic: Topic::Gap {
                    index,
                    name: name.into(),
                    descriptor: descriptor.into(),
                },
                probes,
            }
        });
        Some(questions.collect())
    }

    /// A dynamic constant or a call site takes its bootstrap method, its type, and then its arguments (JVMS 5.4.3.6).
    fn constant(&self, index: u16) -> Vec<Probe> {
        let (pool, mut probes) = (self.file.pool(), Vec::new());
        let (mut pending, mut seen) = (vec![index], HashSet::default());
        while let Some(index) = pending.pop() {
            match pool.get(index).filter(|_| seen.insert(index)) {
                Some(Constant::Class { .. }) => probes.push(Probe::Class(index)),
                Some(Constant::MethodHandle { kind, reference }) => {
                    probes.extend(self.member(kind, reference).map(Probe::Handle));
                }
                Some(
                    Constant::MethodType { descriptor } | Constant::NameAndType { descriptor, .. },
                ) => {
                    probes.push(Probe::Types(self.file.utf8(descriptor).into()));
                }
                Some(
                    Constant::Dynamic {
                        bootstrap,
                        name_and_type,
                    }
                    | Constant::InvokeDynamic {
                        bootstrap,
                        name_and_type,
                    },
                ) => {
                    if let Some((handle, arguments)) = self.file.bootstrap_method(bootstrap) {
                        let parts: Vec<_> = [handle, name_and_type]
                            .into_iter()
                            .chain(arguments)
                            .collect();
                        pending.extend(parts.into_iter().rev());
                    }
                }
                _ => {}
            }
        }
        probes
    }
}

/// The abstract methods of the class and its superclasses, and the instance methods of its interfaces.
fn selections(class: &Class) -> impl Iterator<Item = Question> {
    let supertypes = move || class.ancestry().chain(class.all_interfaces());
    // Whether an interface declares the method, and whether it is hidden in another package.
    let mut duties = BTreeMap::<_, (bool, bool)>::new();
    for holder in supertypes() {
        let is_duty = |method: &link::Member<'_>| {
            method.is_virtual() && (holder.is_interface() || method.access.is_abstract())
        };
        for method in holder.methods().iter().filter(is_duty) {
            let (of_interface, is_foreign) =
                duties.entry((method.name, method.descriptor)).or_default();
            *of_interface |= holder.is_interface();
            *is_foreign |= method.access.is_package_private() && !holder.shares_package_with(class);
        }
    }
    duties
        .into_iter()
        .map(move |((name, descriptor), (of_interface, is_foreign))| {
            let declarers =
                supertypes().filter(|holder| holder.declared_method(name, descriptor).is_some());
            let declarers = declarers.map(|holder| holder.name().clone()).collect();
            let (name, descriptor) = (Name::from(name), Name::from(descriptor));
            let topic = Topic::Selection {
                name: name.clone(),
                descriptor: descriptor.clone(),
            };
            Question {
                topic,
                probes: vec![Probe::Selection {
                    name,
                    descriptor,
                    of_interface,
                    is_foreign,
                    declarers,
                }],
            }
        })
}
