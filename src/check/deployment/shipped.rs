//! What a file or a folder that is given on its own turns out to be.

use std::path::{Path, PathBuf};

use super::container::{Container, has_extension};
use super::{distribution, ear, nested};
use crate::error::Error;
use crate::source::{Folder, Source, SourceError, class_name_at};

pub enum Shipped {
    /// With whether `java -jar` would start it by Spring Boot's launcher.
    War(PathBuf, bool),
    Ear(PathBuf),
    /// A jar that `java -jar` starts, or an unpacked Spring Boot jar.
    Executable(PathBuf),
    /// A class file, a jar or a folder of classes.
    Library(PathBuf),
    /// The jars of a folder, with the main classes that its start scripts name.
    Distribution(distribution::Distribution),
}

impl Shipped {
    /// A folder of WARs is several things.
    pub fn recognise(path: &Path) -> Result<Vec<Self>, Error> {
        let path = path.to_owned();
        if has_extension(&path, "class") {
            return Ok(vec![Self::Library(path)]);
        }
        let container = Container::open(&path)?;
        let manifest = container.manifest()?;
        let is_launched = nested::is_launcher(&manifest) || container.has_folder("BOOT-INF/");
        let has_main = manifest.get("Main-Class").is_some();
        let shipped = if has_extension(&path, "ear") || container.has(ear::DESCRIPTOR) {
            Self::Ear(path)
        } else if has_extension(&path, "war")
            || container.has_folder("WEB-INF/") && !has_extension(&path, "jar")
        {
            Self::War(path, is_launched)
        } else if is_launched || has_main && path.is_file() {
            Self::Executable(path)
        } else if path.is_dir() {
            return Self::in_folder(&path, &container);
        } else {
            Self::Library(path)
        };
        Ok(vec![shipped])
    }

    fn in_folder(path: &Path, folder: &Container) -> Result<Vec<Self>, Error> {
        let archives = |extension| -> Result<Vec<PathBuf>, SourceError> {
            let names = folder.archives("", extension)?;
            Ok(names.iter().map(|name| path.join(name)).collect())
        };
        let (jars, mut applications) = (
            archives("jar")?,
            [archives("war")?, archives("ear")?].concat(),
        );
        // Tomcat unpacks `shop.war` to `shop` beside it.
        for child in folder.children("")? {
            if folder.has_folder(&format!("{child}/WEB-INF/"))
                && !folder.has(&format!("{child}.war"))
                && !has_extension(&child, "war")
            {
                applications.push(path.join(child));
            }
        }
        let files = Folder::new(path)
            .list()
            .map_err(|cause| SourceError::new(path, cause))?;
        let has_classes = files
            .iter()
            .any(|file| class_name_at(file).is_some() && !file.contains("/WEB-INF/"));
        if has_classes {
            return Ok(vec![Self::Library(path.to_owned())]);
        }
        if !applications.is_empty() {
            let each = applications.iter().map(|it| Self::recognise(it));
            return Ok(each
                .collect::<Result<Vec<_>, _>>()?
                .into_iter()
                .flatten()
                .collect());
        }
        // The jars in `lib` are that jar's business if it has a launcher or a `Class-Path`.
        if let [jar] = &jars[..] {
            let manifest = Container::open(jar)?.manifest()?;
            let is_complete =
                nested::is_launcher(&manifest) || manifest.get("Class-Path").is_some();
            if is_complete && manifest.get("Main-Class").is_some() {
                return Ok(vec![Self::Executable(jar.clone())]);
            }
        }
        Ok(vec![match distribution::read(path, folder)? {
            Some(distribution) => Self::Distribution(distribution),
            None => Self::Library(path.to_owned()),
        }])
    }
}
