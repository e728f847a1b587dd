//! Comparing records, where a line counts only if the reference repeats it.

use std::collections::{BTreeMap, HashSet};
use std::ops::Range;
use std::time::{Duration, Instant};

use serde::Serialize;
use similar::{Algorithm, DiffTag, capture_diff_slices_deadline};

use super::record::{AT_EXIT, ENDING, IN_VAIN, Record, THREAD, UNLOADED, class_of};

/// The lines shown before and after a divergence, and the most shown of the divergence itself.
const CONTEXT: usize = 3;
const SHOWN_LINES: usize = 12;

/// After this, two long and unlike outputs are aligned roughly.
const ALIGNMENT_TIME: Duration = Duration::from_secs(2);

/// Why a line cannot be compared.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, strum::Display)]
#[serde(rename_all = "kebab-case")]
pub enum Excuse {
    #[strum(to_string = "the JVM does not repeat it (a clock, a hash or a race)")]
    NotRepeated,
    #[strum(to_string = "a verifier that fails may stop at any bad method")]
    FailedVerification,
    #[strum(to_string = "a collection happened to unload the class before exit")]
    UnloadedEarly,
    #[strum(to_string = "a static field holds the name or the vendor of the virtual machine")]
    NamesTheMachine,
    #[strum(to_string = "both runs were stopped at the time limit")]
    CutOff,
}

/// A place where the records part, with the lines around it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Divergence {
    pub section: String,
    pub class: Option<String>,
    pub subject: Vec<String>,
    pub reference: Vec<String>,
}

impl Divergence {
    /// Whether it is in the exit status, or in whether the program ends at all.
    pub fn is_in_ending(&self) -> bool {
        self.section == ENDING
    }
}

/// How two engines' records compare, in lines.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize)]
pub struct Comparison {
    pub agree: usize,
    pub differ: usize,
    pub incomparable: BTreeMap<Excuse, usize>,
    /// In the order of the record, so causes come before their effects.
    pub divergences: Vec<Divergence>,
}

impl Comparison {
    /// Compares the runs of two engines. There is at least one of each.
    ///
    /// One of `references` is what counts, less what the others show to vary: the first, unless only another agrees.
    /// Of `subjects`, which differ in their threads' schedules, the nearest counts.
    pub fn of(subjects: &[Record], references: &[Record]) -> Self {
        let orders = (0..references.len())
            .map(|first| [&references[first..], &references[..first]].concat());
        let mut each = orders.flat_map(|order| {
            subjects
                .iter()
                .map(move |subject| Self::of_one(subject, &order))
        });
        let first = each.next().unwrap_or_default();
        if first.differ == 0 {
            first
        } else {
            each.find(|other| other.differ == 0).unwrap_or(first)
        }
    }

    fn of_one(subject: &Record, references: &[Record]) -> Self {
        let mut comparison = Self::default();
        let mut records: Vec<_> = std::iter::once(subject)
            .chain(references)
            .cloned()
            .collect();
        comparison.drop_arbitrary_loads(&mut records);
        comparison.drop_lost_states(&mut records);
        comparison.drop_names_of_the_machine(&mut records);
        comparison.drop_unequal_tails(&mut records);
        let [subject, reference, repeats @ ..] = &records[..] else {
            return comparison;
        };

        let mut seen = HashSet::new();
        let mut titles: Vec<_> = records
            .iter()
            .flat_map(|record| &record.sections)
            .map(|s| s.title.as_str())
            .collect();
        titles.retain(|&title| seen.insert(title));
        titles.sort_by_key(|title| !title.starts_with(THREAD));
        let mut variation = Variation {
            absent: all_lines(reference),
            ..Variation::default()
        };
        let present = all_lines(subject);
        variation.absent.retain(|line| !present.contains(line));
        variation.required = variation.absent.clone();
        for lines in repeats.iter().map(all_lines) {
            variation.required.retain(|line| lines.contains(line));
        }
        for (repeat, &title) in repeats
            .iter()
            .flat_map(|repeat| titles.iter().map(move |title| (repeat, title)))
        {
            variation.add(title, reference.lines(title), repeat.lines(title));
        }
        for title in titles {
            comparison.add_section(
                title,
                subject.lines(title),
                reference.lines(title),
                &variation,
            );
        }
        comparison
    }

    fn excuse(&mut self, excuse: Excuse, lines: usize) {
        if lines > 0 {
            *self.incomparable.entry(excuse).or_default() += lines;
        }
    }

