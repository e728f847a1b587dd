//! The parts of the manual that can be checked.

mod layers;
mod releases;

use std::fs;
use std::path::{Path, PathBuf};

const ROOT: &str = env!("CARGO_MANIFEST_DIR");

/// The files below a folder of the project, in order.
fn files(folder: &str) -> impl Iterator<Item = PathBuf> {
    let entries = walkdir::WalkDir::new(Path::new(ROOT).join(folder))
        .sort_by_file_name()
        .into_iter();
    entries
        .map(|entry| entry.unwrap().into_path())
        .filter(|path| path.is_file())
}

#[test]
fn links_lead_somewhere() {
    let pages = files("docs")
        .chain(["README.md", "ARCHITECTURE.md"].map(|name| Path::new(ROOT).join(name)));
    let mut broken = Vec::new();
    for page in pages {
        let text = fs::read_to_string(&page).unwrap();
        let targets = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        let local = targets.filter(|target| !target.contains("://") && !target.contains(' '));
        broken.extend(
            local
                .map(|target| page.with_file_name(target))
                .filter(|target| !target.exists()),
        );
    }
    assert_eq!(broken, [] as [PathBuf; 0]);
}
