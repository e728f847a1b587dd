//! What a campaign came to, in a form that shards can save and merge.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::str::FromStr;
use std::{fmt, fs};

use serde::{Deserialize, Serialize};
use walkdir::WalkDir;

use super::CampaignError;
use crate::diff::{Mismatch, Tally, Verdict};
use crate::fault::{FormatFault, LinkFault, VerifyFault};

const VERSION: u32 = 1;

/// Every `count`th case of a campaign.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
pub struct Shard {
    /// From 1 to `count`.
    pub index: u64,
    pub count: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, count: 1 };

    /// The number in the campaign of this shard's `position`th case.
    pub(crate) fn case(self, position: u64) -> u64 {
        position
            .saturating_mul(self.count)
            .saturating_add(self.index - 1)
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    /// Shard 0 is the last one, so that schedulers may count from 0 or from 1.
    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, count)| Some((index.parse().ok()?, count.parse().ok()?)));
        match numbers {
            Some((0, count @ 1..)) => Ok(Self {
                index: count,
                count,
            }),
            Some((index @ 1.., count)) if index <= count => Ok(Self { index, count }),
            _ => Err("expected I/N, such as 2/8, where I is at most N"),
        }
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, formatter: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(formatter, "{}/{}", self.index, self.count)
    }
}

/// All the cases that have one cause.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Finding {
    /// What each engine does, without the names and numbers of any one case.
    pub cause: String,
    pub cases: u64,
    /// The number of the first, from 0, and its generator and mutators.
    pub first_case: u64,
    pub origin: String,
    /// The first case's mismatch, after shrinking.
    pub example: Mismatch,
    /// Where that is saved, and the command that compares it again. A generator that panics leaves no case to save.
    pub folder: Option<PathBuf>,
    pub replay: Option<String>,
}

impl Finding {
    pub fn is_discrepancy(&self) -> bool {
        matches!(self.example.verdict, Verdict::Differ(_))
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub version: u32,
    pub seed: u64,
    /// The subject's name, then the reference's.
    pub engines: [String; 2],
    pub shards: Vec<Shard>,
    pub cases: u64,
    /// Of the slowest shard.
    pub seconds: f64,
    pub interrupted: bool,
    #[serde(flatten)]
    pub tally: Tally,
    /// For each of our loader's rules, how often it rejected a class with the JVM agreeing. Empty between two JVMs.
    pub rules: BTreeMap<String, u64>,
    /// The gravest first.
    pub findings: Vec<Finding>,
}

impl Summary {
    pub(super) fn new(seed: u64, engines: [String; 2], shard: Shard, counts_rules: bool) -> Self {
        let rules = if counts_rules {
            [FormatFault::RULES, LinkFault::RULES, VerifyFault::RULES].concat()
        } else {
            Vec::new()
        };
        Self {
            version: VERSION,
            seed,
            engines,
            shards: vec![shard],
            cases: 0,
            seconds: 0.0,
            interrupted: false,
            tally: Tally::default(),
            rules: rules.into_iter().map(|rule| (rule.to_owned(), 0)).collect(),
            findings: Vec::new(),
        }
    }

    pub fn unreached_rules(&self) -> impl Iterator<Item = &str> {
        self.rules
            .iter()
            .filter(|&(_, &hits)| hits == 0)
            .map(|(rule, _)| rule.as_str())
    }

    pub(super) fn sort_findings(&mut self) {
        self.findings
            .sort_by_key(|finding| (finding.example.verdict, finding.first_case));
    }

    /// The name under which a shard saves its summary.
    pub(super) fn file_name(&self) -> String {
        let shards: Vec<_> = self
            .shards
            .iter()
            .map(|shard| format!("-{}-of-{}", shard.index, shard.count))
            .collect();
        format!("summary-{}{}.json", self.seed, shards.concat())
    }

    /// Merges the summaries in these files, and those that shards have saved in these folders.
    pub fn merge_all(paths: &[PathBuf]) -> Result<Self, CampaignError> {
        let mut merged: Option<Self> = None;
        for entry in paths
            .iter()
            .flat_map(|path| WalkDir::new(path).max_depth(2).sort_by_file_name())
        {
            let entry = entry.map_err(|error| CampaignError::Merge(error.to_string()))?;
            let name = entry.file_name().to_string_lossy();
            let is_summary =
                entry.depth() == 0 || (name.starts_with("summary-") && name.ends_with(".json"));
            if is_summary && !entry.path().is_dir() {
                let refuse = |problem| {
                    CampaignError::Merge(format!("{}: {problem}", entry.path().display()))
                };
                let summary = Self::read(entry.path()).map_err(refuse)?;
                match &mut merged {
                    Some(merged) => merged.merge(summary).map_err(refuse)?,
                    None => merged = Some(summary),
                }
            }
        }
        merged.ok_or_else(|| CampaignError::Merge("no summary of a shard is there".to_owned()))
    }

    fn read(path: &Path) -> Result<Self, String> {
        #[derive(Deserialize)]
        struct Header {
            version: u32,
        }
        let text = fs::read_to_string(path).map_err(|error| error.to_string())?;
        let text = text.trim_start_matches('\u{FEFF}');
        match serde_json::from_str::<Header>(text)
            .map_err(|error| error.to_string())?
            .version
        {
            VERSION => serde_json::from_str(text).map_err(|error| error.to_string()),
            other => Err(format!(
                "it has version {other}, and this classproof reads version {VERSION}"
            )),
        }
    }

    fn merge(&mut self, other: Self) -> Result<(), String> {
        if (self.seed, &self.engines) != (other.seed, &other.engines) {
            return Err(format!(
                "it is from another campaign (seed {}, {})",
                other.seed,
                other.engines.join(" and ")
            ));
        }
        let overlaps = |shard: &&Shard| {
            self.shards
                .iter()
                .any(|own| own == *shard || own.count != shard.count)
        };
        if let Some(shard) = other.shards.iter().find(overlaps) {
            return Err(format!("its shard {shard} overlaps another"));
        }
        self.shards.extend(other.shards);
        self.shards.sort();
        self.cases += other.cases;
        self.seconds = self.seconds.max(other.seconds);
        self.interrupted |= other.interrupted;
        self.tally.merge(&other.tally);
        for (rule, hits) in other.rules {
            *self.rules.entry(rule).or_default() += hits;
        }
        for finding in other.findings {
            let same = |own: &&mut Finding| {
                (own.example.verdict, &own.cause) == (finding.example.verdict, &finding.cause)
            };
            match self.findings.iter_mut().find(same) {
                Some(own) if own.first_case < finding.first_case => own.cases += finding.cases,
                Some(own) => {
                    *own = Finding {
                        cases: own.cases + finding.cases,
                        ..finding
                    }
                }
                None => self.findings.push(finding),
            }
        }
        self.sort_findings();
        Ok(())
    }
}
