//! Holding what one engine did against what another did.

use std::collections::BTreeSet;

use foldhash::HashSet;
use serde::{Deserialize, Serialize};

use crate::fault::{FormatFault, VerifyFault};
use crate::names::Name;
use crate::oracle::{Extent, Loss, Observation, Request, Thrown, Transcript};

/// The rules for which the JVM words its message by whatever follows the class file or the code in its memory.
const OVERREADS: [&str; 2] = [
    FormatFault::RULE_WITH_ARBITRARY_MESSAGE,
    VerifyFault::RULE_WITH_ARBITRARY_MESSAGE,
];

/// The gravest respect in which two engines differ at a step; the gravest sorts first.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
#[strum(serialize_all = "kebab-case")]
pub enum Aspect {
    /// Our loader panicked, or just one of two JVMs died or hung.
    Crash,
    /// One accepts what the other rejects.
    Verdict,
    Phase,
    Error,
    /// What a program returned.
    Result,
    /// The classes that the loaders were asked for.
    Loads,
    /// The first line of the message.
    Message,
}

/// Why a step has no right answer to compare with.
#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize, strum::Display,
)]
#[serde(rename_all = "kebab-case")]
pub enum Reason {
    #[strum(to_string = "the JVM died")]
    JvmDied,
    #[strum(to_string = "the JVM hung")]
    JvmHung,
    #[strum(to_string = "the JVM ran out of stack")]
    JvmStack,
    #[strum(to_string = "the JVM ran out of memory")]
    JvmMemory,
    #[strum(to_string = "the JVM read past the end of the file or the code")]
    JvmOverread,
    #[strum(to_string = "the JVM cannot be asked for a member of a class that does not link")]
    TargetUnlinked,
    #[strum(to_string = "only a call would show which method the JVM selects")]
    HiddenSelection,
    #[strum(to_string = "the JVM is not shown the seals and signers of a nested jar")]
    NestedJar,
    #[strum(to_string = "a method is past our limit on the work of verifying")]
    OurLimit,
    #[strum(to_string = "a fresh JVM answered otherwise")]
    Unrepeatable,
    #[strum(to_string = "it depends on the order in which a JVM verifies methods")]
    MethodOrder,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Verdict {
    Differ(Aspect),
    Incomparable(Reason),
    Agree,
}

/// What one engine did at a step, as far as it bears on the verdict.
#[derive(Clone, Debug, Default)]
pub struct Conduct {
    /// Of several that the engine allows, the one nearest to the other engine's comes first.
    pub thrown: Vec<Thrown>,
    pub returned: Option<String>,
    pub loss: Option<Loss>,
    /// Its requests that the other engine should have made too, and did not.
    pub extra_requests: BTreeSet<Request>,
    /// All its requests, if the other engine made the same ones in another order where the order is fixed.
    pub misordered_requests: Vec<Request>,
    pub may_pass: bool,
}

/// One step on both engines.
#[derive(Clone, Debug)]
pub struct StepComparison {
    pub verdict: Verdict,
    /// The engine on trial: ours, or the JVM that stands in its place.
    pub subject: Conduct,
    pub reference: Conduct,
}

/// The steps of a case on both engines, up to the one at which either was lost.
#[derive(Clone, Debug)]
pub struct Comparison {
    pub steps: Vec<StepComparison>,
}

impl Comparison {
    pub fn new(subject: Transcript, reference: Transcript) -> Self {
        let (mut subject, mut reference) = (Reading::new(subject), Reading::new(reference));
        let mut steps = Vec::new();
        // Whether both are sure to have loaded the same classes so far.
        let mut is_in_step = true;
        let mut is_order_fixed = true;
        // Whether the order of a class's methods has left them with different classes loaded.
        let mut has_drifted = false;
        while let (Some(ours), Some(theirs)) = (subject.advance(), reference.advance()) {
            is_order_fixed &= ours
                .as_ref()
                .is_ok_and(|ours| ours.extent == Extent::Ordered);
            let mut conducts = [
                conduct(&ours, &theirs, |request| {
                    reference.has_made(request, is_order_fixed)
                }),
                conduct(&theirs, &ours, |request| {
                    subject.has_made(request, is_order_fixed)
                }),
            ];
            if let (Ok(ours), Ok(theirs)) = (&ours, &theirs) {
                let orders = [ours, theirs].map(first_requests);
                let has_extras = conducts
                    .iter()
                    .any(|conduct| !conduct.extra_requests.is_empty());
                if is_in_step
                    && ours.extent == Extent::Ordered
                    && !has_extras
                    && orders[0] != orders[1]
                {
                    [
                        conducts[0].misordered_requests,
                        conducts[1].misordered_requests,
                    ] = orders;
                }
                is_in_step &= ours.extent <= Extent::Exact;
            }
            let [ours, theirs] = conducts;
            let mut step = StepComparison::new(ours, theirs);
            if has_drifted && step.is_duplicate_on_one_side() {
                step.verdict = Verdict::Incomparable(Reason::MethodOrder);
            }
            has_drifted |= !is_in_step
                && step.verdict == Verdict::Agree
                && subject.requested != reference.requested;
            is_in_step &= step.verdict == Verdict::Agree;
            steps.push(step);
        }
        Self { steps }
    }

