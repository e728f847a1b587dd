//! Whether a configuration class, a component or a `@Bean` method takes part.

use super::boot::WebType;
use super::context::Context;
use super::metadata::{self, Merged, role};
use crate::check::frameworks::reading::annotations::{Annotation, Value};
use crate::classfile::ClassFile;
use crate::names::Name;

/// From the worst to the best, so that the least of several is that of all together.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Outcome {
    Fails,
    /// It fails with the settings that we know, which those of the day may overrule.
    SwitchedOff,
    /// It needs a bean that nothing has defined so far.
    AwaitsBean,
    Unknown,
    Holds,
}

impl Outcome {
    fn of(holds: bool) -> Self {
        if holds { Self::Holds } else { Self::Fails }
    }

    fn by_setting(holds: bool) -> Self {
        if holds {
            Self::Holds
        } else {
            Self::SwitchedOff
        }
    }
}

/// How deeply conditions may be made of others.
const DEEPEST: usize = 8;

const NESTED_CONDITIONS: &str = "org/springframework/boot/autoconfigure/condition/";

/// Whether we know what an annotation in this role demands, and need not look at the class that decides it.
pub fn is_built_in(role: &str) -> bool {
    role.starts_with("ConditionalOn") || role == "Profile"
}

impl Context<'_, '_> {
    /// `made` is the type of a `@Bean` method.
    pub fn evaluate(&mut self, annotations: &Merged, made: Option<&[u8]>) -> Outcome {
        self.all_of(annotations, made, 0)
    }

    fn all_of(&mut self, annotations: &Merged, made: Option<&[u8]>, depth: usize) -> Outcome {
        let each = annotations
            .0
            .iter()
            .map(|it| self.condition(it, made, depth));
        each.min().unwrap_or(Outcome::Holds)
    }

    fn condition(&mut self, annotation: &Annotation, made: Option<&[u8]>, depth: usize) -> Outcome {
        let is_present = |class: &Name| self.scope.has_class(class);
        let named = || [annotation.classes("value"), annotation.classes("name")].concat();
        match role(annotation) {
            "ConditionalOnClass" => Outcome::of(named().iter().all(is_present)),
            "ConditionalOnMissingClass" => Outcome::of(!named().iter().any(is_present)),
            "ConditionalOnBean" | "ConditionalOnSingleCandidate" => self.on_beans(annotation, made),
            "ConditionalOnMissingBean" => self.on_missing_beans(annotation, made),
            "ConditionalOnProperty" => self.on_properties(
                annotation,
                annotation.text("havingValue").unwrap_or_default(),
            ),
            "ConditionalOnBooleanProperty" => {
                let wanted = annotation.flag("havingValue").unwrap_or(true);
                self.on_properties(annotation, &wanted.to_string())
            }
            // Their contents are among the annotations.
            "ConditionalOnProperties" | "ConditionalOnBooleanProperties" => Outcome::Holds,
            "ConditionalOnWebApplication" => Outcome::of(matches!(
                (annotation.text("type").unwrap_or("ANY"), self.web_type),
                ("ANY" | "SERVLET", WebType::Servlet) | ("ANY" | "REACTIVE", WebType::Reactive)
            )),
            "ConditionalOnNotWebApplication" => Outcome::of(self.web_type == WebType::None),
            "ConditionalOnWarDeployment" => Outcome::of(self.scope.is_web()),
            "ConditionalOnNotWarDeployment" => Outcome::of(!self.scope.is_web()),
            "ConditionalOnThreading" => {
                let is_virtual =
                    self.settings.get("spring.threads.virtual.enabled") == Some("true");
                Outcome::by_setting(is_virtual == (annotation.text("value") == Some("VIRTUAL")))
            }
            "ConditionalOnResource" => annotation
                .texts("resources")
                .map(|it| self.on_resource(it))
                .min()
                .unwrap_or(Outcome::Unknown),
            "ConditionalOnJndi" | "ConditionalOnCloudPlatform" => Outcome::SwitchedOff,
            "ConditionalOnCheckpointRestore" => {
                Outcome::of(self.scope.has_class(b"org/crac/Resource"))
            }
            "Profile" => self.on_profiles(annotation),
            "Conditional" => {
                let classes = annotation.classes("value");
                classes
                    .iter()
                    .map(|it| self.on_condition(it, depth))
                    .min()
                    .unwrap_or(Outcome::Holds)
            }
            other if is_built_in(other) => Outcome::Unknown,
            _ => Outcome::Holds,
        }
    }

