//! What a trace consists of. It is all text, so it outlives the classes that it tells of.

use std::time::Duration;

/// Takes the steps of a trace as they happen.
pub trait Sink {
    fn add(&mut self, step: &Step);

    /// No step follows.
    fn finish(&mut self);
}

pub struct Step {
    /// Since the VM started.
    pub time: Duration,
    /// `None` for what the collector does, and for what is found at the end.
    pub thread: Option<ThreadName>,
    pub what: What,
}

#[derive(Clone, PartialEq, Eq)]
pub struct ThreadName {
    pub number: u32,
    pub name: String,
}

pub enum What {
    Load {
        origin: Origin,
        cause: Option<Cause>,
    },
    /// The thread's steps up to the matching end happen within this.
    Begin {
        activity: Activity,
        class: String,
        cause: Option<Cause>,
    },
    End {
        failed: bool,
    },
    Unload {
        class: String,
        loader: String,
    },
    Finding(Finding),
}

#[derive(Clone, Copy, PartialEq, Eq, strum::Display)]
#[strum(serialize_all = "lowercase")]
pub enum Activity {
    Verify,
    Init,
}

/// Which class of a name this is.
#[derive(Clone)]
pub struct Origin {
    pub class: String,
    pub loader: String,
    /// Its jar or folder, if its loader told.
    pub source: Option<String>,
}

/// The instruction that set something off.
#[derive(Clone, PartialEq, Eq)]
pub struct Cause {
    /// Such as `getstatic demo.Config.NAME`.
    pub instruction: String,
    /// As in a stack trace.
    pub place: String,
}

/// The answer to a puzzle.
pub enum Finding {
    EarlyRead {
        field: String,
        value: String,
        read_at: String,
        set_at: String,
    },
    /// `namesakes` are the classes of different loaders that the message calls by one name.
    Error {
        summary: String,
        /// What `getCause` gives, and so on.
        caused_by: Vec<String>,
        cause: Option<Cause>,
        namesakes: Vec<Origin>,
        first_failure: Option<InitFailure>,
    },
    /// Each thread waits for the next, and the last for the first.
    Deadlock(Vec<Waiting>),
    /// The chain starts at a root, and each link refers to the next.
    LiveLoader { loader: String, chain: Vec<String> },
}

/// How an initialiser failed.
#[derive(Clone)]
pub struct InitFailure {
    pub class: String,
    pub thread: String,
    pub summary: String,
    pub caused_by: Vec<String>,
    /// From where it was thrown out to the initialiser.
    pub stack: Vec<String>,
}

pub struct Waiting {
    pub thread: String,
    /// The class that the thread before it needs, if that is what it waits for.
    pub initialising: Option<String>,
    /// The class that it needs, or `None` if it waits for the next thread to end or to release a monitor.
    pub needs: Option<String>,
    /// The loader for one of whose locks it waits, such as `loader web`.
    pub loader: Option<String>,
    pub cause: Option<Cause>,
}
