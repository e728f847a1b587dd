//! Starting from the entry points.

use std::collections::BTreeSet;

use hashbrown::HashSet;

use super::Program;
use super::errors::Errors;
use super::main_class;
use super::program::Method;
use super::reach::{Node, Reach, Target};
use super::summary::{EdgeKind, Use};
use crate::check::Unit;
use crate::check::deployment::Entry;
use crate::error::Error;
use crate::fault::Phase;
use crate::finding::{Finding, Subject};
use crate::link;
use crate::names::Name;
use crate::static_host::{Class, Loader, Origin};

/// Works out all that the deployment's entry points lead to, and gives the findings for those that are not there.
pub fn explore(program: &Program<'_>, reach: &mut Reach<'_, '_>) -> Result<Vec<Finding>, Error> {
    let mut roots = Roots {
        program,
        reach,
        whole: BTreeSet::new(),
        findings: Vec::new(),
    };
    for entry in &program.deployment.topology.entries {
        roots.add(entry)?;
    }
    roots.reach.settle();
    roots.explore_whole_classes();
    if roots.reach.load_order.is_empty() && roots.findings.is_empty() {
        let problem = "the entry points lead to no class of the deployment";
        return Err(Error::NoEntryPoint(problem.to_owned()));
    }
    Ok(roots.findings)
}

struct Roots<'r, 'p, 'a> {
    program: &'r Program<'r>,
    reach: &'r mut Reach<'p, 'a>,
    /// The units all of whose methods may be called from outside.
    whole: BTreeSet<usize>,
    findings: Vec<Finding>,
}

