//! A folder of classes and jars, in which to run both classproof and the JDK's tools.

// Each test binary uses its own part of this.
#![allow(dead_code)]

use std::fs;
use std::path::PathBuf;
use std::process::{Command, Output};

use classproof::classfile::{self, text};
use classproof::source::{Folder, Source};
use serde_json::Value;
use tempfile::TempDir;

use crate::common;
use crate::zip::{Entry, MANIFEST, zip};

const QUICK_START: [&str; 2] = ["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"];

pub struct Project(TempDir);

/// The bytes of a class in the text form.
pub fn class(source: &str) -> Vec<u8> {
    text::assemble(source).unwrap_or_else(|error| panic!("{error}\n{source}"))
}

/// The jar entry of a class in the text form.
pub fn class_entry(source: &str) -> Entry {
    let bytes = class(source);
    Entry::deflated(
        &format!("{}.class", classfile::name_of(&bytes).unwrap()),
        bytes,
    )
}

impl Project {
    pub fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    /// A project of Java sources, each of whose packages is compiled into a folder of that name.
    pub fn of(sources: &[&str]) -> Self {
        let project = Self::new();
        project.compile("all", "", sources);
        for package in fs::read_dir(project.path("all"))
            .unwrap()
            .map(|entry| entry.unwrap().file_name())
        {
            let package = package.to_str().unwrap();
            fs::create_dir(project.path(package)).unwrap();
            project.rename(&format!("all/{package}"), &format!("{package}/{package}"));
        }
        project
    }

    pub fn path(&self, path: &str) -> PathBuf {
        self.0.path().join(path)
    }

    pub fn write(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        fs::create_dir_all(self.path(path).parent().unwrap()).unwrap();
        fs::write(self.path(path), content).unwrap();
        self
    }

    pub fn read(&self, path: &str) -> Vec<u8> {
        fs::read(self.path(path)).unwrap()
    }

    pub fn rename(&self, from: &str, to: &str) -> &Self {
        fs::create_dir_all(self.path(to).parent().unwrap()).unwrap();
        fs::rename(self.path(from), self.path(to)).unwrap();
        self
    }

    /// Writes a class in the text form under `folder`.
    pub fn assemble(&self, folder: &str, source: &str) -> &Self {
        let bytes = class(source);
        self.write(
            &format!("{folder}/{}.class", classfile::name_of(&bytes).unwrap()),
            bytes,
        )
    }

    /// Compiles into `folder`. Each source is saved under the name of its first public type.
    pub fn compile(&self, folder: &str, options: &str, sources: &[&str]) -> &Self {
        let save = |(number, source): (usize, &&str)| {
            let mut words = source
                .split([' ', '\n', '{', '<'])
                .filter(|word| !word.is_empty());
            let name = match words
                .find(|word| matches!(*word, "class" | "interface" | "@interface" | "module"))
            {
                Some("module") => "module-info",
                _ => words.next().unwrap(),
            };
            let path = format!("src/{folder}/{number}/{name}.java");
            self.write(&path, source);
            path
        };
        let paths: Vec<String> = sources.iter().enumerate().map(save).collect();
        fs::create_dir_all(self.path(folder)).unwrap();
        self.tool(
            "javac",
            &format!(
                "-nowarn -proc:none -d {folder} {options} {}",
                paths.join(" ")
            ),
        )
    }

    /// Runs a tool of the JDK, which must succeed.
    pub fn tool(&self, name: &'static str, arguments: &str) -> &Self {
        let mut command = Command::new(common::jdk().tool(name).unwrap());
        let output = self.run(
            command.args(QUICK_START.map(|option| format!("-J{option}"))),
            arguments,
        );
        assert_eq!(
            output.status, 0,
            "{name} {arguments}: {}{}",
            output.stdout, output.stderr
        );
        self
    }

    /// The files of `folder`, as entries under `prefix`.
    pub fn entries(&self, folder: &str, prefix: &str) -> Vec<Entry> {
        let mut paths = Folder::new(self.path(folder)).list().unwrap();
        paths.sort();
        paths
            .iter()
            .map(|path| {
                Entry::deflated(
                    &format!("{prefix}{path}"),
                    self.read(&format!("{folder}/{path}")),
                )
            })
            .collect()
    }

