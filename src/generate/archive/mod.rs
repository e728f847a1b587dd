//! Small class paths whose jars are odd or damaged: in their zip structure, their manifests and their URLs.
//!
//! Every place has some of the same few classes, each with one field whose name tells where it came from.

mod damage;
mod manifest;
mod urls;

use std::path::Path;

use super::zip::{Entry, Zip};
use arbitrary::{Result, Unstructured};

use crate::classfile::text;

/// The internal names of the classes.
pub const CLASSES: [&str; 3] = ["C", "p/A", "q/B"];
const JARS: [&str; 5] = [
    "app.jar",
    "lib/b.jar",
    "lib/c d.jar",
    "deep/real/e.jar",
    "deep/b.jar",
];
const FOLDER: &str = "classes";
/// Each symbolic link, with its target. None makes a loop, which would keep the JVM busy for a long time.
pub const LINKS: [(&str, &str); 2] = [("link", "deep/real"), ("alias.jar", "deep/real/e.jar")];
const MANIFEST: &str = "META-INF/MANIFEST.MF";

/// The files of one case, by their paths from its folder.
pub struct Layout {
    pub jars: Vec<(&'static str, Vec<u8>)>,
    pub loose_files: Vec<(String, Vec<u8>)>,
    /// What the launcher is given.
    pub class_path: Vec<&'static str>,
    /// For each jar and for the folder, the name of a resource that only it has.
    pub badges: Vec<String>,
}

impl Layout {
    /// A layout for the absolute path `root`. At most one jar's structure is damaged.
    pub fn generate(u: &mut Unstructured<'_>, root: &Path) -> Result<Self> {
        let badges: Vec<String> = (0..=JARS.len())
            .map(|place| format!("in-{place}"))
            .collect();
        let count = if one_in(u, 2)? { JARS.len() } else { 1 };
        let damaged = if one_in(u, 4)? {
            u.choose_index(count + 1)?
        } else {
            0
        };
        let mut jars = Vec::new();
        for (place, path) in JARS.into_iter().enumerate().take(count) {
            let is_odd = place == damaged;
            let mut zip = jar(u, path, place, root, is_odd)?;
            zip.entries.push(Entry::stored(&badges[place], b""));
            if is_odd {
                damage::apply(u, &mut zip)?;
            }
            jars.push((path, zip.to_bytes()));
        }
        let loose_files = vec![
            (format!("{FOLDER}/{}", badges[JARS.len()]), Vec::new()),
            (format!("{FOLDER}/q/B.class"), class("q/B", FOLDER)),
        ];
        let mut class_path = vec![JARS[0]];
        for _ in 0..u.int_in_range(0..=usize::from(count > 1) * 2)? {
            class_path.push(u.choose(&[JARS[1], JARS[2], "alias.jar", "link/e.jar", FOLDER])?);
        }
        Ok(Self {
            jars,
            loose_files,
            class_path,
            badges,
        })
    }
}

fn jar(
    u: &mut Unstructured<'_>,
    path: &str,
    place: usize,
    root: &Path,
    is_odd: bool,
) -> Result<Zip> {
    const MANIFEST_NAMES: [&str; 4] = [
        MANIFEST,
        "meta-inf/manifest.mf",
        "META-INF/Manifest.MF",
        "/META-INF/MANIFEST.MF",
    ];
    const OTHERS: [&str; 7] = [
        "META-INF/",
        "p/",
        "p\\A.class",
        "/p/A.class",
        "P/a.class",
        "caf\u{E9}.txt",
        "META-INF/STRAY.SF",
    ];
    let mut entries = Vec::new();
    for _ in 0..*u.choose(&[1, 1, 1, 1, 1, 1, 0, 2])? {
        let name = if one_in(u, 4)? {
            u.choose(&MANIFEST_NAMES)?
        } else {
            MANIFEST
        };
        let class_path = urls::class_path(u, path, root)?;
        entries.push(Entry::stored(
            name,
            &manifest::generate(u, &class_path, is_odd)?,
        ));
    }
    for name in CLASSES {
        // A later copy takes the place of an earlier one.
        for _ in 0..*u.choose(&[1, 1, 1, 0, 0, 2])? {
            let mark = format!("jar{place}entry{}", entries.len());
            let ending = if one_in(u, 24)? { "/" } else { "" };
            entries.push(Entry::stored(
                &format!("{name}.class{ending}"),
                &class(name, &mark),
            ));
        }
    }
    for _ in 0..u.int_in_range(0..=3)? {
        let (folder, name) = (version_folder(u)?, u.choose(&CLASSES)?);
        let mark = format!("jar{place}entry{}", entries.len());
        entries.push(Entry::stored(
            &format!("{folder}/{name}.class"),
            &class(name, &mark),
        ));
    }
    if one_in(u, 3)? {
        entries.push(Entry::stored(u.choose(&OTHERS)?, b""));
    }
    for entry in &mut entries {
        if u.arbitrary()? {
            entry.deflate(*u.choose(&[6, 1, 0])?);
        }
    }
    if one_in(u, 4)? {
        entries.reverse();
    }
    if !is_odd && one_in(u, 16)? {
        let name = path.rsplit('/').next().unwrap_or(path).replace(' ', "%20");
        let index = format!("JarIndex-Version: 1.0\n\n{name}\nelsewhere\n\n");
        entries.push(Entry::stored("META-INF/INDEX.LIST", index.as_bytes()));
    }
    Ok(Zip {
        entries,
        ..Zip::default()
    })
}

fn version_folder(u: &mut Unstructured<'_>) -> Result<String> {
    const RELEASES: [&str; 14] = [
        "9",
        "11",
        "17",
        "21",
        "25",
        "8",
        "10",
        "18",
        "26",
        "7",
        "09",
        "+9",
        "9.0",
        "4294967305",
    ];
    let versions = if one_in(u, 8)? {
        u.choose(&["meta-inf/versions", "META-INF/Versions"])?
    } else {
        "META-INF/versions"
    };
    Ok(format!("{versions}/{}", u.choose(&RELEASES)?))
}

fn class(name: &str, mark: &str) -> Vec<u8> {
    text::assemble(&format!(
        "version 52, class public {name}, field public {mark} I"
    ))
    .expect("the text is well formed")
}

/// False once the choices have run out.
fn one_in(u: &mut Unstructured<'_>, chances: usize) -> Result<bool> {
    Ok(u.choose_index(chances)? == chances - 1)
}
