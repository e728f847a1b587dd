//! The folder that a campaign saves into. Everything appears there whole, by a rename, or not at all.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::{fs, path};

use serde_json::json;
use tempfile::Builder;

use super::{CampaignError, Finding, Summary};
use crate::generate::Case;
use crate::output;

const CASE_FILE: &str = "case.txt";

pub struct Store {
    folder: PathBuf,
    /// The words of the command that compares a case, before the case's path.
    command: Vec<String>,
}

impl Store {
    /// Fails now, rather than at the first finding, if nothing can be saved in `folder`. It is made when needed.
    pub fn new(folder: &Path, command: Vec<String>) -> Result<Self, CampaignError> {
        let store = Self {
            folder: folder.to_owned(),
            command,
        };
        let probe = path::absolute(folder).and_then(|folder| {
            tempfile::tempfile_in(
                folder
                    .ancestors()
                    .find(|folder| folder.exists())
                    .unwrap_or(&folder),
            )
        });
        probe.map_err(|source| store.failure(source))?;
        Ok(store)
    }

    fn failure(&self, source: io::Error) -> CampaignError {
        CampaignError::Save {
            folder: self.folder.clone(),
            source,
        }
    }

    /// Saves `case` as the example of `finding`, and notes there where it is. Returns whether its folder is new.
    pub(super) fn save(
        &self,
        finding: &mut Finding,
        case: &Case,
        engines: &[String; 2],
    ) -> Result<bool, CampaignError> {
        let text = case.to_text();
        // The digest keeps the cases of other campaigns and shards from being overwritten.
        let digest = crc32fast::hash([&*engines.concat(), &text].concat().as_bytes());
        let parent = if finding.is_discrepancy() {
            self.folder.clone()
        } else {
            self.folder.join("incomparable")
        };
        let folder = parent.join(format!(
            "{}-{digest:08x}",
            slug(&finding.cause).to_lowercase()
        ));
        let case_file =
            path::absolute(folder.join(CASE_FILE)).map_err(|source| self.failure(source))?;
        let mut words = self.command.clone();
        if case.runs_code() {
            words.push("--run".to_owned());
        }
        words.push(case_file.to_string_lossy().into_owned());
        finding.replay = shlex::try_join(words.iter().map(String::as_str)).ok();
        finding.folder = Some(folder.clone());
        let write = || {
            fs::create_dir_all(&parent)?;
            let draft = Builder::new().prefix(".draft-").tempdir_in(&parent)?;
            fs::write(draft.path().join(CASE_FILE), text)?;
            write_evidence(draft.path(), finding, case, engines)?;
            fs::rename(draft.path(), &folder)
                .map(|()| true)
                .or_else(|error| match folder.is_dir() {
                    true => Ok(false),
                    false => Err(error),
                })
        };
        write().map_err(|source| self.failure(source))
    }

    /// Takes back a folder that [`Store::save`] made.
    pub(super) fn discard(&self, folder: &Path) -> Result<(), CampaignError> {
        let bin = Builder::new().prefix(".draft-").tempdir_in(&self.folder);
        bin.and_then(|bin| fs::rename(folder, bin.path()))
            .map_err(|source| self.failure(source))
    }

    pub fn save_summary(&self, summary: &Summary) -> Result<(), CampaignError> {
        let file = self.folder.join(summary.file_name());
        let write = || {
            fs::create_dir_all(&self.folder)?;
            let json = serde_json::to_vec_pretty(summary)?;
            let is_summary = |file: &Path| Summary::merge_all(&[file.to_owned()]).is_ok();
            output::write(&file, &json, "a summary", is_summary).map(drop)
        };
        write().map_err(|source| CampaignError::Save {
            folder: file.clone(),
            source,
        })
    }
}

fn write_evidence(
    folder: &Path,
    finding: &Finding,
    case: &Case,
    engines: &[String; 2],
) -> io::Result<()> {
    let outcomes = json!({"version": 1, "engines": engines, "cause": finding.cause, "case": finding.first_case,
        "origin": finding.origin, "mismatch": finding.example});
    writeln!(
        fs::File::create(folder.join("outcomes.json"))?,
        "{outcomes:#}"
    )?;
    writeln!(
        fs::File::create(folder.join("replay.sh"))?,
        "{}",
        finding.replay.as_deref().unwrap_or_default()
    )?;
    for loader in &case.loaders {
        for (index, class) in loader.classes.iter().enumerate() {
            let path = class_file(
                &folder.join("classes"),
                &loader.name,
                &class.name.to_string(),
                index,
            );
            fs::create_dir_all(path.parent().unwrap_or(folder))?;
            fs::write(path, &class.bytes)?;
        }
    }
    Ok(())
}

/// Where the class with this index in its loader is saved. A name must not steer its file, nor take that of another.
fn class_file(folder: &Path, loader: &str, name: &str, index: usize) -> PathBuf {
    let root = folder.join(slug(loader));
    let is_plain = |part: &str| !part.is_empty() && slug(part) == part;
    if name.len() < 200 && name.split('/').all(is_plain) {
        let plain = root.join(format!("{name}.class"));
        if !plain.exists() {
            return plain;
        }
    }
    root.join(format!("{}.{index}.class", slug(name)))
}

/// A short file name that is safe everywhere.
fn slug(text: &str) -> String {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && !matches!(c, '_' | '$'));
    words
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join("-")
        .chars()
        .take(72)
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn no_name_steers_its_file_out_of_the_folder() {
        let place = |loader, name| {
            class_file(Path::new("finding"), loader, name, 3)
                .display()
                .to_string()
        };
        assert_eq!(place("app", "p/A$1"), "finding/app/p/A$1.class");
        assert_eq!(place("../app", "../../p/A"), "finding/app/p-A.3.class");
        assert_eq!(place("/", "/etc/A"), "finding/etc-A.3.class");
        assert_eq!(place("app", "p\\..\0/A"), "finding/app/p-A.3.class");
    }
}
