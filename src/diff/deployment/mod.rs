//! Proving `check`: a JVM loads and links each class of a deployment and resolves its references, running nothing.

mod clashes;
mod questions;
mod stage;

use std::sync::Arc;

use clashes::Clashes;
use questions::{Question, Topic};
use stage::{Stage, Witness};

use super::own::alternatives;
use super::{
    Aspect, Conduct, Contest, Mismatch, Reason, Report, SetupError, Side, StepComparison, Verdict,
    lanes,
};
use crate::check::{self, Checker, Deployment, Summary, Unit};
use crate::classfile::ClassFile;
use crate::fault::{ErrorClass, Phase};
use crate::link;
use crate::names::mutf8;
use crate::oracle::{Observation, OracleError, Resolution, Script, Thrown, Transcript};
use crate::static_host::{Class, StaticHost};

/// How many classes go to a JVM at once.
const BATCH: usize = 256;

/// Each JVM loads much of the deployment, so another is started only for this many more classes.
const CLASSES_PER_JVM: usize = 5000;

/// Compares every class and reference of a deployment. `progress` is told how many classes are done, and of how many.
pub fn compare_deployment(
    contest: &Contest,
    checker: &Checker,
    jobs: usize,
    progress: impl Fn(usize, usize),
) -> Result<Report, SetupError> {
    let deployment = checker.open()?;
    let clashes = match contest.versus {
        None => Clashes::among(checker.clone().list_notes(true).run()?.findings),
        Some(_) => Clashes::default(),
    };
    let reference = Stage::new(contest, &contest.jdk, &deployment.topology)?;
    let versus = contest
        .versus
        .as_ref()
        .map(|jdk| Stage::new(contest, jdk, &deployment.topology))
        .transpose()?;
    let units = deployment.units();
    // The parties to a clash must meet in one JVM.
    let jobs = if clashes.is_empty() {
        jobs.min(units.len().div_ceil(CLASSES_PER_JVM))
    } else {
        1
    };
    let batches = interleave(&units, jobs);

    let hearing = Hearing {
        deployment: &deployment,
        clashes: &clashes,
    };
    let mut report = Report {
        engines: contest.names(),
        references: Some(0),
        ..Report::default()
    };
    lanes::run(
        (0..jobs)
            .map(|_| (versus.as_ref().map(Stage::witness), reference.witness()))
            .collect(),
        |(versus, reference), number| {
            Some(hearing.batch(batches.get(number)?, versus.as_mut(), reference))
        },
        |part| {
            report.absorb(part);
            progress(report.classes as usize, units.len());
            Ok(())
        },
    )?;
    clashes
        .unmet(&deployment)
        .for_each(|mismatch| report.add_mismatch(mismatch));
    let confirmed = deployment.booted.host.confirm_files();
    confirmed.map_err(crate::error::Error::from)?;
    report.sort();
    Ok(report)
}

/// Batches in an order that gives each lane one stretch of the class path, so that it loads less of the rest.
fn interleave<'u, 'a>(units: &'u [Unit<'a>], lanes: usize) -> Vec<&'u [Unit<'a>]> {
    let batches: Vec<_> = units.chunks(BATCH).collect();
    let stretch = batches.len().div_ceil(lanes.max(1));
    let positions = (0..stretch).flat_map(|step| (0..lanes).map(move |lane| lane * stretch + step));
    positions
        .filter_map(|position| batches.get(position).copied())
        .collect()
}

struct Hearing<'a> {
    deployment: &'a Deployment,
    clashes: &'a Clashes,
}

/// What `check` makes of a class, and what the JVM is asked about it.
#[derive(Default)]
struct Prediction {
    observation: Observation,
    file: Option<Arc<ClassFile>>,
    questions: Vec<Question>,
}

