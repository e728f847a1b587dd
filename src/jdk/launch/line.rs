//! Gathering options from the arguments, the environment and the files that they name.

use std::env;
use std::path::Path;

use super::option::{self, Meaning};
use super::{Launch, LaunchError, Main, OptionKind, expand_argument, words};
use crate::dialect::Dialect;
use crate::source::{limits, read_text};

const BEFORE_ALL: &str = "JAVA_TOOL_OPTIONS";
const BEFORE_ARGUMENTS: &str = "JDK_JAVA_OPTIONS";
const AFTER_ALL: &str = "_JAVA_OPTIONS";

/// The environment variables from which `java` takes options.
pub(super) const VARIABLES: [&str; 3] = [BEFORE_ALL, BEFORE_ARGUMENTS, AFTER_ALL];

/// One option, as it was given.
pub(super) struct Given {
    pub meaning: Meaning,
    pub word: String,
    pub value: String,
    /// Whether the value was the next argument.
    pub is_separate: bool,
}

/// A command line whose options have yet to be applied.
#[derive(Default)]
pub(super) struct Line {
    /// A later one wins.
    options: Vec<Given>,
    /// The words that are no option where they stand. The JVM can be told to ignore them.
    unknown: Vec<LaunchError>,
    /// Whether the variable or the arguments being read have named an options file. Each may name one.
    has_options_file: bool,
    /// Whether `-jar` is waiting for its jar, since other options may come between.
    expects_jar: bool,
    main: Option<Main>,
    arguments: Vec<String>,
    picked_up: Vec<(&'static str, String)>,
}

impl Line {
    pub fn in_environment(
        dialect: Dialect,
        arguments: impl Iterator<Item = String>,
    ) -> Result<Self, LaunchError> {
        let mut line = Self::default();
        let mut added = Vec::new();
        if dialect.reads_launcher_options_variable() {
            added = launcher_words(line.pick_up(BEFORE_ARGUMENTS)?)?;
        }
        line.read_variable(BEFORE_ALL)?;
        line.read_arguments(added.into_iter().chain(arguments))?;
        line.read_variable(AFTER_ALL)?;
        if !dialect.has_modules() && line.ignores_unknown() {
            line.options.retain(|given| !given.meaning.needs_modules());
        }
        line.read_flags_file()?;
        Ok(line)
    }

    pub fn read_arguments(
        &mut self,
        mut arguments: impl Iterator<Item = String>,
    ) -> Result<(), LaunchError> {
        self.has_options_file = false;
        while self.main.is_none()
            && let Some(argument) = arguments.next()
        {
            if !argument.starts_with('-') {
                self.main = Some(self.program(argument));
            } else if let Some(Meaning::Version(_)) = self.read_option(argument, &mut arguments)? {
                return Ok(());
            }
        }
        self.arguments.extend(arguments);
        Ok(())
    }

    pub fn read_unordered(
        &mut self,
        mut arguments: impl Iterator<Item = String>,
    ) -> Result<(), LaunchError> {
        while let Some(argument) = arguments.next() {
            if argument.starts_with('-') {
                self.read_option(argument, &mut arguments)?;
            } else if self.expects_jar && self.main.is_none() {
                self.main = Some(Main::Jar(argument.into()));
            } else {
                self.arguments.push(argument);
            }
        }
        Ok(())
    }

    /// The options that only the JVM can judge, in forms that it can parse without touching a file.
    pub fn questions_for_jvm(&self) -> Vec<String> {
        let question = |given: &Given| match given.meaning {
            Meaning::Flag | Meaning::Tuning | Meaning::Choice(..) | Meaning::Verify(_) => {
                Some(given.word.clone())
            }
            Meaning::EnableNativeAccess => Some(format!("--enable-native-access={}", given.value)),
            // What to log, without where to.
            Meaning::Log => Some(Vec::from_iter(given.word.split(':').take(2)).join(":")),
            _ => None,
        };
        self.options.iter().filter_map(question).collect()
    }

    pub fn into_launch(mut self) -> Result<Launch, LaunchError> {
        self.read_flags_file()?;
        if !self.unknown.is_empty() && !self.ignores_unknown() {
            return Err(self.unknown.swap_remove(0));
        }
        if self.expects_jar && self.main.is_none() {
            return Err(LaunchError::MissingValue("-jar".to_owned()));
        }
        let mut launch = Launch {
            main: self.main,
            arguments: self.arguments,
            picked_up: self.picked_up,
            ..Launch::default()
        };
        for given in self.options {
            launch.apply(given)?;
        }
        Ok(launch)
    }

    fn program(&self, argument: String) -> Main {
        let is_source = |given: &Given| given.meaning == Meaning::Source;
        if self.expects_jar {
            Main::Jar(argument.into())
        } else if argument.ends_with(".java") || self.options.iter().any(is_source) {
            Main::SourceFile(argument.into())
        } else {
            Main::Class(argument.replace('/', "."))
        }
    }

