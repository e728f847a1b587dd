//! How releases differ in the class file format (JVMS 4.8).

use std::sync::LazyLock;

use super::Dialect;

differences! {
    /// Every unsupported class-file version is reported as too recent, and only the newest major version limits the minor.
    has_one_version_error: [8];
    /// A minor version other than zero is refused from major version 46 on, not only from 56.
    refuses_old_minor_versions: [11];
    /// The tag of a dynamic constant is known, so that in an old class it is "not supported" rather than "unknown".
    knows_dynamic_constants: [11, 17, 21, 25];
    /// Versions 45.0 to 45.2 have a `Code` attribute with narrower sizes.
    reads_narrow_code_attribute: [8, 11];
    /// A class name may have an empty part, and one in a descriptor anything but a dot.
    has_lax_class_names: [8];
    /// Before version 49, a class name may end in a slash.
    allows_trailing_slash_in_old_names: [8, 11, 17];
    /// Names and descriptors are checked where a reference uses them, not in each `NameAndType`.
    checks_names_at_references: [8];
    /// An empty descriptor is refused at a field reference that precedes its name-and-type, not only at that.
    refuses_empty_descriptor_at_reference: [8, 11];
    /// A `NameAndType` for `<init>` or `<clinit>` must have an initialiser's descriptor, even if nothing uses it.
    checks_initializer_in_name_and_type: [8, 11, 17];
    /// A `<clinit>` that is not static or takes arguments is an ordinary method, and an interface may have `<init>`.
    has_lax_initializers: [8];
    /// A constructor, and before version 52 an interface's method, may have several visibilities at once.
    has_lax_method_visibility: [8];
    /// `Signature`, `SourceDebugExtension` and annotations other than type annotations may be repeated.
    allows_repeated_metadata: [8];
    /// `EnclosingMethod` is four bytes long, whatever length it declares.
    ignores_enclosing_method_length: [8];
    /// A class that calls itself an array is refused under that name, not the one that it was asked for by.
    takes_name_before_checking_it: [8, 11];
    /// "Wrong name" gives the name in the file first and the name asked for second.
    wrong_name_starts_with_actual: [11];
}

/// Runs of code points: the first of each, and its role in each release. `javasrc/tables/identifiers.sh` prints them.
static IDENTIFIERS: LazyLock<Vec<(u32, &str)>> = LazyLock::new(|| {
    let runs = include_str!("identifiers.txt")
        .split_ascii_whitespace()
        .filter_map(|run| run.split_once(':'));
    runs.filter_map(|(first, roles)| Some((u32::from_str_radix(first, 16).ok()?, roles)))
        .collect()
});

impl Dialect {
    /// The dialect of the newest observed release, for work that no JDK is named for.
    pub const NEWEST: Self = {
        let release = Self::RELEASES[Self::RELEASES.len() - 1];
        Self {
            release,
            behaves_like: release,
            preview: false,
            jar_release: Some(release),
        }
    };

    /// Whether `Character` lets a code point stand in a Java identifier, as names must before class-file version 49.
    /// That follows the release's version of Unicode.
    pub fn allows_in_identifier(self, code_point: u32, is_first: bool) -> bool {
        let (_, roles) =
            IDENTIFIERS[IDENTIFIERS.partition_point(|&(first, _)| first <= code_point) - 1];
        let mut by_release = Self::RELEASES.into_iter().zip(roles.chars());
        by_release.any(|(release, role)| {
            release == self.behaves_like && (role == 'S' || role == 'P' && !is_first)
        })
    }
}
