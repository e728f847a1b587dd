//! `classproof fuzz`.

use std::io::{self, Write};
use std::path::PathBuf;
use std::process::{self, ExitCode};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use indicatif::{ProgressBar, ProgressStyle};
use strum::VariantArray;

use super::diff::{Format, Limits, exit_status, versus};
use super::options::Global;
use super::{CommandError, INTERRUPTED};
use crate::diff::campaign::{Campaign, Deck, Event, Mix, Seeds, Shard, Store, Summary};
use crate::diff::{Contest, Own};
use crate::generate::Family;
use crate::jdk::{Jdk, Launch};
use crate::report::comparison::{progress_line, write_finding, write_summary};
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
    #[arg(long, value_name = "N")]
    cases: Option<u64>,
    /// Stop after this long, such as 90, 45s, 10m or 2h
    #[arg(long, value_name = "DURATION", value_parser = super::diff::duration)]
    time: Option<Duration>,
    /// Where to save findings
    #[arg(long, value_name = "DIR", default_value = "classproof-findings")]
    out: PathBuf,
    /// Use only these families' generators and mutators [default: all]
    #[arg(long, value_name = "NAME", value_delimiter = ',')]
    family: Vec<Family>,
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

pub fn execute(global: &Global, args: Args) -> Result<ExitCode, CommandError> {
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
        let mut findings = summary.findings.iter().filter(|_| is_text);
        findings.try_for_each(|finding| write_finding(out, &summary.engines, finding))?;
        summary
    };
    if is_text {
        write_summary(out, &summary)?;
    } else {
        writeln!(out, "{}", serde_json::to_string_pretty(&summary)?)?;
    }
    if summary.interrupted && summary.tally.differ == 0 {
        Ok(INTERRUPTED.into())
    } else {
        exit_status(&summary.tally)
    }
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
        cases: args.cases.or(args.time.is_none().then_some(DEFAULT_CASES)),
        time: args.time,
        shard: args.shard.unwrap_or(Shard::WHOLE),
        jobs: args.limits.jobs(),
        // Generated programs are valid, and break no rule of loading.
        counts_rules: versus.is_none() && args.family != [Family::Program],
        interrupt: &INTERRUPT,
    };
    ctrlc::set_handler(|| {
        if INTERRUPT.swap(true, Ordering::Relaxed) {
            process::exit(INTERRUPTED.into());
        }
    })?;
    if args.seed.is_none() {
        writeln!(io::stderr(), "classproof: playing --seed {}", deck.seed())?;
    }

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
    let is_chosen = |family: &Family| args.family.is_empty() || args.family.contains(family);
    let families: Vec<_> = Family::VARIANTS.iter().copied().filter(is_chosen).collect();
    // Small enough for any reader of JSON.
    let seed = args.seed.unwrap_or_else(|| fastrand::u32(..).into());
    let mix = Mix {
        families,
        mutator: args.mutator.clone(),
        seeds,
        only_seeds: args.only_seeds,
    };
    Ok(Deck::new(seed, jdk.dialect(), mix, own)?)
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
