//! One class in several jars, with different bytes.

use std::cell::LazyCell;

use hashbrown::HashMap;

use super::findings::{Collected, Writer};
use super::summary::Outcome;
use crate::check::deployment::Parent;
use crate::check::host::Origin;
use crate::check::{Finding, Severity};
use crate::outcome::Phase;
use crate::source::{Element, class_file_path, class_name_at};

/// Warns of each copy that a loader could see and passes over, if it differs from the one that it takes.
pub fn check(writer: &Writer<'_, '_>, into: &mut Collected) {
    let (program, loaders) = (writer.program, &writer.program.deployment.topology.loaders);
    let mut warn = |unit: usize, path: &str, winner: &Element, loser: &Element| {
        if path.ends_with("package-info.class") || winner.checksum(path) == loser.checksum(path) {
            return;
        }
        writer.add(into, unit, Severity::Warning, None, || {
            let [wins, loses] = [winner, loser].map(|element| writer.explainer.describe_source(element));
            let finding = Finding::new(
                program.subject(unit),
                Phase::Load,
                "duplicate-class",
                format!("{wins} hides different classes of {loses}"),
            );
            Finding {
                message: format!("the copy in {} wins over a different one in {}", winner.location(), loser.location()),
                hint: Some("keep one version; which of the two wins depends on the order of the class path".to_owned()),
                ..finding
            }
        });
    };
    let positions: LazyCell<HashMap<_, _>, _> = LazyCell::new(|| {
        program.units.iter().enumerate().map(|(position, unit)| ((unit.loader, unit.name), position)).collect()
    });
    for (loader, origin, loser) in program.deployment.elements() {
        let Origin::ClassPath { element } = origin else { continue };
        let class_path = &loaders[loader].class_path;
        for (path, first) in class_path.hidden_classes(element) {
            if let Some(&unit) = class_name_at(path).and_then(|name| positions.get(&(loader, name))) {
                warn(unit, path, &class_path.elements()[first], loser);
            }
        }
    }
    for (position, unit) in program.units.iter().enumerate().filter(|(_, unit)| unit.loader > 0) {
        let path = class_file_path(unit.name.as_bytes());
        if let Outcome::Hidden(class) = &program.outcomes[position] {
            program
                .unit_of(class)
                .into_iter()
                .for_each(|winner| warn(winner, &path, program.units[winner].element, unit.element));
            continue;
        }
        let parent_of =
            |&loader: &usize| if let Parent::Loader(parent) = loaders[loader].parent { Some(parent) } else { None };
        for ancestor in std::iter::successors(parent_of(&unit.loader), parent_of) {
            let class_path = &loaders[ancestor].class_path;
            if let Some(holder) = class_path.holders(&path).next() {
                warn(position, &path, unit.element, &class_path.elements()[holder]);
            }
        }
    }
}
