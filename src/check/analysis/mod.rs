//! Predicting a deployment's linkage errors.
//!
//! Every class is loaded, linked and [summarised](scan) on all cores, after which its file is released. The
//! summaries then say what the [entry points](entries) [reach], and an [evaluation] of constants which tests guard
//! it. The [verdict] says how much each failure matters.

mod constraints;
mod declarations;
mod duplicates;
mod entries;
mod errors;
mod evaluation;
mod findings;
mod framework_uses;
mod init_cycles;
mod lambdas;
mod libraries;
mod main_class;
mod packages;
mod program;
mod reach;
mod refusals;
mod resolver;
mod scan;
mod services;
mod summary;
mod verdict;

use std::sync::Arc;

use findings::{Collected, Writer};
use hashbrown::HashMap;
use rayon::prelude::*;
use reach::Reach;
pub use summary::{BadReference, Fate, Summary};

use super::{Deployment, Unit};
use crate::error::Error;
use crate::finding::{EntryPoint, Finding, Report, Subject};
use crate::link::{self, Host};
use crate::names::{Name, mutf8};
use crate::static_host::{Class, Loader, PredictedError, StaticHost};
use crate::sweep::{Progress, sweep};

impl Deployment {
    /// Loads and links a class, and resolves every reference that its instructions use. Loader constraints, seals
    /// and signers depend on what else has been loaded, and are no part of this.
    pub fn examine(&self, unit: &Unit<'_>) -> Fate {
        let (host, loader) = (&self.booted.host, &self.booted.loaders[unit.loader]);
        let class = match link::load(host, loader, &mutf8::encode(unit.name)) {
            Ok(class) => class,
            Err(thrown) => return Fate::NotLoaded(thrown),
        };
        let is_patch = matches!(unit.origin, crate::static_host::Origin::Module { .. });
        if class.data.origin != unit.origin || !is_patch && !Arc::ptr_eq(class.loader(), loader) {
            return Fate::Hidden(class);
        }
        let outcome = match (link::link(host, &class), host.file_of(&class)) {
            (Ok(()), Some(file)) => Fate::Linked(Box::new(scan::summarise(
                host,
                &class,
                &file,
                scan::Scope::Whole,
            ))),
            (Ok(()), None) => Fate::Hidden(class.clone()),
            (Err(thrown), _) => Fate::NotLinked(class.clone(), thrown),
        };
        StaticHost::put_away(&class);
        outcome
    }
}

/// With `ends_process`, nothing is freed.
pub(super) fn report(
    deployment: &Deployment,
    lists_notes: bool,
    ends_process: bool,
    progress: Progress<'_>,
) -> Result<Report, Error> {
    let program = Program::examine(deployment, progress);

    // Reachability takes one core, so the other work that needs none of it goes on beside it.
    let beside = || {
        (
            program.sole_implementations(),
            duplicates::find(&program),
            init_cycles::find(&program),
        )
    };
    let mut reach = Reach::new(&program);
    let providers = services::offer(&program, &mut reach)?;
    let (reached, (sole, duplicates, cycles)) =
        rayon::join(|| explore(&program, &mut reach), beside);
    let (mut findings, entry_points) = reached?;
    reach.guess(&sole);
    let further = verdict::give(&program, &mut reach, providers, &mut findings);

    let writer = Writer::new(&program, &reach, lists_notes);
    let units = (0..program.units.len()).into_par_iter().with_min_len(256);
    let duplicates = duplicates
        .par_iter()
        .with_min_len(256)
        .map(|duplicate| duplicates::warn(&writer, duplicate));
    let mut collected = units
        .map(|unit| writer.unit(unit))
        .chain(duplicates)
        .reduce(Collected::default, Collected::merge);
    for (further, at) in further {
        writer.add(
            &mut collected,
            further.unit,
            further.finding.severity,
            at,
            || further.finding,
        );
    }
    packages::check(&writer, &mut collected);
    constraints::check(&writer, &mut collected)?;
    init_cycles::warn(&writer, cycles, &mut collected);

    program.host.confirm_files()?;
    let is_jdks =
        |outcome: &&Fate| matches!(outcome, Fate::Hidden(class) if summary::is_library(class));
    let report = Report {
        entry_points,
        classes: program.units.len(),
        reached: Some(reach.load_order.len()),
        arrivals: writer.arrivals(),
        hidden_by_jdk: program.outcomes.iter().filter(is_jdks).count(),
        unlisted_notes: collected.unlisted_notes,
        findings: Finding::sorted(
            findings
                .into_iter()
                .map(Box::new)
                .chain(collected.findings)
                .collect(),
        ),
        ..Report::default()
    };
    drop(writer);
    if ends_process {
        std::mem::forget(reach);
        std::mem::forget(program);
    }
    Ok(report)
}

/// Works out what the entry points and the frameworks reach. It gives the findings about those themselves, and the
/// classes that frameworks start from.
fn explore(
    program: &Program<'_>,
    reach: &mut Reach<'_, '_>,
) -> Result<(Vec<Finding>, Vec<EntryPoint>), Error> {
    let mut findings = entries::explore(program, reach)?;
    reach.request_for_jdk();
    let started = framework_uses::follow(program, reach, &mut findings)?;
    Ok((findings, started))
}

