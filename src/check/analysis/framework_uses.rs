//! Following what frameworks do, until they lead to nothing new.

use hashbrown::{HashMap, HashSet};

use super::Program;
use super::entries::not_found;
use super::errors::Errors;
use super::reach::{Node, Reach};
use crate::check::frameworks::{Certainty, Frameworks, Usage, Use};
use crate::error::Error;
use crate::fault::Phase;
use crate::finding::explain::Explainer;
use crate::finding::{EntryPoint, Finding, Severity, Subject};
use crate::launcher::{Reflection, ReflectionError};
use crate::link;
use crate::names::{Name, descriptor};
use crate::static_host::{Class, PredictedError};

/// What is left of a state where a framework may or may not act.
const POSSIBLE: Errors = Errors::REACHED;

/// Adds to `findings` what stops a framework, and gives the classes that frameworks surely start from.
pub fn follow(
    program: &Program<'_>,
    reach: &mut Reach<'_, '_>,
    findings: &mut Vec<Finding>,
) -> Result<Vec<EntryPoint>, Error> {
    let mut frameworks = Frameworks::new(program.deployment);
    let mut follower = Follower {
        program,
        reach,
        findings: HashMap::new(),
        introspected: HashSet::new(),
        started: Vec::new(),
    };
    // Each use, with the units that it waits for and the state that it has been followed in.
    let mut uses: Vec<(Use, Vec<usize>, Errors)> = Vec::new();
    let (mut seen, mut has_changed) = (0, true);
    while has_changed {
        let loaded = &follower.reach.load_order[seen..];
        seen += loaded.len();
        for new in frameworks.advance(loaded.iter().map(|&unit| program.units[unit]))? {
            let triggers = new.once_loaded.iter();
            let triggers: Vec<usize> = triggers
                .filter_map(|it| follower.find(new.loader, it))
                .collect();
            if triggers.is_empty() == new.once_loaded.is_empty() {
                uses.push((new, triggers, Errors::NONE));
            }
        }
        has_changed = false;
        for (used, triggers, followed) in &mut uses {
            let states = triggers
                .iter()
                .map(|&unit| follower.reach.units[unit].loaded);
            let mut open = states
                .reduce(|all, it| all | it)
                .unwrap_or(Errors::UNGUARDED);
            if used.certainty == Certainty::Possible {
                open = open & POSSIBLE;
            }
            if !followed.gain(open).is_empty() {
                follower.follow(used, open);
                has_changed = true;
            }
        }
        follower.reach.settle();
    }
    findings.extend(follower.findings.into_values());
    let mut started = follower.started;
    started.sort_by(|a, b| (&a.origin, &a.name).cmp(&(&b.origin, &b.name)));
    started.dedup();
    Ok(started)
}

struct Follower<'r, 'p, 'a> {
    program: &'r Program<'r>,
    reach: &'r mut Reach<'p, 'a>,
    /// By loader, class and cause.
    findings: HashMap<(String, String, String), Finding>,
    introspected: HashSet<(usize, Severity)>,
    started: Vec<EntryPoint>,
}