    /// Reads an option as the launcher does, and tells what it means if it is one.
    fn read_option(
        &mut self,
        word: String,
        rest: &mut dyn Iterator<Item = String>,
    ) -> Result<Option<Meaning>, LaunchError> {
        let Some((meaning, joined)) = option::recognise(&word) else {
            self.unknown.push(LaunchError::Unknown(word));
            return Ok(None);
        };
        let is_separate = joined.is_none();
        let value = match joined {
            Some(value) => Some(value.to_owned()),
            None => rest.next().filter(|next| !next.starts_with('-')),
        };
        // The launcher wants these to have a value, though the JVM would do without.
        let needs_text = meaning == Meaning::Module
            || meaning == Meaning::EnableNativeAccess
            || meaning.needs_modules() && meaning != Meaning::EnablePreview;
        let Some(value) = value.filter(|value| !(needs_text && value.is_empty())) else {
            return Err(LaunchError::MissingValue(word));
        };
        match meaning {
            Meaning::Jar => self.expects_jar = true,
            Meaning::ClassPath => self.expects_jar = false,
            Meaning::Module => self.main = Some(main_module(&value)),
            _ => {}
        }
        self.add(Given {
            meaning,
            word,
            value,
            is_separate,
        })?;
        Ok(Some(meaning))
    }

    fn add(&mut self, given: Given) -> Result<(), LaunchError> {
        match given.meaning {
            Meaning::Unsupported => Err(LaunchError::Unsupported(given.word)),
            Meaning::OptionsFile if self.has_options_file => Err(LaunchError::Malformed {
                option: given.word,
                expected: "the only options file",
            }),
            Meaning::OptionsFile => {
                self.has_options_file = true;
                let words = words::split(&read_file(&given.value)?, &given.value)?;
                self.read_jvm_words(words, &given.value)
            }
            _ => {
                self.options.push(given);
                Ok(())
            }
        }
    }

    /// Reads options that never pass through the launcher.
    fn read_jvm_words(&mut self, words: Vec<String>, place: &str) -> Result<(), LaunchError> {
        for word in words {
            match option::recognise_for_jvm(&word) {
                Some((meaning, value)) => self.add(Given {
                    meaning,
                    value: value.to_owned(),
                    word,
                    is_separate: false,
                })?,
                None => self.unknown.push(LaunchError::Misplaced {
                    word,
                    place: place.to_owned(),
                }),
            }
        }
        Ok(())
    }

    fn read_variable(&mut self, name: &'static str) -> Result<(), LaunchError> {
        self.has_options_file = false;
        let words = self.pick_up(name)?;
        self.read_jvm_words(words, name)
    }

    /// The words of an environment variable.
    fn pick_up(&mut self, name: &'static str) -> Result<Vec<String>, LaunchError> {
        let Some(text) = env::var_os(name) else {
            return Ok(Vec::new());
        };
        let text = text.to_string_lossy().into_owned();
        let words = words::split(&text, name)?;
        self.picked_up.push((name, text));
        Ok(words)
    }

    /// Puts the flags of the last `-XX:Flags` file before all other options.
    fn read_flags_file(&mut self) -> Result<(), LaunchError> {
        let files = self
            .options
            .extract_if(.., |given| given.meaning == Meaning::FlagsFile);
        let Some(file) = files.last() else {
            return Ok(());
        };
        let flags = words::split_flags(&read_file(&file.value)?);
        let flags = flags.into_iter().map(|flag| Given {
            meaning: Meaning::Flag,
            word: format!("-XX:{flag}"),
            value: flag,
            is_separate: false,
        });
        self.options.splice(..0, flags);
        Ok(())
    }

    fn ignores_unknown(&self) -> bool {
        let mut words = self.options.iter().rev().map(|given| given.word.as_str());
        let sign = words.find_map(|word| word.strip_suffix("IgnoreUnrecognizedVMOptions"));
        sign == Some("-XX:+")
    }
}

fn main_module(value: &str) -> Main {
    let (module, class) = match value.split_once('/') {
        Some((module, class)) => (module, Some(class.to_owned())),
        None => (value, None),
    };
    let module = module.to_owned();
    Main::Module { module, class }
}

/// The words of `JDK_JAVA_OPTIONS` with argument files expanded. They may not say what is to run.
fn launcher_words(words: Vec<String>) -> Result<Vec<String>, LaunchError> {
    let mut expanded = Vec::new();
    for word in words {
        let more = expand_argument(&word).map_err(|error| LaunchError::Unreadable {
            place: word,
            problem: error.cause.to_string(),
        })?;
        expanded.extend(more);
    }
    let mut is_value = false;
    for word in &expanded {
        let settles_program = match option::recognise(word) {
            Some((meaning, _)) => meaning.settles_program(),
            None => !word.starts_with('-') && !is_value,
        };
        if settles_program {
            return Err(LaunchError::Misplaced {
                word: word.clone(),
                place: BEFORE_ARGUMENTS.to_owned(),
            });
        }
        is_value = OptionKind::of(word).is_some_and(|kind| kind.takes_next);
    }
    Ok(expanded)
}

fn read_file(path: &str) -> Result<String, LaunchError> {
    let text = read_text(Path::new(path), limits::ARGUMENT_FILE_SIZE);
    text.map_err(|cause| LaunchError::Unreadable {
        place: path.to_owned(),
        problem: cause.to_string(),
    })
}
