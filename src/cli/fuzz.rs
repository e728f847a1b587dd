//! `classproof fuzz`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{self, ExitCode};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use clap::builder::{PossibleValue, PossibleValuesParser};
use indicatif::{ProgressBar, ProgressStyle};
use strum::VariantArray;

use super::diff::{Format, Limits, exit_status, versus};
use super::options::Global;
use super::{CommandError, INTERRUPTED};
use crate::diff::campaign::{Campaign, Deck, Event, Mix, Seeds, Shard, Store, Summary};
use crate::diff::trial::{self, Series, TrialFamily};
use crate::diff::{Contest, Own, Tally};
use crate::generate::Family;
use crate::jdk::{Jdk, Launch};
use crate::report::comparison::{progress_line, write_finding, write_series, write_summary};
use crate::source::{ClassPathBuilder, expand_class_path};

/// The size of a campaign that is given no bound.
const DEFAULT_CASES: u64 = 10_000;

static INTERRUPT: AtomicBool = AtomicBool::new(false);

/// Generate cases, compare them with the real JVM, and shrink and save those that differ
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  classproof fuzz --time 10m                        look for faults in our loader
  classproof fuzz --jdk /opt/jdk17 --versus /opt/jdk25
                                                    look for differences between two JVMs
  classproof fuzz --only-seeds 'lib/*'              mutate the classes of real jars
  parallel classproof fuzz --seed 7 --cases 1000000 --shard {}/8 --out run ::: 1 2 3 4 5 6 7 8
  classproof fuzz --merge run                       add those shards up

Exit status: 0 for no discrepancy, 1 for some, 2 if the job could not be done, 130 if interrupted with none.")]
pub struct Args {
    /// Jars, folders or class files whose classes are mutated too. They are loaded and linked, never run
    #[arg(value_name = "SEED-PATH")]
    paths: Vec<PathBuf>,
    /// The number from which every case follows [default: a random one]
    #[arg(long, value_name = "N")]
    seed: Option<u64>,
    /// Stop after this many cases, counting those of all shards [default: 10000, unless --time is given]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    cases: Option<u64>,
    /// Stop after this long, such as 90, 45s, 10m or 2h
    #[arg(long, value_name = "DURATION", value_parser = super::diff::duration)]
    time: Option<Duration>,
    /// Where to save findings
    #[arg(long, value_name = "DIR", default_value = "classproof-findings")]
    out: PathBuf,
    /// Use only these families' generators and mutators [default: format, hierarchy, code and program]
    #[arg(long, value_name = "NAME", value_delimiter = ',', value_parser = family_names())]
    family: Vec<String>,
    /// Use only the mutators with this in their name
    #[arg(long, value_name = "TEXT")]
    mutator: Option<String>,
    /// Generate nothing: every case is a mutant of a class in the SEED-PATHs
    #[arg(long, requires = "paths")]
    only_seeds: bool,
    /// Play every Nth case, from the Ith, and save a summary for --merge. Shard 0 is shard N
    #[arg(long, value_name = "I/N", requires = "seed")]
    shard: Option<Shard>,
    /// Play nothing: add up the shards in these --out folders or JSON summaries
    #[arg(long, value_name = "PATH", num_args = 1.., conflicts_with_all = ["paths", "seed", "cases", "time", "shard"])]
    merge: Vec<PathBuf>,
    /// Put this JDK's JVM in our place, and so compare two JVMs
    #[arg(long, value_name = "JDK")]
    versus: Option<PathBuf>,
    #[command(flatten)]
    limits: Limits,
    /// How to print the summary
    #[arg(long, value_enum, default_value_t)]
    format: Format,
}

impl Args {
    fn has_family(&self, name: &str) -> bool {
        self.family.iter().any(|given| given == name)
    }

    fn families(&self) -> Vec<Family> {
        let is_chosen = |family: &Family| self.family.is_empty() || self.has_family(family.into());
        Family::VARIANTS.iter().copied().filter(is_chosen).collect()
    }

