//! A trace in Chrome's trace event format. Its readers need no closing bracket, so a run that is killed leaves a
//! file that opens.

use std::cell::RefCell;
use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::Path;
use std::rc::Rc;

use serde_json::{Value, json};

use super::{describe_cause, explain};
use crate::output;
use crate::vm::observe::trace::{Sink, Step, What};

/// The track of what no thread does.
const VM_TRACK: (u32, &str) = (0, "the VM");

pub struct Timeline {
    out: File,
    /// The VM reuses the number of a thread that has ended, so a track belongs to a number and a name.
    tracks: HashMap<(u32, String), usize>,
    error: Rc<RefCell<Option<io::Error>>>,
}

impl Timeline {
    /// Starts a timeline at `path`. The first later failure to write is left in `error`, and the program goes on.
    pub fn create(path: &Path, error: Rc<RefCell<Option<io::Error>>>) -> io::Result<Self> {
        let opening = format!("[\n{}", track_name(1, VM_TRACK.1));
        Ok(Self {
            out: output::write(path, opening.as_bytes(), "a trace", is_timeline)?,
            tracks: HashMap::from([((VM_TRACK.0, VM_TRACK.1.to_owned()), 1)]),
            error,
        })
    }

    fn write(&mut self, text: &str) {
        if let Err(error) = self.out.write_all(text.as_bytes()) {
            self.error.borrow_mut().get_or_insert(error);
        }
    }

    fn track(&mut self, step: &Step) -> usize {
        let key = match &step.thread {
            Some(thread) => (thread.number, thread.name.clone()),
            None => (VM_TRACK.0, VM_TRACK.1.to_owned()),
        };
        if let Some(&track) = self.tracks.get(&key) {
            return track;
        }
        let track = self.tracks.len() + 1;
        self.write(&format!(",\n{}", track_name(track, &key.1)));
        self.tracks.insert(key, track);
        track
    }
}

fn track_name(track: usize, name: &str) -> Value {
    json!({"ph": "M", "name": "thread_name", "args": {"name": name}, "pid": 1, "tid": track})
}

/// Ours start by naming their first track, on a line of its own.
fn is_timeline(path: &Path) -> bool {
    let opening = output::opening(path);
    let events = opening.strip_prefix(b"[\n").unwrap_or_default();
    match serde_json::Deserializer::from_slice(events)
        .into_iter::<Value>()
        .next()
    {
        Some(Ok(first)) => first["args"]["name"]
            .as_str()
            .is_some_and(|name| first == track_name(1, name)),
        _ => false,
    }
}

impl Sink for Timeline {
    fn add(&mut self, step: &Step) {
        let instant = |category: &str, name: String, details: Value| json!({"ph": "i", "s": "t", "cat": category, "name": name, "args": details});
        let mut event = match &step.what {
            What::Load { origin, cause } => instant(
                "load",
                format!("load {}", origin.class),
                json!({"loader": origin.loader, "source": origin.source, "cause": cause.as_ref().map(describe_cause)}),
            ),
            What::Begin {
                activity,
                class,
                cause,
            } => json!({
                "ph": "B",
                "cat": activity.to_string(),
                "name": format!("{activity} {class}"),
                "args": {"cause": cause.as_ref().map(describe_cause)},
            }),
            What::End { failed } => json!({"ph": "E", "args": {"failed": failed}}),
            What::Unload { class, loader } => instant(
                "unload",
                format!("unload {class}"),
                json!({"loader": loader}),
            ),
            What::Finding(finding) => {
                let (headline, details) = explain(finding);
                instant("finding", headline, json!({"details": details}))
            }
        };
        event["ts"] = (step.time.as_micros() as u64).into();
        (event["pid"], event["tid"]) = (1.into(), self.track(step).into());
        self.write(&format!(",\n{event}"));
    }

    fn finish(&mut self) {
        self.write("\n]\n");
    }
}
