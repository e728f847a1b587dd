//! Every difference between JDK releases, by name. No other module compares release numbers.

/// Declares differences as `/// What holds` `name: [releases];`. Each becomes a predicate of [`Dialect`]
/// and a row of [`Dialect::differences`].
macro_rules! differences {
    ($($(#[doc = $doc:literal])+ $name:ident: [$($release:literal),+];)*) => {
        impl super::Dialect {
            $(
                $(#[doc = $doc])+
                pub const fn $name(self) -> bool {
                    matches!(self.behaves_like, $($release)|+)
                }
            )*
        }

        pub(super) const DIFFERENCES: &[super::Difference] = &[
            $(super::Difference { name: stringify!($name), summary: concat!($($doc),+), releases: &[$($release),+] }),*
        ];
    };
}

mod archive;
mod format;
mod library;
mod link;
mod platform;
mod runtime;
mod verify;

/// One way in which releases differ.
#[derive(Clone, Copy, Debug)]
pub struct Difference {
    pub name: &'static str,
    pub summary: &'static str,
    /// The releases of [`Dialect::RELEASES`] for which the summary holds.
    pub releases: &'static [u16],
}

/// The behaviour and wording of one JDK release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dialect {
    release: u16,
    behaves_like: u16,
    preview: bool,
    jar_release: Option<u16>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
#[error("JDK {0} is not supported; use JDK 8, 11, 17, 21 or 25")]
pub struct UnsupportedRelease(pub u16);

impl Dialect {
    /// The releases whose behaviour was observed.
    pub const RELEASES: [u16; 5] = [8, 11, 17, 21, 25];

    /// The dialect of a release. One that was not observed behaves like the nearest older one that was.
    pub fn of(release: u16) -> Result<Self, UnsupportedRelease> {
        let behaves_like = Self::RELEASES.into_iter().rfind(|&known| known <= release);
        Ok(Self {
            release,
            behaves_like: behaves_like.ok_or(UnsupportedRelease(release))?,
            preview: false,
            jar_release: Some(release),
        })
    }

    /// This dialect under `--enable-preview`, or without it.
    #[must_use]
    pub const fn with_preview(self, preview: bool) -> Self {
        Self { preview, ..self }
    }

    /// This dialect with multi-release jars serving another release, or with `None` read as plain jars.
    #[must_use]
    pub(crate) const fn with_jar_release(self, jar_release: Option<u16>) -> Self {
        Self {
            jar_release,
            ..self
        }
    }

    /// The release that multi-release jars serve, unless they are read as plain jars.
    pub(crate) const fn jar_release(self) -> Option<u16> {
        if self.reads_multi_release_jars() {
            self.jar_release
        } else {
            None
        }
    }

    pub const fn release(self) -> u16 {
        self.release
    }

    /// The observed release whose rules apply.
    pub const fn behaves_like(self) -> u16 {
        self.behaves_like
    }

    pub const fn preview_enabled(self) -> bool {
        self.preview
    }

    /// The newest major class-file version that this release loads.
    pub const fn newest_class_version(self) -> u16 {
        self.release.saturating_add(44)
    }

    /// All known differences, by area.
    pub fn differences() -> [(&'static str, &'static [Difference]); 7] {
        [
            ("Class files", format::DIFFERENCES),
            ("Verification", verify::DIFFERENCES),
            ("Loading and linking", link::DIFFERENCES),
            ("The class library", library::DIFFERENCES),
            ("Archives", archive::DIFFERENCES),
            ("Running programs", runtime::DIFFERENCES),
            ("The operating system", platform::DIFFERENCES),
        ]
    }
}