    /// The types and the names that a condition on beans asks about.
    fn sought_beans(annotation: &Annotation, made: Option<&[u8]>) -> Vec<Name> {
        let mut sought = [annotation.classes("value"), annotation.classes("type")].concat();
        sought.extend(annotation.texts("name").map(Name::from));
        if sought.is_empty() && annotation.items("annotation").next().is_none() {
            sought.extend(made.map(Name::from));
        }
        sought
    }

    fn on_beans(&self, annotation: &Annotation, made: Option<&[u8]>) -> Outcome {
        let outcome = |sought| {
            self.beans
                .get(sought)
                .map_or(Outcome::AwaitsBean, |&it| it.into())
        };
        Self::sought_beans(annotation, made)
            .iter()
            .map(outcome)
            .min()
            .unwrap_or(Outcome::Unknown)
    }

    fn on_missing_beans(&self, annotation: &Annotation, made: Option<&[u8]>) -> Outcome {
        let outcome = |sought| match self.beans.get(sought).map(|&it| Outcome::from(it)) {
            None => Outcome::Holds,
            Some(Outcome::Holds) if annotation.items("ignored").next().is_none() => Outcome::Fails,
            Some(_) => Outcome::Unknown,
        };
        Self::sought_beans(annotation, made)
            .iter()
            .map(outcome)
            .min()
            .unwrap_or(Outcome::Unknown)
    }

    fn on_properties(&self, annotation: &Annotation, wanted: &str) -> Outcome {
        let prefix = annotation
            .text("prefix")
            .unwrap_or_default()
            .trim_end_matches('.');
        let outcome = |name: &str| match self
            .settings
            .get(format!("{prefix}.{name}").trim_start_matches('.'))
        {
            None => Outcome::by_setting(annotation.flag("matchIfMissing") == Some(true)),
            Some(value) if value.contains("${") => Outcome::Unknown,
            Some(value) if wanted.is_empty() => {
                Outcome::by_setting(!value.eq_ignore_ascii_case("false"))
            }
            Some(value) => Outcome::by_setting(value.eq_ignore_ascii_case(wanted)),
        };
        let names = annotation.texts("name").chain(annotation.texts("value"));
        names.map(outcome).min().unwrap_or(Outcome::Unknown)
    }

    fn on_resource(&self, location: &str) -> Outcome {
        match location.strip_prefix("classpath:") {
            Some(path) => Outcome::of(self.scope.holder(path.trim_start_matches('/')).is_some()),
            None => Outcome::Unknown,
        }
    }

    fn on_profiles(&self, annotation: &Annotation) -> Outcome {
        let active = self.settings.profiles();
        let outcome = |expression: &str| {
            if expression.contains(['&', '|', '(']) || active.iter().any(|it| it.contains("${")) {
                return Outcome::Unknown;
            }
            let is_active = active
                .iter()
                .any(|it| it == expression.trim_start_matches('!'));
            match (is_active, expression.starts_with('!')) {
                (true, false) => Outcome::Holds,
                // Production may well activate the profile from outside.
                (false, true) => Outcome::Unknown,
                _ => Outcome::SwitchedOff,
            }
        };
        annotation
            .items("value")
            .filter_map(Value::text)
            .map(outcome)
            .max()
            .unwrap_or(Outcome::Unknown)
    }

    /// Code decides, unless the condition only combines those on its member classes.
    fn on_condition(&mut self, class: &Name, depth: usize) -> Outcome {
        let Some(file) = self.metadata.file(self.scope, class) else {
            return Outcome::Unknown;
        };
        let kind = file
            .super_name()
            .and_then(|it| it.strip_prefix(NESTED_CONDITIONS.as_bytes()));
        if kind.is_none() || depth > DEEPEST {
            return Outcome::Unknown;
        }
        let members = self.member_conditions(&file, depth).into_iter();
        match kind {
            Some(b"AnyNestedCondition") => members.max().unwrap_or(Outcome::Unknown),
            Some(b"AllNestedConditions") => members.min().unwrap_or(Outcome::Unknown),
            Some(b"NoneNestedConditions") => match members.max() {
                Some(Outcome::Holds) => Outcome::Fails,
                Some(Outcome::Fails | Outcome::SwitchedOff) => Outcome::Holds,
                _ => Outcome::Unknown,
            },
            _ => Outcome::Unknown,
        }
    }

    fn member_conditions(&mut self, file: &ClassFile, depth: usize) -> Vec<Outcome> {
        let mut outcomes = Vec::new();
        for member in metadata::member_classes(file) {
            let Some(member) = self.metadata.file(self.scope, &member) else {
                continue;
            };
            let annotations = self.metadata.merged(self.scope, &member, member.attributes);
            if !annotations.0.is_empty() {
                outcomes.push(self.all_of(&annotations, None, depth + 1));
            }
        }
        outcomes
    }
}
