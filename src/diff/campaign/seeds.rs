//! Real classes as the starting points of mutants.

use std::collections::BTreeSet;
use std::sync::Arc;

use fastrand::Rng;

use crate::diff::Own;
use crate::generate::{Case, Class};
use crate::names::Name;
use crate::source::ClassPath;

/// Most seeds are chosen to be no larger than this with all that they need, since a JVM's time goes by bytes.
const USUAL_SIZE: usize = 32 << 10;
const ANY_SIZE: f32 = 0.05;

/// The share of seeds that are chosen to be old enough for the type-inferring verifier, which few of today's are.
const OLD: f32 = 0.25;
const LAST_OLD_VERSION: u8 = 50;

/// How many classes are looked at for one that suits.
const TRIES: usize = 16;

pub struct Seeds {
    class_path: Arc<ClassPath>,
    names: Vec<Name>,
    /// Our loader over the class path, to find out what a class needs.
    scout: Own,
}

impl Seeds {
    /// The listed classes of `class_path`, if there are any.
    pub fn new(class_path: ClassPath, own: Own) -> Option<Self> {
        let class_path = Arc::new(class_path);
        let names: Vec<_> = class_path
            .classes()
            .map(|class| Name::from(class.name))
            .collect();
        (!names.is_empty()).then(|| Self {
            scout: own.with_library(class_path.clone()),
            class_path,
            names,
        })
    }

    /// A case that links one class, and holds all that it takes.
    pub(super) fn choose(&self, rng: &mut Rng) -> Case {
        let limit = if rng.f32() < ANY_SIZE {
            usize::MAX
        } else {
            USUAL_SIZE
        };
        let mut must_be_old = rng.f32() < OLD;
        let mut case = Case::default();
        for _ in 0..TRIES {
            let suits = |class: &Class| {
                let is_old = class
                    .bytes
                    .get(7)
                    .is_some_and(|&major| major <= LAST_OLD_VERSION);
                class.bytes.len() <= limit && (is_old || !must_be_old)
            };
            let picks =
                (0..TRIES).filter_map(|_| self.read(&self.names[rng.usize(..self.names.len())]));
            let mut picks = picks
                .enumerate()
                .filter(|(tried, class)| suits(class) || tried + 1 == TRIES);
            let Some((_, subject)) = picks.next() else {
                continue;
            };
            must_be_old &= suits(&subject);
            case = self.with_needs(subject);
            if case.classes().map(|class| class.bytes.len()).sum::<usize>() <= limit {
                break;
            }
        }
        case
    }

    fn with_needs(&self, subject: Class) -> Case {
        let steps = self
            .scout
            .transcribe(&Case::linking(subject.clone(), []))
            .steps;
        let mut needs: BTreeSet<_> = steps
            .into_iter()
            .flat_map(|step| step.requests)
            .map(|asked| asked.class)
            .collect();
        needs.remove(&subject.name);
        Case::linking(subject, needs.iter().filter_map(|name| self.read(name)))
    }

    fn read(&self, name: &Name) -> Option<Class> {
        Some(Class::new(
            name.clone(),
            self.class_path.find(name)?.1.ok()?,
        ))
    }
}
