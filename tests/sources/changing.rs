//! A file that changes while it is read gives an error, and never a verdict.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::process::Command;

use classproof::{Bytes, Error, Jdk, Source, Verifier};

use crate::common;
use crate::project::{Project, class, class_entry};
use crate::zip::{Entry, zip};

/// Holds one class, and does something to a file as that class is read.
struct Meddler(PathBuf, fn(&Path));

impl Source for Meddler {
    fn location(&self) -> &str {
        "meddler"
    }

    fn read(&self, path: &str) -> io::Result<Option<Bytes>> {
        if path != "First.class" {
            return Ok(None);
        }
        self.1(&self.0);
        Ok(Some(class("version 52, class First extends A").into()))
    }

    fn list(&self) -> io::Result<Vec<String>> {
        Ok(vec!["First.class".to_owned()])
    }
}

fn shrink(path: &Path) {
    File::create(path).unwrap();
}

/// Keeps the length and the time of modification, as `cp -p` of a like file does.
fn overwrite(path: &Path) {
    let (bytes, modified) = (
        fs::read(path).unwrap(),
        path.metadata().unwrap().modified().unwrap(),
    );
    fs::write(path, vec![0; bytes.len()]).unwrap();
    File::options()
        .write(true)
        .open(path)
        .unwrap()
        .set_modified(modified)
        .unwrap();
}

fn replace(path: &Path) {
    fs::copy(path, path.with_extension("new")).unwrap();
    fs::rename(path.with_extension("new"), path).unwrap();
}

fn remove(path: &Path) {
    fs::remove_file(path).unwrap();
}

#[track_caller]
fn assert_changed<T>(outcome: Result<T, Error>, file: &Path) {
    let Err(Error::Unreadable(error)) = outcome else {
        panic!("there is a verdict, or another error");
    };
    assert_eq!(error.location, file.display().to_string());
    assert_eq!(
        error.cause.to_string(),
        "it changed while it was being read"
    );
}

#[test]
fn a_jar_that_changes() {
    let project = Project::new();
    let plain = zip(&[class_entry("version 52, class public A")]);
    let nesting = zip(&[
        class_entry("version 52, class public A"),
        Entry::stored("WEB-INF/lib/a.jar", &plain),
    ]);
    let jar = project.path("a.jar");
    for meddling in [shrink, overwrite, replace, remove] {
        for content in [&plain, &nesting] {
            for add in [Verifier::path, Verifier::dependency] {
                project.write("a.jar", content);
                // A change within the same tick of the file system's clock would leave no trace.
                std::thread::sleep(std::time::Duration::from_millis(20));
                let verifier = Verifier::new(common::jdk()).source(Meddler(jar.clone(), meddling));
                assert_changed(add(verifier, jar.clone()).run(), &jar);
            }
        }
    }
}

/// `check` reads the loader file after it has opened the class path, so a named pipe can hold it up there.
#[test]
fn a_jar_that_shrinks_under_check() {
    let project = Project::new();
    project
        .write("a.jar", zip(&[class_entry("version 52, class public A")]))
        .assemble("plugin", "version 52, class B");
    assert_eq!(
        project
            .run(&mut Command::new("mkfifo"), "loaders.toml")
            .status,
        0
    );
    let (jar, pipe) = (project.path("a.jar"), project.path("loaders.toml"));
    std::thread::spawn(move || {
        let mut pipe = File::options().write(true).open(pipe).unwrap();
        shrink(&jar);
        pipe.write_all(b"version = 1\n[[loader]]\nname = 'plugin'\npath = ['plugin']\n")
            .unwrap();
    });
    project.refuses(
        "check -cp a.jar --loaders loaders.toml --entry A",
        &["a.jar", "changed while it was being read"],
    );
}

#[test]
fn a_jdk_image_that_shrinks() {
    let project = Project::new();
    project.assemble(
        "classes",
        "version 52, class public A extends java/util/BitSet",
    );
    fs::create_dir_all(project.path("jdk/lib")).unwrap();
    fs::copy(
        common::jdk().home().join("lib/modules"),
        project.path("jdk/lib/modules"),
    )
    .unwrap();
    let jdk = Jdk::find(Some(&project.path("jdk"))).unwrap();
    let image = jdk.home().join("lib/modules");
    let verifier = Verifier::new(&jdk)
        .source(Meddler(image.clone(), shrink))
        .path(project.path("classes"));
    assert_changed(verifier.run(), &image);
}

#[test]
fn more_jars_than_a_process_may_have_open() {
    let project = Project::new();
    for number in 0..400 {
        project.write(
            &format!("lib/{number}.jar"),
            zip(&[class_entry(&format!("version 52, class C{number}"))]),
        );
    }
    project
        .classproof_after("ulimit -n 256", "verify 'lib/*'")
        .says(&["400 classes judged", "no errors"]);
}
