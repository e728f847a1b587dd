//! Whole programs: the fixtures against their snapshots, `diff run`, `run --trace`, and generated programs.

#[path = "../common/mod.rs"]
mod common;
mod diff_run;
mod fixture;
mod isolation;
mod programs;
mod regressions;
mod stored;
mod trace;

use std::collections::BTreeMap;
use std::sync::LazyLock;
use std::{env, slice};

use classproof::Jdk;
use classproof::diff::run::{Comparison, Record, Runner};
use common::jdk;
use fixture::Fixture;
use rayon::prelude::*;
use similar::TextDiff;
use walkdir::WalkDir;

const CLASSPROOF: &str = env!("CARGO_BIN_EXE_classproof");

static FIXTURES: LazyLock<Vec<Fixture>> = LazyLock::new(|| Fixture::all(jdk()));

fn fixture_named(name: &str) -> &'static Fixture {
    FIXTURES
        .iter()
        .find(|fixture| fixture.name == name)
        .unwrap()
}

/// A run that differs from its fixture's snapshot, or that has none.
struct Departure {
    fixture: &'static str,
    record: Record,
    explanation: String,
}

/// `FIXTURE=text` picks fixtures by name.
fn departures(runner: &Runner) -> Vec<Departure> {
    let wanted = env::var("FIXTURE").unwrap_or_default();
    let fixtures: Vec<&'static Fixture> = FIXTURES
        .iter()
        .filter(|fixture| fixture.name.contains(&wanted))
        .collect();
    assert!(
        !fixtures.is_empty(),
        "no fixture's name contains {wanted:?}"
    );
    fixtures
        .par_iter()
        .filter_map(|fixture| departure(runner, fixture))
        .collect()
}

fn departure(runner: &Runner, fixture: &'static Fixture) -> Option<Departure> {
    let (name, release) = (&fixture.name, jdk().release());
    let run = fixture.experiment().run(runner).unwrap();
    let explanation = match stored::read(name, release) {
        None => format!("{name} has no snapshot for JDK {release}"),
        Some(expected) => {
            if Comparison::of(slice::from_ref(&run.record), slice::from_ref(&expected)).differ == 0
            {
                return None;
            }
            let diff = TextDiff::from_lines(expected.to_string(), run.record.to_string());
            format!(
                "{}{}",
                diff.unified_diff().header(name, &runner.name()),
                run.errors
            )
        }
    };
    Some(Departure {
        fixture: name,
        record: run.record,
        explanation,
    })
}

#[test]
fn the_jvm_matches_the_snapshots() {
    for departure in departures(&Runner::Jvm(jdk().clone())) {
        println!("{}", departure.explanation);
        let observed = BTreeMap::from([(jdk().release(), departure.record)]);
        stored::assert_observed(departure.fixture, &observed);
    }
}

/// This never reaches insta, so no snapshot can come from our own output.
fn assert_matches_snapshots(runner: &Runner) {
    let departures = departures(runner);
    let explanations: Vec<_> = departures.into_iter().map(|it| it.explanation).collect();
    assert!(explanations.is_empty(), "{}", explanations.join("\n"));
}

#[test]
fn classproof_matches_the_snapshots() {
    assert_matches_snapshots(&Runner::Classproof {
        executable: CLASSPROOF.into(),
        jdk: jdk().clone(),
    });
}

#[test]
fn every_snapshot_has_a_fixture() {
    let folder = stored::folder();
    for entry in WalkDir::new(&folder)
        .into_iter()
        .map(Result::unwrap)
        .filter(|entry| entry.file_type().is_file())
    {
        let path = entry
            .path()
            .strip_prefix(&folder)
            .unwrap()
            .to_str()
            .unwrap();
        let name = path.split(['@', '.']).next().unwrap();
        assert!(
            FIXTURES.iter().any(|fixture| fixture.name == name),
            "delete snapshots/{path}"
        );
    }
}

#[test]
fn the_docs_link_only_to_fixtures_that_exist() {
    for page in ["docs/lifecycle.md", "docs/trace.md"] {
        let text = std::fs::read_to_string(fixture::repository().join(page)).unwrap();
        let links: Vec<_> = text
            .split("](../")
            .skip(1)
            .map(|rest| rest.split(')').next().unwrap())
            .collect();
        assert!(!links.is_empty());
        links.iter().for_each(|link| {
            assert!(
                fixture::repository().join(link).exists(),
                "{page} links to {link}"
            )
        });
    }
}

/// Records what the JDKs whose homes `CLASSPROOF_JDKS` lists do, or else what the usual one does.
#[test]
#[ignore = "rewrites the snapshots"]
fn regenerate() {
    let homes = env::var_os("CLASSPROOF_JDKS");
    let jdks = homes.map(|homes| {
        env::split_paths(&homes)
            .map(|home| Jdk::at(&home).unwrap())
            .collect()
    });
    let mut records = BTreeMap::<_, BTreeMap<_, _>>::new();
    for jdk in jdks.unwrap_or_else(|| vec![jdk().clone()]) {
        assert!(
            stored::releases().any(|release| release == jdk.release()),
            "JDK {} has no snapshots",
            jdk.release()
        );
        let runner = Runner::Jvm(jdk.clone());
        let runs = Fixture::all(&jdk)
            .into_par_iter()
            .map(|fixture| (fixture.experiment().run(&runner), fixture.name));
        for (run, name) in runs.collect::<Vec<_>>() {
            records
                .entry(name)
                .or_default()
                .insert(jdk.release(), run.unwrap().record);
        }
    }
    for (name, by_release) in records {
        stored::assert_observed(&name, &by_release);
        stored::tidy(&name);
    }
}
