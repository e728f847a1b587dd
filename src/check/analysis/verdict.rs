//! Which failures are errors.
//!
//! Skew is an error wherever it may be reached and gets out. Code that uses an absent library is often never meant to
//! run, so that takes more: the application asks for it, or its user cannot do without it.

use super::Program;
use super::declarations::Need;
use super::errors::Errors;
use super::libraries::Libraries;
use super::program::Site;
use super::reach::{Inquiry, Link, Reach, Target, Tracer};
use super::refusals;
use super::services::Refused;
use crate::check::frameworks::does_without;
use crate::finding::{Finding, Severity};
use crate::static_host::PredictedError;

/// How often libraries may have a choice on the way to a library of which nothing is known.
const CHOICES_IF_UNKNOWN: u8 = 2;
/// The same, on the way to a look-up by name that meets skew.
const CHOICES_FOR_LOOK_UP: u8 = 4;

/// A failure that is reached.
pub struct Failure<'f> {
    /// The unit whose code or supertype fails.
    pub user: usize,
    pub links: &'f [Link],
    pub exception: &'f str,
    pub kind: Errors,
    /// The class that is not there, if that is why.
    pub missing: Option<&'f [u8]>,
    /// Whether a look-up by name is what fails. Its author had to reckon with that.
    pub is_look_up: bool,
}

pub struct Judge<'r, 'p, 'a> {
    program: &'r Program<'r>,
    pub tracer: Tracer<'r, 'p, 'a>,
    libraries: Libraries<'r>,
}

/// A finding that no summary has, with the path that makes it an error, or else the first one to it.
pub struct Further {
    pub unit: usize,
    pub finding: Finding,
    pub path: Vec<Site>,
}

/// Gives each mark its severity, and the findings for what fails inside the JDK.
pub fn give(
    program: &Program<'_>,
    reach: &mut Reach<'_, '_>,
    providers: Vec<Refused>,
    findings: &mut Vec<Finding>,
) -> Vec<(Further, Option<super::reach::Step>)> {
    let mut judge = Judge {
        program,
        tracer: Tracer::new(reach),
        libraries: Libraries::new(program),
    };
    let mut marks: Vec<_> = reach.marks.iter().collect();
    marks.sort_unstable_by_key(|it| *it.0);
    let mut errors = Vec::new();
    for (&target, mark) in marks {
        let user = match target {
            Target::Class(unit) => program.culprit_unit(&mark.thrown).unwrap_or(unit),
            Target::Reference(unit, _) | Target::Selection(unit, _) => unit,
        };
        let path = judge.linkage_error(user, &reach.links_of(mark.chain), &mark.thrown);
        errors.extend(path.map(|path| (target, path)));
    }
    findings.extend(
        providers
            .into_iter()
            .map(|it| it.into_finding(&mut judge.tracer)),
    );
    let further = refusals::judge(program, reach, &mut judge);
    drop(judge);
    for (target, path) in errors {
        let at = reach.add_path(&path);
        if let Some(mark) = reach.marks.get_mut(&target) {
            (mark.severity, mark.at) = (Severity::Error, at);
        }
    }
    further
        .into_iter()
        .map(|it| {
            let at = reach.add_path(&it.path);
            (it, at)
        })
        .collect()
}

impl Inquiry {
    /// For any path that no test of this kind guards.
    pub fn any(kind: Errors) -> Self {
        Self {
            kind,
            choices: None,
            trusts_application: true,
        }
    }
}

impl Judge<'_, '_, '_> {
    fn linkage_error(
        &mut self,
        user: usize,
        links: &[Link],
        thrown: &PredictedError,
    ) -> Option<Vec<Site>> {
        self.error(&Failure {
            user,
            links,
            exception: self.program.exception_of(thrown),
            kind: self.program.kind_of(thrown),
            missing: thrown.missing_class().map(|name| &**name),
            is_look_up: false,
        })
    }

    /// The path that makes a failure an error, if it is one.
    pub fn error(&mut self, failure: &Failure<'_>) -> Option<Vec<Site>> {
        let Failure {
            user,
            links,
            exception,
            kind,
            ..
        } = *failure;
        let guessed = self.tracer.escape(links, exception, Inquiry::any(kind))?;
        let sure = Inquiry::any(kind | Errors::SURE);
        let within = |choices| Inquiry {
            choices: Some(choices),
            ..sure
        };
        let is_own = self.program.is_own(user);
        let unit = &self.program.units[user];
        if !is_own
            && failure
                .missing
                .is_some_and(|it| does_without(self.program.deployment, unit.name, it))
        {
            return None;
        }
        // To a library, what only another loader has is absent.
        let topology = &self.program.deployment.topology;
        let is_hidden = |class: &[u8]| !is_own && topology.is_out_of_sight(unit.loader, class);
        let absent = failure
            .missing
            .filter(|it| kind == Errors::ABSENT || is_hidden(it));
        let inquiry = match absent.map(|missing| self.libraries.need(user, missing)) {
            // Libraries try what each release of the JDK has, one after another.
            None if failure.is_look_up && kind.contains(Errors::JDK | Errors::MEMBER) => within(0),
            None if failure.is_look_up => within(CHOICES_FOR_LOOK_UP),
            // They carry an adapter for each too, so a distant guess proves nothing.
            None if kind.meets(Errors::JDK) && !is_own => {
                let near = Inquiry {
                    kind,
                    ..within(CHOICES_IF_UNKNOWN)
                };
                let path = self.tracer.escape(links, exception, sure);
                return path.or_else(|| self.tracer.escape(links, exception, near));
            }
            Some(Need::Optional) if is_own && !failure.is_look_up => Inquiry {
                trusts_application: false,
                ..within(0)
            },
            Some(Need::Optional) => within(0),
            Some(Need::Unknown) if failure.is_look_up => within(0),
            Some(Need::Unknown) => within(CHOICES_IF_UNKNOWN),
            Some(Need::Likely) if !is_own => sure,
            _ => return self.tracer.escape(links, exception, sure).or(Some(guessed)),
        };
        self.tracer.escape(links, exception, inquiry)
    }
}

/// The severity of a failure that has no mark, and that `link` leads to.
pub fn severity(reach: &Reach<'_, '_>, link: Link, exception: &str) -> Severity {
    match Tracer::new(reach).escape(&[link], exception, Inquiry::any(Errors::SKEW)) {
        Some(_) => Severity::Error,
        None => Severity::Warning,
    }
}
