//! What `verify` and `check` find.

pub(crate) mod explain;
mod library;

use rayon::slice::ParallelSliceMut;
use serde::Serialize;

use crate::fault::Phase;
pub(crate) use library::Library;
pub use library::{LoaderOutline, Need};

/// How much a finding matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, strum::Display)]
#[serde(rename_all = "lowercase")]
#[strum(serialize_all = "lowercase")]
pub enum Severity {
    /// The JVM will throw it.
    Error,
    /// The program guards against it, or it is only a hazard.
    Warning,
    /// Nothing leads to it from the entry points.
    Note,
}

/// One error that the JVM would throw, with our explanation. Names of classes have dots.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Finding {
    /// The class that fails to load or link, or that holds the failing reference.
    pub class: String,
    /// The name of its loader.
    pub loader: String,
    /// Its jar or folder.
    pub source: String,
    pub severity: Severity,
    pub phase: Phase,
    /// What the JVM throws, such as `java.lang.VerifyError`. It is empty for a hazard that throws nothing.
    pub error: String,
    /// The first line of the JVM's message.
    pub message: String,
    /// All of it, if it has more lines, as that of a VerifyError does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub whole_message: Option<String>,
    /// A stable name for the rule that is broken.
    pub rule: &'static str,
    /// The root cause in our words, which is the same for all the findings that one change would cure.
    pub cause: String,
    /// The place in the code, if one method is at fault.
    #[serde(flatten)]
    pub site: Option<Site>,
    /// The class or member that is needed in vain.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reference: Option<String>,
    /// The instructions around the failing one.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub instructions: Vec<ListedInstruction>,
    /// The types that the verifier had.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub actual_frame: Option<Frame>,
    /// The types that they had to fit.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub expected_frame: Option<Frame>,
    /// Facts about this finding, a sentence each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub explanation: Vec<String>,
    /// What its jar expects of another, if the fault lies between two jars or a jar is absent.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub need: Option<Box<Need>>,
    /// What usually cures the cause.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub hint: Option<String>,
    /// The calls that lead here, from an entry point on.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub call_path: Vec<Call>,
    /// The Maven coordinates of the source, as `group:artifact:version`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub artifact: Option<String>,
}

/// A place in a method.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[non_exhaustive]
pub struct Site {
    /// The method's name.
    pub method: String,
    /// The method's descriptor.
    pub descriptor: String,
    /// The bytecode offset.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub offset: Option<u16>,
    /// The name of the source file, without its folders.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
    /// The line in the source file.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub line: Option<u16>,
}

/// One step of a call path.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Call {
    /// The caller's class.
    pub class: String,
    /// Where the call is.
    #[serde(flatten)]
    pub site: Site,
}

/// A class that an entry point leads to, and the calls by which it is first loaded.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub(crate) struct Arrival {
    pub class: String,
    #[serde(skip)]
    pub loader: String,
    #[serde(skip)]
    pub source: String,
    pub call_path: Vec<Call>,
}

/// One line of a listing of bytecode.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct ListedInstruction {
    /// The bytecode offset.
    pub offset: u16,
    /// The mnemonic and the operands.
    pub text: String,
}

/// The verifier's types before one instruction.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Frame {
    /// The instruction's bytecode offset.
    pub offset: u16,
    /// Slot by slot.
    pub locals: Vec<String>,
    /// From the bottom up.
    pub stack: Vec<String>,
}

/// A place where `check` takes execution to start.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct EntryPoint {
    /// A class, a pattern as the user wrote it, or a jar or folder all of whose classes are entry points.
    pub name: String,
    /// What makes it one, such as `the command line` or the location of a descriptor.
    pub origin: String,
}