impl Roots<'_, '_, '_> {
    /// The chosen units of one loader, or of all.
    fn units_where(
        &self,
        loader: Option<usize>,
        is_chosen: impl Fn(&Unit<'_>) -> bool,
    ) -> Vec<usize> {
        // They are in the order of their loaders.
        let units = &self.program.units;
        let first_of = |loader: usize| units.partition_point(|unit| unit.loader < loader);
        let positions = loader.map_or(0..units.len(), |it| first_of(it)..first_of(it + 1));
        positions.filter(|&unit| is_chosen(&units[unit])).collect()
    }

    fn add(&mut self, entry: &Entry) -> Result<(), Error> {
        let whole = match entry {
            &Entry::Element { loader, element } => self.units_where(Some(loader), |unit| {
                unit.origin == Origin::ClassPath { element }
            }),
            Entry::ModulePath => {
                self.units_where(None, |unit| matches!(unit.origin, Origin::Module { .. }))
            }
            Entry::Pattern {
                loader,
                pattern,
                named_by,
            } => self.add_pattern(*loader, pattern).ok_or_else(|| {
                Error::Usage(format!(
                    "{named_by}: `{}` matches no class or method",
                    pattern.escape_debug()
                ))
            })?,
            Entry::Component {
                loader,
                class,
                named_by,
            } => Vec::from_iter(self.named(*loader, class, named_by)),
            Entry::Main {
                loader,
                class,
                named_by,
            } => {
                if let Some(unit) = self.named(*loader, class, named_by)
                    && let Err(finding) = main_class::launch_program(self.program, self.reach, unit)
                {
                    self.findings.push(*finding);
                }
                Vec::new()
            }
            Entry::Agent {
                class,
                method,
                named_by,
            } => {
                if let Some(unit) = self.named(0, class, named_by)
                    && let Err(finding) =
                        main_class::start_agent(self.program, self.reach, unit, method)
                {
                    self.findings.push(*finding);
                }
                Vec::new()
            }
        };
        self.whole.extend(whole);
        Ok(())
    }

    /// The unit of a class that a manifest or a descriptor names.
    fn named(&mut self, loader: usize, class: &Name, named_by: &str) -> Option<usize> {
        let loader = &self.program.deployment.booted.loaders[loader];
        match link::find(self.program.host, loader, class) {
            Ok(Some(class)) => self.program.unit_of(&class),
            Err(thrown) => self.program.unloadable_unit(class, &thrown),
            Ok(None) => {
                self.findings.push(not_found(loader, class, named_by));
                None
            }
        }
    }

    /// Enters the methods that a pattern names, or gives the units that it names whole; `None` if it matches nothing.
    fn add_pattern(&mut self, loader: Option<usize>, pattern: &str) -> Option<Vec<usize>> {
        let path = pattern.replace("::", "/").replace(['.', '#'], "/");
        let mut whole = match path.strip_suffix('*') {
            Some(prefix) => self.units_where(loader, |unit| unit.name.starts_with(prefix)),
            None => self.units_where(loader, |unit| unit.name == path),
        };
        if !whole.is_empty() {
            whole.retain(|&unit| path.ends_with('*') || !self.launch(unit));
            return Some(whole);
        }
        let (class, method) = path.rsplit_once('/').unwrap_or_default();
        let mut is_found = false;
        for unit in self.units_where(loader, |unit| unit.name == class) {
            is_found |= self.enter_methods(unit, |member| member.name == method.as_bytes());
            is_found |= self.program.outcomes[unit].class().is_none();
        }
        is_found.then_some(whole)
    }

    /// Starts a unit as the launcher does, and tells whether the launcher accepts it.
    fn launch(&mut self, unit: usize) -> bool {
        main_class::launch(self.program, self.reach, unit).is_ok()
    }

    /// Enters the chosen methods of a unit or of the nearest superclass that has any, and tells whether one has.
    fn enter_methods(&mut self, unit: usize, is_chosen: impl Fn(link::Member<'_>) -> bool) -> bool {
        let program = self.program;
        self.reach
            .enter(Node::Initialised(unit), Errors::UNGUARDED, None);
        let Some(class) = program.outcomes[unit].class() else {
            return false;
        };
        let Some(holder) = class
            .ancestry()
            .find(|holder| holder.methods().iter().any(&is_chosen))
        else {
            return false;
        };
        for (index, member) in holder
            .methods()
            .iter()
            .enumerate()
            .filter(|&(_, member)| is_chosen(member))
        {
            if !member.access.is_static() {
                construct(self.reach, unit, class);
            }
            program.unit_of(holder).into_iter().for_each(|it| {
                self.reach
                    .enter(Node::Method(it, index), Errors::UNGUARDED, None)
            });
        }
        true
    }

    /// A class or method that the other entry classes use only behind a guard is not called without one from outside
    /// either. Otherwise the adapter for an optional library would be an error in the very jar that guards it.
    fn explore_whole_classes(&mut self) {
        let shelter = Shelter::of(self.program, self.reach, &self.whole);
        let whole: Vec<usize> = self.whole.iter().copied().collect();
        // Main methods go first, which makes for the call paths that people expect.
        for &unit in &whole {
            let class = self.program.outcomes[unit].class();
            if class.is_some_and(|class| {
                class
                    .declared_method(b"main", b"([Ljava/lang/String;)V")
                    .is_some()
            }) {
                self.launch(unit);
            }
        }
        self.reach.settle();
        for &unit in whole.iter().filter(|unit| !shelter.units.contains(*unit)) {
            self.reach
                .enter(Node::Initialised(unit), Errors::UNGUARDED, None);
        }
        self.open_initialised(&shelter);
        for &unit in &whole {
            let loaded = self.reach.units[unit].loaded;
            if loaded.is_empty() {
                self.reach
                    .enter(Node::Initialised(unit), Errors::UNGUARDED, None);
            } else {
                self.reach
                    .enter_within(Node::Initialised(unit), Node::Loaded(unit), loaded);
            }
            self.open_initialised(&shelter);
        }
    }

    /// Enters the methods of each whole class as far as its initialisation is unguarded, until nothing changes.
    fn open_initialised(&mut self, shelter: &Shelter<'_>) {
        self.reach.settle();
        while !self.reach.newly_initialised.is_empty() {
            for unit in std::mem::take(&mut self.reach.newly_initialised) {
                let Some(summary) = self.program.outcomes[unit]
                    .summary()
                    .filter(|_| self.whole.contains(&unit))
                else {
                    continue;
                };
                let (open, whole) = (self.reach.units[unit].initialised, Node::Initialised(unit));
                for (index, method) in summary.class.methods().iter().enumerate() {
                    let is_sheltered = shelter.methods.contains(&(unit, index))
                        || shelter
                            .signatures
                            .contains(&(method.name, method.descriptor));
                    if is_sheltered {
                        self.reach
                            .enter(Node::Method(unit, index), Errors::REACHED, None);
                    } else {
                        self.reach
                            .enter_within(Node::Method(unit, index), whole, open);
                    }
                }
                if !summary.class.access().is_abstract() {
                    self.reach
                        .enter_within(Node::Instantiated(unit), whole, open);
                }
                self.reach.settle();
                for (position, bad) in summary.selections.iter().enumerate() {
                    let open = if summary.may_omit_methods
                        || shelter.signatures.contains(&(&*bad.name, &*bad.descriptor))
                    {
                        Errors::REACHED
                    } else {
                        open
                    };
                    self.reach.mark_within(
                        Target::Selection(unit, position),
                        &bad.thrown,
                        whole,
                        open,
                    );
                }
            }
        }
    }
}

/// The finding for a class that a manifest, a descriptor or a framework names, and that is not there.
pub fn not_found(loader: &Loader, class: &Name, named_by: &str) -> Finding {
    let class = class.dotted();
    let cause = format!("class {class}, which {named_by} names, is missing");
    let subject = Subject {
        class: class.clone(),
        loader: loader.data.name().to_string(),
        source: named_by.to_owned(),
    };
    Finding {
        error: "java.lang.ClassNotFoundException".to_owned(),
        message: class,
        ..Finding::new(subject, Phase::Load, "entry-point-not-found", cause)
    }
}

/// Makes an instance of a unit with its constructor that takes nothing.
pub fn construct(reach: &mut Reach<'_, '_>, unit: usize, class: &Class) {
    reach.enter(Node::Instantiated(unit), Errors::UNGUARDED, None);
    if let Some(constructor) = class.declared_method(b"<init>", b"()V") {
        reach.enter(
            Node::Method(unit, constructor.index),
            Errors::UNGUARDED,
            None,
        );
    }
}

/// What the entry classes use of each other from behind a guard.
#[derive(Default)]
struct Shelter<'a> {
    units: HashSet<usize>,
    methods: HashSet<(usize, usize)>,
    /// The names and descriptors of the methods that are dispatched straight from behind a guard.
    signatures: HashSet<(&'a [u8], &'a [u8])>,
}

