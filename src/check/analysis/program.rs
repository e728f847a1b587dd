//! Questions about the methods, fields and packages of a deployment as a whole.

use std::sync::{Arc, OnceLock};

use hashbrown::{HashMap, HashSet};

pub(super) use super::Program;
use super::errors::Errors;
use super::libraries::own_units;
use super::summary::{Edge, EdgeKind, Fate, Summary};
use crate::classfile::{ClassFile, Constant};
use crate::fault::{Derivation, ErrorClass, Fault, LinkFault, Resolution, Rule};
use crate::finding::explain::element_name;
use crate::link::{self, Declared, Host, Member};
use crate::names::descriptor;
use crate::static_host::{Class, PredictedError, StaticHost};

/// The prefixes of packages that only a JDK has.
const OF_JDK: [&[u8]; 3] = [b"java/", b"jdk/", b"sun/"];

/// A method of a linked unit.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Method {
    unit: u32,
    index: u16,
}

/// An instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Site {
    pub method: Method,
    pub offset: u16,
}

impl Method {
    pub fn new(unit: usize, index: usize) -> Self {
        Self {
            unit: unit as u32,
            index: index as u16,
        }
    }

    pub fn unit(self) -> usize {
        self.unit as usize
    }

    pub fn index(self) -> usize {
        self.index.into()
    }

    pub fn at(self, offset: u16) -> Site {
        Site {
            method: self,
            offset,
        }
    }
}

/// What is worked out of all the summaries, mostly when it is first needed.
pub(super) struct Tables {
    /// By unit, the number of its first method; and then how many there are.
    first_methods: Vec<usize>,
    files: Vec<OnceLock<Option<Arc<ClassFile>>>>,
    /// By the number of a class, the units that name it as a supertype.
    subtypes: OnceLock<HashMap<u32, Vec<usize>>>,
    own: OnceLock<Vec<bool>>,
    callers: OnceLock<HashMap<Method, Vec<Method>>>,
    foreign_writes: OnceLock<HashSet<(u32, u16)>>,
    property_names: OnceLock<HashSet<Vec<u8>>>,
    /// Each package and each prefix of one, with whether it has classes itself.
    packages: OnceLock<HashMap<Vec<u8>, bool>>,
}

impl Tables {
    pub fn new(outcomes: &[Fate]) -> Self {
        let (mut first_methods, mut count) = (vec![0], 0);
        for outcome in outcomes {
            count += outcome.summary().map_or(0, |it| it.starts.len() - 1);
            first_methods.push(count);
        }
        Self {
            first_methods,
            files: outcomes.iter().map(|_| OnceLock::new()).collect(),
            subtypes: OnceLock::new(),
            own: OnceLock::new(),
            callers: OnceLock::new(),
            foreign_writes: OnceLock::new(),
            property_names: OnceLock::new(),
            packages: OnceLock::new(),
        }
    }
}

