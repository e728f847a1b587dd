//! The findings for what fails inside the JDK: reflection on constants, and lambdas.

use hashbrown::HashSet;

use super::Program;
use super::errors::Errors;
use super::evaluation::Reason;
use super::program::{Method, Site};
use super::reach::{Inquiry, Reach, Refused};
use super::summary::LambdaGap;
use super::verdict::{Failure, Further, Judge};
use crate::fault::{Derivation, ErrorClass, Phase};
use crate::finding::explain::{Explainer, code};
use crate::finding::{Finding, Severity};
use crate::static_host::PredictedError;

pub fn judge(
    program: &Program<'_>,
    reach: &Reach<'_, '_>,
    judge: &mut Judge<'_, '_, '_>,
) -> Vec<Further> {
    let explainer = Explainer::new(program.host, &program.deployment.booted.loaders);
    let refusals = reach.refusals.iter();
    let mut found: Vec<Further> = refusals
        .filter_map(|it| refusal(program, judge, &explainer, it))
        .collect();
    for (unit, summary) in program.summaries() {
        found.extend(
            summary
                .lambda_gaps
                .iter()
                .filter_map(|it| gap(program, reach, judge, unit, it)),
        );
    }
    found.sort_by_key(|it| it.finding.severity);
    let mut seen = HashSet::new();
    found.retain(|it| {
        let method = it
            .finding
            .site
            .as_ref()
            .map(|it| (it.method.clone(), it.descriptor.clone()));
        seen.insert((it.unit, method, it.finding.cause.clone()))
    });
    found
}

/// `None` for a probe: a look-up whose failure is always dealt with.
fn refusal(
    program: &Program<'_>,
    judge: &mut Judge<'_, '_, '_>,
    explainer: &Explainer<'_>,
    refused: &Refused,
) -> Option<Further> {
    let (refusal, site, links) = (&*refused.refusal, refused.site, [refused.link]);
    let unhandled = judge
        .tracer
        .escape(&links, refusal.exception, Inquiry::any(refusal.kind))?;
    let (mut unit, mut missing) = (site.method.unit(), None);
    let mut finding = match &refusal.reason {
        Reason::NotFound(name) => {
            missing = Some(&**name);
            let thrown = PredictedError::new(Derivation::ClassNotFound { name: name.clone() });
            Finding {
                message: name.dotted(),
                ..explainer.finding(program.subject(unit), Phase::Resolve, &thrown)
            }
        }
        Reason::Listing {
            class,
            method,
            thrown,
        } => {
            unit = program.unit_of(class).unwrap_or(unit);
            missing = thrown.missing_class().map(|name| &**name);
            let mut finding = explainer.finding(program.subject(unit), Phase::Resolve, thrown);
            finding.site = program
                .file(unit)
                .zip(*method)
                .map(|(file, method)| code::site(&file, method, None));
            finding.explanation.insert(
                0,
                "reflection on the class loads the types that its members name".to_owned(),
            );
            finding
        }
        Reason::Other {
            rule,
            message,
            cause,
            reference,
            hint,
        } => Finding {
            message: message.clone(),
            reference: Some(reference.clone()),
            hint: Some(hint.clone()),
            ..Finding::new(program.subject(unit), Phase::Resolve, rule, cause.clone())
        },
    };
    let failure = Failure {
        user: unit,
        links: &links,
        exception: refusal.exception,
        kind: refusal.kind,
        missing,
        is_look_up: !refusal.exception.ends_with("Error"),
    };
    let error = judge.error(&failure).filter(|_| !refusal.is_doubtful);
    finding.error = refusal.exception.replace('/', ".");
    finding.severity = if error.is_some() {
        Severity::Error
    } else {
        Severity::Warning
    };
    let mut path = error.unwrap_or(unhandled);
    if !matches!(refusal.reason, Reason::Listing { .. }) {
        finding.site = site_of(program, site);
        path.drain(..path.len().min(1));
    }
    Some(Further {
        unit,
        finding,
        path,
    })
}

fn site_of(program: &Program<'_>, site: Site) -> Option<crate::finding::Site> {
    let file = program.file(site.method.unit())?;
    Some(code::site(&file, site.method.index(), Some(site.offset)))
}

/// `None` unless the lambda is made, and the method that it lacks is called.
fn gap(
    program: &Program<'_>,
    reach: &Reach<'_, '_>,
    judge: &mut Judge<'_, '_, '_>,
    unit: usize,
    gap: &LambdaGap,
) -> Option<Further> {
    let maker = Method::new(unit, gap.method);
    let calls = reach.calls_of(&gap.interface, &gap.name, &gap.descriptor);
    if calls.is_empty() || reach.method_state(unit, gap.method).is_empty() {
        return None;
    }
    let exception = ErrorClass::AbstractMethodError.name();
    let is_made = reach.open_at(maker, gap.used).contains(Errors::SKEW);
    let path = judge
        .tracer
        .escape(&calls, exception, Inquiry::any(Errors::SKEW))
        .filter(|_| is_made);
    let (interface, method) = (
        gap.interface.name().dotted(),
        format!("{}{}", gap.name, gap.descriptor),
    );
    let cause =
        format!("{interface} has the abstract method {method}, which a lambda does not implement");
    let finding = Finding {
        severity: if path.is_some() {
            Severity::Error
        } else {
            Severity::Warning
        },
        error: exception.to_owned(),
        site: site_of(program, maker.at(gap.used.offset)),
        reference: Some(method),
        hint: Some(
            "the lambda was compiled against another version of the interface; align the versions"
                .to_owned(),
        ),
        ..Finding::new(
            program.subject(unit),
            Phase::Invoke,
            "lambda-lacks-method",
            cause,
        )
    };
    Some(Further {
        unit,
        finding,
        path: path.unwrap_or_default(),
    })
}
