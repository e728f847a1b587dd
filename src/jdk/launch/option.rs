//! The options of `java`, by their spelling.

use super::{Errand, Stream, Verification};

/// What an option does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    ClassPath,
    ModulePath,
    Jar,
    Module,
    Source,
    Property,
    /// It sets the property of this name, to one of these values.
    Choice(&'static str, &'static [&'static str]),
    AddModules,
    LimitModules,
    AddExports,
    AddOpens,
    AddReads,
    PatchModule,
    EnableNativeAccess,
    EnablePreview,
    ShowModuleResolution,
    BootPath,
    BootAppend,
    BootPrepend,
    Agent,
    InitialHeap,
    MaxHeap,
    StackSize,
    Assertions(bool),
    SystemAssertions(bool),
    VerboseClass,
    Verify(Verification),
    /// `-XX:`.
    Flag,
    FlagsFile,
    OptionsFile,
    NoClassUnloading,
    Log,
    ShowSettings,
    ShowVersion(Stream),
    Version(Stream),
    Errand(Errand),
    /// It bears on no class. Only the JVM knows whether it is spelled right.
    Tuning,
    /// It bears on no class, and the JVM could not read it without loading or writing a file.
    Passive,
    Unsupported,
}

/// How an option carries its value.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Form {
    Alone,
    /// As the next argument or, if the option starts with two dashes, after `=`.
    Separate,
    /// As the rest of the argument.
    Joined,
}

type Row = (&'static [&'static str], Form, Meaning);

/// What the launcher reads itself, or spells otherwise for the JVM. In each table the first row that fits counts.
#[rustfmt::skip]
const OF_LAUNCHER: &[Row] = {
    use Form::{Alone, Joined, Separate};
    use Meaning::*;
    &[
        (&["-cp", "-classpath", "--class-path"], Separate, ClassPath),
        (&["-p"], Separate, ModulePath),
        (&["-jar"], Alone, Jar),
        (&["-m", "--module"], Separate, Module),
        (&["--source"], Separate, Source),
        (&["-noverify"], Alone, Verify(Verification::None)),
        (&["-verifyremote"], Alone, Verify(Verification::Remote)),
        (&["-verify", "-Xfuture"], Alone, Verify(Verification::All)),
        (&["-noclassgc"], Alone, NoClassUnloading),
        (&["-ms"], Joined, InitialHeap),
        (&["-mx"], Joined, MaxHeap),
        (&["-ss"], Joined, StackSize),
        (&["-version"], Alone, Version(Stream::Error)),
        (&["--version"], Alone, Version(Stream::Output)),
        (&["-showversion"], Alone, ShowVersion(Stream::Error)),
        (&["--show-version"], Alone, ShowVersion(Stream::Output)),
        (&["-XshowSettings"], Alone, ShowSettings),
        (&["-XshowSettings:"], Joined, ShowSettings),
        (&["--show-module-resolution"], Alone, ShowModuleResolution),
        (&["--list-modules"], Alone, Errand(super::Errand::ListModules)),
        (&["--dry-run"], Alone, Errand(super::Errand::DryRun)),
        (&["-server", "-client", "-d64", "-Xdiag", "-verbosegc", "--disable-@files"], Alone, Tuning),
        (&["-splash:"], Joined, Passive),
        (&["-d", "--describe-module"], Separate, Unsupported),
        (&["--validate-modules", "-X", "--help-extra", "-fullversion", "--full-version"], Alone, Unsupported),
    ]
};

