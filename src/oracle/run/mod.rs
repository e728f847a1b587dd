//! Watching a whole program run on the real JVM.
//!
//! An agent writes the journal. JVMTI has no event for verification or initialisation, so the JVM appends its own
//! log of those to the same file, which keeps everything in order.

// `build.rs` compiles the agent. This is for the formatter and the linter.
#[cfg(all(clippy, target_os = "linux"))]
mod agent;

use std::collections::HashMap;
use std::ffi::OsString;
use std::path::Path;
use std::{fs, io};

use super::system;
use crate::journal::{Event, Id};
use crate::names::{mutf8, printable};

/// Settings that change what a correct program may not rely on: identity hashes, the order in which methods are
/// verified, the size of the heap and the offsets of fields. The JVM would otherwise repeat those, though no other JVM
/// has to. With each, the agent also changes the order in which reflection lists methods.
pub const VARIATIONS: [&[&str]; 5] = [
    &["-XX:hashCode=0", "-XX:MaxRAMPercentage=30"],
    &["-XX:hashCode=2", "-Xshare:off"],
    &[
        "-XX:hashCode=3",
        "-Xshare:off",
        "-XX:-UseCompressedOops",
        "-XX:-UseCompressedClassPointers",
    ],
    &["-XX:hashCode=1"],
    &["-XX:hashCode=4", "-Xshare:off"],
];

/// The attempt in which every identity hash is 1.
pub const WITH_EQUAL_HASHES: usize = 2;

/// The options that make `java` write `journal`, beside which the agent is put. Each `attempt` after the first, which
/// is 0, varies what the JVM is free to choose.
pub fn observing_options(journal: &Path, attempt: usize) -> io::Result<Vec<OsString>> {
    let agent = journal.with_file_name(format!("agent{}", std::env::consts::DLL_SUFFIX));
    if !agent.exists() {
        fs::write(&agent, system::agent()?)?;
    }
    let joined = |parts: &[&dyn AsRef<std::ffi::OsStr>]| {
        parts.iter().map(|part| part.as_ref()).collect::<OsString>()
    };
    // Compiled code lets go of dead locals sooner than the interpreter, and so unloads sooner.
    let fixed = [
        "-Xint",
        "-XX:-UsePerfData",
        "-Xlog:disable",
        "-Xlog:all=warning:stderr",
    ];
    let varied = attempt
        .checked_sub(1)
        .map_or(&[][..], |index| VARIATIONS[index % VARIATIONS.len()]);
    let unlocking = ["-XX:+UnlockExperimentalVMOptions"];
    let mut options: Vec<_> = fixed
        .iter()
        .chain(&unlocking)
        .chain(varied)
        .map(OsString::from)
        .collect();
    options.push(joined(&[
        &"-Xlog:class+init=info,class+load=debug:file=\"",
        &journal,
        &"\":tid:filecount=0",
    ]));
    options.push(joined(&[
        &"-agentpath:",
        &agent,
        &if attempt > 0 { "=varied:" } else { "=" },
        &journal,
    ]));
    Ok(options)
}

/// The text of a journal, with each entry on one line.
///
/// The JVM's log has names as they are in class files: in modified UTF-8, and with any line breaks. They are spelled
/// here as the agent spells them.
pub fn unfolded(journal: &[u8]) -> String {
    let mut text = String::with_capacity(journal.len());
    let lines = journal
        .strip_suffix(b"\n")
        .unwrap_or(journal)
        .split(|&byte| byte == b'\n');
    for line in lines.map(mutf8::decode) {
        match log_line(&line) {
            // Later releases mark the rest of an entry by a blank thread, unless the break ended a name.
            Some((thread, rest)) if thread.is_empty() || rest.starts_with("' (0x") => {
                text.extend([r"\n", &printable(rest)]);
            }
            Some(_) => text.extend(["\n", &printable(&line)]),
            None if Event::parse(&line).is_some() => text.extend(["\n", &line]),
            None => text.extend([r"\n", &printable(&line)]),
        }
    }
    text
}

/// The thread and the text of a line of the JVM's log.
fn log_line(line: &str) -> Option<(&str, &str)> {
    let (thread, text) = line.strip_prefix('[')?.split_once("] ")?;
    Some((thread.trim(), text))
}

/// The events of an [`unfolded`] journal, each with its thread's number. Lines of the JVM's log among them become events too.
pub fn events(journal: &str) -> impl Iterator<Item = (u64, Event<'_>)> {
    let mut log = LogReader::default();
    journal
        .lines()
        .filter_map(move |line| match log_line(line) {
            Some((thread, text)) => {
                let thread = thread.parse().ok()?;
                Some((thread, log.read(thread, text)?))
            }
            None => Event::parse(line).inspect(|&(thread, event)| log.note(thread, event)),
        })
}

/// The log tells classes of one name apart by their addresses, and the agent by their ids.
#[derive(Default)]
struct LogReader<'a> {
    threads: HashMap<u64, ThreadLog<'a>>,
    ids: HashMap<&'a str, Id>,
}

#[derive(Default)]
struct ThreadLog<'a> {
    last_loaded: &'a str,
    addresses: HashMap<&'a str, &'a str>,
    verification_failed: bool,
}

impl<'a> LogReader<'a> {
    fn note(&mut self, thread: u64, event: Event<'a>) {
        if let Event::Load { id, name, .. } = event {
            let address = self
                .threads
                .entry(thread)
                .or_default()
                .addresses
                .remove(name);
            self.ids.extend(address.map(|address| (address, id)));
        }
    }

    fn read(&mut self, thread: u64, text: &'a str) -> Option<Event<'a>> {
        let thread = self.threads.entry(thread).or_default();
        if let Some(name) = text.strip_prefix("Start class verification for: ") {
            return Some(Event::Verify { name });
        } else if text.starts_with("End class verification for: ") {
            return Some(Event::Verified {
                passed: !std::mem::take(&mut thread.verification_failed),
            });
        } else if text.starts_with("Verification for ") {
            thread.verification_failed = true;
        } else if let Some(rest) = text.strip_prefix(" klass: ") {
            let address = rest.split(' ').next()?;
            // An unloaded class may have had this address.
            self.ids.remove(address);
            thread.addresses.insert(thread.last_loaded, address);
        } else if let Some((_, rest)) = text.split_once(" Initializing '") {
            let address = rest
                .rmatch_indices("(0x")
                .find_map(|(at, _)| Some(rest[at + 1..].split_once(')')?.0))?;
            return Some(Event::Init {
                id: *self.ids.get(address)?,
            });
        } else if let Some((name, _)) = text.split_once(" source: ") {
            thread.last_loaded = name;
        }
        None
    }
}
