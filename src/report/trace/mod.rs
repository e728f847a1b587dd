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
            cause,
            namesakes,
            first_failure,
        } => {
            let mut details = Vec::from_iter(
                cause
                    .as_ref()
                    .map(|cause| format!("thrown by {}", describe_cause(cause))),
            );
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
                stack,
            }) = first_failure
            {
                details.push(format!(
                    "because the initialiser of {class} failed earlier, in thread \"{thread}\":"
                ));
                details.push(format!("  {summary}"));
                details.extend(stack.iter().map(|place| format!("    at {place}")));
            }
            (summary.clone(), details)
        }
        Finding::Deadlock(waits) => {
            let next = waits.iter().cycle().skip(1);
            let details = waits.iter().zip(next).flat_map(
                |(
                    Waiting {
                        thread,
                        initialising,
                        needs,
                        cause,
                    },
                    next,
                )| {
                    let doing = initialising
                        .as_ref()
                        .map(|class| format!(" is initialising {class} and"));
                    let need = needs
                        .as_ref()
                        .map(|class| format!(" to finish initialising {class}"));
                    let (doing, need) = (doing.unwrap_or_default(), need.unwrap_or_default());
                    let wait = format!(
                        "thread \"{thread}\"{doing} waits for \"{}\"{need}",
                        next.thread
                    );
                    std::iter::once(wait).chain(
                        cause
                            .as_ref()
                            .map(|cause| format!("  in {}", describe_cause(cause))),
                    )
                },
            );
            let classes: Vec<_> = waits
                .iter()
                .filter_map(|wait| wait.initialising.as_deref())
                .collect();
            (
                format!(
                    "initialisation deadlock: {} -> {}",
                    classes.join(" -> "),
                    classes[0]
                ),
                details.collect(),
            )
        }
        Finding::LiveLoader { loader, chain } => (
            format!("loader {loader} is still alive at exit"),
            chain.clone(),
        ),
    }
}
