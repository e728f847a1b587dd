//! Turning what the JVM would throw into findings: the root cause, the facts around it, and the usual cure.

pub mod code;
mod members;
mod missing;
mod needs;

use std::sync::{Arc, OnceLock};

use hashbrown::HashMap;
pub use members::describe;
use missing::Inventory;
use needs::{Declarations, Deployed, Lack};
use parking_lot::Mutex;

use super::{Finding, Subject};
use crate::bytecode::instruction::Instruction;
use crate::classfile::ClassFile;
use crate::fault::{
    self, ClassInfo, Denial, Derivation, Fault, FormatFault, FormatRule, LinkFault, Phase, Rule,
};
use crate::link::Host;
use crate::names::{Name, descriptor};
use crate::source::{Element, class_file_path, maven};
use crate::static_host::{BadMethod, Class, Culprit, Defect, Loader, PredictedError, StaticHost};

/// Why something fails, and what to do about it.
#[derive(Clone, Default)]
struct Diagnosis {
    cause: String,
    facts: Vec<String>,
    hint: Option<String>,
    lack: Option<Lack>,
}

impl Diagnosis {
    fn of(cause: impl Into<String>) -> Self {
        Self {
            cause: cause.into(),
            ..Self::default()
        }
    }

    fn fact(mut self, fact: String) -> Self {
        self.facts.push(fact);
        self
    }

    fn hint(self, hint: impl Into<String>) -> Self {
        Self {
            hint: Some(hint.into()),
            ..self
        }
    }
}

pub struct Explainer<'a> {
    host: &'a StaticHost,
    /// Those that hold the user's classes.
    loaders: &'a [Loader],
    inventory: OnceLock<Inventory>,
    missing: Mutex<HashMap<Name, Diagnosis>>,
    artifacts: Mutex<HashMap<String, Option<String>>>,
    deployed: OnceLock<Deployed<'a>>,
    declarations: Mutex<HashMap<String, Arc<Declarations>>>,
}

impl<'a> Explainer<'a> {
    pub fn new(host: &'a StaticHost, loaders: &'a [Loader]) -> Self {
        Self {
            host,
            loaders,
            inventory: OnceLock::new(),
            missing: Mutex::default(),
            artifacts: Mutex::default(),
            deployed: OnceLock::new(),
            declarations: Mutex::default(),
        }
    }

    pub fn subject(&self, class: &Class) -> Subject {
        let source = self.host.location(class.loader(), class.data.origin);
        Subject {
            class: class.name().dotted(),
            loader: class.loader().data.name().to_string(),
            source,
        }
    }

    /// The finding that `subject` fails with `thrown`.
    pub fn finding(&self, subject: Subject, phase: Phase, thrown: &PredictedError) -> Finding {
        let dialect = self.host.dialect();
        let whole_message = thrown.whole_message(dialect);
        let message = whole_message.lines().next().unwrap_or_default().to_owned();
        let Diagnosis {
            cause,
            mut facts,
            hint,
            lack,
        } = self.diagnose(thrown, &message);
        // A class that fails because another does has that one's needs.
        let user = thrown
            .root_culprit()
            .map_or(&subject.source, |culprit| &culprit.source);
        let (need, cure) = lack.map(|lack| self.need(user, lack)).unzip();
        if let Some(culprit) = thrown
            .culprit
            .as_deref()
            .filter(|culprit| culprit.class.dotted() != subject.class)
            && !matches!(
                thrown.derivation(),
                Some(Derivation::LoadBreaksConstraint { .. })
            )
        {
            let verb = if culprit.phase() == Phase::Load {
                "loaded"
            } else {
                "linked"
            };
            facts.insert(
                0,
                format!(
                    "it needs {} of {}, which cannot be {verb}",
                    culprit.class.dotted(),
                    culprit.source
                ),
            );
        }
        Finding {
            error: thrown.error_class(dialect).name().to_owned(),
            whole_message: Some(whole_message).filter(|whole| *whole != message),
            message,
            reference: thrown.missing_class().map(Name::dotted),
            explanation: facts,
            need: need.map(Box::new),
            hint: hint.or(cure.flatten()),
            ..Finding::new(subject, phase, thrown.rule(), cause)
        }
    }

