//! The options of `java` that bear on loading and linking.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

use super::system::PATH_SEPARATOR;
use crate::jdk::{Grant, Launch, Main, Verification};

/// The system properties that change which class a name stands for. Others could make the JVM run the user's code.
const PROPERTIES: [&str; 4] = [
    "java.ext.dirs",
    "java.endorsed.dirs",
    "jdk.util.jar.version",
    "jdk.util.jar.enableMultiRelease",
];

/// What `launch` asks of the JDK's loaders and modules, its class path aside.
pub fn loading_options(launch: &Launch) -> Vec<OsString> {
    let mut words = module_options(launch);
    for name in PROPERTIES {
        if let Some(value) = launch.property(name) {
            words.push(format!("-D{name}={value}"));
        }
    }
    if launch.enable_preview {
        words.push("--enable-preview".to_owned());
    }
    match launch.verification {
        Verification::None => words.push("-Xverify:none".to_owned()),
        Verification::Remote => {}
        Verification::All => words.push("-Xverify:all".to_owned()),
    }
    let words = words.into_iter().map(OsString::from);
    words.chain(path_options(launch)).collect()
}

fn module_options(launch: &Launch) -> Vec<String> {
    let mut words = Vec::new();
    for module in &launch.add_modules {
        words.push(format!("--add-modules={module}"));
    }
    if let Some(Main::Module { module, .. }) = &launch.main {
        words.push(format!("--add-modules={module}"));
    }
    if !launch.limit_modules.is_empty() {
        words.push(format!(
            "--limit-modules={}",
            launch.limit_modules.join(",")
        ));
    }
    for (option, grants) in [
        ("--add-exports", &launch.add_exports),
        ("--add-opens", &launch.add_opens),
    ] {
        for Grant {
            module,
            package,
            target,
        } in grants
        {
            words.push(format!("{option}={module}/{package}={target}"));
        }
    }
    for (module, other) in &launch.add_reads {
        words.push(format!("--add-reads={module}={other}"));
    }
    words
}

fn path_options(launch: &Launch) -> Vec<OsString> {
    let paths = [
        ("--module-path=", &launch.module_path[..]),
        (
            "-Xbootclasspath:",
            launch.boot_path.as_deref().unwrap_or_default(),
        ),
        ("-Xbootclasspath/p:", &launch.boot_prepend),
        ("-Xbootclasspath/a:", &launch.boot_append),
    ];
    let paths = paths
        .into_iter()
        .filter(|(_, paths)| !paths.is_empty())
        .map(|(prefix, paths)| joined(prefix, paths));
    let patches = launch
        .patch_module
        .iter()
        .map(|(module, paths)| joined(&format!("--patch-module={module}="), paths));
    paths.chain(patches).collect()
}

pub(super) fn joined(prefix: &str, paths: &[PathBuf]) -> OsString {
    let paths: Vec<_> = paths.iter().map(|path| path.as_os_str()).collect();
    OsString::from_iter([OsStr::new(prefix), &paths.join(OsStr::new(PATH_SEPARATOR))])
}
