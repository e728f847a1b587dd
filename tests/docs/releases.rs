//! The table of differences in `docs/releases.md` comes from the code, and each row has a fixture.

use std::fmt::Write;
use std::fs;
use std::path::Path;

use classproof::dialect::Dialect;

use super::{ROOT, files};

const MARKER: &str = "<!-- The rest is generated: CLASSPROOF_UPDATE=1 cargo test --test docs -->\n";

/// The first test or fixture that names a difference.
fn fixture(name: &str, candidates: &[(String, String)]) -> String {
    let found = candidates.iter().find(|(_, text)| text.contains(name));
    found.map_or_else(
        || panic!("no fixture shows {name}"),
        |(path, _)| path.clone(),
    )
}

fn tables() -> String {
    let candidates = files("javasrc").chain(files("tests")).filter_map(|path| {
        Some((
            path.strip_prefix(ROOT).ok()?.to_str()?.to_owned(),
            fs::read_to_string(&path).ok()?,
        ))
    });
    let candidates: Vec<_> = candidates.collect();
    let mut text = String::new();
    for (area, differences) in Dialect::differences() {
        write!(
            text,
            "\n### {area}\n\n| Holds on | Difference | Fixture |\n|---|---|---|\n"
        )
        .unwrap();
        for difference in differences {
            let releases: Vec<_> = difference.releases.iter().map(u16::to_string).collect();
            let (summary, path) = (
                difference.summary.trim(),
                fixture(difference.name, &candidates),
            );
            writeln!(
                text,
                "| {} | {summary} | [`{}`](../{path}) |",
                releases.join(", "),
                difference.name
            )
            .unwrap();
        }
    }
    text
}

#[test]
fn the_page_lists_every_difference() {
    let path = Path::new(ROOT).join("docs/releases.md");
    let page = fs::read_to_string(&path).unwrap();
    let expected = [page.split(MARKER).next().unwrap(), MARKER, &tables()].concat();
    if std::env::var_os("CLASSPROOF_UPDATE").is_some() {
        return fs::write(path, expected).unwrap();
    }
    assert!(
        page == expected,
        "docs/releases.md is out of date: run CLASSPROOF_UPDATE=1 cargo test --test docs"
    );
}
