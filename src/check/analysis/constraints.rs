//! Loader constraints (JVMS 5.3.4).
//!
//! Which participant fails depends on the order of events, so they cannot be imposed while classes are resolved on
//! all cores. They are imposed afterwards in fresh loaders, on one thread: first for the code that can run, a
//! parent's before its children's as in a container, and then for the rest.

use hashbrown::{HashMap, HashSet};

use super::findings::{Collected, Writer};
use super::program::Method;
use super::reach::{Link, Node};
use super::summary::EdgeKind;
use super::{Program, scan, verdict};
use crate::check::deployment::Booted;
use crate::error::Error;
use crate::fault::{Derivation, Fault, LinkFault, Phase, Resolution};
use crate::finding::explain::{Explainer, describe, element_name};
use crate::finding::{Finding, Severity};
use crate::link::{self, Declared};
use crate::names::{Name, descriptor, mutf8};
use crate::static_host::{PredictedError, StaticHost};

const MOST_PARTICIPANTS: usize = 8;

pub fn check(writer: &Writer<'_, '_>, into: &mut Collected) -> Result<(), Error> {
    let (program, reach) = (writer.program, writer.reach);
    if program.deployment.topology.loaders.len() == 1 || !has_contested_name(program) {
        return Ok(());
    }
    let booted = program
        .deployment
        .topology
        .boot(&program.deployment.jdk, true)?;
    let mut replay = Replay {
        writer,
        booted: &booted,
        explainer: Explainer::new(&booted.host, &booted.loaders),
        participants: HashMap::new(),
    };
    let mut reached = reach.load_order.clone();
    reached.sort_by_key(|&unit| program.units[unit].loader);
    let failed: HashSet<usize> = reached
        .into_iter()
        .filter(|&unit| !replay.unit(into, unit, true))
        .collect();
    for unit in (0..program.units.len()).filter(|unit| !failed.contains(unit)) {
        replay.unit(into, unit, false);
    }
    Ok(booted.host.confirm_files()?)
}

/// Whether two loaders define classes of one name, without which no constraint can fail.
fn has_contested_name(program: &Program<'_>) -> bool {
    let mut names = HashSet::new();
    let jdk_has = |name: &Name| {
        matches!(
            link::find(program.host, program.host.platform_loader(), name),
            Ok(Some(_))
        )
    };
    program
        .outcomes
        .iter()
        .filter_map(|outcome| outcome.class())
        .any(|class| !names.insert(class.name()) || jdk_has(class.name()))
}

/// The class that two loaders disagree on, if that is the fault.
fn contested(thrown: &PredictedError) -> Option<Name> {
    let Fault::Link(fault) = &*thrown.fault else {
        return None;
    };
    let name = match fault {
        LinkFault::Derivation(fault) => match &**fault {
            Derivation::LoadBreaksConstraint { class, .. } => &class.name,
            Derivation::OverrideBreaksConstraint { clash, .. }
            | Derivation::ImplementationBreaksConstraint { clash, .. } => &clash.name,
            _ => return None,
        },
        LinkFault::Resolution(fault) => match &**fault {
            Resolution::FieldBreaksConstraint { clash, .. }
            | Resolution::MethodBreaksConstraint { clash, .. } => &clash.name,
            _ => return None,
        },
    };
    Some(element_name(name).into())
}

struct Replay<'r, 'w, 'a> {
    writer: &'r Writer<'w, 'a>,
    booted: &'r Booted,
    explainer: Explainer<'r>,
    participants: HashMap<Name, Vec<String>>,
}

