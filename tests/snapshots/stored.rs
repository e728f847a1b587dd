//! The files under `snapshots`: `NAME.snap` holds for every release that has no `NAME@RELEASE.snap`.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use classproof::dialect::Dialect;
use classproof::diff::run::Record;

use crate::fixture::repository;

/// The releases that have snapshots.
pub fn releases() -> impl Iterator<Item = u16> {
    Dialect::RELEASES
        .into_iter()
        .filter(|&release| Dialect::of(release).is_ok_and(Dialect::can_be_run))
}

pub fn folder() -> PathBuf {
    repository().join("snapshots")
}

fn path(fixture: &str, release: Option<u16>) -> PathBuf {
    folder().join(release.map_or_else(
        || format!("{fixture}.snap"),
        |release| format!("{fixture}@{release}.snap"),
    ))
}

/// What that release's JVM does with the fixture, if that has been recorded.
pub fn read(fixture: &str, release: u16) -> Option<Record> {
    let path = [path(fixture, Some(release)), path(fixture, None)]
        .into_iter()
        .find(|path| path.exists())?;
    let text = fs::read_to_string(&path).unwrap();
    // insta puts a header between two lines of dashes.
    let (_, content) = text
        .split_once("\n---\n")
        .unwrap_or_else(|| panic!("{path:?} has no header"));
    Some(content.trim_end().parse().unwrap())
}

/// Hands insta what the JVMs of some releases did. Where that is new, insta fails and leaves a `.snap.new` for
/// `cargo insta review`, or with `INSTA_UPDATE=always` stores it at once.
pub fn assert_observed(fixture: &str, observed: &BTreeMap<u16, Record>) {
    let latest = |release| {
        observed
            .get(&release)
            .cloned()
            .or_else(|| read(fixture, release))
    };
    let all: Vec<Record> = releases().filter_map(latest).collect();
    let releases_agree = all.iter().all(|record| *record == all[0]);

    let mut by_file = BTreeMap::new();
    for (&release, record) in observed {
        if read(fixture, release).as_ref() != Some(record) {
            let own = path(fixture, Some(release));
            let is_shared = releases_agree && !own.exists();
            by_file.insert(if is_shared { path(fixture, None) } else { own }, record);
        }
    }
    for (path, record) in by_file {
        let mut settings = insta::Settings::new();
        settings.set_snapshot_path(path.parent().unwrap());
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.set_description(format!("javasrc/fixtures/{fixture}"));
        settings
            .bind(|| insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), record));
    }
}

/// Leaves one file where the releases agree, and otherwise none that each release overrides.
pub fn tidy(fixture: &str) {
    let own = releases().map(|release| path(fixture, Some(release)));
    let own: Vec<PathBuf> = own.filter(|path| path.exists()).collect();
    let records: Vec<_> = releases().map(|release| read(fixture, release)).collect();
    let shared = path(fixture, None);
    if records.iter().all(|record| *record == records[0]) {
        for path in own {
            fs::rename(path, &shared).unwrap();
        }
    } else if own.len() == records.len() && shared.exists() {
        fs::remove_file(shared).unwrap();
    }
}
