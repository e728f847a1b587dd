//! Annotations as Spring reads them: from class files, and through the annotations on annotations.

use std::rc::Rc;

use hashbrown::{HashMap, HashSet};

use crate::check::frameworks::Scope;
use crate::check::frameworks::reading::annotations::{self, Annotation, Value};
use crate::classfile::{ClassFile, Span, counted_rows};
use crate::names::{Name, descriptor};

/// The packages of the annotations that Spring gives a meaning. Their simple names do not clash.
const PACKAGES: [&str; 8] = [
    "org/springframework/stereotype",
    "org/springframework/context/annotation",
    "org/springframework/boot/autoconfigure",
    "org/springframework/boot/autoconfigure/condition",
    "org/springframework/boot/context/properties",
    "jakarta/inject",
    "javax/inject",
    "jakarta/annotation",
];

pub fn is_annotation(file: &ClassFile) -> bool {
    file.indices(file.interfaces)
        .any(|it| file.class_name(it) == b"java/lang/annotation/Annotation")
}

/// The simple name of one of Spring's annotations, and nothing for any other.
pub fn role(annotation: &Annotation) -> &str {
    let package = descriptor::package(&annotation.kind);
    if !PACKAGES.iter().any(|it| it.as_bytes() == package) {
        return "";
    }
    str::from_utf8(&annotation.kind[package.len() + 1..]).unwrap_or_default()
}

/// The annotations on a class or a method, and those on them.
pub struct Merged(pub Vec<Annotation>);

impl Merged {
    pub fn with_role<'m>(&'m self, wanted: &'m str) -> impl Iterator<Item = &'m Annotation> {
        self.0.iter().filter(move |it| role(it) == wanted)
    }

    pub fn has(&self, wanted: &str) -> bool {
        self.with_role(wanted).next().is_some()
    }

    /// The classes that an element of the annotations in this role has, as literals or by name.
    pub fn classes(&self, role: &str, element: &str) -> Vec<Name> {
        self.with_role(role)
            .flat_map(|it| it.classes(element))
            .collect()
    }
}

/// The class files that have been read.
#[derive(Default)]
pub struct Metadata(HashMap<Name, Option<Rc<ClassFile>>>);

impl Metadata {
    pub fn file(&mut self, scope: &Scope<'_>, name: &[u8]) -> Option<Rc<ClassFile>> {
        let read = || scope.file(name).map(Rc::new);
        self.0.entry(name.into()).or_insert_with(read).clone()
    }

    pub fn merged(&mut self, scope: &Scope<'_>, file: &ClassFile, table: Span) -> Merged {
        let mut all = annotations::read(file, table);
        let mut expanded = HashSet::new();
        let mut next = 0;
        while let Some(annotation) = all.get(next).cloned() {
            next += 1;
            // A repeated annotation is in the value of its container.
            for value in annotation.items("value") {
                if let Value::Annotation(repeated) = value {
                    all.push(repeated.clone());
                }
            }
            if !super::conditions::is_built_in(role(&annotation))
                && expanded.insert(annotation.kind.clone())
                && let Some(definition) = self.file(scope, &annotation.kind)
            {
                all.extend(annotations::read(&definition, definition.attributes));
            }
        }
        Merged(all)
    }
}

/// The classes that a class declares as its members.
pub fn member_classes(file: &ClassFile) -> Vec<Name> {
    let rows = file
        .attribute(file.attributes, "InnerClasses")
        .into_iter()
        .flat_map(counted_rows);
    let is_own = |outer| file.pool().class_name(outer) == Some(file.name());
    let members = rows.filter(|&[_, outer, _, _]| is_own(outer));
    let mut names: Vec<Name> = members
        .filter_map(|[inner, ..]| file.pool().class_name(inner))
        .map(Name::from)
        .collect();
    // Compilers list them last first.
    names.reverse();
    names
}
