//! Tests a class loader of your own against the real JVM, on generated classes.
//!
//! ```sh
//! cargo run --example own_engine
//! ```
//!
//! The loader here is a toy that checks only the format, so a difference is soon found, shrunk and printed.

use std::error::Error;

use classproof::classfile::{self, ParseOptions};
use classproof::dialect::Dialect;
use classproof::diff::{
    Aspect, Difference, Engine, Observation, OracleError, Pair, Thrown, Transcript,
};
use classproof::fault::Rule;
use classproof::generate::{Case, Step, Unstructured, any_case};
use classproof::{Jdk, Phase};

#[derive(Clone)]
struct Toy {
    dialect: Dialect,
}

impl Toy {
    /// Here your JVM would load, link or run the step's class, through loaders that it made for this case.
    fn take(&self, case: &Case, step: &Step) -> Result<(), Thrown> {
        let thrown = |error: &str, message| Thrown {
            phase: Phase::Load,
            error: error.to_owned(),
            message,
            rule: None,
        };
        let Some(class) = case.classes().find(|class| class.name == step.class) else {
            return Err(thrown(
                "java.lang.NoClassDefFoundError",
                step.class.to_string(),
            ));
        };
        let options = ParseOptions {
            dialect: self.dialect,
            expected_name: Some(&class.name),
            trusted: false,
        };
        match classfile::parse(class.bytes.clone(), options) {
            Ok(_) => Ok(()),
            Err(fault) => Err(thrown(
                fault.error_class(self.dialect).name(),
                fault.message(self.dialect),
            )),
        }
    }

    fn transcribe(&self, case: &Case) -> Transcript {
        let observe = |step| Observation {
            thrown: Vec::from_iter(self.take(case, step).err()),
            ..Observation::default()
        };
        Transcript {
            steps: case.steps.iter().map(observe).collect(),
            loss: None,
        }
    }
}

impl Engine for Toy {
    fn name(&self) -> String {
        "toy".to_owned()
    }

    fn judge(&mut self, cases: &[Case]) -> Result<Vec<Transcript>, OracleError> {
        Ok(cases.iter().map(|case| self.transcribe(case)).collect())
    }

    fn fresh(&self) -> Box<dyn Engine> {
        Box::new(self.clone())
    }
}

fn first_difference() -> Result<Option<Difference>, Box<dyn Error>> {
    let jdk = Jdk::find(None)?;
    let dialect = jdk.dialect();
    let case_of = |seed| {
        let mut choices = [0; 2048];
        fastrand::Rng::with_seed(seed).fill(&mut choices);
        any_case(&mut Unstructured::new(&choices), dialect).ok()
    };
    let cases: Vec<Case> = (0..200).filter_map(case_of).collect();

    // The toy does not report what its loaders are asked for, and need not word its errors as HotSpot does.
    let mut pair = Pair::against_jvm(Toy { dialect }, &jdk)?.down_to(Aspect::Result);
    Ok(pair.find_difference(&cases)?)
}

fn main() -> Result<(), Box<dyn Error>> {
    match first_difference()? {
        Some(difference) => println!("{difference}"),
        None => println!("no difference"),
    }
    Ok(())
}

/// Your own test would assert that there is none.
#[test]
fn the_toy_is_found_out_on_a_small_case() {
    let difference = first_difference().unwrap().unwrap();
    assert!(
        difference.case.to_text().lines().count() < 20,
        "{difference}"
    );
}
