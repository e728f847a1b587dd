//! The options of `java` that are about HotSpot: those that this VM follows, refuses, and only names.

use std::io::{self, Write};

use super::StartError;
use crate::jdk::Launch;
use crate::vm::Vm;

/// The starts of options that make other code run, or change what a program sees.
const REFUSED_OPTIONS: [&str; 6] = [
    "-javaagent:",
    "-agentlib:",
    "-agentpath:",
    "-Xrun",
    "-splash:",
    "--finalization=disabled",
];

/// The flags that change what a program sees or how it ends, each with the one value that this VM has.
const FIXED_FLAGS: [(&str, &str); 14] = [
    ("AbortVMOnException", ""),
    ("AllowParallelDefineClass", "false"),
    ("AlwaysLockClassLoader", "false"),
    ("ClassUnloading", "true"),
    ("CompactStrings", "true"),
    ("CrashOnOutOfMemoryError", "false"),
    ("EnableJVMCI", "false"),
    ("OnOutOfMemoryError", ""),
    ("RegisterFinalizersAtInit", "true"),
    ("SelfDestructTimer", "0"),
    ("ShowCarrierFrames", "false"),
    ("ShowHiddenFrames", "false"),
    ("UseEpsilonGC", "false"),
    ("hashCode", "5"),
];

/// The starts of options with which HotSpot reports on itself.
const REPORTING_OPTIONS: [&str; 9] = [
    "-Xlog",
    "-verbose",
    "-Xcheck:jni",
    "-XX:+Print",
    "-XX:+Trace",
    "-XX:+Log",
    "-XX:+HeapDump",
    "-XX:StartFlightRecording",
    "-XX:ArchiveClassesAtExit",
];

/// The reporting options that this VM follows.
const REPORTED: [&str; 5] = [
    "-Xlog:disable",
    "-verbose",
    "-verbose:class",
    "-Xlog:class+load",
    "-Xlog:class+load=info",
];

/// Fails, naming the option, if a program would not behave here as it does under `java`.
pub fn refuse_unsupported(launch: &Launch) -> Result<(), StartError> {
    if let Some(option) = options_starting(launch, &REFUSED_OPTIONS).next() {
        return Err(StartError::Option(option.to_owned()));
    }
    for (name, fixed) in FIXED_FLAGS {
        let spelling = match launch.flag(name) {
            Some(value) if value == fixed => continue,
            Some("true") => format!("-XX:+{name}"),
            Some("false") => format!("-XX:-{name}"),
            Some(value) => format!("-XX:{name}={value}"),
            None => continue,
        };
        return Err(StartError::Option(spelling));
    }
    Ok(())
}

/// The options that ask for a log or a dump that will not be written.
pub fn unreported(launch: &Launch) -> impl Iterator<Item = &str> {
    options_starting(launch, &REPORTING_OPTIONS).filter(|option| !REPORTED.contains(option))
}

fn options_starting<'a>(launch: &'a Launch, starts: &'a [&str]) -> impl Iterator<Item = &'a str> {
    let options = launch.vm_options.iter().map(String::as_str);
    options.filter(|option| starts.iter().any(|start| option.starts_with(start)))
}

/// The flags that this VM follows, read once since some are needed for every exception.
#[derive(Clone, Copy)]
pub struct Flags {
    /// `MaxJavaStackTraceDepth`, or 0 without `StackTraceInThrowable`.
    pub stack_trace_depth: usize,
    /// `ShowCodeDetailsInExceptionMessages`.
    pub explains_null_pointers: bool,
    /// `DisableExplicitGC`.
    pub ignores_explicit_collections: bool,
    /// `ExitOnOutOfMemoryError`.
    pub exits_when_out_of_memory: bool,
    /// `ActiveProcessorCount`.
    pub processors: Option<i32>,
}

impl Flags {
    pub fn of(launch: &Launch) -> Self {
        let is = |name, value| launch.flag(name) == Some(value);
        let number = |name| launch.flag(name)?.parse::<i32>().ok();
        let stack_trace_depth = match number("MaxJavaStackTraceDepth") {
            _ if is("StackTraceInThrowable", "false") => 0,
            Some(0) => usize::MAX,
            Some(depth) => depth as usize,
            None => 1024,
        };
        Self {
            stack_trace_depth,
            explains_null_pointers: !is("ShowCodeDetailsInExceptionMessages", "false"),
            ignores_explicit_collections: is("DisableExplicitGC", "true"),
            exits_when_out_of_memory: is("ExitOnOutOfMemoryError", "true"),
            processors: number("ActiveProcessorCount").filter(|&count| count > 0),
        }
    }
}

impl Vm {
    /// Ends as HotSpot does under `ExitOnOutOfMemoryError`, with no shutdown hooks.
    pub fn exit_out_of_memory(&self, message: &str) -> ! {
        // There is nowhere left to report a failure.
        let _ = writeln!(
            io::stdout(),
            "Terminating due to java.lang.OutOfMemoryError: {message}"
        );
        self.halt(3)
    }
}
