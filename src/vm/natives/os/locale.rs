//! The locale that the environment asks for, read without changing the process's own.

use std::ffi::CStr;
use std::sync::LazyLock;

pub const UTF_8: &str = "UTF-8";
pub const ASCII: &str = "ANSI_X3.4-1968";

/// The locale's encoding, or nothing if it is not installed, so that the `C` locale applies.
static CODESET: LazyLock<Option<String>> = LazyLock::new(|| {
    // SAFETY: the locale is checked before use, and the name of its encoding is copied before it is freed.
    unsafe {
        let locale = libc::newlocale(libc::LC_ALL_MASK, c"".as_ptr(), std::ptr::null_mut());
        (!locale.is_null()).then(|| {
            let name = CStr::from_ptr(libc::nl_langinfo_l(libc::CODESET, locale))
                .to_string_lossy()
                .into_owned();
            libc::freelocale(locale);
            name
        })
    }
});

/// Of file names, the environment and the terminal.
pub fn encoding() -> &'static str {
    CODESET.as_deref().unwrap_or(ASCII)
}

#[derive(Debug, Default, PartialEq, Eq)]
pub struct Locale {
    pub language: String,
    pub country: Option<String>,
    pub script: Option<String>,
    pub variant: Option<String>,
}

impl Locale {
    /// The locale of a category such as `LC_MESSAGES`.
    pub fn of_category(category: &str) -> Self {
        let variable = |name| std::env::var(name).ok().filter(|value| !value.is_empty());
        let name = ["LC_ALL", category, "LANG"].into_iter().find_map(variable);
        match name.as_deref() {
            Some(name) if CODESET.is_some() && name != "C" && name != "POSIX" => Self::parse(name),
            _ => Self::parse("en_US"),
        }
    }

    /// Reads `language_COUNTRY.encoding@modifier`.
    fn parse(name: &str) -> Self {
        let (name, modifier) = name.split_once('@').unwrap_or((name, ""));
        let mut parts = name.split('.').next().unwrap_or_default().split('_');
        let script = match modifier {
            "arabic" => Some("Arab"),
            "cyrillic" => Some("Cyrl"),
            "devanagari" => Some("Deva"),
            "latin" | "iqtelif" => Some("Latn"),
            _ => None,
        };
        let variant = match modifier {
            "nynorsk" => Some("NY"),
            "valencia" => Some("valencia"),
            _ => None,
        };
        Self {
            language: parts
                .next()
                .filter(|&language| language != "C")
                .unwrap_or("en")
                .into(),
            country: parts.next().map(Into::into),
            script: script.map(Into::into),
            variant: variant.map(Into::into),
        }
    }
}