impl Follower<'_, '_, '_> {
    /// The unit of a class that can be loaded.
    fn find(&self, loader: usize, class: &Name) -> Option<usize> {
        let loader = &self.program.deployment.booted.loaders[loader];
        self.program
            .unit_of(&link::find(self.program.host, loader, class).ok()??)
    }

    fn follow(&mut self, used: &Use, open: Errors) {
        let program = self.program;
        let severity = if open == Errors::UNGUARDED {
            Severity::Error
        } else {
            Severity::Warning
        };
        let loader = &program.deployment.booted.loaders[used.loader];
        if let Usage::Lack { cause, hint } = &used.usage {
            let subject = Subject {
                class: used.class.dotted(),
                loader: loader.data.name().to_string(),
                source: used.origin.to_string(),
            };
            let mut finding = Finding::new(subject, Phase::Init, "framework-lacks", cause.clone());
            finding.hint = Some((*hint).to_owned());
            return self.report(finding, severity);
        }
        match link::find(program.host, loader, &used.class) {
            Ok(Some(class)) => self.enter(used, &class, open, severity),
            Ok(None) => self.report(not_found(loader, &used.class, &used.origin), severity),
            Err(thrown) => {
                if let Some(unit) = program.unloadable_unit(&used.class, &thrown) {
                    self.reach.enter(Node::Loaded(unit), open, None);
                }
            }
        }
    }

    fn enter(&mut self, used: &Use, class: &Class, open: Errors, severity: Severity) {
        let Some(unit) = self.program.unit_of(class) else {
            return;
        };
        if matches!(used.usage, Usage::Initialise | Usage::Instantiate)
            && severity == Severity::Error
        {
            self.started.push(EntryPoint {
                name: used.class.dotted(),
                origin: used.origin.to_string(),
            });
        }
        match &used.usage {
            Usage::Load | Usage::Lack { .. } => self.reach.enter(Node::Loaded(unit), open, None),
            Usage::Initialise => self.reach.enter(Node::Initialised(unit), open, None),
            Usage::Instantiate => {
                let constructors = class.methods().named(b"<init>");
                let plain = class.methods().position(b"<init>", b"()V");
                let node = if class.access().is_abstract() {
                    Node::Initialised(unit)
                } else {
                    Node::Instantiated(unit)
                };
                self.reach.enter(node, open, None);
                for (index, _) in
                    constructors.filter(|&(index, _)| plain.is_none_or(|it| it == index))
                {
                    self.reach.enter(Node::Method(unit, index), open, None);
                }
            }
            Usage::Call(name, descriptor) => {
                self.reach.enter(Node::Initialised(unit), open, None);
                if let Some(index) = class.methods().position(name, descriptor) {
                    self.reach.enter(Node::Method(unit, index), open, None);
                }
            }
            Usage::Introspect => {
                self.reach.enter(Node::Loaded(unit), open, None);
                class
                    .ancestry()
                    .for_each(|it| self.introspect(it, &used.origin, open, severity));
            }
        }
    }

    fn introspect(&mut self, class: &Class, origin: &str, open: Errors, severity: Severity) {
        let program = self.program;
        let Some(unit) = program.unit_of(class) else {
            return;
        };
        if !self.introspected.insert((unit, severity)) {
            return;
        }
        if program.outcomes[unit].summary().is_none() {
            // Listing members links the class, and that has a finding of its own.
            return self.reach.enter(Node::Initialised(unit), open, None);
        }
        let Err((member, thrown)) = list_members(program, class) else {
            return;
        };
        let explainer = Explainer::new(program.host, &program.deployment.booted.loaders);
        let mut finding = explainer.finding(program.subject(unit), Phase::Resolve, &thrown);
        let reason = format!(
            "its members are listed for {origin}, which loads every type in the signature of {member}"
        );
        finding.explanation.insert(0, reason);
        self.report(finding, severity);
    }

    fn report(&mut self, finding: Finding, severity: Severity) {
        let key = (
            finding.loader.clone(),
            finding.class.clone(),
            finding.cause.clone(),
        );
        let known = self.findings.entry(key).or_insert(Finding {
            severity,
            ..finding
        });
        known.severity = severity.min(known.severity);
    }
}

/// Lists the fields, constructors and methods of a linked class, or gives the member that makes it fail.
fn list_members(program: &Program<'_>, class: &Class) -> Result<(), (Name, PredictedError)> {
    for field in class.fields().iter() {
        if let Some(name) = descriptor::class_name(field.descriptor) {
            link::load(program.host, class.loader(), name)
                .map_err(|thrown| (field.name.into(), thrown))?;
        }
    }
    let reflection = Reflection {
        host: program.host,
        file_of: &|class| program.host.file_of(class),
    };
    match reflection.list(class, |_| true) {
        Err(ReflectionError::Signature(method, thrown)) => Err((method.member.name.into(), thrown)),
        Ok(_) | Err(ReflectionError::NotLinked(_)) => Ok(()),
    }
}