    /// Removes lines from every record, and counts them where there are most.
    fn drop_lines(
        &mut self,
        records: &mut [Record],
        excuse: Excuse,
        is_dropped: impl Fn(&str, &str) -> bool,
    ) {
        let dropped = records.iter_mut().map(|record| {
            let each = record.sections.iter_mut().map(|section| {
                section
                    .lines
                    .extract_if(.., |line| is_dropped(&section.title, line))
                    .count()
            });
            each.sum()
        });
        let most = dropped.max().unwrap_or(0);
        self.excuse(excuse, most);
    }

    /// A class that one verifier loaded before it failed, another may load later or never.
    fn drop_arbitrary_loads(&mut self, records: &mut [Record]) {
        let loaded_in_vain = |record: &Record| -> HashSet<String> {
            let lines = record.events().filter(|line| line.ends_with(IN_VAIN));
            lines
                .filter_map(|line| class_of(THREAD, line))
                .map(str::to_owned)
                .collect()
        };
        let sets: Vec<_> = records.iter().map(loaded_in_vain).collect();
        // Where only one engine's verifier fails, the error still differs.
        let is_arbitrary = |class: &str| {
            (1..sets.len()).contains(&sets.iter().filter(|set| set.contains(class)).count())
        };
        self.drop_lines(records, Excuse::FailedVerification, |title, line| {
            let tells_of_loading =
                line.starts_with("load ") || line.ends_with(" is loaded") || title == UNLOADED;
            tells_of_loading && class_of(title, line).is_some_and(is_arbitrary)
        });
    }

    /// The statics of a class go with it.
    fn drop_lost_states(&mut self, records: &mut [Record]) {
        let mut lost = HashSet::new();
        for record in records.iter() {
            let known: HashSet<_> = record
                .lines(AT_EXIT)
                .iter()
                .filter_map(|line| class_of(AT_EXIT, line))
                .collect();
            lost.extend(
                record
                    .lines(UNLOADED)
                    .iter()
                    .filter(|class| !known.contains(class.as_str()))
                    .cloned(),
            );
        }
        self.drop_lines(records, Excuse::UnloadedEarly, |title, line| {
            title == AT_EXIT && class_of(title, line).is_some_and(|class| lost.contains(class))
        });
    }

    /// Servers keep a banner made from `java.vm.name` or `java.vm.vendor`. The rest of it must still be the same.
    fn drop_names_of_the_machine(&mut self, records: &mut [Record]) {
        const OUR_NAME: &str = env!("CARGO_PKG_NAME");
        let [subject, reference, ..] = &*records else {
            return;
        };
        let (ours, theirs) = (subject.lines(AT_EXIT), reference.lines(AT_EXIT));
        let pairs = ours.iter().filter_map(|line| {
            let (before, _) = line
                .split_once(OUR_NAME)
                .filter(|(before, _)| before.contains(" = \""))?;
            let (_, after) = line.rsplit_once(OUR_NAME)?;
            let other = theirs.iter().find(|other| {
                other
                    .strip_prefix(before)
                    .is_some_and(|rest| rest.ends_with(after))
            })?;
            Some([line, other])
        });
        let unlike = pairs.filter(|[line, other]| line != other);
        let banners: HashSet<_> = unlike.flatten().cloned().collect();
        self.drop_lines(records, Excuse::NamesTheMachine, |title, line| {
            title == AT_EXIT && banners.contains(line)
        });
    }

    /// Engines that were all stopped may have come unequally far.
    fn drop_unequal_tails(&mut self, records: &mut [Record]) {
        if !records.iter().all(|record| record.is_cut_off) {
            return;
        }
        let whole = records.to_vec();
        let mut dropped = 0;
        for section in records.iter_mut().flat_map(|record| &mut record.sections) {
            let lengths = whole
                .iter()
                .map(|record| record.lines(&section.title).len());
            let (shortest, longest) = (
                lengths.clone().min().unwrap_or(0),
                lengths.max().unwrap_or(0),
            );
            dropped = dropped.max(longest - shortest);
            // The last line may be unfinished.
            section.lines.truncate(if shortest < longest {
                shortest.saturating_sub(2)
            } else {
                shortest
            });
        }
        self.excuse(Excuse::CutOff, dropped + 1);
    }

