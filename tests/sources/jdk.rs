//! Finding a JDK, and reading its image and its modules.

use std::collections::BTreeSet;
use std::os::unix::fs::symlink;

use classproof::jdk::modules::{BuiltinLoader, ModuleGraph};
use classproof::jdk::{Jdk, Launch};
use classproof::source::Image;

use crate::common;
use crate::project::Project;

fn project_with_a_class() -> Project {
    let project = Project::new();
    project.assemble("classes", "version 52, class A");
    project
}

#[test]
fn the_release_is_the_one_that_java_reports() {
    let settings = Project::new()
        .java("-XshowSettings:properties -version")
        .stderr;
    let version = settings
        .lines()
        .find_map(|line| line.trim().strip_prefix("java.specification.version = "))
        .unwrap();
    assert_eq!(
        version.trim_start_matches("1."),
        common::jdk().release().to_string()
    );
}

#[test]
fn the_java_on_the_path_may_be_a_link_or_a_stub() {
    let project = project_with_a_class();
    let java = common::jdk().java().unwrap();
    project
        .write(
            "stub/java",
            format!("#!/bin/sh\nexec '{}' \"$@\"\n", java.display()),
        )
        .write("link/.keep", "");
    project.run(&mut std::process::Command::new("chmod"), "+x stub/java");
    symlink(&java, project.path("link/java")).unwrap();
    for folder in ["link", "stub"] {
        let mut command = common::classproof();
        let ran = project.run(
            command
                .env_remove("JAVA_HOME")
                .env("PATH", project.path(folder)),
            "verify classes --format json",
        );
        assert_eq!(ran.report()["jdk"], common::jdk().release());
    }
}

#[test]
fn a_missing_jdk_comes_with_advice() {
    let project = project_with_a_class();
    project.refuses(
        "verify --jdk classes classes",
        &["classes", "is not a JDK", "Install a JDK"],
    );
    let ran = project.run(
        common::classproof().env_remove("JAVA_HOME").env("PATH", ""),
        "verify classes",
    );
    assert!(
        ran.status == 2 && ran.stderr.contains("no JDK found"),
        "{}",
        ran.stderr
    );
    project.write("broken/lib/modules", "not an image");
    project.refuses(
        "verify --jdk broken classes",
        &["lib/modules", "not a JDK image"],
    );
}

#[test]
fn a_runtime_needs_no_release_file_and_names_the_tool_that_it_lacks() {
    let Some(image) = common::jdk().image() else {
        return assert!(common::jdk().runtime_home().join("lib/rt.jar").exists());
    };
    let project = Project::new();
    symlink(
        image.path(),
        project
            .write("runtime/lib/.keep", "")
            .path("runtime/lib/modules"),
    )
    .unwrap();
    let runtime = Jdk::at(&project.path("runtime")).unwrap();
    assert_eq!(runtime.release(), common::jdk().release());
    assert!(
        runtime
            .javac()
            .unwrap_err()
            .to_string()
            .contains("has no `javac`")
    );
}

#[test]
fn a_later_release_borrows_the_dialect_and_keeps_its_own_class_version() {
    let image = common::jdk()
        .image()
        .expect("this test needs JDK 11 or later");
    let object = image
        .class("java.base", b"java/lang/Object")
        .unwrap()
        .bytes()
        .unwrap();
    let mut modules = std::fs::read(image.path()).unwrap();
    let start = memchr::memmem::find(&modules, &object).unwrap();
    modules[start + 7] += 1;
    let (release, version) = (common::jdk().release() + 1, u16::from(object[7]) + 1);

    let project = Project::new();
    project
        .write("next/lib/modules", modules)
        .assemble("classes", &format!("version {version}, class New"));
    project.assemble("classes", &format!("version {}, class Newer", version + 1));
    let ran = project.classproof("verify --jdk next --format json classes");
    let report = ran.report();
    assert_eq!(
        (&report["jdk"], report["findings"].as_array().unwrap().len()),
        (&release.into(), 1)
    );
    assert_eq!(report["findings"][0]["class"], "Newer");
    assert_eq!(ran.stderr.lines().count(), 1, "{}", ran.stderr);
    assert!(
        ran.stderr
            .contains(&format!("JDK {}", common::dialect().behaves_like())),
        "{}",
        ran.stderr
    );
}

