//! Finding the fixtures and building them, as docs/snapshots.md describes.

use std::ffi::OsStr;
use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::Duration;

use classproof::Jdk;
use classproof::classfile::{name_of, text};
use classproof::diff::run::{Experiment, Input};
use classproof::oracle::{Program, isolated_command};
use classproof::source::class_file_path;
use walkdir::WalkDir;

const BUILDER: &str = include_str!("../../javasrc/builder/Builder.java");
/// Sources that the compiler sees and the program does not get.
const STUBS: &str = "compiled-against";
/// Where the top-level sources' classes go.
const APP: &str = "app";
/// The file in a built fixture that tells what it was built from.
const STAMP: &str = ".built-from";

pub fn repository() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

pub struct Fixture {
    /// Such as `triggers/for-name`.
    pub name: String,
    source: PathBuf,
    pub built: PathBuf,
}

impl Fixture {
    /// Every fixture, built with `jdk`'s javac.
    pub fn all(jdk: &Jdk) -> Vec<Self> {
        let root = repository().join("javasrc/fixtures");
        let cache =
            Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("fixtures-{}", jdk.release()));
        let folders = WalkDir::new(&root)
            .min_depth(2)
            .max_depth(2)
            .sort_by_file_name()
            .into_iter();
        let fixtures = folders
            .map(Result::unwrap)
            .filter(|entry| entry.file_type().is_dir())
            .map(|folder| {
                let name = folder
                    .path()
                    .strip_prefix(&root)
                    .unwrap()
                    .to_str()
                    .unwrap()
                    .to_owned();
                Self {
                    built: cache.join(&name),
                    name,
                    source: folder.into_path(),
                }
            });
        let fixtures: Vec<_> = fixtures.collect();
        build_stale(jdk, &cache, &fixtures);
        fixtures
    }

    /// The arguments for `java`, in the built folder.
    pub fn arguments(&self) -> Vec<String> {
        let arguments = fs::read_to_string(self.source.join("args"))
            .unwrap_or_else(|_| format!("-cp {APP} Main"));
        arguments.split_whitespace().map(str::to_owned).collect()
    }

    pub fn experiment(&self) -> Experiment {
        Experiment::new(
            &self.built,
            self.arguments(),
            Input::new(std::io::empty()),
            Duration::from_secs(60),
        )
        .unwrap()
    }

    /// The commands of javac that build it, after copying its other files.
    fn compilations(&self) -> Vec<Command> {
        let (app, stubs) = (self.built.join(APP), self.built.with_extension(STUBS));
        for folder in [&self.built, &stubs] {
            let _ = fs::remove_dir_all(folder);
        }
        fs::create_dir_all(&app).unwrap();
        let (top, stub_sources) = (
            files(&self.source, "java"),
            files(&self.source.join(STUBS), "java"),
        );
        let mut commands = Vec::new();
        if !stub_sources.is_empty() {
            commands.push(javac(
                &stubs,
                "-cp",
                &[&app],
                &[&top[..], &stub_sources].concat(),
            ));
        }
        if !top.is_empty() {
            commands.push(javac(&app, "-cp", &[&stubs], &top));
        }

        let (mut class_path, mut module_path) = (vec![app.clone(), stubs], Vec::new());
        for folder in self.later_steps() {
            let output = self.output_of(&folder);
            fs::create_dir_all(&output).unwrap();
            for file in entries(&folder).iter().filter(|file| is_resource(file)) {
                fs::copy(file, output.join(file.file_name().unwrap())).unwrap();
            }
            let sources = files(&folder, "java");
            if folder.join("module-info.java").exists() {
                commands.push(javac(
                    &output,
                    "-p",
                    &[&module_path[..], std::slice::from_ref(&app)].concat(),
                    &sources,
                ));
                module_path.push(output);
            } else if !sources.is_empty() {
                commands.push(javac(&output, "-cp", &class_path, &sources));
                class_path.push(output);
            }
        }
        commands
    }

    /// Its subfolders by name, but with the application's last.
    fn later_steps(&self) -> Vec<PathBuf> {
        let folders = WalkDir::new(&self.source)
            .min_depth(1)
            .sort_by_file_name()
            .into_iter()
            .map(Result::unwrap);
        let folders =
            folders.filter(|entry| entry.file_type().is_dir() && entry.file_name() != STUBS);
        let mut folders: Vec<_> = folders.map(walkdir::DirEntry::into_path).collect();
        folders.sort_by_key(|folder| folder.starts_with(self.source.join(APP)));
        folders
    }

    /// A jar's content goes to a folder beside it.
    fn output_of(&self, folder: &Path) -> PathBuf {
        let relative = folder.strip_prefix(&self.source).unwrap().to_str().unwrap();
        self.built.join(if relative.is_empty() {
            APP.to_owned()
        } else {
            relative.replace(".jar", ".content")
        })
    }

    fn assemble_texts(&self) {
        for folder in self.later_steps().iter().chain([&self.source]) {
            for file in files(folder, "txt") {
                let assembled = text::assemble(&fs::read_to_string(&file).unwrap());
                let bytes = assembled.unwrap_or_else(|error| panic!("{}: {error}", file.display()));
                let path = self
                    .output_of(folder)
                    .join(class_file_path(&name_of(&bytes).unwrap()));
                fs::create_dir_all(path.parent().unwrap()).unwrap();
                fs::write(path, bytes).unwrap();
            }
        }
    }

    fn packings(&self) -> impl Iterator<Item = Command> {
        files(&self.source, "jar").into_iter().map(|folder| {
            let (content, jar) = (
                self.output_of(&folder),
                self.built.join(folder.file_name().unwrap()),
            );
            let manifest = content.join("META-INF/MANIFEST.MF");
            let mut command = words(["jar", "--create", "--file", text_of(&jar)]);
            command.extend(
                manifest
                    .exists()
                    .then(|| format!("--manifest={}", text_of(&manifest))),
            );
            // As one folder, the entries under META-INF/versions are packed unchecked, like any others.
            [command, words(["-C", text_of(&content), "."])].concat()
        })
    }
}

