//! The trace of a run, as a tree for reading and as a timeline for Perfetto.

mod timeline;
mod tree;

pub use timeline::Timeline;
pub use tree::Tree;

use crate::vm::observe::trace::{Cause, Finding, InitFailure, Origin, Waiting};

fn describe_cause(Cause { instruction, place }: &Cause) -> String {
    format!("{instruction} at {place}")
}

fn describe_origin(origin: &Origin) -> String {
    let source = origin
        .source
        .as_ref()
        .map(|source| format!(" from {source}"));
    format!("by {}{}", origin.loader, source.unwrap_or_default())
}

/// A headline and its details.
fn explain(finding: &Finding) -> (String, Vec<String>) {
    match finding {
        Finding::EarlyRead {
            field,
            value,
            read_at,
            set_at,
        } => (
            format!("{field} was read as {value} before its initialiser set it"),
            vec![format!("read at {read_at}"), format!("set at {set_at}")],
        ),
        Finding::Error {
            summary,
            caused_by,
            cause,
            namesakes,
            first_failure,
        } => {
            let mut details = Vec::from_iter(
                cause
                    .as_ref()
                    .map(|cause| format!("thrown by {}", describe_cause(cause))),
            );
            details.extend(caused_by.iter().map(|cause| format!("caused by {cause}")));
            for same in namesakes.chunk_by(|one, other| one.class == other.class) {
                if let [only] = same {
                    details.push(format!(
                        "{} was already defined {}",
                        only.class,
                        describe_origin(only)
                    ));
                    continue;
                }
                details.push(format!(
                    "{} is {} different classes:",
                    same[0].class,
                    same.len()
                ));
                details.extend(
                    same.iter()
                        .map(|origin| format!("  one defined {}", describe_origin(origin))),
                );
            }
            if let Some(InitFailure {
                class,
                thread,
                summary,
                caused_by,
                stack,
            }) = first_failure
            {
                details.push(format!(
                    "because the initialiser of {class} failed earlier, in thread \"{thread}\":"
                ));
                details.push(format!("  {summary}"));
                details.extend(stack.iter().map(|place| format!("    at {place}")));
                details.extend(caused_by.iter().map(|cause| format!("  caused by {cause}")));
            }
            (summary.clone(), details)
        }
        Finding::Deadlock(waits) => explain_deadlock(waits),
        Finding::LiveLoader { loader, chain } => (
            format!("loader {loader} is still alive at exit"),
            chain.clone(),
        ),
    }
}

fn explain_deadlock(waits: &[Waiting]) -> (String, Vec<String>) {
    let (mut held, mut details) = (Vec::new(), Vec::new());
    for (wait, next) in waits.iter().zip(waits.iter().cycle().skip(1)) {
        let mut line = format!("thread \"{}\"", wait.thread);
        if let Some(class) = &wait.initialising {
            line += &format!(" is initialising {class} and");
            held.push(class.as_str());
        }
        line += &format!(" waits for \"{}\"", next.thread);
        if let Some(class) = &wait.needs {
            line += &format!(" to finish initialising {class}");
        } else if let Some(loader) = &wait.loader {
            line += &format!(" to release the lock of {loader}");
            held.push(loader);
        }
        details.push(line);
        if let Some(cause) = &wait.cause {
            details.push(format!("  in {}", describe_cause(cause)));
        }
    }
    let kind = if waits.iter().any(|wait| wait.loader.is_some()) {
        "class-loading"
    } else {
        "initialisation"
    };
    held.extend(held.first().copied());
    (format!("{kind} deadlock: {}", held.join(" -> ")), details)
}
