//! Cycles between class initialisers (JVMS 5.5).
//!
//! Two threads that enter one from different classes wait for each other for ever. One thread alone gets through,
//! but may read a static that is not yet set.

use hashbrown::{HashMap, HashSet};
use rayon::prelude::*;

use super::Program;
use super::findings::{Collected, Writer};
use super::summary::{Edge, EdgeKind};
use crate::fault::Phase;
use crate::finding::explain::code;
use crate::finding::{Finding, Severity};
use crate::names::mutf8;

/// How many calls deep, and how many methods in all, an initialiser is followed.
const DEPTH: usize = 4;
const MOST_METHODS: usize = 64;
const MOST_NAMES: usize = 6;

/// One unit's initialisation needing another's.
#[derive(Clone, Copy)]
struct Need {
    unit: usize,
    /// The instruction of the initialiser that leads to it; `None` for a supertype.
    offset: Option<u16>,
}

/// What each unit's initialisation needs, and the cycles in that.
pub struct Cycles {
    needs: Vec<Vec<Need>>,
    cycles: Vec<Vec<usize>>,
}

pub fn find(program: &Program<'_>) -> Cycles {
    let needs: Vec<Vec<Need>> = (0..program.units.len())
        .into_par_iter()
        .with_min_len(256)
        .map(|unit| needs_of(program, unit))
        .collect();
    Cycles {
        cycles: cycles(&needs),
        needs,
    }
}

pub fn warn(writer: &Writer<'_, '_>, Cycles { needs, cycles }: Cycles, into: &mut Collected) {
    let program = writer.program;
    for cycle in cycles {
        let inner = |&unit: &usize| {
            needs[unit]
                .iter()
                .filter(|need| cycle.binary_search(&need.unit).is_ok())
                .map(move |need| (unit, *need))
        };
        let triggers: Vec<(usize, Need)> = cycle
            .iter()
            .flat_map(inner)
            .filter(|(_, need)| need.offset.is_some())
            .collect();
        let unset = triggers
            .iter()
            .find_map(|&(unit, need)| Some(((unit, need), unset_read(program, unit, need)?)));
        let is_door = |unit: usize| {
            program.outcomes[unit]
                .summary()
                .is_some_and(|summary| !summary.is_enclosed)
        };
        let can_deadlock = cycle.iter().filter(|&&unit| is_door(unit)).count() > 1;
        let into_door = || {
            triggers
                .iter()
                .copied()
                .find(|(_, need)| is_door(need.unit))
                .filter(|_| can_deadlock)
        };
        let Some((unit, need)) = unset
            .as_ref()
            .map(|(trigger, _)| *trigger)
            .or_else(into_door)
        else {
            continue;
        };
        let is_reached = cycle
            .iter()
            .any(|&unit| !writer.reach.units[unit].initialised.is_empty());
        let severity = if is_reached {
            Severity::Warning
        } else {
            Severity::Note
        };
        writer.add(into, unit, severity, None, || {
            finding(
                writer,
                &cycle,
                (unit, need),
                can_deadlock,
                unset.map(|(_, field)| field),
            )
        });
    }
}

fn finding(
    writer: &Writer<'_, '_>,
    cycle: &[usize],
    (unit, need): (usize, Need),
    can_deadlock: bool,
    unset: Option<String>,
) -> Finding {
    let program = writer.program;
    let name = |unit: usize| program.units[unit].name.replace('/', ".");
    let (class, other) = (name(unit), name(need.unit));
    let mut names: Vec<String> = cycle
        .iter()
        .take(MOST_NAMES)
        .map(|&unit| name(unit))
        .collect();
    names.extend((cycle.len() > MOST_NAMES).then(|| format!("{} more", cycle.len() - MOST_NAMES)));
    let classes = [need.unit, unit].map(|unit| program.outcomes[unit].class());
    let relation = if matches!(classes, [Some(sub), Some(parent)] if sub.is_subtype_of(parent)) {
        "its own subclass "
    } else {
        ""
    };
    let deadlock = can_deadlock.then(|| {
        format!("if one thread starts to initialise {class} and another {other}, they can deadlock")
    });
    let early = unset.as_ref().map(|field| {
        format!("if {class} goes first, {other} reads {class}.{field} before it is set")
    });
    let rule = if unset.is_some() {
        "init-reads-unset-static"
    } else {
        "init-deadlock"
    };
    let initialiser = program.outcomes[unit]
        .summary()
        .and_then(|summary| summary.initialiser());
    Finding {
        message: format!(
            "the initialiser of {class} initialises {relation}{other}, which needs {class} in turn"
        ),
        site: writer
            .file(unit)
            .zip(initialiser)
            .map(|(file, method)| code::site(&file, method, need.offset)),
        reference: Some(other),
        explanation: early.into_iter().chain(deadlock).collect(),
        hint: Some(
            "move the static that closes the cycle into a holder class of its own".to_owned(),
        ),
        ..Finding::new(
            program.subject(unit),
            Phase::Init,
            rule,
            format!("initialisers form a cycle: {}", names.join(", ")),
        )
    }
}

