//! A trace in Chrome's trace event format. Its readers need no closing bracket, so a run that is killed leaves a
//! file that opens.

use std::cell::RefCell;
use std::collections::HashMap;
use std::io::{self, Write};
use std::rc::Rc;

use serde_json::{Value, json};

use super::{describe_cause, explain};
use crate::vm::observe::trace::{Sink, Step, What};

pub struct Timeline<W> {
    out: W,
    /// The VM reuses the number of a thread that has ended, so a track belongs to a number and a name.
    tracks: HashMap<(u32, String), usize>,
    separator: &'static str,
    error: Rc<RefCell<Option<io::Error>>>,
}

impl<W: Write> Timeline<W> {
    /// The first failure to write is left in `error`, and the program goes on.
    pub fn new(out: W, error: Rc<RefCell<Option<io::Error>>>) -> Self {
        Self {
            out,
            tracks: HashMap::new(),
            separator: "[\n",
            error,
        }
    }

    fn write(&mut self, text: &str) {
        if let Err(error) = self.out.write_all(text.as_bytes()) {
            self.error.borrow_mut().get_or_insert(error);
        }
    }

    fn write_event(&mut self, mut event: Value, track: usize) {
        (event["pid"], event["tid"]) = (1.into(), track.into());
        let separator = std::mem::replace(&mut self.separator, ",\n");
        self.write(&format!("{separator}{event}"));
    }

    fn track(&mut self, step: &Step) -> usize {
        let key = step
            .thread
            .as_ref()
            .map_or((0, "the VM".to_owned()), |thread| {
                (thread.number, thread.name.clone())
            });
        self.tracks.get(&key).copied().unwrap_or_else(|| {
            let track = self.tracks.len() + 1;
            self.write_event(
                json!({"ph": "M", "name": "thread_name", "args": {"name": key.1}}),
                track,
            );
            self.tracks.insert(key, track);
            track
        })
    }
}

impl<W: Write> Sink for Timeline<W> {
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
        let track = self.track(step);
        self.write_event(event, track);
    }

    fn finish(&mut self) {
        self.write(if self.tracks.is_empty() {
            "[]\n"
        } else {
            "\n]\n"
        });
    }
}
