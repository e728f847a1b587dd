//! Odd and damaged jars, read by classproof and by the JVM's own `JarFile` and `URLClassLoader`.

mod account;

use std::path::{Path, PathBuf};
use std::{fs, io};

use account::{Account, CLASS_PATH};
use arbitrary::Unstructured;

use super::{Played, Trial, TrialError, TrialFamily};
use crate::dialect::Dialect;
use crate::diff::Contest;
use crate::generate::archive::{CLASSES, LINKS, Layout};
use crate::names::printable;
use crate::oracle::{Oracle, Script, Setup};

pub const FAMILY: TrialFamily = TrialFamily {
    name: "archive",
    about: "Jars with odd or damaged zip structures, manifests and class paths",
    start,
};

struct Archives {
    oracle: Oracle,
    dialect: Dialect,
}

fn start(contest: &Contest) -> Result<Box<dyn Trial>, TrialError> {
    let mut setup = Setup::new(&contest.jdk)?;
    setup.patience = contest.patience;
    if !contest.jdk.dialect().checks_class_path_urls() {
        // The oracle turns the check on to keep users' jars from the network, but it changes how files are found too.
        setup
            .options
            .push("-Djdk.net.URLClassPath.disableClassPathURLCheck=true".into());
    }
    Ok(Box::new(Archives {
        oracle: Oracle::new(setup),
        dialect: contest.jdk.dialect(),
    }))
}

impl Trial for Archives {
    fn play(
        &mut self,
        choices: &mut Unstructured<'_>,
        folder: &Path,
    ) -> Result<Played, TrialError> {
        let folder = &fs::canonicalize(folder)?;
        let layout = Layout::generate(choices, folder)?;
        write(&layout, folder)?;
        let jars: Vec<PathBuf> = layout
            .jars
            .iter()
            .map(|(path, _)| folder.join(path))
            .collect();
        let paths: Vec<PathBuf> = layout
            .class_path
            .iter()
            .map(|path| folder.join(path))
            .collect();
        let ours = Account::of(&jars, &paths, &layout.badges, self.dialect);
        if ours.is_past_limit {
            return Ok(Played::Incomparable(
                "an entry declares a size past the limit",
            ));
        }

        // The launcher gives the application's loader canonical paths.
        let canonical: Vec<PathBuf> = paths
            .iter()
            .map(fs::canonicalize)
            .collect::<Result<_, _>>()?;
        let mut script = Script::default();
        script.describe_archives(&jars, &canonical, &layout.badges, &CLASSES);
        let mut transcript = self.oracle.follow(&[script])?.remove(0);
        Ok(
            match (
                transcript.steps.pop().and_then(|step| step.returned),
                transcript.loss,
            ) {
                (Some(theirs), _) => compare(&ours, &theirs, &layout),
                (None, loss) => Played::Differ {
                    cause: "the JVM gives no answer".to_owned(),
                    details: loss
                        .map(|loss| format!("the JVM {loss}"))
                        .unwrap_or_default(),
                },
            },
        )
    }
}

fn write(layout: &Layout, folder: &Path) -> io::Result<()> {
    let jars = layout.jars.iter().map(|(path, bytes)| (*path, bytes));
    for (path, bytes) in jars.chain(
        layout
            .loose_files
            .iter()
            .map(|(path, bytes)| (path.as_str(), bytes)),
    ) {
        let file = folder.join(path);
        fs::create_dir_all(file.parent().unwrap_or(folder))?;
        fs::write(file, bytes)?;
    }
    LINKS
        .iter()
        .try_for_each(|(link, target)| std::os::unix::fs::symlink(target, folder.join(link)))
}

fn compare(ours: &Account, theirs: &str, layout: &Layout) -> Played {
    let their_facts = theirs.split('\n').filter_map(|line| line.split_once(" = "));
    let mut their_facts = their_facts.chain(std::iter::repeat(("", "says nothing")));
    for (subject, our_fact) in &ours.facts {
        let (their_subject, their_fact) = their_facts.next().unwrap_or_default();
        // The JVM passes over some of the jars that it refuses in silence, and throws for others.
        let is_same_refusal = subject == CLASS_PATH && their_fact == "throws" && ours.refuses_a_jar;
        if (subject.as_str(), our_fact.as_str()) != (their_subject, their_fact) && !is_same_refusal
        {
            let kind = subject.split(' ').next().unwrap_or_default();
            let both_load = our_fact.starts_with("loads") && their_fact.starts_with("loads");
            if ours.has_twin_stand_ins && both_load {
                return Played::Incomparable(
                    "which of two folders with a class's name stands in for it is not modelled",
                );
            }
            return Played::Differ {
                cause: format!(
                    "{kind}: for classproof it {}, for the JVM it {}",
                    gist(our_fact),
                    gist(their_fact)
                ),
                details: format!(
                    "class path: {}\n{}\nclassproof: {}\nJVM: {}",
                    layout.class_path.join(", "),
                    printable(subject),
                    printable(our_fact),
                    printable(their_fact)
                ),
            };
        }
    }
    let is_failure = |fact: &str| matches!(fact, "is unreadable" | "is malformed");
    Played::Agree(if ours.refuses_a_jar {
        "a jar is refused"
    } else if ours.facts.iter().any(|(_, fact)| is_failure(fact)) {
        "a class or a manifest cannot be read"
    } else {
        "all is read"
    })
}

/// A fact without its names and numbers.
fn gist(fact: &str) -> &str {
    let end = [" from ", " with ", " {"]
        .iter()
        .filter_map(|word| fact.find(word))
        .min();
    &fact[..end.unwrap_or(fact.len())]
}
