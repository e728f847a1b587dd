//! Jars as people name them, and what one needs of another.

use serde::Serialize;

/// What a finding's jar expects of another one.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Need {
    /// The package of the class that is missing, or is not as expected.
    pub package: String,
    /// The jar or folder that has this package, if one does.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub source: Option<String>,
    /// The library that is needed, by its Maven artifact or else its file, if that is known.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub library: Option<String>,
    /// The version of that library which is deployed.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub deployed: Option<String>,
    /// The version that the finding's jar asks for, in its POM or its manifest.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub wanted: Option<String>,
    /// Whether the library is absent though the POM of the finding's jar requires it.
    #[serde(skip)]
    pub(crate) is_declared: bool,
    /// The shortest prefix of the package under which nothing is deployed.
    #[serde(skip)]
    pub(crate) namespace: Option<String>,
    /// If no jar has the package, the one with the nearest package above it.
    #[serde(skip)]
    pub(crate) nearest: Option<String>,
}

impl Need {
    /// With nothing known but the package.
    pub(crate) fn of(package: String) -> Self {
        Self {
            package,
            source: None,
            library: None,
            deployed: None,
            wanted: None,
            is_declared: false,
            namespace: None,
            nearest: None,
        }
    }
}

/// A loader of the deployment.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct LoaderOutline {
    pub name: String,
    pub parent: Option<String>,
    /// Its jars and folders, in the order in which it searches them.
    pub sources: Vec<String>,
}

/// The name and the version of a jar or folder.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Library<'a> {
    pub name: &'a str,
    pub version: Option<&'a str>,
}

impl<'a> Library<'a> {
    /// From `group:artifact:version` if that is known, and else from a file name such as `guava-33.0-jre.jar`.
    pub fn of(location: &'a str, coordinates: Option<&'a str>) -> Self {
        let file = location.rsplit(['/', '\\']).next().unwrap_or(location);
        let parts: Vec<_> = coordinates.unwrap_or_default().split(':').collect();
        // A shaded jar may hold the coordinates of one of its libraries and none of its own.
        if let [_, name, version] = parts[..]
            && file.contains(name)
        {
            let version = Some(version);
            return Self { name, version };
        }
        let Some(stem) = file.strip_suffix(".jar") else {
            return Self::unversioned(location);
        };
        let is_version = |rest: &str| {
            let after = rest.trim_start_matches(|c: char| c.is_ascii_digit());
            after.len() < rest.len() && (after.is_empty() || after.starts_with('.'))
        };
        let mut splits = stem
            .match_indices('-')
            .map(|(at, _)| (&stem[..at], &stem[at + 1..]));
        match splits.find(|(_, rest)| is_version(rest)) {
            Some((name, version)) => Self {
                name,
                version: Some(version),
            },
            None => Self::unversioned(file),
        }
    }

    fn unversioned(name: &'a str) -> Self {
        Self {
            name,
            version: None,
        }
    }
}

impl std::fmt::Display for Library<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match self.version {
            Some(version) => write!(out, "{} {version}", self.name),
            None => out.write_str(self.name),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::Library;

    #[test]
    fn a_jar_is_named_by_its_coordinates_or_its_file() {
        for (location, coordinates, expected) in [
            ("lib/guava-33.0-jre.jar", None, "guava 33.0-jre"),
            (
                "a.war!/lib/log4j-1.2-api-2.20.jar",
                Some("g:log4j-1.2-api:2.20"),
                "log4j-1.2-api 2.20",
            ),
            (
                "lib/hibernate-2nd-cache-5.jar",
                None,
                "hibernate-2nd-cache 5",
            ),
            ("out/app.jar", Some("g:shaded-in:1"), "app.jar"),
            ("target/classes", None, "target/classes"),
        ] {
            assert_eq!(Library::of(location, coordinates).to_string(), expected);
        }
    }
}