    /// The first step that differs, else the first that is incomparable. Later steps may only be its consequences.
    pub fn decisive_step(&self) -> Option<(usize, &StepComparison)> {
        let steps = || self.steps.iter().enumerate();
        steps()
            .find(|(_, step)| matches!(step.verdict, Verdict::Differ(_)))
            .or_else(|| steps().find(|(_, step)| step.verdict != Verdict::Agree))
    }

    pub fn verdict(&self) -> Verdict {
        self.decisive_step()
            .map_or(Verdict::Agree, |(_, step)| step.verdict)
    }

    /// The rules that our loader found broken, with the JVM agreeing.
    pub fn confirmed_rules(&self) -> impl Iterator<Item = &'static str> {
        let agreed = self
            .steps
            .iter()
            .filter(|step| step.verdict == Verdict::Agree);
        agreed.filter_map(|step| step.subject.thrown.first()?.rule)
    }
}

/// A transcript that is being read.
struct Reading {
    steps: std::vec::IntoIter<Observation>,
    loss: Option<Loss>,
    /// A loader is asked only once for a class that it finds, so a request may have been made in an earlier step.
    requested: HashSet<Request>,
    /// The names in `requested`.
    classes: HashSet<Name>,
}

impl Reading {
    fn new(transcript: Transcript) -> Self {
        Self {
            steps: transcript.steps.into_iter(),
            loss: transcript.loss,
            requested: HashSet::default(),
            classes: HashSet::default(),
        }
    }

    fn advance(&mut self) -> Option<Result<Observation, Loss>> {
        let Some(observation) = self.steps.next() else {
            return self.loss.take().map(Err);
        };
        self.requested.extend(observation.requests.iter().cloned());
        self.classes.extend(
            observation
                .requests
                .iter()
                .map(|request| request.class.clone()),
        );
        Some(Ok(observation))
    }

    /// A parent is not asked for a class that it has already defined for its child. So where the order of methods is
    /// free, a request to one loader may make one to another needless.
    fn has_made(&self, request: &Request, is_order_fixed: bool) -> bool {
        self.requested.contains(request) || !is_order_fixed && self.classes.contains(&request.class)
    }
}

fn conduct(
    own: &Result<Observation, Loss>,
    rival: &Result<Observation, Loss>,
    rival_has_made: impl Fn(&Request) -> bool,
) -> Conduct {
    let own = match own {
        Ok(own) => own,
        Err(loss) => {
            return Conduct {
                loss: Some(loss.clone()),
                ..Conduct::default()
            };
        }
    };
    let is_binding = match (own.extent, rival.as_ref().map(|rival| rival.extent)) {
        (_, Err(_)) | (Extent::Union, _) | (Extent::Sample, Ok(Extent::Sample)) => false,
        (Extent::Ordered | Extent::Exact | Extent::Sample, Ok(_)) => true,
    };
    let extra = own
        .requests
        .iter()
        .filter(|request| is_binding && !rival_has_made(request));
    let (thrown, returned) = (own.thrown.clone(), own.returned.clone());
    Conduct {
        thrown,
        returned,
        extra_requests: extra.cloned().collect(),
        may_pass: own.may_pass,
        ..Conduct::default()
    }
}

