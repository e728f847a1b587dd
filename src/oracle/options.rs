//! The options of `java` that bear on loading and linking.

use std::ffi::{OsStr, OsString};
use std::path::PathBuf;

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
    let grant = |option: &str,
                 Grant {
                     module,
                     package,
                     target,
                 }: &Grant| format!("{option}={module}/{package}={target}");
    let main_module = if let Some(Main::Module { module, .. }) = &launch.main {
        Some(module)
    } else {
        None
    };
    let limit = &launch.limit_modules;
    let mut words = Vec::new();
    words.extend(
        launch
            .add_modules
            .iter()
            .chain(main_module)
            .map(|module| format!("--add-modules={module}")),
    );
    words.extend((!limit.is_empty()).then(|| format!("--limit-modules={}", limit.join(","))));
    words.extend(
        launch
            .add_exports
            .iter()
            .map(|export| grant("--add-exports", export)),
    );
    words.extend(
        launch
            .add_opens
            .iter()
            .map(|opening| grant("--add-opens", opening)),
    );
    words.extend(
        launch
            .add_reads
            .iter()
            .map(|(module, other)| format!("--add-reads={module}={other}")),
    );
    words.extend(
        PROPERTIES
            .iter()
            .filter_map(|name| Some(format!("-D{name}={}", launch.property(name)?))),
    );
    words.extend(launch.enable_preview.then(|| "--enable-preview".to_owned()));
    words.extend(match launch.verification {
        Verification::None => Some("-Xverify:none".to_owned()),
        Verification::Remote => None,
        Verification::All => Some("-Xverify:all".to_owned()),
    });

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
    words
        .into_iter()
        .map(OsString::from)
        .chain(paths)
        .chain(patches)
        .collect()
}

pub(super) fn joined(prefix: &str, paths: &[PathBuf]) -> OsString {
    let paths: Vec<_> = paths.iter().map(|path| path.as_os_str()).collect();
    OsString::from_iter([OsStr::new(prefix), &paths.join(OsStr::new(":"))])
}
