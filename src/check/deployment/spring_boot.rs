//! The loader that Spring Boot's launchers make: `JarLauncher`, `WarLauncher` and `PropertiesLauncher`.

use std::path::{Path, PathBuf};

use super::container::{Container, Unpacker, has_extension};
use super::placeholders;
use super::topology::Definer;
use crate::check::frameworks::reading::properties;
use crate::error::Error;
use crate::jdk::{Launch, Main};
use crate::source::{Element, Folder, Section, Source, SourceError};
use crate::static_host::Delegation;

/// The package of the launchers, or the one above it from 3.2 on.
pub const LAUNCHERS: &str = "org.springframework.boot.loader.";

impl Unpacker<'_> {
    /// Adds the loader, and gives its position and the class that is started.
    pub fn spring_boot(
        &mut self,
        jar: &Container,
        manifest: &Section,
    ) -> Result<(usize, Option<String>), Error> {
        let launch = self.topology.launch.clone();
        let launcher = match &launch.main {
            Some(Main::Class(class)) => class,
            _ => manifest.get("Main-Class").unwrap_or_default().trim(),
        };
        let (mut elements, mut main) = (Vec::new(), None);
        if launcher.starts_with(LAUNCHERS) && launcher.ends_with(".PropertiesLauncher") {
            let settings = LoaderSettings::read(&launch, jar, manifest)?;
            let goes_deep = launcher.contains(".launch.");
            for path in properties::items(&settings.get("path")?.unwrap_or_default()) {
                elements.extend(self.on_loader_path(jar, &settings.home, path, goes_deep)?);
            }
            main = settings.get("main")?;
        }
        elements.extend(self.packed_in(jar, manifest)?);
        let loader = self.add_loader("spring-boot", 0, Delegation::ParentFirst, elements);
        self.topology.loaders[loader].definer = Definer::SpringBoot;
        let main = main.or_else(|| manifest.get("Start-Class").map(str::to_owned));
        Ok((loader, main))
    }

    fn packed_in(&mut self, jar: &Container, manifest: &Section) -> Result<Vec<Element>, Error> {
        let root = if jar.has_folder("BOOT-INF/") || !jar.has_folder("WEB-INF/") {
            "BOOT-INF"
        } else {
            "WEB-INF"
        };
        let mut paths = jar.archives(&format!("{root}/lib/"), "jar")?;
        paths.extend(jar.archives("WEB-INF/lib-provided/", "jar")?);
        if let Container::Unpacked(_) = jar {
            let default = format!("{root}/classpath.idx");
            let index = manifest
                .get("Spring-Boot-Classpath-Index")
                .unwrap_or(&default);
            order_by_index(&mut paths, &jar.read(index)?.unwrap_or_default());
        }
        let mut elements = vec![jar.classes(&format!("{root}/classes/"))?];
        elements.extend(self.jars(jar, &paths)?);
        Ok(elements)
    }

    /// What one item of `loader.path` names, on disk and in the jar. The launcher passes over what is in neither.
    fn on_loader_path(
        &mut self,
        jar: &Container,
        home: &Path,
        item: &str,
        goes_deep: bool,
    ) -> Result<Vec<Element>, Error> {
        if item.contains('!') {
            return Err(Error::Usage(format!(
                "loader.path names a place inside another jar, `{}`; unpack that jar and name the folder",
                item.escape_debug()
            )));
        }
        let item = item.strip_prefix("file:").unwrap_or(item);
        let item = item.trim_start_matches("./").trim_end_matches('*');
        let (place, mut paths) = (home.join(item), Vec::new());
        if place.is_dir() {
            let files = Folder::new(&place).list();
            let mut files = files.map_err(|cause| SourceError::new(&place, cause))?;
            files.retain(|file| is_archive(file) && (goes_deep || !file.contains('/')));
            files.sort_unstable();
            paths.push(place.clone());
            paths.extend(files.iter().map(|file| place.join(file)));
        } else if place.is_file() && is_archive(item) {
            paths.push(place);
        }
        let open = |path: &PathBuf| Element::open(path, Some(self.dialect), true);
        let mut elements = paths.iter().map(open).collect::<Result<Vec<_>, _>>()?;
        let folder = format!("{}/", item.trim_end_matches('/'));
        if Path::new(item).is_absolute() || item.contains("..") {
            return Ok(elements);
        }
        if is_archive(item) && jar.has(item) {
            elements.extend(self.jars(jar, &[item.to_owned()])?);
        } else if jar.has_folder(&folder) {
            elements.push(jar.classes(&folder)?);
            elements.extend(self.jars(jar, &jar.archives(&folder, "jar")?)?);
        }
        Ok(elements)
    }
}

fn is_archive(path: &str) -> bool {
    has_extension(path, "jar") || has_extension(path, "zip")
}

/// The `loader.*` settings: system properties, then `loader.properties`, then the manifest.
struct LoaderSettings<'a> {
    launch: &'a Launch,
    manifest: &'a Section,
    file: Vec<(String, String)>,
    home: PathBuf,
}

impl<'a> LoaderSettings<'a> {
    fn read(launch: &'a Launch, jar: &Container, manifest: &'a Section) -> Result<Self, Error> {
        let mut settings = Self {
            launch,
            manifest,
            file: Vec::new(),
            home: PathBuf::new(),
        };
        settings.home = settings.get("home")?.unwrap_or_default().into();
        let name = settings.get("config.name")?;
        let name = format!("{}.properties", name.as_deref().unwrap_or("loader"));
        let home = Container::Unpacked(Path::new(".").join(&settings.home));
        let bytes = match settings.get("config.location")? {
            Some(location) => match location.strip_prefix("classpath:") {
                Some(path) => jar.read(path.trim_start_matches('/'))?,
                None => {
                    let path = location.trim_start_matches("file:");
                    let bytes =
                        std::fs::read(path).map_err(|cause| SourceError::new(path, cause))?;
                    Some(bytes.into())
                }
            },
            None => home
                .read(&name)?
                .or(jar.read(&name)?)
                .or(jar.read(&format!("BOOT-INF/classes/{name}"))?),
        };
        settings.file = properties::parse(&bytes.unwrap_or_default());
        Ok(settings)
    }

    /// `name` is without `loader.`.
    fn get(&self, name: &str) -> Result<Option<String>, Error> {
        let key = format!("loader.{name}");
        let value = self.property(&key);
        let value = value.or_else(|| self.manifest.get(&key.replace('.', "-")));
        value
            .map(|value| placeholders::expand(value, &key, |name| self.property(name)))
            .transpose()
    }

    fn property(&self, key: &str) -> Option<&str> {
        let in_file = || self.file.iter().rfind(|(known, _)| known == key);
        let value = self.launch.property(key);
        value.or_else(|| in_file().map(|(_, value)| value.as_str()))
    }
}

/// A folder has no order, so the launcher takes the jars that its index lacks, and then those that it lists. Each
/// line is as `- "BOOT-INF/lib/a.jar"`.
fn order_by_index(paths: &mut [String], index: &[u8]) {
    let index = String::from_utf8_lossy(index);
    let listed: Vec<&str> = index
        .lines()
        .filter_map(|line| line.split('"').nth(1))
        .collect();
    paths.sort_by_cached_key(|path| listed.iter().position(|it| it == path));
}
