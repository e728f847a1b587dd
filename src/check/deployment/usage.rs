//! Which elements of a class path use which others, as their constant pools tell.

use rayon::prelude::*;

use crate::check::frameworks::reading::files;
use crate::classfile::ClassFile;
use crate::dialect::Dialect;
use crate::names::Name;
use crate::source::{ClassPath, Element, class_file_path};

pub struct Usage {
    /// For each element, whether it leads to each other one, directly or not.
    leads_to: Vec<Vec<bool>>,
    /// For each element, whether it has a class that no earlier one hides.
    has_classes: Vec<bool>,
}

impl Usage {
    pub fn of(class_path: &ClassPath, dialect: Dialect) -> Self {
        let used_by = |element: &Element| {
            let holders = |file: &ClassFile| {
                let pool = file.pool();
                let names = (1..pool.count()).filter_map(|index| pool.class_name(index));
                let mut holders = Vec::new();
                for name in names {
                    holders.extend(class_path.holders(&class_file_path(name)));
                }
                holders.dedup();
                Some(holders)
            };
            let mut used = files::scan(element, dialect, holders).concat();
            used.sort_unstable();
            used.dedup();
            used
        };
        let uses: Vec<_> = class_path.elements().par_iter().map(used_by).collect();
        let positions = 0..uses.len();
        Self {
            leads_to: positions
                .clone()
                .map(|start| closure(&uses, start))
                .collect(),
            has_classes: positions
                .map(|it| class_path.classes_of(it, |_| true).next().is_some())
                .collect(),
        }
    }

    pub fn leads_to(&self, user: usize, used: usize) -> bool {
        self.leads_to[user][used]
    }

    /// How many elements one leads to.
    pub fn breadth(&self, element: usize) -> usize {
        self.leads_to[element]
            .iter()
            .filter(|&&leads| leads)
            .count()
    }

    /// The elements that nothing uses, apart from what they use themselves. The application is one of them.
    pub fn unused(&self) -> Vec<usize> {
        let elements = || (0..self.has_classes.len()).filter(|&it| self.has_classes[it]);
        let is_above = |one, other| self.leads_to(one, other) && !self.leads_to(other, one);
        elements()
            .filter(|&element| !elements().any(|user| is_above(user, element)))
            .collect()
    }
}

fn closure(uses: &[Vec<usize>], start: usize) -> Vec<bool> {
    let mut is_reached = vec![false; uses.len()];
    let mut pending = vec![start];
    while let Some(element) = pending.pop() {
        if !std::mem::replace(&mut is_reached[element], true) {
            pending.extend(&uses[element]);
        }
    }
    is_reached
}

/// Whether a class declares the classic main method. This only tells programs from libraries: the launcher's own
/// rule is wider.
pub fn has_main_method(file: &ClassFile) -> bool {
    file.methods.iter().any(|method| {
        file.utf8(method.name) == b"main"
            && file.utf8(method.descriptor) == b"([Ljava/lang/String;)V"
            && method.access.is_static()
            && method.access.is_public()
    })
}

/// The class that an element's manifest names if it holds that, or else its classes with a main method.
pub fn main_classes(element: &Element, dialect: Dialect) -> Vec<Name> {
    let manifest = element.archive().and_then(|archive| archive.manifest());
    if let Some(class) = manifest.and_then(|it| it.main().get("Main-Class"))
        && let class = Name::from_dotted(class.trim())
        && element.holds(&class_file_path(&class))
    {
        return vec![class];
    }
    files::scan(element, dialect, |file| {
        has_main_method(file).then(|| file.name().into())
    })
}