/// What the JVM reads, wherever it comes from.
#[rustfmt::skip]
const OF_JVM: &[Row] = {
    use Form::{Alone, Joined, Separate};
    use Meaning::*;
    const ACCESS: &[&str] = &["allow", "warn", "deny"];
    const MEMORY_ACCESS: &[&str] = &["allow", "warn", "debug", "deny"];
    &[
        (&["-D"], Joined, Property),
        (&["--module-path"], Separate, ModulePath),
        (&["--add-modules"], Separate, AddModules),
        (&["--limit-modules"], Separate, LimitModules),
        (&["--add-exports"], Separate, AddExports),
        (&["--add-opens"], Separate, AddOpens),
        (&["--add-reads"], Separate, AddReads),
        (&["--patch-module"], Separate, PatchModule),
        (&["--enable-native-access"], Separate, EnableNativeAccess),
        (&["--enable-preview"], Alone, EnablePreview),
        (&["--illegal-native-access="], Joined, Choice("jdk.module.illegal.native.access", ACCESS)),
        (&["--sun-misc-unsafe-memory-access="], Joined, Choice("sun.misc.unsafe.memory.access", MEMORY_ACCESS)),
        (&["--illegal-access=", "--finalization="], Joined, Tuning),
        (&["--enable-final-field-mutation=", "--illegal-final-field-mutation="], Joined, Tuning),
        (&["--upgrade-module-path"], Separate, Unsupported),
        (&["-Xbootclasspath:"], Joined, BootPath),
        (&["-Xbootclasspath/a:"], Joined, BootAppend),
        (&["-Xbootclasspath/p:"], Joined, BootPrepend),
        (&["-javaagent:"], Joined, Agent),
        (&["-agentlib:", "-agentpath:", "-Xrun", "-Xloggc:"], Joined, Passive),
        (&["-Xms"], Joined, InitialHeap),
        (&["-Xmx"], Joined, MaxHeap),
        (&["-Xss"], Joined, StackSize),
        (&["-ea", "-enableassertions"], Alone, Assertions(true)),
        (&["-ea:", "-enableassertions:"], Joined, Assertions(true)),
        (&["-da", "-disableassertions"], Alone, Assertions(false)),
        (&["-da:", "-disableassertions:"], Joined, Assertions(false)),
        (&["-esa", "-enablesystemassertions"], Alone, SystemAssertions(true)),
        (&["-dsa", "-disablesystemassertions"], Alone, SystemAssertions(false)),
        (&["-verbose", "-verbose:class", "-Xlog:class+load", "-Xlog:class+load=info"], Alone, VerboseClass),
        (&["-verbose"], Joined, Tuning),
        (&["-Xverify:none"], Alone, Verify(Verification::None)),
        (&["-Xverify:remote"], Alone, Verify(Verification::Remote)),
        (&["-Xverify", "-Xverify:all"], Alone, Verify(Verification::All)),
        (&["-Xnoclassgc"], Alone, NoClassUnloading),
        (&["-Xinternalversion", "-Xshare:dump", "-Xlog:help", "-XX:+PrintFlagsInitial"], Alone, Unsupported),
        (&["-Xlog"], Joined, Log),
        (&["-XX:Flags="], Joined, FlagsFile),
        (&["-XX:VMOptionsFile="], Joined, OptionsFile),
        (&["-XX:"], Joined, Flag),
        // Such as `-XXaltjvm`, which chooses another JVM.
        (&["-XX"], Joined, Unsupported),
        (&["-X"], Joined, Tuning),
    ]
};

/// What an argument of `java` means and, unless that is the next argument, its value.
pub(super) fn recognise(argument: &str) -> Option<(Meaning, Option<&str>)> {
    find(OF_LAUNCHER, argument).or_else(|| find(OF_JVM, argument))
}

/// What an option means that goes straight to the JVM, which needs it and its value in one word.
pub(super) fn recognise_for_jvm(word: &str) -> Option<(Meaning, &str)> {
    if find(OF_LAUNCHER, word).is_some() {
        return None;
    }
    let (meaning, value) = find(OF_JVM, word)?;
    Some((meaning, value?))
}

fn find<'a>(rows: &[Row], argument: &'a str) -> Option<(Meaning, Option<&'a str>)> {
    for &(spellings, form, meaning) in rows {
        for spelling in spellings {
            let value = match (form, argument.strip_prefix(spelling)) {
                (Form::Separate, Some("")) => None,
                (Form::Separate, Some(rest))
                    if spelling.starts_with("--") && rest.starts_with('=') =>
                {
                    Some(&rest[1..])
                }
                (Form::Alone, Some(rest @ "")) | (Form::Joined, Some(rest)) => Some(rest),
                _ => continue,
            };
            return Some((meaning, value));
        }
    }
    None
}

impl Meaning {
    /// Whether it came with the module system, or later.
    pub fn needs_modules(self) -> bool {
        matches!(
            self,
            Self::ModulePath
                | Self::AddModules
                | Self::LimitModules
                | Self::AddExports
                | Self::AddOpens
                | Self::AddReads
                | Self::PatchModule
                | Self::EnablePreview
        )
    }

    /// Whether it settles what is run, which the environment may not.
    pub fn settles_program(self) -> bool {
        matches!(
            self,
            Self::Jar | Self::Module | Self::Version(_) | Self::Errand(Errand::DryRun)
        )
    }
}

/// The place of one of `java`'s options on a command line.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct OptionKind {
    /// Whether the next argument is its value.
    pub takes_next: bool,
    /// Whether it names the program, so that what follows is the program's own.
    pub is_last: bool,
}

impl OptionKind {
    /// `None` if `java` has no such option.
    pub fn of(argument: &str) -> Option<Self> {
        let (meaning, value) = recognise(argument)?;
        Some(Self {
            takes_next: value.is_none(),
            is_last: meaning == Meaning::Module,
        })
    }
}
