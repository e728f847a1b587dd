//! A campaign finds a planted fault, and shrinks and saves it.

use std::fs;
use std::path::Path;
use std::sync::atomic::AtomicBool;

use classproof::Launch;
use classproof::diff::campaign::{Campaign, Deck, Mix, Shard, Store, Summary};
use classproof::diff::{Aspect, Engine, Jvm, Own, Pair, Reason, Verdict, shrink};
use classproof::diff::{OracleError, Transcript};
use classproof::generate::{Case, Family};
use tempfile::TempDir;
use walkdir::WalkDir;

use crate::common;

/// Our loader without its check for a final superclass. With `warm_up`, a fresh one is right at first.
#[derive(Clone)]
struct Faulty {
    own: Own,
    warm_up: bool,
}

impl Engine for Faulty {
    fn name(&self) -> String {
        "faulty".to_owned()
    }

    fn judge(&mut self, cases: &[Case]) -> Result<Vec<Transcript>, OracleError> {
        let mut transcripts = self.own.judge(cases)?;
        let steps = transcripts
            .iter_mut()
            .skip(self.warm_up.into())
            .flat_map(|transcript| &mut transcript.steps);
        steps.for_each(|step| {
            step.thrown
                .retain(|thrown| !thrown.message.contains("inherit from final class"))
        });
        Ok(transcripts)
    }

    fn fresh(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }
}

fn play(out: &Path, warm_up: bool) -> Summary {
    let own = Own::new(common::jdk(), &Launch::default()).unwrap();
    let mix = Mix {
        families: vec![Family::Hierarchy],
        mutator: Some("final-supertype".into()),
        seeds: None,
        only_seeds: false,
    };
    let campaign = Campaign {
        deck: &Deck::new(1, common::dialect(), mix, own.clone()).unwrap(),
        pair: &Pair::new(Faulty { own, warm_up }, Jvm::new(common::jdk()).unwrap()),
        store: &Store::new(out, vec!["replay".to_owned()]).unwrap(),
        cases: Some(if warm_up { 24 } else { 200 }),
        time: None,
        shard: Shard::WHOLE,
        jobs: 1,
        counts_rules: true,
        interrupt: &AtomicBool::new(false),
    };
    campaign.run(|_| {}).unwrap()
}

#[test]
fn a_fault_becomes_one_small_finding() {
    let out = TempDir::new().unwrap();
    let summary = play(out.path(), false);
    let [finding] = &summary.findings[..] else {
        panic!("{:#?}", summary.findings)
    };
    assert_eq!(finding.example.verdict, Verdict::Differ(Aspect::Verdict));
    assert!(finding.cases > 1 && finding.cases == summary.tally.differ);
    assert_eq!(fs::read_dir(out.path()).unwrap().count(), 1);

    let folder = finding.folder.as_ref().unwrap();
    let text = fs::read_to_string(folder.join("case.txt")).unwrap();
    assert!(text.lines().count() < 15, "{text}");
    common::agree(&text).saying("final class");
    let files = WalkDir::new(folder.join("classes"))
        .into_iter()
        .flatten()
        .filter(|entry| entry.file_type().is_file());
    assert_eq!(files.count(), common::case(&text).classes().count());
    assert!(
        fs::read_to_string(folder.join("outcomes.json"))
            .unwrap()
            .contains("final class")
    );
    assert!(
        fs::read_to_string(folder.join("replay.sh"))
            .unwrap()
            .starts_with("replay ")
    );
}

#[test]
fn what_fresh_engines_do_not_repeat_is_counted_apart() {
    let out = TempDir::new().unwrap();
    let summary = play(out.path(), true);
    assert_eq!(summary.tally.differ, 0);
    assert!(summary.tally.reasons[&Reason::Unrepeatable] > 0);
    assert!(
        summary.findings[0]
            .folder
            .as_ref()
            .unwrap()
            .starts_with(out.path().join("incomparable"))
    );
}

#[test]
fn shrinking_drops_loaders_classes_members_instructions_and_constants() {
    let large = common::case(
        r#"== loader base
        version 52, class public Base, field x J
        == loader leaf parent=base child-first
        version 52, class public A extends Base implements java/io/Serializable
        field static s Ljava/lang/String;
        method static fine ()V stack 1 locals 0 { ldc "text", pop, return }
        method static bad (IJ)V stack 2 locals 3 { iconst_1, iconst_2, iadd, pop, ldc 1.5f, ineg, pop, return }
        SourceFile "A.java""#,
    );
    let own = Own::new(common::jdk(), &Launch::default()).unwrap();
    let has_bad_operand = |case: &Case| {
        let mut thrown = own
            .transcribe(case)
            .steps
            .into_iter()
            .flat_map(|step| step.thrown);
        Ok::<_, ()>(thrown.any(|thrown| thrown.message.starts_with("Bad type on operand stack")))
    };
    let small = shrink(large.clone(), has_bad_operand, || false).unwrap();
    let expected = "== loader base\nversion 52, class public A\nmethod static bad ()V stack 2 locals 3 { ldc 1.5f, ineg }";
    assert_eq!(small.to_text(), common::case(expected).to_text());
    assert_eq!(
        shrink(large.clone(), has_bad_operand, || true).unwrap(),
        large
    );
}