    /// Packs folders into a jar with these manifest attributes.
    pub fn jar(&self, name: &str, attributes: &str, folders: &[&str]) -> &Self {
        let manifest = Entry::deflated(MANIFEST, format!("Manifest-Version: 1.0\n{attributes}\n"));
        let files = folders.iter().flat_map(|folder| self.entries(folder, ""));
        self.write(
            name,
            zip(&[manifest].into_iter().chain(files).collect::<Vec<_>>()),
        )
    }

    /// Runs a command here, with arguments as a shell would split them.
    pub fn run(&self, command: &mut Command, arguments: &str) -> Ran {
        let command = command
            .current_dir(self.0.path())
            .env_remove("CLASSPATH")
            .args(shlex::split(arguments).unwrap());
        let Output {
            status,
            stdout,
            stderr,
        } = command.output().unwrap();
        let [stdout, stderr] =
            [stdout, stderr].map(|bytes| String::from_utf8_lossy(&bytes).into_owned());
        Ran {
            status: status
                .code()
                .unwrap_or_else(|| panic!("{command:?} was killed: {status}\n{stderr}")),
            stdout,
            stderr,
        }
    }

    pub fn java(&self, arguments: &str) -> Ran {
        self.run(
            Command::new(common::jdk().java().unwrap()).args(QUICK_START),
            arguments,
        )
    }

    pub fn classproof(&self, arguments: &str) -> Ran {
        self.run(&mut common::classproof(), arguments)
    }

    /// Runs classproof from a shell that has first run `setup`.
    pub fn classproof_after(&self, setup: &str, arguments: &str) -> Ran {
        let (mut shell, command) = (Command::new("sh"), common::classproof());
        shell.envs(
            command
                .get_envs()
                .filter_map(|(name, value)| Some((name, value?))),
        );
        self.run(
            shell
                .args(["-c", &format!("{setup} && exec \"$0\" \"$@\"")])
                .arg(command.get_program()),
            arguments,
        )
    }

    /// The JSON report of a command that does its job.
    #[track_caller]
    pub fn report(&self, arguments: &str) -> Value {
        self.classproof(&format!("{arguments} --format json"))
            .report()
    }

    /// Each finding of a command as `SEVERITY CLASS[.METHOD] ERROR`, with the error's simple name or else the rule.
    #[track_caller]
    pub fn findings(&self, arguments: &str) -> Vec<String> {
        let line = |finding: &Value| {
            let text = |key: &str| finding[key].as_str().unwrap_or_default();
            let error = text("error")
                .rsplit('.')
                .next()
                .filter(|name| !name.is_empty())
                .unwrap_or(text("rule"));
            let place = [text("class"), text("method")].join(".");
            format!(
                "{} {} {error}",
                text("severity"),
                place.trim_end_matches('.')
            )
        };
        self.report(arguments)["findings"]
            .as_array()
            .unwrap()
            .iter()
            .map(line)
            .collect()
    }

    /// Asserts that a command cannot do its job, and says so with these words.
    #[track_caller]
    pub fn refuses(&self, arguments: &str, words: &[&str]) {
        let Ran {
            status,
            stdout,
            stderr,
        } = self.classproof(arguments);
        assert_eq!((status, stdout.as_str()), (2, ""), "{arguments}: {stderr}");
        words.iter().for_each(|word| {
            assert!(
                stderr.contains(word),
                "{arguments}: no `{word}` in {stderr}"
            )
        });
    }
}

pub struct Ran {
    pub status: i32,
    pub stdout: String,
    pub stderr: String,
}

impl Ran {
    /// The JSON that was printed, which the exit status must agree with.
    #[track_caller]
    pub fn report(&self) -> Value {
        let report: Value = serde_json::from_str(&self.stdout)
            .unwrap_or_else(|_| panic!("no report: {}", self.stderr));
        let has_errors = report["findings"]
            .as_array()
            .unwrap()
            .iter()
            .any(|finding| finding["severity"] == "error");
        assert_eq!(self.status, i32::from(has_errors), "{report}");
        report
    }

    #[track_caller]
    pub fn says(&self, phrases: &[&str]) {
        phrases.iter().for_each(|phrase| {
            assert!(
                self.stdout.contains(phrase),
                "no `{phrase}` in\n{}{}",
                self.stdout,
                self.stderr
            )
        });
    }
}