fn needs_of(program: &Program<'_>, unit: usize) -> Vec<Need> {
    let Some(summary) = program.outcomes[unit].summary() else {
        return Vec::new();
    };
    let mut needs: Vec<Need> = program
        .initialised_first(&summary.class)
        .map(|unit| Need { unit, offset: None })
        .collect();
    let mut seen = HashSet::new();
    walk_initialiser(program, unit, |offset, edge, target| {
        // A lambda's class is initialised with its interface only if that has default methods.
        let is_lambda =
            edge.kind == EdgeKind::Instantiate && program.class(edge.class).is_interface();
        if edge.kind.initialises() && !is_lambda && target != unit && seen.insert(target) {
            needs.push(Need {
                unit: target,
                offset: Some(offset),
            });
        }
    });
    needs
}

/// Visits the edges of a unit's initialiser and of the methods that it calls without dispatch, each with the offset
/// in the initialiser that leads to it and the unit that it is for.
fn walk_initialiser(program: &Program<'_>, unit: usize, mut visit: impl FnMut(u16, &Edge, usize)) {
    let Some(initialiser) = program.outcomes[unit]
        .summary()
        .and_then(|summary| summary.initialiser())
    else {
        return;
    };
    let mut methods = vec![(unit, initialiser, None, 0)];
    let mut next = 0;
    while let Some(&(holder, method, root, depth)) = methods.get(next) {
        next += 1;
        for edge in program.outcomes[holder]
            .summary()
            .into_iter()
            .flat_map(|summary| summary.edges_of(method))
        {
            let Some(target) = program.unit_numbered(edge.class) else {
                continue;
            };
            let (offset, callee) = (root.unwrap_or(edge.used.offset), usize::from(edge.member));
            visit(offset, edge, target);
            if matches!(edge.kind, EdgeKind::Call | EdgeKind::CallStatic)
                && depth < DEPTH
                && methods.len() < MOST_METHODS
                && !methods
                    .iter()
                    .any(|&(unit, method, ..)| (unit, method) == (target, callee))
            {
                methods.push((target, callee, Some(offset), depth + 1));
            }
        }
    }
}

/// A static of `unit` that the initialiser which it needs reads before the unit's own has set it.
fn unset_read(program: &Program<'_>, unit: usize, need: Need) -> Option<String> {
    let mut first_writes: HashMap<u16, u16> = HashMap::new();
    walk_initialiser(program, unit, |offset, edge, target| {
        if edge.kind == EdgeKind::PutStatic && target == unit {
            first_writes
                .entry(edge.member)
                .and_modify(|first| *first = offset.min(*first))
                .or_insert(offset);
        }
    });
    let mut unset = None;
    walk_initialiser(program, need.unit, |_, edge, target| {
        if edge.kind == EdgeKind::GetStatic
            && target == unit
            && first_writes.get(&edge.member).copied() > need.offset
        {
            unset.get_or_insert(edge.member);
        }
    });
    Some(
        mutf8::decode(
            program.outcomes[unit]
                .class()?
                .fields()
                .at(unset?.into())
                .name,
        )
        .into_owned(),
    )
}

/// The strongly connected components with more than one unit, each sorted, by Kosaraju's two walks.
fn cycles(needs: &[Vec<Need>]) -> Vec<Vec<usize>> {
    let mut is_seen = vec![false; needs.len()];
    let mut finished = Vec::with_capacity(needs.len());
    let mut needed_by = vec![Vec::new(); needs.len()];
    let mut stack = Vec::new();
    for start in 0..needs.len() {
        stack.extend(
            (!std::mem::replace(&mut is_seen[start], true)).then(|| (start, needs[start].iter())),
        );
        while let Some((unit, rest)) = stack.last_mut() {
            let Some(need) = rest.next() else {
                finished.extend(stack.pop().map(|(unit, _)| unit));
                continue;
            };
            needed_by[need.unit].push(*unit);
            if !std::mem::replace(&mut is_seen[need.unit], true) {
                stack.push((need.unit, needs[need.unit].iter()));
            }
        }
    }
    let mut components = Vec::new();
    for start in finished.into_iter().rev() {
        let mut component = Vec::from_iter(std::mem::take(&mut is_seen[start]).then_some(start));
        let mut next = 0;
        while let Some(&unit) = component.get(next) {
            component.extend(
                needed_by[unit]
                    .iter()
                    .filter(|&&user| std::mem::take(&mut is_seen[user])),
            );
            next += 1;
        }
        component.sort_unstable();
        components.extend(Some(component).filter(|component| component.len() > 1));
    }
    components
}
