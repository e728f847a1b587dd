//! Sorting the inputs, and all that is nested in them, into the class paths on which they are judged.

use std::collections::BTreeSet;
use std::sync::Arc;

use rayon::prelude::*;

use super::contents::{Contents, belongs_to_application, uses_own_archives};
use crate::dialect::Dialect;
use crate::source::{
    ClassEntry, ClassPath, ClassPathBuilder, Element, SourceError, damaged, limits,
};

/// One loader's class path, and the part of it that is judged.
#[derive(Clone)]
pub struct Scope {
    pub class_path: Arc<ClassPath>,
    /// Positions of elements, in order.
    judged: Vec<usize>,
}

impl Scope {
    /// The classes to judge, each name once, and how many later copies of them there are.
    pub fn classes(&self) -> (Vec<ClassEntry<'_>>, usize) {
        let is_judged = |position| self.judged.binary_search(&position).is_ok();
        let list = |&element: &usize| {
            let classes: Vec<_> = self
                .class_path
                .classes_of(element, is_judged)
                .filter(|class| !belongs_to_application(class.name))
                .collect();
            let copies = own_classes(&self.class_path.elements()[element]).count() - classes.len();
            (classes, copies)
        };
        let (classes, copies): (Vec<_>, Vec<_>) = self.judged.par_iter().map(list).unzip();
        (classes.concat(), copies.into_iter().sum())
    }
}

fn own_classes(element: &Element) -> impl Iterator<Item = &str> {
    element
        .class_names()
        .filter(|name| !belongs_to_application(name))
}

/// An application, or the loose archives of one archive. They see each other first, and then what encloses them.
struct Nest {
    elements: Vec<Element>,
    within: Place,
}

#[derive(Clone, Copy)]
enum Place {
    /// The class path of the inputs and the dependencies.
    Top,
    Nest(usize),
}

pub struct Scopes {
    pub top: Scope,
    nests: Vec<Nest>,
}

impl Scopes {
    /// The scopes of what is nested in the inputs, each made when it is asked for.
    pub fn nested(&self) -> impl Iterator<Item = Scope> {
        let has_classes = |nest: &&Nest| {
            nest.elements
                .iter()
                .any(|it| own_classes(it).next().is_some())
        };
        self.nests.iter().filter(has_classes).map(|nest| {
            let mut elements = nest.elements.clone();
            let mut place = nest.within;
            while let Place::Nest(outer) = place {
                elements.extend_from_slice(&self.nests[outer].elements);
                place = self.nests[outer].within;
            }
            elements.extend_from_slice(self.top.class_path.elements());
            Scope {
                class_path: Arc::new(ClassPath::new(elements)),
                judged: (0..nest.elements.len()).collect(),
            }
        })
    }

    pub fn confirm_unchanged(&self) -> Result<(), SourceError> {
        self.top.class_path.confirm_unchanged()?;
        let mut nested = self.nests.iter().flat_map(|nest| &nest.elements);
        nested.try_for_each(Element::confirm_unchanged)
    }
}

pub struct ScopesBuilder {
    dialect: Dialect,
    pub top: ClassPathBuilder,
    judged: BTreeSet<usize>,
    nests: Vec<Nest>,
}

impl ScopesBuilder {
    pub fn new(dialect: Dialect) -> Self {
        Self {
            dialect,
            top: ClassPathBuilder::new(dialect),
            judged: BTreeSet::new(),
            nests: Vec::new(),
        }
    }

    /// Adds an input and all that is nested in it, and tells whether there is a class among that.
    pub fn add_input(&mut self, input: Element) -> Result<bool, SourceError> {
        let mut pending = Vec::new();
        let mut has_classes = self.add(vec![input], Place::Top, &mut pending);
        let mut allowance = limits::NESTED_ARCHIVES_SIZE;
        while let Some((holder, mut place)) = pending.pop() {
            // All that is in one file is opened before the next file is.
            if holder.file().is_some() {
                allowance = limits::NESTED_ARCHIVES_SIZE;
            }
            let Contents {
                loose,
                applications,
            } = Contents::of(&holder, self.dialect, &mut allowance)?;
            if !loose.is_empty() && !uses_own_archives(&holder) {
                place = self.new_nest(place, &holder)?;
            }
            has_classes |= self.add(loose, place, &mut pending);
            for class_path in applications {
                let nest = self.new_nest(place, &holder)?;
                has_classes |= self.add(class_path, nest, &mut pending);
            }
        }
        Ok(has_classes)
    }

    pub fn build(self) -> Scopes {
        let top = Scope {
            class_path: Arc::new(self.top.build()),
            judged: self.judged.into_iter().collect(),
        };
        Scopes {
            top,
            nests: self.nests,
        }
    }

    /// Tells whether they have a class of their own, or were given before.
    fn add(
        &mut self,
        elements: Vec<Element>,
        place: Place,
        pending: &mut Vec<(Element, Place)>,
    ) -> bool {
        let mut has_classes = false;
        for element in elements {
            match place {
                Place::Nest(nest) => self.nests[nest].elements.push(element.clone()),
                Place::Top if self.judged.insert(self.top.add(element.clone())) => {}
                Place::Top => {
                    has_classes = true;
                    continue;
                }
            }
            has_classes |= own_classes(&element).next().is_some();
            pending.push((element, place));
        }
        has_classes
    }

    fn new_nest(&mut self, within: Place, holder: &Element) -> Result<Place, SourceError> {
        if self.nests.len() == limits::NESTS {
            let problem = format!(
                "it is past the limit of {} applications and archives of archives",
                limits::NESTS
            );
            return Err(SourceError::new(holder.location(), damaged(problem)));
        }
        self.nests.push(Nest {
            elements: Vec::new(),
            within,
        });
        Ok(Place::Nest(self.nests.len() - 1))
    }
}
