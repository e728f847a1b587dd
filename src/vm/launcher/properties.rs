//! The system properties that come from the VM and its command line.

use std::path::{Path, PathBuf};

use crate::jdk::{Grant, Launch, Main};
use crate::vm::Vm;

fn text(path: &Path) -> String {
    path.to_string_lossy().into_owned()
}

fn joined(paths: &[PathBuf]) -> String {
    paths
        .iter()
        .map(|path| text(path))
        .collect::<Vec<_>>()
        .join(":")
}

/// In order, so that a later value replaces an earlier one.
pub fn vm_properties(vm: &Vm) -> Vec<(String, String)> {
    let (launch, home) = (&vm.launch, vm.jdk.runtime_home());
    let library_path = std::env::var("LD_LIBRARY_PATH")
        .map(|path| path + ":")
        .unwrap_or_default();
    let program = match &launch.main {
        Some(Main::Class(class)) => class.clone(),
        Some(Main::Jar(path) | Main::SourceFile(path)) => text(path),
        Some(Main::Module { module, class }) => class
            .as_ref()
            .map_or_else(|| module.clone(), |class| format!("{module}/{class}")),
        None => String::new(),
    };
    let defaults = [
        ("java.home", text(&home)),
        ("java.class.path", launch.class_path_property()),
        (
            "java.library.path",
            library_path + "/usr/java/packages/lib:/usr/lib64:/lib64:/lib:/usr/lib",
        ),
        ("java.vm.name", "classproof".into()),
        ("java.vm.vendor", "classproof".into()),
        ("java.vm.version", env!("CARGO_PKG_VERSION").into()),
        ("java.vm.info", "interpreted mode".into()),
        (
            "java.vm.specification.name",
            "Java Virtual Machine Specification".into(),
        ),
        ("java.vm.specification.vendor", "Oracle Corporation".into()),
        (
            "java.vm.specification.version",
            vm.dialect.release().to_string(),
        ),
        ("jdk.debug", "release".into()),
        ("sun.boot.library.path", text(&home.join("lib"))),
        (
            "sun.java.command",
            [&[program], &launch.arguments[..]].concat().join(" "),
        ),
        ("sun.java.launcher", "SUN_STANDARD".into()),
    ];
    let defaults = defaults
        .into_iter()
        .map(|(name, value)| (name.to_owned(), value));
    defaults
        .chain(launch.properties.iter().cloned())
        .chain(module_properties(launch))
        .collect()
}

/// How the module options reach the JDK, which removes these properties once it has read them.
fn module_properties(launch: &Launch) -> Vec<(String, String)> {
    let grants = |grants: &[Grant]| {
        grants
            .iter()
            .map(|grant| format!("{}/{}={}", grant.module, grant.package, grant.target))
            .collect()
    };
    let numbered: [(_, Vec<String>); 6] = [
        ("addmods", launch.add_modules.clone()),
        ("addexports", grants(&launch.add_exports)),
        ("addopens", grants(&launch.add_opens)),
        (
            "addreads",
            launch
                .add_reads
                .iter()
                .map(|(module, read)| format!("{module}={read}"))
                .collect(),
        ),
        (
            "patch",
            launch
                .patch_module
                .iter()
                .map(|(module, paths)| format!("{module}={}", joined(paths)))
                .collect(),
        ),
        ("enable.native.access", launch.enable_native_access.clone()),
    ];
    let (main_module, main_class) = match launch.main.clone() {
        Some(Main::Module { module, class }) => (module, class.unwrap_or_default()),
        _ => Default::default(),
    };
    let single = [
        ("jdk.module.path", joined(&launch.module_path)),
        ("jdk.module.limitmods", launch.limit_modules.join(",")),
        ("jdk.module.main", main_module),
        ("jdk.module.main.class", main_class),
        ("jdk.boot.class.path.append", joined(&launch.boot_append)),
    ];
    let numbered = numbered.into_iter().flat_map(|(option, values)| {
        values
            .into_iter()
            .enumerate()
            .map(move |(index, value)| (format!("jdk.module.{option}.{index}"), value))
    });
    single
        .into_iter()
        .filter(|(_, value)| !value.is_empty())
        .map(|(name, value)| (name.to_owned(), value))
        .chain(numbered)
        .collect()
}
