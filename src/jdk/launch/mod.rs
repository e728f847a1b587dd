//! The command line of `java`.
//!
//! A [`Line`] gathers options from the arguments, the environment and files, in the order in which they count. Each is
//! then applied to a [`Launch`], and the [`refusal`] rules tell whether a given JDK would start with them.

mod apply;
mod argument_file;
mod class_path;
mod line;
mod option;
mod refusal;
mod words;

use std::path::PathBuf;

pub use argument_file::expand_argument;
pub use class_path::{ClassPathEntry, is_absent_folder};
use line::Line;
pub use option::OptionKind;

use super::Jdk;

/// What a `java` command line asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    /// `-cp` as it was written; see [`Launch::effective_class_path`].
    pub class_path: Option<String>,
    /// Whether that came from `-Djava.class.path`, in which `*` is no wildcard.
    pub has_literal_class_path: bool,
    pub module_path: Vec<PathBuf>,
    /// `-D`, in order; see [`Launch::property`].
    pub properties: Vec<(String, String)>,
    /// `-XX`, in order, with `true` for `+` and `false` for `-`; see [`Launch::flag`].
    pub flags: Vec<(String, String)>,
    pub add_modules: Vec<String>,
    pub limit_modules: Vec<String>,
    pub add_exports: Vec<Grant>,
    pub add_opens: Vec<Grant>,
    /// A module, and one that it is to read.
    pub add_reads: Vec<(String, String)>,
    pub patch_module: Vec<(String, Vec<PathBuf>)>,
    pub enable_native_access: Vec<String>,
    pub enable_preview: bool,
    /// `-Xbootclasspath:`, which only JDK 8 has.
    pub boot_path: Option<Vec<PathBuf>>,
    /// `-Xbootclasspath/p:`, which only JDK 8 has.
    pub boot_prepend: Vec<PathBuf>,
    /// `-Xbootclasspath/a:`.
    pub boot_append: Vec<PathBuf>,
    /// The jars of `-javaagent`.
    pub agents: Vec<PathBuf>,
    /// `-Xms`, in bytes.
    pub initial_heap: Option<u64>,
    /// `-Xmx`, in bytes.
    pub max_heap: Option<u64>,
    /// `-Xss`, in bytes.
    pub stack_size: Option<u64>,
    pub assertions: Assertions,
    pub verbose_class: bool,
    pub verification: Verification,
    /// `-XshowSettings`, as it was written.
    pub show_settings: Option<String>,
    /// Where `-version` or one of its kin prints.
    pub show_version: Option<Stream>,
    /// What the launcher does instead of running the program.
    pub errand: Option<Errand>,
    /// `--source`, the language level of a source file.
    pub source_release: Option<String>,
    pub main: Option<Main>,
    /// The program's own arguments or, from [`Launch::parse_unordered`], everything that is not an option.
    pub arguments: Vec<String>,
    /// The options as they were written, for a real JVM, without the class path and the program.
    pub vm_options: Vec<String>,
    /// The environment variables that options were taken from, each with its text.
    pub picked_up: Vec<(&'static str, String)>,
}

/// The program to start.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Main {
    /// A binary name, with dots.
    Class(String),
    Jar(PathBuf),
    Module {
        module: String,
        class: Option<String>,
    },
    SourceFile(PathBuf),
}

/// A job after which the launcher exits.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Errand {
    Version,
    ListModules,
    /// Load the main class, and stop.
    DryRun,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Stream {
    Output,
    Error,
}

/// One `--add-exports` or `--add-opens`, for one target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grant {
    pub module: String,
    /// With dots.
    pub package: String,
    /// A module's name, or `ALL-UNNAMED`.
    pub target: String,
}

impl Grant {
    /// The target that stands for every class on a class path.
    pub const ALL_UNNAMED: &str = "ALL-UNNAMED";
}

/// `-ea` and its kin.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Assertions {
    /// For classes that no rule names, those of the boot loader aside.
    pub default: bool,
    /// For classes of the boot loader that no rule names.
    pub system: bool,
    /// Binary names, in order.
    pub classes: Vec<(String, bool)>,
    /// Packages with their subpackages, in order. The unnamed package is empty.
    pub packages: Vec<(String, bool)>,
}

/// Which classes are verified.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Verification {
    None,
    /// All but those of the boot loader.
    #[default]
    Remote,
    All,
}

/// A command line that we cannot act on.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum LaunchError {
    #[error("`java` has no option {}", .0.escape_debug())]
    Unknown(String),
    #[error("`java`'s option {} is not supported", .0.escape_debug())]
    Unsupported(String),
    #[error("{0} needs a value")]
    MissingValue(String),
    #[error("the value of {} must be {expected}", option.escape_debug())]
    Malformed {
        option: String,
        expected: &'static str,
    },
    /// `place` is an environment variable or a file.
    #[error("`java` does not take {} from {}", word.escape_debug(), place.escape_debug())]
    Misplaced { word: String, place: String },
    #[error("cannot read the options in {}: {}", place.escape_debug(), problem)]
    Unreadable { place: String, problem: String },
    #[error("JDK {release} does not start with these options: {}", reason.replace(char::is_control, " "))]
    Refused { release: u16, reason: String },
}

impl Launch {
    /// Reads arguments as `java` does: options, the program, and its own arguments. `@file` must have been expanded
    /// already, with [`expand_argument`].
    pub fn parse(
        arguments: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, LaunchError> {
        let mut line = Line::default();
        line.read_arguments(arguments.into_iter().map(Into::into))?;
        line.into_launch()
    }

    /// As [`Launch::parse`], but as the `java` of `jdk` would in this process's environment: it adds the options of
    /// `JAVA_TOOL_OPTIONS`, `JDK_JAVA_OPTIONS` and `_JAVA_OPTIONS`, and fails on those that this JDK refuses.
    ///
    /// If there are options that only the JVM knows, such as `-XX` flags, this runs that `java` as far as parsing them.
    pub fn on(
        jdk: &Jdk,
        arguments: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, LaunchError> {
        let line = Line::in_environment(jdk.dialect(), arguments.into_iter().map(Into::into))?;
        let questions = line.questions_for_jvm();
        let launch = line.into_launch()?;
        refusal::check_jvm_options(jdk, &launch, &questions)?;
        Ok(launch)
    }

    /// Reads options wherever they stand, for commands that run nothing.
    pub fn parse_unordered(
        arguments: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, LaunchError> {
        let mut line = Line::default();
        line.read_unordered(arguments.into_iter().map(Into::into))?;
        line.into_launch()
    }

    /// The last value that `-D` gave a property.
    pub fn property(&self, name: &str) -> Option<&str> {
        last_value(&self.properties, name)
    }

    /// The last value that `-XX` gave a flag.
    pub fn flag(&self, name: &str) -> Option<&str> {
        last_value(&self.flags, name)
    }
}

fn last_value<'a>(settings: &'a [(String, String)], name: &str) -> Option<&'a str> {
    let (_, value) = settings.iter().rfind(|(found, _)| found == name)?;
    Some(value)
}