const LAYER: &str = r#"
public class Layer {
    public static void main(String[] args) {
        for (Module module : ModuleLayer.boot().modules()) {
            ClassLoader loader = module.getClassLoader();
            System.out.println(module.getName() + " " + (loader == null ? "boot" : loader.getName()) + " " + module.getPackages().size());
        }
    }
}"#;

/// Covers `has_modules`.
#[test]
fn the_boot_layer_is_the_jvms() {
    let Some(image) = common::jdk().image() else {
        return assert!(!common::dialect().has_modules());
    };
    let project = Project::new();
    project.compile("classes", "", &[LAYER]);
    for options in [
        "",
        "--add-modules ALL-SYSTEM",
        "--limit-modules java.sql --add-modules jdk.unsupported",
    ] {
        let launch = Launch::parse(options.split_whitespace()).unwrap();
        let describe = |module: &classproof::jdk::modules::FoundModule| {
            let loader = match module.loader {
                BuiltinLoader::Boot => "boot",
                BuiltinLoader::Platform => "platform",
                BuiltinLoader::Application => "app",
            };
            format!("{} {loader} {}", module.name, module.packages.len())
        };
        let ours: BTreeSet<_> = ModuleGraph::resolve(image, common::dialect(), &launch)
            .unwrap()
            .modules
            .iter()
            .map(describe)
            .collect();
        let theirs = project
            .java(&format!("{options} -cp classes Layer"))
            .stdout
            .lines()
            .map(str::to_owned)
            .collect();
        assert_eq!(ours, theirs, "{options}");
    }
}

#[test]
fn an_image_that_jlink_compressed_holds_the_same_classes() {
    let Some(plain) = common::jdk().image() else {
        return assert!(!common::dialect().has_modules());
    };
    let project = Project::new();
    for level in [1, 2] {
        // Most of the time would go into java.base, so only a small module is compressed.
        project.tool(
            "jlink",
            &format!("--add-modules java.logging --compress={level}:filter=/java.logging/** --output {level}"),
        );
        let image = Image::open(&project.path(&format!("{level}/lib/modules"))).unwrap();
        assert_eq!(image.module_of(b"java/util/logging"), Some("java.logging"));
        let paths: Vec<String> = image
            .resources_of("java.logging")
            .map(|resource| resource.path())
            .collect();
        assert!(paths.len() > 50);
        for path in paths.iter().filter(|path| path.starts_with("java/")) {
            let [ours, original] = [&image, plain]
                .map(|it| it.resource("java.logging", path).unwrap().bytes().unwrap());
            assert!(ours == original, "{path} at level {level}");
            assert!(
                image
                    .resource("java.logging", path)
                    .unwrap()
                    .is_compressed(),
                "{path} is not compressed"
            );
        }
    }
}

/// On JDK 8 a class in an extension folder wins over the class path. Later releases refuse the option, as we do.
#[test]
fn extension_folders() {
    let project = Project::of(&[
        "package app; public class Main { public static void main(String[] args) { lib.Tool.added(); } }",
        "package lib; public class Tool { public static void added() {} }",
    ]);
    project
        .assemble("old", "version 52, class public lib/Tool")
        .jar("ext/tool.jar", "", &["old"]);
    assert_eq!(project.findings("check -cp app:lib"), [""; 0]);
    let arguments = "-Djava.ext.dirs=ext -cp app:lib app.Main";
    let theirs = project.java(arguments);
    if common::dialect().has_modules() {
        assert!(
            theirs
                .stderr
                .contains("Could not create the Java Virtual Machine"),
            "{}",
            theirs.stderr
        );
        project.refuses(
            &format!("check {arguments}"),
            &["does not start with -Djava.ext.dirs"],
        );
    } else {
        assert!(
            theirs.stderr.contains("NoSuchMethodError"),
            "{}",
            theirs.stderr
        );
        assert_eq!(
            project.findings(&format!("check {arguments}")),
            ["error app.Main.main NoSuchMethodError"]
        );
        project.classproof(&format!("check {arguments}")).says(&[
            "lib.Tool comes from ext/tool.jar",
            "in lib has it, but is hidden",
        ]);
    }
}
