//! Finding the line of the repository that a class was compiled from.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::{Component, Path, PathBuf};

use walkdir::WalkDir;

use crate::finding::{Finding, Site};

const BUILD_FILES: [&str; 4] = ["pom.xml", "build.gradle.kts", "build.gradle", "build.sbt"];
/// For a class whose source file is not known by name.
const EXTENSIONS: [&str; 4] = ["java", "kt", "scala", "groovy"];
/// Folders with copies of sources, or sources that are not shipped.
const UNLIKELY_FOLDERS: [&str; 4] = ["build", "out", "target", "test"];
/// Outside a repository, the current folder may be a whole disk.
const MOST_ENTRIES: usize = 1_000_000;

pub(super) struct Repository {
    root: PathBuf,
    current: PathBuf,
    /// The files that may matter, by name.
    files: HashMap<String, Vec<File>>,
}

pub(super) struct File {
    path: PathBuf,
    text: OnceCell<String>,
}

/// A line of a file.
#[derive(Clone)]
pub(super) struct Spot<'a> {
    /// From the root, with slashes.
    pub path: String,
    pub line: usize,
    pub file: Option<&'a File>,
}

impl File {
    pub(super) fn text(&self) -> &str {
        let read =
            || String::from_utf8_lossy(&fs::read(&self.path).unwrap_or_default()).into_owned();
        self.text.get_or_init(read)
    }

    pub(super) fn line(&self, number: usize) -> Option<&str> {
        self.text().lines().nth(number - 1)
    }

    /// The number of the first line with one of `keywords` and then `name`.
    fn declaration(&self, keywords: &[&str], name: &str) -> Option<usize> {
        let declares = |line: &str| {
            let words: Vec<_> = line
                .split(|c: char| c.is_whitespace() || "<({;:".contains(c))
                .collect();
            let is_comment = line.trim_start().starts_with(['*', '/']);
            !is_comment
                && words
                    .windows(2)
                    .any(|pair| keywords.contains(&pair[0]) && pair[1] == name)
        };
        self.text()
            .lines()
            .position(declares)
            .map(|index| index + 1)
    }
}

impl Repository {
    /// The Git repository that `current` is in, or else that folder.
    pub(super) fn around(current: &Path, findings: &[&Finding]) -> Self {
        let root = current
            .ancestors()
            .find(|folder| folder.join(".git").exists())
            .unwrap_or(current);
        let mut wanted: HashSet<String> = BUILD_FILES.map(str::to_owned).into();
        for finding in findings {
            wanted.extend(file_names(&finding.class, finding.site.as_ref()));
            wanted.extend(
                finding
                    .call_path
                    .iter()
                    .flat_map(|call| file_names(&call.class, Some(&call.site))),
            );
        }
        let mut files = HashMap::<_, Vec<_>>::new();
        let entries = WalkDir::new(root)
            .sort_by_file_name()
            .into_iter()
            .filter_entry(|entry| {
                let name = entry.file_name().to_string_lossy();
                entry.depth() == 0 || !name.starts_with('.') && name != "node_modules"
            });
        let limit = if findings.is_empty() { 0 } else { MOST_ENTRIES };
        for entry in entries.take(limit).flatten() {
            if let Some(name) = entry.file_name().to_str()
                && entry.file_type().is_file()
                && wanted.contains(name)
            {
                let file = File {
                    path: entry.path().to_owned(),
                    text: OnceCell::new(),
                };
                files.entry(name.to_owned()).or_default().push(file);
            }
        }
        Self {
            root: root.to_owned(),
            current: current.to_owned(),
            files,
        }
    }

