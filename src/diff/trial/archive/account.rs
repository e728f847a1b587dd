//! What classproof makes of some jars, in the words of `javasrc/oracle/Archives.java`.

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use crate::classfile::{self, ParseOptions};
use crate::dialect::Dialect;
use crate::generate::archive::CLASSES;
use crate::source::{Archive, ClassPath, ClassPathBuilder, Manifest, Seals, Section, Skipped};

pub const CLASS_PATH: &str = "the class path";

#[derive(Default)]
pub struct Account {
    /// Each subject, such as `class p/A`, with what becomes of it.
    pub facts: Vec<(String, String)>,
    /// Whether a jar of the class path is refused, which `check` reports as an error.
    pub refuses_a_jar: bool,
    /// Whether an entry is past a limit of ours.
    pub is_past_limit: bool,
    pub has_twin_stand_ins: bool,
}

impl Account {
    pub fn of(jars: &[PathBuf], paths: &[PathBuf], resources: &[String], dialect: Dialect) -> Self {
        let mut account = Self::default();
        for jar in jars {
            account.describe_jar(jar, dialect);
        }
        let mut builder = ClassPathBuilder::new(dialect).listing_referenced_folders();
        for path in paths {
            account.refuses_a_jar |= builder.add_listed(path).is_err();
        }
        let class_path = builder.build();
        let is_refusal =
            |skipped: &Skipped| skipped.error.cause.kind() == io::ErrorKind::InvalidData;
        account.refuses_a_jar |= class_path.skipped().iter().any(is_refusal);
        let throws = class_path.skipped().iter().any(Skipped::is_thrown);
        account.say(CLASS_PATH, if throws { "throws" } else { "opens" });
        for resource in resources {
            let is_there = class_path
                .elements()
                .iter()
                .any(|element| element.holds(resource));
            account.say(
                format!("resource {resource}"),
                if is_there { "is there" } else { "is absent" },
            );
        }
        for name in CLASSES {
            let outcome = account.load(&class_path, name, dialect);
            account.say(format!("class {name}"), outcome);
        }
        account
    }

    fn say(&mut self, subject: impl Into<String>, fact: impl Into<String>) {
        self.facts.push((subject.into(), fact.into()));
    }

    fn describe_jar(&mut self, path: &Path, dialect: Dialect) {
        let subject = format!("jar {}", path.display());
        let Ok(jar) = Archive::open(path).and_then(|archive| archive.into_zip_file(dialect)) else {
            return self.say(subject, "is refused");
        };
        self.say(
            subject,
            format!("opens with {} entries", jar.header_count()),
        );
        self.has_twin_stand_ins |= jar.has_twin_stand_ins();
        let manifest = match jar.read_manifest(dialect) {
            Ok(None) => "is absent".to_owned(),
            Ok(Some(manifest)) if manifest.fault().is_none() => attributes_of(&manifest),
            Ok(Some(_)) | Err(_) => "is unreadable".to_owned(),
        };
        self.say(format!("manifest {}", path.display()), manifest);
    }

    fn load(&mut self, class_path: &ClassPath, name: &str, dialect: Dialect) -> String {
        let (position, bytes) = match class_path.find(name.as_bytes()) {
            None => return "is absent".to_owned(),
            Some((position, Ok(bytes))) => (position, bytes),
            Some((_, Err(cause))) => {
                self.is_past_limit |= cause.kind() == io::ErrorKind::FileTooLarge;
                return "is unreadable".to_owned();
            }
        };
        let options = ParseOptions {
            dialect,
            expected_name: Some(name.as_bytes()),
            trusted: false,
        };
        let file = match classfile::parse(bytes, options) {
            Ok(file) if file.super_name() == Some(b"java/lang/Object") => file,
            _ => return "is malformed".to_owned(),
        };
        let manifest = class_path.elements()[position]
            .archive()
            .and_then(Archive::package_manifest);
        let package = name.rsplit_once('/').map_or("", |(package, _)| package);
        let is_sealed = manifest.is_some_and(|manifest| Seals::of(manifest).cover(package));
        let mark = file
            .fields
            .first()
            .map_or(&[][..], |field| file.utf8(field.name));
        format!(
            "loads {}from {}",
            if is_sealed { "sealed " } else { "" },
            String::from_utf8_lossy(mark)
        )
    }
}

fn attributes_of(manifest: &Manifest) -> String {
    let sections: BTreeMap<String, Section> = manifest.sections().into_iter().collect();
    let mut text = format!("has {}", sorted(manifest.main()));
    for (name, section) in sections {
        text += &format!(" {name}{}", sorted(&section));
    }
    text
}

/// As Java prints a map.
fn sorted(section: &Section) -> String {
    let names = section
        .attributes()
        .iter()
        .map(|(name, _)| name.to_ascii_lowercase());
    let attributes: BTreeMap<String, &str> = names
        .filter_map(|name| Some((name.clone(), section.get(&name)?)))
        .collect();
    let attributes: Vec<String> = attributes
        .iter()
        .map(|(name, value)| format!("{name}={value}"))
        .collect();
    format!("{{{}}}", attributes.join(", "))
}