/// The loaders of a deployment, and those of the JDK above them.
fn all_loaders(deployment: &Deployment) -> impl Iterator<Item = &Loader> {
    let host = &deployment.booted.host;
    deployment
        .booted
        .loaders
        .iter()
        .chain([host.boot_loader(), host.platform_loader()])
}

/// Every class of a deployment, with what became of it.
struct Program<'a> {
    deployment: &'a Deployment,
    host: &'a StaticHost,
    units: Vec<Unit<'a>>,
    /// One for each unit.
    outcomes: Vec<Fate>,
    /// By their numbers, those of the JDK too.
    classes: Vec<Option<Class>>,
    /// The unit of each of `classes`.
    class_units: Vec<Option<u32>>,
    /// The units that fail to load or link, by name.
    broken: HashMap<Name, Vec<usize>>,
    tables: program::Tables,
}

impl<'a> Program<'a> {
    fn examine(deployment: &'a Deployment, progress: Progress<'_>) -> Self {
        let (host, units) = (&deployment.booted.host, deployment.units());
        let outcomes = sweep(&units, progress, |unit| deployment.examine(unit));
        let count = host.class_numbers();
        let by_number = || {
            let mut classes = vec![None; count];
            for class in all_loaders(deployment).flat_map(|loader| loader.defined_classes()) {
                let number = class.data.number as usize;
                classes[number] = Some(class);
            }
            classes
        };
        let by_unit = || {
            let (mut class_units, mut broken) =
                (vec![None; count], HashMap::<Name, Vec<usize>>::new());
            for (position, (unit, outcome)) in units.iter().zip(&outcomes).enumerate() {
                if let Some(class) = outcome.class() {
                    class_units[class.data.number as usize] = Some(position as u32);
                }
                if let Fate::NotLoaded(_) | Fate::NotLinked(..) = outcome {
                    broken.entry(unit.name.into()).or_default().push(position);
                }
            }
            (class_units, broken)
        };
        let (classes, (class_units, broken)) = rayon::join(by_number, by_unit);
        Self {
            tables: program::Tables::new(&outcomes),
            deployment,
            host,
            units,
            outcomes,
            classes,
            class_units,
            broken,
        }
    }

    /// The class that an edge knows by this number.
    fn class(&self, number: u32) -> &Class {
        self.classes[number as usize]
            .as_ref()
            .expect("edges name only classes that were loaded by then")
    }

    fn unit_numbered(&self, number: u32) -> Option<usize> {
        self.class_units
            .get(number as usize)
            .copied()
            .flatten()
            .map(|unit| unit as usize)
    }

    fn unit_of(&self, class: &Class) -> Option<usize> {
        self.unit_numbered(class.data.number)
    }

    /// The unit called `name` that fails to load with the fault of `thrown`.
    fn unloadable_unit(&self, name: &Name, thrown: &PredictedError) -> Option<usize> {
        let is_it = |&unit: &usize| matches!(&self.outcomes[unit], Fate::NotLoaded(own) if own.fault == thrown.fault);
        self.broken.get(name)?.iter().copied().find(is_it)
    }

    /// The unit that a reference fails for, if it is one that exists and cannot be loaded.
    fn broken_unit(&self, reference: &BadReference) -> Option<usize> {
        self.unloadable_unit(reference.broken_class.as_ref()?, &reference.thrown)
    }

    fn culprit_unit(&self, thrown: &PredictedError) -> Option<usize> {
        let culprit = thrown.culprit.as_ref()?;
        let is_it = |&unit: &usize| {
            self.deployment.topology.loaders[self.units[unit].loader].name == culprit.loader
        };
        self.broken.get(&culprit.class)?.iter().copied().find(is_it)
    }

    /// The units that are initialised before a class: its superclass, and superinterfaces with default methods.
    fn initialised_first(&self, class: &Class) -> impl Iterator<Item = usize> {
        link::initialised_before(class).filter_map(|it| self.unit_of(it))
    }

    /// For the number of each supertype that is not the JDK's, the unit of its concrete class if it has just one.
    fn sole_implementations(&self) -> HashMap<u32, Option<usize>> {
        let mut sole = HashMap::new();
        for (unit, summary) in self
            .outcomes
            .iter()
            .enumerate()
            .filter_map(|(unit, it)| Some((unit, it.summary()?)))
        {
            let class = &summary.class;
            if !class.access().is_abstract() && !class.is_interface() {
                let supertypes = class.ancestry().skip(1).chain(class.all_interfaces());
                for supertype in
                    supertypes.filter(|it| it.access().is_abstract() && !summary::is_library(it))
                {
                    sole.entry(supertype.data.number)
                        .and_modify(|only| *only = None)
                        .or_insert(Some(unit));
                }
            }
        }
        sole
    }

    fn subject(&self, unit: usize) -> Subject {
        let Unit {
            name,
            loader,
            element,
            ..
        } = self.units[unit];
        let loader = self.deployment.topology.loaders[loader].name.to_string();
        Subject {
            class: name.replace('/', "."),
            loader,
            source: element.location().to_owned(),
        }
    }
}
