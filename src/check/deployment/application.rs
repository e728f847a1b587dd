//! Finding the application on a class path when nobody has named its main class.

use std::path::Path;

use super::usage::{Usage, main_classes};
use super::{Entry, misplaced};
use crate::dialect::Dialect;
use crate::error::Error;
use crate::source::{ClassPath, Element};

/// A loader whose application is still to be found.
#[derive(Clone, Copy)]
pub struct Unnamed {
    pub loader: usize,
    pub order: Order,
}

/// Whether somebody chose what comes first on a class path.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Order {
    Written,
    /// That of a wildcard or a folder.
    Arbitrary,
}

impl Order {
    /// That of a class path that starts with `first`.
    pub fn starting_with(first: &Path) -> Self {
        if first.ends_with("*") {
            Self::Arbitrary
        } else {
            Self::Written
        }
    }
}

#[derive(Default)]
pub struct Choice {
    pub entries: Vec<Entry>,
    /// What may be the application too. `check` passes only if these lead to no error either.
    pub guesses: Vec<Entry>,
}

impl Unnamed {
    pub fn find(self, class_path: &ClassPath, dialect: Dialect) -> Result<Choice, Error> {
        let elements = class_path.elements();
        misplaced::refuse_applications(elements)?;
        let Some(first) = elements
            .iter()
            .position(|it| it.class_names().next().is_some())
        else {
            misplaced::refuse_jar_folders(elements, elements)?;
            return Ok(Choice::default());
        };
        let search = Search {
            loader: self.loader,
            class_path,
            dialect,
        };
        if self.order == Order::Arbitrary {
            return Ok(search.among_all(&Usage::of(class_path, dialect)));
        }
        misplaced::refuse_jar_folders(&elements[..first], elements)?;
        misplaced::refuse_wrong_level(&elements[first])?;
        if first == 0 || is_folder(&elements[first]) {
            Ok(search.starting_at(first))
        } else {
            search.behind_resources(first)
        }
    }
}

struct Search<'a> {
    loader: usize,
    class_path: &'a ClassPath,
    dialect: Dialect,
}

impl Search<'_> {
    /// The first element is the application, unless it is a library of a later one.
    fn starting_at(&self, first: usize) -> Choice {
        let elements = self.class_path.elements();
        let mut choice = Choice {
            entries: vec![self.whole(first)],
            guesses: Vec::new(),
        };
        // A list that a script made of a folder's jars has no order to go by.
        let is_beside = |other: usize| {
            other != first && folder_of(&elements[other]) == folder_of(&elements[first])
        };
        if elements.len() == 1 {
            return choice;
        }
        let is_program = self.is_program(first);
        if is_program && !(0..elements.len()).any(is_beside) {
            return choice;
        }
        let usage = Usage::of(self.class_path, self.dialect);
        let mut others = usage.unused();
        others.retain(|&other| !usage.leads_to(first, other));
        if !is_program
            && !is_folder(&elements[first])
            && others
                .iter()
                .any(|&other| usage.leads_to(other, first) && self.is_program(other))
        {
            return self.among_all(&usage);
        }
        for other in others {
            if usage.leads_to(other, first) {
                choice.guesses.push(self.whole(other));
            } else if is_beside(other) {
                choice.guesses.extend(self.main_methods(other));
            }
        }
        choice
    }

    /// The first elements hold no class. That is as it should be for resources and for a jar that only has a
    /// `Class-Path`, but if the application was never compiled, only its libraries are left.
    fn behind_resources(&self, first: usize) -> Result<Choice, Error> {
        let elements = self.class_path.elements();
        let is_pathed = elements[first].is_from_manifest();
        let usage = Usage::of(self.class_path, self.dialect);
        let has_resources = elements[..first]
            .iter()
            .any(|it| it.paths().next().is_some());
        if is_pathed || has_resources && usage.unused().into_iter().any(|it| self.is_program(it)) {
            return Ok(self.among_all(&usage));
        }
        Err(Error::NoEntryPoint(format!(
            "{}, which comes first on the class path, has no classes, so the application may be missing",
            elements[0].location()
        )))
    }

    /// The application is what nothing else uses. So are drivers and logging back ends, but they seldom have a main
    /// method and use more jars than anything else.
    fn among_all(&self, usage: &Usage) -> Choice {
        let unused = usage.unused();
        let widest = unused.iter().map(|&it| usage.breadth(it)).max();
        let mut likely = unused.clone();
        likely.retain(|&it| Some(usage.breadth(it)) == widest && self.is_program(it));
        let mut choice = Choice::default();
        if let [application] = likely[..] {
            choice.entries.push(self.whole(application));
            for other in unused.into_iter().filter(|&other| other != application) {
                choice.guesses.extend(self.main_methods(other));
            }
            return choice;
        }
        match unused[..] {
            [only] => choice.entries.push(self.whole(only)),
            _ => choice
                .guesses
                .extend(unused.iter().map(|&it| self.whole(it))),
        }
        // Those may all be plug-ins of a program that they use.
        for used in (0..self.class_path.elements().len()).filter(|it| !unused.contains(it)) {
            choice.guesses.extend(self.main_methods(used));
        }
        choice
    }

    fn is_program(&self, element: usize) -> bool {
        !self.main_methods(element).is_empty()
    }

    fn whole(&self, element: usize) -> Entry {
        Entry::Element {
            loader: self.loader,
            element,
        }
    }

    fn main_methods(&self, element: usize) -> Vec<Entry> {
        let element = &self.class_path.elements()[element];
        let entry = |class| Entry::Main {
            loader: self.loader,
            class,
            named_by: element.location().to_owned(),
        };
        main_classes(element, self.dialect)
            .into_iter()
            .map(entry)
            .collect()
    }
}

fn is_folder(element: &Element) -> bool {
    element.file().is_some_and(Path::is_dir)
}

fn folder_of(element: &Element) -> Option<&Path> {
    element.file()?.parent()
}