    fn cases(&self) -> Option<u64> {
        match (self.cases, self.time) {
            (None, None) => Some(DEFAULT_CASES),
            (cases, _) => cases,
        }
    }

    /// The given seed, or a new one that is announced.
    fn seed(&self) -> io::Result<u64> {
        if let Some(seed) = self.seed {
            return Ok(seed);
        }
        // Small enough for any reader of JSON.
        let seed = fastrand::u32(..).into();
        writeln!(io::stderr(), "classproof: playing --seed {seed}")?;
        Ok(seed)
    }
}

fn family_names() -> PossibleValuesParser {
    let of_classes = Family::VARIANTS
        .iter()
        .map(|&family| (family.into(), family.about()));
    let of_trials = trial::FAMILIES
        .iter()
        .map(|family| (family.name, family.about));
    let all = of_classes.chain(of_trials);
    PossibleValuesParser::new(all.map(|(name, about)| PossibleValue::new(name).help(about)))
}

pub fn execute(global: &Global, args: Args) -> Result<ExitCode, CommandError> {
    if let Some(&family) = trial::FAMILIES.iter().find(|it| args.has_family(it.name)) {
        return play_series(global, &args, family);
    }
    let out = &mut anstream::stdout();
    let is_text = args.format == Format::Text;
    let summary = if args.merge.is_empty() {
        let contest = args
            .limits
            .contest(global, versus(args.versus.as_deref())?)?;
        let mut nowhere = io::sink();
        play(&contest, &args, if is_text { out } else { &mut nowhere })?
    } else {
        let summary = Summary::merge_all(&args.merge)?;
        if is_text {
            for finding in &summary.findings {
                write_finding(out, &summary.engines, finding)?;
            }
        }
        summary
    };
    if is_text {
        write_summary(out, &summary)?;
    } else {
        writeln!(out, "{}", serde_json::to_string_pretty(&summary)?)?;
    }
    ending(summary.interrupted, &summary.tally)
}

fn ending(is_interrupted: bool, tally: &Tally) -> Result<ExitCode, CommandError> {
    if is_interrupted && tally.differ == 0 {
        Ok(INTERRUPTED.into())
    } else if tally.total() == 0 {
        Err("no case was played".into())
    } else {
        exit_status(tally)
    }
}

/// The first interrupt ends the campaign in good order, and a second one at once.
fn stop_at_interrupt() -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(|| {
        if INTERRUPT.swap(true, Ordering::Relaxed) {
            process::exit(INTERRUPTED.into());
        }
    })
}

fn play_series(
    global: &Global,
    args: &Args,
    family: TrialFamily,
) -> Result<ExitCode, CommandError> {
    let is_alone = args.family.len() == 1
        && args.paths.is_empty()
        && args.merge.is_empty()
        && args.mutator.is_none()
        && args.versus.is_none();
    if !is_alone {
        let others = "another family, SEED-PATHs, --mutator, --versus or --merge";
        return Err(format!("the family {} does not go with {others}", family.name).into());
    }
    let series = Series {
        family,
        contest: &args.limits.contest(global, None)?,
        seed: args.seed()?,
        cases: args.cases(),
        time: args.time,
        shard: args.shard.unwrap_or(Shard::WHOLE),
        jobs: args.limits.jobs(),
        out: &args.out,
        interrupt: &INTERRUPT,
    };
    stop_at_interrupt()?;
    let bar = progress_bar(series.cases.map(|cases| cases / series.shard.count))?;
    let summary = series.run(|summary| bar.set_position(summary.cases));
    bar.finish_and_clear();
    let (summary, out) = (summary?, &mut anstream::stdout());
    match args.format {
        Format::Text => write_series(out, &summary)?,
        Format::Json => writeln!(out, "{}", serde_json::to_string_pretty(&summary)?)?,
    }
    let tally = Tally {
        agree: summary.agree,
        differ: summary.differ,
        incomparable: summary.incomparable,
        ..Tally::default()
    };
    ending(summary.interrupted, &tally)
}

