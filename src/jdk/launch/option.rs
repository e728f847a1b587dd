//! The options of `java`, by their spelling.

/// What an option does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Meaning {
    ClassPath,
    ModulePath,
    Jar,
    Module,
    Source,
    Property,
    AddModules,
    LimitModules,
    AddExports,
    AddOpens,
    AddReads,
    PatchModule,
    EnableNativeAccess,
    EnablePreview,
    BootPath,
    BootAppend,
    BootPrepend,
    MaxHeap,
    StackSize,
    Assertions(bool),
    SystemAssertions(bool),
    VerboseClass,
    Verify(super::Verification),
    /// It changes only how HotSpot goes about its work.
    Tuning,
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

/// The first row that fits counts.
const OPTIONS: &[(&[&str], Form, Meaning)] = {
    use Form::{Alone, Joined, Separate};
    use Meaning::*;

    use super::Verification;
    &[
        (&["-cp", "-classpath", "--class-path"], Separate, ClassPath),
        (&["-p", "--module-path"], Separate, ModulePath),
        (&["-jar"], Separate, Jar),
        (&["-m", "--module"], Separate, Module),
        (&["--source"], Separate, Source),
        (&["-D"], Joined, Property),
        (&["--add-modules"], Separate, AddModules),
        (&["--limit-modules"], Separate, LimitModules),
        (&["--add-exports"], Separate, AddExports),
        (&["--add-opens"], Separate, AddOpens),
        (&["--add-reads"], Separate, AddReads),
        (&["--patch-module"], Separate, PatchModule),
        (&["--enable-native-access"], Separate, EnableNativeAccess),
        (&["--enable-preview"], Alone, EnablePreview),
        (&["-Xbootclasspath:"], Joined, BootPath),
        (&["-Xbootclasspath/a:"], Joined, BootAppend),
        (&["-Xbootclasspath/p:"], Joined, BootPrepend),
        (&["-Xmx", "-XX:MaxHeapSize="], Joined, MaxHeap),
        (&["-Xss"], Joined, StackSize),
        (&["-ea", "-enableassertions"], Alone, Assertions(true)),
        (&["-ea:", "-enableassertions:"], Joined, Assertions(true)),
        (&["-da", "-disableassertions"], Alone, Assertions(false)),
        (&["-da:", "-disableassertions:"], Joined, Assertions(false)),
        (
            &["-esa", "-enablesystemassertions"],
            Alone,
            SystemAssertions(true),
        ),
        (
            &["-dsa", "-disablesystemassertions"],
            Alone,
            SystemAssertions(false),
        ),
        (&["-verbose", "-verbose:class"], Alone, VerboseClass),
        (
            &[
                "-noverify",
                "-Xverify:none",
                "-XX:-BytecodeVerificationRemote",
            ],
            Alone,
            Verify(Verification::None),
        ),
        (&["-Xverify:remote"], Alone, Verify(Verification::Remote)),
        (
            &["-Xverify", "-Xverify:all", "-XX:+BytecodeVerificationLocal"],
            Alone,
            Verify(Verification::All),
        ),
        (
            &[
                "-server", "-client", "-Xint", "-Xcomp", "-Xmixed", "-Xbatch", "-Xrs", "-Xdebug",
                "-Xdiag",
            ],
            Alone,
            Tuning,
        ),
        (
            &[
                "-XX:",
                "-Xshare",
                "-Xms",
                "-Xmn",
                "-Xlog",
                "-Xcheck:jni",
                "-verbose:gc",
                "-verbose:jni",
            ],
            Joined,
            Tuning,
        ),
        (
            &[
                "--illegal-access=",
                "--illegal-native-access=",
                "--sun-misc-unsafe-memory-access=",
            ],
            Joined,
            Tuning,
        ),
        (
            &[
                "-javaagent:",
                "-agentlib:",
                "-agentpath:",
                "-Xrun",
                "-splash:",
                "--finalization=",
            ],
            Joined,
            Unsupported,
        ),
        (
            &["--upgrade-module-path", "--describe-module", "-d"],
            Separate,
            Unsupported,
        ),
        (
            &[
                "-version",
                "-showversion",
                "--show-version",
                "--dry-run",
                "-Xnoclassgc",
            ],
            Alone,
            Unsupported,
        ),
        (
            &[
                "--list-modules",
                "--validate-modules",
                "--show-module-resolution",
            ],
            Alone,
            Unsupported,
        ),
    ]
};

/// What `argument` means and, unless that is the next argument, its value.
pub(super) fn recognise(argument: &str) -> Option<(Meaning, Option<&str>)> {
    OPTIONS.iter().find_map(|&(spellings, form, meaning)| {
        let value = spellings.iter().find_map(|spelling| {
            match (form, argument.strip_prefix(spelling)?) {
                (Form::Separate, "") => Some(None),
                (Form::Separate, rest) if spelling.starts_with("--") => {
                    rest.strip_prefix('=').map(Some)
                }
                (Form::Alone, rest @ "") | (Form::Joined, rest) => Some(Some(rest)),
                _ => None,
            }
        })?;
        Some((meaning, value))
    })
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
            is_last: matches!(meaning, Meaning::Jar | Meaning::Module),
        })
    }
}
