//! What the fuzz targets share.

use std::sync::LazyLock;

use arbitrary::Unstructured;
use classproof::Jdk;
use classproof::generate::{Case, Family, Mutator};

/// The JDK of JAVA_HOME, else PATH.
pub static JDK: LazyLock<Jdk> =
    LazyLock::new(|| Jdk::find(None).unwrap_or_else(|error| panic!("{error}")));

/// The families whose cases are loaded and linked, and never run.
pub const FAMILIES: [Family; 3] = [Family::Format, Family::Code, Family::Hierarchy];

/// `case` after one of the mutators of those families, unless that one finds nothing to change.
pub fn mutate(u: &mut Unstructured<'_>, case: &Case) -> Option<Case> {
    static MUTATORS: LazyLock<Vec<Mutator>> =
        LazyLock::new(|| FAMILIES.into_iter().flat_map(Family::mutators).collect());
    u.choose(&MUTATORS).ok()?.apply(u, case, JDK.dialect())
}