type Command = Vec<String>;

fn build_stale(jdk: &Jdk, cache: &Path, fixtures: &[Fixture]) {
    fs::create_dir_all(cache).unwrap();
    let lock = File::create(cache.join("lock")).unwrap();
    lock.lock().unwrap();
    let tools = format!(
        "{} {}",
        checksum(&support()),
        crc32fast::hash(include_bytes!("fixture.rs"))
    );
    let stamp = |fixture: &Fixture| {
        format!(
            "{} {tools} {}",
            jdk.home().display(),
            checksum(&fixture.source)
        )
    };
    let is_stale = |fixture: &&Fixture| {
        fs::read_to_string(fixture.built.join(STAMP)).ok() != Some(stamp(fixture))
    };
    let stale: Vec<_> = fixtures.iter().filter(is_stale).collect();
    if stale.is_empty() {
        return;
    }
    let compilations = stale
        .iter()
        .flat_map(|fixture| fixture.compilations())
        .collect::<Vec<_>>();
    stale.iter().for_each(|fixture| fixture.assemble_texts());
    let commands = compilations
        .into_iter()
        .chain(stale.iter().flat_map(|fixture| fixture.packings()));
    let script = cache.join("commands");
    fs::write(
        &script,
        commands
            .map(|command| command.join("\t") + "\n")
            .collect::<String>(),
    )
    .unwrap();

    let builder = Program::compiled(jdk, "builder", &[("Builder.java", BUILDER)]).unwrap();
    let mut java = isolated_command(&jdk.java().unwrap());
    java.args(["-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC", "-cp"])
        .arg(builder.folder())
        .arg("Builder")
        .arg(script);
    let output = java.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    stale
        .iter()
        .for_each(|fixture| fs::write(fixture.built.join(STAMP), stamp(fixture)).unwrap());
}

fn support() -> PathBuf {
    repository().join("javasrc/support")
}

/// `path_option` is `-cp` or, for a module, `-p`.
fn javac(
    output: &Path,
    path_option: &str,
    path: &[impl AsRef<OsStr>],
    sources: &[PathBuf],
) -> Command {
    let path = std::env::join_paths(path).unwrap();
    let mut command = words([
        "javac",
        "-source",
        "17",
        "-target",
        "17",
        "-proc:none",
        "-nowarn",
        "-Xlint:none",
    ]);
    command.extend(words([
        "-d",
        text_of(output),
        path_option,
        path.to_str().unwrap(),
    ]));
    if path_option == "-cp" {
        // The support classes that the sources use are compiled with them.
        command.extend(words([
            "-sourcepath",
            text_of(&support()),
            "-Xprefer:source",
        ]));
    }
    command.extend(sources.iter().map(|source| text_of(source).to_owned()));
    command
}

fn words<const N: usize>(words: [&str; N]) -> Command {
    words.map(str::to_owned).into()
}

fn text_of(path: &Path) -> &str {
    path.to_str().unwrap()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let entries = WalkDir::new(folder)
        .min_depth(1)
        .max_depth(1)
        .sort_by_file_name()
        .into_iter();
    entries
        .filter_map(Result::ok)
        .map(walkdir::DirEntry::into_path)
        .collect()
}

fn files(folder: &Path, extension: &str) -> Vec<PathBuf> {
    entries(folder)
        .into_iter()
        .filter(|path| path.extension() == Some(extension.as_ref()))
        .collect()
}

fn is_resource(path: &Path) -> bool {
    path.is_file()
        && path
            .extension()
            .is_none_or(|extension| extension != "java" && extension != "txt")
}

fn checksum(folder: &Path) -> u32 {
    let mut digest = crc32fast::Hasher::new();
    for entry in WalkDir::new(folder)
        .sort_by_file_name()
        .into_iter()
        .map(Result::unwrap)
    {
        digest.update(entry.path().as_os_str().as_encoded_bytes());
        digest.update(&fs::read(entry.path()).unwrap_or_default());
    }
    digest.finalize()
}
