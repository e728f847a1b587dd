//! The options and programs of generated launch lines. The first row of each table is the plainest.

use arbitrary::{Result, Unstructured};

use super::world::LOST_JAR;

#[rustfmt::skip]
const LIBRARIES: &[&str] = &[
    "good.jar", "lib/first.jar", "lib/second.JAR", "lib/third.zip", "lib/*", "./lib/*", "lib/*/", "lib", "*", "loose",
    "loose/", "two words/*", "releases.jar", "releases.jar", "zipped.pom", "parent.pom", "loose/lib/Which.class",
    "empty/*", "nowhere/*", "nowhere", "parent.pom/*", "mods/*", "", ".",
];
const PROGRAM_HOMES: &[&str] = &[
    "classes",
    "bare.jar",
    "app.jar",
    "./classes/",
    "exporter.jar",
];

#[rustfmt::skip]
const MODULE_PATHS: &[&str] = &[
    "mods", "mods/prog.jar", "mods/library.jar", "exploded", "automatic", "automatic/library-1.0.jar", "empty",
    "nowhere", "mods/*", "lib/third.zip", "parent.pom", "",
];

#[rustfmt::skip]
const PROPERTIES: &[&str] = &[
    "-Da=1", "-Da=2", "-Db", "-Db=", "-Da=x=y", "-Da=two words", "-Db=it's", "-Db=\"quoted\"", "-Da=back\\slash",
    "-Da=#hash", "-Db=@at", "-Da=h\u{e9}", "-Db=tab\there", "-Djava.class.path=classes:loose", "-Djava.class.path=classes:lib/*",
    "-Djdk.util.jar.version=9", "-Djdk.util.jar.version=8", "-Djdk.util.jar.enableMultiRelease=false",
    "-Djdk.util.jar.enableMultiRelease=force", "-Djava.security.manager=allow", "-Djava.security.manager=disallow",
    "-Djava.security.manager=app.Gone", "-Djava.system.class.loader=app.Gone", "-Djava.ext.dirs=lib", "-Djava.ext.dirs=",
];

/// None of these writes a file or opens a socket.
#[rustfmt::skip]
const SWITCHES: &[&str] = &[
    "-ea", "-da", "-ea:app...", "-da:app.Main", "-enableassertions:run...", "-dsa", "-server", "-Xint", "-Xss1m", "-ss2m",
    "-Xmx64m", "-Xmx1G", "-Xmx0x4000000", "-Xmx64mb", "-Xmx1k", "-Xms16m", "-Xms128m", "-XX:MaxHeapSize=96m",
    "-Xshare:auto", "-Xshare:maybe", "-Xverify:none", "-Xverify:some", "-noverify", "-Xfuture", "-d64", "-Xincgc",
    "-XX:+UseSerialGC", "-XX:+UseParallelGC", "-XX:-UseSerialGC", "-XX:+UseConcMarkSweepGC", "-XX:MaxPermSize=64m",
    "-XX:+UseBiasedLocking", "-XX:TieredStopAtLevel=1", "-XX:TieredStopAtLevel=low", "-XX:+IgnoreUnrecognizedVMOptions",
    "-XX:+IgnoreUnrecognizedVMOptions", "-XX:+UnlockDiagnosticVMOptions", "-XX:-BytecodeVerificationRemote",
    "-Xlog:disable", "-Xlog:nonsense", "--illegal-access=deny", "--illegal-native-access=allow", "--enable-preview",
    "--finalization=enabled", "--disable-@files", "-showversion", "--dry-run", "-bogus", "-Xbootclasspath/a:loose",
    "-Xbootclasspath/a:nowhere:good.jar", "-Xbootclasspath/p:loose", "-javaagent:agent.jar", "-javaagent:agent.jar=a=b",
    "-javaagent:booting.jar", "-javaagent:good.jar", "-javaagent:idle.jar",
];

#[rustfmt::skip]
const WITH_VALUES: &[(&str, &[&str])] = &[
    ("--add-exports", GRANTS),
    ("--add-opens", GRANTS),
    ("--add-modules", &["java.sql", "library", "prog,java.sql", "ALL-MODULE-PATH", "ALL-DEFAULT", "ALL-OTHER", "gone", ","]),
    ("--limit-modules", &["java.base", "java.instrument", "prog", "gone"]),
    ("--add-reads", &["prog=ALL-UNNAMED", "gone=library", "prog", "prog=,"]),
    ("--patch-module", &["library=loose", "library=nowhere:good.jar", "gone=loose", "library", "library="]),
    ("--enable-native-access", &["ALL-UNNAMED", "prog"]),
];

