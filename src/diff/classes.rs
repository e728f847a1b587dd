//! Comparing two engines on a case, and on every class of a class path.

use super::{Mismatch, Pair, Report, lanes};
use crate::generate::{Action, Case, Loader, Step};
use crate::names::Name;
use crate::oracle::OracleError;

/// How many classes share a loader. Fresh loaders bound the JVM's memory, and show again what each class loads.
const CLASSES_PER_LOADER: usize = 1000;

/// A class to judge, and the jar or folder that it is in.
pub struct Subject {
    pub name: Name,
    pub source: String,
}

/// Compares each step of a case.
pub fn compare_case(pair: &mut Pair, case: &Case) -> Result<Report, OracleError> {
    let mut report = Report {
        engines: pair.names(),
        classes: case.classes().count() as u64,
        ..Report::default()
    };
    for (index, step) in pair.compare_one(case)?.steps.iter().enumerate() {
        report.add(step, || Mismatch::at_step(case, index, step));
    }
    Ok(report)
}

/// Loads and links each class from the library of both engines. `progress` is told how many more are done.
pub fn compare_classes(
    pair: &Pair,
    subjects: &[Subject],
    jobs: usize,
    mut progress: impl FnMut(u64),
) -> Result<Report, OracleError> {
    let groups: Vec<_> = subjects.chunks(CLASSES_PER_LOADER).collect();
    let mut report = Report {
        engines: pair.names(),
        ..Report::default()
    };
    lanes::run(
        (0..jobs.min(groups.len())).map(|_| pair.fresh()).collect(),
        |pair, number| Some(compare_group(pair, groups.get(number)?)),
        |part| {
            progress(part.classes);
            report.absorb(part);
            Ok(())
        },
    )?;
    report.sort();
    Ok(report)
}

fn compare_group(pair: &mut Pair, mut subjects: &[Subject]) -> Result<Report, OracleError> {
    let mut report = Report {
        classes: subjects.len() as u64,
        ..Report::default()
    };
    // A comparison ends at a class that kills an engine; the rest go to a new one.
    while !subjects.is_empty() {
        let steps = subjects.iter().map(|subject| Step {
            action: Action::Link,
            loader: 0,
            class: subject.name.clone(),
        });
        let case = Case {
            loaders: vec![Loader::new("app", Vec::new())],
            steps: steps.collect(),
        };
        let comparison = pair.compare_one(&case)?;
        for (index, (step, subject)) in comparison.steps.iter().zip(subjects).enumerate() {
            report.add(step, || Mismatch {
                source: Some(subject.source.clone()),
                ..Mismatch::at_step(&case, index, step)
            });
        }
        subjects = &subjects[comparison.steps.len()..];
    }
    Ok(report)
}