    /// The findings for a class that fails to link: one for each bad method of its own, or else one for the class.
    pub fn link_findings(
        &self,
        class: &Class,
        file: Option<&ClassFile>,
        thrown: &PredictedError,
    ) -> Vec<Finding> {
        let subject = self.subject(class);
        match file.filter(|_| thrown.is_verdict_on(class)) {
            Some(file) => thrown
                .bad_methods()
                .iter()
                .map(|it| self.method_finding(subject.clone(), file, it))
                .collect(),
            None => vec![self.finding(subject, Phase::Link, thrown)],
        }
    }

    fn method_finding(&self, subject: Subject, file: &ClassFile, method: &BadMethod) -> Finding {
        let mut finding = self.finding(subject, Phase::Link, &method.thrown);
        finding.site = Some(code::site(file, method.index, method.offset));
        finding.instructions = method
            .offset
            .map(|offset| code::listing(file, method.index, offset))
            .unwrap_or_default();
        if let Some(class) = &method.loading {
            let code = file.methods[method.index]
                .code
                .map(|code| file.slice(code.instructions))
                .unwrap_or_default();
            let occasion = match method
                .offset
                .and_then(|offset| Instruction::at(code, offset.into()))
            {
                Some(instruction) => format!("`{}`", code::instruction_text(file, &instruction)),
                None => "the exception handlers".to_owned(),
            };
            finding.explanation.insert(
                0,
                format!("the verifier loads {} to check {occasion}", class.dotted()),
            );
        } else if let Fault::Verify(fault) = &*method.thrown.fault {
            code::add_types(&mut finding, fault);
        }
        finding
    }

    fn diagnose(&self, thrown: &PredictedError, message: &str) -> Diagnosis {
        let broken = || {
            thrown
                .rule()
                .rsplit('/')
                .next()
                .unwrap_or_default()
                .replace('-', " ")
        };
        match (&*thrown.fault, thrown.root_culprit()) {
            (
                _,
                Some(Culprit {
                    source,
                    class,
                    failure: Defect::Unreadable(cause),
                    ..
                }),
            ) => {
                let unreadable = Diagnosis::of(format!("class files of {source} cannot be read"));
                let diagnosis = unreadable.fact(format!("{}: {cause}", class_file_path(class)));
                if thrown.is_limit() {
                    diagnosis.hint(
                        "this is a limit of classproof's, so the JVM's own verdict is unknown",
                    )
                } else {
                    diagnosis
                }
            }
            (Fault::Format(fault), culprit) => culprit
                .and_then(|culprit| diagnose_format(fault, culprit))
                .unwrap_or_else(|| {
                    let place =
                        format!("the fault is at byte {} of the class file", fault.offset());
                    Diagnosis::of(format!("malformed class file: {}", broken())).fact(place)
                }),
            (Fault::Verify(fault), _) => {
                let diagnosis = Diagnosis::of(format!(
                    "bad bytecode: {}",
                    broken().trim_start_matches("old ")
                ));
                Diagnosis {
                    hint: code::hint(fault).map(str::to_owned),
                    ..diagnosis
                }
            }
            (Fault::Link(LinkFault::Derivation(fault)), _) => {
                self.diagnose_derivation(fault, message)
            }
            (Fault::Link(LinkFault::Resolution(fault)), _) => {
                self.diagnose_resolution(fault, message)
            }
        }
    }

