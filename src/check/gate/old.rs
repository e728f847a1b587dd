//! The last good deployment, from the new one and the part of it that was different.

use std::ffi::OsStr;
use std::path::Path;

use crate::check::Checker;
use crate::error::Error;
use crate::jdk::{Jdk, Main};
use crate::source::expand_class_path;

/// `None` if there is nothing to compare with.
pub fn checker(
    new: &Checker,
    path: Option<&OsStr>,
    jdk: Option<&Jdk>,
) -> Result<Option<Checker>, Error> {
    if path.is_none() && jdk.is_none() {
        return Ok(None);
    }
    let mut old = new.clone().list_notes(true);
    old.jdk = jdk.unwrap_or(&new.jdk).clone();
    if let Some(path) = path {
        replace_application(&mut old, path)?;
    }
    Ok(Some(old))
}

fn replace_application(old: &mut Checker, path: &OsStr) -> Result<(), Error> {
    // As a class path it would mean the current folder, but it is more likely a variable that was never set.
    if path.is_empty() {
        return Err(Error::Usage("the old deployment's path is empty".into()));
    }
    let paths = match Path::new(path) {
        whole if whole.exists() => vec![whole.to_owned()],
        _ => expand_class_path(path)?,
    };
    let is_like_named = match (&old.applications[..], &paths[..]) {
        ([new], [only]) => new.is_dir() == only.is_dir(),
        _ => false,
    };
    let is_in_container = paths.iter().any(|it| is_for_container(it));
    let launch = &mut old.launch;
    let has_only_modules = old.applications.is_empty()
        && launch.class_path.is_none()
        && !launch.module_path.is_empty();
    match (&mut launch.main, &paths[..]) {
        (Some(Main::Jar(jar)), [only]) if only.is_file() || jar.is_dir() => jar.clone_from(only),
        (Some(Main::Module { .. }), _) => launch.module_path = paths,
        (None, _) if has_only_modules => launch.module_path = paths,
        (None, _) if is_in_container => old.applications = paths,
        (None | Some(Main::Class(_)), _) if is_like_named || launch.class_path.is_none() => {
            old.applications = paths;
        }
        (Some(Main::Jar(_)), _) => {
            (launch.main, launch.class_path, old.applications) = (None, None, paths)
        }
        _ => {
            launch.class_path = Some(path.to_string_lossy().into_owned());
            launch.has_literal_class_path = false;
            old.applications.clear();
        }
    }
    Ok(())
}

/// Whether it is a WAR or an EAR, under which the class path is the container's.
fn is_for_container(path: &Path) -> bool {
    let extension = path.extension().map(OsStr::to_ascii_lowercase);
    extension.is_some_and(|it| it == "war" || it == "ear")
        || path.join("WEB-INF").is_dir()
        || path.join("META-INF/application.xml").is_file()
}