impl Hearing<'_> {
    fn host(&self) -> &StaticHost {
        &self.deployment.booted.host
    }

    fn batch(
        &self,
        units: &[Unit<'_>],
        versus: Option<&mut Witness>,
        jvm: &mut Witness,
    ) -> Result<Report, OracleError> {
        let predictions: Vec<_> = units.iter().map(|unit| self.predict(unit)).collect();
        let script = |(unit, prediction): (&Unit<'_>, &Prediction)| {
            let mut script = Script::default();
            let references = prediction
                .questions
                .iter()
                .map(|question| &question.probes[..]);
            script.resolve(unit.loader, &mutf8::encode(unit.name), references);
            script
        };
        let scripts: Vec<_> = units.iter().zip(&predictions).map(script).collect();
        let mut rivals = versus
            .map(|versus| versus.follow(&scripts))
            .transpose()?
            .into_iter()
            .flatten();
        let mut report = Report {
            classes: units.len() as u64,
            references: Some(0),
            ..Report::default()
        };
        for ((unit, prediction), theirs) in
            units.iter().zip(&predictions).zip(jvm.follow(&scripts)?)
        {
            let ours = rivals.next().unwrap_or_else(|| Transcript {
                steps: vec![prediction.observation.clone()],
                loss: None,
            });
            self.compare(&mut report, unit, prediction, ours, theirs);
        }
        Ok(report)
    }

    fn predict(&self, unit: &Unit<'_>) -> Prediction {
        let failing = |phase, thrown| Prediction {
            observation: Observation {
                thrown: alternatives(self.host(), phase, &thrown),
                ..Observation::default()
            },
            ..Prediction::default()
        };
        match self.deployment.examine(unit) {
            check::Fate::NotLoaded(thrown) => failing(Phase::Load, thrown),
            check::Fate::NotLinked(_, thrown) => failing(Phase::Link, thrown),
            check::Fate::Hidden(other) => link::link(self.host(), &other).map_or_else(
                |thrown| failing(Phase::Link, thrown),
                |()| Prediction::default(),
            ),
            check::Fate::Linked(summary) => self.predict_references(&summary.class, &summary),
        }
    }

    fn predict_references(&self, class: &Class, summary: &Summary) -> Prediction {
        let Some(file) = self.host().file_of(class) else {
            return Prediction::default();
        };
        let questions = questions::of(self.host(), class, &file);
        let resolutions = questions.iter().map(|question| {
            let thrown = self.failure(summary, &question.topic);
            thrown.map_or(Resolution::Resolved, Resolution::Thrown)
        });
        let observation = Observation {
            resolutions: resolutions.collect(),
            ..Observation::default()
        };
        Prediction {
            observation,
            file: Some(file),
            questions,
        }
    }

    /// What `check` says is thrown.
    fn failure(&self, summary: &Summary, topic: &Topic) -> Option<Thrown> {
        let predicted = |thrown| alternatives(self.host(), Phase::Resolve, thrown).pop();
        let of_lambda = |error: &str, rule| Thrown {
            phase: Phase::Resolve,
            error: error.to_owned(),
            message: String::new(),
            rule: Some(rule),
        };
        let unfit = |index: u16| {
            let is_unfit = summary.unfit_lambdas.iter().any(|it| it.0 == index);
            is_unfit.then(|| of_lambda("java.lang.BootstrapMethodError", "unfit-lambda"))
        };
        let mut references = summary.references.iter();
        match topic {
            &Topic::Use {
                method,
                opcode,
                index,
            } => {
                let bad = references.find(|bad| {
                    (bad.method, bad.opcode, bad.pool_index) == (method, opcode, index)
                });
                bad.map_or_else(|| unfit(index), |bad| predicted(&bad.thrown))
            }
            Topic::Selection { name, descriptor } => {
                let mut bad = summary.selections.iter();
                predicted(
                    &bad.find(|bad| (&bad.name, &bad.descriptor) == (name, descriptor))?
                        .thrown,
                )
            }
            Topic::Gap {
                index,
                name,
                descriptor,
            } => {
                if let Some(bad) = references.find(|bad| bad.pool_index == *index) {
                    return predicted(&bad.thrown);
                }
                let mut gaps = summary.lambda_gaps.iter();
                let is_gap = gaps.any(|it| {
                    (&it.used.constant, &it.name, &it.descriptor) == (index, name, descriptor)
                });
                unfit(*index).or_else(|| {
                    is_gap.then(|| {
                        of_lambda(
                            ErrorClass::AbstractMethodError.name(),
                            "lambda-lacks-method",
                        )
                    })
                })
            }
        }
    }

    fn compare(
        &self,
        report: &mut Report,
        unit: &Unit<'_>,
        prediction: &Prediction,
        ours: Transcript,
        theirs: Transcript,
    ) {
        let mut add = |step: StepComparison, describe: &dyn Fn() -> String| {
            report.add(&step, || Mismatch {
                verdict: step.verdict,
                class: unit.name.replace('/', "."),
                loader: self.deployment.topology.loaders[unit.loader]
                    .name
                    .to_string(),
                source: Some(unit.element.location().to_owned()),
                step: describe(),
                subject: Side::of(&step.subject, &[]),
                reference: Side::of(&step.reference, &[]),
            });
        };
        let [(ours, our_answers), (theirs, their_answers)] =
            [ours, theirs].map(|mut transcript| {
                let Observation {
                    thrown,
                    resolutions,
                    ..
                } = transcript.steps.pop().unwrap_or_default();
                (
                    Conduct {
                        thrown,
                        loss: transcript.loss,
                        ..Conduct::default()
                    },
                    resolutions,
                )
            });
        let mut linking = self.weigh(ours, theirs);
        let is_between_jvms = linking
            .subject
            .thrown
            .first()
            .is_some_and(|thrown| thrown.rule.is_none());
        if is_between_jvms
            && prediction.observation.thrown.len() > 1
            && matches!(
                linking.verdict,
                Verdict::Differ(Aspect::Error | Aspect::Message)
            )
        {
            linking.verdict = Verdict::Incomparable(Reason::MethodOrder);
        }
        add(linking, &|| "link".to_owned());

        let mut asked = 0;
        for (question, (ours, theirs)) in prediction
            .questions
            .iter()
            .zip(our_answers.into_iter().zip(their_answers))
        {
            let describe = || {
                prediction
                    .file
                    .as_ref()
                    .map(|file| question.topic.describe(file))
                    .unwrap_or_default()
            };
            add(
                self.weigh_reference(&question.topic, ours, theirs),
                &describe,
            );
            asked += 1;
        }
        report.references = report.references.map(|references| references + asked);
    }

    fn weigh_reference(
        &self,
        topic: &Topic,
        ours: Resolution,
        theirs: Resolution,
    ) -> StepComparison {
        let is_selection = matches!(topic, Topic::Selection { .. });
        let is_unknown = [&ours, &theirs]
            .iter()
            .any(|answer| matches!(answer, Resolution::Unknown(_)));
        let is_inferred = matches!(theirs, Resolution::Inferred(_));
        let [ours, mut theirs] = [ours, theirs].map(|answer| match answer {
            Resolution::Resolved => None,
            Resolution::Unknown(thrown) => Some(thrown),
            Resolution::Thrown(thrown) | Resolution::Inferred(thrown) => Some(Thrown {
                phase: if is_selection {
                    Phase::Invoke
                } else {
                    Phase::Resolve
                },
                ..thrown
            }),
        });
        if let (true, Some(ours), Some(theirs)) = (is_inferred, &ours, &mut theirs) {
            // Which of two errors the JVM's made-up method throws cannot be seen without calling it.
            let is_made_up =
                is_selection && theirs.error == ErrorClass::IncompatibleClassChangeError.name();
            if ours.error == theirs.error
                || is_made_up && ours.error == ErrorClass::AbstractMethodError.name()
            {
                theirs.clone_from(ours);
            }
        }
        let [ours, theirs] = [ours, theirs].map(|thrown| Conduct {
            thrown: Vec::from_iter(thrown),
            ..Conduct::default()
        });
        let mut step = self.weigh(ours, theirs);
        if is_unknown {
            step.verdict = Verdict::Incomparable(if is_selection {
                Reason::HiddenSelection
            } else {
                Reason::TargetUnlinked
            });
        }
        step
    }

    fn weigh(&self, mut ours: Conduct, theirs: Conduct) -> StepComparison {
        if let Some(clash) = theirs
            .thrown
            .first()
            .and_then(|thrown| self.clashes.prediction_of(thrown))
        {
            ours.thrown.push(clash);
        }
        StepComparison::new(ours, theirs)
    }
}
