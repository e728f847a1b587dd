//! What discrepancies with one cause have in common.

use memchr::memmem;

use super::compare::{
    Aspect, Conduct, StepComparison, Verdict, differing_details, headline, result,
};
use crate::generate::Case;
use crate::oracle::Loss;

/// A discrepancy without the names and numbers of its case.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Cause {
    pub verdict: Verdict,
    subject: String,
    reference: String,
}

impl Cause {
    pub fn of(case: &Case, step: &StepComparison) -> Self {
        let describe = |conduct: &Conduct| match step.verdict {
            Verdict::Differ(Aspect::Loads) => loading(conduct),
            Verdict::Differ(Aspect::Crash) if conduct.loss.is_none() => "survives".to_owned(),
            Verdict::Differ(Aspect::Result) => divergence(case, conduct, step),
            _ => ending(case, conduct),
        };
        let (mut subject, mut reference) = (describe(&step.subject), describe(&step.reference));
        if let ([ours, ..], [theirs, ..]) = (&step.subject.thrown[..], &step.reference.thrown[..])
            && headline(&ours.message) == headline(&theirs.message)
            && let Some((ours, theirs)) = differing_details(ours, theirs)
        {
            let first_word =
                |line: &str| wording(case, line.split_whitespace().next().unwrap_or_default());
            subject += &format!(", then {}", first_word(ours));
            reference += &format!(", then {}", first_word(theirs));
        }
        Self {
            verdict: step.verdict,
            subject,
            reference,
        }
    }

    /// One line that is the same in every campaign.
    pub fn title(&self) -> String {
        format!("{} / {}", self.subject, self.reference)
    }
}

fn loading(conduct: &Conduct) -> String {
    let ending = if conduct.thrown.is_empty() {
        "accepts"
    } else {
        "rejects"
    };
    match conduct.extra_requests.first() {
        None if conduct.misordered_requests.is_empty() => ending.to_owned(),
        None => format!("{ending} and loads in its own order"),
        Some(request) if request.class.starts_with(b"java/") => {
            format!("{ending} and loads a JDK class")
        }
        Some(_) => format!("{ending} and loads more"),
    }
}

/// The first line at which the two results part.
fn divergence(case: &Case, conduct: &Conduct, step: &StepComparison) -> String {
    let (subject, reference) = (result(&step.subject), result(&step.reference));
    let shared = subject
        .iter()
        .zip(&reference)
        .take_while(|(one, other)| one == other)
        .count();
    let line = result(conduct).into_iter().nth(shared).unwrap_or_default();
    let error = line
        .split([' ', '.', ':'])
        .find(|word| word.ends_with("Error") || word.ends_with("Exception"));
    format!(
        "returns {}",
        error.map_or_else(|| wording(case, &line), str::to_owned)
    )
    .trim_end()
    .to_owned()
}

fn ending(case: &Case, conduct: &Conduct) -> String {
    match (&conduct.loss, conduct.thrown.first()) {
        (Some(Loss::Panicked(report)), _) => format!(
            "panics at {}",
            report.split(": ").next().unwrap_or_default()
        ),
        (Some(Loss::Died(_)), _) => "dies".to_owned(),
        (Some(Loss::Hung(_)), _) => "hangs".to_owned(),
        (None, None) => "accepts".to_owned(),
        (None, Some(thrown)) => {
            let error = thrown.error.rsplit('.').next().unwrap_or_default();
            let detail = thrown
                .rule
                .map_or_else(|| wording(case, &headline(&thrown.message)), str::to_owned);
            format!("{error} {detail}").trim_end().to_owned()
        }
    }
}

/// The first words of a message that are the JVM's own: not in quotes or brackets, and no text of the case.
fn wording(case: &Case, message: &str) -> String {
    let (mut depth, mut is_quoted) = (0_usize, false);
    let outside = message.chars().filter(|&c| {
        let was_outside = depth == 0 && !is_quoted;
        match c {
            '"' => is_quoted = !is_quoted,
            '(' if !is_quoted => depth += 1,
            ')' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
        was_outside && depth == 0 && !is_quoted
    });
    let outside: String = outside.collect();
    let words = outside
        .split(' ')
        .map(|word| word.trim_end_matches([':', ',', '.']));
    let own =
        words.filter(|word| word.len() > 1 && word.bytes().all(|byte| byte.is_ascii_alphabetic()));
    own.filter(|word| !is_name_in(case, word))
        .take(6)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Whether a class of the case has `word` as a whole `CONSTANT_Utf8`.
fn is_name_in(case: &Case, word: &str) -> bool {
    let constant = [
        &[1],
        &(word.len() as u16).to_be_bytes()[..],
        word.as_bytes(),
    ]
    .concat();
    case.classes().any(|class| {
        *class.name == *word.as_bytes() || memmem::find(&class.bytes, &constant).is_some()
    })
}