impl Program<'_> {
    pub fn summaries(&self) -> impl Iterator<Item = (usize, &Summary)> {
        let outcomes = self.outcomes.iter().enumerate();
        outcomes.filter_map(|(unit, outcome)| Some((unit, outcome.summary()?)))
    }

    /// The class file of a unit, which is read again and then kept.
    pub fn file(&self, unit: usize) -> Option<Arc<ClassFile>> {
        let read = || self.host.file_of(self.outcomes[unit].class()?);
        self.tables.files[unit].get_or_init(read).clone()
    }

    pub fn method_count(&self) -> usize {
        self.tables.first_methods[self.units.len()]
    }

    pub fn number_of(&self, method: Method) -> usize {
        self.tables.first_methods[method.unit()] + method.index()
    }

    pub fn summary_of(&self, method: Method) -> &Summary {
        let summary = self.outcomes[method.unit()].summary();
        summary.expect("only linked units have methods")
    }

    pub fn member(&self, method: Method) -> Member<'_> {
        self.summary_of(method).class.methods().at(method.index())
    }

    pub fn edges_of(&self, method: Method) -> &[Edge] {
        self.summary_of(method).edges_of(method.index())
    }

    /// `None` unless the unit is linked.
    pub fn method_at(&self, unit: usize, index: usize) -> Option<Method> {
        self.outcomes[unit]
            .summary()
            .map(|_| Method::new(unit, index))
    }

    pub fn method(&self, declared: Declared<'_, StaticHost>) -> Option<Method> {
        self.method_at(self.unit_of(declared.class)?, declared.index)
    }

    /// The method that a call resolves to.
    pub fn method_of(&self, edge: &Edge) -> Option<Method> {
        self.method_at(self.unit_numbered(edge.class)?, edge.member.into())
    }

    pub fn is_abstract(&self, call: &Edge) -> bool {
        let methods = self.class(call.class).methods();
        methods.at(call.member.into()).access.is_abstract()
    }

    pub fn initialiser(&self, unit: usize) -> Option<Method> {
        Some(Method::new(
            unit,
            self.outcomes[unit].summary()?.initialiser()?,
        ))
    }

    /// The units that can be instances of `class`; `None` if it has more than `most` subtypes.
    pub fn concrete_subtypes(&self, class: &Class, most: usize) -> Option<Vec<usize>> {
        let subtypes = self.tables.subtypes.get_or_init(|| {
            let mut subtypes = HashMap::<u32, Vec<usize>>::new();
            for (unit, summary) in self.summaries() {
                for supertype in summary
                    .class
                    .supertypes()
                    .filter(|it| it.superclass().is_some())
                {
                    subtypes
                        .entry(supertype.data.number)
                        .or_default()
                        .push(unit);
                }
            }
            subtypes
        });
        let (mut found, mut next) = (vec![self.unit_of(class)?], 0);
        while let Some(&unit) = found.get(next) {
            next += 1;
            for subtype in subtypes
                .get(&self.outcomes[unit].class()?.data.number)
                .into_iter()
                .flatten()
            {
                if found.len() > most {
                    return None;
                } else if !found.contains(subtype) {
                    found.push(*subtype);
                }
            }
        }
        found.retain(|&unit| self.is_concrete(unit));
        Some(found)
    }

    pub fn is_concrete(&self, unit: usize) -> bool {
        let class = self.outcomes[unit].class();
        class.is_some_and(|it| !it.access().is_abstract() && !it.is_interface())
    }

    /// The methods that call a static method which has a handler.
    pub fn callers_of_catcher(&self, method: Method) -> &[Method] {
        let callers = self.tables.callers.get_or_init(|| {
            let mut callers = HashMap::<Method, Vec<Method>>::new();
            for (unit, summary) in self.summaries() {
                for caller in (0..summary.starts.len() - 1).map(|index| Method::new(unit, index)) {
                    let calls = self
                        .edges_of(caller)
                        .iter()
                        .filter(|it| it.kind == EdgeKind::CallStatic);
                    let callees = calls.filter_map(|it| self.method_of(it));
                    for callee in callees.filter(|&it| self.summary_of(it).catches(it.index())) {
                        callers.entry(callee).or_default().push(caller);
                    }
                }
            }
            callers
        });
        callers.get(&method).map_or(&[], Vec::as_slice)
    }

    /// Whether every constructor of a unit that uses an absent library takes an object of one.
    pub fn wraps_absent_library(&self, unit: usize) -> bool {
        let Some(summary) = self.outcomes[unit]
            .summary()
            .filter(|it| !it.references.is_empty())
        else {
            return false;
        };
        let is_absent = |name: &[u8]| {
            matches!(
                link::find(self.host, summary.class.loader(), name),
                Ok(None)
            ) && self.kind_of_missing(name) == Errors::ABSENT
        };
        let mut constructors = summary.class.methods().named(b"<init>").peekable();
        constructors.peek().is_some()
            && constructors.all(|(_, constructor)| {
                let mut taken = descriptor::parameters(constructor.descriptor)
                    .filter_map(descriptor::class_name);
                taken.any(is_absent)
            })
    }

    /// Whether a class other than its own writes the field that `edge` uses.
    pub fn is_written_from_outside(&self, edge: &Edge) -> bool {
        let writes = self.tables.foreign_writes.get_or_init(|| {
            let mut writes = HashSet::new();
            for (_, summary) in self.summaries() {
                let own = summary.class.data.number;
                let edges = summary.edges.iter();
                let all =
                    edges.filter(|it| matches!(it.kind, EdgeKind::PutStatic | EdgeKind::PutField));
                writes.extend(
                    all.filter(|it| it.class != own)
                        .map(|it| (it.class, it.member)),
                );
            }
            writes
        });
        writes.contains(&(edge.class, edge.member))
    }

    pub fn strings_of(&self, unit: usize) -> Vec<Vec<u8>> {
        let Some(file) = self.file(unit) else {
            return Vec::new();
        };
        let texts = (1..file.pool().count()).filter_map(|index| match file.pool().get(index)? {
            Constant::String { text } => Some(file.utf8(text).to_vec()),
            _ => None,
        });
        texts.collect()
    }

    /// Whether a unit is written in Groovy, which calls methods by their names.
    pub fn is_dynamic(&self, unit: usize) -> bool {
        self.file(unit).is_some_and(|file| {
            let source = file.text_attribute(file.attributes, "SourceFile");
            source.is_some_and(|it| it.ends_with(b".groovy"))
        })
    }

    /// Whether a class that sets system properties has this name among its constants.
    pub fn may_set_property(&self, key: &str) -> bool {
        let names = self.tables.property_names.get_or_init(|| {
            let setters = self.summaries().filter(|(_, it)| it.sets_properties);
            setters
                .flat_map(|(unit, _)| self.strings_of(unit))
                .collect()
        });
        names.contains(key.as_bytes())
    }

    fn packages(&self) -> &HashMap<Vec<u8>, bool> {
        self.tables.packages.get_or_init(|| {
            let mut packages = HashMap::new();
            for unit in &self.units {
                let mut package = descriptor::package(unit.name.as_bytes());
                if packages.get(package) != Some(&true) {
                    packages.insert(package.to_vec(), true);
                    while !package.is_empty() {
                        package = descriptor::package(package);
                        packages.entry(package.to_vec()).or_insert(false);
                    }
                }
            }
            packages
        })
    }

    /// What stands for the library of a missing class: the outermost package around it that the deployment has
    /// nothing under. A first segment alone says too little.
    pub fn library_of<'n>(&self, class: &'n [u8]) -> &'n [u8] {
        let mut library = descriptor::package(class);
        loop {
            let outer = descriptor::package(library);
            if !outer.contains(&b'/') || self.packages().contains_key(outer) {
                return library;
            }
            library = outer;
        }
    }

    /// Whether a unit is the application's own, and not a library's.
    pub fn is_own(&self, unit: usize) -> bool {
        self.tables.own.get_or_init(|| own_units(self))[unit]
    }

    pub fn kind_of_missing(&self, class: &[u8]) -> Errors {
        let package = descriptor::package(element_name(class));
        if self.packages().get(package) == Some(&true) {
            Errors::SKEW
        } else if self.host.layer().position_of(package).is_some()
            || OF_JDK.iter().any(|it| class.starts_with(it))
        {
            Errors::JDK
        } else {
            Errors::ABSENT
        }
    }

    pub fn kind_of(&self, thrown: &PredictedError) -> Errors {
        if let Some(class) = thrown.missing_class() {
            return self.kind_of_missing(class);
        }
        let skew_of = |class: &[u8]| match link::find(self.host, self.host.platform_loader(), class)
        {
            Ok(Some(_)) => Errors::JDK,
            _ => Errors::SKEW,
        };
        if let Fault::Link(LinkFault::Resolution(fault)) = &*thrown.fault {
            return match &**fault {
                Resolution::NoSuchField { field: member }
                | Resolution::NoSuchMethod { method: member } => {
                    Errors::MEMBER | skew_of(&member.class.name)
                }
                Resolution::InaccessibleClass { class, .. } => skew_of(&class.name),
                _ => Errors::SKEW,
            };
        }
        if let Some(
            Derivation::InaccessibleSuperclass {
                superclass: supertype,
                ..
            }
            | Derivation::InaccessibleSuperinterface {
                interface: supertype,
                ..
            },
        ) = thrown.derivation()
        {
            return skew_of(&supertype.name);
        }
        match thrown.error_class(self.host.dialect()) {
            ErrorClass::UnsupportedClassVersionError => Errors::JDK,
            _ => Errors::SKEW,
        }
    }

    /// The binary name of the class of the error.
    pub fn exception_of(&self, thrown: &PredictedError) -> &'static str {
        thrown.error_class(self.host.dialect()).name()
    }
}
