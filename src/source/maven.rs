//! The coordinates that Maven leaves in the jars that it builds.

use super::Element;

/// `group:artifact:version`. A shaded jar describes several artifacts, of which only the one in its name counts.
pub fn coordinates(element: &Element) -> Option<String> {
    let is_descriptor =
        |path: &&str| path.starts_with("META-INF/maven/") && path.ends_with("/pom.properties");
    let descriptors: Vec<&str> = element.paths().filter(is_descriptor).collect();
    let file_name = element.location().rsplit('/').next()?;
    let is_own = |path: &&str| {
        path.rsplit('/')
            .nth(1)
            .is_some_and(|artifact| file_name.starts_with(artifact))
    };
    let path = match descriptors[..] {
        [only] => only,
        _ => descriptors
            .into_iter()
            .filter(is_own)
            .max_by_key(|path| path.len())?,
    };
    let bytes = element.source().read(path).ok()??;
    let text = String::from_utf8_lossy(&bytes);
    let value = |key: &str| {
        text.lines()
            .find_map(|line| Some(line.strip_prefix(key)?.strip_prefix('=')?.trim()))
    };
    Some([value("groupId")?, value("artifactId")?, value("version")?].join(":"))
}
