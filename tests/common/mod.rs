//! Holding fixtures in the text form against the live JVM and our loader.
//!
//! ```ignore
//! #[path = "../common/mod.rs"]
//! mod common;
//!
//! common::agree("version 52, class A, method static f ()V stack 0 locals 0 { pop }").rejects("VerifyError");
//! ```
//!
//! A fixture is one class, or several with the `==` directives of `src/generate/case_text.rs`.

// Each test binary uses its own part of this.
#![allow(dead_code)]

pub mod hostile;

use std::process::Command;
use std::sync::LazyLock;
use std::time::Duration;

use classproof::Jdk;
use classproof::dialect::Dialect;
use classproof::diff::Thrown;
use classproof::diff::{Comparison, Contest, Difference, Mismatch, Pair, Verdict, headline};
use classproof::generate::Case;
use parking_lot::Mutex;

const EXECUTABLE: &str = env!("CARGO_BIN_EXE_classproof");

/// The JDK of JAVA_HOME, else PATH.
pub fn jdk() -> &'static Jdk {
    static JDK: LazyLock<Jdk> =
        LazyLock::new(|| Jdk::find(None).unwrap_or_else(|error| panic!("{error}")));
    &JDK
}

pub fn dialect() -> Dialect {
    jdk().dialect()
}

/// The command under test, without colour.
pub fn classproof() -> Command {
    let mut command = Command::new(EXECUTABLE);
    command.env("NO_COLOR", "1").env("JAVA_HOME", jdk().home());
    command
}

pub fn contest() -> Contest {
    Contest {
        jdk: jdk().clone(),
        versus: None,
        patience: Duration::from_secs(60),
        executable: EXECUTABLE.into(),
    }
}

/// One JVM serves all the tests of a binary, and dies with it.
static PAIR: LazyLock<Mutex<Pair>> =
    LazyLock::new(|| Mutex::new(contest().pair().unwrap_or_else(|error| panic!("{error}"))));

#[track_caller]
pub fn case(fixture: &str) -> Case {
    match Case::from_text(fixture) {
        Ok(case) => case,
        Err(error) => panic!("the fixture does not assemble: {error}\n{fixture}"),
    }
}

pub fn compare(case: &Case) -> Comparison {
    PAIR.lock()
        .compare_one(case)
        .unwrap_or_else(|error| panic!("{error}"))
}

/// Asserts that our loader and the JVM do the same at every step: verdict, phase, error, message and loads.
#[track_caller]
pub fn agree(fixture: &str) -> Agreed {
    agree_on(&case(fixture))
}

#[track_caller]
pub fn agree_on(case: &Case) -> Agreed {
    assert!(!case.steps.is_empty(), "the case has no steps");
    let comparison = compare(case);
    if comparison.verdict() != Verdict::Agree {
        panic!("{}", explain(case, &comparison));
    }
    Agreed { comparison }
}

/// What each engine did at the step that does not agree, and then the case.
pub fn explain(case: &Case, comparison: &Comparison) -> String {
    let Some((index, step)) = comparison.decisive_step() else {
        return case.to_text();
    };
    let difference = Difference {
        engines: PAIR.lock().names(),
        case: case.clone(),
        mismatch: Mismatch::at_step(case, index, step),
    };
    format!("{:?} {difference}", step.verdict)
}

/// What both did. Its assertions make sure that a fixture tests what it means to.
pub struct Agreed {
    pub comparison: Comparison,
}

impl Agreed {
    /// What was thrown at the first step that failed, with our rule.
    pub fn thrown(&self) -> Option<&Thrown> {
        self.comparison
            .steps
            .iter()
            .find_map(|step| step.subject.thrown.first())
    }

    #[track_caller]
    pub fn accepts(self) -> Self {
        assert_eq!(self.thrown(), None, "expected every step to succeed");
        self
    }

    /// `error` is a simple name, such as `VerifyError`.
    #[track_caller]
    pub fn rejects(self, error: &str) -> Self {
        assert_eq!(
            self.failure().error,
            format!("java.lang.{error}"),
            "{:?}",
            self.failure()
        );
        self
    }

    #[track_caller]
    pub fn saying(self, words: &str) -> Self {
        assert!(
            headline(&self.failure().message).contains(words),
            "expected `{words}` in {:?}",
            self.failure()
        );
        self
    }

    /// `rule` is as [`classproof::fault::Rule::rule`] gives it.
    #[track_caller]
    pub fn by_rule(self, rule: &str) -> Self {
        assert_eq!(self.failure().rule, Some(rule), "{:?}", self.failure());
        self
    }

    #[track_caller]
    fn failure(&self) -> &Thrown {
        self.thrown().expect("both accept the case")
    }
}
