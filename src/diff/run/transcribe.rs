//! From either engine's journal to a record, in which nothing depends on numbers that the engine chose.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::fmt::Write;

use super::record::{AT_EXIT, ENDING, IN_VAIN, LOADERS, OUTPUT, Record, Section, THREAD, UNLOADED};
use super::stage::{Ending, Performance};
use crate::diff::compare::{headline, without_addresses};
use crate::fault::Phase;
use crate::journal::{APPLICATION_LOADER, Event, Id, PLATFORM_LOADER};
use crate::names::printable;
use crate::oracle::run::events;

pub(super) const NEVER_ENDS: &str = "does not end";

pub(super) fn transcribe(performance: &Performance) -> Record {
    let mut scribe = Scribe::default();
    for built_in in ["boot", "platform", "app"] {
        scribe.loader_labels.unique(built_in.to_owned());
    }
    for (thread, event) in events(&performance.journal) {
        scribe.note(thread, event);
        // Daemon threads go on for a moment.
        if scribe.has_exited {
            break;
        }
    }
    let ending = match performance.ending {
        _ if scribe.is_deadlocked => NEVER_ENDS.to_owned(),
        Ending::Stopped => NEVER_ENDS.to_owned(),
        Ending::Exited(status) => status
            .code()
            .map_or_else(|| status.to_string(), |code| format!("exit status {code}")),
    };
    let mut sections = scribe.into_sections();
    sections.push(Section {
        title: OUTPUT.to_owned(),
        lines: output_lines(&performance.output),
    });
    sections.push(Section {
        title: ENDING.to_owned(),
        lines: vec![ending],
    });
    sections.retain(|section| !section.lines.is_empty());
    Record {
        sections,
        is_cut_off: performance.ending == Ending::Stopped,
    }
}

#[derive(Default)]
struct Scribe<'a> {
    /// In the order of their starts.
    threads: Vec<Thread<'a>>,
    /// The latest of `threads` to have each number.
    numbered: HashMap<u64, usize>,
    labels: Labels,
    loader_labels: Labels,
    /// What goes before the name of a class that each loader defines.
    loaders: HashMap<Id, String>,
    loader_lines: Vec<String>,
    classes: HashMap<Id, String>,
    at_exit: BTreeMap<String, Vec<String>>,
    survivors: HashSet<Id>,
    has_exited: bool,
    is_deadlocked: bool,
}

#[derive(Default)]
struct Thread<'a> {
    name: &'a str,
    lines: Vec<String>,
    /// The classes being verified, outermost first, each with the number of lines before it.
    verifying: Vec<(&'a str, usize)>,
    verification_failed: bool,
    is_reading_states: bool,
}

/// Makes names unique by numbering their repeats.
#[derive(Default)]
struct Labels(HashMap<String, usize>);

impl Labels {
    fn unique(&mut self, name: String) -> String {
        let count = self.0.entry(name.clone()).or_default();
        *count += 1;
        if *count == 1 {
            name
        } else {
            format!("{name}#{count}")
        }
    }
}

impl<'a> Scribe<'a> {
    fn note(&mut self, number: u64, event: Event<'a>) {
        // The JVM announces the main thread only when it is up, by when a custom system loader has been loaded.
        let is_new = matches!(event, Event::Thread { name } if name != "main" || self.numbered.get(&number) != Some(&0));
        if is_new || !self.numbered.contains_key(&number) {
            self.numbered.insert(number, self.threads.len());
            self.threads.push(Thread {
                name: "main",
                ..Thread::default()
            });
        }
        let thread = &mut self.threads[self.numbered[&number]];
        let label = |id: Id| self.classes.get(&id).map_or("?", String::as_str);
        match event {
            Event::Thread { name } => thread.name = name,
            Event::Loader {
                id,
                parent,
                class,
                name,
            } => self.add_loader(id, parent, class, name),
            Event::Load { id, loader, name } => {
                let loader = self.loaders.get(&loader).map_or("boot:", String::as_str);
                let class = self.labels.unique(format!("{loader}{}", word(name)));
                let purpose = thread
                    .verifying
                    .last()
                    .map(|(name, _)| format!(", to verify {}", word(name)));
                thread
                    .lines
                    .push(format!("load    {class}{}", purpose.unwrap_or_default()));
                self.classes.insert(id, class);
            }
            Event::Verify { name } => thread.verifying.push((name, thread.lines.len())),
            Event::Verified { passed } => thread.end_verification(passed),
            Event::Link { id } => thread.lines.push(format!("link    {}", label(id))),
            Event::Init { id } => thread.lines.push(format!("init    {}", label(id))),
            Event::Error {
                within,
                thrower,
                class,
                message,
            } => {
                let phase = phase(
                    class,
                    message,
                    thrower,
                    std::mem::take(&mut thread.verification_failed),
                );
                // The JVM throws some errors of selection from a method that it makes up.
                let place = if within == 0 || phase == Phase::Invoke {
                    String::new()
                } else {
                    format!("{}, ", label(within))
                };
                let message = without_addresses(&headline(message));
                thread.lines.push(
                    format!("error   in {place}phase {phase}: {class}: {message}")
                        .trim_end()
                        .to_owned(),
                );
            }
            Event::State { id, state } => {
                thread.is_reading_states = true;
                let verb = if state == "failed" { "has" } else { "is" };
                self.at_exit.insert(
                    label(id).to_owned(),
                    vec![format!("{} {verb} {state}", label(id))],
                );
            }
            Event::Static { id, name, value } => {
                let line = format!(
                    "{}.{} = {}",
                    label(id),
                    word(name),
                    without_addresses(value)
                );
                match self.at_exit.get_mut(label(id)) {
                    Some(lines) if thread.is_reading_states => lines.push(line),
                    _ => thread.lines.push(format!("prepare {line}")),
                }
            }
            Event::Survivor { id } => drop(self.survivors.insert(id)),
            Event::Exit => self.has_exited = true,
            Event::Deadlock => self.is_deadlocked = true,
        }
    }

