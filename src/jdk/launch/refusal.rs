//! The options with which a JDK does not start.

use std::process::{Command, Stdio};

use super::line::VARIABLES;
use super::{Launch, LaunchError, Main};
use crate::dialect::Dialect;
use crate::jdk::Jdk;

const COLLECTORS: [&str; 6] = [
    "UseSerialGC",
    "UseParallelGC",
    "UseG1GC",
    "UseZGC",
    "UseShenandoahGC",
    "UseEpsilonGC",
];
const SMALLEST_HEAP: u64 = 2 << 20;

impl Launch {
    /// An option that only JDKs with modules have, or only those without.
    pub(crate) fn foreign_option(&self, dialect: Dialect) -> Option<&'static str> {
        let is_set = |name| self.property(name).is_some_and(|value| !value.is_empty());
        let classic = [
            ("-Xbootclasspath", self.boot_path.is_some()),
            ("-Xbootclasspath/p", !self.boot_prepend.is_empty()),
            ("-Djava.ext.dirs", is_set("java.ext.dirs")),
            ("-Djava.endorsed.dirs", is_set("java.endorsed.dirs")),
        ];
        let modular = [
            ("--module-path", !self.module_path.is_empty()),
            ("--module", matches!(self.main, Some(Main::Module { .. }))),
            ("--add-modules", !self.add_modules.is_empty()),
            ("--limit-modules", !self.limit_modules.is_empty()),
            ("--add-exports", !self.add_exports.is_empty()),
            ("--add-opens", !self.add_opens.is_empty()),
            ("--add-reads", !self.add_reads.is_empty()),
            ("--patch-module", !self.patch_module.is_empty()),
            ("--enable-preview", self.enable_preview),
        ];
        let foreign: &[_] = if dialect.has_modules() {
            &classic
        } else {
            &modular
        };
        let (option, _) = foreign.iter().find(|(_, is_given)| *is_given)?;
        Some(option)
    }

    /// The option about the security manager, if the class library refuses it.
    pub(crate) fn refused_security_manager(&self, dialect: Dialect) -> Option<&'static str> {
        let value = self.property("java.security.manager")?;
        if dialect.refuses_security_managers() && value != "disallow" {
            return Some("-Djava.security.manager, other than =disallow");
        }
        None
    }

    /// The classes that the class library instantiates before it starts the program, each with the option that names it.
    pub(crate) fn startup_classes(&self, dialect: Dialect) -> Vec<(&str, &'static str)> {
        let is_keyword = |value: &str| match value {
            "" | "default" => true,
            "allow" | "disallow" => dialect.knows_security_manager_keywords(),
            _ => false,
        };
        let mut classes = Vec::new();
        if let Some(class) = self.property("java.security.manager")
            && !is_keyword(class)
        {
            classes.push((class, "-Djava.security.manager"));
        }
        if let Some(class) = self.property("java.system.class.loader") {
            classes.push((class, "-Djava.system.class.loader"));
        }
        classes
    }
}

/// Fails if the JVM would stop at its own options. `questions` are those that only it can judge.
pub(super) fn check_jvm_options(
    jdk: &Jdk,
    launch: &Launch,
    questions: &[String],
) -> Result<(), LaunchError> {
    let reason = match conflict(launch) {
        Some(reason) => Some(reason.to_owned()),
        None if questions.is_empty() => None,
        None => ask(jdk, questions)?,
    };
    match reason {
        Some(reason) => Err(LaunchError::Refused {
            release: jdk.release(),
            reason,
        }),
        None => Ok(()),
    }
}

/// What HotSpot finds only once it has read all options.
fn conflict(launch: &Launch) -> Option<&'static str> {
    let is_chosen = |collector: &&&str| launch.flag(collector) == Some("true");
    if COLLECTORS.iter().filter(is_chosen).count() > 1 {
        return Some("they choose more than one garbage collector");
    }
    let maximum = launch.max_heap?;
    if maximum < SMALLEST_HEAP {
        Some("-Xmx is under 2m")
    } else if launch.initial_heap? > maximum {
        Some("-Xms is above -Xmx")
    } else {
        None
    }
}

/// Flags differ between releases, updates and vendors, so no table could tell. HotSpot parses options in order and
/// exits at `-Xinternalversion`, within milliseconds, before it has acted on any. Gives its complaint.
fn ask(jdk: &Jdk, questions: &[String]) -> Result<Option<String>, LaunchError> {
    let unjudged = |problem: String| LaunchError::Unreadable {
        place: questions.join(" "),
        problem: format!("only the JDK's own `java` can judge them, and {problem}"),
    };
    let mut java = Command::new(jdk.java().map_err(|_| unjudged("it has none".into()))?);
    for variable in VARIABLES {
        java.env_remove(variable);
    }
    let output = java
        .args(questions)
        .arg("-Xinternalversion")
        .stdin(Stdio::null())
        .output()
        .map_err(|error| unjudged(format!("that does not run: {error}")))?;
    if output.status.success() {
        return Ok(None);
    }
    let text = [output.stderr, output.stdout].concat();
    let text = String::from_utf8_lossy(&text);
    let is_complaint = |line: &&str| !line.is_empty() && !line.to_lowercase().contains("warning");
    let complaint = text.lines().find(is_complaint).unwrap_or(&text);
    Ok(Some(complaint.to_owned()))
}
