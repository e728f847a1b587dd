//! The application of the docs' examples: `app.jar` with its jars in `lib`, and other versions of them in `other`.

use std::fs;
use std::sync::LazyLock;

use crate::project::Project;
use crate::zip::{Entry, MANIFEST, zip};

pub const MAIN: &str = "com.example.Main";
/// The jars with which it works.
pub const GOOD: [&str; 5] = [
    "app.jar",
    "lib/text-2.0.jar",
    "lib/core-2.0.jar",
    "lib/console-1.0.jar",
    "lib/euro-1.0.jar",
];

const APP: &str = r#"package com.example;
public class Main {
    public static void main(String[] args) throws Exception {
        java.util.Properties settings = new java.util.Properties();
        settings.load(Main.class.getResourceAsStream("/shop.properties"));
        Object price = Class.forName(settings.getProperty("currency")).getConstructor().newInstance();
        String line = org.text.Table.row("tea", price);
        java.util.ServiceLoader.load(org.core.Sink.class).iterator().next().accept(line);
    }
}"#;
const TEXT: &str = r#"package org.text;
public class Table {
    public static String row(String name, Object value) {
        try { org.osgi.Tracker.open(); } catch (NoClassDefFoundError absent) {}
        return org.core.Strings.pad(name, 8) + value;
    }
}"#;
const CORE: &str = "package org.core; public class Strings { public static String pad(String s, int n) { return s; } }";
const OLD_CORE: &str =
    "package org.core; public class Strings { public static String pad(String s) { return s; } }";
const SINK: &str = "package org.core; public interface Sink { void accept(String line); }";
const CONSOLE: &str = "package org.console; public class Out implements org.core.Sink { public void accept(String s) { System.out.println(s); } }";
const EURO: &str = "package org.euro; public class Euro { public String toString() { return org.core.Units.cents(250); } }";
const UNITS: &str = r#"package org.core; public class Units { public static String cents(int n) { return " " + n; } }"#;
const OSGI: &str = "package org.osgi; public class Tracker { public static void open() {} }";
const TEXT_POM: &str = "<project><groupId>org.text</groupId><artifactId>text</artifactId><version>2.0</version><dependencies>
<dependency><groupId>org.core</groupId><artifactId>core</artifactId><version>2.0</version></dependency>
<dependency><groupId>org.osgi</groupId><artifactId>osgi</artifactId><version>6.0</version><optional>true</optional></dependency>
</dependencies></project>";

/// Each file's path and content. Compiling is what takes time.
static FILES: LazyLock<Vec<(&str, Vec<u8>)>> = LazyLock::new(|| {
    let project = Project::new();
    let sources = [APP, TEXT, CORE, SINK, UNITS, CONSOLE, EURO, OSGI];
    let old_units = "package org.core; public class Units {}";
    project.compile("new", "--release 8", &sources);
    project.compile("old", "--release 8", &[OLD_CORE, old_units]);
    let classes = |folder: &str, package: &str| {
        project.entries(&format!("{folder}/{package}"), &format!("{package}/"))
    };
    let jar = |mut entries: Vec<Entry>, files: &[(&str, &str)]| {
        entries.extend(files.iter().map(|(path, text)| Entry::deflated(path, text)));
        zip(&entries)
    };
    let core_with_old = |class: &str| {
        let path = format!("org/core/{class}.class");
        let mut entries = classes("new", "org/core");
        entries.retain(|it| it.name != path.as_bytes());
        entries.push(Entry::deflated(&path, project.read(&format!("old/{path}"))));
        zip(&entries)
    };
    let manifest = format!("Main-Class: {MAIN}\n");
    let app = [
        (MANIFEST, &*manifest),
        ("shop.properties", "currency=org.euro.Euro\n"),
    ];
    let pom = [("META-INF/maven/org.text/text/pom.xml", TEXT_POM)];
    let provider = [("META-INF/services/org.core.Sink", "org.console.Out\n")];
    vec![
        ("app.jar", jar(classes("new", "com/example"), &app)),
        ("lib/text-2.0.jar", jar(classes("new", "org/text"), &pom)),
        ("lib/core-2.0.jar", jar(classes("new", "org/core"), &[])),
        (
            "lib/console-1.0.jar",
            jar(classes("new", "org/console"), &provider),
        ),
        ("lib/euro-1.0.jar", jar(classes("new", "org/euro"), &[])),
        ("other/core-1.0.jar", core_with_old("Strings")),
        ("other/core-1.5.jar", core_with_old("Units")),
        (
            "other/core-2.1.jar",
            jar(classes("new", "org/core"), &[("NEWS", "")]),
        ),
        ("other/osgi-6.0.jar", jar(classes("new", "org/osgi"), &[])),
        ("src/main/java/com/example/Main.java", APP.into()),
    ]
});

pub fn shop() -> Project {
    let project = Project::new();
    for (path, content) in &*FILES {
        project.write(path, content);
    }
    project
}

/// The good class path, with the jar of `library` replaced by `others`.
pub fn with(library: &str, others: &[&str]) -> String {
    let prefix = format!("lib/{library}-");
    let replace = |jar: &'static str| {
        if jar.starts_with(&prefix) {
            others.to_vec()
        } else {
            vec![jar]
        }
    };
    GOOD.map(replace).concat().join(":")
}

impl Project {
    /// Copies the jars of a class path into one folder, as a release would have them.
    pub fn release(&self, folder: &str, class_path: &str) -> &Self {
        for jar in class_path.split(':') {
            let name = jar.rsplit('/').next().unwrap();
            self.write(
                &format!("{folder}/{name}"),
                fs::read(self.path(jar)).unwrap(),
            );
        }
        self
    }

    /// The rule and the reference of each error that `check` has with `options`. There must be some if and only if
    /// the program fails on the JVM.
    #[track_caller]
    pub fn errors(&self, class_path: &str, options: &str) -> Vec<String> {
        let ran = self.java(&format!("-cp {class_path} {MAIN}"));
        let report = self.report(&format!("check {options} -cp {class_path} {MAIN}"));
        let findings = report["findings"].as_array().unwrap().iter();
        let errors = findings.filter(|it| it["severity"] == "error");
        let text = |value: &serde_json::Value| value.as_str().unwrap_or("-").to_owned();
        let errors: Vec<_> = errors
            .map(|it| format!("{} {}", text(&it["rule"]), text(&it["reference"])))
            .collect();
        assert_eq!(
            errors.is_empty(),
            ran.status == 0,
            "{}{report:#}",
            ran.stderr
        );
        errors
    }
}