    fn add_loader(&mut self, id: Id, parent: Id, class: &str, name: &str) {
        let prefix = match class {
            APPLICATION_LOADER => String::new(),
            PLATFORM_LOADER => "platform:".to_owned(),
            _ => {
                let name = if name.is_empty() {
                    class.rsplit('.').next().unwrap_or(class)
                } else {
                    name
                };
                let label = self.loader_labels.unique(word(name));
                let parent = match self
                    .loaders
                    .get(&parent)
                    .map_or("boot", |prefix| prefix.trim_end_matches(':'))
                {
                    "" => "app",
                    parent => parent,
                };
                self.loader_lines
                    .push(format!("{label} is a {}, child of {parent}", word(class)));
                format!("{label}:")
            }
        };
        self.loaders.insert(id, prefix);
    }

    fn into_sections(mut self) -> Vec<Section> {
        self.threads.retain(|thread| !thread.lines.is_empty());
        self.threads
            .sort_by_key(|thread| (thread.name != "main", thread.name));
        let mut titles = Labels::default();
        let threads = self.threads.into_iter().map(|thread| Section {
            title: titles.unique(format!("{THREAD}{}", thread.name)),
            lines: thread.lines,
        });
        let unloaded = self
            .classes
            .into_iter()
            .filter(|(id, _)| self.has_exited && !self.survivors.contains(id));
        let mut unloaded: Vec<_> = unloaded.map(|(_, label)| label).collect();
        unloaded.sort();
        self.loader_lines.sort();
        let at_exit = self.at_exit.into_values().flatten().collect();
        let others = [
            (LOADERS, self.loader_lines),
            (AT_EXIT, at_exit),
            (UNLOADED, unloaded),
        ];
        threads
            .chain(others.map(|(title, lines)| Section {
                title: title.to_owned(),
                lines,
            }))
            .collect()
    }
}

impl Thread<'_> {
    /// The JVM verifies methods in no fixed order, so the classes that it loads for them are sorted.
    fn end_verification(&mut self, passed: bool) {
        let Some((_, start)) = self.verifying.pop() else {
            return;
        };
        self.verification_failed = !passed;
        let places: Vec<_> = (start..self.lines.len())
            .filter(|&at| self.lines[at].starts_with("load "))
            .collect();
        let mut loads: Vec<_> = places
            .iter()
            .map(|&at| std::mem::take(&mut self.lines[at]))
            .collect();
        loads.sort();
        for (at, load) in places.into_iter().zip(loads) {
            self.lines[at] = if passed || load.ends_with(IN_VAIN) {
                load
            } else {
                load + IN_VAIN
            };
        }
    }
}

/// The phase in which an error arose. `thrower` is the class that it was thrown in, and a verification may have just failed.
fn phase(class: &str, message: &str, thrower: &str, verification_failed: bool) -> Phase {
    const PREPARATION: [&str; 2] = [
        "loader constraint violation for class",
        "loader constraint violation in interface",
    ];
    const SELECTION: [&str; 2] = [
        "Conflicting default methods",
        "does not implement the requested interface",
    ];
    let says = |parts: &[&str]| parts.iter().any(|part| message.contains(part));
    match class.trim_start_matches("java.lang.") {
        "ExceptionInInitializerError" => Phase::Init,
        "NoClassDefFoundError" if says(&["Could not initialize class"]) => Phase::Init,
        _ if verification_failed || says(&PREPARATION) => Phase::Link,
        "VerifyError" => Phase::Link,
        "AbstractMethodError" => Phase::Invoke,
        _ if says(&SELECTION) => Phase::Invoke,
        "ClassFormatError" | "UnsupportedClassVersionError" | "ClassCircularityError" => {
            Phase::Load
        }
        _ if thrower == "java.lang.ClassLoader" || thrower == "java.lang.Class" => Phase::Load,
        _ => Phase::Resolve,
    }
}

/// A name as one word.
fn word(name: &str) -> String {
    without_addresses(name).replace(' ', "_")
}

fn output_lines(output: &[u8]) -> Vec<String> {
    let spell = |line: &[u8]| {
        let mut spelled = String::from(if line == b"\n" { "|" } else { "| " });
        for chunk in line.strip_suffix(b"\n").unwrap_or(line).utf8_chunks() {
            let _ = write!(
                spelled,
                "{}{}",
                printable(chunk.valid()),
                chunk.invalid().escape_ascii()
            );
        }
        spelled
    };
    let unfinished = output
        .last()
        .filter(|&&last| last != b'\n')
        .map(|_| "(no line break at the end)".to_owned());
    output
        .split_inclusive(|&byte| byte == b'\n')
        .map(spell)
        .chain(unfinished)
        .collect()
}
