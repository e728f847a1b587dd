//! What each option does to a [`Launch`], and the forms that its value may have.

use std::env;
use std::path::PathBuf;

use super::line::Given;
use super::option::Meaning;
use super::{Assertions, Errand, Grant, Launch, LaunchError, Verification};

/// What a value should have been.
type Expected = &'static str;

impl Launch {
    pub(super) fn apply(&mut self, given: Given) -> Result<(), LaunchError> {
        if let Err(expected) = self.set(&given) {
            let option = given.word;
            return Err(LaunchError::Malformed { option, expected });
        }
        let names_program = matches!(
            given.meaning,
            Meaning::ClassPath | Meaning::Jar | Meaning::Module | Meaning::Source
        );
        if !names_program {
            self.vm_options.push(given.word);
            if given.is_separate {
                self.vm_options.push(given.value);
            }
        }
        Ok(())
    }

    fn set(&mut self, given: &Given) -> Result<(), Expected> {
        let value = given.value.as_str();
        match given.meaning {
            Meaning::ClassPath => self.set_class_path(value, false),
            Meaning::ModulePath => self.module_path = module_path(value),
            Meaning::Source => self.source_release = Some(value.to_owned()),
            Meaning::Property => match value.split_once('=').unwrap_or((value, "")) {
                ("java.class.path", value) => self.set_class_path(value, true),
                (name, value) => self.set_property(name, value),
            },
            Meaning::Choice(name, values) if values.contains(&value) => {
                self.set_property(name, value);
            }
            Meaning::Choice(..) => return Err("a mode such as allow, warn or deny"),
            Meaning::ShowModuleResolution => {
                self.set_property("jdk.module.showModuleResolution", "true");
            }
            Meaning::AddModules => self.add_modules.extend(names(value)),
            Meaning::LimitModules => self.limit_modules = names(value).collect(),
            Meaning::AddExports => self.add_exports.extend(grants(value)?),
            Meaning::AddOpens => self.add_opens.extend(grants(value)?),
            Meaning::AddReads => {
                let (module, targets) = targets(value).ok_or("MODULE=MODULE,...")?;
                let reads = targets.into_iter().map(|read| (module.to_owned(), read));
                self.add_reads.extend(reads);
            }
            Meaning::PatchModule => self.add_patch(value)?,
            Meaning::EnableNativeAccess => self.enable_native_access.extend(names(value)),
            Meaning::EnablePreview => self.enable_preview = true,
            Meaning::BootPath => self.boot_path = Some(paths(value)),
            Meaning::BootAppend => self.boot_append.extend(paths(value)),
            Meaning::BootPrepend => drop(self.boot_prepend.splice(..0, paths(value))),
            Meaning::Agent => {
                let (jar, _options) = value.split_once('=').unwrap_or((value, ""));
                self.agents.push(jar.into());
            }
            Meaning::InitialHeap => self.initial_heap = Some(size(value)?),
            Meaning::MaxHeap => self.max_heap = Some(size(value)?),
            Meaning::StackSize => self.stack_size = Some(size(value)?),
            Meaning::Assertions(enabled) => self.assertions.set(value, enabled),
            Meaning::SystemAssertions(enabled) => self.assertions.system = enabled,
            Meaning::VerboseClass => self.verbose_class = true,
            Meaning::Verify(verification) => self.verification = verification,
            Meaning::Flag => self.set_flag(value)?,
            Meaning::NoClassUnloading => self.set_flag("-ClassUnloading")?,
            Meaning::ShowSettings => self.show_settings = Some(given.word.clone()),
            Meaning::ShowVersion(stream) => self.show_version = Some(stream),
            Meaning::Version(stream) => {
                self.show_version = Some(stream);
                self.errand = Some(Errand::Version);
            }
            Meaning::Errand(errand) => self.errand = Some(errand),
            Meaning::Log | Meaning::Tuning | Meaning::Passive => {}
            // The line has dealt with these.
            Meaning::Jar
            | Meaning::Module
            | Meaning::FlagsFile
            | Meaning::OptionsFile
            | Meaning::Unsupported => {}
        }
        Ok(())
    }

    fn set_class_path(&mut self, value: &str, is_literal: bool) {
        self.class_path = Some(value.to_owned());
        self.has_literal_class_path = is_literal;
    }

    fn set_property(&mut self, name: &str, value: &str) {
        self.properties.push((name.to_owned(), value.to_owned()));
    }

    fn add_patch(&mut self, value: &str) -> Result<(), Expected> {
        let (module, patch) = assignment(value).ok_or("MODULE=PATH")?;
        let patch = paths(patch);
        if patch.is_empty() {
            return Err("MODULE=PATH");
        } else if self.patch_module.iter().any(|(other, _)| other == module) {
            return Err("the only patch of its module");
        }
        self.patch_module.push((module.to_owned(), patch));
        Ok(())
    }