    fn diagnose_derivation(&self, fault: &Derivation, message: &str) -> Diagnosis {
        let skew = |cause: String, supertype: &ClassInfo| {
            let hint = "it was compiled against another version of that type; align the versions, or recompile";
            self.blame(Diagnosis::of(cause), supertype, hint)
        };
        match fault {
            Derivation::ClassNotFound { name } => {
                let inventory = self
                    .inventory
                    .get_or_init(|| Inventory::of(self.host, self.loaders));
                let diagnose = || inventory.diagnose(self.host, self.loaders, name);
                self.missing
                    .lock()
                    .entry(name.clone())
                    .or_insert_with(diagnose)
                    .clone()
            }
            Derivation::Circularity { .. } => Diagnosis::of("classes are their own supertypes"),
            Derivation::ProhibitedPackage { .. } => {
                Diagnosis::of("only the JDK may define classes in java.*")
            }
            Derivation::SuperclassIsInterface { superclass: it, .. } => {
                skew(format!("{it} is an interface"), it)
            }
            Derivation::SuperinterfaceIsClass { supertype: it, .. } => {
                skew(format!("{it} is not an interface"), it)
            }
            Derivation::FinalSuperclass { superclass: it, .. } => {
                skew(format!("{it} is final"), it)
            }
            Derivation::SealedSuperclass { superclass: it, .. }
            | Derivation::SealedSuperinterface { interface: it, .. } => {
                skew(format!("{it} is sealed"), it)
            }
            Derivation::OverridesFinalMethod { method, .. } => {
                skew(format!("{} is final", describe(method)), &method.class)
            }
            Derivation::InaccessibleSuperclass {
                class,
                superclass: it,
                denial,
            }
            | Derivation::InaccessibleSuperinterface {
                class,
                interface: it,
                denial,
            } => self.diagnose_denial(class, it, *denial),
            Derivation::LoadBreaksConstraint {
                class, existing, ..
            } => self.diagnose_clash(&class.name, [class, existing]),
            Derivation::OverrideBreaksConstraint { clash, .. }
            | Derivation::ImplementationBreaksConstraint { clash, .. } => {
                self.diagnose_clash(&clash.name, [&clash.one, &clash.other])
            }
            _ => Diagnosis::of(message),
        }
    }

    fn diagnose_denial(
        &self,
        accessor: &ClassInfo,
        target: &ClassInfo,
        denial: Denial,
    ) -> Diagnosis {
        let name = |class: &ClassInfo| {
            class
                .module
                .name
                .as_deref()
                .unwrap_or("ALL-UNNAMED")
                .to_owned()
        };
        let (from, to, package) = (
            name(accessor),
            name(target),
            Name::from(descriptor::package(&target.name)).dotted(),
        );
        match denial {
            Denial::NotExported => Diagnosis::of(format!("module {to} does not export {package}"))
                .hint(format!(
                    "stop using the package, or pass `--add-exports {to}/{package}={from}`"
                )),
            Denial::NotRead => Diagnosis::of(format!("module {from} does not read {to}")).hint(
                format!("require it in module-info.java, or pass `--add-reads {from}={to}`"),
            ),
            Denial::NotPublic => self.split_package(accessor, target).unwrap_or_else(|| {
                self.blame(
                    Diagnosis::of(format!("{target} is not public")),
                    target,
                    members::VERSION_SKEW,
                )
            }),
        }
    }

    /// The diagnosis for two classes that share a package's name but not its loader (JVMS 5.3).
    fn split_package(&self, one: &ClassInfo, other: &ClassInfo) -> Option<Diagnosis> {
        let package = Some(descriptor::package(&one.name))
            .filter(|&it| it == descriptor::package(&other.name))?;
        let package = Name::from(package).dotted();
        let split =
            Diagnosis::of(format!("package {package} is split between loaders {} and {}", one.loader, other.loader))
                .hint(
                    "package-private access needs one loader; keep the whole package in one, or make the target public",
                );
        (one.loader != other.loader).then(|| self.provenance(self.provenance(split, one), other))
    }

    fn diagnose_clash(&self, name: &Name, parties: [&ClassInfo; 2]) -> Diagnosis {
        let class = Name::from(element_name(name));
        let mut diagnosis = Diagnosis::of(format!("two loaders disagree on {}", class.dotted()))
            .hint("a type that crosses between loaders must come from one of them; remove the other copy");
        for (loader, copy) in self.copies(&class_file_path(&class)) {
            let (loader, source) = (loader.data.name(), self.describe_source(copy));
            diagnosis = diagnosis.fact(format!("loader '{loader}' has a copy in {source}"));
        }
        let users = parties.into_iter().filter(|party| party.name != class);
        users.fold(diagnosis, |diagnosis, party| {
            self.provenance(diagnosis, party)
        })
    }

