//! A trace as indented lines, each written at once so that it stands among the program's own output.

use std::collections::HashMap;
use std::io::Write;

use anstyle::{AnsiColor, Style};

use super::{describe_cause, describe_origin, explain};
use crate::names::printable;
use crate::vm::observe::trace::{Activity, Cause, Sink, Step, ThreadName, What};

const PLAIN: Style = Style::new();
const BOLD: Style = Style::new().bold();
const DIM: Style = Style::new().dimmed();
const ALARM: Style = AnsiColor::Yellow.on_default().bold();

/// Deeper steps are indented no further.
const DEEPEST: usize = 40;

pub struct Tree<W> {
    out: W,
    branches: HashMap<u32, Branch>,
    /// Whose steps are being written, once there has been one.
    current: Option<Option<ThreadName>>,
}

/// Where a thread is in the tree.
#[derive(Default)]
struct Branch {
    open: Vec<Node>,
    /// A cause is written once, for the first of the steps that it sets off.
    last_cause: Option<Cause>,
}

struct Node {
    title: String,
    cause: Option<Cause>,
    /// A verification is not worth a line until it loads a class or fails.
    is_written: bool,
}

/// Writes one thread's lines.
struct Pen<'a> {
    text: String,
    branch: &'a mut Branch,
}

impl<W: Write> Tree<W> {
    pub fn new(out: W) -> Self {
        Self {
            out,
            branches: HashMap::new(),
            current: None,
        }
    }
}

impl<W: Write> Sink for Tree<W> {
    fn add(&mut self, step: &Step) {
        let branch = self
            .branches
            .entry(step.thread.as_ref().map_or(0, |thread| thread.number))
            .or_default();
        let mut pen = Pen {
            text: String::new(),
            branch,
        };
        pen.add(&step.what);
        let mut text = pen.text;
        if !text.is_empty() && self.current.as_ref() != Some(&step.thread) {
            let title = step.thread.as_ref().map_or("the VM".to_owned(), |thread| {
                format!("thread \"{}\"", thread.name)
            });
            text.insert_str(0, &format!("{BOLD}{}{BOLD:#}\n", printable(&title)));
            self.current = Some(step.thread.clone());
        }
        // A reader that has gone is no reason to stop the program.
        let _ = self.out.write_all(text.as_bytes());
    }

    fn finish(&mut self) {
        let _ = self.out.flush();
    }
}

impl Pen<'_> {
    fn add(&mut self, what: &What) {
        match what {
            What::Load { origin, cause } => {
                let depth = self.write_open_nodes();
                self.line(
                    depth,
                    PLAIN,
                    &format!("load {} {}", origin.class, describe_origin(origin)),
                    cause.as_ref(),
                );
            }
            What::Begin {
                activity,
                class,
                cause,
            } => {
                let title = format!("{activity} {class}");
                self.branch.open.push(Node {
                    title,
                    cause: cause.clone(),
                    is_written: false,
                });
                if *activity == Activity::Init {
                    self.write_open_nodes();
                }
            }
            What::End { failed } => {
                if *failed {
                    let depth = self.write_open_nodes();
                    self.line(depth, ALARM, "fails", None);
                }
                if let Some(node) = self.branch.open.pop().filter(|node| node.is_written) {
                    self.branch.last_cause = node.cause;
                }
            }
            What::Unload { class, loader } => {
                self.line(0, PLAIN, &format!("unload {class} of {loader}"), None)
            }
            What::Finding(finding) => {
                let (depth, (headline, details)) = (self.write_open_nodes(), explain(finding));
                self.line(depth, ALARM, &format!("! {headline}"), None);
                details
                    .iter()
                    .for_each(|detail| self.line(depth, PLAIN, &format!("    {detail}"), None));
            }
        }
    }

    /// Gives the depth within them.
    fn write_open_nodes(&mut self) -> usize {
        let mut open = std::mem::take(&mut self.branch.open);
        for (depth, node) in open
            .iter_mut()
            .enumerate()
            .filter(|(_, node)| !node.is_written)
        {
            self.line(depth, PLAIN, &node.title, node.cause.as_ref());
            node.is_written = true;
        }
        self.branch.open = open;
        self.branch.open.len()
    }

    fn line(&mut self, depth: usize, style: Style, text: &str, cause: Option<&Cause>) {
        let indent = "| ".repeat(depth.min(DEEPEST));
        self.text += &format!("  {DIM}{indent}{DIM:#}{style}{}{style:#}", printable(text));
        if let Some(cause) = cause.filter(|&cause| self.branch.last_cause.as_ref() != Some(cause)) {
            self.text += &format!("  {DIM}<- {}{DIM:#}", printable(&describe_cause(cause)));
            self.branch.last_cause = Some(cause.clone());
        }
        self.text.push('\n');
    }
}