    /// Some flags are other spellings of an option or of a property.
    fn set_flag(&mut self, flag: &str) -> Result<(), Expected> {
        let (name, value) = match flag.split_at_checked(1) {
            Some(("+", name)) => (name, "true"),
            Some(("-", name)) => (name, "false"),
            _ => flag.split_once('=').unwrap_or((flag, "")),
        };
        match (name, value, self.verification) {
            ("InitialHeapSize", ..) => self.initial_heap = Some(size(value)?),
            ("MaxHeapSize", ..) => self.max_heap = Some(size(value)?),
            ("ThreadStackSize", ..) => self.stack_size = Some(size(value)?.saturating_mul(1024)),
            ("MaxDirectMemorySize", ..) => {
                self.set_property("sun.nio.MaxDirectMemorySize", &size(value)?.to_string());
            }
            ("AutoBoxCacheMax", ..) => {
                self.set_property("java.lang.Integer.IntegerCache.high", value);
            }
            ("BytecodeVerificationLocal", "true", _) => self.verification = Verification::All,
            ("BytecodeVerificationRemote", "false", Verification::Remote) => {
                self.verification = Verification::None;
            }
            ("BytecodeVerificationLocal", "false", Verification::All)
            | ("BytecodeVerificationRemote", "true", Verification::None) => {
                self.verification = Verification::Remote;
            }
            _ => {}
        }
        self.flags.push((name.to_owned(), value.to_owned()));
        Ok(())
    }
}

impl Assertions {
    fn set(&mut self, scope: &str, enabled: bool) {
        match scope.strip_suffix("...") {
            Some(package) => self.packages.push((package.to_owned(), enabled)),
            None if scope.is_empty() => self.default = enabled,
            None => self.classes.push((scope.to_owned(), enabled)),
        }
    }
}

fn grants(value: &str) -> Result<Vec<Grant>, Expected> {
    const FORM: Expected = "MODULE/PACKAGE=MODULE,...";
    let (subject, targets) = targets(value).ok_or(FORM)?;
    let parts: Vec<&str> = subject.trim_end_matches('/').split('/').collect();
    let [module, package] = parts[..] else {
        return Err(FORM);
    };
    if module.is_empty() {
        return Err(FORM);
    }
    let grant = |target| Grant {
        module: module.to_owned(),
        package: package.to_owned(),
        target,
    };
    Ok(targets.into_iter().map(grant).collect())
}

/// `SUBJECT=A,B`, with at least one name.
fn targets(value: &str) -> Option<(&str, Vec<String>)> {
    let (subject, list) = assignment(value)?;
    let targets: Vec<String> = names(list).collect();
    if targets.is_empty() {
        return None;
    }
    Some((subject, targets))
}

fn assignment(value: &str) -> Option<(&str, &str)> {
    value.split_once('=').filter(|(left, _)| !left.is_empty())
}

fn names(list: &str) -> impl Iterator<Item = String> {
    list.split(',')
        .filter(|name| !name.is_empty())
        .map(str::to_owned)
}

fn paths(list: &str) -> Vec<PathBuf> {
    env::split_paths(list)
        .filter(|path| !path.as_os_str().is_empty())
        .collect()
}

/// Here an empty entry is the current folder, unless it comes last.
fn module_path(list: &str) -> Vec<PathBuf> {
    let is_empty = |path: &PathBuf| path.as_os_str().is_empty();
    let mut paths: Vec<PathBuf> = env::split_paths(list).collect();
    while paths.pop_if(|path| is_empty(path)).is_some() {}
    for path in paths.iter_mut().filter(|path| is_empty(path)) {
        path.push(".");
    }
    paths
}

/// Decimal or hexadecimal, with at most one letter for its unit.
fn size(text: &str) -> Result<u64, Expected> {
    const FORM: Expected = "a size, such as 512m";
    let text = text.to_ascii_lowercase();
    let mut units = [('k', 10), ('m', 20), ('g', 30), ('t', 40)].into_iter();
    let (number, shift) = units
        .find_map(|(unit, shift)| Some((text.strip_suffix(unit)?, shift)))
        .unwrap_or((&text, 0));
    let (digits, radix) = match number.strip_prefix("0x") {
        Some(digits) => (digits, 16),
        None => (number, 10),
    };
    if digits.starts_with('+') {
        return Err(FORM);
    }
    let number = u64::from_str_radix(digits, radix).or(Err(FORM))?;
    number.checked_mul(1 << shift).ok_or(FORM)
}