    /// Adds that a class is not what its user was compiled against.
    fn blame(&self, diagnosis: Diagnosis, info: &ClassInfo, usual_hint: &'static str) -> Diagnosis {
        let diagnosis = self.provenance(diagnosis, info);
        let class = self.class_of(info);
        let element = class
            .as_ref()
            .and_then(|class| self.host.element(class.loader(), class.data.origin));
        let Some(element) = element else {
            return diagnosis.hint(usual_hint);
        };
        let lack = Lack {
            package: Name::from(descriptor::package(&info.name)).dotted(),
            supplier: Some(element.location().to_owned()),
            usual_hint: Some(usual_hint),
            ..Lack::default()
        };
        Diagnosis {
            lack: Some(lack),
            ..diagnosis
        }
    }

    /// Adds where a class comes from.
    fn provenance(&self, diagnosis: Diagnosis, info: &ClassInfo) -> Diagnosis {
        let Some(class) = self.class_of(info) else {
            return diagnosis;
        };
        let element = self.host.element(class.loader(), class.data.origin);
        let source = element.map_or_else(
            || self.subject(&class).source,
            |element| self.describe_source(element),
        );
        let loader = if self.loaders.len() > 1 {
            format!(", in loader '{}'", class.loader().data.name())
        } else {
            String::new()
        };
        diagnosis.fact(format!("{info} comes from {source}{loader}"))
    }

    fn class_of(&self, info: &ClassInfo) -> Option<Class> {
        let builtin = [
            self.host.boot_loader(),
            self.host.platform_loader(),
            self.host.application_loader(),
        ];
        let mut named = self
            .loaders
            .iter()
            .chain(builtin)
            .filter_map(|loader| loader.loaded(&info.name));
        named.find(|class| *class.module().info() == info.module)
    }

    /// Every element that holds the class file at `path`, with its loader.
    pub fn copies(&self, path: &str) -> impl Iterator<Item = (&'a Loader, &'a Element)> {
        let builtin = [self.host.boot_loader(), self.host.platform_loader()];
        builtin
            .into_iter()
            .chain(self.loaders)
            .flat_map(move |loader| {
                let class_path = loader.data.class_path();
                class_path
                    .holders(path)
                    .map(move |position| (loader, &class_path.elements()[position]))
            })
    }

    /// The Maven coordinates of an element.
    pub fn artifact(&self, element: &Element) -> Option<String> {
        self.artifacts
            .lock()
            .entry_ref(element.location())
            .or_insert_with(|| maven::coordinates(element))
            .clone()
    }

    /// An element's location, with its Maven coordinates.
    pub fn describe_source(&self, element: &Element) -> String {
        let location = element.location();
        self.artifact(element).map_or_else(
            || location.to_owned(),
            |artifact| format!("{location} ({artifact})"),
        )
    }
}

fn diagnose_format(
    fault: &FormatFault,
    Culprit { class, source, .. }: &Culprit,
) -> Option<Diagnosis> {
    Some(match (fault.kind(), fault.subjects()) {
        (FormatRule::VersionTooNew, [fault::Subject::Number(major), ..]) => {
            let release = major.saturating_sub(44);
            Diagnosis::of(format!("classes of {source} need Java {release}")).hint(format!(
                "use JDK {release} or later, or a build that was compiled with an older `--release`"
            ))
        }
        (FormatRule::PreviewNotEnabled, _) => {
            Diagnosis::of(format!("classes of {source} use preview features"))
                .hint("pass `--enable-preview`")
        }
        (FormatRule::WrongName, [fault::Subject::Text(actual), ..]) => {
            let path = class_file_path(class);
            Diagnosis::of(format!(
                "class files of {source} are not where their names say"
            ))
            .fact(format!("{path} holds {}", actual.dotted()))
            .hint(missing::misplacement_hint(&path))
        }
        _ => return None,
    })
}

/// The class at the bottom of an array class's name, or any other class's own name.
pub fn element_name(class: &[u8]) -> &[u8] {
    descriptor::element_class(class)
        .filter(|_| class.starts_with(b"["))
        .unwrap_or(class)
}