/// Runs the campaign, and writes each finding as soon as it is saved.
fn play(contest: &Contest, args: &Args, out: &mut dyn Write) -> Result<Summary, CommandError> {
    let Contest { jdk, versus, .. } = contest;
    // Both JVMs must be able to load what is generated.
    let oldest = versus
        .iter()
        .chain([jdk])
        .min_by_key(|jdk| jdk.release())
        .unwrap_or(jdk);
    let deck = deck(oldest, args)?;
    let store = Store::new(&args.out, replay_command(contest))?;
    let pair = contest.pair()?;
    let campaign = Campaign {
        deck: &deck,
        pair: &pair,
        store: &store,
        cases: args.cases(),
        time: args.time,
        shard: args.shard.unwrap_or(Shard::WHOLE),
        jobs: args.limits.jobs(),
        // Generated programs are valid, and break no rule of loading.
        counts_rules: versus.is_none() && !args.families().iter().all(|family| family.is_run()),
        interrupt: &INTERRUPT,
    };
    stop_at_interrupt()?;
    let bar = progress_bar(campaign.cases.map(|cases| cases / campaign.shard.count))?;
    let (engines, mut written) = (pair.names(), Ok(()));
    let summary = campaign.run(|event| match event {
        Event::Progress(summary) => {
            bar.set_position(summary.cases);
            bar.set_message(progress_line(summary));
        }
        Event::Found(finding) => {
            if let Err(error) = bar.suspend(|| write_finding(out, &engines, finding)) {
                INTERRUPT.store(true, Ordering::Relaxed);
                written = Err(error);
            }
        }
    });
    bar.finish_and_clear();
    let summary = summary?;
    if args.shard.is_some() {
        store.save_summary(&summary)?;
    }
    written?;
    Ok(summary)
}

fn deck(jdk: &Jdk, args: &Args) -> Result<Deck, CommandError> {
    let mut class_path = ClassPathBuilder::new(jdk.dialect());
    for path in &args.paths {
        for path in if path.ends_with("*") {
            expand_class_path(path)?
        } else {
            vec![path.clone()]
        } {
            class_path.add_listed(&path)?;
        }
    }
    let own = Own::new(jdk, &Launch::default())?;
    let seeds = match args.paths[..] {
        [] => None,
        _ => Some(
            Seeds::new(class_path.build(), own.clone())
                .ok_or("there are no classes in the SEED-PATHs")?,
        ),
    };
    let mix = Mix {
        families: args.families(),
        mutator: args.mutator.clone(),
        seeds,
        only_seeds: args.only_seeds,
    };
    Ok(Deck::new(args.seed()?, jdk.dialect(), mix, own)?)
}

/// The command that compares a saved case with the same engines, without the case's path.
fn replay_command(
    Contest {
        jdk,
        versus,
        executable,
        ..
    }: &Contest,
) -> Vec<String> {
    let home = |jdk: &Jdk| jdk.home().to_string_lossy().into_owned();
    let program = executable.to_string_lossy().into_owned();
    let mut words = vec![program, "diff".to_owned(), "--jdk".to_owned(), home(jdk)];
    words.extend(
        versus
            .iter()
            .flat_map(|versus| ["--versus".to_owned(), home(versus)]),
    );
    words.push("case".to_owned());
    words
}

fn progress_bar(cases: Option<u64>) -> Result<ProgressBar, CommandError> {
    let (bar, template) = match cases {
        Some(cases) => (ProgressBar::new(cases), "{elapsed} {bar:24} {wide_msg}"),
        None => (ProgressBar::no_length(), "{elapsed} {spinner} {wide_msg}"),
    };
    bar.enable_steady_tick(Duration::from_millis(250));
    Ok(bar.with_style(ProgressStyle::with_template(template)?))
}
