//! A self-contained experiment: loaders, the classes that each can define, and the steps to take.

use arbitrary::Unstructured;
use bytes::Bytes;

use crate::names::Name;

/// What two engines are given to compare. Every engine starts it with fresh loaders.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Case {
    /// Parents come before their children.
    pub loaders: Vec<Loader>,
    pub steps: Vec<Step>,
}

/// A class loader. It answers with a class that it has already loaded, else from the loader that it imports the
/// package from, else from its parent and its own classes in the order of its [`Delegation`].
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Loader {
    /// One word, unique in the case.
    pub name: String,
    /// An earlier loader of the case, or `None` for the JDK's platform loader.
    pub parent: Option<usize>,
    pub delegation: Delegation,
    pub imports: Vec<Import>,
    /// Of two classes with one name, the first is found.
    pub classes: Vec<Class>,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Delegation {
    #[default]
    ParentFirst,
    ChildFirst,
}

/// A package that comes from the own classes of another loader and from nowhere else, as in OSGi.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Import {
    /// With slashes, and empty for the unnamed package.
    pub package: Name,
    pub from: usize,
}

/// A class file, and the internal name under which its loader finds it. The bytes may claim another name.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Class {
    pub name: Name,
    pub bytes: Bytes,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Step {
    pub action: Action,
    pub loader: usize,
    /// An internal name, or the descriptor of an array class.
    pub class: Name,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, strum::Display, strum::EnumString)]
#[strum(serialize_all = "kebab-case")]
pub enum Action {
    /// Defines the loader's own class, even if it has a class of that name already.
    Define,
    /// Loads the class through the loader, as `Class.forName` does without initialising.
    Load,
    /// Loads the class, then links it.
    Link,
    /// Loads the class and calls its `public static String run()`. Only generated programs and fixtures have this step.
    Run,
}

impl Class {
    pub fn new(name: impl Into<Name>, bytes: impl Into<Bytes>) -> Self {
        Self {
            name: name.into(),
            bytes: bytes.into(),
        }
    }
}

impl Loader {
    /// A parent-first loader under the platform loader.
    pub fn new(name: &str, classes: Vec<Class>) -> Self {
        Self {
            name: name.to_owned(),
            classes,
            ..Self::default()
        }
    }
}

impl Case {
    /// Whether taking its steps runs any of its code.
    pub fn runs_code(&self) -> bool {
        self.steps.iter().any(|step| step.action == Action::Run)
    }

    /// One loader that links `subject`, which may need the classes of `support`.
    pub fn linking(subject: Class, support: impl IntoIterator<Item = Class>) -> Self {
        let steps = vec![Step {
            action: Action::Link,
            loader: 0,
            class: subject.name.clone(),
        }];
        Self {
            loaders: vec![Loader::new(
                "app",
                std::iter::once(subject).chain(support).collect(),
            )],
            steps,
        }
    }

    /// Loaders that link each of their classes in turn.
    pub fn linking_all(loaders: Vec<Loader>) -> Self {
        let steps = loaders.iter().enumerate().flat_map(|(index, loader)| {
            loader.classes.iter().map(move |class| Step {
                action: Action::Link,
                loader: index,
                class: class.name.clone(),
            })
        });
        Self {
            steps: steps.collect(),
            loaders,
        }
    }

    pub fn classes(&self) -> impl Iterator<Item = &Class> {
        self.loaders.iter().flat_map(|loader| &loader.classes)
    }

    /// Whether it runs code, which mutants never do.
    pub fn is_program(&self) -> bool {
        self.steps.iter().any(|step| step.action == Action::Run)
    }

    /// One of the classes that a step names, so that a change to it is seen.
    pub fn choose_subject(&mut self, u: &mut Unstructured<'_>) -> arbitrary::Result<&mut Class> {
        let classes = self
            .loaders
            .iter_mut()
            .flat_map(|loader| &mut loader.classes);
        let mut named: Vec<_> = classes
            .filter(|class| self.steps.iter().any(|step| step.class == class.name))
            .collect();
        Ok(named.swap_remove(u.choose_index(named.len())?))
    }
}
