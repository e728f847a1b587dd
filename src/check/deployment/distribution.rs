//! A folder of jars, or one with `bin` and `lib` as Gradle, Maven's assemblers and sbt make it.

use std::path::{Path, PathBuf};

use super::container::{Container, file_name};
use super::usage::has_main_method;
use crate::check::frameworks::reading::files;
use crate::dialect::Dialect;
use crate::names::Name;
use crate::source::services::is_identifier_part;
use crate::source::{ClassPath, SourceError};

const JAR_FOLDERS: [&str; 3] = ["", "lib/", "libs/"];
const SCRIPT_FOLDER: &str = "bin/";

/// A longer file in `bin` is a program, not a script.
const LONGEST_SCRIPT: u64 = 1 << 20;

pub struct Distribution {
    /// In the order in which the scripts name them, and then by name.
    pub jars: Vec<PathBuf>,
    /// The location and the text of each.
    scripts: Vec<(String, String)>,
}

/// `None` if the folder has no jars.
pub fn read(path: &Path, folder: &Container) -> Result<Option<Distribution>, SourceError> {
    let mut jars = Vec::new();
    for jar_folder in JAR_FOLDERS {
        jars.extend(folder.archives(jar_folder, "jar")?);
    }
    if jars.is_empty() {
        return Ok(None);
    }
    let mut scripts = Vec::new();
    for script in folder.children(SCRIPT_FOLDER)? {
        let is_short = path
            .join(&script)
            .metadata()
            .is_ok_and(|it| it.len() <= LONGEST_SCRIPT);
        if is_short && let Some(text) = folder.read(&script)? {
            scripts.push((
                folder.location_of(&script),
                String::from_utf8_lossy(&text).into_owned(),
            ));
        }
    }
    let words: Vec<&str> = scripts
        .iter()
        .flat_map(|(_, text)| text.split(|c: char| c.is_whitespace() || "/\\:;\"'".contains(c)))
        .filter(|word| word.ends_with(".jar"))
        .collect();
    jars.sort_by_cached_key(|jar| {
        words
            .iter()
            .position(|&word| word == file_name(jar))
            .unwrap_or(usize::MAX)
    });
    let jars = jars.iter().map(|jar| path.join(jar)).collect();
    Ok(Some(Distribution { jars, scripts }))
}

impl Distribution {
    /// The classes with a main method that the scripts name, each with the first script that does.
    pub fn main_classes(&self, class_path: &ClassPath, dialect: Dialect) -> Vec<(Name, String)> {
        let mut found: Vec<(Name, String)> = Vec::new();
        for (script, text) in &self.scripts {
            for word in text.split(|c| c != '.' && !is_identifier_part(c)) {
                let class = Name::from_dotted(word);
                if let Some((element, _)) = class_path.find(&class)
                    && found.iter().all(|(known, _)| *known != class)
                    && files::class(&class_path.elements()[element], &class, dialect)
                        .is_none_or(|file| has_main_method(&file))
                {
                    found.push((class, script.clone()));
                }
            }
        }
        found
    }
}