    /// The line of a place in a class, if its source is here. Of several, the one nearest to `built` counts.
    pub(super) fn spot(&self, class: &str, site: Option<&Site>, built: &str) -> Option<Spot<'_>> {
        let (package, simple) = class.rsplit_once('.').unwrap_or(("", class));
        let folders = package.replace('.', "/");
        let names = file_names(class, site);
        let candidates = names
            .iter()
            .filter_map(|name| self.files.get(name))
            .flatten()
            .filter(|file| {
                if package.is_empty() {
                    return !file.text().lines().any(|line| line.starts_with("package "));
                }
                // Kotlin's folders need not follow its packages.
                file.path.with_file_name("").ends_with(&folders)
                    || file.declaration(&["package"], package).is_some()
            });
        let built = self.current.join(built);
        let file = candidates.min_by_key(|file| {
            let inside = file.path.strip_prefix(&self.root).unwrap_or(&file.path);
            let source_root = inside
                .iter()
                .rev()
                .skip(1 + package.split_terminator('.').count());
            let is_unlikely = source_root
                .into_iter()
                .any(|part| UNLIKELY_FOLDERS.iter().any(|it| part == *it));
            let shared = file
                .path
                .iter()
                .zip(&built)
                .take_while(|(one, other)| one == other)
                .count();
            (is_unlikely, Reverse(shared))
        })?;
        let innermost = simple.rsplit('$').next().unwrap_or(simple);
        // Kotlin gives inlined code lines beyond the end of its file.
        let line = site.and_then(|site| site.line).map(usize::from);
        let line = line.filter(|&line| line > 0 && file.line(line).is_some());
        let declared = || {
            file.declaration(
                &["class", "interface", "enum", "record", "object"],
                innermost,
            )
        };
        Some(self.spot_in(file, line.or_else(declared).unwrap_or(1)))
    }

    /// The build file of the project that `built` is in, or else of the current folder. Dependencies are chosen there.
    pub(super) fn build_file(&self, built: &str) -> Option<Spot<'_>> {
        let built = self.current.join(built);
        let files = || {
            BUILD_FILES
                .iter()
                .filter_map(|&name| self.files.get(name))
                .flatten()
        };
        let mut folders = built.ancestors().chain(self.current.ancestors());
        let file =
            folders.find_map(|folder| files().find(|file| file.path.parent() == Some(folder)))?;
        Some(self.spot_in(file, 1))
    }

    /// For a class without a source here: the path that its source would have, or else its jar's.
    pub(super) fn stand_in(&self, class: &str, site: Option<&Site>, built: &str) -> Spot<'_> {
        let (path, line) = match site {
            Some(Site {
                file: Some(file),
                line,
                ..
            }) => {
                let package = class.rsplit_once('.').map_or("", |(package, _)| package);
                (
                    Path::new(&package.replace('.', "/")).join(file),
                    line.unwrap_or(1).max(1),
                )
            }
            _ => {
                let path = self.current.join(built);
                match path.strip_prefix(&self.root) {
                    Ok(inside) => (inside.to_owned(), 1),
                    Err(_) => (path.file_name().unwrap_or_default().into(), 1),
                }
            }
        };
        Spot {
            path: with_slashes(&path),
            line: line.into(),
            file: None,
        }
    }

    fn spot_in<'a>(&self, file: &'a File, line: usize) -> Spot<'a> {
        let path = with_slashes(file.path.strip_prefix(&self.root).unwrap_or(&file.path));
        Spot {
            path,
            line,
            file: Some(file),
        }
    }
}

/// The names that the source of a class may have.
fn file_names(class: &str, site: Option<&Site>) -> Vec<String> {
    if let Some(Site {
        file: Some(file), ..
    }) = site
    {
        return vec![file.clone()];
    }
    let simple = class.rsplit('.').next().unwrap_or(class);
    let outermost = simple.split('$').next().unwrap_or(simple);
    EXTENSIONS
        .map(|extension| format!("{outermost}.{extension}"))
        .into()
}

/// A relative path that does not lead out of the repository.
fn with_slashes(path: &Path) -> String {
    let parts = path
        .components()
        .filter(|part| matches!(part, Component::Normal(_)));
    let parts: Vec<_> = parts
        .map(|part| part.as_os_str().to_string_lossy())
        .collect();
    if parts.is_empty() {
        ".".to_owned()
    } else {
        parts.join("/")
    }
}