/// Asking again for a class that could not be loaded is no change of order.
fn first_requests(observation: &Observation) -> Vec<Request> {
    let mut seen = HashSet::default();
    observation
        .requests
        .iter()
        .filter(|&request| seen.insert(request))
        .cloned()
        .collect()
}

impl StepComparison {
    pub(super) fn new(mut subject: Conduct, reference: Conduct) -> Self {
        if let Some(theirs) = reference.thrown.first() {
            // No difference sorts as the least grave.
            subject
                .thrown
                .sort_by_cached_key(|ours| difference(ours, theirs).map(std::cmp::Reverse));
        }
        Self {
            verdict: verdict(&subject, &reference),
            subject,
            reference,
        }
    }

    /// Whether one engine defined a class that the other had loaded already.
    fn is_duplicate_on_one_side(&self) -> bool {
        let is_duplicate = |conduct: &Conduct| {
            conduct
                .thrown
                .first()
                .is_some_and(|it| it.message.contains(" duplicate "))
        };
        self.verdict == Verdict::Differ(Aspect::Verdict)
            && is_duplicate(&self.subject) != is_duplicate(&self.reference)
    }

    /// Whether the reference engine threw nothing and survived.
    pub fn is_accepted(&self) -> bool {
        self.reference.thrown.is_empty() && self.reference.loss.is_none()
    }
}

fn verdict(subject: &Conduct, reference: &Conduct) -> Verdict {
    match (&subject.loss, &reference.loss) {
        (Some(Loss::Panicked(_)), _) | (Some(_), None) => return Verdict::Differ(Aspect::Crash),
        (_, Some(Loss::Hung(_))) => return Verdict::Incomparable(Reason::JvmHung),
        (_, Some(_)) => return Verdict::Incomparable(Reason::JvmDied),
        (None, None) => {}
    }
    let thrown = match (subject.thrown.first(), reference.thrown.first()) {
        (None, None) if result(subject) == result(reference) => None,
        (None, None) => Some(Aspect::Result),
        (Some(ours), Some(theirs)) => difference(ours, theirs),
        _ => Some(Aspect::Verdict),
    };
    let loads_alike = |conduct: &Conduct| {
        conduct.extra_requests.is_empty() && conduct.misordered_requests.is_empty()
    };
    let loads = if loads_alike(subject) && loads_alike(reference) {
        None
    } else {
        Some(Aspect::Loads)
    };
    let Some(aspect) = thrown.into_iter().chain(loads).min() else {
        return Verdict::Agree;
    };
    if subject.may_pass && reference.thrown.is_empty() {
        return Verdict::Incomparable(Reason::MethodOrder);
    }
    if aspect == Aspect::Result && part_at_verify_errors(subject, reference) {
        return Verdict::Incomparable(Reason::MethodOrder);
    }
    let rule = subject.thrown.first().and_then(|thrown| thrown.rule);
    if aspect == Aspect::Message && rule.is_some_and(|rule| OVERREADS.contains(&rule)) {
        return Verdict::Incomparable(Reason::JvmOverread);
    }
    let exhausted = [subject, reference]
        .into_iter()
        .find_map(|conduct| exhaustion(conduct.thrown.first()?));
    exhausted.map_or(Verdict::Differ(aspect), Verdict::Incomparable)
}

/// Whether two programs first differ in the wording of a VerifyError. Each may have met another bad method of one class.
fn part_at_verify_errors(subject: &Conduct, reference: &Conduct) -> bool {
    let mut lines = result(subject).into_iter().zip(result(reference));
    let first_difference = lines.find(|(ours, theirs)| ours != theirs);
    first_difference.is_some_and(|lines| {
        <[String; 2]>::from(lines)
            .iter()
            .all(|line| line.contains("VerifyError: "))
    })
}

