//! The files under `snapshots`: `NAME.snap` where the releases agree, and otherwise `NAME@RELEASE.snap` for each.

use std::collections::BTreeMap;
use std::fs;
use std::path::PathBuf;

use classproof::dialect::Dialect;
use classproof::diff::run::Record;

use crate::fixture::repository;

pub const REGENERATE: &str =
    "INSTA_UPDATE=always cargo test --test snapshots -- --ignored regenerate";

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
    let snapshot = insta::Snapshot::from_file(&path).unwrap();
    let insta::internals::SnapshotContents::Text(text) = snapshot.contents() else {
        panic!("{path:?} is not text")
    };
    Some(text.to_string().parse().unwrap())
}

/// Stores what some releases did, and keeps what is stored for the others.
pub fn write(fixture: &str, mut records: BTreeMap<u16, Record>) {
    for release in releases() {
        if let Some(kept) = read(fixture, release).filter(|_| !records.contains_key(&release)) {
            records.insert(release, kept);
        }
    }
    let is_shared = records
        .values()
        .all(|record| Some(record) == records.values().next());
    let wanted: BTreeMap<_, _> = records
        .iter()
        .map(|(&release, record)| (path(fixture, (!is_shared).then_some(release)), record))
        .collect();
    for (path, record) in &wanted {
        // insta writes in place, so it gets a copy, and an interrupt leaves no snapshot half written.
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        let drafts = tempfile::Builder::new()
            .prefix(".draft-")
            .tempdir_in(path.parent().unwrap())
            .unwrap();
        let draft = drafts.path().join(path.file_name().unwrap());
        if path.exists() {
            fs::copy(path, &draft).unwrap();
        }
        let mut settings = insta::Settings::new();
        settings.set_snapshot_path(drafts.path());
        settings.set_prepend_module_to_snapshot(false);
        settings.set_omit_expression(true);
        settings.set_description(format!("javasrc/fixtures/{fixture}"));
        settings
            .bind(|| insta::assert_snapshot!(path.file_stem().unwrap().to_str().unwrap(), record));
        fs::rename(draft, path).unwrap();
    }
    let possible = releases()
        .map(Some)
        .chain([None])
        .map(|release| path(fixture, release));
    possible
        .filter(|path| path.exists() && !wanted.contains_key(path))
        .for_each(|path| fs::remove_file(path).unwrap());
}