impl Replay<'_, '_, '_> {
    /// Links a unit and resolves the references of the methods that can run, or of the others. It tells whether the
    /// class keeps the constraints itself.
    fn unit(&mut self, into: &mut Collected, unit: usize, running: bool) -> bool {
        let Writer { program, reach, .. } = self.writer;
        let (host, state) = (&self.booted.host, reach.units[unit]);
        if program.outcomes[unit].summary().is_none() {
            return true;
        }
        let severity = |link: Link, thrown: &PredictedError| match running {
            true => verdict::severity(reach, link, program.exception_of(thrown)),
            false => Severity::Note,
        };
        let loaded = link::load(
            host,
            &self.booted.loaders[program.units[unit].loader],
            &mutf8::encode(program.units[unit].name),
        );
        let (phase, open, node) = if loaded.is_ok() {
            (Phase::Link, state.initialised, Node::Initialised(unit))
        } else {
            (Phase::Load, state.loaded, Node::Loaded(unit))
        };
        if running && open.is_empty() {
            return true;
        }
        let class = match loaded.and_then(|class| link::link(host, &class).map(|()| class)) {
            Ok(class) => class,
            Err(thrown) => {
                // The class that loaders disagree on is not at fault itself, if one of its users has been blamed.
                if let Some(name) = contested(&thrown)
                    .filter(|it| phase == Phase::Link || !self.participants.contains_key(it))
                {
                    let finding = self
                        .explainer
                        .finding(program.subject(unit), phase, &thrown);
                    let finding = self.with_participants(finding, name);
                    self.writer.add(
                        into,
                        unit,
                        severity(Link::Within(node.into()), &thrown),
                        state.loaded_at,
                        || finding,
                    );
                }
                return false;
            }
        };
        let Some(file) = host.file_of(&class) else {
            return true;
        };
        StaticHost::put_away(&class);
        let is_due = |method| reach.method_state(unit, method).is_empty() != running;
        let mut reported = HashSet::new();
        for reference in
            scan::summarise(host, &class, &file, scan::Scope::Methods(&is_due)).references
        {
            let Some(name) = contested(&reference.thrown)
                .filter(|it| reported.insert((reference.method, it.clone())))
            else {
                continue;
            };
            let finding = self.with_participants(
                self.writer.reference(&self.explainer, unit, &reference),
                name,
            );
            let link = Link::Use(Method::new(unit, reference.method), reference.used());
            self.writer.add(
                into,
                unit,
                severity(link, &reference.thrown),
                state.loaded_at,
                || finding,
            );
        }
        true
    }

    fn with_participants(&mut self, mut finding: Finding, name: Name) -> Finding {
        finding.reference = Some(name.dotted());
        finding.explanation.extend_from_slice(
            self.participants
                .entry(name)
                .or_insert_with_key(|name| crossings(self.writer.program, name)),
        );
        finding
    }
}

/// The uses of members across loaders whose descriptors mention `name`, each of which imposes a constraint on it.
fn crossings(program: &Program<'_>, name: &Name) -> Vec<String> {
    let mentions =
        |text| link::types(text).any(|part| descriptor::element_class(part) == Some(name));
    let mut found: Vec<String> = Vec::new();
    for summary in program
        .outcomes
        .iter()
        .filter_map(|outcome| outcome.summary())
    {
        let user = &summary.class;
        let used = summary.edges.iter().filter_map(|edge| {
            let holder = program.class(edge.class);
            let members = match edge.kind {
                EdgeKind::Load
                | EdgeKind::Initialise
                | EdgeKind::Instantiate
                | EdgeKind::Mention
                | EdgeKind::Ask => return None,
                EdgeKind::GetStatic
                | EdgeKind::PutStatic
                | EdgeKind::GetField
                | EdgeKind::PutField => holder.fields(),
                _ => holder.methods(),
            };
            let index = edge.member.into();
            Some((
                "uses",
                Declared {
                    class: holder,
                    index,
                    member: members.at(index),
                },
            ))
        });
        let overridden = user
            .methods()
            .iter()
            .filter(|own| own.is_virtual() && mentions(own.descriptor))
            .flat_map(|own| {
                let supertypes = user.ancestry().skip(1).chain(user.all_interfaces());
                supertypes.filter_map(move |holder| {
                    Some((
                        "overrides",
                        holder.declared_method(own.name, own.descriptor)?,
                    ))
                })
            });
        for (verb, member) in used.chain(overridden) {
            let holder = member.class;
            if found.len() < MOST_PARTICIPANTS
                && holder.loader().id() != user.loader().id()
                && mentions(member.member.descriptor)
            {
                let (from, to) = (user.loader().data.name(), holder.loader().data.name());
                let line = format!(
                    "{} of '{from}' {verb} {} of '{to}'",
                    user.name().dotted(),
                    describe(&member.info())
                );
                found.extend(Some(line).filter(|line| !found.contains(line)));
            }
        }
    }
    found
}
