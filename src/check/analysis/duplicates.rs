//! One class in several jars, with different bytes.

use std::cell::LazyCell;

use hashbrown::HashMap;

use super::Program;
use super::findings::{Collected, Writer};
use super::summary::Fate;
use crate::check::deployment::Parent;
use crate::fault::Phase;
use crate::finding::{Finding, Severity};
use crate::source::{Element, class_file_path, class_name_at};
use crate::static_host::Origin;

/// A copy that a loader could see and passes over, and that differs from the one that it takes.
pub struct Duplicate<'a> {
    unit: usize,
    winner: &'a Element,
    loser: &'a Element,
}

pub fn warn(
    writer: &Writer<'_, '_>,
    &Duplicate {
        unit,
        winner,
        loser,
    }: &Duplicate<'_>,
) -> Collected {
    let mut collected = Collected::default();
    writer.add(&mut collected, unit, Severity::Warning, None, || {
        let [wins, loses] =
            [winner, loser].map(|element| writer.explainer.describe_source(element));
        let cause = format!("{wins} hides different classes of {loses}");
        Finding {
            message: format!(
                "the copy in {} wins over a different one in {}",
                winner.location(),
                loser.location()
            ),
            hint: Some(
                "keep one version; which of the two wins depends on the order of the class path"
                    .to_owned(),
            ),
            ..Finding::new(
                writer.program.subject(unit),
                Phase::Load,
                "duplicate-class",
                cause,
            )
        }
    });
    collected
}

pub fn find<'a>(program: &Program<'a>) -> Vec<Duplicate<'a>> {
    let (mut found, loaders) = (Vec::new(), &program.deployment.topology.loaders);
    let mut compare = |unit: usize, path: &str, winner: &'a Element, loser: &'a Element| {
        if !path.ends_with("package-info.class") && winner.checksum(path) != loser.checksum(path) {
            found.push(Duplicate {
                unit,
                winner,
                loser,
            });
        }
    };
    let positions: LazyCell<HashMap<_, _>, _> = LazyCell::new(|| {
        program
            .units
            .iter()
            .enumerate()
            .map(|(position, unit)| ((unit.loader, unit.name), position))
            .collect()
    });
    for (loader, origin, loser) in program.deployment.elements() {
        let Origin::ClassPath { element } = origin else {
            continue;
        };
        let class_path = &loaders[loader].class_path;
        for (path, first) in class_path.hidden_classes(element) {
            if let Some(&unit) = class_name_at(path).and_then(|name| positions.get(&(loader, name)))
                && !loaders[loader]
                    .definer
                    .is_patch(&class_path.elements()[first])
            {
                compare(unit, path, &class_path.elements()[first], loser);
            }
        }
    }
    for (position, unit) in program
        .units
        .iter()
        .enumerate()
        .filter(|(_, unit)| unit.loader > 0)
    {
        let path = class_file_path(unit.name.as_bytes());
        if let Fate::Hidden(class) = &program.outcomes[position] {
            program.unit_of(class).into_iter().for_each(|winner| {
                compare(winner, &path, program.units[winner].element, unit.element)
            });
            continue;
        }
        let parent_of = |&loader: &usize| {
            if let Parent::Loader(parent) = loaders[loader].parent {
                Some(parent)
            } else {
                None
            }
        };
        for ancestor in std::iter::successors(parent_of(&unit.loader), parent_of) {
            let class_path = &loaders[ancestor].class_path;
            if let Some(holder) = class_path.holders(&path).next() {
                compare(
                    position,
                    &path,
                    unit.element,
                    &class_path.elements()[holder],
                );
            }
        }
    }
    found
}
