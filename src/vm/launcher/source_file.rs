//! Running a `.java` file, which the JDK's javac compiles first.

use std::path::Path;
use std::process::{Command, Stdio};
use std::{fs, io};

use tempfile::TempDir;

use super::StartError;
use crate::classfile::{self, ParseOptions};
use crate::jdk::{Jdk, Launch, Main};
use crate::names::{Name, descriptor};

/// Compiles `path` into a folder that it puts first on `launch`'s class path, and names the main class there.
/// `None` means that javac has reported errors.
pub fn compile(jdk: &Jdk, path: &Path, launch: &mut Launch) -> Result<Option<TempDir>, StartError> {
    let source = fs::read(path).map_err(|error| crate::source::SourceError::new(path, error))?;
    let folder = TempDir::new().map_err(StartError::Compiler)?;
    let class_path = launch.class_path_property();
    let mut javac = Command::new(jdk.javac()?);
    javac
        .args([
            "-proc:none",
            "-Xdiags:verbose",
            "-J-XX:TieredStopAtLevel=1",
            "-J-XX:+UseSerialGC",
            "-d",
        ])
        .arg(folder.path());
    javac.arg("-cp").arg(if class_path.is_empty() {
        "."
    } else {
        &class_path
    });
    if !launch.module_path.is_empty() {
        javac.arg("-p").arg(
            std::env::join_paths(&launch.module_path)
                .map_err(|error| StartError::Compiler(io::Error::other(error)))?,
        );
    }
    javac.args(
        launch
            .add_modules
            .iter()
            .map(|module| format!("--add-modules={module}")),
    );
    javac.args(launch.add_exports.iter().map(|grant| {
        format!(
            "--add-exports={}/{}={}",
            grant.module, grant.package, grant.target
        )
    }));
    if launch.enable_preview || launch.source_release.is_some() {
        javac.arg("--source").arg(
            launch
                .source_release
                .clone()
                .unwrap_or_else(|| jdk.release().to_string()),
        );
    }
    if launch.enable_preview {
        javac.arg("--enable-preview");
    }
    // The leading dot keeps a name that starts with `-` or `@` a file's.
    let status = javac
        .arg(Path::new(".").join(path))
        .stdin(Stdio::null())
        .status()
        .map_err(StartError::Compiler)?;
    if !status.success() {
        crate::vm::warn(format_args!("error: compilation failed"));
        return Ok(None);
    }
    let main = main_class(jdk, folder.path(), path, &source)
        .ok_or_else(|| StartError::Compiler(io::Error::other("it declares no class")))?;
    launch.main = Some(Main::Class(main.dotted()));
    launch.class_path = Some(format!("{}:{class_path}", folder.path().to_string_lossy()));
    Ok(Some(folder))
}

/// The first top-level class of the source that has a `main`, or else the first.
fn main_class(jdk: &Jdk, folder: &Path, path: &Path, source: &[u8]) -> Option<Name> {
    let options = ParseOptions {
        dialect: jdk.dialect().with_preview(true),
        expected_name: None,
        trusted: true,
    };
    let files = walkdir::WalkDir::new(folder)
        .into_iter()
        .filter_map(|entry| fs::read(entry.ok()?.path()).ok());
    let classes = files.filter_map(|bytes| classfile::parse(bytes.into(), options).ok());
    let own = classes.filter(|class| {
        class.nest_host == 0
            && class.text_attribute(class.attributes, "SourceFile")
                == path.file_name().map(|name| name.as_encoded_bytes())
    });
    let first = own.min_by_key(|class| {
        let has_main = class
            .methods
            .iter()
            .any(|method| class.utf8(method.name) == b"main");
        let simple_name = &class.name()[descriptor::package(class.name()).len()..];
        let declaration = [
            b" ",
            simple_name.strip_prefix(b"/").unwrap_or(simple_name),
            b" ",
        ]
        .concat();
        (
            !has_main,
            memchr::memmem::find(source, &declaration).unwrap_or(usize::MAX),
            class.name().to_vec(),
        )
    });
    first.map(|class| class.name().into())
}