/// All that was found.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Report {
    /// The release of the JDK whose verdicts these are.
    pub jdk: u16,
    /// How many classes were judged.
    pub classes: usize,
    /// Where `check` started from. `verify` has none.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub entry_points: Vec<EntryPoint>,
    /// How many of the classes the entry points and the service providers lead to, if `check` got that far.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub reached: Option<usize>,
    /// How many of the classes the JDK has a class of the same name for, which it loads instead.
    #[serde(skip_serializing_if = "is_zero")]
    pub hidden_by_jdk: usize,
    /// How many class files were passed over, since an earlier input has a class of the same name.
    #[serde(skip_serializing_if = "is_zero")]
    pub duplicates: usize,
    /// How many notes are left out of the findings.
    #[serde(skip_serializing_if = "is_zero")]
    pub unlisted_notes: usize,
    /// How many findings a baseline has excused.
    #[serde(skip_serializing_if = "is_zero")]
    pub baselined: usize,
    /// The entries of a baseline that no longer match anything.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stale_baseline: Vec<String>,
    /// Which libraries differ from those of the old deployment, a phrase each.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub changes: Vec<String>,
    /// What is left out since the old deployment has it too, if there is one to compare with.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub unchanged: Option<Unchanged>,
    /// How many findings are ignored.
    #[serde(skip_serializing_if = "is_zero")]
    pub ignored: usize,
    /// What was to be ignored, and matches no finding.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub stale_ignores: Vec<String>,
    /// The mildest severity that [fails](Report::fails), if that is not [`Severity::Error`].
    #[serde(skip_serializing_if = "Option::is_none")]
    pub fail_on: Option<Severity>,
    /// The loaders that hold the classes, each parent before its children.
    #[serde(skip)]
    pub loaders: Vec<LoaderOutline>,
    /// The classes that are reached, if that was asked for.
    #[serde(skip)]
    pub(crate) arrivals: Vec<Arrival>,
    /// Sorted by class, so the same on every run.
    pub findings: Vec<Finding>,
}

/// How many findings a change has neither brought nor made worse.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Unchanged {
    pub errors: usize,
    pub warnings: usize,
}

fn is_zero(count: &usize) -> bool {
    *count == 0
}

impl Report {
    /// Whether the JVM would throw anything that matters.
    pub fn has_errors(&self) -> bool {
        self.findings
            .iter()
            .any(|finding| finding.severity == Severity::Error)
    }

    /// Whether there is an error, or a milder finding that was to fail the check as well.
    pub fn fails(&self) -> bool {
        let mildest = self.fail_on.unwrap_or(Severity::Error);
        self.findings.iter().any(|it| it.severity <= mildest)
    }
}

impl Finding {
    /// In the order of a report.
    #[allow(clippy::vec_box, reason = "they are too large to move about")]
    pub(super) fn sorted(mut findings: Vec<Box<Self>>) -> Vec<Self> {
        fn key(finding: &Finding) -> impl Ord {
            let Finding {
                class,
                loader,
                phase,
                site,
                reference,
                message,
                cause,
                ..
            } = finding;
            (class, loader, phase, site, reference, message, cause)
        }
        // Starting threads takes longer than sorting a few.
        match findings.len() {
            ..1024 => findings.sort_by(|one, other| key(one).cmp(&key(other))),
            _ => findings.par_sort_by(|one, other| key(one).cmp(&key(other))),
        }
        findings.into_iter().map(|finding| *finding).collect()
    }

    /// What makes it the same finding in another build: neither lines, offsets, the numbers that compilers give
    /// lambdas and anonymous classes, nor the names of jars are part of it.
    pub fn identity(&self) -> String {
        let method = self
            .site
            .as_ref()
            .map(|site| format!(".{}", site.method))
            .unwrap_or_default();
        let place = format!("{}{method}", self.class);
        let parts = place
            .split('$')
            .map(|part| part.trim_start_matches(|c: char| c.is_ascii_digit()));
        let place = parts.collect::<Vec<_>>().join("$");
        format!(
            "{place} {} {}",
            self.rule,
            self.reference.as_deref().unwrap_or("-")
        )
    }

    /// An error with nothing more to it than its cause.
    pub(super) fn new(subject: Subject, phase: Phase, rule: &'static str, cause: String) -> Self {
        let Subject {
            class,
            loader,
            source,
        } = subject;
        Self {
            class,
            loader,
            source,
            severity: Severity::Error,
            phase,
            error: String::new(),
            message: cause.clone(),
            whole_message: None,
            rule,
            cause,
            site: None,
            reference: None,
            instructions: Vec::new(),
            actual_frame: None,
            expected_frame: None,
            explanation: Vec::new(),
            need: None,
            hint: None,
            call_path: Vec::new(),
            artifact: None,
        }
    }
}

/// The class that a finding is about.
#[derive(Clone)]
pub(super) struct Subject {
    pub class: String,
    pub loader: String,
    pub source: String,
}