impl<'a> Shelter<'a> {
    fn of(program: &'a Program<'_>, reach: &Reach<'_, '_>, whole: &BTreeSet<usize>) -> Self {
        let mut shelter = Self::default();
        let method_count = |unit: usize| {
            program.outcomes[unit]
                .summary()
                .map_or(0, |summary| summary.starts.len() - 1)
        };
        let all = whole
            .iter()
            .flat_map(|&unit| (0..method_count(unit)).map(move |method| (unit, method, false)));
        let mut pending: Vec<_> = all.collect();
        while let Some((unit, method, is_sheltered)) = pending.pop() {
            let Some(summary) = program.outcomes[unit].summary() else {
                continue;
            };
            let counts =
                |used: Use| is_sheltered || reach.is_guarded(Method::new(unit, method), used);
            let failures = summary
                .references_of(method)
                .filter(|(_, reference)| counts(reference.used()));
            shelter
                .units
                .extend(failures.filter_map(|(_, reference)| program.broken_unit(reference)));
            for edge in summary.edges_of(method).iter().filter(|edge| {
                !matches!(edge.kind, EdgeKind::Ask | EdgeKind::Mention) && counts(edge.used)
            }) {
                let is_dispatch = matches!(edge.kind, EdgeKind::Dispatch(_));
                if is_dispatch && !is_sheltered {
                    let member = program.class(edge.class).methods().at(edge.member.into());
                    shelter.signatures.insert((member.name, member.descriptor));
                }
                let Some(target) = program
                    .unit_numbered(edge.class)
                    .filter(|it| whole.contains(it))
                else {
                    continue;
                };
                shelter.units.extend((target != unit).then_some(target));
                if (is_dispatch || edge.kind.is_direct_call())
                    && shelter.methods.insert((target, edge.member.into()))
                {
                    pending.push((target, edge.member.into(), true));
                }
            }
        }
        shelter
    }
}