    fn add_section(
        &mut self,
        title: &str,
        subject: &[String],
        reference: &[String],
        variation: &Variation<'_>,
    ) {
        let changes = changes(reference, subject);
        self.agree +=
            reference.len() - changes.iter().map(|change| change.old.len()).sum::<usize>();
        let removed: HashSet<_> = changes
            .iter()
            .flat_map(|change| &reference[change.old.clone()])
            .collect();
        let added: HashSet<_> = changes
            .iter()
            .flat_map(|change| &subject[change.new.clone()])
            .collect();
        // Some lines of a shuffle keep their places by chance. They are next to lines that did not.
        let shuffled: HashSet<_> = (0..reference.len())
            .filter(|&at| added.contains(&reference[at]) && removed.contains(&reference[at]))
            .filter(|&at| variation.touches(title, at..at + 1))
            .map(|at| &reference[at])
            .collect();
        let varies =
            |line: &String| variation.lines.contains(line.as_str()) || shuffled.contains(line);
        for Change { old, new } in changes {
            let (theirs, ours) = (&reference[old.clone()], &subject[new.clone()]);
            let size = theirs.len().max(ours.len());
            let has_room = variation.has_room(title, &old, ours.len());
            let absent: Vec<_> = theirs
                .iter()
                .filter(|line| variation.absent.contains(line.as_str()))
                .collect();
            let unreplaced = if variation.elastic.contains(title) {
                None
            } else {
                absent.get(ours.len()).copied()
            };
            let missing = theirs
                .iter()
                .find(|line| !varies(line) || variation.required.contains(line.as_str()));
            let missing = missing.or(unreplaced);
            let Some(culprit) =
                missing.or_else(|| ours.iter().find(|line| !has_room && !varies(line)))
            else {
                self.excuse(Excuse::NotRepeated, size);
                continue;
            };
            self.differ += size;
            self.divergences.push(Divergence {
                section: title.to_owned(),
                class: class_of(title, culprit).map(str::to_owned),
                subject: in_context(subject, new),
                reference: in_context(reference, old),
            });
        }
    }
}

/// How the reference's own runs differ from its first.
#[derive(Default)]
struct Variation<'a> {
    /// Each line that some run lacks, or has elsewhere.
    lines: HashSet<&'a str>,
    /// By section, the places between lines of the first run at which another run differs.
    places: HashSet<(&'a str, usize)>,
    /// The sections whose length varies.
    elastic: HashSet<&'a str>,
    /// The lines of the first run that the subject has nowhere, and those of them that every run has somewhere.
    absent: HashSet<&'a str>,
    required: HashSet<&'a str>,
}

impl<'a> Variation<'a> {
    fn add(&mut self, title: &'a str, first: &'a [String], other: &'a [String]) {
        for Change { old, new } in changes(first, other) {
            self.places
                .extend((old.start..=old.end).map(|at| (title, at)));
            self.lines
                .extend(first[old].iter().chain(&other[new]).map(String::as_str));
        }
        if first.len() != other.len() {
            self.elastic.insert(title);
        }
    }

    fn touches(&self, title: &str, lines: Range<usize>) -> bool {
        (lines.start..=lines.end).any(|at| self.places.contains(&(title, at)))
    }

    /// Whether any `count` lines may stand in place of these.
    fn has_room(&self, title: &str, lines: &Range<usize>, count: usize) -> bool {
        self.touches(title, lines.clone()) && (count <= lines.len() || self.elastic.contains(title))
    }
}

fn all_lines(record: &Record) -> HashSet<&str> {
    record
        .sections
        .iter()
        .flat_map(|section| &section.lines)
        .map(String::as_str)
        .collect()
}

struct Change {
    old: Range<usize>,
    new: Range<usize>,
}

fn changes(old: &[String], new: &[String]) -> Vec<Change> {
    let operations = capture_diff_slices_deadline(
        Algorithm::Myers,
        old,
        new,
        Some(Instant::now() + ALIGNMENT_TIME),
    );
    let (mut changes, mut old_at, mut new_at) = (Vec::<Change>::new(), 0, 0);
    for operation in operations {
        let (old, new) = (
            old_at..old_at + operation.old_range().len(),
            new_at..new_at + operation.new_range().len(),
        );
        (old_at, new_at) = (old.end, new.end);
        if operation.tag() != DiffTag::Equal {
            changes.push(Change { old, new });
        }
    }
    changes
}

fn in_context(lines: &[String], changed: Range<usize>) -> Vec<String> {
    let end = (changed.end + CONTEXT)
        .min(changed.start + SHOWN_LINES)
        .min(lines.len());
    lines[changed.start.saturating_sub(CONTEXT)..end].to_vec()
}
