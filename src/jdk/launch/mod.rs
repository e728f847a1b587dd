//! The command line of `java`.

mod argument_file;
mod option;

use std::env;
use std::path::PathBuf;

pub use argument_file::expand_argument;
use option::Meaning;
pub use option::OptionKind;

use crate::source::{SourceError, expand_class_path};

/// What a `java` command line asks for.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Launch {
    /// `-cp` as it was written; see [`Launch::effective_class_path`].
    pub class_path: Option<String>,
    pub module_path: Vec<PathBuf>,
    /// `-D`, in order; see [`Launch::property`].
    pub properties: Vec<(String, String)>,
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
    /// `-Xmx`, in bytes.
    pub max_heap: Option<u64>,
    /// `-Xss`, in bytes.
    pub stack_size: Option<u64>,
    pub assertions: Assertions,
    pub verbose_class: bool,
    pub verification: Verification,
    /// `--source`, the language level of a source file.
    pub source_release: Option<String>,
    pub main: Option<Main>,
    /// The program's own arguments or, from [`Launch::parse_unordered`], everything that is not an option.
    pub arguments: Vec<String>,
    /// The options as they were written, for a real JVM, without the class path and the program.
    pub vm_options: Vec<String>,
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

/// One `--add-exports` or `--add-opens`, for one target.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Grant {
    pub module: String,
    /// With dots.
    pub package: String,
    /// A module's name, or `ALL-UNNAMED`.
    pub target: String,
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
}

impl Launch {
    /// Reads arguments as `java` does: options, the program, and its own arguments. `@file` must have been expanded
    /// already, with [`expand_argument`].
    pub fn parse(
        arguments: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, LaunchError> {
        let mut launch = Self::default();
        let mut arguments = arguments.into_iter().map(Into::into);
        while launch.main.is_none()
            && let Some(argument) = arguments.next()
        {
            if argument.starts_with('-') {
                launch.read_option(argument, &mut arguments)?;
            } else if argument.ends_with(".java") || launch.source_release.is_some() {
                launch.main = Some(Main::SourceFile(argument.into()));
            } else {
                launch.main = Some(Main::Class(argument.replace('/', ".")));
            }
        }
        launch.arguments.extend(arguments);
        Ok(launch)
    }

    /// Reads options wherever they stand, for commands that run nothing.
    pub fn parse_unordered(
        arguments: impl IntoIterator<Item = impl Into<String>>,
    ) -> Result<Self, LaunchError> {
        let mut launch = Self::default();
        let mut arguments = arguments.into_iter().map(Into::into);
        while let Some(argument) = arguments.next() {
            if argument.starts_with('-') {
                launch.read_option(argument, &mut arguments)?;
            } else {
                launch.arguments.push(argument);
            }
        }
        Ok(launch)
    }

    /// The last value that `-D` gave a property.
    pub fn property(&self, name: &str) -> Option<&str> {
        self.properties
            .iter()
            .rfind(|(found, _)| found == name)
            .map(|(_, value)| value.as_str())
    }

    /// The application loader's class path, with wildcards expanded: the jar of `-jar`, else `-cp`, else
    /// `CLASSPATH`, else the current folder unless the program is a module.
    pub fn effective_class_path(&self) -> Result<Vec<PathBuf>, SourceError> {
        match (
            &self.main,
            self.class_path
                .clone()
                .or_else(|| env::var("CLASSPATH").ok()),
        ) {
            (Some(Main::Jar(jar)), _) => Ok(vec![jar.clone()]),
            (Some(Main::Module { .. }), None) => Ok(Vec::new()),
            (_, class_path) => expand_class_path(class_path.unwrap_or_default()),
        }
    }

    fn read_option(
        &mut self,
        option: String,
        rest: &mut dyn Iterator<Item = String>,
    ) -> Result<(), LaunchError> {
        let (meaning, joined) =
            option::recognise(&option).ok_or_else(|| LaunchError::Unknown(option.clone()))?;
        if meaning == Meaning::Unsupported {
            return Err(LaunchError::Unsupported(option));
        }
        let next = if joined.is_none() { rest.next() } else { None };
        let value = joined
            .or(next.as_deref())
            .ok_or_else(|| LaunchError::MissingValue(option.clone()))?;
        self.apply(meaning, value)
            .map_err(|expected| LaunchError::Malformed {
                option: option.clone(),
                expected,
            })?;
        if !matches!(
            meaning,
            Meaning::ClassPath | Meaning::Jar | Meaning::Module | Meaning::Source
        ) {
            self.vm_options.push(option);
            self.vm_options.extend(next);
        }
        Ok(())
    }

    /// Fails with what the value should have been.
    fn apply(&mut self, meaning: Meaning, value: &str) -> Result<(), &'static str> {
        match meaning {
            Meaning::ClassPath => self.class_path = Some(value.to_owned()),
            Meaning::ModulePath => self.module_path = paths(value),
            Meaning::Jar => self.main = Some(Main::Jar(value.into())),
            Meaning::Module => {
                let (module, class) = value
                    .split_once('/')
                    .map_or((value, None), |(module, class)| (module, Some(class)));
                self.main = Some(Main::Module {
                    module: module.to_owned(),
                    class: class.map(str::to_owned),
                });
            }
            Meaning::Source => self.source_release = Some(value.to_owned()),
            Meaning::Property => match value.split_once('=').unwrap_or((value, "")) {
                ("java.class.path", value) => self.class_path = Some(value.to_owned()),
                (name, value) => self.properties.push((name.to_owned(), value.to_owned())),
            },
            Meaning::AddModules => self.add_modules.extend(names(value)),
            Meaning::LimitModules => self.limit_modules = names(value).collect(),
            Meaning::AddExports => self.add_exports.extend(Grant::parse(value)?),
            Meaning::AddOpens => self.add_opens.extend(Grant::parse(value)?),
            Meaning::AddReads => {
                let (module, targets) = assignment(value).ok_or("MODULE=MODULE,...")?;
                self.add_reads
                    .extend(names(targets).map(|target| (module.to_owned(), target)));
            }
            Meaning::PatchModule => {
                let (module, patch) = assignment(value).ok_or("MODULE=PATH")?;
                self.patch_module.push((module.to_owned(), paths(patch)));
            }
            Meaning::EnableNativeAccess => self.enable_native_access.extend(names(value)),
            Meaning::EnablePreview => self.enable_preview = true,
            Meaning::BootPath => self.boot_path = Some(paths(value)),
            Meaning::BootAppend => self.boot_append.extend(paths(value)),
            Meaning::BootPrepend => drop(self.boot_prepend.splice(..0, paths(value))),
            Meaning::MaxHeap => self.max_heap = Some(size(value)?),
            Meaning::StackSize => self.stack_size = Some(size(value)?),
            Meaning::Assertions(enabled) => self.assertions.set(value, enabled),
            Meaning::SystemAssertions(enabled) => self.assertions.system = enabled,
            Meaning::VerboseClass => self.verbose_class = true,
            Meaning::Verify(verification) => self.verification = verification,
            Meaning::Tuning | Meaning::Unsupported => {}
        }
        Ok(())
    }
}