#[rustfmt::skip]
const GRANTS: &[&str] = &[
    "java.base/sun.security.x509=ALL-UNNAMED", "java.base/sun.security.x509=prog", "java.base/sun.security.x509=gone,ALL-UNNAMED",
    "java.base/sun.security.x509=prog, ALL-UNNAMED", "java.base/java.lang=ALL-UNNAMED", "gone/p=ALL-UNNAMED",
    "java.base/sun/security/x509=ALL-UNNAMED", "java.base=ALL-UNNAMED", "java.base/sun.security.x509", "/p=prog", "java.base/p=",
];

const CLASSES: &[&str] = &[
    "app.Main",
    "app.Main",
    "app.Main",
    "app/Main",
    "app.Internal",
    "app.Plain",
    "app.Shy",
    "app.Gone",
];
const JARS: &[&str] = &[
    "app.jar",
    "./app.jar",
    "exporter.jar",
    "bare.jar",
    "parent.pom",
];
const MODULES: &[&str] = &[
    "prog",
    "prog/run.Main",
    "prog/run.Internal",
    "prog/app.Plain",
    "library",
    "gone/a.B",
];

#[rustfmt::skip]
const PROGRAM_ARGUMENTS: &[&str] = &[
    "word", "two words", "", "-cp", "loose", "-Da=late", "--format", "sarif", "--jdk", "--help", "-version", "--", "@nowhere",
    "@@at", "good.jar", "-jar",
];

/// An option with its value, which may be a word of its own.
pub type Words = Vec<String>;

/// The options that say where a program is, and the words that name it.
pub fn program(u: &mut Unstructured<'_>) -> Result<(Vec<Words>, Words)> {
    Ok(match u.int_in_range(0..=9)? {
        0..=5 => (vec![class_path_option(u)?], vec![pick(u, CLASSES)?]),
        6 => (Vec::new(), vec![pick(u, CLASSES)?]),
        7 => (vec![vec!["-jar".to_owned()]], vec![pick(u, JARS)?]),
        _ => {
            let (option, module) = (*u.choose(&["-m", "--module"])?, pick(u, MODULES)?);
            (vec![module_path_option(u)?], with_value(u, option, module)?)
        }
    })
}

pub fn option(u: &mut Unstructured<'_>) -> Result<Words> {
    match u.int_in_range(0..=11)? {
        0..=3 => Ok(vec![pick(u, PROPERTIES)?]),
        4..=7 => Ok(vec![pick(u, SWITCHES)?]),
        8..=9 => {
            let (option, values) = u.choose(WITH_VALUES)?;
            let value = pick(u, values)?;
            with_value(u, option, value)
        }
        10 => class_path_option(u),
        _ => module_path_option(u),
    }
}

pub fn program_argument(u: &mut Unstructured<'_>) -> Result<String> {
    pick(u, PROGRAM_ARGUMENTS)
}

pub fn class_path(u: &mut Unstructured<'_>) -> Result<String> {
    let mut entries = Vec::new();
    for _ in 0..u.int_in_range(1..=3)? {
        entries.push(pick(u, LIBRARIES)?);
    }
    if u.int_in_range(0..=99)? == 99 {
        entries.push(LOST_JAR.to_owned());
    }
    let position = u.int_in_range(0..=entries.len())?;
    entries.insert(position, pick(u, PROGRAM_HOMES)?);
    Ok(entries.join(":"))
}

fn class_path_option(u: &mut Unstructured<'_>) -> Result<Words> {
    let option = *u.choose(&["-cp", "-classpath", "--class-path"])?;
    let path = class_path(u)?;
    with_value(u, option, path)
}

fn module_path_option(u: &mut Unstructured<'_>) -> Result<Words> {
    let option = *u.choose(&["-p", "--module-path"])?;
    let mut entries = Vec::new();
    for _ in 0..u.int_in_range(0..=2)? {
        entries.push(pick(u, MODULE_PATHS)?);
    }
    let position = u.int_in_range(0..=entries.len())?;
    entries.insert(position, pick(u, &MODULE_PATHS[..2])?);
    with_value(u, option, entries.join(":"))
}

fn with_value(u: &mut Unstructured<'_>, option: &str, value: String) -> Result<Words> {
    if option.starts_with("--") && u.int_in_range(0..=2)? > 0 {
        Ok(vec![format!("{option}={value}")])
    } else {
        Ok(vec![option.to_owned(), value])
    }
}

fn pick(u: &mut Unstructured<'_>, choices: &[&str]) -> Result<String> {
    Ok((*u.choose(choices)?).to_owned())
}
