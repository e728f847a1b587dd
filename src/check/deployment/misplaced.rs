//! Things on a class path whose classes no loader would find there.

use std::path::Path;

use super::container::has_extension;
use crate::classfile;
use crate::error::Error;
use crate::names::printable;
use crate::source::{Element, class_name_at};

/// Where WARs and Spring Boot jars keep their code.
const NESTED_FOLDERS: [&str; 4] = [
    "WEB-INF/classes/",
    "WEB-INF/lib/",
    "BOOT-INF/classes/",
    "BOOT-INF/lib/",
];

/// Refuses a WAR, an EAR or a Spring Boot jar.
pub fn refuse_applications(elements: &[Element]) -> Result<(), Error> {
    let is_nested_code = |path: &str| {
        NESTED_FOLDERS.iter().any(|folder| path.starts_with(folder))
            && (path.ends_with(".class") || has_extension(path, "jar"))
    };
    let is_application = |element: &&Element| {
        has_extension(element.location(), "ear") || element.paths().any(is_nested_code)
    };
    match elements
        .iter()
        .find(is_application)
        .map(|it| printable(it.location()))
    {
        Some(location) => Err(Error::Usage(format!(
            "a class path does not see the code inside {location}; write `check {location}`"
        ))),
        None => Ok(()),
    }
}

/// Refuses any of `folders` that holds a jar which is not on the class path.
pub fn refuse_jar_folders(folders: &[Element], class_path: &[Element]) -> Result<(), Error> {
    for folder in folders {
        let Some(root) = folder.file() else { continue };
        let is_left_out = |path: &str| {
            let jar = root.join(path).canonicalize();
            jar.is_ok_and(|jar| class_path.iter().all(|it| it.file() != Some(&jar)))
        };
        let mut jars = folder
            .paths()
            .filter(|path| !path.contains('/') && has_extension(path, "jar"));
        if jars.any(is_left_out) {
            let location = printable(folder.location());
            return Err(Error::Usage(format!(
                "a class path does not see the jars in {location}; write '{location}/*'"
            )));
        }
    }
    Ok(())
}

/// Refuses a folder that is above or below the root of its packages, so that no class is where its name says.
pub fn refuse_wrong_level(element: &Element) -> Result<(), Error> {
    let mut root = None;
    for path in element.paths() {
        let Some(place) = class_name_at(path) else {
            continue;
        };
        let bytes = element
            .source()
            .read(path)
            .ok()
            .flatten()
            .unwrap_or_default();
        let name = classfile::name_of(&bytes).map(|name| name.to_string());
        match name.and_then(|name| package_root(element, place, &name)) {
            Some(found) => _ = root.get_or_insert(found),
            None => return Ok(()),
        }
    }
    match root {
        Some(root) => Err(Error::Usage(format!(
            "no class in {} is where its package says; name {} instead",
            printable(element.location()),
            printable(&root)
        ))),
        None => Ok(()),
    }
}

/// Where the packages start, if the class `name` lies at `place` because that is above or below `element`.
fn package_root(element: &Element, place: &str, name: &str) -> Option<String> {
    let location = Path::new(element.location());
    if let Some(folders) = place.strip_suffix(name).and_then(|it| it.strip_suffix('/')) {
        return Some(location.join(folders).display().to_string());
    }
    let package = name.strip_suffix(place)?.strip_suffix('/')?;
    let folder = element.file().filter(|folder| folder.ends_with(package))?;
    let above = if location.ends_with(package) {
        location
    } else {
        folder
    };
    let root = above.ancestors().nth(package.split('/').count())?;
    Some(Path::new(".").join(root).display().to_string())
}
