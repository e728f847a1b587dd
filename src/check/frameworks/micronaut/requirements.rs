//! `@Requires`, which decides whether a bean takes part.

use hashbrown::HashMap;

use super::definition::Definition;
use crate::check::frameworks::Scope;
use crate::check::frameworks::reading::annotations::Annotation;
use crate::check::frameworks::settings::Settings;
use crate::names::Name;

const REQUIRES: &[u8] = b"io/micronaut/context/annotation/Requires";
/// There is one such bean for each setting or other bean, and so maybe none.
const REPEATED: [&[u8]; 2] = [
    b"io/micronaut/context/annotation/EachBean",
    b"io/micronaut/context/annotation/EachProperty",
];
/// How long a chain of beans that ask for each other is followed.
const ROUNDS: usize = 8;

/// From the worst to the best, so that the least of several is that of all together.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Fails,
    /// It fails with the settings that we know, which those of the day may overrule.
    SwitchedOff,
    Unknown,
    Holds,
}

struct Judge<'j, 'a> {
    scope: &'j Scope<'a>,
    settings: &'j Settings,
    by_type: &'j HashMap<Name, Vec<usize>>,
    /// As of the last round.
    outcomes: Vec<Outcome>,
}

/// One for each bean.
pub fn evaluate(
    scope: &Scope<'_>,
    settings: &Settings,
    beans: &[Definition],
    by_type: &HashMap<Name, Vec<usize>>,
) -> Vec<Outcome> {
    let mut judge = Judge {
        scope,
        settings,
        by_type,
        outcomes: vec![Outcome::Unknown; beans.len()],
    };
    for _ in 0..ROUNDS {
        let all = beans.iter().enumerate();
        let outcomes: Vec<_> = all.map(|(position, it)| judge.bean(position, it)).collect();
        if std::mem::replace(&mut judge.outcomes, outcomes) == judge.outcomes {
            break;
        }
    }
    judge.outcomes
}

impl Judge<'_, '_> {
    fn bean(&self, position: usize, bean: &Definition) -> Outcome {
        // Micronaut passes over a definition that it cannot load. The application counts on its own all the same.
        let loads = self.scope.has_class(&bean.name) && self.scope.has_class(&bean.bean_type);
        let start = if !loads && !bean.is_own {
            Outcome::Fails
        } else if REPEATED.iter().any(|it| bean.has(it)) {
            Outcome::Unknown
        } else {
            Outcome::Holds
        };
        let requirements = bean.annotations.iter().filter(|it| *it.kind == *REQUIRES);
        let each = requirements.flat_map(|annotation| {
            let elements = annotation.values.iter();
            elements.map(move |(name, _)| self.element(position, annotation, &name.to_string()))
        });
        each.fold(start, Outcome::min)
    }

    fn element(&self, position: usize, annotation: &Annotation, element: &str) -> Outcome {
        let classes = annotation.classes(element);
        let is_present = |class: &Name| self.scope.has_class(class);
        let best_bean = |class: &Name| {
            let others = self
                .by_type
                .get(class)
                .into_iter()
                .flatten()
                .filter(|&&it| it != position);
            let unlisted = if class.starts_with(b"java") {
                Outcome::Unknown
            } else {
                Outcome::Fails
            };
            others
                .map(|&it| self.outcomes[it])
                .max()
                .unwrap_or(unlisted)
        };
        match element {
            "classes" if !classes.iter().all(is_present) => Outcome::Fails,
            "missing" | "missingClasses" if classes.iter().any(is_present) => Outcome::Fails,
            "beans" | "bean" => classes
                .iter()
                .map(best_bean)
                .fold(Outcome::Holds, Outcome::min),
            "missingBeans" => match classes.iter().map(best_bean).max() {
                Some(Outcome::Holds) => Outcome::Fails,
                Some(Outcome::Unknown) => Outcome::Unknown,
                _ => Outcome::Holds,
            },
            "property" => self.property(annotation),
            "missingProperty"
                if annotation
                    .texts(element)
                    .any(|it| self.settings.has_under(it)) =>
            {
                Outcome::SwitchedOff
            }
            "env" => Outcome::SwitchedOff,
            "classes" | "missing" | "missingClasses" | "missingProperty" | "notEnv" | "value"
            | "notEquals" | "defaultValue" => Outcome::Holds,
            _ => Outcome::Unknown,
        }
    }

    fn property(&self, annotation: &Annotation) -> Outcome {
        let name = annotation.text("property").unwrap_or_default();
        let value = self.settings.get(name).or(annotation.text("defaultValue"));
        let holds = match (annotation.text("value"), annotation.text("notEquals")) {
            _ if value.is_some_and(|it| it.contains("${")) => return Outcome::Unknown,
            (Some(wanted), _) => value == Some(wanted),
            (_, Some(unwanted)) => value != Some(unwanted),
            _ => value.is_some() || self.settings.has_under(name),
        };
        if holds {
            Outcome::Holds
        } else {
            Outcome::SwitchedOff
        }
    }
}
