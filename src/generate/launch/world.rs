//! The jars, folders and modules that every generated launch line chooses from.
//!
//! Each main class prints what the launcher gave it, and then calls `lib.Which`. That class has many copies. One
//! works, and each of the others fails for want of a class named after its place, such as `copy/first`. So the error
//! tells which copy the JVM saw, and `check` has to predict it.

use crate::classfile::{self, text};
use crate::generate::zip::{Entry, Zip};

/// What starts each line that a main class prints.
pub const SEEN: &str = "seen ";
/// The only jar that is named and does not exist.
pub const LOST_JAR: &str = "lost.jar";
/// Parts of the messages of the errors that a program meets only once it has started.
pub const PLANTED: [&str; 3] = ["copy/", "lib/Which", "X500Name"];

/// A path and its content.
pub type File = (String, Vec<u8>);

const CALLS_LIBRARY: &str = "invokestatic lib/Which mark ()V";
const USES_INTERNALS: &str = "ldc @class sun/security/x509/X500Name, pop";

pub fn files() -> Vec<File> {
    let programs = [
        main_class("app/Main", CALLS_LIBRARY),
        main_class("app/Plain", "nop"),
        main_class("app/Internal", USES_INTERNALS),
        class(
            "app/Shy",
            "method private static main ([Ljava/lang/String;)V stack 0 locals 1 { return }",
        ),
    ];
    let mut files = vec![
        jar(
            "app.jar",
            "Main-Class: app.Main\nClass-Path: lib/first.jar",
            &programs,
        ),
        jar("bare.jar", "", &programs),
        jar(
            "exporter.jar",
            "Main-Class: app.Internal\nAdd-Exports: java.base/sun.security.x509",
            &programs,
        ),
        jar("good.jar", "", &[working_copy()]),
        jar("lib/first.jar", "", &[copy("first")]),
        jar("lib/second.JAR", "", &[copy("second")]),
        jar("lib/third.zip", "", &[copy("third")]),
        jar("two words/spaced.jar", "", &[copy("spaced")]),
        jar("zipped.pom", "", &[copy("zipped")]),
        ("parent.pom".to_owned(), b"<project/>".to_vec()),
        ("empty/README".to_owned(), Vec::new()),
        jar(
            "releases.jar",
            "Multi-Release: true",
            &[
                copy("base"),
                under("META-INF/versions/9", copy("nine")),
                under("META-INF/versions/17", copy("seventeen")),
            ],
        ),
    ];
    files.extend(programs.map(|program| under("classes", program)));
    files.extend([
        main_class("app/Plain", "nop"),
        under("loose", copy("loose")),
    ]);
    files.extend(agents());
    files.extend(modules());
    files
}

fn agents() -> [File; 3] {
    let premain = "method public static premain (Ljava/lang/String;)V stack 0 locals 1 { return }";
    let spy = class("agent/Spy", premain);
    [
        jar(
            "agent.jar",
            "Premain-Class: agent.Spy",
            &[spy.clone(), copy("agent")],
        ),
        jar(
            "booting.jar",
            "Premain-Class: agent.Spy\nBoot-Class-Path: gone.jar lib/second.JAR",
            &[spy],
        ),
        jar(
            "idle.jar",
            "Premain-Class: agent.Idle",
            &[class("agent/Idle", "")],
        ),
    ]
}

fn modules() -> Vec<File> {
    const BASE: &str = "java.base mandated none";
    let program = [
        module(&format!(
            "Module prog none {{ {BASE}, library none }} {{ }} {{ }} {{ }} {{ }}, ModuleMainClass run/Main"
        )),
        main_class("run/Main", CALLS_LIBRARY),
        main_class("run/Internal", USES_INTERNALS),
    ];
    let library = module(&format!(
        "Module library none {{ {BASE} }} {{ lib {{ }} }} {{ }} {{ }} {{ }}"
    ));
    vec![
        jar("mods/prog.jar", "", &program),
        jar("mods/library.jar", "", &[library.clone(), copy("modular")]),
        jar("mods/ignored.zip", "", &[copy("ignored")]),
        jar("automatic/library-1.0.jar", "", &[copy("automatic")]),
        under("exploded", library),
        under("exploded", working_copy()),
    ]
}

fn main_class(name: &str, last_step: &str) -> File {
    const STRING: &str = "Ljava/lang/String;";
    let print = |label: &str, value: &str| {
        format!(
            "getstatic java/lang/System out Ljava/io/PrintStream;
            ldc \"{SEEN}{label} \", {value}
            invokestatic java/lang/String valueOf (Ljava/lang/Object;){STRING}
            invokevirtual java/lang/String concat ({STRING}){STRING}
            invokevirtual java/io/PrintStream println ({STRING})V"
        )
    };
    let property = |name: &str| {
        let value =
            format!("ldc \"{name}\", invokestatic java/lang/System getProperty ({STRING}){STRING}");
        print(name, &value)
    };
    let steps = [
        print("class", &format!("ldc @class {name}")),
        print(
            "arguments",
            &format!(
                "aload_0, invokestatic java/util/Arrays toString ([Ljava/lang/Object;){STRING}"
            ),
        ),
        print(
            "assertions",
            &format!(
                "ldc @class {name}, invokevirtual java/lang/Class desiredAssertionStatus ()Z
            invokestatic java/lang/String valueOf (Z){STRING}"
            ),
        ),
        property("java.class.path"),
        property("a"),
        property("b"),
    ];
    let steps = steps.join("\n");
    class(
        name,
        &format!(
            "method public static main ([{STRING})V stack 4 locals 1 {{\n{steps}\n{last_step}\nreturn }}"
        ),
    )
}

fn copy(place: &str) -> File {
    which(&format!("ldc @class copy/{place}, pop"))
}

fn working_copy() -> File {
    which("nop")
}

fn which(code: &str) -> File {
    class(
        "lib/Which",
        &format!("method public static mark ()V stack 1 locals 0 {{ {code}, return }}"),
    )
}

fn class(name: &str, members: &str) -> File {
    assemble(&format!("version 52, class public {name}\n{members}"))
}

fn module(declaration: &str) -> File {
    assemble(&format!(
        "version 53, class module module-info extends none, {declaration}"
    ))
}

fn assemble(source: &str) -> File {
    let bytes = text::assemble(source).expect("these classes are constants");
    let name = classfile::name_of(&bytes).expect("a class that assembles has a name");
    (format!("{name}.class"), bytes)
}

fn under(folder: &str, (path, content): File) -> File {
    (format!("{folder}/{path}"), content)
}

fn jar(path: &str, attributes: &str, files: &[File]) -> File {
    let manifest = format!("Manifest-Version: 1.0\n{attributes}\n");
    let mut entries = vec![Entry::stored("META-INF/MANIFEST.MF", manifest.as_bytes())];
    entries.extend(
        files
            .iter()
            .map(|(name, content)| Entry::stored(name, content)),
    );
    let zip = Zip {
        entries,
        ..Zip::default()
    };
    (path.to_owned(), zip.to_bytes())
}