/// The lines that a program returned, which may quote messages.
pub(super) fn result(conduct: &Conduct) -> Vec<String> {
    conduct
        .returned
        .iter()
        .flat_map(|text| text.split('\n'))
        .map(|line| without_addresses(&headline(line)))
        .collect()
}

/// Whether an engine met a limit of its own, which says nothing about the class.
fn exhaustion(thrown: &Thrown) -> Option<Reason> {
    match (thrown.rule, thrown.error.as_str()) {
        (None, "java.lang.StackOverflowError") => Some(Reason::JvmStack),
        (None, "java.lang.OutOfMemoryError") => Some(Reason::JvmMemory),
        (Some(_), "java.lang.OutOfMemoryError") => Some(Reason::OurLimit),
        _ => None,
    }
}

fn difference(ours: &Thrown, theirs: &Thrown) -> Option<Aspect> {
    if ours.phase != theirs.phase {
        Some(Aspect::Phase)
    } else if ours.error != theirs.error {
        Some(Aspect::Error)
    } else if !read_alike(&ours.message, &theirs.message)
        || differing_details(ours, theirs).is_some()
    {
        Some(Aspect::Message)
    } else {
        None
    }
}

/// The lengths in bytes at which a JVM cuts some messages.
const CUTS: [usize; 2] = [255, 1023];

/// Where a message with an identity hash is cut, the hash's length decides how much of the rest is left.
fn read_alike(one: &str, other: &str) -> bool {
    let is_start_of = |cut: &str, whole: &str| {
        CUTS.contains(&cut.len())
            && (cut.contains(" @") || cut.ends_with("' "))
            && headline(whole).starts_with(headline(cut).trim_end_matches([' ', '@']))
    };
    headline(one) == headline(other) || is_start_of(one, other) || is_start_of(other, one)
}

/// The first lines at which the details of two VerifyErrors part. Only our own loader, which names its rule, is held to
/// them: they are HotSpot's alone, and their layout changes between releases.
pub(super) fn differing_details<'a>(
    ours: &'a Thrown,
    theirs: &'a Thrown,
) -> Option<(&'a str, &'a str)> {
    if !ours.rule?.starts_with("verify/") {
        return None;
    }
    let [ours, theirs] =
        [ours, theirs].map(|thrown| thrown.message.split('\n').skip(1).chain(["(end)"]));
    ours.zip(theirs).find(|(ours, theirs)| ours != theirs)
}

/// What is compared of a message: its first line, without the identity hashes of loaders and unnamed modules.
pub fn headline(message: &str) -> String {
    let mut pieces = message.split('\n').next().unwrap_or_default().split(" @");
    let mut line = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let digits = piece.strip_prefix("0x").unwrap_or(piece);
        let rest = digits.trim_start_matches(|c| matches!(c, '0'..='9' | 'a'..='f'));
        if rest.len() < digits.len()
            && ["'", "Loader", "module"]
                .iter()
                .any(|owner| line.ends_with(owner))
        {
            line.push_str(rest);
        } else {
            line.extend([" @", piece]);
        }
    }
    line
}

/// Drops the address from the name of each hidden class, and the counter from that of each lambda.
pub(super) fn without_addresses(text: &str) -> String {
    let mut pieces = text.split("/0x");
    let mut plain = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let rest = piece.trim_start_matches(|c: char| c.is_ascii_hexdigit());
        if piece.len() - rest.len() < 8 {
            plain.extend(["/0x", piece]);
            continue;
        }
        let uncounted = plain
            .trim_end_matches(|c: char| c.is_ascii_digit())
            .strip_suffix("$$Lambda$");
        plain = uncounted.map_or_else(
            || format!("{plain}/hidden{rest}"),
            |host| format!("{host}$$Lambda{rest}"),
        );
    }
    plain
}