impl Grant {
    /// The target that stands for every class on a class path.
    pub const ALL_UNNAMED: &str = "ALL-UNNAMED";

    fn parse(value: &str) -> Result<impl Iterator<Item = Self>, &'static str> {
        let parts = assignment(value)
            .and_then(|(subject, targets)| Some((subject.split_once('/')?, targets)));
        let ((module, package), targets) = parts.ok_or("MODULE/PACKAGE=MODULE,...")?;
        Ok(names(targets).map(move |target| Self {
            module: module.to_owned(),
            package: package.to_owned(),
            target,
        }))
    }
}

impl Assertions {
    fn set(&mut self, scope: &str, enabled: bool) {
        match scope.strip_suffix("...") {
            Some(package) => self.packages.push((package.to_owned(), enabled)),
            None if scope.is_empty() => self.default = enabled,
            None => self.classes.push((scope.to_owned(), enabled)),
        }
    }
}

fn assignment(value: &str) -> Option<(&str, &str)> {
    value
        .split_once('=')
        .filter(|(left, right)| !left.is_empty() && !right.is_empty())
}

fn names(list: &str) -> impl Iterator<Item = String> {
    list.split(',')
        .map(str::trim)
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
}

fn paths(list: &str) -> Vec<PathBuf> {
    env::split_paths(list)
        .filter(|path| !path.as_os_str().is_empty())
        .collect()
}

fn size(text: &str) -> Result<u64, &'static str> {
    let digits = text.trim_end_matches(char::is_alphabetic);
    let power = ["", "k", "m", "g", "t"]
        .iter()
        .position(|unit| unit.eq_ignore_ascii_case(&text[digits.len()..]));
    let bytes = digits
        .parse::<u64>()
        .ok()
        .zip(power)
        .and_then(|(number, power)| number.checked_mul(1 << (10 * power)));
    bytes.ok_or("a size, such as 512m")
}
