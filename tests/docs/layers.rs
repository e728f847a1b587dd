//! Each module uses only those above it in ARCHITECTURE.md.

use std::fs;
use std::path::Path;

use crate::{ROOT, files};

/// The top-level module of a file in `src`.
fn module_of(file: &Path) -> &str {
    let relative = file.strip_prefix(Path::new(ROOT).join("src")).unwrap();
    let first = relative.iter().next().unwrap().to_str().unwrap();
    first.trim_end_matches(".rs")
}

#[test]
fn no_module_uses_one_below_it() {
    let architecture = fs::read_to_string(format!("{ROOT}/ARCHITECTURE.md")).unwrap();
    let rows = architecture
        .lines()
        .skip_while(|line| !line.starts_with("| Module"))
        .skip(2);
    let cells = rows.map_while(|row| row.split('|').nth(1));
    let modules: Vec<&str> = cells
        .flat_map(|cell| cell.split('`').skip(1).step_by(2))
        .collect();
    assert_eq!(
        modules.len(),
        fs::read_dir(format!("{ROOT}/src")).unwrap().count() - ["lib.rs", "main.rs"].len()
    );

    let mut upward = Vec::new();
    for (position, module) in modules.iter().enumerate() {
        for file in files("src").filter(|file| module_of(file) == *module) {
            let text = fs::read_to_string(&file).unwrap();
            let code = text
                .lines()
                .filter(|line| !line.trim_start().starts_with("//"));
            // The first word after `crate::`, or each in `crate::{…}`.
            let paths = code
                .flat_map(|line| line.split("crate::").skip(1))
                .flat_map(|rest| match rest.strip_prefix('{') {
                    Some(list) => list.split(", ").collect(),
                    None => vec![rest],
                });
            let used = paths.filter_map(|path| path.split(|c: char| !c.is_alphanumeric()).next());
            let later = used.filter(|used| modules[position + 1..].contains(used));
            upward.extend(later.map(|used| format!("{} uses {used}", file.display())));
        }
    }
    assert_eq!(upward, [""; 0]);
}
